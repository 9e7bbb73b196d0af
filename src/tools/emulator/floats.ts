/**
 * Floating-point arithmetic that rounds as the hardware does, in doubles.
 *
 * A result meant for `half` or `float` is computed to double precision in a way that remembers whether it was exact, so that
 * rounding it once more gives what one rounding of the exact value would, in any direction. `double` has no wider type to lean
 * on: its fused multiply-add splits the operands, and falls back on big integers near the ends of the range.
 */

/** In the order of the MODE register. */
export const enum Rounding {
  Nearest,
  Up,
  Down,
  Zero,
}

export interface Format {
  readonly bits: 16 | 32 | 64;
  /** The bits of the significand, the hidden one included. */
  readonly precision: number;
  readonly bias: number;
  readonly smallestNormal: number;
  readonly largest: number;
}

function format(bits: 16 | 32 | 64, precision: number, bias: number): Format {
  return { bits, precision, bias, smallestNormal: powerOfTwo(1 - bias), largest: (2 - powerOfTwo(1 - precision)) * powerOfTwo(bias) };
}

const DOUBLE = new Float64Array(1);
const DOUBLE_WORDS = new Int32Array(DOUBLE.buffer);
const SINGLE = new Float32Array(1);
const SINGLE_WORD = new Int32Array(SINGLE.buffer);
const LOWEST_EXPONENT = -1074;
const POWERS = new Float64Array(1024 - LOWEST_EXPONENT);
for (let i = 0, power = Number.MIN_VALUE; i < POWERS.length; i++, power *= 2) POWERS[i] = power;

export const F16 = format(16, 11, 15);
export const F32 = format(32, 24, 127);
export const F64 = format(64, 53, 1023);

function powerOfTwo(exponent: number): number {
  return POWERS[exponent - LOWEST_EXPONENT];
}

/** `value` times two to the `exponent`, rounded once. */
export function ldexp(value: number, exponent: number): number {
  if (exponent > 1023) return ldexp(value * powerOfTwo(1023), Math.min(exponent - 1023, 2046));
  if (exponent >= LOWEST_EXPONENT) return value * powerOfTwo(exponent);
  return value * powerOfTwo(Math.max(exponent - LOWEST_EXPONENT, LOWEST_EXPONENT)) * Number.MIN_VALUE;
}

/** The logarithm of a finite value other than zero, rounded down. */
export function exponentOf(value: number): number {
  DOUBLE[0] = value;
  const field = (DOUBLE_WORDS[1] >>> 20) & 0x7ff;
  return field === 0 && value !== 0 ? exponentOf(value * powerOfTwo(64)) - 64 : field - 1023;
}

/** What the exponent's field would hold. */
export function biasedExponent(value: number, { bias }: Format): number {
  return Number.isFinite(value) ? Math.max(exponentOf(value) + bias, 0) : 2 * bias + 1;
}

export function isNegative(value: number): boolean {
  return value < 0 || 1 / value < 0;
}

export function flushed(value: number, { smallestNormal }: Format): number {
  return Math.abs(value) < smallestNormal ? value * 0 : value;
}

export function roundToInteger(value: number, rounding: Rounding): number {
  if (rounding === Rounding.Up) return Math.ceil(value);
  if (rounding === Rounding.Down) return Math.floor(value);
  if (rounding === Rounding.Zero) return Math.trunc(value);
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

export function roundTo(value: number, format: Format, rounding: Rounding): number {
  if (value === 0 || !Number.isFinite(value)) return value;
  const unit = powerOfTwo(Math.max(exponentOf(value), 1 - format.bias) + 1 - format.precision);
  const rounded = roundToInteger(value / unit, rounding) * unit;
  return Math.abs(rounded) > format.largest ? overflow(value < 0, format, rounding) : rounded;
}

function overflow(negative: boolean, format: Format, rounding: Rounding): number {
  const away = rounding === Rounding.Nearest || rounding === (negative ? Rounding.Down : Rounding.Up);
  return (negative ? -1 : 1) * (away ? Number.POSITIVE_INFINITY : format.largest);
}

/** Reads the low 16 bits. */
export function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 0x3ff;
  let magnitude = exponent === 0 ? fraction * powerOfTwo(-24) : (fraction + 0x400) * powerOfTwo(exponent - 25);
  if (exponent === 31) magnitude = fraction === 0 ? Number.POSITIVE_INFINITY : Number.NaN;
  return bits & 0x8000 ? -magnitude : magnitude;
}

export function toHalf(value: number): number {
  DOUBLE[0] = value;
  return Number.isNaN(value) ? 0x7e00 : halfOfDouble(DOUBLE_WORDS[0], DOUBLE_WORDS[1]);
}

/** Rounds the words of a double that is not a NaN to the nearest half. */
export function halfOfDouble(low: number, high: number): number {
  const exponent = ((high >>> 20) & 0x7ff) - F64.bias + F16.bias;
  const significand = (high & 0xfffff) | 0x100000 | (low === 0 ? 0 : 1);
  const dropped = Math.min(10 + Math.max(1 - exponent, 0), 22);
  const rounded = (significand + (1 << (dropped - 1)) - 1 + ((significand >> dropped) & 1)) >> dropped;
  return ((high >>> 16) & 0x8000) | Math.min((Math.max(exponent - 1, 0) << 10) + rounded, 0x7c00);
}

export function fromSingle(bits: number): number {
  SINGLE_WORD[0] = bits;
  return SINGLE[0];
}

export function toSingle(value: number): number {
  SINGLE[0] = value;
  return Number.isNaN(value) ? 0x7fc00000 : SINGLE_WORD[0];
}

export function fromDouble(low: number, high: number): number {
  DOUBLE_WORDS[0] = low;
  DOUBLE_WORDS[1] = high;
  return DOUBLE[0];
}

/** The top 26 bits of a significand, by Veltkamp's splitting. */
function highPart(value: number): number {
  const scaled = value * 134217729;
  return scaled - (scaled - value);
}

/** What `sum`, the rounded `a + b`, left out, by Knuth's method. */
function sumError(a: number, b: number, sum: number): number {
  const virtual = sum - a;
  return a - (sum - virtual) + (b - virtual);
}

/** `a + b` for a later rounding to `float` or less. An inexact sum never lands on a value where that rounding would turn. */
export function stickySum(a: number, b: number): number {
  const sum = a + b;
  const error = sumError(a, b, sum);
  if (error === 0 || highPart(sum) !== sum) return sum;
  return sum + Math.sign(error) * Math.abs(sum) * Number.EPSILON;
}

/** `a * b + c`, ready for a last rounding to `format`, and times two to the `scale`. */
export function fusedMultiplyAdd(a: number, b: number, c: number, format: Format, rounding: Rounding, scale: number): number {
  // Only when rounding down is an exact zero negative, unless all its terms are.
  if (rounding === Rounding.Down) return -fusedMultiplyAdd(-a, b, -c, format, Rounding.Up, scale);
  if (format !== F64) return ldexp(stickySum(a * b, c), scale);
  if (!Number.isFinite(a) || !Number.isFinite(b) || a === 0 || b === 0) return ldexp(a * b + c, scale);
  if (!Number.isFinite(c)) return c;
  return exactMultiplyAdd(a, b, c, rounding, scale);
}

/** The same for doubles and rounding to nearest, by Boldo and Melquiond's method: the two errors, summed with rounding to odd, decide. */
export function nearestMultiplyAdd(a: number, b: number, c: number): number {
  const product = a * b;
  const size = Math.abs(product);
  const isModerate = size > 1e-250 && size + Math.abs(a) + Math.abs(b) + Math.abs(c) < 1e250;
  if (!isModerate) return fusedMultiplyAdd(a, b, c, F64, Rounding.Nearest, 0);
  const aHigh = highPart(a);
  const bHigh = highPart(b);
  const productError = aHigh * bHigh - product + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
  const sum = product + c;
  return sum + oddSum(sumError(product, c, sum), productError);
}

function oddSum(a: number, b: number): number {
  const sum = a + b;
  const error = sumError(a, b, sum);
  if (error === 0) return sum;
  DOUBLE[0] = sum;
  if (DOUBLE_WORDS[0] & 1) return sum;
  if (error > 0 === sum > 0) DOUBLE_WORDS[0]++;
  else if (DOUBLE_WORDS[0]-- === 0) DOUBLE_WORDS[1]--;
  return DOUBLE[0];
}

/** An integer, and the power of two that it is multiplied by. */
function decompose(value: number): [bigint, number] {
  const exponent = exponentOf(value) - 52;
  return [BigInt(ldexp(value, -exponent)), exponent];
}

function exactMultiplyAdd(a: number, b: number, c: number, rounding: Rounding, scale: number): number {
  const [[x, xExponent], [y, yExponent], [z, zExponent]] = [a, b, c].map(decompose);
  const exponent = Math.min(xExponent + yExponent, zExponent);
  const sum = ((x * y) << BigInt(xExponent + yExponent - exponent)) + (z << BigInt(zExponent - exponent));
  if (sum === 0n) return 0;
  const negative = sum < 0n;
  const magnitude = negative ? -sum : sum;
  const dropped = Math.max(magnitude.toString(2).length - 53, LOWEST_EXPONENT - exponent - scale, 0);
  let kept = magnitude >> BigInt(dropped);
  const twiceRest = BigInt.asUintN(dropped, magnitude) * 2n;
  if (rounding === Rounding.Nearest) kept += twiceRest + (kept & 1n) > 1n << BigInt(dropped) ? 1n : 0n;
  else if (twiceRest !== 0n && rounding === (negative ? Rounding.Down : Rounding.Up)) kept++;
  const result = ldexp(Number(kept), exponent + scale + dropped);
  return result > F64.largest ? overflow(negative, F64, rounding) : negative ? -result : result;
}
