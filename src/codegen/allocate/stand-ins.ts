/**
 * A value's class suits all its uses, so one use may leave it few registers: on i386, four if its low byte is read. Another instruction
 * may need just those for something else. There the value gets a stand-in, a copy that can have any register that the operand takes.
 */

import { type Shape, Trait } from '../../mc/instructions.ts';
import { NO_CLASS, type RegClass } from '../../mc/registers.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Inst, isPhysical, isVirtual, NO_BLOCK, NO_INST, NO_REG, type Reg, subRegisterIndex } from '../../mir/operands.ts';
import type { Context } from '../context.ts';

/** A class is narrow beside another if it has at most this share of its registers. */
const NARROW_SHARE = 3 / 4;
/** An exchange that reads this many fixed registers may leave none of a small class. */
const MANY_FIXED = 4;
/** With this many operands and clobbers, a statement may need all five registers that i386 has beside a frame and a base pointer. */
const MANY_OPERANDS = 7;

export const enum Need {
  IfNarrow,
  /** For the greedy allocator, whose coalescing may yet narrow any value's class. */
  Always,
}

export function tooFewRegisters(fn: MachineFunction, inst: Inst): Error {
  return fn.error('the instruction needs more registers than there are', inst);
}

export function namesManyRegisters(fn: MachineFunction, inst: Inst): boolean {
  return (
    fn.opcode(inst) === Op.INLINE_ASM ||
    ((fn.traits(inst) & Trait.MayStore) !== 0 && (fn.shape(inst)?.implicitUses.length ?? 0) >= MANY_FIXED)
  );
}

/**
 * Whether the order in which the operands of `inst` choose decides if all get a register: some can have only a few of those that
 * others can, or there are so many that a tied or early result must not keep the others from sharing registers.
 */
export function isHardToPlace(fn: MachineFunction, inst: Inst): boolean {
  const { classes, tiedUses, earlyClobbers, implicitDefs } = fn.shape(inst) as Shape;
  const writesEarly = earlyClobbers !== 0 || tiedUses.some((use) => use >= 0);
  if (writesEarly && fn.operandCount(inst) + implicitDefs.length >= MANY_OPERANDS) return true;
  const open = classes.filter((regClass, i) => regClass !== NO_CLASS && isVirtual(fn.operand(inst, i))) as RegClass[];
  return open.some((one) => open.some((other) => isNarrow(fn, one, other) && fn.machine.registers.constrain(one, other) !== NO_CLASS));
}

/** For a function in which registers ran out. The arguments of a call, too, may take all that its target can have. */
export function makeRoomEverywhere(context: Context): void {
  const { fn } = context;
  for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
    for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
      if (fn.traits(inst) & Trait.Call) standInForSources(context, inst, Need.Always);
      else if (namesManyRegisters(fn, inst)) makeRoomAround(context, inst, Need.Always);
    }
  }
}

/** Gives stand-ins to the operands of such an instruction, and of the copies that fill and empty its fixed registers. */
export function makeRoomAround(context: Context, crowded: Inst, need: Need): void {
  standInForSources(context, crowded, need);
  standInForResults(context, crowded, need);
}

function standInForSources(context: Context, crowded: Inst, need: Need): void {
  const { fn } = context;
  const first = firstFiller(fn, crowded);
  const made = new Set<Reg>();
  for (let inst = first; inst !== fn.instAfter(crowded); inst = fn.instAfter(inst)) {
    for (let i = fn.defCount(inst); i < fn.operandCount(inst); i++)
      if (!made.has(fn.reg(inst, i))) standInForSource(context, first, inst, i, need);
    for (let i = 0; i < fn.defCount(inst); i++) made.add(fn.reg(inst, i));
  }
}

function standInForResults(context: Context, crowded: Inst, need: Need): void {
  const { fn, builder } = context;
  const end = fn.pastArrivals(fn.instAfter(crowded));
  for (let inst = fn.instBefore(end); inst !== fn.instBefore(crowded); inst = fn.instBefore(inst)) {
    for (let i = 0; i < fn.defCount(inst); i++) {
      const result = fn.reg(inst, i);
      const standIn = newStandIn(context, inst, i, need);
      if (standIn === NO_REG) continue;
      fn.setResult(inst, i, standIn);
      builder.before(end).copy(result, standIn);
    }
  }
}

/** Builds the copy before `place`. `NO_REG` if the operand needs no stand-in, or can have none. */
export function standInForSource(context: Context, place: Inst, inst: Inst, index: number, need: Need): Reg {
  const { fn, builder } = context;
  const standIn = newStandIn(context, inst, index, need);
  if (standIn === NO_REG) return NO_REG;
  builder.before(place).copy(standIn, fn.reg(inst, index));
  fn.setOperand(inst, index, standIn);
  return standIn;
}

function newStandIn({ fn, subtarget }: Context, inst: Inst, index: number, need: Need): Reg {
  const { registers } = fn.machine;
  const value = fn.reg(inst, index);
  if (!isVirtual(value) || subRegisterIndex(value) !== 0) return NO_REG;
  const own = fn.regClass(value);
  const taken = (
    fn.opcode(inst) === Op.COPY ? subtarget.allocation.widestClass(fn, own) : (fn.shape(inst)?.classes[index] ?? NO_CLASS)
  ) as RegClass;
  if (taken === NO_CLASS || (need === Need.IfNarrow && !isNarrow(fn, own, taken))) return NO_REG;
  const regClass = registers.constrain(registers.largestAround(own), taken);
  return regClass === NO_CLASS ? NO_REG : fn.newReg(fn.type(value), regClass);
}

function isNarrow({ machine: { registers } }: MachineFunction, regClass: RegClass, beside: RegClass): boolean {
  return registers.classTable(regClass).members.length <= registers.classTable(beside).members.length * NARROW_SHARE;
}

/** The earliest instruction that sets a fixed register for `crowded`, or that one itself. */
function firstFiller(fn: MachineFunction, crowded: Inst): Inst {
  const { registers } = fn.machine;
  const fixed = [...(fn.shape(crowded)?.implicitUses ?? [])] as Reg[];
  for (let i = fn.defCount(crowded); i < fn.operandCount(crowded); i++) fixed.push(fn.reg(crowded, i));
  const unfilled = new Set(fixed.filter(isPhysical).map((reg) => registers.firstUnit(reg)));
  let first = crowded;
  for (let inst = fn.instBefore(crowded); inst !== NO_INST && unfilled.size > 0; inst = fn.instBefore(inst)) {
    if (fn.hasSideEffects(inst) && !isFiller(fn, inst)) break;
    if (isFiller(fn, inst) && unfilled.delete(registers.firstUnit(fn.reg(inst, 0)))) first = inst;
  }
  return first;
}

function isFiller(fn: MachineFunction, inst: Inst): boolean {
  return fn.defCount(inst) === 1 && isPhysical(fn.operand(inst, 0)) && fn.opcode(inst) !== Op.INLINE_ASM;
}
