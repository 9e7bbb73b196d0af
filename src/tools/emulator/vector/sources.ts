/** Lays out a source of a vector instruction on the bench: picks its bits, applies its modifiers, and widens it. */

import { Code } from '../../../targets/amdgpu/mc/codes.ts';
import { F16, F32, F64, type Format, flushed, fromHalf } from '../floats.ts';
import type { ScalarSource } from '../scalar/source.ts';
import { LANES, type LaneSet, Mode, maskBit, type Wave } from '../wave.ts';
import type { Dpp } from './cross-lane.ts';
import type { LaneType, Row } from './lanes.ts';

/** A run of bits in a register. */
export interface Bits {
  readonly shift: number;
  readonly width: number;
  readonly signed: boolean;
}

export interface SourceDescription {
  readonly type: LaneType;
  /** A vector register's code, or else a scalar. */
  readonly from: number | ScalarSource;
  /** Whether a 32-bit value is the second word of its operand. */
  readonly highWord: boolean;
  readonly bits: Bits | undefined;
  readonly absolute: boolean;
  readonly negated: boolean;
  readonly dpp: Dpp | undefined;
  readonly flushes: boolean;
}

export function formatOf(type: LaneType): Format | undefined {
  return type === 'f32' ? F32 : type === 'f64' ? F64 : type === 'f16' ? F16 : undefined;
}

export function widthOf(type: LaneType): number {
  return type === 'bit' ? 1 : Number(type.slice(1));
}

/** Bit 0 lets denormal sources through, and bit 1 denormal results. */
export function denormalMode(wave: Wave, format: Format): number {
  return (wave.mode >> (format === F32 ? Mode.Denormal32 : Mode.Denormal16And64)) & 3;
}

export class Source {
  readonly format: Format | undefined;
  private readonly width: number;
  private readonly code: number;
  private readonly scalar: ScalarSource | undefined;
  private readonly highWord: boolean;
  private readonly dpp: Dpp | undefined;
  private readonly flushes: boolean;
  /** The word that holds the sign becomes `((word << left >> right) & and) ^ xor`, which is then extended from 16 bits if signed. */
  private readonly left: number;
  private readonly right: number;
  private readonly and: number;
  private readonly xor: number;
  private readonly extension: number;
  private readonly isModified: boolean;

  /** `signs` are the bits that negation flips, where they are not the type's one sign. */
  constructor({ type, from, highWord, bits, absolute, negated, dpp, flushes }: SourceDescription, signs?: number) {
    this.format = formatOf(type);
    this.width = widthOf(type);
    this.code = typeof from === 'number' ? from + Number(highWord) : 0;
    this.scalar = typeof from === 'number' ? undefined : from;
    this.highWord = highWord;
    this.dpp = dpp;
    this.flushes = flushes;
    const sign = this.width === 16 ? 0x8000 : 1 << 31;
    this.left = bits ? 32 - bits.shift - bits.width : 0;
    this.right = bits ? 32 - bits.width : 0;
    this.and = (bits && !bits.signed ? -1 >>> this.right : -1) & (this.width === 16 ? 0xffff : -1) & (absolute ? ~sign : -1);
    this.xor = signs ?? (negated ? sign : 0);
    this.extension = type === 'i16' ? 16 : 0;
    this.isModified = this.right !== 0 || this.and !== -1 || this.xor !== 0;
  }

  /** Sets the row's words. */
  fetch(wave: Wave, lanes: LaneSet, row: Row): void {
    const { scalar, width, dpp, code } = this;
    if (scalar === undefined) {
      row.low = dpp ? dpp.gather(wave, wave.vector(code), row.spareLow) : wave.vector(code);
      if (width === 64) row.high = dpp ? dpp.gather(wave, wave.vector(code + 1), row.spareHigh) : wave.vector(code + 1);
    } else if (width === 1) row.low = spreadMask(scalar.low(wave), scalar.high(wave), row.spareLow);
    else {
      row.low = row.spareLow.fill(this.highWord ? scalar.high(wave) : scalar.low(wave));
      if (width === 64) row.high = row.spareHigh.fill(scalar.high(wave));
    }
    if (this.isModified && width === 64) row.high = this.modify(row.high, row.spareHigh, lanes);
    else if (this.isModified) row.low = this.modify(row.low, row.spareLow, lanes);
    if (this.format === F32) row.singles = row.low === row.spareLow ? row.spareSingles : wave.singles[code - Code.Vgpr];
  }

  /** Sets the row's values from its words, if it holds floats. */
  widen(wave: Wave, lanes: LaneSet, row: Row): void {
    const { format } = this;
    if (format === undefined) return;
    if (format === F32) widenSingles(row, lanes);
    else if (format === F16) widenHalves(row, lanes);
    else joinDoubles(row, lanes);
    if (this.flushes || (denormalMode(wave, format) & 1) === 0) flushAll(row.values, lanes, format);
  }

  private modify(words: Int32Array, into: Int32Array, { list, count }: LaneSet): Int32Array {
    const { left, right, and, xor, extension } = this;
    for (let k = 0; k < count; k++) into[list[k]] = (((((words[list[k]] << left) >> right) & and) ^ xor) << extension) >> extension;
    return into;
  }
}

function spreadMask(low: number, high: number, into: Int32Array): Int32Array {
  for (let lane = 0; lane < LANES; lane++) into[lane] = maskBit(low, high, lane);
  return into;
}

/** JavaScript may change a NaN's bits, so they are placed by hand. `fraction` starts at the word's top. */
function placeNaN(row: Row, lane: number, sign: number, fraction: number): void {
  row.valueWords[2 * lane] = fraction << 20;
  row.valueWords[2 * lane + 1] = (sign & (1 << 31)) | 0x7ff00000 | (fraction >>> 12);
}

function widenSingles(row: Row, { list, count }: LaneSet): void {
  const { values, low, singles } = row;
  for (let k = 0; k < count; k++) {
    const i = list[k];
    const value = singles[i];
    if (Number.isNaN(value)) placeNaN(row, i, low[i], low[i] << 9);
    else values[i] = value;
  }
}

function widenHalves(row: Row, { list, count }: LaneSet): void {
  const { values, low } = row;
  for (let k = 0; k < count; k++) {
    const i = list[k];
    if ((low[i] & 0x7fff) > 0x7c00) placeNaN(row, i, low[i] << 16, low[i] << 22);
    else values[i] = fromHalf(low[i]);
  }
}

function joinDoubles({ valueWords, low, high }: Row, { list, count }: LaneSet): void {
  for (let k = 0; k < count; k++) {
    valueWords[2 * list[k]] = low[list[k]];
    valueWords[2 * list[k] + 1] = high[list[k]];
  }
}

function flushAll(values: Float64Array, { list, count }: LaneSet, format: Format): void {
  for (let k = 0; k < count; k++) if (Math.abs(values[list[k]]) < format.smallestNormal) values[list[k]] = flushed(values[list[k]], format);
}
