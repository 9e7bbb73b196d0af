/**
 * Remembers the text of recent instructions by their bytes, since most of a program's repeat one not far before.
 * No instruction's bytes begin another's, so the same bytes are the same instruction. Their first three suggest how many to compare.
 */
import { viewOf } from '../../support/arrays.ts';
import type { ByteWriter } from '../../support/byte-writer.ts';

const SLOT_BITS = 12;
const GUESS_BITS = 14;
const MAX_SIZE = 8;
const GOLDEN = 0x9e3779b1;

/** The words of a slot. */
const enum Slot {
  Low,
  High,
  Size,
  TextBytes,
  Text,
  Count = 32,
}

export class RecentLines {
  private readonly slots = new Int32Array(Slot.Count << SLOT_BITS);
  private readonly sizes = new Uint8Array(1 << GUESS_BITS);
  /** These view `bytes` and `buffer`, so that whole words can be read and written anywhere. */
  private bytes: Uint8Array = new Uint8Array(0);
  private input: DataView = viewOf(this.bytes);
  private buffer = this.bytes;
  private output = this.input;
  private low = 0;
  private high = 0;

  constructor(private readonly out: ByteWriter) {}

  /** If the instruction at `at` is known, writes its text and gives its size. Otherwise gives 0. */
  replay(bytes: Uint8Array, at: number): number {
    if (at + MAX_SIZE >= bytes.length) return 0;
    if (bytes !== this.bytes) [this.bytes, this.input] = [bytes, viewOf(bytes)];
    const { slots, out } = this;
    const size = this.sizes[this.guessAt(at)];
    if (size === 0) return 0;
    const slot = this.slotOf(at, size);
    if (slots[slot + Slot.Low] !== this.low || slots[slot + Slot.High] !== this.high || slots[slot + Slot.Size] !== size) return 0;
    const count = slots[slot + Slot.TextBytes];
    const output = this.reserve(count);
    for (let word = slot + Slot.Text, to = out.length, end = to + count; to < end; to += 4) output.setInt32(to, slots[word++], true);
    out.length += count;
    return size;
  }

  /** The instruction that `replay` did not know has the text from `from` on. A single byte may be a prefix, which depends on the next. */
  keep(bytes: Uint8Array, at: number, size: number, from: number): void {
    const { slots, out } = this;
    const count = out.length - from;
    if (size === 1 || size > MAX_SIZE || at + MAX_SIZE >= bytes.length || count > 4 * (Slot.Count - Slot.Text)) return;
    const slot = this.slotOf(at, size);
    const output = this.reserve(0);
    this.sizes[this.guessAt(at)] = size;
    slots[slot + Slot.Low] = this.low;
    slots[slot + Slot.High] = this.high;
    slots[slot + Slot.Size] = size;
    slots[slot + Slot.TextBytes] = count;
    for (let word = slot + Slot.Text, next = from; next < out.length; next += 4) slots[word++] = output.getInt32(next, true);
  }

  private reserve(count: number): DataView {
    const { out } = this;
    out.reserve(count + 4);
    if (out.buffer !== this.buffer) [this.buffer, this.output] = [out.buffer, viewOf(out.buffer)];
    return this.output;
  }

  private guessAt(at: number): number {
    return Math.imul(this.input.getInt32(at, true) << 8, GOLDEN) >>> (32 - GUESS_BITS);
  }

  /** Also sets `low` and `high` to the instruction's bytes. */
  private slotOf(at: number, size: number): number {
    const { input } = this;
    this.low = size < 4 ? input.getInt32(at, true) << (32 - 8 * size) : input.getInt32(at, true);
    this.high = size <= 4 ? 0 : input.getInt32(at + size - 4, true);
    return (Math.imul(this.low ^ Math.imul(this.high, 0x85ebca6b), GOLDEN) >>> (32 - SLOT_BITS)) * Slot.Count;
  }
}
