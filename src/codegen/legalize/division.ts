/**
 * Division and remainder without a divide instruction: by a constant through multiplication (Granlund and Montgomery's
 * method), by the runtime library, or by a loop that finds a bit at a time.
 */
import { InstFlag, Op, Predicate } from '../../mir/opcodes.ts';
import type { Inst, Reg } from '../../mir/operands.ts';
import { elementBits, isVector, sizeInBits, Type } from '../../mir/types.ts';
import { buildLoop } from './control.ts';
import { integerMode } from './helper-names.ts';
import { signs } from './lower-integer.ts';
import { lowMask } from './pieces.ts';
import type { Rewriter } from './rewriter.ts';

export function isDivision(opcode: number): boolean {
  return opcode >= Op.G_SDIV && opcode <= Op.G_UREM;
}

function isSigned(opcode: Op): boolean {
  return opcode === Op.G_SDIV || opcode === Op.G_SREM;
}

function isRemainder(opcode: Op): boolean {
  return opcode === Op.G_SREM || opcode === Op.G_UREM;
}

function bitLength(value: bigint): number {
  return value === 0n ? 0 : value.toString(2).length;
}

function trailingZeros(value: bigint): number {
  return bitLength(value & -value) - 1;
}

/** Undefined unless the divisor is a constant for which this pays. */
export function divideByConstant(rw: Rewriter, inst: Inst): Reg | undefined {
  const { fn, builder } = rw;
  const opcode = fn.opcode(inst);
  const a = fn.reg(inst, 1);
  const type = fn.type(a);
  const bits = elementBits(type);
  const constant = rw.splatValue(fn.reg(inst, 2));
  if (!constant) return undefined;
  const signed = isSigned(opcode);
  const divisor = signed ? constant : BigInt.asUintN(bits, constant);
  const magnitude = divisor < 0n ? -divisor : divisor;
  const zeros = trailingZeros(magnitude);
  const isPower = magnitude >> BigInt(zeros) === 1n;
  if (!isPower && bits > 2 * sizeInBits(rw.rules.wordType)) return undefined;

  if (magnitude === 1n && isRemainder(opcode)) return builder.constant(type, 0);
  if (isPower && opcode === Op.G_UREM) return rw.withBits(Op.G_AND, a, magnitude - 1n);
  if (isPower && opcode === Op.G_SREM)
    return builder.binary(Op.G_SUB, a, rw.withBits(Op.G_AND, roundedTowardsZero(rw, a, zeros), -magnitude));
  if (fn.flags(inst) & InstFlag.Exact) {
    const shifted = rw.shift(signed ? Op.G_ASHR : Op.G_LSHR, a, zeros);
    return divisor >> BigInt(zeros) === 1n ? shifted : rw.withBits(Op.G_MUL, shifted, inverse(divisor >> BigInt(zeros), bits));
  }
  let quotient: Reg;
  if (isPower) quotient = signed ? rw.shift(Op.G_ASHR, roundedTowardsZero(rw, a, zeros), zeros) : rw.shift(Op.G_LSHR, a, zeros);
  else quotient = signed ? signedQuotient(rw, a, magnitude) : unsignedQuotient(rw, a, magnitude, bits);
  if (isRemainder(opcode)) return builder.binary(Op.G_SUB, a, rw.withBits(Op.G_MUL, quotient, magnitude));
  return divisor < 0n ? rw.negate(quotient) : quotient;
}

/** Adds to a negative value what makes a shift by `zeros` round up. */
function roundedTowardsZero(rw: Rewriter, a: Reg, zeros: number): Reg {
  if (zeros === 0) return a;
  const bias = rw.shift(Op.G_LSHR, zeros === 1 ? a : signs(rw, a), elementBits(rw.fn.type(a)) - zeros);
  return rw.builder.binary(Op.G_ADD, a, bias);
}

/** Of an odd number, modulo 2^bits. Each step of Newton's method doubles the bits that are right. */
function inverse(odd: bigint, bits: number): bigint {
  let result = 1n;
  for (let right = 1; right < bits; right *= 2) result = BigInt.asUintN(bits, result * (2n - odd * result));
  return result;
}

/** The least `shift` from `bits` up, and its `factor`, with `n * factor >> shift` equal to `n / divisor` for `n` up to `largest`. */
function reciprocal(divisor: bigint, bits: number, largest: bigint): { factor: bigint; shift: number } {
  for (let shift = bits; ; shift++) {
    const power = 1n << BigInt(shift);
    const factor = power / divisor + 1n;
    if ((factor * divisor - power) * largest < power) return { factor, shift };
  }
}

/** The scalar type that holds a whole product of two of `type` in one register, if there is one. */
function productType(rw: Rewriter, type: Type): Type | undefined {
  const bits = elementBits(type);
  if (isVector(type) || 2 * bits > sizeInBits(rw.rules.wordType)) return undefined;
  if (2 * bits <= 32) return Type.S32;
  return rw.rules.fastWordProducts || bits < 32 ? Type.S64 : undefined;
}

/** `a` has at most `significant` bits. */
function unsignedQuotient(rw: Rewriter, a: Reg, divisor: bigint, significant: number): Reg {
  const { builder } = rw;
  const type = rw.fn.type(a);
  const bits = elementBits(type);
  if (bitLength(divisor) === bits) return builder.resize(Op.G_ZEXT, type, rw.compareWith(Predicate.UGE, a, divisor));
  const { factor, shift } = reciprocal(divisor, bits, lowMask(significant));
  const wide = productType(rw, type);
  if (wide !== undefined && bitLength(factor) + bits <= sizeInBits(wide))
    return builder.cast(Op.G_TRUNC, type, rw.shift(Op.G_LSHR, rw.withBits(Op.G_MUL, builder.cast(Op.G_ZEXT, wide, a), factor), shift));
  if (bitLength(factor) <= bits) return rw.shift(Op.G_LSHR, rw.withBits(Op.G_UMULH, a, factor), shift - bits);
  const zeros = trailingZeros(divisor);
  if (zeros > 0) return unsignedQuotient(rw, rw.shift(Op.G_LSHR, a, zeros), divisor >> BigInt(zeros), significant - zeros);
  // The factor has one bit too many, which adds `a` to the high half. Halving the difference first avoids the overflow.
  const high = rw.withBits(Op.G_UMULH, a, factor);
  const half = rw.shift(Op.G_LSHR, builder.binary(Op.G_SUB, a, high), 1);
  return rw.shift(Op.G_LSHR, builder.binary(Op.G_ADD, half, high), shift - bits - 1);
}

/** The product rounds down, so a negative dividend needs one more. */
function signedQuotient(rw: Rewriter, a: Reg, divisor: bigint): Reg {
  const { builder } = rw;
  const type = rw.fn.type(a);
  const bits = elementBits(type);
  const { factor, shift } = reciprocal(divisor, bits, 1n << BigInt(bits - 1));
  const wide = productType(rw, type);
  let floor: Reg;
  if (wide !== undefined) {
    floor = builder.cast(Op.G_TRUNC, type, rw.shift(Op.G_ASHR, rw.withBits(Op.G_MUL, builder.cast(Op.G_SEXT, wide, a), factor), shift));
  } else {
    const high = rw.withBits(Op.G_SMULH, a, factor);
    floor = rw.shift(Op.G_ASHR, bitLength(factor) === bits ? builder.binary(Op.G_ADD, high, a) : high, shift - bits);
  }
  return builder.binary(Op.G_SUB, floor, signs(rw, a));
}

/** For a scalar of a legal type or of whole limbs. */
export function lowerDivision(rw: Rewriter, inst: Inst): Reg {
  const { fn, builder, rules } = rw;
  const opcode = fn.opcode(inst);
  const a = fn.reg(inst, 1);
  const b = fn.reg(inst, 2);
  const type = fn.type(a);
  const signed = isSigned(opcode);
  const divide = signed ? Op.G_SDIV : Op.G_UDIV;
  if (isRemainder(opcode) && rules.has(divide, type))
    return builder.binary(Op.G_SUB, a, builder.binary(Op.G_MUL, builder.binary(divide, a, b), b));
  if (sizeInBits(type) <= rules.maxHelperBits)
    return rw.call(`__${signed ? '' : 'u'}${isRemainder(opcode) ? 'mod' : 'div'}${integerMode(type)}3`, type, [a, b]);
  if (!signed) return longDivision(rw, inst, a, b)[isRemainder(opcode) ? 1 : 0];
  const [signA, signB] = [signs(rw, a), signs(rw, b)];
  const unsigned = builder.binary(isRemainder(opcode) ? Op.G_UREM : Op.G_UDIV, rw.applySign(a, signA), rw.applySign(b, signB));
  return rw.applySign(unsigned, isRemainder(opcode) ? signA : builder.binary(Op.G_XOR, signA, signB));
}

/** The dividend leaves its register at the top as the quotient enters at the bottom. Gives the quotient and the remainder. */
function longDivision(rw: Rewriter, inst: Inst, a: Reg, b: Reg): readonly Reg[] {
  const { builder } = rw;
  const type = rw.fn.type(a);
  const bits = sizeInBits(type);
  const initial = [a, builder.constant(type, 0), builder.constant(Type.S32, bits)];
  return buildLoop(rw, inst, initial, 1 - 1 / bits, ([quotient, remainder, steps]) => {
    const partial = builder.binary(Op.G_OR, rw.shift(Op.G_SHL, remainder, 1), rw.shift(Op.G_LSHR, quotient, bits - 1));
    const [reduced, tooSmall] = rw.withFlag(Op.G_USUBO, type, partial, b);
    const digits = builder.binary(Op.G_OR, rw.shift(Op.G_SHL, quotient, 1), builder.cast(Op.G_ZEXT, type, rw.not(tooSmall)));
    const kept = builder.select(tooSmall, partial, reduced);
    const left = builder.binaryConstant(Op.G_ADD, steps, -1);
    return { next: [digits, kept, left], again: rw.compareWith(Predicate.NE, left, 0n) };
  });
}
