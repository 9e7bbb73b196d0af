/**
 * The bitstream container: nested blocks of records, each a code and a list of 64-bit operands, packed by abbreviations that the
 * stream itself defines. One record is held at a time. Every count is checked against the bits that remain.
 */
import { grown } from '../../support/arrays.ts';
import { byteString } from '../../support/byte-strings.ts';
import { CompileError, type Source } from '../../support/diagnostics.ts';

export const enum Entry {
  End,
  /** `Stream.code` is the block's id. Either `enter` or `skip` it. */
  Block,
  Record,
}

const enum Encoding {
  Literal,
  Fixed,
  Variable,
  Array,
  Char6,
  Blob,
}

const enum AbbreviationId {
  EndBlock,
  EnterBlock,
  Define,
  Unabbreviated,
  FirstDefined,
}

/** Pairs of an encoding and its width or value. */
type Abbreviation = readonly number[];

/** A block that has been met, and can be entered at any time. */
export interface BlockStart {
  readonly id: number;
  readonly width: number;
  readonly position: number;
  readonly end: number;
}

const BLOCK_INFO = 0;
const SET_BLOCK_ID = 1;
const CHAR6 = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._';
/** Far more operands than a writer gives one abbreviation; literals cost no bits, so more would multiply the work. */
const MAX_ABBREVIATION = 64;

export class Stream {
  /** The current record's code, or block's id. */
  code = 0;
  length = 0;
  /** The operand that `next` gives. */
  index = 0;
  /** The byte at which the current entry starts. */
  offset = 0;
  blob: Uint8Array = new Uint8Array(0);
  private low = new Int32Array(256);
  private high = new Int32Array(256);
  private position = 0;
  private width = 2;
  private abbreviations: Abbreviation[] = [];
  private readonly outer: { width: number; abbreviations: Abbreviation[] }[] = [];
  private readonly shared = new Map<number, Abbreviation[]>();
  private readonly view: DataView;
  private readonly limit: number;
  /** The upper half of what `variable` last read. */
  private carry = 0;

  /** `bytes` lies at `base` in the source. */
  constructor(
    private readonly source: Source,
    private readonly bytes: Uint8Array,
    private readonly base: number,
  ) {
    const padded = new Uint8Array(bytes.length + 4);
    padded.set(bytes);
    this.view = new DataView(padded.buffer);
    this.limit = bytes.length * 8;
  }

  error(message: string, offset = this.offset): CompileError {
    return new CompileError(message, { source: this.source, offset });
  }

  damaged(what: string, offset = this.offset): CompileError {
    return this.error(`damaged bitcode: ${what}`, offset);
  }

  /** Whether a top-level block can still follow. Writers may pad the file. */
  hasMore(): boolean {
    return this.position + 64 < this.limit && this.view.getInt32(this.position >> 3, true) !== 0;
  }

  advance(): Entry {
    for (;;) {
      this.offset = this.base + (this.position >> 3);
      const id = this.fixed(this.width);
      if (id >= AbbreviationId.Unabbreviated) {
        this.readRecord(id);
        return Entry.Record;
      }
      if (id === AbbreviationId.Define) this.abbreviations.push(this.readAbbreviation());
      else if (id === AbbreviationId.EndBlock) {
        this.leave();
        return Entry.End;
      } else {
        this.code = this.variable(8);
        if (this.code !== BLOCK_INFO || this.outer.length !== 1) return Entry.Block;
        this.readBlockInfo();
      }
    }
  }

  /** Moves to the block's next record, past any blocks in it. False at its end. */
  nextRecord(): boolean {
    for (let entry = this.advance(); entry !== Entry.End; entry = this.advance()) {
      if (entry === Entry.Record) return true;
      this.skip();
    }
    return false;
  }

  skip(): BlockStart {
    const width = this.variable(4);
    this.alignToWord();
    const words = this.fixed(32) >>> 0;
    const block = { id: this.code, width, position: this.position, end: this.position + words * 32 };
    if (width < 2 || width > 24 || block.end > this.limit) throw this.damaged('a block is cut short');
    this.position = block.end;
    return block;
  }

  enter(block = this.skip()): void {
    this.outer.push({ width: this.width, abbreviations: this.abbreviations });
    this.width = block.width;
    this.position = block.position;
    this.abbreviations = this.shared.get(block.id)?.slice() ?? [];
  }

  get remaining(): number {
    return this.length - this.index;
  }

  /** The lower half of the next operand, signed. */
  next(): number {
    if (this.index >= this.length) throw this.damaged('a record is too short');
    return this.low[this.index++];
  }

  /** Later versions add operands at the end of a record. This gives 0 for one that is absent. */
  optional(): number {
    return this.index < this.length ? this.low[this.index++] : 0;
  }

  /** The next operand, which must be below `bound`. */
  below(bound: number): number {
    const value = this.next();
    if (value < 0 || value >= bound || this.high[this.index - 1] !== 0) throw this.damaged('a number is out of range');
    return value;
  }

  /** The item that the next operand indexes. */
  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  /** The next operand, rounded if it is above 2^53. */
  wide(): number {
    const low = this.next() >>> 0;
    const high = this.high[this.index - 1];
    return high === 0 ? low : low + (high >>> 0) * 2 ** 32;
  }

  big(): bigint {
    return BigInt(this.next() >>> 0) | (BigInt(this.high[this.index - 1] >>> 0) << 32n);
  }

  /** The next operand as it is in bytes, least significant first. */
  copyBytes(target: Uint8Array, at: number, size: number): void {
    const low = this.next();
    for (let i = 0; i < size; i++) target[at + i] = (i < 4 ? low : this.high[this.index - 1]) >> (8 * (i & 3));
  }

  /** The next operands as characters. */
  string(count = this.remaining): string {
    if (count < 0 || count > this.remaining) throw this.damaged('a record is too short');
    this.index += count;
    return byteString(new Uint8Array(this.low.subarray(this.index - count, this.index)));
  }

  /** Characters up to a zero. */
  terminatedString(): string {
    const text = this.string(this.low.subarray(this.index, this.length).indexOf(0));
    this.index++;
    return text;
  }

  /** Up to 32 bits. */
  fixed(width: number): number {
    const position = this.position;
    if (position + width > this.limit) throw this.damaged('the file is cut short');
    if (width > 24) return this.fixed(16) | (this.fixed(width - 16) << 16);
    this.position = position + width;
    return (this.view.getInt32(position >> 3, true) >> (position & 7)) & ((1 << width) - 1);
  }

  /** A number in chunks, each with a top bit that says whether another follows. Gives the lower half. */
  variable(width: number): number {
    const more = 1 << (width - 1);
    let chunk = this.fixed(width);
    let low = chunk & (more - 1);
    let high = 0;
    for (let shift = width - 1; (chunk & more) !== 0; shift += width - 1) {
      if (shift >= 64) throw this.damaged('a number has more than 64 bits');
      chunk = this.fixed(width);
      const bits = chunk & (more - 1);
      if (shift < 32) low |= bits << shift;
      high |= shift < 32 ? bits >>> (32 - shift) : bits << (shift - 32);
    }
    this.carry = high;
    return low;
  }

  private alignToWord(): void {
    this.position = (this.position + 31) & ~31;
  }

  private leave(): void {
    const outer = this.outer.pop();
    if (!outer) throw this.damaged('a block ends that never began');
    this.alignToWord();
    this.width = outer.width;
    this.abbreviations = outer.abbreviations;
  }

  /** A count of things that take at least a bit each. */
  private count(): number {
    const count = this.variable(6);
    if (count < 0 || count > this.limit - this.position) throw this.damaged('a record is cut short');
    return count;
  }

  private readRecord(id: number): void {
    this.length = this.index = 0;
    if (id === AbbreviationId.Unabbreviated) {
      this.code = this.variable(6);
      for (let count = this.count(); count > 0; count--) this.push(this.scalar(Encoding.Variable, 6));
      return;
    }
    if (id - AbbreviationId.FirstDefined >= this.abbreviations.length) throw this.damaged('an abbreviation is not defined');
    const abbreviation = this.abbreviations[id - AbbreviationId.FirstDefined];
    this.code = this.scalar(abbreviation[0], abbreviation[1]);
    for (let i = 2; i < abbreviation.length; i += 2) {
      const encoding = abbreviation[i];
      if (encoding === Encoding.Array) {
        i += 2;
        for (let count = this.count(); count > 0; count--) this.push(this.scalar(abbreviation[i], abbreviation[i + 1]));
      } else if (encoding === Encoding.Blob) this.readBlob();
      else this.push(this.scalar(encoding, abbreviation[i + 1]));
    }
  }

  private scalar(encoding: Encoding, argument: number): number {
    if (encoding === Encoding.Variable) return this.variable(argument);
    this.carry = 0;
    if (encoding === Encoding.Fixed) return this.fixed(argument);
    return encoding === Encoding.Literal ? argument : CHAR6.charCodeAt(this.fixed(6));
  }

  private push(low: number): void {
    if (this.length === this.low.length) {
      this.low = grown(this.low, 0);
      this.high = grown(this.high, 0);
    }
    this.high[this.length] = this.carry;
    this.low[this.length++] = low;
  }

  private readBlob(): void {
    const size = this.count();
    this.alignToWord();
    if (this.position + size * 8 > this.limit) throw this.damaged('a record is cut short');
    this.blob = this.bytes.subarray(this.position >> 3, (this.position >> 3) + size);
    this.position += size * 8;
    this.alignToWord();
  }

  private readAbbreviation(): Abbreviation {
    const abbreviation: number[] = [];
    const count = this.variable(5);
    let valid = count > 0 && count <= MAX_ABBREVIATION;
    for (let i = 0; valid && i < count; i++) {
      const isElement = abbreviation[abbreviation.length - 2] === Encoding.Array;
      if (this.fixed(1) === 1) {
        abbreviation.push(Encoding.Literal, this.variable(8));
        valid = !isElement;
        continue;
      }
      const encoding: Encoding = this.fixed(3);
      const isNumber = encoding === Encoding.Fixed || encoding === Encoding.Variable;
      const width = isNumber ? this.variable(5) : 0;
      abbreviation.push(isNumber && width === 0 ? Encoding.Literal : encoding, width);
      if (isNumber)
        valid =
          width >= (isElement ? 1 : 0) && width <= (encoding === Encoding.Fixed ? 32 : 31) && (width !== 1 || encoding === Encoding.Fixed);
      else if (encoding === Encoding.Array) valid = i > 0 && i === count - 2;
      else valid = encoding === Encoding.Char6 || (encoding === Encoding.Blob && i > 0 && !isElement);
    }
    if (!valid) throw this.damaged('an abbreviation is malformed');
    return abbreviation;
  }

  /** Abbreviations for all blocks of a kind. */
  private readBlockInfo(): void {
    this.enter();
    let target: Abbreviation[] = [];
    for (let id = this.fixed(this.width); id !== AbbreviationId.EndBlock; id = this.fixed(this.width)) {
      if (id === AbbreviationId.EnterBlock) throw this.damaged('a block is out of place');
      if (id === AbbreviationId.Define) target.push(this.readAbbreviation());
      else {
        this.readRecord(id);
        if (this.code !== SET_BLOCK_ID) continue;
        target = [];
        this.shared.set(this.next(), target);
      }
    }
    this.leave();
  }
}
