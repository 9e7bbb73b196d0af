/** Writes lines of assembly, and keeps count of the column so that comments line up. Text has a character for each byte. */
import { ByteWriter } from '../../support/byte-writer.ts';

const COMMENT_COLUMN = 40;
/** Text that is flushed at this size stays in the processor's cache. */
export const CHUNK_BYTES = 1 << 16;
const TAB = 9;
const NEWLINE = 10;
const SPACE = 32;
export const LOWER_DIGITS = Uint8Array.from('0123456789abcdef', (digit) => digit.charCodeAt(0));
export const UPPER_DIGITS = Uint8Array.from('0123456789ABCDEF', (digit) => digit.charCodeAt(0));

export class TextWriter {
  readonly out: ByteWriter;
  column = 0;

  constructor(capacity = 1 << 12) {
    this.out = new ByteWriter(capacity);
  }

  flush(write: (bytes: Uint8Array) => void): void {
    write(this.out.view());
    this.out.length = 0;
  }

  tab(): void {
    this.out.u8(TAB);
    this.column = (this.column + 7) & ~7;
  }

  /** It holds no newline. */
  text(text: string): void {
    const { out } = this;
    out.reserve(text.length);
    const { buffer } = out;
    let at = out.length;
    let { column } = this;
    for (let i = 0; i < text.length; i++) {
      const char = text.charCodeAt(i);
      buffer[at++] = char;
      // As LLVM counts, a tab at a tab stop takes no room.
      column = char === TAB ? (column + 7) & ~7 : column + 1;
    }
    out.length = at;
    this.column = column;
  }

  pieces(pieces: readonly string[]): void {
    for (let index = 0; index < pieces.length; index++) if (pieces[index].length > 0) this.text(pieces[index]);
  }

  /** The low `count` digits of up to 32 bits. */
  hex(value: number, count: number, digits: Uint8Array = LOWER_DIGITS): void {
    const { out } = this;
    out.reserve(count);
    for (let shift = 4 * count - 4; shift >= 0; shift -= 4) out.buffer[out.length++] = digits[(value >> shift) & 15];
    this.column += count;
  }

  spaces(count: number): void {
    const { out } = this;
    out.reserve(count);
    const { buffer, length } = out;
    for (let i = 0; i < count; i++) buffer[length + i] = SPACE;
    out.length += count;
    this.column += count;
  }

  /** At least one space. */
  padTo(column: number): void {
    this.spaces(Math.max(column - this.column, 1));
  }

  endLine(): void {
    this.out.u8(NEWLINE);
    this.column = 0;
  }

  line(text: string): void {
    this.text(text);
    this.endLine();
  }

  /** Ends the line with the first line of `comments`, and puts the others below that. */
  endWithComments(marker: string, comments: string, column = COMMENT_COLUMN): void {
    if (comments === '') this.endLine();
    for (let start = 0; start < comments.length; ) {
      const newline = comments.indexOf('\n', start);
      const end = newline < 0 ? comments.length : newline;
      this.padTo(column);
      this.text(marker);
      this.spaces(1);
      this.line(end - start === comments.length ? comments : comments.slice(start, end));
      start = end + 1;
    }
  }
}
