/** The fields of the floating-point formats. Here `f80` is an ordinary format of 79 bits: its integer bit is implied. */
import { Op, Predicate } from '../../mir/opcodes.ts';
import type { Reg } from '../../mir/operands.ts';
import { asInteger, elementType, intType, Type } from '../../mir/types.ts';
import { lowMask } from './pieces.ts';
import type { Rewriter } from './rewriter.ts';

export interface FloatFormat {
  readonly fractionBits: number;
  readonly exponentBits: number;
  readonly bias: number;
  readonly infinity: bigint;
}

const FRACTION_BITS = [10, 7, 23, 52, 63, 112];
const EXPONENT_BITS = [5, 8, 8, 11, 15, 15];
const X87_FRACTION_BITS = 63;

export function floatFormat(type: Type): FloatFormat {
  const fractionBits = FRACTION_BITS[elementType(type) - Type.F16];
  const exponentBits = EXPONENT_BITS[elementType(type) - Type.F16];
  return { fractionBits, exponentBits, bias: 2 ** (exponentBits - 1) - 1, infinity: lowMask(exponentBits) << BigInt(fractionBits) };
}

export function isHalf(type: Type): boolean {
  return type === Type.F16 || type === Type.BF16;
}

/** The constant 2^exponent, or its negative; infinite if the format cannot hold it. */
export function powerOfTwo(rw: Rewriter, type: Type, exponent: number, negative = false): Reg {
  const { fractionBits, exponentBits, bias } = floatFormat(type);
  const top = BigInt(Math.min(bias + exponent, 2 * bias + 1) + (negative ? 2 ** exponentBits : 0));
  return rw.builder.bigConstant(type, (type === Type.F80 ? (top << 1n) | 1n : top) << BigInt(fractionBits));
}

/** The integer type of the fields. */
export function fieldsType(type: Type): Type {
  return type === Type.F80 ? intType(79) : asInteger(type);
}

export function toFields(rw: Rewriter, value: Reg): Reg {
  const { builder } = rw;
  const type = rw.fn.type(value);
  const bits = builder.bitcast(asInteger(type), value);
  if (type !== Type.F80) return bits;
  const top = rw.shift(Op.G_SHL, rw.shift(Op.G_LSHR, bits, X87_FRACTION_BITS + 1), X87_FRACTION_BITS);
  return builder.cast(Op.G_TRUNC, fieldsType(type), builder.binary(Op.G_OR, top, rw.withBits(Op.G_AND, bits, lowMask(X87_FRACTION_BITS))));
}

export function fromFields(rw: Rewriter, type: Type, fields: Reg): Reg {
  const { builder } = rw;
  if (type !== Type.F80) return builder.bitcast(type, fields);
  const bits = builder.cast(Op.G_ZEXT, asInteger(type), fields);
  const normal = rw.compareWith(Predicate.NE, rw.withBits(Op.G_AND, bits, floatFormat(type).infinity), 0n);
  const top = rw.shift(Op.G_SHL, rw.shift(Op.G_LSHR, bits, X87_FRACTION_BITS), 1);
  const upper = rw.shift(Op.G_SHL, builder.binary(Op.G_OR, top, builder.cast(Op.G_ZEXT, asInteger(type), normal)), X87_FRACTION_BITS);
  return builder.bitcast(type, builder.binary(Op.G_OR, upper, rw.withBits(Op.G_AND, bits, lowMask(X87_FRACTION_BITS))));
}
