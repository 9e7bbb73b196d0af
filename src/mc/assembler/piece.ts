/**
 * What the assembly puts in one section: fixed bytes, with gaps between them whose sizes wait for the layout.
 * A position is a count of fixed bytes and a count of gaps, so nothing moves when a gap grows.
 */
import type { Section } from '../../object/sections.ts';
import { ByteWriter } from '../../support/byte-writer.ts';
import type { FixupKind } from '../backend.ts';
import type { McSymbol } from '../symbols.ts';
import type { Expression } from './expressions.ts';
import { errorAt, type Place } from './lexer.ts';
import type { AsmSymbol } from './symbols.ts';

export const MAX_CONTENTS = 2 ** 30;
export const MAX_ZERO_FILL = 2 ** 40;

export interface Position {
  readonly offset: number;
  readonly gap: number;
}

/** Waits for `expression + bias`. */
export interface Field extends Position {
  readonly kind: FixupKind;
  readonly expression: Expression;
  readonly bias: number;
  readonly place: Place;
}

/** What `.reloc` asks for. */
export interface NamedRelocation {
  readonly position: Expression;
  readonly type: number;
  readonly value: Expression;
  readonly place: Place;
}

export abstract class Gap {
  offset = 0;
  size = 0;
  /** The total size of the gaps up to and including this one. */
  shift = 0;

  constructor(readonly place: Place) {}

  /** Sets a size that follows from where the gap starts. */
  moveTo(_address: number): void {}

  /** Sets a size that follows from where the labels are. With `hurry`, takes one that needs no later change. */
  resize(_address: number, _hurry: boolean): void {}

  /** Appends `size` bytes to the piece's final contents. A field that it adds counts from the piece's start. */
  abstract write(out: ByteWriter): void;
}

export class Piece {
  alignment = 1;
  readonly bytes = new ByteWriter(64);
  readonly gaps: Gap[] = [];
  readonly fields: Field[] = [];
  readonly relocations: NamedRelocation[] = [];
  readonly labels: AsmSymbol[] = [];
  /** The gaps have sizes, if not yet their last. */
  isMeasured = false;
  /** The object has its labels. */
  isPlaced = false;
  /** Fixed bytes that a section without contents does not store. */
  private skipped = 0;

  constructor(
    readonly section: Section,
    /** Stands at its start. */
    readonly anchor: McSymbol,
  ) {}

  get offset(): number {
    return this.bytes.length + this.skipped;
  }

  get size(): number {
    return this.offset + (this.gaps.at(-1)?.shift ?? 0);
  }

  address({ offset, gap }: Position): number {
    return gap === 0 ? offset : offset + this.gaps[gap - 1].shift;
  }

  /** Undefined unless both are labels of this piece, and what lies between them has a size. */
  distance(from: AsmSymbol, to: AsmSymbol): number | undefined {
    return from.piece === to.piece && (this.isMeasured || from.gap === to.gap) ? this.address(to) - this.address(from) : undefined;
  }

  /** For anything but zeros. */
  contents(place: Place): ByteWriter {
    if (this.section.isZeroFill) throw errorAt(place, `section '${this.section.name}' can hold only zeros`);
    this.checkSize(this.offset, place);
    return this.bytes;
  }

  fill(count: number, byte: number, place: Place): void {
    this.checkSize(this.offset + count, place);
    if (this.section.isZeroFill && byte === 0) this.skipped += count;
    else this.contents(place).fill(count, byte);
  }

  addGap(gap: Gap): void {
    gap.offset = this.offset;
    this.gaps.push(gap);
  }

  /** The field is at `offset` in `bytes`, after every gap so far. */
  addField(offset: number, kind: FixupKind, expression: Expression, bias: number, place: Place): void {
    this.fields.push({ offset, gap: this.gaps.length, kind, expression, bias, place });
  }

  checkSize(size: number, place: Place): void {
    if (size <= (this.section.isZeroFill ? MAX_ZERO_FILL : MAX_CONTENTS)) return;
    throw errorAt(place, `section '${this.section.name}' may hold at most ${this.section.isZeroFill ? '1 TiB' : '1 GiB'}`);
  }
}
