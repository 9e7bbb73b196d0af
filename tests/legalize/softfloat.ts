/** Exact floating-point arithmetic on bit patterns, for every format. Finite numbers are fractions of big integers. */
import { elementType, Type } from '../../src/mir/types.ts';

/** A NaN has a zero numerator and denominator, and an infinity a zero denominator. */
export interface Exact {
  negative: boolean;
  top: bigint;
  bottom: bigint;
}

const FORMATS = {
  [Type.F16]: [5, 10],
  [Type.BF16]: [8, 7],
  [Type.F32]: [8, 23],
  [Type.F64]: [11, 52],
  [Type.F80]: [15, 63],
  [Type.F128]: [15, 112],
};
const NAN: Exact = { negative: false, top: 0n, bottom: 0n };

export function format(type: Type) {
  const [exponent, fraction] = FORMATS[elementType(type)].map(BigInt);
  const stored = fraction + (elementType(type) === Type.F80 ? 1n : 0n);
  return { fraction, stored, most: (1n << exponent) - 1n, bias: (1n << (exponent - 1n)) - 1n, sign: 1n << (exponent + stored) };
}

export function pack(type: Type, negative: boolean, exponent: bigint, digits: bigint): bigint {
  const { fraction, stored, sign } = format(type);
  return (negative ? sign : 0n) | (exponent << stored) | (stored > fraction && exponent ? 1n << fraction : 0n) | digits;
}

export function decode(type: Type, bits: bigint): Exact {
  const { fraction, stored, most, bias, sign } = format(type);
  const [negative, exponent, digits] = [(bits & sign) !== 0n, (bits >> stored) & most, BigInt.asUintN(Number(fraction), bits)];
  if (exponent === most) return digits ? NAN : { negative, top: 1n, bottom: 0n };
  const significand = exponent ? digits | (1n << fraction) : digits;
  const scale = significand ? (exponent || 1n) - bias - fraction : 0n;
  return scale < 0n ? { negative, top: significand, bottom: 1n << -scale } : { negative, top: significand << scale, bottom: 1n };
}

export const bitLength = (value: bigint) =>
  value === 0n ? 0 : value.toString(16).length * 4 - Math.clz32(Number.parseInt(value.toString(16)[0], 16)) + 28;
export const isNan = (x: Exact) => x.top === 0n && x.bottom === 0n;
export const fromInteger = (value: bigint): Exact => ({ negative: value < 0n, top: value < 0n ? -value : value, bottom: 1n });
const signedTop = (x: Exact) => (x.negative ? -x.top : x.top);

export function encode(type: Type, x: Exact): bigint {
  const { fraction, most, bias } = format(type);
  if (x.bottom === 0n) return pack(type, x.negative && !isNan(x), most, isNan(x) ? 1n << (fraction - 1n) : 0n);
  if (x.top === 0n) return pack(type, x.negative, 0n, 0n);
  const scaled = (by: bigint) => (by < 0n ? [x.top << -by, x.bottom] : [x.top, x.bottom << by]);
  let exponent = BigInt(bitLength(x.top) - bitLength(x.bottom));
  if (scaled(exponent)[0] < scaled(exponent)[1]) exponent--;
  if (exponent < 1n - bias) exponent = 1n - bias;
  const [top, bottom] = scaled(exponent - fraction);
  const down = top / bottom;
  const fields = ((exponent + bias - 1n) << fraction) + down + (2n * (top % bottom) + (down & 1n) > bottom ? 1n : 0n);
  if (fields >> fraction >= most) return pack(type, x.negative, most, 0n);
  return pack(type, x.negative, fields >> fraction, BigInt.asUintN(Number(fraction), fields));
}

export const negate = (x: Exact): Exact => ({ ...x, negative: !x.negative });
export const multiply = (a: Exact, b: Exact): Exact => ({
  negative: a.negative !== b.negative,
  top: a.top * b.top,
  bottom: a.bottom * b.bottom,
});
export const divide = (a: Exact, b: Exact): Exact => multiply(a, { negative: b.negative, top: b.bottom, bottom: b.top });

export function add(a: Exact, b: Exact): Exact {
  if (isNan(a) || isNan(b)) return NAN;
  if (a.bottom === 0n && b.bottom === 0n) return a.negative === b.negative ? a : NAN;
  const sum = signedTop(a) * b.bottom + signedTop(b) * a.bottom;
  return { ...fromInteger(sum), bottom: a.bottom * b.bottom, negative: sum === 0n ? a.negative && b.negative : sum < 0n };
}

/** The bit that stands for the relation in a predicate: equal, greater, less or unordered. */
export function relation(a: Exact, b: Exact): number {
  if (isNan(a) || isNan(b)) return 8;
  const difference = add(a, negate(b));
  return difference.top === 0n ? 1 : difference.negative ? 4 : 2;
}

/** Rounds towards zero. An infinity is beyond every integer type. */
export const toInteger = (x: Exact): bigint => (x.bottom === 0n ? signedTop(x) << 20000n : signedTop(x) / x.bottom);
