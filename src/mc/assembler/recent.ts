/**
 * Remembers the bytes of recent instructions by their text, since most lines of a program repeat one not far before.
 * A compiler's labels do not repeat, so a name that starts with `.L` is left out of the text, and read again each time.
 * A statement is kept only if its one symbol, if it has any, is left to the layout or the linker. All are forgotten when the meaning
 * of text may have changed.
 */
import { viewOf } from '../../support/arrays.ts';
import { Branch } from './encoding.ts';
import type { Reference } from './expressions.ts';
import { endOfName, isInName, type Lexer } from './lexer.ts';
import type { Mentions } from './parser.ts';
import type { Field, Piece } from './piece.ts';
import type { AsmSymbol, Scope } from './symbols.ts';

const SLOT_BITS = 12;
const NONE = -1;
/** Times a byte, that byte four times. */
const EACH_BYTE = 0x01010101;
const SIGNS = 0x80808080 | 0;

/** The words of a slot, which fills a line of the processor's cache. */
const enum Slot {
  /** How many words of text there are, and above its lowest byte, how many bytes. */
  Counts = 0,
  Text = 1,
  Bytes = 13,
  Size = 16,
}

const enum Char {
  Tab = 9,
  Newline = 10,
  Space = 32,
  Dot = 46,
  UpperL = 76,
}

/** What a statement left open. A field counts from the statement's first byte, and a branch follows its last. */
interface Opening {
  readonly reference: Reference;
  readonly field: Field | undefined;
  readonly branch: Branch | undefined;
}

export class RecentInstructions {
  private readonly slots = new Int32Array(Slot.Size << SLOT_BITS);
  private readonly slotBytes = new Uint8Array(this.slots.buffer);
  private readonly openings = new Array<Opening | undefined>(1 << SLOT_BITS).fill(undefined);
  private readonly commentStart: number;
  /** By byte: 1 if the lexer may find an end of a statement at it, or none after it. */
  private readonly troubles = Uint8Array.from({ length: 256 }, (_, char) => Number(';"\'/'.includes(String.fromCharCode(char))));
  /** The view lets whole words be read anywhere in `bytes`. */
  private bytes: Uint8Array = new Uint8Array(0);
  private view: DataView = viewOf(this.bytes);
  /** The statement that `find` last saw: its text, the slot where it belongs, its extent up to any comment, and that of its label. */
  private readonly text = new Int32Array(Slot.Bytes - Slot.Text);
  private wordCount = 0;
  private start = 0;
  private slot = NONE;
  private end = 0;
  private labelStart = NONE;
  private labelEnd = 0;
  /** How much the piece held before that statement. */
  private byteCount = 0;
  private fieldCount = 0;
  private gapCount = 0;
  private isEmpty = true;

  constructor(
    private readonly commentMarker: string,
    private readonly scope: Scope,
  ) {
    this.commentStart = commentMarker.charCodeAt(0);
  }

  /** If the lexer's statement is known, appends it and the known lines after it to the piece, and passes over them. */
  replay(lexer: Lexer, piece: Piece): boolean {
    const { bytes } = lexer;
    if (bytes !== this.bytes) [this.bytes, this.view] = [bytes, viewOf(bytes)];
    let done = NONE;
    for (let start = lexer.start; this.find(lexer, start) && this.append(lexer, piece); ) {
      done = bytes[this.end] === Char.Newline ? this.end : lexer.endOfLine(this.end);
      start = done + 1;
      while (start < bytes.length && (bytes[start] === Char.Tab || bytes[start] === Char.Space)) start++;
      if (start >= bytes.length || bytes[start] === Char.Dot) break;
    }
    this.byteCount = piece.bytes.length;
    this.fieldCount = piece.fields.length;
    this.gapCount = piece.gaps.length;
    if (done !== NONE) lexer.seek(done);
    return done !== NONE;
  }

  /** The statement that `replay` did not know has been added to the piece. */
  keep(piece: Piece, mentions: Mentions): void {
    const { slots, slotBytes, slot, text, wordCount, byteCount, bytes, troubles } = this;
    const { buffer, length } = piece.bytes;
    const count = length - byteCount;
    if (slot === NONE || count > 4 * (Slot.Size - Slot.Bytes)) return;
    for (let at = this.start; at < this.end; at++) if (troubles[bytes[at]] !== 0) return;
    const openCount = piece.fields.length - this.fieldCount + piece.gaps.length - this.gapCount;
    const opening = openCount === 1 && mentions.only ? this.opening(piece, mentions.only) : undefined;
    if (!opening && (openCount > 0 || mentions.start !== NONE)) return;
    if (this.labelStart !== NONE && this.labelStart !== mentions.start) return;
    this.isEmpty = false;
    this.openings[slot / Slot.Size] = opening;
    slots[slot + Slot.Counts] = wordCount | (count << 8);
    for (let word = 0; word < wordCount; word++) slots[slot + Slot.Text + word] = text[word];
    for (let i = 0; i < count; i++) slotBytes[4 * (slot + Slot.Bytes) + i] = buffer[byteCount + i];
  }

  forget(): void {
    if (!this.isEmpty) for (let slot = 0; slot < this.slots.length; slot += Slot.Size) this.slots[slot] = 0;
    this.isEmpty = true;
  }

  private opening({ fields, gaps, offset }: Piece, symbol: AsmSymbol): Opening | undefined {
    const field = fields.length > this.fieldCount ? fields[this.fieldCount] : undefined;
    const gap = field ? undefined : gaps[this.gapCount];
    const branch = gap instanceof Branch && gap.offset === offset ? gap : undefined;
    const reference = field?.expression ?? branch?.target;
    if (typeof reference !== 'object' || !('symbol' in reference) || reference.symbol !== symbol) return undefined;
    return { reference, field: field && { ...field, offset: field.offset - this.byteCount }, branch };
  }

  /** False if the statement's symbol has a value, on which its bytes may depend. */
  private append(lexer: Lexer, piece: Piece): boolean {
    const { slots, slotBytes, slot } = this;
    const out = piece.bytes;
    const { length } = out;
    const count = slots[slot + Slot.Counts] >> 8;
    out.reserve(count);
    const { buffer } = out;
    for (let i = 0; i < count; i++) buffer[length + i] = slotBytes[4 * (slot + Slot.Bytes) + i];
    const opening = this.openings[slot / Slot.Size];
    if (!opening) {
      out.length += count;
      return true;
    }
    const place = { lexer, offset: this.start };
    const { field, branch } = opening;
    let { reference } = opening;
    if (this.labelStart !== NONE) {
      const symbol = this.scope.writtenAt(this.labelStart, this.labelEnd, place);
      symbol.isUsed = true;
      reference = { symbol, variant: reference.variant, spelling: symbol.name };
    }
    if (reference.symbol.value !== undefined) return false;
    out.length += count;
    if (field) piece.addField(length + field.offset, field.kind, reference, field.bias, place);
    else if (branch) piece.addGap(new Branch(place, piece, branch.shape, reference));
    return true;
  }

  /** Takes four bytes at a time, but cuts a word after a newline, an `L` or the start of a comment. */
  private find(lexer: Lexer, start: number): boolean {
    const { bytes, view, slots, text, commentStart } = this;
    const comments = Math.imul(commentStart, EACH_BYTE);
    this.slot = this.labelStart = NONE;
    let count = 0;
    let hash = 0;
    let at = start;
    for (;;) {
      if (at + 4 > bytes.length || count === text.length) return false;
      let word = view.getInt32(at, true);
      // The lowest bit that is set is in the first byte that equals one of the three.
      const newlines = word ^ (Char.Newline * EACH_BYTE);
      const letters = word ^ (Char.UpperL * EACH_BYTE);
      const markers = word ^ comments;
      const cuts = (((newlines - EACH_BYTE) & ~newlines) | ((letters - EACH_BYTE) & ~letters) | ((markers - EACH_BYTE) & ~markers)) & SIGNS;
      const kept = cuts ^ (cuts - 1);
      word &= kept;
      text[count++] = word;
      hash = Math.imul(hash ^ (hash >>> 15) ^ word, 0x9e3779b1);
      at += 4 - (Math.clz32(kept) >> 3);
      if (cuts === 0) continue;
      if (bytes[at - 1] !== Char.UpperL) break;
      if (at - 3 < start || bytes[at - 2] !== Char.Dot || isInName(bytes[at - 3])) continue;
      if (this.labelStart !== NONE) return false;
      this.labelStart = at - 2;
      at = this.labelEnd = endOfName(bytes, at);
    }
    if (bytes[at - 1] === commentStart && !lexer.input.startsWith(this.commentMarker, at - 1)) return false;
    const slot = (hash >>> (32 - SLOT_BITS)) * Slot.Size;
    this.slot = slot;
    this.wordCount = count;
    this.start = start;
    this.end = at - 1;
    if ((slots[slot + Slot.Counts] & 0xff) !== count) return false;
    for (let word = 0; word < count; word++) if (slots[slot + Slot.Text + word] !== text[word]) return false;
    return true;
  }
}
