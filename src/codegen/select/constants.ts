/** What rules and hooks ask about the values of constants and other leaves. */
import type { MachineFunction } from '../../mir/function.ts';
import { isLeaf, Op } from '../../mir/opcodes.ts';
import { type Inst, NO_REG, type Operand, type Reg, smallImm } from '../../mir/operands.ts';
import { elementBits, laneCount, sizeInBytes } from '../../mir/types.ts';

/** Whether two operands surely hold the same value. Equal leaves need not be the same register. */
export function sameValue(fn: MachineFunction, a: Operand, b: Operand): boolean {
  if (a === b) return true;
  if (a < NO_REG || b < NO_REG) return fn.pool.isSame(a, b);
  const leaf = fn.definition(a as Reg);
  return isLeaf(fn.opcode(leaf)) && sameLeaf(fn, leaf, fn.definition(b as Reg));
}

export function sameLeaf(fn: MachineFunction, a: Inst, b: Inst): boolean {
  if (a === b) return true;
  if (fn.opcode(a) !== fn.opcode(b) || fn.type(fn.reg(a, 0)) !== fn.type(fn.reg(b, 0))) return false;
  for (let i = fn.operandCount(a) - 1; i > 0; i--) if (!fn.pool.isSame(fn.operand(a, i), fn.operand(b, i))) return false;
  return true;
}

/** Whether every lane of a constant is `value`. A floating-point lane counts as its bits. */
export function everyLaneIs(fn: MachineFunction, constant: Inst, value: number): boolean {
  for (let i = fn.operandCount(constant) - 1; i > 0; i--) if (fn.operand(constant, i) !== smallImm(value)) return false;
  return true;
}

/** A constant as it lies in little-endian memory. */
export function constantBytes(fn: MachineFunction, constant: Inst): Uint8Array {
  const type = fn.type(fn.reg(constant, 0));
  const laneBytes = elementBits(type) / 8;
  const bytes = new Uint8Array(sizeInBytes(type));
  for (let lane = 0; lane < laneCount(type); lane++) {
    let value = fn.pool.bigImmValue(fn.operand(constant, lane + 1));
    for (let i = 0; i < laneBytes; i++, value >>= 8n) bytes[lane * laneBytes + i] = Number(value & 0xffn);
  }
  return bytes;
}

/** The value that every lane of a constant has, if a number holds it exactly; else NaN. */
export function splatConstant(fn: MachineFunction, value: Reg): number {
  const leaf = fn.definition(value);
  if (fn.opcode(leaf) !== Op.G_CONSTANT_VECTOR) return Number.NaN;
  const first = fn.pool.immValue(fn.operand(leaf, 1));
  for (let at = fn.operandCount(leaf) - 1; at > 1; at--) if (fn.pool.immValue(fn.operand(leaf, at)) !== first) return Number.NaN;
  return Number.isSafeInteger(first) ? first : Number.NaN;
}

/** Whether `value` is the floating-point constant +0. */
export function isFloatZero(fn: MachineFunction, value: Reg): boolean {
  return fn.definingOpcode(value) === Op.G_FCONSTANT && everyLaneIs(fn, fn.definition(value), 0);
}
