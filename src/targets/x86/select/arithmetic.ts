/** The arithmetic that patterns express badly: fixed registers, `lea`, and what depends on how a source was made. */

import { findPartner, shiftAmount } from '../../../codegen/select/operands.ts';
import { memoryBytes } from '../../../mir/memory.ts';
import { InstFlag, Op } from '../../../mir/opcodes.ts';
import { type Inst, NO_INST, NO_REG, type Reg, smallImm } from '../../../mir/operands.ts';
import { sizeInBytes, Type } from '../../../mir/types.ts';
import { isPowerOfTwo, log2 } from '../../../support/math.ts';
import { Feature } from '../generated/features.ts';
import { X86 } from '../generated/instructions.ts';
import { X86Reg } from '../generated/registers.ts';
import { physical } from '../registers.ts';
import { accumulator, type ByWidth, constantMemory, type Emitter, fitsImmediate, forType } from './emitter.ts';

const LEA_FACTORS = [3, 5, 9];

const SHIFTS_BY_CL: Partial<Record<Op, ByWidth<X86>>> = {
  [Op.G_SHL]: [X86.SHL32rCL, X86.SHL32rCL, X86.SHL32rCL, X86.SHL64rCL],
  [Op.G_LSHR]: [X86.SHR8rCL, X86.SHR16rCL, X86.SHR32rCL, X86.SHR64rCL],
  [Op.G_ASHR]: [X86.SAR8rCL, X86.SAR16rCL, X86.SAR32rCL, X86.SAR64rCL],
  [Op.G_ROTL]: [X86.ROL8rCL, X86.ROL16rCL, X86.ROL32rCL, X86.ROL64rCL],
  [Op.G_ROTR]: [X86.ROR8rCL, X86.ROR16rCL, X86.ROR32rCL, X86.ROR64rCL],
};

/** Takes a sum if `lea` can do more of its work than `add`. */
export function selectSum(emitter: Emitter, inst: Inst, opcode: number): boolean {
  const { fn } = emitter;
  const result = fn.reg(inst, 0);
  const type = fn.type(result);
  if (type < Type.S8 || type > Type.S64 || (opcode === Op.G_OR && !(fn.flags(inst) & InstFlag.Disjoint))) return false;
  if (!emitter.addresses.matchSum(inst)) return false;
  emitter.lea(result);
  return true;
}

/** Takes a product with a constant if two one-cycle instructions can make it: `imul` takes three cycles. */
export function selectConstantProduct(emitter: Emitter, inst: Inst): boolean {
  const { fn, builder } = emitter;
  const result = fn.reg(inst, 0);
  const value = fn.reg(inst, 1);
  const factor = fn.constantValue(fn.reg(inst, 2));
  if (!(factor > 1 && fitsImmediate(factor))) return false;
  const scaled = (source: Reg, by: number, into: Reg): Reg => {
    if (isPowerOfTwo(by)) emitter.emit(Op.G_SHL, into, source, builder.constant(fn.type(into), log2(by)));
    else {
      emitter.addresses.at(source, 0).plusIndex(source, by - 1);
      emitter.lea(into);
    }
    return into;
  };
  const isOneStep = (by: number): boolean => by > 1 && Number.isInteger(by) && (isPowerOfTwo(by) || LEA_FACTORS.includes(by));
  if (isOneStep(factor)) {
    scaled(value, factor, result);
    return true;
  }
  if (emitter.selector.context.optimizeForSize) return false;
  const first = LEA_FACTORS.find((by) => isOneStep(factor / by));
  if (first !== undefined) scaled(scaled(value, first, fn.newReg(fn.type(result))), factor / first, result);
  else if (isPowerOfTwo(factor - 1) || (factor < 2 ** 30 && isPowerOfTwo(factor + 1))) {
    const adds = isPowerOfTwo(factor - 1);
    const near = scaled(value, adds ? factor - 1 : factor + 1, fn.newReg(fn.type(result)));
    emitter.emit(adds ? Op.G_ADD : Op.G_SUB, result, near, value);
  } else return false;
  return true;
}

export function selectVariableShift(emitter: Emitter, inst: Inst, opcode: Op): void {
  const { fn } = emitter;
  const result = fn.reg(inst, 0);
  const type = fn.type(result);
  const is64 = type === Type.S64;
  const amount = shiftAmount(fn, fn.reg(inst, 2), is64);
  if (opcode <= Op.G_ASHR && type >= Type.S32 && emitter.subtarget.features.has(Feature.BMI2)) {
    const left = is64 ? X86.SHLX64rr : X86.SHLX32rr;
    const right = opcode === Op.G_LSHR ? (is64 ? X86.SHRX64rr : X86.SHRX32rr) : is64 ? X86.SARX64rr : X86.SARX32rr;
    emitter.emit(opcode === Op.G_SHL ? left : right, result, fn.reg(inst, 1), amount);
    return;
  }
  emitter.builder.copy(physical(X86Reg.ECX), amount);
  emitter.emit(forType(SHIFTS_BY_CL[opcode] as ByWidth<X86>, type), result, fn.reg(inst, 1));
}

/** Selects `G_FSHL` or `G_FSHR` of 32 bits. The half that the result starts from is the one that an amount of zero gives. */
export function selectFunnel(emitter: Emitter, inst: Inst, isLeft: boolean): void {
  const { fn } = emitter;
  const amount = fn.constantValue(fn.reg(inst, 3));
  const isKnown = !Number.isNaN(amount);
  if (!isKnown) emitter.builder.copy(physical(X86Reg.ECX), shiftAmount(fn, fn.reg(inst, 3), false));
  const opcode = isKnown ? (isLeft ? X86.SHLD32rri8 : X86.SHRD32rri8) : isLeft ? X86.SHLD32rrCL : X86.SHRD32rrCL;
  emitter.emit(opcode, fn.reg(inst, 0), fn.reg(inst, isLeft ? 1 : 2), fn.reg(inst, isLeft ? 2 : 1));
  if (isKnown) emitter.builder.add(smallImm(amount & 31));
}

/** Selects a division, a remainder or the high half of a product. One instruction gives two results, in RAX and RDX. */
export function selectInAccumulator(emitter: Emitter, inst: Inst, opcode: Op): void {
  const { fn, builder } = emitter;
  const type = fn.type(fn.reg(inst, 0));
  const is64 = type === Type.S64;
  const low = accumulator(type);
  const high = physical(is64 ? X86Reg.RDX : X86Reg.EDX);
  const multiplies = opcode === Op.G_UMULH || opcode === Op.G_SMULH;
  const signed = opcode === Op.G_SMULH || opcode === Op.G_SDIV || opcode === Op.G_SREM;
  const wantsLow = opcode === Op.G_SDIV || opcode === Op.G_UDIV;
  const other = multiplies ? Op.G_MUL : wantsLow ? (signed ? Op.G_SREM : Op.G_UREM) : signed ? Op.G_SDIV : Op.G_UDIV;
  // A 32-bit product may be relied on to have cleared its register's high half, which a copy does not promise.
  const partner = multiplies && type !== emitter.pointerType ? NO_INST : findPartner(fn, inst, other);
  if (partner !== NO_INST) builder.before(partner);
  // A constant factor goes straight to the accumulator, which the instruction destroys.
  const swaps = multiplies && fn.definingOpcode(fn.reg(inst, 2)) === Op.G_CONSTANT;
  if (opcode === Op.G_UMULH && emitter.subtarget.features.has(Feature.BMI2)) {
    // `mulx` reads one factor from RDX, and writes any two registers.
    builder.copy(high, fn.reg(inst, swaps ? 2 : 1));
    const lowHalf = partner === NO_INST ? fn.newReg(type) : fn.reg(partner, 0);
    builder
      .start(is64 ? X86.MULX64rr : X86.MULX32rr, 2)
      .add(fn.reg(inst, 0))
      .add(lowHalf)
      .add(fn.reg(inst, swaps ? 1 : 2));
    if (partner !== NO_INST) emitter.selector.erase(partner);
    return;
  }
  builder.copy(low, fn.reg(inst, swaps ? 2 : 1));
  if (!multiplies && signed) emitter.start(is64 ? X86.CQO : X86.CDQ);
  else if (!multiplies) builder.copy(high, builder.constant(type, 0));
  const product = signed ? (is64 ? X86.IMUL64r : X86.IMUL32r) : is64 ? X86.MUL64r : X86.MUL32r;
  const quotient = signed ? (is64 ? X86.IDIV64r : X86.IDIV32r) : is64 ? X86.DIV64r : X86.DIV32r;
  emitter.emit(multiplies ? product : quotient, NO_REG, fn.reg(inst, swaps ? 1 : 2));
  builder.copy(fn.reg(inst, 0), wantsLow ? low : high);
  if (partner === NO_INST) return;
  builder.copy(fn.reg(partner, 0), wantsLow ? high : low);
  emitter.selector.erase(partner);
}

/** Takes a zero extension whose source will be made with the high bits clear. */
export function selectFreeExtension(emitter: Emitter, inst: Inst): boolean {
  const { fn, selector } = emitter;
  const result = fn.reg(inst, 0);
  const source = fn.reg(inst, 1);
  if (fn.type(result) > Type.S64 || !clearsHighBits(emitter, source)) return false;
  if (fn.type(result) === Type.S64) emitter.emit(Op.SUBREG_TO_REG, result, source);
  else selector.replace(result, source);
  return true;
}

/** Every rule for these instructions ends with one that writes a whole 32-bit register, and narrow loads are `movzx`. */
function clearsHighBits(emitter: Emitter, value: Reg): boolean {
  const { fn } = emitter;
  const inst = fn.definition(value);
  switch (fn.opcode(inst)) {
    case Op.G_LOAD:
      return memoryBytes(fn.memory(inst)) === sizeInBytes(fn.type(value)) && emitter.foldableLoad(value) === NO_INST;
    case Op.G_ZEXTLOAD:
    case Op.G_ZEXT:
      return true;
    case Op.G_AND:
      return fn.type(value) === Type.S32 || fn.constantValue(fn.reg(inst, 2)) >= 0;
    case Op.G_ADD:
    case Op.G_SUB:
    case Op.G_MUL:
    case Op.G_OR:
    case Op.G_XOR:
    case Op.G_SHL:
    case Op.G_LSHR:
    case Op.G_ASHR:
    case Op.G_ROTL:
    case Op.G_ROTR:
    case Op.G_SEXT:
    case Op.G_SEXTLOAD:
    case Op.G_SELECT:
    case Op.G_BSWAP:
    case Op.G_CTPOP:
      return fn.type(value) === Type.S32;
    default:
      return false;
  }
}

/** Selects `G_FNEG` or `G_FABS` of a scalar, which flips or clears the sign bit. */
export function selectSignChange(emitter: Emitter, inst: Inst, opcode: Op): void {
  const { fn } = emitter;
  const result = fn.reg(inst, 0);
  const mask = new Uint8Array(16).fill(opcode === Op.G_FNEG ? 0 : 0xff);
  mask[sizeInBytes(fn.type(result)) - 1] ^= 0x80;
  emitter.addresses.atConstant(mask);
  emitter.emit(opcode === Op.G_FNEG ? X86.XORPSrm : X86.ANDPSrm, result, fn.reg(inst, 1));
  emitter.addMemory(constantMemory(mask.length));
}
