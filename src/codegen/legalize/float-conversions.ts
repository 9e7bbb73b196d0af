/** Scalar conversions that involve a floating-point type and that the target lacks. Each rounds once. */
import { InstFlag, Op, Predicate } from '../../mir/opcodes.ts';
import type { Inst, Reg } from '../../mir/operands.ts';
import { asInteger, elementBits, intType, sizeInBits, Type } from '../../mir/types.ts';
import { nextPowerOfTwo } from '../../support/math.ts';
import { fieldsType, floatFormat, fromFields, isHalf, powerOfTwo, toFields } from './float-format.ts';
import { floatMode, integerMode } from './helper-names.ts';
import { signs } from './lower-integer.ts';
import { lowMask, signBit } from './pieces.ts';
import type { Rewriter } from './rewriter.ts';

const CONVERTIBLE = [Type.S32, Type.S64];

export function lowerFloatConversion(rw: Rewriter, inst: Inst): Reg {
  const { fn, builder } = rw;
  const opcode = fn.opcode(inst);
  const type = rw.typeAt(inst, 0);
  const a = fn.reg(inst, 1);
  if (opcode === Op.G_FPEXT) return extendFloat(rw, type, a);
  if (opcode === Op.G_FPTRUNC) return truncateFloat(rw, type, a);
  if (opcode === Op.G_SITOFP || opcode === Op.G_UITOFP)
    return fromInteger(rw, opcode === Op.G_SITOFP, type, a, (fn.flags(inst) & InstFlag.NonNegative) !== 0);
  if (isHalf(fn.type(a))) return builder.cast(opcode, type, builder.cast(Op.G_FPEXT, Type.F32, a));
  if (opcode === Op.G_FPTOSI_SAT || opcode === Op.G_FPTOUI_SAT) return saturatingToInteger(rw, opcode === Op.G_FPTOSI_SAT, type, a);
  return toInteger(rw, opcode === Op.G_FPTOSI, type, a);
}

function extendFloat(rw: Rewriter, type: Type, a: Reg): Reg {
  const { builder } = rw;
  const from = rw.fn.type(a);
  if (isHalf(from) && type !== Type.F32) return builder.cast(Op.G_FPEXT, type, builder.cast(Op.G_FPEXT, Type.F32, a));
  if (from !== Type.BF16) return rw.call(`__extend${floatMode(from)}${floatMode(type)}2`, type, [a]);
  return builder.bitcast(type, rw.shift(Op.G_SHL, builder.cast(Op.G_ANYEXT, Type.S32, builder.bitcast(Type.S16, a)), 16));
}

function truncateFloat(rw: Rewriter, type: Type, a: Reg): Reg {
  const { builder } = rw;
  const from = rw.fn.type(a);
  if (type !== Type.BF16) return rw.call(`__trunc${floatMode(from)}${floatMode(type)}2`, type, [a]);
  if (from !== Type.F32) {
    const near = builder.cast(Op.G_FPTRUNC, Type.F32, a);
    return builder.cast(Op.G_FPTRUNC, type, roundToOdd(rw, near, a, builder.cast(Op.G_FPEXT, from, near)));
  }
  const bits = builder.bitcast(Type.S32, a);
  const odd = builder.binaryConstant(Op.G_AND, rw.shift(Op.G_LSHR, bits, 16), 1);
  const rounded = builder.binary(Op.G_ADD, builder.binaryConstant(Op.G_ADD, bits, 0x7fff), odd);
  const quieted = builder.binaryConstant(Op.G_OR, bits, 0x400000);
  const chosen = builder.select(builder.compare(Predicate.UNO, a, a), quieted, rounded);
  return builder.bitcast(type, builder.cast(Op.G_TRUNC, Type.S16, rw.shift(Op.G_LSHR, chosen, 16)));
}

/**
 * Turns `near`, a rounded value, into the neighbour of the true one that has an odd fraction, unless it was exact. Rounding
 * that to a narrower format is like rounding once. The true value compares with `near` as `exact` does with `reference`.
 */
export function roundToOdd(rw: Rewriter, near: Reg, exact: Reg, reference: Reg): Reg {
  const { builder } = rw;
  const type = asInteger(rw.fn.type(near));
  const bits = builder.bitcast(type, near);
  const overshot = builder.binary(Op.G_XOR, builder.compare(Predicate.OLT, exact, reference), rw.compareWith(Predicate.SLT, bits, 0n));
  const odd = builder.binaryConstant(Op.G_OR, builder.binary(Op.G_SUB, bits, builder.cast(Op.G_ZEXT, type, overshot)), 1);
  return builder.bitcast(rw.fn.type(near), builder.select(builder.compare(Predicate.ONE, exact, reference), odd, bits));
}

/** The integer type of the helper that converts `type`, if there is one. */
function helperType(rw: Rewriter, type: Type): Type | undefined {
  const bits = Math.max(32, nextPowerOfTwo(sizeInBits(type)));
  return bits <= rw.rules.maxHelperBits ? intType(bits) : undefined;
}

function toInteger(rw: Rewriter, signed: boolean, type: Type, a: Reg): Reg {
  const { builder, rules } = rw;
  const from = rw.fn.type(a);
  const bits = sizeInBits(type);
  for (const wide of CONVERTIBLE) {
    if (sizeInBits(wide) <= bits) continue;
    if (rules.has(Op.G_FPTOSI, wide, from)) return builder.cast(Op.G_TRUNC, type, builder.cast(Op.G_FPTOSI, wide, a));
  }
  if (!signed && rules.has(Op.G_FPTOSI, type, from)) {
    const half = powerOfTwo(rw, from, bits - 1);
    // Choosing before subtracting keeps the subtraction exact, so that no exception flag is raised in vain.
    const isLarge = builder.compare(Predicate.OGE, a, half);
    const reduced = builder.binary(Op.G_FSUB, a, builder.select(isLarge, half, builder.constant(from, 0)));
    return builder.binary(
      Op.G_XOR,
      builder.cast(Op.G_FPTOSI, type, reduced),
      rw.shift(Op.G_SHL, builder.cast(Op.G_ZEXT, type, isLarge), bits - 1),
    );
  }
  const wide = helperType(rw, type);
  if (wide === undefined) return decode(rw, type, a);
  return builder.resize(Op.G_ANYEXT, type, rw.call(`__fix${signed ? '' : 'uns'}${floatMode(from)}${integerMode(wide)}`, wide, [a]));
}

/** Shifts the significand into place. */
function decode(rw: Rewriter, type: Type, a: Reg): Reg {
  const { builder } = rw;
  const { fractionBits, exponentBits, bias } = floatFormat(rw.fn.type(a));
  const fields = toFields(rw, a);
  const work = intType(Math.max(sizeInBits(type), sizeInBits(rw.fn.type(a))));
  const top = builder.resize(Op.G_ZEXT, Type.S32, rw.shift(Op.G_LSHR, fields, fractionBits));
  const exponent = builder.binaryConstant(Op.G_ADD, rw.withBits(Op.G_AND, top, lowMask(exponentBits)), -bias - fractionBits);
  const fraction = rw.withBits(Op.G_AND, builder.resize(Op.G_ZEXT, work, fields), lowMask(fractionBits));
  const significand = rw.withBits(Op.G_OR, fraction, 1n << BigInt(fractionBits));
  const up = builder.binary(Op.G_SHL, significand, builder.resize(Op.G_ZEXT, work, exponent));
  const dropped = builder.binaryConstant(Op.G_UMIN, rw.negate(exponent), fractionBits + 1);
  const down = builder.binary(Op.G_LSHR, significand, builder.resize(Op.G_ZEXT, work, dropped));
  const magnitude = builder.resize(Op.G_ZEXT, type, builder.select(rw.compareWith(Predicate.SLT, exponent, 0n), down, up));
  return rw.applySign(magnitude, builder.resize(Op.G_SEXT, type, signs(rw, fields)));
}

/** Works lane by lane on vectors. */
export function saturatingToInteger(rw: Rewriter, signed: boolean, type: Type, a: Reg): Reg {
  const { builder } = rw;
  const from = rw.fn.type(a);
  const magnitudeBits = elementBits(type) - (signed ? 1 : 0);
  const zero = builder.constant(type, 0);
  const converted = builder.cast(signed ? Op.G_FPTOSI : Op.G_FPTOUI, type, a);
  const tooLarge = builder.compare(Predicate.OGE, a, powerOfTwo(rw, from, magnitudeBits));
  const capped = builder.select(tooLarge, builder.bigConstant(type, lowMask(magnitudeBits)), converted);
  if (!signed) return builder.select(rw.compareWith(Predicate.OGT, a, 0n), capped, zero);
  const tooSmall = builder.compare(Predicate.OLE, a, powerOfTwo(rw, from, magnitudeBits, true));
  const clamped = builder.select(tooSmall, builder.bigConstant(type, signBit(type)), capped);
  return builder.select(builder.compare(Predicate.UNO, a, a), zero, clamped);
}

function fromInteger(rw: Rewriter, signed: boolean, type: Type, a: Reg, nonNegative: boolean): Reg {
  const { builder, rules } = rw;
  const from = rw.fn.type(a);
  const bits = sizeInBits(from);
  const opcode = signed ? Op.G_SITOFP : Op.G_UITOFP;
  const extension = signed ? Op.G_SEXT : Op.G_ZEXT;
  // An integer that `f32` rounds is beyond the range of `f16`, but not of `bf16`.
  if (type === Type.F16 || (type === Type.BF16 && bits <= 24)) return builder.cast(Op.G_FPTRUNC, type, builder.cast(opcode, Type.F32, a));
  if (type === Type.BF16) return encode(rw, signed, type, a);
  const hasSigned = !signed && rules.has(Op.G_SITOFP, type, from);
  if (hasSigned && nonNegative) return builder.cast(Op.G_SITOFP, type, a);
  for (const wide of CONVERTIBLE) {
    if (sizeInBits(wide) <= bits) continue;
    if (rules.has(Op.G_SITOFP, type, wide)) return builder.cast(Op.G_SITOFP, type, builder.cast(extension, wide, a));
  }
  if (hasSigned) return fromUnsigned(rw, type, a);
  const wide = helperType(rw, from);
  if (wide === undefined) return encode(rw, signed, type, a);
  return rw.call(`__float${signed ? '' : 'un'}${integerMode(wide)}${floatMode(type)}`, type, [builder.resize(extension, wide, a)]);
}

/** By the signed conversion of the same width. */
function fromUnsigned(rw: Rewriter, type: Type, a: Reg): Reg {
  const { builder } = rw;
  const bits = sizeInBits(rw.fn.type(a));
  // Choosing before computing raises no exception flag in vain.
  const isLarge = rw.compareWith(Predicate.SLT, a, 0n);
  if (floatFormat(type).fractionBits + 1 >= bits) {
    const excess = builder.select(isLarge, powerOfTwo(rw, type, bits), builder.constant(type, 0));
    return builder.binary(Op.G_FADD, builder.cast(Op.G_SITOFP, type, a), excess);
  }
  // The lowest bit stays, so that the half rounds as the whole would.
  const half = builder.binary(Op.G_OR, rw.shift(Op.G_LSHR, a, 1), builder.binaryConstant(Op.G_AND, a, 1));
  const converted = builder.cast(Op.G_SITOFP, type, builder.select(isLarge, half, a));
  return builder.select(isLarge, builder.binary(Op.G_FADD, converted, converted), converted);
}

/** Normalizes the magnitude and rounds it to nearest, ties to even. A carry out of the fraction raises the exponent. */
function encode(rw: Rewriter, signed: boolean, type: Type, a: Reg): Reg {
  const { builder } = rw;
  const { fractionBits, bias, infinity } = floatFormat(type);
  const fields = fieldsType(type);
  const bits = Math.max(32, sizeInBits(rw.fn.type(a)), sizeInBits(type));
  const work = intType(bits);
  const magnitude = builder.resize(Op.G_ZEXT, work, signed ? builder.unary(Op.G_ABS, a) : a);
  const zeros = builder.unary(Op.G_CTLZ_ZERO_UNDEF, magnitude);
  const normalized = builder.binary(Op.G_SHL, magnitude, zeros);
  const significand = builder.resize(Op.G_ZEXT, fields, rw.shift(Op.G_LSHR, normalized, bits - fractionBits - 1));
  const odd = builder.resize(Op.G_ZEXT, work, builder.binaryConstant(Op.G_AND, significand, 1));
  const rest = builder.binary(Op.G_OR, rw.shift(Op.G_SHL, normalized, fractionBits + 1), odd);
  const rounded = builder.binary(
    Op.G_ADD,
    significand,
    builder.cast(Op.G_ZEXT, fields, rw.compareWith(Predicate.UGT, rest, signBit(work))),
  );
  // One less than the biased exponent, since the significand's leading bit adds to it.
  const exponent = builder.binary(Op.G_SUB, builder.constant(Type.S32, bits + bias - 2), builder.resize(Op.G_ZEXT, Type.S32, zeros));
  const finite = builder.binary(Op.G_ADD, rw.shift(Op.G_SHL, builder.resize(Op.G_ZEXT, fields, exponent), fractionBits), rounded);
  const nonZero = builder.select(rw.compareWith(Predicate.UGE, exponent, BigInt(2 * bias)), builder.bigConstant(fields, infinity), finite);
  const positive = builder.select(rw.compareWith(Predicate.EQ, a, 0n), builder.constant(fields, 0), nonZero);
  if (!signed) return fromFields(rw, type, positive);
  const sign = rw.withBits(Op.G_AND, builder.resize(Op.G_SEXT, fields, signs(rw, a)), signBit(fields));
  return fromFields(rw, type, builder.binary(Op.G_OR, positive, sign));
}
