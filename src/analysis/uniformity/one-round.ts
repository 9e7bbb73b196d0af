/**
 * A control-flow graph without its cycles, in which paths that part and meet again stand for lanes that do.
 *
 * Blocks keep their numbers, and each loop gains two nodes. Its `repeat` node takes the edges back to the header and leads to all
 * the loop's exits: a lane that goes round again may leave by any of them later. Its `gate`, used only if the loop is irreducible,
 * takes the edges that enter the loop, so that every loop has one node that dominates it: its head. An edge from the head to
 * the repeat node, which no lane takes, keeps the blocks inside from dominating that node.
 */
import { IntList, ListsByKey } from '../../support/arrays.ts';
import { DominatorTree } from '../dominators.ts';
import { Graph } from '../graph.ts';
import { type LoopForest, NO_LOOP } from '../loops.ts';
import type { ReversePostOrder } from '../order.ts';

export class OneRound {
  readonly graph = new Graph();
  readonly dominators = new DominatorTree();
  /** By loop: the edges of the original graph that leave it. */
  readonly exits = new ListsByKey();
  /** By node: its dominance frontier. */
  readonly frontiers = new ListsByKey();
  /** By edge of the original graph: the node that it leads to here. */
  readonly edgeTargets = new IntList();
  private readonly entries = new ListsByKey();
  private blockCount = 0;

  constructor(private readonly loops: LoopForest) {}

  /** Gives up, and returns false, once its lists hold more than `limit` items. */
  build(cfg: Graph, order: ReversePostOrder, limit: number): boolean {
    this.blockCount = cfg.nodeCount;
    if (!this.redirectEdges(cfg, order, limit)) return false;
    this.connect(cfg, order);
    this.dominators.compute(this.graph);
    return this.findFrontiers(limit);
  }

  repeat(loop: number): number {
    return this.blockCount + 2 * loop;
  }

  isBlock(node: number): boolean {
    return node < this.blockCount;
  }

  isGate(node: number): boolean {
    return node >= this.blockCount && ((node - this.blockCount) & 1) === 1;
  }

  /** The innermost loop around a block, or the loop that an added node belongs to. */
  loopOf(node: number): number {
    return node < this.blockCount ? this.loops.loopOf(node) : (node - this.blockCount) >> 1;
  }

  private redirectEdges(cfg: Graph, order: ReversePostOrder, limit: number): boolean {
    const { loops, exits, entries, edgeTargets } = this;
    exits.reset(loops.loopCount);
    entries.reset(loops.loopCount);
    edgeTargets.reset(cfg.edgeCount, 0);
    for (let i = 0; i < order.length; i++) {
      const from = order.at(i);
      for (let edge = cfg.firstEdge(from), end = cfg.firstEdge(from + 1); edge < end; edge++) {
        const to = cfg.target(edge);
        let node = loops.isHeader(to) && loops.contains(loops.loopOf(to), from) ? this.repeat(loops.loopOf(to)) : to;
        for (let loop = loops.loopOf(to); loop !== NO_LOOP && !loops.contains(loop, from); loop = loops.parent(loop)) {
          if (!loops.isIrreducible(loop)) continue;
          entries.add(loop, node);
          node = this.repeat(loop) + 1;
        }
        edgeTargets.set(edge, node);
        for (let loop = loops.loopOf(from); loop !== NO_LOOP && !loops.contains(loop, to); loop = loops.parent(loop)) exits.add(loop, edge);
        if (exits.size + entries.size > limit) return false;
      }
    }
    return true;
  }

  private connect(cfg: Graph, order: ReversePostOrder): void {
    const { graph, loops, exits, entries, edgeTargets } = this;
    graph.clear();
    for (let block = 0; block < cfg.nodeCount; block++) {
      if (order.isReachable(block)) {
        for (let edge = cfg.firstEdge(block), end = cfg.firstEdge(block + 1); edge < end; edge++) graph.addEdge(edgeTargets.get(edge));
        if (loops.isHeader(block)) graph.addEdge(this.repeat(loops.loopOf(block)));
      }
      graph.endNode();
    }
    for (let loop = 0; loop < loops.loopCount; loop++) {
      for (let at = exits.first(loop); at >= 0; at = exits.next(at)) graph.addEdge(edgeTargets.get(exits.item(at)));
      graph.endNode();
      for (let at = entries.first(loop); at >= 0; at = entries.next(at)) graph.addEdge(entries.item(at));
      if (loops.isIrreducible(loop)) graph.addEdge(this.repeat(loop));
      graph.endNode();
    }
    graph.finish();
  }

  private findFrontiers(limit: number): boolean {
    const { graph, dominators, frontiers } = this;
    frontiers.reset(graph.nodeCount);
    for (let i = 1; i < dominators.order.length; i++) {
      const merge = dominators.order.at(i);
      const top = dominators.immediateDominator(merge);
      for (let p = graph.predecessorCount(merge) - 1; p >= 0; p--) {
        for (let node = graph.predecessor(merge, p); node !== top; node = dominators.immediateDominator(node)) {
          const latest = frontiers.first(node);
          if (latest >= 0 && frontiers.item(latest) === merge) break;
          frontiers.add(node, merge);
        }
      }
      if (frontiers.size > limit) return false;
    }
    return true;
  }
}
