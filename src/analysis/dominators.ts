/**
 * The dominator tree, by Lengauer and Tarjan's method with path compression: O(E log N) on any graph, where the iterative method
 * is quadratic on long chains that share an exit. Each subtree gets an interval of numbers, so `dominates` is two comparisons.
 */
import { newTable } from '../support/tables.ts';
import { type Graph, NO_NODE } from './graph.ts';
import { ReversePostOrder } from './order.ts';

export class DominatorTree {
  /** Computed along with the tree. */
  readonly order = new ReversePostOrder();
  private parents = newTable(Int32Array);
  private starts = newTable(Int32Array);
  private sizes = newTable(Int32Array);
  // Working storage, indexed by and holding the search's pre-order numbers.
  private semi = newTable(Int32Array);
  private best = newTable(Int32Array);
  private ancestors = newTable(Int32Array);
  private dominators = newTable(Int32Array);
  private bucketHeads = newTable(Int32Array);
  private bucketLinks = newTable(Int32Array);
  private path = newTable(Int32Array);

  compute(graph: Graph): void {
    this.order.compute(graph);
    this.computeAfterOrder(graph);
  }

  /** For a caller that has computed `order` already. */
  computeAfterOrder(graph: Graph): void {
    if (graph.nodeCount > this.parents.length) this.allocate(graph.nodeCount * 2 + 256);
    this.findDominators(graph);
    this.numberTree();
  }

  isReachable(node: number): boolean {
    return this.order.isReachable(node);
  }

  /** Of a reachable node; `NO_NODE` for the entry. */
  immediateDominator(node: number): number {
    return this.parents[node];
  }

  /** A node dominates itself, and every node dominates one that is unreachable. */
  dominates(dominator: number, node: number): boolean {
    if (!this.order.isReachable(node)) return true;
    const distance = this.starts[node] - this.starts[dominator];
    return distance >= 0 && distance < this.sizes[dominator] && this.order.isReachable(dominator);
  }

  private findDominators(graph: Graph): void {
    const { order, semi, best, ancestors, dominators, bucketHeads, bucketLinks } = this;
    const count = order.length;
    for (let i = 0; i < count; i++) {
      semi[i] = best[i] = i;
      ancestors[i] = bucketHeads[i] = -1;
    }
    for (let i = count - 1; i > 0; i--) {
      const node = order.withPreNumber(i);
      const parent = order.preNumber(order.searchParent(node));
      for (let p = graph.predecessorCount(node) - 1; p >= 0; p--) {
        const from = order.preNumber(graph.predecessor(node, p));
        if (from < 0) continue;
        const candidate = from <= i ? from : semi[this.lowestOnPath(from)];
        if (candidate < semi[i]) semi[i] = candidate;
      }
      bucketLinks[i] = bucketHeads[semi[i]];
      bucketHeads[semi[i]] = i;
      ancestors[i] = parent;
      for (let waiting = bucketHeads[parent]; waiting >= 0; waiting = bucketLinks[waiting]) {
        const lowest = this.lowestOnPath(waiting);
        dominators[waiting] = semi[lowest] < semi[waiting] ? lowest : parent;
      }
      bucketHeads[parent] = -1;
    }
    for (let i = 1; i < count; i++) if (dominators[i] !== semi[i]) dominators[i] = dominators[dominators[i]];
  }

  /** The node with the least semidominator on the way from a linked node up to, but without, its root. */
  private lowestOnPath(start: number): number {
    const { semi, best, ancestors, path } = this;
    let depth = 0;
    for (let i = start; ancestors[ancestors[i]] >= 0; i = ancestors[i]) path[depth++] = i;
    while (depth > 0) {
      const i = path[--depth];
      const above = ancestors[i];
      if (semi[best[above]] < semi[best[i]]) best[i] = best[above];
      ancestors[i] = ancestors[above];
    }
    return best[start];
  }

  private numberTree(): void {
    const { order, parents, starts, sizes, dominators, path: nextFree } = this;
    const count = order.length;
    for (let i = 0; i < count; i++) sizes[order.withPreNumber(i)] = 1;
    for (let i = count - 1; i > 0; i--) {
      const node = order.withPreNumber(i);
      parents[node] = order.withPreNumber(dominators[i]);
      sizes[parents[node]] += sizes[node];
    }
    parents[0] = NO_NODE;
    starts[0] = 0;
    nextFree[0] = 1;
    for (let i = 1; i < count; i++) {
      const node = order.at(i);
      starts[node] = nextFree[parents[node]];
      nextFree[parents[node]] += sizes[node];
      nextFree[node] = starts[node] + 1;
    }
  }

  private allocate(size: number): void {
    this.parents = new Int32Array(size);
    this.starts = new Int32Array(size);
    this.sizes = new Int32Array(size);
    this.semi = new Int32Array(size);
    this.best = new Int32Array(size);
    this.ancestors = new Int32Array(size);
    this.dominators = new Int32Array(size);
    this.bucketHeads = new Int32Array(size);
    this.bucketLinks = new Int32Array(size);
    this.path = new Int32Array(size);
  }
}
