/** The numbers that instructions hold, in the encoding's own terms. */

import { lowestBit } from '../../../support/math.ts';

export const enum Shift {
  LSL,
  LSR,
  ASR,
  ROR,
}

/** For assembly only: an offset of zero that is subtracted, and the bit beside an index's shift that subtracts it. */
export const MINUS_ZERO = -0x80000000;
export const SUBTRACTS = 1 << 7;

/** The second part of a shifted register. */
export function shiftBy(kind: Shift, amount: number): number {
  return (amount << 2) | kind;
}

/** The rotation and the eight bits that make `value`, or -1. Of several, assemblers choose the least rotation. */
export function encodeModified(value: number): number {
  for (let rotation = 0; rotation < 32; rotation += 2) {
    const bits = (value << rotation) | (value >>> -rotation);
    if (bits >>> 8 === 0) return (rotation << 7) | bits;
  }
  return -1;
}

/** False of NaN, and so of what is no constant. */
export function isModifiedImmediate(value: number): boolean {
  return !Number.isNaN(value) && encodeModified(value) >= 0;
}

/** The lowest bits of `value` that make one modified immediate. */
export function lowestChunk(value: number): number {
  return isModifiedImmediate(value) ? value : value & (0xff << (lowestBit(value) & ~1));
}

/** The eight bits of the `vmov` that makes a number, or -1. `high` is its top 32 bits, and the rest are clear. */
export function encodeFloat(high: number, isDouble: boolean): number {
  const shift = isDouble ? 16 : 19;
  const repeated = (high << 1) >>> (shift + 7);
  const middle = 1 << (24 - shift);
  if ((high & ((1 << shift) - 1)) !== 0 || (repeated !== middle && repeated !== middle - 1)) return -1;
  return ((high >>> 31) << 7) | ((high >>> shift) & 0x7f);
}
