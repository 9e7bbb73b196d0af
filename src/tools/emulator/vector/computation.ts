/** Runs one operation on the active lanes: fetches its sources, loops, and rounds or saturates what comes out. */
import {
  F16,
  F32,
  F64,
  type Format,
  flushed,
  fusedMultiplyAdd,
  halfOfDouble,
  nearestMultiplyAdd,
  Rounding,
  roundTo,
  stickySum,
} from '../floats.ts';
import { clamp, INTEGER_RANGES, WORD } from '../integers.ts';
import { LaneSet, Mode, type Wave } from '../wave.ts';
import { Bench, Constant, type LaneFunction, type LaneType, type Loop, type Operation, type Terms, type WordLoop } from './lanes.ts';
import { denormalMode, formatOf, type Source } from './sources.ts';

/** One instruction runs at a time, and leaves nothing here for the next. */
export const BENCH = new Bench();

const REMAINING = new LaneSet();
const USUAL_SINGLE_MODES = 3 << Mode.Denormal32;
const SINGLE_MODES = USUAL_SINGLE_MODES | (3 << Mode.Round32);
const OUTPUT_FACTORS = [1, 2, 4, 0.5];
/** The high word of the quiet NaN that an invalid operation gives. */
const QUIET_NAN = 0x7ff80000;

export interface ResultModifiers {
  readonly clamps: boolean;
  /** The `omod` field. */
  readonly scaling: number;
  /** The operation gives a carry or another flag as well. */
  readonly flags: boolean;
}

function overWords(words: WordLoop): Loop {
  return ({ lanes, sources, result }) => words(lanes.list, lanes.count, result.low, sources[0].low, sources[1].low, sources[2].low);
}

function eachWord(each: LaneFunction): WordLoop {
  return (list, count, result, a, b, c) => {
    for (let k = 0; k < count; k++) {
      const i = list[k];
      result[i] = each(a[i], b[i], c[i], F32);
    }
  };
}

function multiplyAddLoop([first, second, third, sign]: Terms): Loop {
  return ({ lanes: { list, count }, sources, result: { values }, format, rounding }) => {
    const a = sources[first].values;
    const b = sources[second].values;
    const c = sources[third].values;
    // A product gets the zero that leaves its sign alone.
    const factor = third === Constant.Zero && rounding === Rounding.Down ? 1 : sign;
    if (rounding !== Rounding.Nearest) {
      for (const i of list.subarray(0, count)) values[i] = fusedMultiplyAdd(a[i], b[i], c[i] * factor, format, rounding, 0);
    } else if (format !== F64) {
      for (let k = 0; k < count; k++) values[list[k]] = stickySum(a[list[k]] * b[list[k]], c[list[k]] * sign);
    } else if (second === Constant.One || third === Constant.Zero) {
      for (let k = 0; k < count; k++) values[list[k]] = a[list[k]] * b[list[k]] + c[list[k]] * sign;
    } else {
      for (let k = 0; k < count; k++) values[list[k]] = nearestMultiplyAdd(a[list[k]], b[list[k]], c[list[k]]);
    }
  };
}

/** The same on floats where they lie, for the usual mode. Stops at the first NaN, and gives the number of lanes done. */
function multiplyAddSingles(terms: Terms, { list, count }: LaneSet, result: Float32Array): number {
  const { sources } = BENCH;
  const a = sources[terms[0]].singles;
  const b = sources[terms[1]].singles;
  const c = sources[terms[2]].singles;
  const sign = terms[3];
  for (let k = 0; k < count; k++) {
    const i = list[k];
    const sum = stickySum(a[i] * b[i], c[i] * sign);
    if (Number.isNaN(sum)) return k;
    result[i] = sum;
  }
  return count;
}

function generalLoop(each: LaneFunction, { sources: types, result: type }: Operation, saturates: boolean): Loop {
  const [aFloat, bFloat, cFloat] = [0, 1, 2].map((i) => i < types.length && formatOf(types[i]) !== undefined);
  const [aUnsigned, bUnsigned, cUnsigned] = [0, 1, 2].map((i) => types[i] === 'u32');
  const givesFloat = formatOf(type) !== undefined;
  const [lowest, highest] = (saturates && INTEGER_RANGES[type]) || [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
  return ({ lanes: { list, count }, sources, result, flags, format }) => {
    const a = sources[0];
    const b = sources[1];
    const c = sources[2];
    for (let k = 0; k < count; k++) {
      const i = list[k];
      const value = each(
        aFloat ? a.values[i] : aUnsigned ? a.low[i] >>> 0 : a.low[i],
        bFloat ? b.values[i] : bUnsigned ? b.low[i] >>> 0 : b.low[i],
        cFloat ? c.values[i] : cUnsigned ? c.low[i] >>> 0 : c.low[i],
        format,
      );
      if (givesFloat) result.values[i] = value;
      else result.low[i] = clamp(value, lowest, highest);
      flags[i] = value < 0 || value >= WORD ? 1 : 0;
    }
  };
}

function loopOf(operation: Operation, { clamps, flags }: ResultModifiers): Loop {
  if (operation.words && !clamps && !flags) return overWords(operation.words);
  if ('terms' in operation) return multiplyAddLoop(operation.terms);
  if ('loop' in operation) return operation.loop;
  const isPlain = !clamps && !flags && ![operation.result, ...operation.sources].some((type: LaneType) => formatOf(type) || type === 'u32');
  return isPlain ? overWords(eachWord(operation.each)) : generalLoop(operation.each, operation, clamps);
}

export class Computation {
  private readonly loop: Loop;
  private readonly format: Format | undefined;
  private readonly flushes: boolean;
  private readonly floatSources: number[];
  private readonly singleTerms: Terms | undefined;

  constructor(
    operation: Operation,
    private readonly sources: readonly Source[],
    private readonly modifiers: ResultModifiers,
  ) {
    this.loop = loopOf(operation, modifiers);
    this.format = formatOf(operation.result);
    const onSingles = [this.format, ...sources.map(({ format }) => format)].every((format) => format === F32);
    this.singleTerms = 'terms' in operation && onSingles && !modifiers.clamps ? operation.terms : undefined;
    this.flushes = operation.flushes === true;
    this.floatSources = operation.sources.flatMap((type, index) => (formatOf(type) ? [index] : []));
  }

  /** Writes the result's words to `low` and `high`, which may be sources too. `singles` is `low` as floats. */
  run(wave: Wave, active: LaneSet, low: Int32Array, high: Int32Array, singles: Float32Array): void {
    const bench = BENCH;
    const { sources, format } = this;
    for (let i = 0; i < sources.length; i++) sources[i].fetch(wave, active, bench.sources[i]);
    let lanes = active;
    if (this.singleTerms !== undefined && (wave.mode & SINGLE_MODES) === USUAL_SINGLE_MODES) {
      const done = multiplyAddSingles(this.singleTerms, active, singles);
      if (done === active.count) return;
      lanes = REMAINING.assignAfter(active, done);
    }
    for (let i = 0; i < sources.length; i++) sources[i].widen(wave, lanes, bench.sources[i]);
    bench.lanes = lanes;
    bench.result.low = low;
    bench.result.high = high;
    if (format !== undefined) {
      bench.format = format;
      bench.rounding = (wave.mode >> (format === F32 ? Mode.Round32 : Mode.Round16And64)) & 3;
      bench.ieee = (wave.mode & (1 << Mode.Ieee)) !== 0;
    }
    this.loop(bench);
    if (format === undefined) return;
    this.adjust(wave, format);
    const { list, count } = lanes;
    const { values, valueWords } = bench.result;
    const { bits } = format;
    for (let k = 0; k < count; k++) {
      const i = list[k];
      const value = values[i];
      if (Number.isNaN(value)) this.storeNaN(i, format);
      else if (bits === 32) singles[i] = value;
      else if (bits === 16) low[i] = halfOfDouble(valueWords[2 * i], valueWords[2 * i + 1]);
      else {
        low[i] = valueWords[2 * i];
        high[i] = valueWords[2 * i + 1];
      }
    }
  }

  /** Applies the modes and modifiers, if they ask for more than rounding to nearest. */
  private adjust(wave: Wave, format: Format): void {
    const { rounding, ieee, lanes, result } = BENCH;
    const { clamps, scaling } = this.modifiers;
    const flushes = this.flushes || (denormalMode(wave, format) & 2) === 0;
    const staysFinite = format === F16 && (wave.mode & (1 << Mode.HalfOverflow)) !== 0;
    if (rounding === Rounding.Nearest && !flushes && !clamps && !staysFinite) return;
    const factor = flushes && !ieee ? OUTPUT_FACTORS[scaling] : 1;
    for (let k = 0; k < lanes.count; k++) {
      const exact = result.values[lanes.list[k]] * factor;
      let value =
        format === F64 ? exact : format === F32 && rounding === Rounding.Nearest ? Math.fround(exact) : roundTo(exact, format, rounding);
      if (staysFinite && Number.isFinite(exact)) value = clamp(value, -F16.largest, F16.largest);
      if (flushes) value = flushed(value, format);
      if (clamps) value = Number.isNaN(value) && wave.mode & (1 << Mode.Dx10Clamp) ? 0 : clamp(value, 0, 1);
      result.values[lanes.list[k]] = value;
    }
  }

  /** The first source that is a NaN passes on its sign and payload. */
  private storeNaN(lane: number, format: Format): void {
    const { sources, result } = BENCH;
    const index = this.floatSources.find((candidate) => Number.isNaN(sources[candidate].values[lane]));
    const low = index === undefined ? 0 : sources[index].valueWords[2 * lane];
    const high = QUIET_NAN | (index === undefined ? 0 : sources[index].valueWords[2 * lane + 1]);
    if (format === F32) result.low[lane] = (high & (1 << 31)) | ((high << 3) & 0x7fffffff) | (low >>> 29);
    else if (format === F16) result.low[lane] = ((high >>> 16) & 0x8000) | ((high >>> 10) & 0x7fff);
    else {
      result.low[lane] = low;
      result.high[lane] = high;
    }
  }
}
