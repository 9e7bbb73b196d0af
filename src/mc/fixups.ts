/** The fields of a file that wait for an address, in the order they were written. Each is `symbol + addend - base`. */

import type { Section } from '../object/sections.ts';
import { grown } from '../support/arrays.ts';
import { newTable } from '../support/tables.ts';
import { FixupKind, type McBackend } from './backend.ts';
import type { Variant } from './inst.ts';
import { InexpressibleError } from './streamer.ts';
import type { SymbolId } from './symbols.ts';

export const NO_SYMBOL = -1 as SymbolId;

const enum Field {
  Section,
  Offset,
  Kind,
  Variant,
  Symbol,
  Base,
  /** The addend is `Addend + Carry * 2^32`, both signed, so that one of 32 bits has no carry. */
  Addend,
  Carry,
  Count,
}

export class Fixups {
  length = 0;
  private fields = newTable(Int32Array, Field.Count);

  /** Returns its index. */
  add(section: number, offset: number, kind: FixupKind, variant: Variant, symbol: SymbolId, addend: number): number {
    const at = this.length * Field.Count;
    if (at === this.fields.length) this.fields = grown(this.fields, 0);
    const { fields } = this;
    fields[at + Field.Section] = section;
    fields[at + Field.Offset] = offset;
    fields[at + Field.Kind] = kind;
    fields[at + Field.Variant] = variant;
    fields[at + Field.Symbol] = symbol;
    fields[at + Field.Base] = NO_SYMBOL;
    fields[at + Field.Addend] = addend;
    if (addend !== (addend | 0)) fields[at + Field.Carry] = (addend - (addend | 0)) / 2 ** 32;
    return this.length++;
  }

  section(fixup: number): number {
    return this.fields[fixup * Field.Count + Field.Section];
  }

  offset(fixup: number): number {
    return this.fields[fixup * Field.Count + Field.Offset];
  }

  kind(fixup: number): FixupKind {
    return this.fields[fixup * Field.Count + Field.Kind];
  }

  variant(fixup: number): Variant {
    return this.fields[fixup * Field.Count + Field.Variant];
  }

  /** `NO_SYMBOL` once the field is filled. */
  symbol(fixup: number): SymbolId {
    return this.fields[fixup * Field.Count + Field.Symbol] as SymbolId;
  }

  base(fixup: number): SymbolId {
    return this.fields[fixup * Field.Count + Field.Base] as SymbolId;
  }

  /** The two halves of the addend in two's complement. */
  addendLow(fixup: number): number {
    return this.fields[fixup * Field.Count + Field.Addend];
  }

  addendHigh(fixup: number): number {
    const at = fixup * Field.Count;
    return this.fields[at + Field.Carry] + (this.fields[at + Field.Addend] >> 31);
  }

  move(fixup: number, distance: number): void {
    this.fields[fixup * Field.Count + Field.Offset] += distance;
  }

  setKind(fixup: number, kind: FixupKind): void {
    this.fields[fixup * Field.Count + Field.Kind] = kind;
  }

  setSymbol(fixup: number, symbol: SymbolId): void {
    this.fields[fixup * Field.Count + Field.Symbol] = symbol;
  }

  setBase(fixup: number, base: SymbolId): void {
    this.fields[fixup * Field.Count + Field.Base] = base;
  }

  /** `amount` must be exact as a double. */
  addToAddend(fixup: number, amount: number): void {
    const at = fixup * Field.Count;
    const sum = this.fields[at + Field.Addend] + amount;
    this.fields[at + Field.Addend] = sum;
    if (sum !== (sum | 0)) this.fields[at + Field.Carry] += (sum - (sum | 0)) / 2 ** 32;
  }

  setWideAddend(fixup: number, addend: bigint): void {
    const low = BigInt.asIntN(32, addend);
    this.fields[fixup * Field.Count + Field.Addend] = Number(low);
    this.fields[fixup * Field.Count + Field.Carry] = Number(BigInt.asIntN(32, (addend - low) >> 32n));
  }

  /** Puts the addend plus `amount` in the field, which then waits for nothing. */
  fill(fixup: number, section: Section, amount: number, backend: McBackend): void {
    this.addToAddend(fixup, amount);
    this.setSymbol(fixup, NO_SYMBOL);
    if (this.storeAddend(fixup, section.contents.buffer, backend)) return;
    throw new InexpressibleError('a distance between two addresses does not fit in its field', section, this.offset(fixup));
  }

  /** Puts the addend in the field. False if it does not fit. */
  storeAddend(fixup: number, bytes: Uint8Array, backend: McBackend): boolean {
    const kind = this.kind(fixup);
    const at = this.offset(fixup);
    const low = this.addendLow(fixup);
    const carry = this.fields[fixup * Field.Count + Field.Carry];
    const value = carry === 0 ? low : low + carry * 2 ** 32;
    if (kind >= FixupKind.FirstTarget) return backend.applyFixup(kind, bytes, at, value);
    const size = 1 << (kind & 3);
    for (let i = 0; i < size; i++) bytes[at + i] = (i < 4 ? low : this.addendHigh(fixup)) >> ((i & 3) * 8);
    if (size === 8 || (size === 4 && carry === 0)) return true;
    const half = 2 ** (size * 8 - 1);
    return value >= -half && value < (kind >= FixupKind.Relative8 ? half : 2 * half);
  }
}

export function dataKind(size: number): FixupKind {
  return FixupKind.Data8 + 31 - Math.clz32(size);
}

export function relativeKind(data: FixupKind): FixupKind {
  return data + FixupKind.Relative8 - FixupKind.Data8;
}
