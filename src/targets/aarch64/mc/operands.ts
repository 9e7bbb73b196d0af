/** What the numbers in operands mean, and which values an immediate can hold. */
import { bitCount, lowestBit } from '../../../support/math.ts';

/** A `shift_op` is one of these plus the amount. */
export const enum Shift {
  Left = 0,
  Logical = 64,
  Arithmetic = 128,
  Rotate = 192,
}

/** An `extend_op` is a size, perhaps plus `Signed`, plus the amount of a left shift. */
export const enum Extend {
  Byte = 0,
  Half = 8,
  Word = 16,
  Double = 24,
  Signed = 32,
}

/** The bits of an `index_op`. */
export const enum Index {
  Scaled = 1,
  Signed = 2,
}

/** The answer for a value that an immediate cannot hold. */
export const NO_ENCODING = -1;

/** The arithmetic immediate `#0, lsl #12`. */
export const SHIFTED_ZERO = 1 << 24;

/** False of NaN, and so of what is no constant. */
export function isArithmeticImmediate(value: number): boolean {
  return value >= 0 && value < 1 << 24 && (value < 1 << 12 || (value & 0xfff) === 0);
}

/** The fields for a 64-bit value that is one run of ones, rotated and repeated. A 32-bit value is both halves. */
export function encodeLogicalImmediate(low: number, high: number): number {
  const lowStarts = low & ~((low << 1) | (high >>> 31));
  const highStarts = high & ~((high << 1) | (low >>> 31));
  const runs = bitCount(lowStarts) + bitCount(highStarts);
  if (runs === 0 || (runs & (runs - 1)) !== 0) return NO_ENCODING;
  const size = 64 / runs;
  if (size < 64 && (low !== high || ((low << size) | (low >>> -size)) !== low)) return NO_ENCODING;
  const start = lowStarts === 0 ? 32 + lowestBit(highStarts) : lowestBit(lowStarts);
  const ones = (bitCount(low) + bitCount(high)) / runs;
  return ((size & 64) << 6) | ((-start & (size - 1)) << 6) | ((-2 * size) & 63) | (ones - 1);
}

export function decodeLogicalImmediate(fields: number, bits: number): bigint {
  const size = fields >> 12 ? 64 : 1 << (31 - Math.clz32(~fields & 63));
  const run = (2n << BigInt(fields & (size - 1))) - 1n;
  let value = BigInt.asUintN(size, (run | (run << BigInt(size))) >> BigInt((fields >> 6) & (size - 1)));
  for (let filled = size; filled < bits; filled *= 2) value |= value << BigInt(filled);
  return value;
}

/** The shift and the half-word of the `movz` that makes a number. */
export function encodeWide(low: number, high: number): number {
  if (low !== 0 && high !== 0) return NO_ENCODING;
  const word = low | high;
  const first = high === 0 ? 0 : 2;
  if (word >>> 16 === 0) return (first << 16) | word;
  return word << 16 === 0 ? ((first + 1) << 16) | (word >>> 16) : NO_ENCODING;
}

/** The `float_imm` for the bits of a 32-bit or 64-bit number. */
export function encodeFloatImmediate(value: bigint, bits: number): number {
  const unused = BigInt(bits === 64 ? 48 : 19);
  const kept = Number(value >> unused);
  const repeats = bits === 64 ? 8 : 5;
  const exponentTop = (kept >> 6) & ((2 << repeats) - 1);
  const fits = BigInt(kept) << unused === value && (exponentTop === 1 << repeats || exponentTop === (1 << repeats) - 1);
  return fits ? ((kept >> repeats) & 0x80) | (kept & 0x7f) : NO_ENCODING;
}
