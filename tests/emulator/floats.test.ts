import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  F16,
  F32,
  F64,
  fromHalf,
  fusedMultiplyAdd,
  ldexp,
  nearestMultiplyAdd,
  Rounding,
  roundTo,
  toHalf,
} from '../../src/tools/emulator/floats.ts';
import { multiplyHighSigned, multiplyHighUnsigned } from '../../src/tools/emulator/integers.ts';

const RUNS = { seed: 1, numRuns: 3000 };

/** A double in units of 2^-1074. */
function units(value) {
  const [bits] = new BigUint64Array(Float64Array.of(Math.abs(value)).buffer);
  const [exponent, fraction] = [bits >> 52n, BigInt.asUintN(52, bits)];
  return (value < 0 ? -1n : 1n) * (exponent === 0n ? fraction : (fraction | (1n << 52n)) << (exponent - 1n));
}

/** Rounds a number given in units of 2^-2148, and gives it in the same units. Undefined if it overflows. */
function roundExactly(exact, { precision, bias }, rounding) {
  const magnitude = exact < 0n ? -exact : exact;
  const unit = 1n << BigInt(Math.max(magnitude.toString(2).length - precision, 2148 + 2 - bias - precision));
  const rest = magnitude % unit;
  const nearest = 2n * rest > unit || (2n * rest === unit && (magnitude / unit) % 2n === 1n);
  const up = rounding === Rounding.Nearest ? nearest : rest > 0n && rounding === (exact < 0n ? Rounding.Down : Rounding.Up);
  const rounded = magnitude - rest + (up ? unit : 0n);
  return rounded >> BigInt(2148 + bias + 1) ? undefined : exact < 0n ? -rounded : rounded;
}

test.each([F16, F32, F64])('a fused multiply-add of $bits bits rounds once, in each direction', (format) => {
  const { precision, bias } = format;
  // Significands near a power of two make ties and cancellations likely.
  const significand = fc.oneof(
    fc.bigInt(1n, 2n ** BigInt(precision) - 1n).map(Number),
    fc.tuple(fc.nat(precision - 1), fc.integer({ min: -3, max: 3 })).map(([power, step]) => 2 ** power + step),
  );
  const exponent = fc.oneof(fc.integer({ min: -precision - 4, max: 4 }), fc.integer({ min: 2 - bias - precision, max: bias - precision }));
  const number = fc
    .tuple(significand, exponent, fc.boolean())
    .map(([digits, power, negative]) => ldexp(negative ? -digits : digits, power));
  fc.assert(
    fc.property(number, number, number, fc.boolean(), fc.nat(3), (a, b, other, cancels, rounding) => {
      const c = cancels ? -roundTo(a * b, format, Rounding.Zero) : other;
      fc.pre(Number.isFinite(c));
      const expected = roundExactly(units(a) * units(b) + (units(c) << 1074n), format, rounding);
      const sum = fusedMultiplyAdd(a, b, c, format, rounding, 0);
      if (format === F64 && rounding === Rounding.Nearest) expect(nearestMultiplyAdd(a, b, c)).toBe(sum);
      if (format === F16 && rounding === Rounding.Nearest) expect(fromHalf(toHalf(sum))).toBe(roundTo(sum, F16, rounding));
      const actual = format === F64 ? sum : roundTo(sum, format, rounding);
      if (expected === undefined) expect(Math.abs(actual)).toBeGreaterThanOrEqual(format.largest);
      else expect(units(actual) << 1074n).toBe(expected);
    }),
    RUNS,
  );
});

test('a sum that a double would round to a tie goes the right way', () => {
  const [a, b] = [1 + 2 ** -12, 1 + 2 ** -12];
  expect(Math.fround(a * b + 2 ** -100)).toBe(1 + 2 ** -11);
  expect(Math.fround(fusedMultiplyAdd(a, b, 2 ** -100, F32, Rounding.Nearest, 0))).toBe(1 + 2 ** -11 + 2 ** -23);
});

test('every half survives a round trip', () => {
  const all = Array.from({ length: 0x10000 }, (_, bits) => bits).filter((bits) => (bits & 0x7fff) <= 0x7c00);
  expect(all.filter((bits) => toHalf(fromHalf(bits)) !== bits)).toEqual([]);
  expect([65519, 65520, 2 ** -25, 1.5 * 2 ** -24].map((value) => toHalf(value))).toEqual([0x7bff, 0x7c00, 0, 2]);
});

test('the high words of products are exact', () => {
  fc.assert(
    fc.property(fc.integer(), fc.integer(), (a, b) => {
      expect(multiplyHighSigned(a, b)).toBe(Number((BigInt(a) * BigInt(b)) >> 32n));
      expect(multiplyHighUnsigned(a, b) >>> 0).toBe(Number((BigInt(a >>> 0) * BigInt(b >>> 0)) >> 32n));
    }),
    RUNS,
  );
});
