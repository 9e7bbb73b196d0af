/** Writes the lines of a listing, in llvm-objdump's columns. */
import type { Decoded } from '../../mc/assembler/disassembly.ts';
import { RecentLines } from '../../mc/assembler/recent-lines.ts';
import { LOWER_DIGITS, TextWriter, UPPER_DIGITS } from '../../mc/assembler/text-writer.ts';
import { hexAddress } from '../../mc/printer.ts';
import type { Label } from './labels.ts';
import { Columns } from './machines.ts';
import type { ShownRelocation } from './relocations.ts';

export interface LineStyle {
  readonly columns: Columns;
  readonly commentMarker: string;
  readonly wordBytes: number;
  readonly showsBytes: boolean;
  readonly showsAddresses: boolean;
}

const SPACE = 32;
const COLON = 58;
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

  /** `label` is the nearest to the instruction's target. `unit` is how many bytes make a word. */
  instruction(address: number, bytes: Uint8Array, at: number, decoded: Decoded, label: Label | undefined, unit: number): void {
    const { size, pieces, target, comment } = decoded;
    const { columns, commentMarker } = this.style;
    if (columns === Columns.Comment) {
      this.tab();
      const start = this.out.length;
      this.pieces(pieces);
      this.spaces(Math.max(GPU_TEXT_WIDTH - 1 - (this.out.length - start), 0));
      this.text('// ');
      this.hex(address / 2 ** 32, 4, UPPER_DIGITS);
      this.hex(address, 8, UPPER_DIGITS);
      this.text(':');
      this.words(bytes, at, size, size % unit === 0 ? unit : 1, UPPER_DIGITS);
      if (comment !== '') this.text(` ; ${comment}`);
      this.place(target, label);
      this.endLine();
      return;
    }
    this.start(address, bytes, at, size, size % unit === 0 ? unit : 1);
    this.pieces(pieces);
    const commentColumn = this.textColumn + COMMENT_OFFSET;
    // A branch shows its target among its operands. Any other instruction shows it in a comment.
    if (target === undefined || decoded.showsTarget) {
      this.place(target, label);
      this.endWithComments(commentMarker, comment, commentColumn);
      return;
    }
    if (comment !== '') this.endWithComments(commentMarker, comment, commentColumn);
    this.padTo(commentColumn);
    this.text(commentMarker);
    this.text(' 0x');
    this.number(target);
    this.place(target, label);
    this.endLine();
  }

  /** Such as ` <main+0x10>`. */
  private place(target: number | undefined, label: Label | undefined): void {
    if (target === undefined || !label) return;
    this.text(' <');
    this.text(label.name);
    if (target !== label.address) {
      this.text('+0x');
      this.number(target - label.address);
    }
    this.text('>');
  }

  private number(value: number): void {
    if (value === value >>> 0) this.hex(value, Math.max(ADDRESS_DIGITS - (Math.clz32(value) >> 2), 1));
    else this.text(hexAddress(value));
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
    if (address !== address >>> 0) {
      this.text(`${hexAddress(address)}:`);
      return;
    }
    const { out } = this;
    out.reserve(ADDRESS_DIGITS + 1);
    const { buffer, length } = out;
    let rest = address | 0;
    for (let at = ADDRESS_DIGITS - 1; at >= 0; at--, rest >>>= 4)
      buffer[length + at] = rest === 0 && at < ADDRESS_DIGITS - 1 ? SPACE : LOWER_DIGITS[rest & 15];
    buffer[length + ADDRESS_DIGITS] = COLON;
    out.length += ADDRESS_DIGITS + 1;
    this.column += ADDRESS_DIGITS + 1;
  }

  private words(bytes: Uint8Array, at: number, size: number, unit: number, digits = LOWER_DIGITS): void {
    const { out } = this;
    out.reserve(3 * size);
    const { buffer } = out;
    let end = out.length;
    for (let word = at; word < at + size; word += unit) {
      buffer[end++] = SPACE;
      for (let byte = word + unit - 1; byte >= word; byte--) {
        buffer[end++] = digits[bytes[byte] >> 4];
        buffer[end++] = digits[bytes[byte] & 15];
      }
    }
    this.column += end - out.length;
    out.length = end;
  }
}
