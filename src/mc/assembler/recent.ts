/**
 * Remembers the bytes of recent instructions by their text, since most lines of a program repeat one not far before.
 * Only a statement that names no symbol may be kept, and all are forgotten when the meaning of text may have changed.
 */
import type { ByteWriter } from '../../support/byte-writer.ts';
import type { Lexer } from './lexer.ts';

const SLOT_BITS = 12;
const NO_SLOT = -1;

/** Offsets in a slot, which fills a line of the processor's cache. The text and the bytes each start with their count. */
const enum Slot {
  Text = 0,
  Bytes = 48,
  Size = 64,
}

const enum Char {
  Plain,
  Blank,
  /** Ends the statement. */
  End,
  /** Starts something within which an end is none. */
  Quotes,
}

export class RecentInstructions {
  private readonly chars = new Uint8Array(256);
  private readonly slots = new Uint8Array(Slot.Size << SLOT_BITS);
  /** The statement that `find` last saw: its text with its length first, and where in `slots` it belongs. */
  private readonly text = new Uint8Array(Slot.Bytes);
  private slot = NO_SLOT;
  private isEmpty = true;

  constructor(commentMarker: string) {
    const mark = (chars: string, kind: Char): void => {
      for (const char of chars) this.chars[char.charCodeAt(0)] = kind;
    };
    mark(' \t', Char.Blank);
    mark(`\n;${commentMarker.length === 1 ? commentMarker : ''}`, Char.End);
    mark('"\'/', Char.Quotes);
  }

  /** If the lexer's statement is known, appends its bytes and those of the known lines after it, and passes over them. */
  replay(lexer: Lexer, out: ByteWriter): boolean {
    const { input } = lexer;
    const { chars, slots } = this;
    let done = -1;
    for (let start = lexer.start; this.find(input, start); ) {
      const first = this.slot + Slot.Bytes + 1;
      const count = slots[first - 1];
      out.reserve(count);
      const { buffer, length } = out;
      for (let i = 0; i < count; i++) buffer[length + i] = slots[first + i];
      out.length += count;
      done = start + this.text[0];
      if (done === input.length || input.charCodeAt(done) !== 10) break;
      start = done + 1;
      while (start < input.length && chars[input.charCodeAt(start)] === Char.Blank) start++;
    }
    if (done >= 0) lexer.seek(done);
    return done >= 0;
  }

  /** The statement that `replay` did not know gave the bytes of `out` from `from` on. */
  keep(out: ByteWriter, from: number): void {
    const { slots, slot, text } = this;
    const count = out.length - from;
    if (slot === NO_SLOT || Slot.Bytes + count >= Slot.Size) return;
    this.isEmpty = false;
    for (let i = 0; i <= text[0]; i++) slots[slot + i] = text[i];
    slots[slot + Slot.Bytes] = count;
    for (let i = 0; i < count; i++) slots[slot + Slot.Bytes + 1 + i] = out.buffer[from + i];
  }

  forget(): void {
    if (!this.isEmpty) for (let slot = 0; slot < this.slots.length; slot += Slot.Size) this.slots[slot] = 0;
    this.isEmpty = true;
  }

  private find(input: string, start: number): boolean {
    const { chars, slots, text } = this;
    const limit = Math.min(input.length - start, Slot.Bytes);
    let hash = 0;
    let length = 0;
    let kind: Char = Char.End;
    for (; length < limit; length++) {
      const char = input.charCodeAt(start + length);
      kind = chars[char];
      if (kind >= Char.End) break;
      if (length + 1 < Slot.Bytes) text[length + 1] = char;
      hash = (Math.imul(hash, 31) + char) | 0;
    }
    this.slot = NO_SLOT;
    if (kind === Char.Quotes || length === 0 || length === Slot.Bytes) return false;
    const slot = (Math.imul(hash, 0x9e3779b1) >>> (32 - SLOT_BITS)) * Slot.Size;
    this.slot = slot;
    text[0] = length;
    for (let i = 0; i <= length; i++) if (slots[slot + i] !== text[i]) return false;
    return true;
  }
}
