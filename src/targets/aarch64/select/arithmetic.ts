/** Selects scalar integer arithmetic. Whatever has a 32-bit result here ends with an instruction that writes a W register. */
import { extendInLoad, shiftAmount } from '../../../codegen/select/operands.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, NO_INST, NO_REG, type Reg, smallImm, smallImmValue } from '../../../mir/operands.ts';
import { Type } from '../../../mir/types.ts';
import { isPowerOfTwo, log2 } from '../../../support/math.ts';
import { A64 } from '../generated/instructions.ts';
import { Extend, isArithmeticImmediate } from '../mc/operands.ts';
import { type Emitter, lowMaskBits } from './emitter.ts';

/** Whether multiplying by `factor` takes one shift or one shifted sum. False of NaN. */
function isCheapFactor(factor: number): boolean {
  return factor > 0 && factor < 2 ** 32 && (isPowerOfTwo(factor) || isPowerOfTwo(factor - 1));
}

function isProduct(emitter: Emitter, value: Reg): boolean {
  const product = emitter.foldable(value, Op.G_MUL);
  return product !== NO_INST && !isCheapFactor(emitter.fn.constantValue(emitter.fn.reg(product, 2)));
}

/** Leaves to the patterns what they make a multiply-add. */
export function selectAddition(emitter: Emitter, result: Reg, a: Reg, b: Reg): boolean {
  const { fn } = emitter;
  const constant = fn.constantValue(b);
  const leaf = fn.definition(a);
  if (Number.isNaN(constant)) {
    if (isProduct(emitter, a) || isProduct(emitter, b)) return false;
    if (emitter.suitsSum(a) && !emitter.suitsSum(b)) emitter.sum(A64.ADDWrr, A64.SUBWrr, result, b, a);
    else emitter.sum(A64.ADDWrr, A64.SUBWrr, result, a, b);
  } else if (fn.opcode(leaf) === Op.G_FRAME_INDEX && constant === (constant | 0)) {
    emitter.emit(A64.FRAME_ADDRESS, result, fn.operand(leaf, 1), fn.pool.imm(constant));
  } else if (Math.abs(constant) >= 1 << 16 && Math.abs(constant) < 1 << 24 && !isArithmeticImmediate(Math.abs(constant))) {
    const low = constant % 4096;
    emitter.sum(A64.ADDWrr, A64.SUBWrr, result, emitter.builder.offset(a, constant - low), emitter.builder.constant(fn.type(a), low));
  } else emitter.sum(A64.ADDWrr, A64.SUBWrr, result, a, b);
  return true;
}

export function selectSubtraction(emitter: Emitter, result: Reg, a: Reg, b: Reg): boolean {
  if (emitter.fn.constantValue(a) === 0) emitter.withRegister(emitter.is64(a) ? A64.NEGXrr : A64.NEGWrr, result, NO_REG, b, false);
  else if (isProduct(emitter, b)) return false;
  else emitter.sum(A64.SUBWrr, A64.ADDWrr, result, a, b);
  return true;
}

export function selectCheapProduct(emitter: Emitter, result: Reg, a: Reg, b: Reg): boolean {
  const { fn, builder } = emitter;
  const factor = fn.constantValue(b);
  if (!isCheapFactor(factor)) return false;
  if (isPowerOfTwo(factor)) {
    const amount = builder.constant(fn.type(a), log2(factor));
    emitter.emit(Op.G_SHL, result, a, amount);
  } else emitter.emit(emitter.is64(a) ? A64.ADDXrs : A64.ADDWrs, result, a, a, smallImm(log2(factor)));
  return true;
}

/** By generic opcode, from `G_AND`: the 32-bit instruction, and the one that inverts its second source. */
const LOGIC = [A64.ANDWrr, A64.ORRWrr, A64.EORWrr];
const INVERTING_LOGIC = [A64.BICWrr, A64.ORNWrr, A64.EONWrr];

export function selectLogic(emitter: Emitter, opcode: Op, result: Reg, a: Reg, b: Reg): void {
  const { fn } = emitter;
  const width = emitter.is64(a) ? A64.BICXrr - A64.BICWrr : 0;
  const constant = fn.constantValue(b);
  if (Number.isNaN(constant)) {
    const notB = emitter.beforeConstant(b, Op.G_XOR, -1);
    const inverted = notB || emitter.beforeConstant(a, Op.G_XOR, -1);
    if (inverted !== NO_REG) {
      emitter.withRegister(INVERTING_LOGIC[opcode - Op.G_AND] + width, result, notB === NO_REG ? b : a, inverted, true);
      return;
    }
  }
  if (opcode === Op.G_XOR && constant === -1) emitter.withRegister(A64.MVNWrr + width, result, NO_REG, a, true);
  else if (opcode !== Op.G_AND || !extractField(emitter, result, a, lowMaskBits(constant), false))
    emitter.logic(LOGIC[opcode - Op.G_AND], result, a, b);
}

/** Takes the low `width` bits of a right shift. */
function extractField(emitter: Emitter, result: Reg, value: Reg, width: number, signed: boolean): boolean {
  const { fn } = emitter;
  const truncation = fn.definition(value);
  const shifted = fn.opcode(truncation) === Op.G_TRUNC || fn.opcode(truncation) === Op.G_ANYEXT ? fn.reg(truncation, 1) : value;
  const shift = fn.definition(shifted);
  if (width === 0 || (fn.opcode(shift) !== Op.G_LSHR && fn.opcode(shift) !== Op.G_ASHR) || !emitter.selector.canFold(shift)) return false;
  const position = fn.constantValue(fn.reg(shift, 2));
  if (!(position >= 0 && position + width <= (emitter.is64(shifted) ? 64 : 32))) return false;
  const is64 = emitter.is64(shifted) || emitter.is64(result);
  // A signed field would fill the high half of a 32-bit result.
  if (signed && is64 && !emitter.is64(result)) return false;
  bitField(
    emitter,
    signed ? (is64 ? A64.SBFXXri : A64.SBFXWri) : is64 ? A64.UBFXXri : A64.UBFXWri,
    result,
    fn.reg(shift, 1),
    position,
    width,
  );
  return true;
}

function bitField(emitter: Emitter, opcode: A64, result: Reg, source: Reg, position: number, width: number): void {
  emitter.emit(opcode, result, source, smallImm(position), smallImm(width));
}

/** By generic opcode, from `G_SHL`, and then `G_ROTR`: for 32 and 64 bits. */
const VARIABLE_SHIFTS = [A64.LSLVWr, A64.LSLVXr, A64.LSRVWr, A64.LSRVXr, A64.ASRVWr, A64.ASRVXr, A64.RORVWr, A64.RORVXr];
const CONSTANT_SHIFTS = [A64.LSLWri, A64.LSLXri, A64.LSRWri, A64.LSRXri, A64.ASRWri, A64.ASRXri];

export function selectShift(emitter: Emitter, opcode: Op, result: Reg, a: Reg, b: Reg): void {
  const { fn } = emitter;
  const is64 = emitter.is64(a);
  const row = 2 * Math.min(opcode - Op.G_SHL, 3) + Number(is64);
  if (fn.definingOpcode(b) !== Op.G_CONSTANT) {
    emitter.emit(VARIABLE_SHIFTS[row], result, a, shiftAmount(fn, b, is64));
    return;
  }
  const amount = amountOf(emitter, b);
  if (opcode === Op.G_ROTR) emitter.emit(is64 ? A64.EXTRXrri : A64.EXTRWrri, result, a, a, smallImm(amount));
  else if (!shiftField(emitter, opcode, result, a, amount)) emitter.emit(CONSTANT_SHIFTS[row], result, a, smallImm(amount));
}

function amountOf(emitter: Emitter, constant: Reg): number {
  const { fn } = emitter;
  return fn.pool.lowWord(fn.operand(fn.definition(constant), 1)) & (emitter.is64(constant) ? 63 : 31);
}

/** Shifts an extended field, or what a left shift has put at the top. */
function shiftField(emitter: Emitter, opcode: Op, result: Reg, value: Reg, amount: number): boolean {
  const { fn } = emitter;
  const is64 = emitter.is64(value);
  const bits = is64 ? 64 : 32;
  const inner = fn.definition(value);
  let signed = false;
  let source = fn.reg(inner, 1);
  let width = fn.opcode(inner) === Op.G_AND ? lowMaskBits(fn.constantValue(fn.reg(inner, 2))) : 0;
  // The field's place in the result: to the left if positive.
  let move = opcode === Op.G_SHL ? amount : -amount;
  if (fn.opcode(inner) === Op.G_SHL && opcode !== Op.G_SHL && fn.definingOpcode(fn.reg(inner, 2)) === Op.G_CONSTANT) {
    signed = opcode === Op.G_ASHR;
    width = bits - amountOf(emitter, fn.reg(inner, 2));
    move += bits - width;
  } else if (width === 0 && emitter.matchExtension(value)) {
    signed = (emitter.modifier & Extend.Signed) !== 0;
    source = emitter.source;
    width = 8 << ((emitter.modifier >> 3) & 3);
  }
  if (width === 0 || -move >= width || (signed && opcode === Op.G_LSHR) || !emitter.selector.canFold(inner)) return false;
  if (move > 0)
    bitField(
      emitter,
      signed ? (is64 ? A64.SBFIZXri : A64.SBFIZWri) : is64 ? A64.UBFIZXri : A64.UBFIZWri,
      result,
      source,
      move,
      Math.min(width, bits - move),
    );
  else
    bitField(emitter, signed ? (is64 ? A64.SBFXXri : A64.SBFXWri) : is64 ? A64.UBFXXri : A64.UBFXWri, result, source, -move, width + move);
  return true;
}

/** The amount is a constant. */
export function selectFunnelShift(emitter: Emitter, inst: Inst, opcode: Op): void {
  const { fn } = emitter;
  const result = fn.reg(inst, 0);
  const is64 = emitter.is64(result);
  const amount = amountOf(emitter, fn.reg(inst, 3));
  const isLeft = opcode === Op.G_FSHL;
  emitter.start(is64 ? A64.EXTRXrri : A64.EXTRWrri, result).add(fn.reg(inst, 1));
  emitter.builder.add(fn.reg(inst, isLeft && amount === 0 ? 1 : 2)).add(smallImm(isLeft ? -amount & (is64 ? 63 : 31) : amount));
}

/** Takes `G_SEXT` and `G_SEXT_INREG`. */
export function selectSignExtension(emitter: Emitter, inst: Inst, opcode: Op): void {
  const { fn } = emitter;
  const result = fn.reg(inst, 0);
  const source = fn.reg(inst, 1);
  const is64 = emitter.is64(result);
  const bits = opcode === Op.G_SEXT ? 32 : smallImmValue(fn.operand(inst, 2));
  if (extendInLoad(fn, result, source, bits) || extractField(emitter, result, source, bits, true)) return;
  const whole =
    bits === 8 ? (is64 ? A64.SXTBX : A64.SXTBW) : bits === 16 ? (is64 ? A64.SXTHX : A64.SXTHW) : bits === 32 && is64 ? A64.SXTWX : 0;
  if (whole === 0) bitField(emitter, is64 ? A64.SBFXXri : A64.SBFXWri, result, source, 0, bits);
  else emitter.start(whole, result).add(source);
}

/** Whether the instruction that makes a 32-bit value will clear the high half of its register. */
function clearsHighHalf(opcode: Op): boolean {
  if (opcode >= Op.G_ADD && opcode <= Op.G_ASHR) return true;
  return (
    opcode === Op.G_SELECT ||
    opcode === Op.G_ICMP ||
    opcode === Op.G_FCMP ||
    (opcode >= Op.G_LOAD && opcode <= Op.G_ZEXTLOAD) ||
    (opcode >= Op.G_CTPOP && opcode <= Op.G_BITREVERSE) ||
    opcode === Op.G_EXTRACT_VECTOR_ELT ||
    opcode === Op.G_SEXT_INREG
  );
}

export function selectZeroExtension(emitter: Emitter, result: Reg, source: Reg): void {
  const cleared = clearsHighHalf(emitter.fn.definingOpcode(source)) ? source : emitter.builder.cast(A64.MOVWr, Type.S32, source);
  emitter.start(Op.SUBREG_TO_REG, result).add(cleared);
}
