/**
 * Orders blocks so that likely paths run straight on. A block is followed by its likeliest successor, unless much of
 * that one's flow comes from blocks that are still to be placed; failing that, by the first unplaced block in reverse
 * post-order. A loop is finished before it is left, and then rotated to the top that saves most jumps. Blocks that only
 * very unlikely edges reach come last.
 */

import { NO_LOOP } from '../../analysis/loops.ts';
import { BlockFlag, type FlowGraph } from '../../mir/flow-graph.ts';
import { type Block, type Edge, NO_BLOCK, NO_EDGE } from '../../mir/operands.ts';
import { IntList, withRoom } from '../../support/arrays.ts';
import { newTable } from '../../support/tables.ts';
import type { FlowAnalysis } from '../flow.ts';

/** An edge is cold if it has less than this share of what it would have if all were equally likely. */
const COLD_SHARE = 0.01;
/** A successor may go ahead of its other predecessors if they bring at most this much flow for each unit that this block does. */
const RIVAL_FLOW = 1 / 3;
/** Rotation must save this share of the header's runs. */
const ROTATION_GAIN = 0.1;
/** Against a conditional branch that is taken, which would be there anyway. */
const JUMP_COST = 1.4;

const enum State {
  Cold,
  Waiting,
  Placed,
}

export class BlockOrder {
  readonly blocks = new IntList<Block>();
  private readonly states = new IntList<State>();
  /** By block: the flow that comes forward from waiting blocks. */
  private pendingFlow = newTable(Float64Array);
  /** By loop plus one, a list of its own blocks and the headers of its children, in reverse post-order. */
  private readonly firstMembers = new IntList<Block>();
  private readonly nextMembers = new IntList<Block>();
  /** By loop: where it starts in `blocks`. */
  private readonly loopStarts = new IntList();
  private readonly rotated = new IntList<Block>();

  constructor(
    private readonly graph: FlowGraph,
    private readonly flow: FlowAnalysis,
  ) {}

  compute(): void {
    const { graph, flow, states } = this;
    const { order } = flow;
    this.blocks.clear();
    this.pendingFlow = withRoom(this.pendingFlow, graph.blockCount).fill(0, 0, graph.blockCount);
    this.nextMembers.reset(graph.blockCount, NO_BLOCK);
    this.loopStarts.reset(flow.loops.loopCount, 0);
    this.findWarmBlocks();
    this.placeWaiting(true);
    if (this.blocks.length === order.length) return;
    for (let i = 0; i < order.length; i++) if (states.get(order.at(i)) === State.Cold) states.set(order.at(i), State.Waiting);
    this.placeWaiting(false);
  }

  private findWarmBlocks(): void {
    const { graph, states } = this;
    const { order } = this.flow;
    states.reset(graph.blockCount, State.Cold);
    states.set(0, State.Waiting);
    for (let i = 0; i < order.length; i++) {
      const block = order.at(i) as Block;
      if (states.get(block) === State.Cold) continue;
      let count = 0;
      for (let edge = graph.firstOut(block); edge !== NO_EDGE; edge = graph.nextOut(edge)) count++;
      for (let edge = graph.firstOut(block); edge !== NO_EDGE; edge = graph.nextOut(edge)) {
        const to = graph.to(edge);
        const warm = graph.probability(edge) * count >= COLD_SHARE && !graph.hasFlag(to, BlockFlag.LandingPad);
        if (warm && this.isForward(edge)) states.set(to, State.Waiting);
      }
    }
  }

  private isForward(edge: Edge): boolean {
    const { order } = this.flow;
    return order.position(this.graph.from(edge)) < order.position(this.graph.to(edge));
  }

  /** Cold blocks are placed without regard to loops. */
  private placeWaiting(byLoops: boolean): void {
    const { loops } = this.flow;
    this.listMembers(byLoops);
    let loop = NO_LOOP;
    for (let last = NO_BLOCK; ; ) {
      const first = this.firstWaiting(loop);
      if (first === NO_BLOCK) {
        if (loop === NO_LOOP) return;
        this.rotate(loop);
        last = this.blocks.last();
        loop = loops.parent(loop);
        continue;
      }
      const successor = last === NO_BLOCK ? NO_BLOCK : this.bestSuccessor(last, loop, byLoops);
      last = successor === NO_BLOCK ? first : successor;
      if (byLoops && loops.isHeader(last)) {
        loop = loops.loopOf(last);
        this.loopStarts.set(loop, this.blocks.length);
      }
      this.place(last);
    }
  }

  private listMembers(byLoops: boolean): void {
    const { firstMembers, states } = this;
    const { loops, order } = this.flow;
    firstMembers.reset(loops.loopCount + 1, NO_BLOCK);
    for (let i = order.length - 1; i >= 0; i--) {
      const block = order.at(i) as Block;
      if (states.get(block) !== State.Waiting) continue;
      const list = byLoops ? this.enclosingLoop(block) + 1 : 0;
      this.nextMembers.set(block, firstMembers.get(list));
      firstMembers.set(list, block);
      this.addPendingFlow(block, 1);
    }
  }

  private enclosingLoop(block: Block): number {
    const { loops } = this.flow;
    return loops.isHeader(block) ? loops.parent(loops.loopOf(block)) : loops.loopOf(block);
  }

  private addPendingFlow(block: Block, sign: number): void {
    const { graph } = this;
    for (let edge = graph.firstOut(block); edge !== NO_EDGE; edge = graph.nextOut(edge)) {
      if (this.isForward(edge)) this.pendingFlow[graph.to(edge)] += sign * this.flow.edgeFrequency(edge);
    }
  }

  private firstWaiting(loop: number): Block {
    let block = this.firstMembers.get(loop + 1);
    while (block !== NO_BLOCK && this.states.get(block) !== State.Waiting) block = this.nextMembers.get(block);
    this.firstMembers.set(loop + 1, block);
    return block;
  }

  private bestSuccessor(block: Block, loop: number, byLoops: boolean): Block {
    const { graph } = this;
    let best = NO_BLOCK;
    let bestFlow = -1;
    for (let edge = graph.firstOut(block); edge !== NO_EDGE; edge = graph.nextOut(edge)) {
      const to = graph.to(edge);
      const flow = this.flow.edgeFrequency(edge);
      if (this.states.get(to) !== State.Waiting || flow <= bestFlow || this.pendingFlow[to] > flow * RIVAL_FLOW) continue;
      if (byLoops && this.enclosingLoop(to) !== loop) continue;
      best = to;
      bestFlow = flow;
    }
    return best;
  }

  private place(block: Block): void {
    this.blocks.push(block);
    this.states.set(block, State.Placed);
    this.addPendingFlow(block, -1);
  }

  /** Moves the end of the loop to its start, if more flow then runs straight on. */
  private rotate(loop: number): void {
    const { blocks, rotated } = this;
    const { loops } = this.flow;
    const start = this.loopStarts.get(loop);
    const top = blocks.get(start);
    const closing = this.flowBetween(blocks.last(), top);
    if (closing === 0 || blocks.length - start === 1) return;
    const unrotated = this.flowBetween(blocks.get(start - 1), top) + this.exitFlow(blocks.last(), loop);
    let bestFlow = unrotated + this.flow.frequency(top) * ROTATION_GAIN;
    let cut = -1;
    for (let at = start; at < blocks.length - 1; at++) {
      const bottom = blocks.get(at);
      if (loops.loopOf(bottom) !== loop && loops.loopOf(blocks.get(at + 1)) !== loop) continue;
      const flow = closing - this.flowBetween(bottom, blocks.get(at + 1)) + this.exitFlow(bottom, loop);
      if (flow < bestFlow) continue;
      bestFlow = flow;
      cut = at + 1;
    }
    if (cut < 0) return;
    rotated.clear();
    for (let at = cut; at < blocks.length; at++) rotated.push(blocks.get(at));
    for (let at = start; at < cut; at++) rotated.push(blocks.get(at));
    for (let i = 0; i < rotated.length; i++) blocks.set(start + i, rotated.get(i));
  }

  /** What it saves if `to` follows `from`. Nothing runs straight on from a table of targets. */
  private flowBetween(from: Block, to: Block): number {
    const { graph } = this;
    for (let edge = graph.firstOut(from), seen = 0; edge !== NO_EDGE && seen < 2; edge = graph.nextOut(edge), seen++) {
      if (graph.to(edge) === to) return this.flow.edgeFrequency(edge) * (graph.hasOneSuccessor(from) ? JUMP_COST : 1);
    }
    return 0;
  }

  private exitFlow(block: Block, loop: number): number {
    const { graph } = this;
    let most = 0;
    for (let edge = graph.firstOut(block); edge !== NO_EDGE; edge = graph.nextOut(edge)) {
      if (!this.flow.loops.contains(loop, graph.to(edge))) most = Math.max(most, this.flow.edgeFrequency(edge));
    }
    return most;
  }
}
