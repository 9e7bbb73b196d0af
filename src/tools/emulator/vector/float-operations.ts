/**
 * What each floating-point instruction of the vector unit computes, by mnemonic. Sources arrive as doubles, and the caller rounds
 * the result to its format, so one definition serves all three widths. The hardware's approximations, such as `v_rcp_f32`, are
 * computed to the last place here.
 */
import {
  biasedExponent,
  exponentOf,
  F16,
  F32,
  F64,
  type Format,
  flushed,
  fromHalf,
  fusedMultiplyAdd,
  isNegative,
  ldexp,
  nearestMultiplyAdd,
  Rounding,
  roundTo,
  roundToInteger,
  stickySum,
  toHalf,
} from '../floats.ts';
import { clamp, INTEGER_RANGES, lowBits } from '../integers.ts';
import { median, packHalves } from './integer-operations.ts';
import {
  Constant,
  eachLane,
  type LaneFunction,
  type LaneType,
  type Loop,
  type Operation,
  type Operations,
  type Terms,
  wholeWave,
} from './lanes.ts';

type FloatType = 'f16' | 'f32' | 'f64';

/** In the high word of a NaN. */
const QUIET = 1 << 19;

/** A quiet NaN gives way to a number. In IEEE mode a signalling one does not, but is quiet in the next step. */
function extreme(type: FloatType, arity: number, pick: (a: number, b: number) => number): Operation {
  return wholeWave(type, new Array<LaneType>(arity).fill(type), ({ lanes: { list, count }, sources, result, ieee }) => {
    for (let k = 0; k < count; k++) {
      const i = list[k];
      let best = Number.NaN;
      let signals = false;
      for (let index = 0; index < arity; index++) {
        const value = sources[index].values[i];
        if (index === 2) signals = false;
        if (Number.isNaN(value)) signals ||= ieee && (sources[index].valueWords[2 * i + 1] & QUIET) === 0;
        else best = Number.isNaN(best) ? value : pick(best, value);
        if (signals) best = Number.NaN;
      }
      result.values[i] = best;
    }
  });
}

function floatMedian(a: number, b: number, c: number): number {
  const middle = median(a, b, c);
  if (!Number.isNaN(middle)) return middle;
  const numbers = [a, b, c].filter((value) => !Number.isNaN(value));
  return numbers.length === 0 ? middle : Math.min(...numbers);
}

/** The power of two by which division moves its operands away from the ends of the range. */
function divisionScale(format: Format): number {
  return format === F64 ? 128 : 64;
}

/** Scales the numerator, the denominator or both. The flag says that they were scaled unequally. */
const scaleForDivision: Loop = ({ lanes: { list, count }, sources, result, flags, format }) => {
  const step = divisionScale(format);
  for (let k = 0; k < count; k++) {
    const i = list[k];
    const value = sources[0].values[i];
    const denominator = sources[1].values[i];
    const numerator = sources[2].values[i];
    const exponent = biasedExponent(numerator, format);
    const tinyReciprocal = Math.abs(1 / denominator) < format.smallestNormal;
    const tinyQuotient = Math.abs(numerator / denominator) < format.smallestNormal;
    let above = 0;
    let below = 0;
    if (exponent - biasedExponent(denominator, format) >= (format === F64 ? 768 : 96)) below = step;
    else if (Math.abs(denominator) < format.smallestNormal) above = below = step;
    else if (tinyReciprocal && tinyQuotient) below = -step;
    else if (tinyReciprocal) above = below = -step;
    else if (tinyQuotient) above = step;
    else if (exponent <= (format === F64 ? 53 : 23)) above = below = step;
    const hasZero = numerator === 0 || denominator === 0;
    result.values[i] = hasZero ? Number.NaN : ldexp(value, value === denominator ? below : above);
    flags[i] = !hasZero && above !== below ? 1 : 0;
  }
};

/** Undoes an unequal scaling within the one rounding. The size of the scaled quotient tells which way it went. */
const finishDivision: Loop = ({ lanes: { list, count }, sources, result, format, rounding }) => {
  for (let k = 0; k < count; k++) {
    const i = list[k];
    const quotient = sources[2].values[i];
    const scale = sources[3].low[i] === 0 ? 0 : Math.abs(quotient) >= 2 ? divisionScale(format) : -divisionScale(format);
    const [a, b] = [sources[0].values[i], sources[1].values[i]];
    const isUsual = format === F64 && rounding === Rounding.Nearest && scale === 0;
    result.values[i] = isUsual ? nearestMultiplyAdd(a, b, quotient) : fusedMultiplyAdd(a, b, quotient, format, rounding, scale);
  }
};

function fixUpDivision(quotient: number, denominator: number, numerator: number, format: Format): number {
  if (!Number.isFinite(numerator) || !Number.isFinite(denominator) || numerator === 0 || denominator === 0) return numerator / denominator;
  const sign = isNegative(numerator) === isNegative(denominator) ? 1 : -1;
  if (biasedExponent(numerator, format) - biasedExponent(denominator, format) < 1 - format.bias - format.precision) return sign * 0;
  return sign * (Number.isFinite(quotient) ? Math.abs(quotient) : Number.POSITIVE_INFINITY);
}

/** The sine of `turns` whole turns and `quarters` quarters. */
function sineOfTurns(turns: number, quarters: number): number {
  const angle = turns % 1;
  if (turns === 0 && quarters === 0) return turns;
  const nearest = Math.round(angle * 4);
  const rest = (angle - nearest / 4) * 2 * Math.PI;
  const quadrant = (nearest + quarters) & 3;
  const magnitude = quadrant & 1 ? Math.cos(rest) : Math.sin(rest);
  return quadrant & 2 ? 0 - magnitude : magnitude;
}

const TWO_OVER_PI_BITS = 1201;

/** The bits of 2/π after the point, from Machin's formula. */
function twoOverPi(): bigint {
  const one = 1n << BigInt(TWO_OVER_PI_BITS + 64);
  const arcCotangent = (x: bigint): bigint => {
    let sum = 0n;
    for (let power = one / x, n = 1n; power !== 0n; power /= -x * x, n += 2n) sum += power / n;
    return sum;
  };
  return (one << BigInt(TWO_OVER_PI_BITS + 1)) / (16n * arcCotangent(5n) - 4n * arcCotangent(239n));
}

/** One of the 53-bit segments of 2/π that reduce an angle of this size. */
function segmentsOfTwoOverPi(): LaneFunction {
  let bits: bigint | undefined;
  return (angle, segment) => {
    bits ??= twoOverPi();
    const exponent = biasedExponent(angle, F64);
    const skipped = (segment & 31) * 53 + Math.max(exponent - 1077, 0);
    const digits = BigInt.asUintN(53, bits >> BigInt(TWO_OVER_PI_BITS - skipped - 53));
    return ldexp(Number(digits), (exponent >= 1968 ? 128 : 0) - 53 - skipped);
  };
}

/** The face of a cube map that a direction points at, the two coordinates on that face, and twice the longest component. */
function cubeFace(x: number, y: number, z: number): [id: number, sc: number, tc: number, ma: number] {
  const [width, height, depth] = [Math.abs(x), Math.abs(y), Math.abs(z)];
  if (depth >= width && depth >= height) return z < 0 ? [5, -x, -y, 2 * z] : [4, x, -y, 2 * z];
  if (height >= width) return y < 0 ? [3, x, -z, 2 * y] : [2, x, z, 2 * y];
  return x < 0 ? [1, z, -y, 2 * x] : [0, -z, -y, 2 * x];
}

function frexpExponent(value: number): number {
  return value === 0 || !Number.isFinite(value) ? 0 : exponentOf(value) + 1;
}

/** The instructions that exist for each width. */
function ordinary(type: FloatType): Operations {
  const unary = (each: LaneFunction): Operation => eachLane(type, [type], each);
  const approximate = (each: LaneFunction): Operation => ({ ...unary(each), flushes: type === 'f32' });
  const fused = (sources: LaneType[], terms: Terms): Operation => ({ result: type, sources, terms });
  const two = [type, type];
  const three = [type, type, type];
  const exponentType = type === 'f16' ? 'i16' : 'i32';
  // The product of a narrow value must stay within a double, to be rounded in the right direction.
  const reach = type === 'f64' ? 4096 : 512;
  const operations: Operations = {
    add: fused(two, [0, Constant.One, 1, 1]),
    sub: fused(two, [0, Constant.One, 1, -1]),
    subrev: fused(two, [1, Constant.One, 0, -1]),
    mul: fused(two, [0, 1, Constant.Zero, -1]),
    ...Object.fromEntries(['fma', 'fmac', 'fmaak', 'fmamk', 'fma_legacy'].map((name) => [name, fused(three, [0, 1, 2, 1])])),
    min: extreme(type, 2, Math.min),
    max: extreme(type, 2, Math.max),
    min3: extreme(type, 3, Math.min),
    max3: extreme(type, 3, Math.max),
    med3: eachLane(type, three, floatMedian),
    floor: unary((a) => Math.floor(a)),
    ceil: unary((a) => Math.ceil(a)),
    trunc: unary((a) => Math.trunc(a)),
    rndne: unary((a) => roundToInteger(a, Rounding.Nearest)),
    fract: unary((a, _b, _c, { precision }) => Math.min(a - Math.floor(a), 1 - ldexp(1, -precision))),
    ldexp: eachLane(type, [type, exponentType], (a, b) => ldexp(a, clamp(b, -reach, reach))),
    frexp_mant: unary((a) => ldexp(a, -frexpExponent(a))),
    [`frexp_exp_${exponentType}`]: eachLane(exponentType, [type], frexpExponent),
    rcp: approximate((a) => 1 / a),
    rcp_iflag: approximate((a) => 1 / a),
    rsq: approximate((a) => 1 / Math.sqrt(a)),
    sqrt: approximate((a) => Math.sqrt(a)),
    exp: approximate((a) => (Number.isInteger(a) ? ldexp(1, a) : 2 ** a)),
    log: approximate((a) => Math.log2(a)),
    sin: unary((a) => sineOfTurns(a, 0)),
    cos: unary((a) => sineOfTurns(a, 1)),
    div_scale: wholeWave(type, three, scaleForDivision),
    div_fmas: wholeWave(type, [...three, 'bit'], finishDivision),
    div_fixup: eachLane(type, three, fixUpDivision),
    div_fixup_legacy: eachLane(type, three, fixUpDivision),
  };
  return Object.fromEntries(Object.entries(operations).map(([name, operation]) => [`v_${name}_${type}`, operation]));
}

/** Saturates. A NaN becomes zero when it is stored. */
function toInteger(result: LaneType, source: FloatType, round: (value: number) => number = Math.trunc): Operation {
  const [lowest, highest] = INTEGER_RANGES[result];
  return eachLane(result, [source], (a) => clamp(round(a), lowest, highest));
}

function normalized(value: number, signed: boolean): number {
  return roundToInteger(signed ? clamp(value, -1, 1) * 0x7fff : clamp(value, 0, 1) * 0xffff, Rounding.Nearest);
}

function conversions(): Operations {
  const operations: Operations = {};
  for (const pair of 'f16_f32 f16_i16 f16_u16 f32_f16 f32_f64 f32_i32 f32_u32 f64_f32 f64_i32 f64_u32'.split(' ')) {
    const [to, from] = pair.split('_') as LaneType[];
    operations[`v_cvt_${pair}`] = eachLane(to, [from], (a) => a);
  }
  for (const pair of 'i16_f16 u16_f16 i32_f32 u32_f32 i32_f64 u32_f64'.split(' ')) {
    operations[`v_cvt_${pair}`] = toInteger(...(pair.split('_') as [LaneType, FloatType]));
  }
  for (let byte = 0; byte < 4; byte++) operations[`v_cvt_f32_ubyte${byte}`] = eachLane('f32', ['b32'], (a) => (a >>> (8 * byte)) & 0xff);
  for (const to of ['i16', 'u16'] as const) {
    const convert = (value: number): number => normalized(value, to === 'i16');
    operations[`v_cvt_norm_${to}_f16`] = eachLane(to, ['f16'], convert);
    for (const from of ['f16', 'f32'] as const) {
      operations[`v_cvt_pknorm_${to}_${from}`] = eachLane('b32', [from, from], (a, b) => packHalves(convert(a), convert(b)));
    }
  }
  return {
    ...operations,
    v_cvt_flr_i32_f32: toInteger('i32', 'f32', Math.floor),
    v_cvt_rpi_i32_f32: toInteger('i32', 'f32', Math.round),
    v_cvt_off_f32_i4: eachLane('f32', ['b32'], (a) => lowBits(a, 4, true) / 16),
    v_cvt_pkrtz_f16_f32: eachLane('b32', ['f32', 'f32'], (a, b) =>
      packHalves(toHalf(roundTo(a, F16, Rounding.Zero)), toHalf(roundTo(b, F16, Rounding.Zero))),
    ),
    v_cvt_pk_u8_f32: eachLane('b32', ['f32', 'b32', 'b32'], (a, byte, word) => {
      return (word & ~(0xff << (8 * byte))) | (clamp(roundToInteger(a, Rounding.Nearest), 0, 255) << (8 * byte));
    }),
  };
}

export function floatOperations(): Operations {
  const unfused: Operation = {
    ...eachLane('f16', ['f16', 'f16', 'f16'], (a, b, c) => flushed(roundTo(a * b, F16, Rounding.Nearest), F16) + c),
    flushes: true,
  };
  const dot = eachLane('f32', ['b32', 'b32', 'f32'], (a, b, c) =>
    flushed(stickySum(fromHalf(a) * fromHalf(b) + fromHalf(a >> 16) * fromHalf(b >> 16), c), F32),
  );
  const cube = (part: number): Operation => eachLane('f32', ['f32', 'f32', 'f32'], (x, y, z) => cubeFace(x, y, z)[part]);
  return {
    ...ordinary('f16'),
    ...ordinary('f32'),
    ...ordinary('f64'),
    ...conversions(),
    ...Object.fromEntries(['mad', 'mac', 'madak', 'madmk', 'mad_legacy'].map((name) => [`v_${name}_f16`, unfused])),
    v_mul_legacy_f32: eachLane('f32', ['f32', 'f32'], (a, b) => (a === 0 || b === 0 ? 0 : a * b)),
    ...Object.fromEntries(['id', 'sc', 'tc', 'ma'].map((name, part) => [`v_cube${name}_f32`, cube(part)])),
    v_dot2_f32_f16: dot,
    v_dot2c_f32_f16: dot,
    v_trig_preop_f64: eachLane('f64', ['f64', 'b32'], segmentsOfTwoOverPi()),
  };
}
