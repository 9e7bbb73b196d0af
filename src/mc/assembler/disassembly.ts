/** Turns a list of bytes, written as numbers, into instructions. Brackets hold bytes that no instruction may reach out of. */
import { byteString } from '../../support/byte-strings.ts';
import { CompileError, type Note, type Source } from '../../support/diagnostics.ts';
import type { AssemblyResult } from './file.ts';
import { encodingComments, joinComments, type ShownFixup } from './listing.ts';
import { integerValue } from './parser.ts';
import { RecentLines } from './recent-lines.ts';
import { CHUNK_BYTES, TextWriter } from './text-writer.ts';

export class Decoded {
  constructor(
    readonly size: number,
    /** The text as a printer gives it. */
    readonly pieces: readonly string[],
    /** The address that it branches to, or that it reaches relative to itself. Needed only if `decode` was given an address. */
    readonly target: number | undefined = undefined,
    /** The text ends with that address. */
    readonly showsTarget = false,
    /** Follows the comment marker. Lines are separated by newlines. */
    readonly comment = '',
  ) {}

  get text(): string {
    return this.pieces.join('');
  }
}

export interface Disassembler {
  readonly commentMarker: string;
  /** How many bytes to skip where nothing decodes: 1 unless it says otherwise. */
  readonly unitBytes?: number;
  /**
   * Undefined if the bytes from `start` on do not begin with an instruction that the target describes. With the instruction's
   * `address`, the text is llvm-objdump's, in which a target is an address; without, it is llvm-mc's. Addresses are signed.
   */
  decode(bytes: Uint8Array, start: number, address?: number): Decoded | undefined;
  /** What the last instruction assembles to, if that can differ from the bytes that were read. */
  encoding?(): Uint8Array;
  /** The fields that the last `encoding` left open. */
  readonly fixups?: readonly ShownFixup[];
}

export interface DisassemblyResult extends AssemblyResult {
  /** Some bytes in brackets were no instruction. */
  readonly isIncomplete: boolean;
}

/** What the scanner gives apart from bytes. As the class of a character, lower numbers are the values of digits. */
const enum Item {
  Other = 256,
  Separator,
  Comment,
  Open,
  Close,
  End,
}

const CLASSES = Uint16Array.from({ length: 256 }, (_, byte) => {
  const char = String.fromCharCode(byte);
  if (/[\da-f]/i.test(char)) return Number.parseInt(char, 16);
  return /[ \t-\r,]/.test(char) ? Item.Separator : '#[]'.includes(char) ? Item.Comment + '#[]'.indexOf(char) : Item.Other;
});

class ByteScanner {
  /** Where the last item starts. */
  start = 0;

  constructor(
    private readonly text: Uint8Array,
    public at: number,
  ) {}

  /** Reads on for as long as bytes are written the usual way, as in `0x90,`. Puts them in `bytes` from `count` on, and gives the new count. */
  readUsual(bytes: Uint8Array, count: number): number {
    const { text } = this;
    let { at } = this;
    let filled = count;
    for (const limit = text.length - 6; at < limit; at += 5) {
      if (CLASSES[text[at]] !== Item.Separator || text[at + 1] !== 0x30 || text[at + 2] !== 0x78) break;
      const byte = (CLASSES[text[at + 3]] << 4) | CLASSES[text[at + 4]];
      if (byte >= Item.Other || CLASSES[text[at + 5]] <= Item.Other) break;
      bytes[filled++] = byte;
    }
    this.at = at;
    return filled;
  }

  next(): number {
    const { text } = this;
    let { at } = this;
    let kind = Item.Separator as number;
    while (kind === Item.Separator || kind === Item.Comment) {
      if (kind === Item.Comment) while (at < text.length && text[at] !== 10 && text[at] !== 13) at++;
      if (at === text.length) return Item.End;
      kind = CLASSES[text[at++]];
    }
    this.start = at - 1;
    if (kind === 0 && at + 3 < text.length && text[at] === 0x78 && CLASSES[text[at + 3]] > Item.Other) {
      const byte = (CLASSES[text[at + 1]] << 4) | CLASSES[text[at + 2]];
      this.at = at + 3;
      if (byte < Item.Other) return byte;
    }
    while (kind <= Item.Other && at < text.length && CLASSES[text[at]] <= Item.Other) at++;
    this.at = at;
    if (kind > Item.Other) return kind;
    const value = integerValue(byteString(text.subarray(this.start, at)));
    return value === undefined || value > 255n ? Item.Other : Number(value);
  }
}

/** With `write`, the output is only the end of the text. The rest is handed over in pieces, each valid only during the call. */
export function disassembleFile(
  source: Source,
  disassembler: Disassembler,
  showEncoding: boolean,
  write?: (bytes: Uint8Array) => void,
): DisassemblyResult {
  const text = source.bytes;
  const writer = new TextWriter(write ? 2 * CHUNK_BYTES : 2 * text.length);
  const recent = new RecentLines(writer.out);
  const errors: CompileError[] = [];
  const warnings: Note[] = [];
  let isIncomplete = false;

  const list = (bytes: Uint8Array, from: number, isBracketed: boolean): void => {
    // Only a warning needs to know where a byte was written.
    const finder = new ByteScanner(text, from);
    let found = 0;
    for (let at = 0; at < bytes.length; ) {
      if (write && writer.out.length > CHUNK_BYTES) writer.flush(write);
      const known = recent.replay(bytes, at);
      if (known > 0) {
        at += known;
        continue;
      }
      const start = writer.out.length;
      const decoded = disassembler.decode(bytes, at);
      if (!decoded) {
        for (; found <= at; found++) finder.next();
        warnings.push({ message: 'invalid instruction encoding', location: { source, offset: finder.start } });
        isIncomplete ||= isBracketed;
        at += isBracketed ? bytes.length : (disassembler.unitBytes ?? 1);
        continue;
      }
      const encoding = showEncoding
        ? encodingComments(disassembler.encoding?.() ?? bytes.subarray(at, at + decoded.size), disassembler.fixups ?? [])
        : '';
      writer.tab();
      writer.pieces(decoded.pieces);
      writer.endWithComments(disassembler.commentMarker, joinComments(encoding, decoded.comment));
      recent.keep(bytes, at, decoded.size, start);
      at += decoded.size;
    }
  };

  const scanner = new ByteScanner(text, byteString(text.subarray(0, 3)) === '\xef\xbb\xbf' ? 3 : 0);
  const group = new Uint8Array((text.length + 1) >> 1);
  for (let item: Item = Item.Open; item !== Item.End; ) {
    const from = scanner.at;
    let count = 0;
    for (item = scanner.next(); item < Item.Other; item = scanner.next()) {
      group[count] = item;
      count = scanner.readUsual(group, count + 1);
    }
    if (count > 0) list(group.subarray(0, count), from, item === Item.Close);
    if (item === Item.Other) errors.push(new CompileError('expected a byte, such as 0x90', { source, offset: scanner.start }));
  }
  return { output: writer.out.view(), errors, warnings, isIncomplete };
}
