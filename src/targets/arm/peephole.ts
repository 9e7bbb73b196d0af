/**
 * Improves allocated code: drops a comparison that the flags already answer, and runs short blocks under their branch's condition.
 * Flags never live from one block into another, and each block's are dealt with before anything in it becomes conditional.
 */
import { branchTarget, isReplaceable } from '../../codegen/layout/branches.ts';
import { FIRST_TARGET_OPCODE, Trait } from '../../mc/instructions.ts';
import type { Reg } from '../../mc/registers.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { isPlainAccess, memoryAlignment, NO_MEMORY } from '../../mir/memory.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Block, type Inst, NO_BLOCK, NO_INST, smallImm, smallImmValue } from '../../mir/operands.ts';
import { Condition } from '../common/arm/conditions.ts';
import { HAS_CONDITION } from './generated/conditions.ts';
import { Arm } from './generated/instructions.ts';
import { ArmReg } from './generated/registers.ts';
import { reaches } from './moves.ts';
import { CPSR, core } from './registers.ts';
import { Form } from './select/sources.ts';

/** How far back a comparison looks for its answer. */
const MAX_FLAG_DISTANCE = 6;
/** The longest block that is made conditional: where that removes its branch, and where it only saves a jump. */
const MAX_JOINING = 4;
const MAX_PASSING = 2;
/** A block that runs less often is not worth fetching on the other path. */
const MIN_PROBABILITY = 0.1;

export function armPeephole(fn: MachineFunction): void {
  const { graph } = fn;
  for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block)) {
    for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
      const opcode = fn.opcode(inst);
      if (opcode >= Arm.TSTri && opcode <= Arm.CMNrsr && isAnswered(fn, inst)) fn.erase(inst);
      else if (opcode === Arm.LDRi || opcode === Arm.STRi) pairWithPrevious(fn, inst);
    }
  }
  for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block)) {
    const jump = fn.lastInst(block);
    const branch = fn.instBefore(jump);
    if (fn.opcode(jump) !== Op.G_BR || fn.opcode(branch) !== Arm.BCC) continue;
    const taken = branchTarget(fn, branch);
    const other = branchTarget(fn, jump);
    const joins = successorOf(fn, taken) !== NO_BLOCK && successorOf(fn, taken) === successorOf(fn, other);
    const takenLength = predicableLength(fn, taken);
    const otherLength = predicableLength(fn, other);
    const isDiamond = joins && takenLength + otherLength <= MAX_JOINING + 1;
    const limit = (side: Block, opposite: Block): number => (successorOf(fn, side) === opposite ? MAX_JOINING : MAX_PASSING);
    if (taken === other) continue;
    if (isDiamond || takenLength <= limit(taken, other)) predicate(fn, taken, branch, 0);
    if (isDiamond || otherLength <= limit(other, taken)) predicate(fn, other, branch, 1);
  }
}

function conditionOf(fn: MachineFunction, inst: Inst): Condition | undefined {
  const opcode = fn.opcode(inst);
  const has = opcode >= FIRST_TARGET_OPCODE && HAS_CONDITION[opcode - FIRST_TARGET_OPCODE] === 1;
  return has ? smallImmValue(fn.operand(inst, fn.operandCount(inst) - 1)) : undefined;
}

/** Whether `inst` neither changes the flags nor does anything unknown. */
function keepsFlags(fn: MachineFunction, inst: Inst): boolean {
  return fn.opcode(inst) >= FIRST_TARGET_OPCODE && !(fn.traits(inst) & Trait.SideEffects) && fn.shape(inst)?.implicitDefs.length === 0;
}

function readsFlags(fn: MachineFunction, inst: Inst): boolean {
  return (fn.shape(inst)?.implicitUses.length ?? 0) > 0;
}

function writesSourceOf(fn: MachineFunction, writer: Inst, reader: Inst): boolean {
  for (let result = fn.defCount(writer) - 1; result >= 0; result--) {
    for (let i = fn.operandCount(reader) - 1; i >= 0; i--) if (fn.operand(reader, i) === fn.operand(writer, result)) return true;
  }
  return false;
}

/** Whether the flags are already as `comparison` sets them, or can be once the instruction that made its source sets them. */
function isAnswered(fn: MachineFunction, comparison: Inst): boolean {
  let isRead = false;
  let inst = fn.instBefore(comparison);
  for (let distance = 0; distance < MAX_FLAG_DISTANCE && inst !== NO_INST; distance++, inst = fn.instBefore(inst)) {
    if (!keepsFlags(fn, inst)) return fn.hasSameOperands(inst, comparison, 0);
    if (writesSourceOf(fn, inst, comparison)) return !isRead && takeOverComparison(fn, inst, comparison);
    isRead ||= readsFlags(fn, inst);
  }
  return false;
}

/** Arithmetic sets the zero and sign flags as a comparison of its result with zero does, but not the others. */
function takeOverComparison(fn: MachineFunction, inst: Inst, comparison: Inst): boolean {
  const opcode = fn.opcode(inst);
  if (fn.opcode(comparison) !== Arm.CMPri || fn.operand(comparison, 1) !== smallImm(0) || opcode > Arm.MVNrsr) return false;
  for (let user = fn.instAfter(comparison); user !== NO_INST; user = fn.instAfter(user)) {
    const condition = conditionOf(fn, user);
    const needsOthers =
      condition !== Condition.EQ && condition !== Condition.NE && condition !== Condition.MI && condition !== Condition.PL;
    if (readsFlags(fn, user) && needsOthers) return false;
    if (fn.shape(user)?.implicitDefs.includes(CPSR)) break;
  }
  fn.setOpcode(inst, opcode + Form.SetsFlags);
  return true;
}

/** Makes one access of two to neighbouring words, if their registers are an even one and the next. That needs aligned words. */
function pairWithPrevious(fn: MachineFunction, second: Inst): void {
  const first = fn.instBefore(second);
  const base = fn.reg(second, 1);
  if (fn.opcode(first) !== fn.opcode(second) || fn.reg(first, 1) !== base || !isAlignedWord(fn, first) || !isAlignedWord(fn, second))
    return;
  const isLoad = fn.opcode(first) === Arm.LDRi;
  const ascends = fn.reg(first, 0) < fn.reg(second, 0);
  const low = ascends ? first : second;
  const high = ascends ? second : first;
  const even = fn.reg(low, 0);
  const offset = smallImmValue(fn.operand(low, 2));
  if ((even - ArmReg.R0) % 2 !== 0 || even >= core(12) || fn.reg(high, 0) !== even + 1 || (isLoad && fn.reg(first, 0) === base)) return;
  // At an offset within a word, the alignment is likelier to be C's mistake about a packed member, which single accesses survive.
  if (fn.operand(high, 2) !== smallImm(offset + 4) || offset % 4 !== 0 || !reaches(Arm.LDRDi, offset)) return;
  fn.erase(first);
  fn.recreate(second, isLoad ? Arm.LDRDi : Arm.STRDi, isLoad ? 2 : 0);
  for (const operand of [even, (even + 1) as Reg, base, smallImm(offset), smallImm(Condition.Always)]) fn.addOperand(second, operand);
}

/** A spill has no memory operand. */
function isAlignedWord(fn: MachineFunction, inst: Inst): boolean {
  const access = fn.memory(inst);
  return access === NO_MEMORY || (isPlainAccess(access) && memoryAlignment(access) >= 4);
}

/** Where a block goes if it only ever goes there; else `NO_BLOCK`. */
function successorOf(fn: MachineFunction, block: Block): Block {
  const last = fn.lastInst(block);
  return fn.opcode(last) === Op.G_BR && fn.graph.hasOneSuccessor(block) ? branchTarget(fn, last) : NO_BLOCK;
}

/** The number of instructions in a block that one branch leads to, if all can take its condition; else infinity. */
function predicableLength(fn: MachineFunction, block: Block): number {
  const { graph } = fn;
  const isLikely = graph.inCount(block) === 1 && graph.probability(graph.firstIn(block)) >= MIN_PROBABILITY;
  if (!isLikely || successorOf(fn, block) === NO_BLOCK || !isReplaceable(fn, block)) return Number.POSITIVE_INFINITY;
  let length = 0;
  for (let inst = fn.firstInst(block); inst !== fn.lastInst(block); inst = fn.instAfter(inst)) {
    if (++length > MAX_JOINING || !keepsFlags(fn, inst) || readsFlags(fn, inst) || conditionOf(fn, inst) !== Condition.Always) {
      return Number.POSITIVE_INFINITY;
    }
  }
  return length;
}

/** Leaves `block` with only its jump, which layout then bypasses. */
function predicate(fn: MachineFunction, block: Block, branch: Inst, inverted: number): void {
  const condition = smallImm(smallImmValue(fn.operand(branch, 1)) ^ inverted);
  for (let inst = fn.firstInst(block); inst !== fn.lastInst(block); inst = fn.firstInst(block)) {
    fn.erase(inst);
    fn.setOperand(inst, fn.operandCount(inst) - 1, condition);
    fn.insertBefore(branch, inst);
  }
}
