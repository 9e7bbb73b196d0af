/**
 * The forest of loops, irreducible ones included, by Havlak's method. A header is the target of an edge that closes a cycle in the
 * depth-first search; its loop is what reaches that edge from among the header's descendants in the search. Headers are taken
 * innermost first, and a finished loop collapses into its header. Loops count from 0, and each comes before its parent.
 */

import { IntList } from '../support/arrays.ts';
import { newTable } from '../support/tables.ts';
import type { Graph } from './graph.ts';
import type { ReversePostOrder } from './order.ts';

export const NO_LOOP = -1;

export class LoopForest {
  loopCount = 0;
  private innermost = newTable(Int32Array);
  private headers = newTable(Int32Array);
  private parents = newTable(Int32Array);
  private depths = newTable(Int32Array);
  private irreducible = newTable(Uint8Array);
  /** Each loop's subtree is an interval of these numbers. */
  private starts = newTable(Int32Array);
  private sizes = newTable(Int32Array);
  /** Union-find: the header of the outermost finished loop around a node. */
  private leaders = newTable(Int32Array);
  /** By loop, a list of the sources of edges that enter it elsewhere than at its header. */
  private sideHeads = newTable(Int32Array);
  private readonly sideSources = new IntList();
  private readonly sideLinks = new IntList();
  private readonly work = new IntList();

  /** `order` has been computed for `graph`. */
  compute(graph: Graph, order: ReversePostOrder): void {
    const count = graph.nodeCount;
    if (count > this.innermost.length) this.allocate(count * 2 + 256);
    for (let node = 0; node < count; node++) {
      this.innermost[node] = NO_LOOP;
      this.leaders[node] = node;
    }
    this.loopCount = 0;
    this.sideSources.clear();
    this.sideLinks.clear();
    for (let i = order.length - 1; i >= 0; i--) {
      const node = order.withPreNumber(i);
      let loop = NO_LOOP;
      for (let p = graph.predecessorCount(node) - 1; p >= 0; p--) {
        const from = graph.predecessor(node, p);
        if (!order.isReachable(from) || !order.isSearchAncestor(node, from)) continue;
        if (loop === NO_LOOP) loop = this.addLoop(node);
        this.absorb(loop, from);
      }
      if (loop !== NO_LOOP) this.collect(graph, order, loop);
    }
    this.numberForest();
  }

  /** The innermost loop around a node, or `NO_LOOP`. */
  loopOf(node: number): number {
    return this.innermost[node];
  }

  isHeader(node: number): boolean {
    const loop = this.innermost[node];
    return loop !== NO_LOOP && this.headers[loop] === node;
  }

  /** The loop's first node in reverse post-order. */
  header(loop: number): number {
    return this.headers[loop];
  }

  parent(loop: number): number {
    return this.parents[loop];
  }

  /** 1 for an outermost loop. */
  depth(loop: number): number {
    return this.depths[loop];
  }

  /** Whether the loop can be entered elsewhere than at its header. */
  isIrreducible(loop: number): boolean {
    return this.irreducible[loop] !== 0;
  }

  contains(loop: number, node: number): boolean {
    return this.containsLoop(loop, this.innermost[node]);
  }

  /** A loop contains itself. `inner` may be `NO_LOOP`. */
  containsLoop(outer: number, inner: number): boolean {
    if (inner === NO_LOOP) return false;
    const distance = this.starts[inner] - this.starts[outer];
    return distance >= 0 && distance < this.sizes[outer];
  }

  private addLoop(header: number): number {
    const loop = this.loopCount++;
    this.headers[loop] = header;
    this.parents[loop] = NO_LOOP;
    this.irreducible[loop] = 0;
    this.sizes[loop] = 1;
    this.sideHeads[loop] = -1;
    this.innermost[header] = loop;
    return loop;
  }

  /** Puts a node, or the finished loop around it, into `loop`. */
  private absorb(loop: number, node: number): void {
    const leaders = this.leaders;
    let leader = node;
    while (leaders[leader] !== leader) {
      leaders[leader] = leaders[leaders[leader]];
      leader = leaders[leader];
    }
    if (leader === this.headers[loop]) return;
    leaders[leader] = this.headers[loop];
    const inner = this.innermost[leader];
    if (inner === NO_LOOP) this.innermost[leader] = loop;
    else {
      this.parents[inner] = loop;
      this.sizes[loop] += this.sizes[inner];
    }
    this.work.push(leader);
  }

  private collect(graph: Graph, order: ReversePostOrder, loop: number): void {
    const { work, sideSources, sideLinks } = this;
    const header = this.headers[loop];
    while (work.length > 0) {
      const node = work.pop();
      for (let p = graph.predecessorCount(node) - 1; p >= 0; p--) {
        const from = graph.predecessor(node, p);
        if (!order.isReachable(from)) continue;
        if (order.isSearchAncestor(header, from)) this.absorb(loop, from);
        else {
          sideSources.push(from);
          sideLinks.push(-1);
          this.addSideEntry(loop, sideSources.length - 1);
        }
      }
      const inner = this.innermost[node];
      for (let entry = inner === loop ? -1 : this.sideHeads[inner]; entry >= 0; ) {
        const next = sideLinks.get(entry);
        if (order.isSearchAncestor(header, sideSources.get(entry))) this.absorb(loop, sideSources.get(entry));
        else this.addSideEntry(loop, entry);
        entry = next;
      }
    }
  }

  private addSideEntry(loop: number, entry: number): void {
    this.irreducible[loop] = 1;
    this.sideLinks.set(entry, this.sideHeads[loop]);
    this.sideHeads[loop] = entry;
  }

  private numberForest(): void {
    const { parents, depths, starts, sizes, sideHeads: nextFree } = this;
    let nextRoot = 0;
    for (let loop = this.loopCount - 1; loop >= 0; loop--) {
      const parent = parents[loop];
      if (parent === NO_LOOP) {
        depths[loop] = 1;
        starts[loop] = nextRoot;
        nextRoot += sizes[loop];
      } else {
        depths[loop] = depths[parent] + 1;
        starts[loop] = nextFree[parent];
        nextFree[parent] += sizes[loop];
      }
      nextFree[loop] = starts[loop] + 1;
    }
  }

  private allocate(size: number): void {
    this.innermost = new Int32Array(size);
    this.headers = new Int32Array(size);
    this.parents = new Int32Array(size);
    this.depths = new Int32Array(size);
    this.irreducible = new Uint8Array(size);
    this.starts = new Int32Array(size);
    this.sizes = new Int32Array(size);
    this.leaders = new Int32Array(size);
    this.sideHeads = new Int32Array(size);
  }
}
