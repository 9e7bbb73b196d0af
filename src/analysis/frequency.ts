/**
 * How often each node runs for one run of the entry, from the probabilities of edges.
 *
 * Loops are solved innermost first. One unit of flow starts at the header and moves through the loop's own nodes in reverse
 * post-order; what returns to the header gives the number of rounds. To its parent, a solved loop is one node whose edges are its
 * exits. The result is exact for reducible graphs; flow into the side of an irreducible loop counts as entering at its header.
 * An edge is handled once for each loop that it leaves.
 */

import { grown } from '../support/arrays.ts';
import { newTable } from '../support/tables.ts';
import type { Graph } from './graph.ts';
import { type LoopForest, NO_LOOP } from './loops.ts';
import type { ReversePostOrder } from './order.ts';

/** The rounds that a loop which never or hardly ever exits is taken to make. */
const MAX_ROUNDS = 4096;
/** Frequencies stay within these bounds, so that their sums and ratios are finite. */
const MAX_FREQUENCY = 2 ** 60;
const MIN_FREQUENCY = 2 ** -60;
const END = -1;

export class BlockFrequency {
  /** By node: first the flow within its region, a loop or the whole graph, and at last the frequency. */
  private flow = newTable(Float64Array);
  // By region, which is a loop's number plus 1, or 0 for the whole graph.
  private rounds = newTable(Float64Array);
  private firstMembers = newTable(Int32Array);
  private firstExits = newTable(Int32Array);
  /** By node: the next member of its region. A header stands for its loop in the region around that. */
  private nextMembers = newTable(Int32Array);
  // By edge that leaves a loop: its flow for one run of the header of the region that lists it, and the next in that list.
  private exitFlow = newTable(Float64Array);
  private nextExits = newTable(Int32Array);
  private returning = 0;

  /** `probabilities` is indexed by edge; those of a node's edges add up to 1. */
  compute(graph: Graph, order: ReversePostOrder, loops: LoopForest, probabilities: Float64Array | Float32Array): void {
    this.prepare(graph, order, loops);
    const { flow, rounds } = this;
    for (let step = 0; step <= loops.loopCount; step++) {
      const loop = step < loops.loopCount ? step : NO_LOOP;
      this.returning = 0;
      if (loop === NO_LOOP) flow[0] = 1;
      else this.leaveNode(graph, loops, probabilities, loop, loops.header(loop), 1);
      for (let node = this.firstMembers[loop + 1]; node !== END; node = this.nextMembers[node]) {
        if (loops.loopOf(node) === loop) this.leaveNode(graph, loops, probabilities, loop, node, flow[node]);
        else this.leaveLoop(graph, loops, loop, loops.loopOf(node), flow[node]);
      }
      rounds[loop + 1] = 1 / Math.max(1 - this.returning, 1 / MAX_ROUNDS);
    }
    for (let i = 0; i < order.length; i++) {
      const node = order.at(i);
      let region = loops.loopOf(node);
      if (loops.isHeader(node)) {
        flow[node] *= rounds[region + 1];
        region = loops.parent(region);
      }
      const frequency = region === NO_LOOP ? flow[node] : flow[node] * flow[loops.header(region)];
      flow[node] = Math.min(Math.max(frequency, MIN_FREQUENCY), MAX_FREQUENCY);
    }
  }

  /** 0 for an unreachable node, and for no other. */
  of(node: number): number {
    return this.flow[node];
  }

  private prepare(graph: Graph, order: ReversePostOrder, loops: LoopForest): void {
    if (graph.nodeCount >= this.flow.length) {
      const size = graph.nodeCount * 2 + 256;
      this.flow = new Float64Array(size);
      this.rounds = new Float64Array(size);
      this.firstMembers = new Int32Array(size);
      this.firstExits = new Int32Array(size);
      this.nextMembers = new Int32Array(size);
    }
    if (graph.edgeCount > this.nextExits.length) {
      this.exitFlow = grown(this.exitFlow, graph.edgeCount + 256);
      this.nextExits = grown(this.nextExits, graph.edgeCount + 256);
    }
    for (let node = 0; node < graph.nodeCount; node++) this.flow[node] = 0;
    for (let region = 0; region <= loops.loopCount; region++) this.firstMembers[region] = this.firstExits[region] = END;
    for (let i = order.length - 1; i >= 0; i--) {
      const node = order.at(i);
      const region = (loops.isHeader(node) ? loops.parent(loops.loopOf(node)) : loops.loopOf(node)) + 1;
      this.nextMembers[node] = this.firstMembers[region];
      this.firstMembers[region] = node;
    }
  }

  private leaveNode(
    graph: Graph,
    loops: LoopForest,
    probabilities: Float64Array | Float32Array,
    loop: number,
    node: number,
    flow: number,
  ): void {
    for (let edge = graph.firstEdge(node), end = graph.firstEdge(node + 1); edge < end; edge++) {
      this.exitFlow[edge] = flow * probabilities[edge];
      this.deliver(loops, loop, edge, graph.target(edge));
    }
  }

  private leaveLoop(graph: Graph, loops: LoopForest, loop: number, inner: number, flow: number): void {
    // Capped rounds must not lose flow: all that enters a loop with an exit leaves it.
    let total = 0;
    for (let edge = this.firstExits[inner + 1]; edge !== END; edge = this.nextExits[edge]) total += this.exitFlow[edge];
    const scale = total > MIN_FREQUENCY ? flow / total : 0;
    for (let edge = this.firstExits[inner + 1]; edge !== END; ) {
      const next = this.nextExits[edge];
      this.exitFlow[edge] *= scale;
      this.deliver(loops, loop, edge, graph.target(edge));
      edge = next;
    }
  }

  /** Moves the flow of an edge to its target as `loop` sees it: the header, a member, or the outside. */
  private deliver(loops: LoopForest, loop: number, edge: number, target: number): void {
    if (loop !== NO_LOOP && !loops.contains(loop, target)) {
      this.nextExits[edge] = this.firstExits[loop + 1];
      this.firstExits[loop + 1] = edge;
    } else if (loop !== NO_LOOP && target === loops.header(loop)) this.returning += this.exitFlow[edge];
    else {
      let member = target;
      for (let inner = loops.loopOf(target); inner !== loop; inner = loops.parent(inner)) member = loops.header(inner);
      this.flow[member] += this.exitFlow[edge];
    }
  }
}
