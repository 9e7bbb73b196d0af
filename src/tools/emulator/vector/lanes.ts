/**
 * The vector unit's work bench. An instruction's sources are laid out here as rows of 64 plain numbers, whatever their encoding,
 * modifiers and width, so that an operation is one loop that knows nothing of those.
 */
import { F32, type Format, Rounding } from '../floats.ts';
import { LANES, LaneSet } from '../wave.ts';

/** `b` is bits, `i` and `u` are extended integers, and `bit` is one lane's bit of a mask. */
export type LaneType = 'b32' | 'i32' | 'u32' | 'i16' | 'u16' | 'b64' | 'f16' | 'f32' | 'f64' | 'bit';

/** One source or result. Integers are in `low` and `high`, which may be registers themselves; floats are in `values`. */
export class Row {
  readonly spareLow = new Int32Array(LANES);
  readonly spareHigh = new Int32Array(LANES);
  readonly spareSingles = new Float32Array(this.spareLow.buffer);
  low: Int32Array = this.spareLow;
  high: Int32Array = this.spareHigh;
  /** `low` as floats. */
  singles: Float32Array = this.spareSingles;
  readonly values = new Float64Array(LANES);
  /** The words of `values`, through which a NaN keeps its payload. */
  readonly valueWords = new Int32Array(this.values.buffer);
}

function filledRow(value: number): Row {
  const row = new Row();
  row.values.fill(value);
  row.singles.fill(value);
  return row;
}

/** The rows after an instruction's own sources. */
export const enum Constant {
  One = 4,
  Zero,
}

export class Bench {
  readonly sources = [new Row(), new Row(), new Row(), new Row(), filledRow(1), filledRow(0)];
  readonly result = new Row();
  /** By lane: the outcome of a comparison, or a carry. */
  readonly flags = new Int32Array(LANES);
  lanes = new LaneSet();
  /** Of the result, if that is a float. */
  format: Format = F32;
  rounding: Rounding = Rounding.Nearest;
  ieee = true;
}

export type Loop = (bench: Bench) => void;
/** A loop over the lanes of `list`, for sources and a result that are each one word. */
export type WordLoop = (list: Uint8Array, count: number, result: Int32Array, a: Int32Array, b: Int32Array, c: Int32Array) => void;
/** `a * b + c * sign`, rounded once, where each letter is a row of the bench. Sums and products are cases of it. */
export type Terms = readonly [a: number, b: number, c: number, sign: 1 | -1];
export type LaneFunction = (a: number, b: number, c: number, format: Format) => number;

interface Signature {
  readonly result: LaneType;
  readonly sources: readonly LaneType[];
  /** Flushes denormal sources and results in every mode. */
  readonly flushes?: boolean;
  /** A quicker way for the commonest instructions, where nothing asks for saturation or a carry. */
  readonly words?: WordLoop;
}

/**
 * `each` gives an integer result exactly, so that the caller may saturate it or take its carry. An operation has a `loop` of its
 * own where speed matters, or where a lane has more than a number to take or give.
 */
export type Operation = Signature & ({ readonly each: LaneFunction } | { readonly loop: Loop } | { readonly terms: Terms });
export type Operations = Record<string, Operation>;

export function eachLane(result: LaneType, sources: readonly LaneType[], each: LaneFunction): Operation {
  return { result, sources, each };
}

export function wholeWave(result: LaneType, sources: readonly LaneType[], loop: Loop): Operation {
  return { result, sources, loop };
}
