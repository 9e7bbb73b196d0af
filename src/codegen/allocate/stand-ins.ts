/**
 * A value's class suits all its uses, so one use may leave it few registers: on i386, four if its low byte is read. Another instruction
 * may need just those for something else. There the value gets a stand-in, a copy that can have any register that the operand takes.
 */

import { Trait } from '../../mc/instructions.ts';
import { NO_CLASS, type RegClass } from '../../mc/registers.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Inst, isPhysical, isVirtual, NO_INST, NO_REG, type Reg, subRegisterIndex } from '../../mir/operands.ts';
import type { Context } from '../context.ts';

/** A class with more registers than this is not used up by one instruction. */
const FEW_REGISTERS = 12;
/** An exchange that reads this many fixed registers may leave none of a small class. */
const MANY_FIXED = 4;

export function namesManyRegisters(fn: MachineFunction, inst: Inst): boolean {
  return (
    fn.opcode(inst) === Op.INLINE_ASM ||
    ((fn.traits(inst) & Trait.MayStore) !== 0 && (fn.shape(inst)?.implicitUses.length ?? 0) >= MANY_FIXED)
  );
}

/** Gives stand-ins to the operands of such an instruction, and of the copies that fill and empty its fixed registers. */
export function makeRoomAround(context: Context, crowded: Inst): void {
  const { fn, builder } = context;
  const first = firstFiller(fn, crowded);
  const end = fn.pastArrivals(fn.instAfter(crowded));
  const made = new Set<Reg>();
  for (let inst = first; inst !== fn.instAfter(crowded); inst = fn.instAfter(inst)) {
    for (let i = fn.defCount(inst); i < fn.operandCount(inst); i++)
      if (!made.has(fn.reg(inst, i))) standInForSource(context, first, inst, i);
    for (let i = 0; i < fn.defCount(inst); i++) made.add(fn.reg(inst, i));
  }
  for (let inst = fn.instBefore(end); inst !== fn.instBefore(crowded); inst = fn.instBefore(inst)) {
    for (let i = 0; i < fn.defCount(inst); i++) {
      const result = fn.reg(inst, i);
      const standIn = newStandIn(context, inst, i);
      if (standIn === NO_REG) continue;
      fn.setResult(inst, i, standIn);
      builder.before(end).copy(result, standIn);
    }
  }
}

/** Builds the copy before `place`. `NO_REG` if a stand-in would have no more choice than the value. */
export function standInForSource(context: Context, place: Inst, inst: Inst, index: number): Reg {
  const { fn, builder } = context;
  const standIn = newStandIn(context, inst, index);
  if (standIn === NO_REG) return NO_REG;
  builder.before(place).copy(standIn, fn.reg(inst, index));
  fn.setOperand(inst, index, standIn);
  return standIn;
}

function newStandIn({ fn, subtarget }: Context, inst: Inst, index: number): Reg {
  const { registers } = fn.machine;
  const value = fn.reg(inst, index);
  if (!isVirtual(value) || subRegisterIndex(value) !== 0) return NO_REG;
  const size = registers.classTable(fn.regClass(value)).members.length;
  if (size > FEW_REGISTERS) return NO_REG;
  const taken =
    fn.opcode(inst) === Op.COPY ? subtarget.allocation.widestClass(fn, fn.regClass(value)) : (fn.shape(inst)?.classes[index] ?? NO_CLASS);
  const regClass = taken === NO_CLASS ? NO_CLASS : registers.constrain(registers.largestAround(fn.regClass(value)), taken as RegClass);
  return regClass !== NO_CLASS && registers.classTable(regClass).members.length > size ? fn.newReg(fn.type(value), regClass) : NO_REG;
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
