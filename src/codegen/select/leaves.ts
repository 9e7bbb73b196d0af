/**
 * Gives registers to leaves: constants and addresses, which float outside all blocks and fold into most of their users.
 * A user that needs a register gets a copy of the leaf right before it, which the selector's walk meets next.
 */
import { FIRST_TARGET_OPCODE } from '../../mc/instructions.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { isLeaf, Op } from '../../mir/opcodes.ts';
import { type Inst, isVirtual, NO_BLOCK, NO_REG, type Operand, type Reg, smallImm } from '../../mir/operands.ts';
import { elementBits, laneCount, sizeInBytes } from '../../mir/types.ts';
import { IntList } from '../../support/arrays.ts';

/** Bounds both the search and the registers that sharing ties up. */
const MAX_SHARED = 12;

/** A register with the value of `leaf`, defined right before `user`. */
export function copyLeafBefore(fn: MachineFunction, user: Inst, leaf: Inst): Reg {
  const value = fn.reg(leaf, 0);
  const result = fn.newReg(fn.type(value), fn.regClass(value));
  fn.currentOrigin = fn.origin(user);
  fn.insertBefore(user, fn.clone(leaf, result));
  fn.addUses(result, 1);
  return result;
}

export class SharedLeaves {
  /** Pairs of a costly leaf and the register of its copy, since the last call or the end of the block. */
  private readonly shared = new IntList();

  constructor(private readonly fn: MachineFunction) {}

  clear(): void {
    this.shared.clear();
  }

  /** Like `copyLeafBefore`, but moves up the copy that a later instruction of the block has, if there is one. */
  copyBefore(user: Inst, leaf: Inst): Reg {
    const { fn, shared } = this;
    for (let i = 0; i < shared.length; i += 2) {
      const copy = shared.get(i + 1) as Reg;
      const inst = fn.definition(copy);
      const other = shared.get(i) as Inst;
      if (!sameLeaf(fn, other, leaf) || fn.regClass(fn.reg(other, 0)) !== fn.regClass(fn.reg(leaf, 0)) || !standsAlone(fn, inst)) continue;
      fn.erase(inst);
      fn.insertBefore(user, inst);
      fn.addUses(copy, 1);
      return copy;
    }
    if (shared.length === MAX_SHARED * 2) shared.clear();
    const copy = copyLeafBefore(fn, user, leaf);
    shared.push(leaf);
    shared.push(copy);
    return copy;
  }
}

/** Whether a leaf's copy is selected and reads no virtual register, so that it can move anywhere. */
export function standsAlone(fn: MachineFunction, inst: Inst): boolean {
  if (fn.opcode(inst) < FIRST_TARGET_OPCODE || fn.blockOf(inst) === NO_BLOCK) return false;
  for (let i = fn.operandCount(inst) - 1; i > 0; i--) if (isVirtual(fn.operand(inst, i))) return false;
  return true;
}

/** Whether two operands surely hold the same value. Equal leaves need not be the same register. */
export function sameValue(fn: MachineFunction, a: Operand, b: Operand): boolean {
  if (a === b) return true;
  if (a < NO_REG || b < NO_REG) return fn.pool.isSame(a, b);
  const leaf = fn.definition(a as Reg);
  return isLeaf(fn.opcode(leaf)) && sameLeaf(fn, leaf, fn.definition(b as Reg));
}

function sameLeaf(fn: MachineFunction, a: Inst, b: Inst): boolean {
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

/** The value that every lane of a constant has; else NaN. */
export function splatConstant(fn: MachineFunction, value: Reg): number {
  const leaf = fn.definition(value);
  if (fn.opcode(leaf) !== Op.G_CONSTANT_VECTOR) return Number.NaN;
  const first = fn.pool.immValue(fn.operand(leaf, 1));
  for (let at = fn.operandCount(leaf) - 1; at > 1; at--) if (fn.pool.immValue(fn.operand(leaf, at)) !== first) return Number.NaN;
  return first;
}

/** Whether `value` is the floating-point constant +0. */
export function isFloatZero(fn: MachineFunction, value: Reg): boolean {
  return fn.definingOpcode(value) === Op.G_FCONSTANT && everyLaneIs(fn, fn.definition(value), 0);
}
