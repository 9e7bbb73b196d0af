/** Operations on 32-bit words that the scalar and the vector unit share. A 64-bit value is a low and a high word. */
import { lowestBit } from '../../support/math.ts';

export const WORD = 2 ** 32;

export const INTEGER_RANGES: Record<string, readonly [number, number]> = {
  i16: [-0x8000, 0x7fff],
  u16: [0, 0xffff],
  i32: [-0x80000000, 0x7fffffff],
  u32: [0, 0xffffffff],
};

export function multiplyHighUnsigned(a: number, b: number): number {
  // The double product errs by far less than a unit of the high word.
  return Math.round(((a >>> 0) * (b >>> 0) - (Math.imul(a, b) >>> 0)) / WORD) | 0;
}

export function multiplyHighSigned(a: number, b: number): number {
  return Math.round((a * b - (Math.imul(a, b) >>> 0)) / WORD) | 0;
}

/** Bits `count` to `count + 31` of a 64-bit value, for a count below 32. */
export function funnelRight(high: number, low: number, count: number): number {
  return count === 0 ? low : (low >>> count) | (high << (32 - count));
}

/** The high word of a 64-bit value shifted left by less than 32. */
export function funnelLeft(high: number, low: number, count: number): number {
  return (high << count) | ((low >>> 1) >>> (31 - count));
}

export function reverseBits(word: number): number {
  let reversed = 0;
  for (let bit = 0; bit < 32; bit++) reversed = (reversed << 1) | ((word >>> bit) & 1);
  return reversed;
}

/** -1 for zero. */
export function leadingZeros(word: number): number {
  return word === 0 ? -1 : Math.clz32(word);
}

/** -1 for zero. */
export function trailingZeros(word: number): number {
  return word === 0 ? -1 : lowestBit(word);
}

/** The low `width` bits, for a width below 32. */
export function lowBits(word: number, width: number, signed: boolean): number {
  if (width === 0) return 0;
  return signed ? (word << (32 - width)) >> (32 - width) : word & ~(-1 << width);
}

export function bitFieldMask(width: number, offset: number): number {
  return ~(-1 << width) << offset;
}

export function clamp(value: number, lowest: number, highest: number): number {
  return Math.min(Math.max(value, lowest), highest);
}

export function joinWords(low: number, high: number): bigint {
  return (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
}

/** Word 0 is the lowest. */
export function wordOf(value: bigint, index: number): number {
  return Number(BigInt.asIntN(32, value >> BigInt(32 * index)));
}
