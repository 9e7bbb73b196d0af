/** The dominators, loops and block frequencies of the current function, worked out when a pass first asks. Nodes are blocks. */

import { DominatorTree } from '../analysis/dominators.ts';
import { BlockFrequency } from '../analysis/frequency.ts';
import { Graph } from '../analysis/graph.ts';
import { LoopForest } from '../analysis/loops.ts';
import type { FlowGraph } from '../mir/flow-graph.ts';
import { type Block, type Edge, NO_EDGE } from '../mir/operands.ts';
import { withRoom } from '../support/arrays.ts';
import { newTable } from '../support/tables.ts';

export class FlowAnalysis {
  readonly loops = new LoopForest();
  private readonly tree = new DominatorTree();
  readonly order = this.tree.order;
  private readonly frequencies = new BlockFrequency();
  private readonly rows = new Graph();
  private probabilities = newTable(Float64Array);
  /** Passes that change the graph add to it, so its size tells whether the results are current. */
  private analysedSize = -1;
  private hasFrequencies = false;
  private hasDominators = false;

  constructor(private readonly graph: FlowGraph) {}

  /** For a new function, or after edges were redirected or removed. */
  invalidate(): void {
    this.analysedSize = -1;
  }

  /** For a pass that can do with estimates: analyses only if there are no earlier results, which cover the blocks below the number given. */
  updateIfInvalid(): number {
    if (this.analysedSize < 0 || !this.hasFrequencies) this.update();
    return this.rows.nodeCount;
  }

  /** A pass calls this before it reads any result. */
  update(): void {
    this.updateStructure();
    if (!this.hasFrequencies) this.frequencies.compute(this.rows, this.order, this.loops, this.probabilities);
    this.hasFrequencies = true;
  }

  /** Enough for a pass that reads no frequency. */
  updateStructure(): void {
    const { graph, rows } = this;
    if (this.analysedSize === graph.blockCount + graph.edgeCount) return;
    this.hasFrequencies = this.hasDominators = false;
    this.analysedSize = graph.blockCount + graph.edgeCount;
    this.probabilities = withRoom(this.probabilities, graph.edgeCount);
    rows.clear();
    for (let block = 0 as Block; block < graph.blockCount; block++) {
      for (let edge = graph.firstOut(block); edge !== NO_EDGE; edge = graph.nextOut(edge)) {
        this.probabilities[rows.edgeCount] = graph.probability(edge);
        rows.addEdge(graph.to(edge));
      }
      rows.endNode();
    }
    rows.finish();
    this.order.compute(rows);
    this.loops.compute(rows, this.order);
  }

  /** Of the graph as it was at the last update. Few passes ask. */
  get dominators(): DominatorTree {
    if (!this.hasDominators) this.tree.computeAfterOrder(this.rows);
    this.hasDominators = true;
    return this.tree;
  }

  /** How often `block` runs for each call of the function. */
  frequency(block: Block): number {
    return this.frequencies.of(block);
  }

  edgeFrequency(edge: Edge): number {
    return this.frequencies.of(this.graph.from(edge)) * this.graph.probability(edge);
  }
}
