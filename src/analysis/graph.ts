/**
 * A directed graph in compressed rows, the one input of every analysis here. Nodes count from 0, the entry. Edges count from 0 in the
 * order they were added, so a client can keep a table by edge. Parallel edges are allowed. To fill it:
 *
 *   graph.clear();
 *   for each node in order: graph.addEdge(target) for each successor, then graph.endNode();
 *   graph.finish();
 */

import { grown, withRoom } from '../support/arrays.ts';
import { newTable } from '../support/tables.ts';

export const NO_NODE = -1;

export class Graph {
  nodeCount = 0;
  edgeCount = 0;
  private successorStarts = newTable(Int32Array);
  private targets = newTable(Int32Array);
  private predecessorStarts = newTable(Int32Array);
  private sources = newTable(Int32Array);

  clear(): void {
    this.nodeCount = 0;
    this.edgeCount = 0;
  }

  /** Adds an edge from the node that the next `endNode` ends. */
  addEdge(target: number): void {
    if (this.edgeCount === this.targets.length) this.targets = grown(this.targets, 0);
    this.targets[this.edgeCount++] = target;
  }

  endNode(): void {
    if (++this.nodeCount === this.successorStarts.length) this.successorStarts = grown(this.successorStarts, 0);
    this.successorStarts[this.nodeCount] = this.edgeCount;
  }

  /** Only before `finish`. */
  setTarget(edge: number, target: number): void {
    this.targets[edge] = target;
  }

  /** Works out the predecessors, which come in the order of their edges. */
  finish(): void {
    const { nodeCount, edgeCount, targets, successorStarts } = this;
    this.predecessorStarts = withRoom(this.predecessorStarts, nodeCount + 1);
    this.sources = withRoom(this.sources, edgeCount);
    const { predecessorStarts: starts, sources } = this;
    for (let node = 0; node <= nodeCount; node++) starts[node] = 0;
    for (let edge = 0; edge < edgeCount; edge++) starts[targets[edge]]++;
    for (let node = 0; node < nodeCount; node++) starts[node + 1] += starts[node];
    for (let node = nodeCount - 1, edge = edgeCount - 1; edge >= 0; edge--) {
      while (edge < successorStarts[node]) node--;
      sources[--starts[targets[edge]]] = node;
    }
  }

  successorCount(node: number): number {
    return this.successorStarts[node + 1] - this.successorStarts[node];
  }

  successor(node: number, index: number): number {
    return this.targets[this.successorStarts[node] + index];
  }

  /** A node's edges are those from `firstEdge(node)` up to `firstEdge(node + 1)`. */
  firstEdge(node: number): number {
    return this.successorStarts[node];
  }

  target(edge: number): number {
    return this.targets[edge];
  }

  predecessorCount(node: number): number {
    return this.predecessorStarts[node + 1] - this.predecessorStarts[node];
  }

  predecessor(node: number, index: number): number {
    return this.sources[this.predecessorStarts[node] + index];
  }
}
