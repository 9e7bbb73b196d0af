/**
 * A function's blocks, their order, and the edges between them.
 * Two blocks have at most one edge each way. A block's incoming edges keep their order, which its phis rely on.
 */

import { grown } from '../support/arrays.ts';
import { newTable } from '../support/tables.ts';
import { type Block, type Edge, NO_BLOCK, NO_EDGE } from './operands.ts';

export const enum BlockFlag {
  None = 0,
  /** The unwinder enters it, from the calls that end its predecessors. */
  LandingPad = 1,
  /** Layout starts it on a boundary that suits a loop. */
  Aligned = 2,
  /** It ends with the indirect branch that reaches the blocks whose addresses are taken. */
  BranchesIndirectly = 4,
}

export class FlowGraph {
  /** Block ids are below this. The entry is block 0, comes first, and has no incoming edge. */
  blockCount = 0;
  edgeCount = 0;
  private first = NO_BLOCK;
  private last = NO_BLOCK;
  private nexts = newTable(Int32Array);
  private previouses = newTable(Int32Array);
  private flagWords = newTable(Int32Array);
  private firstOuts = newTable(Int32Array);
  private lastOuts = newTable(Int32Array);
  private firstIns = newTable(Int32Array);
  private lastIns = newTable(Int32Array);
  private inCounts = newTable(Int32Array);
  private sources = newTable(Int32Array);
  private targets = newTable(Int32Array);
  private nextOuts = newTable(Int32Array);
  private nextIns = newTable(Int32Array);
  private previousIns = newTable(Int32Array);
  private probabilities = newTable(Float32Array);

  clear(): void {
    this.blockCount = this.edgeCount = 0;
    this.first = this.last = NO_BLOCK;
  }

  /** A block that is not yet in the order. */
  newBlock(): Block {
    const block = this.blockCount++;
    if (block === this.nexts.length) this.growBlocks();
    this.nexts[block] = this.previouses[block] = NO_BLOCK;
    this.firstOuts[block] = this.lastOuts[block] = this.firstIns[block] = this.lastIns[block] = NO_EDGE;
    this.flagWords[block] = this.inCounts[block] = 0;
    return block as Block;
  }

  firstBlock(): Block {
    return this.first;
  }

  lastBlock(): Block {
    return this.last;
  }

  blockAfter(block: Block): Block {
    return this.nexts[block] as Block;
  }

  blockBefore(block: Block): Block {
    return this.previouses[block] as Block;
  }

  /** Puts `block` in the order after `before`, or first if that is `NO_BLOCK`. */
  placeAfter(before: Block, block: Block): void {
    const after = before === NO_BLOCK ? this.first : this.blockAfter(before);
    this.link(before, block);
    this.link(block, after);
  }

  append(block: Block): void {
    this.placeAfter(this.last, block);
  }

  /** Takes `block` out of the order. */
  unplace(block: Block): void {
    this.link(this.blockBefore(block), this.blockAfter(block));
  }

  /** Takes every block out of the order. */
  clearOrder(): void {
    this.first = this.last = NO_BLOCK;
  }

  hasFlag(block: Block, flag: BlockFlag): boolean {
    return (this.flagWords[block] & flag) !== 0;
  }

  setFlag(block: Block, flag: BlockFlag, on = true): void {
    this.flagWords[block] = on ? this.flagWords[block] | flag : this.flagWords[block] & ~flag;
  }

  /** Adds an edge, or adds to its probability if it is the last one added to `to`. So add a block's edges together. */
  addEdge(from: Block, to: Block, probability: number): Edge {
    const latest = this.lastIns[to] as Edge;
    if (latest !== NO_EDGE && this.sources[latest] === from) {
      this.probabilities[latest] += probability;
      return latest;
    }
    const edge = this.newOutEdge(from, probability);
    this.attach(edge, to);
    return edge;
  }

  firstOut(block: Block): Edge {
    return this.firstOuts[block] as Edge;
  }

  nextOut(edge: Edge): Edge {
    return this.nextOuts[edge] as Edge;
  }

  firstIn(block: Block): Edge {
    return this.firstIns[block] as Edge;
  }

  nextIn(edge: Edge): Edge {
    return this.nextIns[edge] as Edge;
  }

  inCount(block: Block): number {
    return this.inCounts[block];
  }

  hasOneSuccessor(block: Block): boolean {
    return this.firstOuts[block] !== NO_EDGE && this.firstOuts[block] === this.lastOuts[block];
  }

  from(edge: Edge): Block {
    return this.sources[edge] as Block;
  }

  to(edge: Edge): Block {
    return this.targets[edge] as Block;
  }

  probability(edge: Edge): number {
    return this.probabilities[edge];
  }

  setProbability(edge: Edge, probability: number): void {
    this.probabilities[edge] = probability;
  }

  /** Makes `edge` lead to `middle`, which has no edges yet. A new edge from there takes its place at the old target. */
  interpose(edge: Edge, middle: Block): Edge {
    const to = this.to(edge);
    const onward = this.newOutEdge(middle, 1);
    this.targets[onward] = to;
    const after = this.nextIns[edge];
    this.linkIns(to, this.previousIns[edge], onward);
    this.linkIns(to, onward, after);
    this.attach(edge, middle);
    return onward;
  }

  /** Makes `edge` the last incoming edge of `to`. The phis at both targets are the caller's concern. */
  redirect(edge: Edge, to: Block): void {
    this.detach(edge);
    this.attach(edge, to);
  }

  /** Removes every edge that leaves `block`. The phis at their targets are the caller's concern. */
  removeOutEdges(block: Block): void {
    for (let edge = this.firstOut(block); edge !== NO_EDGE; edge = this.nextOut(edge)) this.detach(edge);
    this.firstOuts[block] = this.lastOuts[block] = NO_EDGE;
  }

  /** Makes the edges that leave `from` leave `heir`, which has none. */
  moveOutEdges(from: Block, heir: Block): void {
    for (let edge = this.firstOut(from); edge !== NO_EDGE; edge = this.nextOut(edge)) this.sources[edge] = heir;
    this.firstOuts[heir] = this.firstOuts[from];
    this.lastOuts[heir] = this.lastOuts[from];
    this.firstOuts[from] = this.lastOuts[from] = NO_EDGE;
  }

  private link(before: Block, after: Block): void {
    if (before === NO_BLOCK) this.first = after;
    else this.nexts[before] = after;
    if (after === NO_BLOCK) this.last = before;
    else this.previouses[after] = before;
  }

  private newOutEdge(from: Block, probability: number): Edge {
    const edge = this.edgeCount++;
    if (edge === this.sources.length) this.growEdges();
    this.sources[edge] = from;
    this.probabilities[edge] = probability;
    this.nextOuts[edge] = NO_EDGE;
    if (this.lastOuts[from] === NO_EDGE) this.firstOuts[from] = edge;
    else this.nextOuts[this.lastOuts[from]] = edge;
    this.lastOuts[from] = edge;
    return edge as Edge;
  }

  private attach(edge: Edge, to: Block): void {
    this.targets[edge] = to;
    this.linkIns(to, this.lastIns[to], edge);
    this.linkIns(to, edge, NO_EDGE);
    this.inCounts[to]++;
  }

  private detach(edge: Edge): void {
    this.linkIns(this.to(edge), this.previousIns[edge], this.nextIns[edge]);
    this.inCounts[this.targets[edge]]--;
  }

  private linkIns(block: Block, before: number, after: number): void {
    if (before === NO_EDGE) this.firstIns[block] = after;
    else this.nextIns[before] = after;
    if (after === NO_EDGE) this.lastIns[block] = before;
    else this.previousIns[after] = before;
  }

  private growBlocks(): void {
    this.nexts = grown(this.nexts, 0);
    this.previouses = grown(this.previouses, 0);
    this.flagWords = grown(this.flagWords, 0);
    this.firstOuts = grown(this.firstOuts, 0);
    this.lastOuts = grown(this.lastOuts, 0);
    this.firstIns = grown(this.firstIns, 0);
    this.lastIns = grown(this.lastIns, 0);
    this.inCounts = grown(this.inCounts, 0);
  }

  private growEdges(): void {
    this.sources = grown(this.sources, 0);
    this.targets = grown(this.targets, 0);
    this.nextOuts = grown(this.nextOuts, 0);
    this.nextIns = grown(this.nextIns, 0);
    this.previousIns = grown(this.previousIns, 0);
    this.probabilities = grown(this.probabilities, 0);
  }
}
