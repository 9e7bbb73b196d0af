/**
 * Shares the instructions with which several blocks end on their way to the same place. Blocks are grouped by a hash of
 * their last instruction and their successor. In each group the first block keeps the tail, and the others jump into it.
 */

import { NO_LOOP } from '../../analysis/loops.ts';
import { FIRST_TARGET_OPCODE, Trait } from '../../mc/instructions.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Block, type Inst, NO_BLOCK, NO_EDGE, NO_INST, OperandKind, operandKind } from '../../mir/operands.ts';
import { IntList, withRoom } from '../../support/arrays.ts';
import { newTable } from '../../support/tables.ts';
import type { Context } from '../context.ts';

/** A shorter tail is shared only if it is all of a block, which then disappears. */
const MIN_TAIL = 2;
/** Each block is compared with at most this many others. */
const MAX_KEEPERS = 12;
/** A block that runs in this share of its loop's rounds is too hot for another jump. */
const HOT_SHARE = 0.2;
const INDEX_LIMIT = 2 ** 24;

export class TailMerger {
  private readonly fn: MachineFunction;
  private keys = newTable(Float64Array);
  private readonly keepers = new IntList<Inst>();
  /** Blocks from this one on are tails, each right after the block that it was cut from. */
  private firstNewBlock = 0;
  private analysedBlocks = 0;

  constructor(private readonly context: Context) {
    this.fn = context.fn;
  }

  /** Leaves blocks that only jump, for `threadJumps`. */
  run(): void {
    const { fn, keepers } = this;
    const { graph } = fn;
    this.keys = withRoom(this.keys, graph.blockCount);
    this.firstNewBlock = graph.blockCount;
    let count = 0;
    for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block)) {
      const last = fn.lastInst(block);
      const leaves = fn.opcode(last) === Op.G_UNREACHABLE || (fn.opcode(last) === Op.G_BR && graph.hasOneSuccessor(block));
      if (leaves && this.isShareable(fn.instBefore(last))) this.keys[count++] = this.hash(last) * INDEX_LIMIT + block;
    }
    if (count < 2) return;
    this.analysedBlocks = this.context.flow.updateIfInvalid();
    const keys = this.keys.subarray(0, count).sort();
    for (let i = 0; i < count; i++) {
      if (i === 0 || Math.floor(keys[i] / INDEX_LIMIT) !== Math.floor(keys[i - 1] / INDEX_LIMIT)) keepers.clear();
      const block = (keys[i] % INDEX_LIMIT) as Block;
      const end = fn.lastInst(block);
      if (!(this.mayJump(block) && this.merge(end)) && keepers.length < MAX_KEEPERS) keepers.push(end);
    }
  }

  private mayJump(block: Block): boolean {
    const { flow, optimizeForSize } = this.context;
    const { graph } = this.fn;
    if (optimizeForSize || !graph.hasOneSuccessor(block)) return true;
    const { loops } = flow;
    // A block that is newer than the analysis mostly lies on an edge between two older ones.
    const isNew = block >= this.analysedBlocks;
    const entry = graph.firstIn(block);
    if (entry === NO_EDGE) return true;
    const from = isNew ? graph.from(entry) : block;
    const to = isNew ? graph.to(graph.firstOut(block)) : block;
    if (from >= this.analysedBlocks || to >= this.analysedBlocks) return false;
    let loop = loops.loopOf(from);
    while (loop !== NO_LOOP && !loops.contains(loop, to)) loop = loops.parent(loop);
    const frequency = isNew ? flow.edgeFrequency(entry) : flow.frequency(block);
    return loop === NO_LOOP || frequency < flow.frequency(loops.header(loop) as Block) * HOT_SHARE;
  }

  /** An instruction that reads flags stays with the one that set them. */
  private isShareable(inst: Inst): boolean {
    const { fn } = this;
    if (fn.opcode(inst) < FIRST_TARGET_OPCODE || fn.traits(inst) & Trait.Terminator) return false;
    return fn.machine.instructions.shape(fn.opcode(inst)).implicitUses.length === 0;
  }

  private hash(end: Inst): number {
    const { fn } = this;
    const inst = fn.instBefore(end);
    let hash = fn.opcode(inst) ^ (fn.operandCount(end) > 0 ? fn.operand(end, 0) << 9 : 0);
    for (let i = fn.operandCount(inst) - 1; i >= 0; i--) {
      const operand = fn.operand(inst, i);
      const kind = operandKind(operand);
      const part = kind === OperandKind.Address ? fn.pool.addressTarget(operand) : kind === OperandKind.WideImm ? 0 : operand;
      hash = Math.imul(hash, 0x9e3779b1) ^ part;
    }
    return Math.imul(hash, 0x9e3779b1) >>> 4;
  }

  /** Makes the block that `end` closes jump into the keeper with the longest tail in common, if that pays. */
  private merge(end: Inst): boolean {
    const { fn, keepers } = this;
    let longest = 0;
    let ourStart = NO_INST;
    let theirStart = NO_INST;
    for (let i = 0; i < keepers.length; i++) {
      let ours = end;
      let theirs = keepers.get(i);
      let length = 0;
      if (!fn.hasSameOperands(ours, theirs, 0)) continue;
      for (let before = this.previous(theirs); this.isShareable(before) && fn.hasSameOperands(fn.instBefore(ours), before, 0); length++) {
        ours = fn.instBefore(ours);
        theirs = before;
        before = this.previous(theirs);
      }
      if (length <= longest) continue;
      longest = length;
      ourStart = ours;
      theirStart = theirs;
    }
    if (longest === 0 || (longest < MIN_TAIL && fn.instBefore(ourStart) !== NO_INST)) return false;
    this.jumpInto(ourStart, theirStart);
    return true;
  }

  /** The instruction before `inst` in its keeper, which earlier merges may have cut into several blocks. */
  private previous(inst: Inst): Inst {
    const { fn } = this;
    const block = fn.blockOf(inst);
    if (fn.instBefore(inst) !== NO_INST || block < this.firstNewBlock) return fn.instBefore(inst);
    return fn.instBefore(fn.lastInst(fn.graph.blockBefore(block)));
  }

  private jumpInto(ourStart: Inst, theirStart: Inst): void {
    const { fn } = this;
    const { builder } = this.context;
    const block = fn.blockOf(ourStart);
    let shared = fn.blockOf(theirStart);
    if (fn.firstInst(shared) !== theirStart || shared < this.firstNewBlock) {
      const head = shared;
      fn.currentOrigin = fn.origin(theirStart);
      shared = fn.splitBlockBefore(theirStart);
      builder.atEnd(head).branch(shared);
    }
    fn.currentOrigin = fn.origin(ourStart);
    while (fn.lastInst(block) !== ourStart) fn.erase(fn.lastInst(block));
    fn.erase(ourStart);
    fn.graph.removeOutEdges(block);
    builder.atEnd(block).branch(shared);
  }
}
