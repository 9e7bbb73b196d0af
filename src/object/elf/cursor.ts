import { byteString } from '../../support/byte-strings.ts';
import { CompileError, type Source } from '../../support/diagnostics.ts';

export function damaged(source: Source, offset: number, reason: string): CompileError {
  return new CompileError(`damaged ELF file: ${reason}`, { source: { ...source, binary: true }, offset });
}

/** Reads little-endian fields from one part of a file, and never past that part's end. */
export class Cursor {
  at: number;
  readonly end: number;

  constructor(
    private readonly source: Source,
    private readonly wordBytes: 4 | 8,
    /** Names the part in errors. */
    private readonly what: string,
    readonly start: number,
    size: number,
  ) {
    this.at = start;
    this.end = start + size;
    if (start < 0 || size < 0 || this.end > source.bytes.length) {
      throw damaged(source, Math.max(0, Math.min(start, source.bytes.length)), `${what} runs past the end of the file`);
    }
  }

  get isDone(): boolean {
    return this.at >= this.end;
  }

  fail(reason: string): CompileError {
    return damaged(this.source, Math.min(this.at, this.end), reason);
  }

  /** Steps over `count` bytes, and returns where they start. */
  skip(count: number): number {
    const { at } = this;
    if (at + count > this.end) throw this.fail(`${this.what} is cut short`);
    this.at = at + count;
    return at;
  }

  u8(): number {
    return this.source.bytes[this.skip(1)];
  }

  u16(): number {
    return this.u8() | (this.u8() << 8);
  }

  i32(): number {
    const { bytes } = this.source;
    const at = this.skip(4);
    return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
  }

  u32(): number {
    return this.i32() >>> 0;
  }

  /** A 64-bit word is read as signed, so that the top of the address space stays exact. */
  word(): number {
    const low = this.u32();
    if (this.wordBytes === 4) return low;
    const high = this.i32();
    return high === 0 ? low : low + high * 2 ** 32;
  }

  bytes(count: number): Uint8Array {
    return this.source.bytes.subarray(this.skip(count), this.at);
  }

  /** The string that starts `offset` bytes into this part, with a character for each byte. */
  stringAt(offset: number): string {
    const { bytes } = this.source;
    const from = this.start + offset;
    const to = offset < 0 ? -1 : bytes.indexOf(0, from);
    if (to < 0 || to >= this.end) throw this.fail(`a name lies outside ${this.what}`);
    return from === to ? '' : byteString(bytes.subarray(from, to));
  }
}
