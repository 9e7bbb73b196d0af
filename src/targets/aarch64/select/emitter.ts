/** Builds sums and logical operations, with the second source in whichever form takes over the most work. */
import type { Selector } from '../../../codegen/select/selector.ts';
import type { Builder } from '../../../mir/builder.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, NO_INST, NO_REG, type Operand, type Reg, smallImm, smallImmValue } from '../../../mir/operands.ts';
import { Type } from '../../../mir/types.ts';
import { A64 } from '../generated/instructions.ts';
import { Extend, encodeLogicalImmediate, isArithmeticImmediate, NO_ENCODING, Shift } from '../mc/operands.ts';
import { WZR, XZR } from '../registers.ts';
import type { A64Subtarget } from '../subtarget.ts';

/** What to add to the opcode of an operation on two registers. */
export const enum Form {
  Register,
  Shifted,
  Immediate,
  Extended,
}

/** A left shift of up to this many bits costs nothing in an operand. */
const MAX_FREE_SHIFT = 4;

export class Emitter {
  readonly fn: MachineFunction;
  readonly builder: Builder;
  /** What the last successful match found: a register, and its `shift_op` or `extend_op`. */
  source = NO_REG;
  modifier = 0;

  constructor(
    readonly selector: Selector,
    readonly subtarget: A64Subtarget,
  ) {
    this.fn = selector.fn;
    this.builder = selector.builder;
  }

  /** Starts an instruction with `result`, or with none for `NO_REG`. */
  start(opcode: number, result: Reg = NO_REG): Builder {
    return this.builder.startWith(opcode, result);
  }

  /** Builds an instruction with up to three sources. */
  emit(opcode: number, result: Reg, a: Operand, b: Operand = NO_REG, c: Operand = NO_REG): Builder {
    return this.builder.emit(opcode, result, a, b, c);
  }

  is64(value: Reg): boolean {
    return this.fn.type(value) === Type.S64;
  }

  /** For an operand that may be the zero register. */
  orZero(value: Reg): Reg {
    return this.fn.constantValue(value) === 0 ? (this.is64(value) ? XZR : WZR) : value;
  }

  /** The instruction that defines `value`, if it has this opcode and can become part of the root; else `NO_INST`. */
  foldable(value: Reg, opcode: Op): Inst {
    const inst = this.fn.definition(value);
    return this.fn.opcode(inst) === opcode && this.selector.canFold(inst) ? inst : NO_INST;
  }

  /** `x`, if `value` is a foldable `x op constant`; else `NO_REG`. */
  beforeConstant(value: Reg, opcode: Op, constant: number): Reg {
    const inst = this.foldable(value, opcode);
    return inst !== NO_INST && this.fn.constantValue(this.fn.reg(inst, 2)) === constant ? this.fn.reg(inst, 1) : NO_REG;
  }

  /** The fields that make `value` a logical immediate, or `NO_ENCODING`. */
  logicalImmediate(value: Reg): number {
    const { fn } = this;
    const inst = fn.definition(value);
    if (fn.opcode(inst) !== Op.G_CONSTANT) return NO_ENCODING;
    const low = fn.pool.lowWord(fn.operand(inst, 1));
    return encodeLogicalImmediate(low, this.is64(value) ? fn.pool.highWord(fn.operand(inst, 1)) : low);
  }

  matchShift(value: Reg, mayRotate: boolean): boolean {
    const { fn } = this;
    const inst = fn.definition(value);
    const opcode = fn.opcode(inst);
    if (!(opcode >= Op.G_SHL && opcode <= Op.G_ASHR) && !(opcode === Op.G_ROTR && mayRotate)) return false;
    const amount = fn.constantValue(fn.reg(inst, 2));
    if (!(amount >= 0 && amount < (this.is64(value) ? 64 : 32))) return false;
    const isFree = opcode === Op.G_SHL && amount <= MAX_FREE_SHIFT && fn.blockOf(inst) === fn.blockOf(this.selector.root);
    if (!isFree && !this.selector.canFold(inst)) return false;
    this.source = fn.reg(inst, 1);
    this.modifier =
      amount +
      (opcode === Op.G_SHL ? Shift.Left : opcode === Op.G_LSHR ? Shift.Logical : opcode === Op.G_ASHR ? Shift.Arithmetic : Shift.Rotate);
    return true;
  }

  /** Matches any extension of 8, 16 or 32 bits, whatever else uses it. */
  matchExtension(value: Reg): boolean {
    const { fn } = this;
    const inst = fn.definition(value);
    const opcode = fn.opcode(inst);
    let bits = 32;
    if (opcode === Op.G_SEXT_INREG) bits = smallImmValue(fn.operand(inst, 2));
    else if (opcode === Op.G_AND) bits = lowMaskBits(fn.constantValue(fn.reg(inst, 2)));
    else if (opcode !== Op.G_SEXT && opcode !== Op.G_ZEXT) return false;
    if (bits !== 8 && bits !== 16 && (bits !== 32 || !this.is64(value))) return false;
    this.source = fn.reg(inst, 1);
    this.modifier = (bits >> 4) * Extend.Half + (opcode === Op.G_SEXT || opcode === Op.G_SEXT_INREG ? Extend.Signed : 0);
    return true;
  }

  /** `opcode` is the 32-bit form on two registers, and `opposite` that of the operation that takes a negated immediate. */
  sum(opcode: A64, opposite: A64, result: Reg, a: Reg, b: Reg): void {
    const constant = this.fn.constantValue(b);
    const width = this.is64(a) ? A64.ADDXrr - A64.ADDWrr : 0;
    if (isArithmeticImmediate(Math.abs(constant))) {
      this.start((constant < 0 ? opposite : opcode) + width + Form.Immediate, result).add(a);
      this.builder.add(smallImm(Math.abs(constant)));
    } else if (this.matchExtended(b)) this.withMatch(opcode + width + Form.Extended, result, a);
    else this.withRegister(opcode + width, result, this.orZero(a), b, false);
  }

  /** Whether `value` is better as the second source of a sum than as the first. */
  suitsSum(value: Reg): boolean {
    return this.fn.definingOpcode(value) === Op.G_CONSTANT || this.matchExtended(value) || this.matchShift(value, false);
  }

  /** `opcode` is the 32-bit form on two registers, of an operation that commutes. */
  logic(opcode: A64, result: Reg, a: Reg, b: Reg): void {
    const sized = opcode + (this.is64(a) ? A64.ANDXrr - A64.ANDWrr : 0);
    const fields = this.logicalImmediate(b);
    if (fields !== NO_ENCODING) this.emit(sized + Form.Immediate, result, a, smallImm(fields));
    else if (this.matchShift(a, true) && !this.matchShift(b, true)) this.withRegister(sized, result, b, a, true);
    else this.withRegister(sized, result, a, b, true);
  }

  /** Builds the form with a plain or a shifted register. `a` is `NO_REG` if the operation has one source. */
  withRegister(opcode: number, result: Reg, a: Reg, b: Reg, mayRotate: boolean): void {
    if (this.matchShift(b, mayRotate)) this.withMatch(opcode + Form.Shifted, result, a);
    else this.startWithFirst(opcode, result, a).add(b);
  }

  private withMatch(opcode: number, result: Reg, a: Operand): void {
    this.startWithFirst(opcode, result, a).add(this.source).add(smallImm(this.modifier));
  }

  private startWithFirst(opcode: number, result: Reg, a: Operand): Builder {
    const builder = this.start(opcode, result);
    return a === NO_REG ? builder : builder.add(a);
  }

  /** An extension that only the root uses, perhaps shifted a little. */
  private matchExtended(value: Reg): boolean {
    const { fn } = this;
    let extended = value;
    let amount = 0;
    if (this.matchShift(value, false)) {
      if (this.modifier > MAX_FREE_SHIFT) return false;
      extended = this.source;
      amount = this.modifier;
    }
    if (fn.useCount(extended) !== 1 || !this.matchExtension(extended)) return false;
    this.modifier += amount;
    return true;
  }
}

/** `n` if `mask` is `2 ** n - 1` and exact, and else 0. */
export function lowMaskBits(mask: number): number {
  if (mask > 0 && mask <= 0xffffffff) return (mask & (mask + 1)) === 0 ? 32 - Math.clz32(mask) : 0;
  return mask > 0 && mask < 2 ** 53 && (mask | 0) === -1 && lowMaskBits(Math.floor(mask / 2 ** 32)) > 0
    ? 32 + lowMaskBits(Math.floor(mask / 2 ** 32))
    : 0;
}
