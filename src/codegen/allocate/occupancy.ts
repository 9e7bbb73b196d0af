/**
 * Which slots of each register unit are taken, and by what. A bit set for each unit answers most questions with one
 * word. Filling it takes time in step with the slots filled, and so at most with registers times instructions.
 */
import type { Reg, RegisterInfo } from '../../mc/registers.ts';
import { IntList, withRoom } from '../../support/arrays.ts';
import { lowestBit } from '../../support/math.ts';
import { newTable } from '../../support/tables.ts';

/** The owner of slots in which the code itself names the register. */
export const FIXED = -1;
export const NO_SLOT = -1;

const NO_OWNERS = new Int32Array(0);

const enum Run {
  Shift = 6,
  Mask = (1 << Shift) - 1,
}

export class Occupancy {
  private unitStart: Int32Array = new Int32Array(0);
  private unitList: Int32Array = new Int32Array(0);
  private unitCount = 0;
  private slotCount = 0;
  private wordsPerUnit = 0;
  private taken = newTable(Int32Array, 4);
  private fixed = newTable(Int32Array, 4);
  /** For each run of words in `taken`: 0 if none was ever set, so that a search can skip the run. */
  private touched = newTable(Int32Array);
  private readonly owners: Int32Array[] = [];
  /** The unit, start, end and owner of each range that `owners` still lacks. Only eviction asks, and many functions need none. */
  private readonly unrecorded = new IntList();

  reset(registers: RegisterInfo, slotCount: number): void {
    this.unitStart = registers.unitStart;
    this.unitList = registers.unitList;
    this.unitCount = registers.unitCount;
    this.slotCount = slotCount;
    this.wordsPerUnit = (slotCount >> 5) + 1;
    const words = this.wordsPerUnit * this.unitCount;
    this.taken = withRoom(this.taken, words).fill(0, 0, words);
    this.fixed = withRoom(this.fixed, words).fill(0, 0, words);
    this.touched = withRoom(this.touched, (words >> Run.Shift) + 1).fill(0, 0, (words >> Run.Shift) + 1);
    this.unrecorded.clear();
  }

  fixUnit(unit: number, start: number, end: number): void {
    this.markTaken(unit, start, end);
    setBits(this.fixed, unit * this.wordsPerUnit, start, end, -1);
  }

  /** The common case of `fixUnit`, for all that a call destroys. */
  fixUnitsAt(units: Int32Array, slot: number): void {
    const { taken, fixed, touched, wordsPerUnit } = this;
    for (let i = 0; i < units.length; i++) {
      const word = units[i] * wordsPerUnit + (slot >> 5);
      taken[word] |= 1 << slot;
      fixed[word] |= 1 << slot;
      touched[word >> Run.Shift] = 1;
    }
  }

  take(reg: Reg, start: number, end: number, owner: number): void {
    const { unrecorded } = this;
    for (let i = this.unitStart[reg]; i < this.unitStart[reg + 1]; i++) {
      const unit = this.unitList[i];
      this.markTaken(unit, start, end);
      unrecorded.push(unit);
      unrecorded.push(start);
      unrecorded.push(end);
      unrecorded.push(owner);
    }
  }

  release(reg: Reg, start: number, end: number): void {
    for (let i = this.unitStart[reg]; i < this.unitStart[reg + 1]; i++)
      setBits(this.taken, this.unitList[i] * this.wordsPerUnit, start, end, 0);
  }

  /** The first taken slot of `reg` in the range, or `NO_SLOT`. */
  firstTaken(reg: Reg, start: number, end: number): number {
    let first = NO_SLOT;
    for (let i = this.unitStart[reg]; i < this.unitStart[reg + 1]; i++) {
      const slot = firstBit(this.taken, this.touched, this.unitList[i] * this.wordsPerUnit, start, first === NO_SLOT ? end : first);
      if (slot !== NO_SLOT) first = slot;
    }
    return first;
  }

  /** The first index from `from` on whose register has its first unit free at `slot`, or the length of `order`. */
  firstFreeAt(order: Int32Array, from: number, slot: number): number {
    const { taken, unitStart, unitList, wordsPerUnit } = this;
    let i = from;
    while (i < order.length && (taken[unitList[unitStart[order[i]]] * wordsPerUnit + (slot >> 5)] >> slot) & 1) i++;
    return i;
  }

  lastTaken(reg: Reg, start: number, end: number): number {
    let last = NO_SLOT;
    for (let i = this.unitStart[reg]; i < this.unitStart[reg + 1]; i++) {
      last = Math.max(last, lastBit(this.taken, this.unitList[i] * this.wordsPerUnit, start, end));
    }
    return last;
  }

  firstTakenOfUnit(unit: number, start: number, end: number): number {
    return firstBit(this.taken, this.touched, unit * this.wordsPerUnit, start, end);
  }

  /** Of a taken slot. */
  owner(unit: number, slot: number): number {
    if (this.unrecorded.length > 0) this.recordOwners();
    return (this.fixed[unit * this.wordsPerUnit + (slot >> 5)] >> slot) & 1 ? FIXED : this.owners[unit][slot];
  }

  /** Appends the units that have any slot taken. */
  listUsedUnits(units: IntList): void {
    for (let unit = 0; unit < this.unitCount; unit++) if (this.firstTakenOfUnit(unit, 0, this.slotCount) !== NO_SLOT) units.push(unit);
  }

  private recordOwners(): void {
    const { owners, unrecorded } = this;
    while (owners.length < this.unitCount) owners.push(NO_OWNERS);
    for (let at = 0; at < unrecorded.length; at += 4) {
      const unit = unrecorded.get(at);
      if (owners[unit].length < this.slotCount) owners[unit] = new Int32Array(this.slotCount * 2);
      const slots = owners[unit];
      const owner = unrecorded.get(at + 3);
      for (let slot = unrecorded.get(at + 1), end = unrecorded.get(at + 2); slot < end; slot++) slots[slot] = owner;
    }
    unrecorded.clear();
  }

  private markTaken(unit: number, start: number, end: number): void {
    const base = unit * this.wordsPerUnit;
    const last = (base + ((end - 1) >> 5)) >> Run.Shift;
    setBits(this.taken, base, start, end, -1);
    for (let run = (base + (start >> 5)) >> Run.Shift; run <= last; run++) this.touched[run] = 1;
  }
}

/** Sets the bits of a range to those of `pattern`. */
function setBits(words: Int32Array, base: number, start: number, end: number, pattern: number): void {
  const last = base + ((end - 1) >> 5);
  let mask = -1 << start;
  for (let word = base + (start >> 5); word <= last; word++, mask = -1) {
    if (word === last) mask &= ~(-2 << (end - 1));
    words[word] = (words[word] & ~mask) | (pattern & mask);
  }
}

function firstBit(words: Int32Array, touched: Int32Array, base: number, start: number, end: number): number {
  if (start >= end) return NO_SLOT;
  const last = (end - 1) >> 5;
  let word = start >> 5;
  let bits = words[base + word] & (-1 << start);
  while (bits === 0 && word < last) {
    word++;
    if (touched[(base + word) >> Run.Shift] === 0) word = ((base + word) | Run.Mask) - base;
    else bits = words[base + word];
  }
  if (bits === 0) return NO_SLOT;
  const slot = (word << 5) + lowestBit(bits);
  return slot < end ? slot : NO_SLOT;
}

function lastBit(words: Int32Array, base: number, start: number, end: number): number {
  const first = start >> 5;
  let word = (end - 1) >> 5;
  let bits = words[base + word] & ~(-2 << (end - 1));
  while (bits === 0 && word > first) bits = words[base + --word];
  const slot = (word << 5) + 31 - Math.clz32(bits);
  return bits !== 0 && slot >= start ? slot : NO_SLOT;
}
