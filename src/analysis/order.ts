/**
 * A depth-first search from the entry, without recursion, and the reverse post-order that it gives: every node comes before its
 * successors, except along the edges that close cycles. Successors are searched last to first, so the order tends to keep a node's
 * first successor next to it. Nodes that the entry cannot reach are left out.
 */
import { newTable } from '../support/tables.ts';
import { type Graph, NO_NODE } from './graph.ts';

export class ReversePostOrder {
  /** How many nodes are reachable. */
  length = 0;
  private postOrder = newTable(Int32Array);
  private postNumbers = newTable(Int32Array);
  private preOrder = newTable(Int32Array);
  private preNumbers = newTable(Int32Array);
  private parents = newTable(Int32Array);
  private nextEdges = newTable(Int32Array);

  compute(graph: Graph): void {
    const count = graph.nodeCount;
    if (count > this.postOrder.length) this.allocate(count * 2 + 256);
    const { postOrder, postNumbers, preOrder, preNumbers, parents, nextEdges } = this;
    for (let node = 0; node < count; node++) preNumbers[node] = -1;
    let entered = 1;
    let left = 0;
    preOrder[0] = preNumbers[0] = 0;
    parents[0] = NO_NODE;
    nextEdges[0] = graph.firstEdge(1);
    for (let node = 0; node !== NO_NODE; ) {
      if (nextEdges[node] === graph.firstEdge(node)) {
        postNumbers[node] = left;
        postOrder[left++] = node;
        node = parents[node];
        continue;
      }
      const next = graph.target(--nextEdges[node]);
      if (preNumbers[next] >= 0) continue;
      preNumbers[next] = entered;
      preOrder[entered++] = next;
      parents[next] = node;
      nextEdges[next] = graph.firstEdge(next + 1);
      node = next;
    }
    this.length = left;
  }

  /** The node at a position in the order. */
  at(position: number): number {
    return this.postOrder[this.length - 1 - position];
  }

  /** Where a reachable node stands in the order. */
  position(node: number): number {
    return this.length - 1 - this.postNumbers[node];
  }

  isReachable(node: number): boolean {
    return this.preNumbers[node] >= 0;
  }

  /** How many nodes the search entered before this one; -1 if it never did. */
  preNumber(node: number): number {
    return this.preNumbers[node];
  }

  withPreNumber(preNumber: number): number {
    return this.preOrder[preNumber];
  }

  /** The node from which the search came. */
  searchParent(node: number): number {
    return this.parents[node];
  }

  /** Whether the search reached `node` by way of `ancestor`, or they are the same. Both are reachable. */
  isSearchAncestor(ancestor: number, node: number): boolean {
    return this.preNumbers[ancestor] <= this.preNumbers[node] && this.postNumbers[ancestor] >= this.postNumbers[node];
  }

  private allocate(size: number): void {
    this.postOrder = new Int32Array(size);
    this.postNumbers = new Int32Array(size);
    this.preOrder = new Int32Array(size);
    this.preNumbers = new Int32Array(size);
    this.parents = new Int32Array(size);
    this.nextEdges = new Int32Array(size);
  }
}
