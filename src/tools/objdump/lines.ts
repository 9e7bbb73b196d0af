/** Writes the lines of a listing, in llvm-objdump's columns. */
import type { Decoded } from '../../mc/assembler/disassembly.ts';
import { joinComments } from '../../mc/assembler/listing.ts';
import { RecentLines } from '../../mc/assembler/recent-lines.ts';
import { LOWER_DIGITS, TextWriter, UPPER_DIGITS } from '../../mc/assembler/text-writer.ts';
import { hexAddress } from '../../mc/printer.ts';
import { Columns } from './machines.ts';
import type { ShownRelocation } from './relocations.ts';

export interface LineStyle {
  readonly columns: Columns;
  readonly commentMarker: string;
  readonly wordBytes: number;
  readonly showsBytes: boolean;
  readonly showsAddresses: boolean;
}

const ADDRESS_DIGITS = 8;
/** From the start of an instruction's text. */
const COMMENT_OFFSET = 32;
const GPU_TEXT_WIDTH = 60;

export class LineWriter extends TextWriter {
  private readonly textColumn: number;
  private readonly recent = new RecentLines(this.out);

  constructor(private readonly style: LineStyle) {
    super();
    this.textColumn = !style.showsBytes ? 16 : style.columns === Columns.Bytes ? 40 : 24;
  }

  /** With zeros, to the width of the file's addresses. */
  wideAddress(address: number): string {
    return hexAddress(address).padStart(2 * this.style.wordBytes, '0');
  }

  label(address: number, name: string): void {
    this.line(this.style.showsAddresses ? `${this.wideAddress(address)} <${name}>:` : `<${name}>:`);
  }

  relocation({ address, type, value }: ShownRelocation): void {
    const { wordBytes, showsAddresses } = this.style;
    this.line(`${wordBytes === 8 ? '\t\t' : '\t\t\t'}${showsAddresses ? `${this.wideAddress(address)}:  ` : ''}${type}\t${value}`);
  }

  /** If the instruction is a recent one, writes its line and gives its size. Otherwise gives 0. */
  repeat(address: number, bytes: Uint8Array, at: number): number {
    if (!this.isRepeatable(address)) return 0;
    const { out } = this;
    const start = out.length;
    if (this.style.showsAddresses) this.address(address);
    const size = this.recent.replay(bytes, at);
    if (size === 0) out.length = start;
    this.column = 0;
    return size;
  }

  /** Keeps the line from `start` on for `repeat`, which has just failed. */
  remember(address: number, bytes: Uint8Array, at: number, size: number, start: number): void {
    if (this.isRepeatable(address)) this.recent.keep(bytes, at, size, start + (this.style.showsAddresses ? ADDRESS_DIGITS + 1 : 0));
  }

  /** The rest of the line must not depend on the address. */
  private isRepeatable(address: number): boolean {
    return this.style.columns !== Columns.Comment && address === address >>> 0;
  }

  /** `place` names the instruction's target. `unit` is how many bytes make a word. */
  instruction(address: number, bytes: Uint8Array, at: number, decoded: Decoded, place: string, unit: number): void {
    const { size, text, target } = decoded;
    const { columns, commentMarker } = this.style;
    if (columns === Columns.Comment) {
      this.tab();
      this.text(text);
      this.spaces(Math.max(GPU_TEXT_WIDTH - 1 - text.length, 0));
      this.text('// ');
      this.hex(address / 2 ** 32, 4, UPPER_DIGITS);
      this.hex(address, 8, UPPER_DIGITS);
      this.text(':');
      this.words(bytes, at, size, size % unit === 0 ? unit : 1, UPPER_DIGITS);
      this.line((decoded.comment ? ` ; ${decoded.comment}` : '') + (place && ` ${place}`));
      return;
    }
    this.start(address, bytes, at, size, size % unit === 0 ? unit : 1);
    this.text(text);
    let comments = decoded.comment ?? '';
    if (target !== undefined) {
      // A branch shows its target among its operands. Any other instruction shows it in a comment.
      const written = `0x${hexAddress(target)}`;
      if (!text.endsWith(written) || text[text.length - written.length - 1] > ' ')
        comments = joinComments(comments, place ? `${written} ${place}` : written);
      else if (place) this.text(` ${place}`);
    }
    this.endWithComments(commentMarker, comments, this.textColumn + COMMENT_OFFSET);
  }

  /** One directive, for data among code. Gives its size. */
  datum(address: number, bytes: Uint8Array, at: number, end: number): number {
    const size = end - at >= 4 ? 4 : end - at >= 2 ? 2 : 1;
    this.start(address, bytes, at, size, 1);
    this.text(size === 4 ? '.word\t0x' : size === 2 ? '.short\t0x' : '.byte\t0x');
    for (let byte = at + size - 1; byte >= at; byte--) this.hex(bytes[byte], 2);
    this.endLine();
    return size;
  }

  /** Eight bytes to a line, with their characters. */
  dump(address: number, bytes: Uint8Array): void {
    for (let at = 0; at < bytes.length; at += 8) {
      const row = bytes.subarray(at, at + 8);
      this.address(address + at);
      this.words(row, 0, row.length, 1);
      this.spaces(3 * (8 - row.length) + 9);
      this.line(String.fromCharCode(...row).replace(/[^ -~]/g, '.'));
    }
  }

  private start(address: number, bytes: Uint8Array, at: number, size: number, unit: number): void {
    if (this.style.showsAddresses) this.address(address);
    if (this.style.showsBytes) this.words(bytes, at, size, unit);
    const { column, textColumn } = this;
    this.spaces(column < textColumn - 1 ? textColumn - 1 - column : 7 - (column % 8));
    this.tab();
  }

  private address(address: number): void {
    if (address === address >>> 0) {
      const digits = Math.max(ADDRESS_DIGITS - (Math.clz32(address) >> 2), 1);
      this.spaces(ADDRESS_DIGITS - digits);
      this.hex(address, digits);
    } else this.text(hexAddress(address));
    this.text(':');
  }

  private words(bytes: Uint8Array, at: number, size: number, unit: number, digits = LOWER_DIGITS): void {
    const { out } = this;
    out.reserve(3 * size);
    const { buffer } = out;
    let end = out.length;
    for (let word = at; word < at + size; word += unit) {
      buffer[end++] = 32;
      for (let byte = word + unit - 1; byte >= word; byte--) {
        buffer[end++] = digits[bytes[byte] >> 4];
        buffer[end++] = digits[bytes[byte] & 15];
      }
    }
    this.column += end - out.length;
    out.length = end;
  }
}
