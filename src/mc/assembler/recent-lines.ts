/**
 * Remembers the text of recent instructions by their bytes, since most of a program's repeat one not far before.
 * No instruction's bytes begin another's, so the same bytes are the same instruction. Their first few suggest how many to compare.
 * A single byte may be a prefix, whose meaning depends on the next, so at least two are compared.
 */
import { viewOf } from '../../support/arrays.ts';
import type { ByteWriter } from '../../support/byte-writer.ts';

const SLOT_BITS = 14;
const GUESS_BITS = 14;
const MAX_SIZE = 12;
const TEXT_WORDS = 24;
const GOLDEN = 0x9e3779b1;

/** The words of a slot's key. Keys lie apart from texts, so that a miss touches little memory. */
const enum Key {
  Low,
  Middle,
  High,
  /** The instruction's bytes, and above its lowest byte, those of the text. */
  Sizes,
  Count,
}

export class RecentLines {
  private readonly keys = new Int32Array(Key.Count << SLOT_BITS);
  private readonly texts = new Int32Array(TEXT_WORDS << SLOT_BITS);
  /** By the first two bytes, for instructions no longer than that; by a hash of the first three for the others. */
  private readonly shortSizes = new Uint8Array(1 << 16);
  private readonly sizes = new Uint8Array(1 << GUESS_BITS);
  /** These view `bytes` and `buffer`, so that whole words can be read and written anywhere. */
  private bytes: Uint8Array = new Uint8Array(0);
  private input: DataView = viewOf(this.bytes);
  private buffer = this.bytes;
  private output = this.input;
  private low = 0;
  private middle = 0;
  private high = 0;

  constructor(private readonly out: ByteWriter) {}

  /** If the instruction at `at` is known, writes its text and gives its size. Otherwise gives 0. */
  replay(bytes: Uint8Array, at: number): number {
    if (at + MAX_SIZE >= bytes.length) return 0;
    if (bytes !== this.bytes) this.read(bytes);
    const { keys, texts, out } = this;
    const first = this.input.getInt32(at, true);
    const size = this.shortSizes[first & 0xffff] || this.sizes[guessOf(first)];
    if (size === 0) return 0;
    const slot = this.slotOf(at, size);
    const key = slot * Key.Count;
    const sizes = keys[key + Key.Sizes];
    if (keys[key + Key.Low] !== this.low || keys[key + Key.Middle] !== this.middle || keys[key + Key.High] !== this.high) return 0;
    if ((sizes & 0xff) !== size) return 0;
    const count = sizes >> 8;
    const output = this.reserve(count);
    for (let word = slot * TEXT_WORDS, to = out.length, end = to + count; to < end; to += 4) output.setInt32(to, texts[word++], true);
    out.length += count;
    return size;
  }

  /** The instruction that `replay` did not know has the text from `from` on. */
  keep(bytes: Uint8Array, at: number, size: number, from: number): void {
    const { keys, texts, out } = this;
    const count = out.length - from;
    if (size > MAX_SIZE || at + MAX_SIZE >= bytes.length || count > 4 * TEXT_WORDS) return;
    const slot = this.slotOf(at, size);
    const key = slot * Key.Count;
    const output = this.reserve(0);
    const first = this.input.getInt32(at, true);
    if (size <= 2) this.shortSizes[first & 0xffff] = size;
    else this.sizes[guessOf(first)] = size;
    keys[key + Key.Low] = this.low;
    keys[key + Key.Middle] = this.middle;
    keys[key + Key.High] = this.high;
    keys[key + Key.Sizes] = size | (count << 8);
    for (let word = slot * TEXT_WORDS, next = from; next < out.length; next += 4) texts[word++] = output.getInt32(next, true);
  }

  private read(bytes: Uint8Array): void {
    this.bytes = bytes;
    this.input = viewOf(bytes);
  }

  private reserve(count: number): DataView {
    const { out } = this;
    out.reserve(count + 4);
    if (out.buffer !== this.buffer) {
      this.buffer = out.buffer;
      this.output = viewOf(out.buffer);
    }
    return this.output;
  }

  /** Also sets `low`, `middle` and `high` to the instruction's bytes. */
  private slotOf(at: number, size: number): number {
    const { input } = this;
    const low = input.getInt32(at, true) << (size >= 4 ? 0 : size === 3 ? 8 : 16);
    const middle = size <= 8 ? 0 : input.getInt32(at + 4, true);
    const high = size <= 4 ? 0 : input.getInt32(at + size - 4, true);
    this.low = low;
    this.middle = middle;
    this.high = high;
    return Math.imul(low ^ (low >>> 15) ^ Math.imul(high ^ (high >>> 13) ^ (middle << 1), 0x85ebca6b), GOLDEN) >>> (32 - SLOT_BITS);
  }
}

function guessOf(firstWord: number): number {
  return Math.imul(firstWord << 8, GOLDEN) >>> (32 - GUESS_BITS);
}
