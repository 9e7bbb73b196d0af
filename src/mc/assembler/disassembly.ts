/** Turns a list of bytes, written as numbers, into instructions. Brackets hold bytes that no instruction may reach out of. */
import { IntList } from '../../support/arrays.ts';
import { byteString } from '../../support/byte-strings.ts';
import { ByteWriter } from '../../support/byte-writer.ts';
import { CompileError, type Note, type Source } from '../../support/diagnostics.ts';
import type { AssemblyResult } from './file.ts';
import { encodingComments, joinComments, type ShownFixup } from './listing.ts';
import { integerValue } from './parser.ts';
import { TextWriter } from './text-writer.ts';

export interface Decoded {
  readonly size: number;
  /** As a printer gives it. */
  readonly text: string;
  /** The address that it branches to, or that it reaches relative to itself. Needed only if `decode` was given an address. */
  readonly target?: number;
  /** Follows the comment marker. Lines are separated by newlines. */
  readonly comment?: string;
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

/** What a byte of the input is: a hexadecimal digit's value, or one of these. */
const enum Char {
  Other = 16,
  Separator,
  Comment,
  Open,
  Close,
}

const CHARS = Uint8Array.from({ length: 256 }, (_, byte) => {
  const char = String.fromCharCode(byte);
  if (/[\da-f]/i.test(char)) return Number.parseInt(char, 16);
  return /[ \t-\r,]/.test(char) ? Char.Separator : '#[]'.includes(char) ? Char.Comment + '#[]'.indexOf(char) : Char.Other;
});

/** The byte that the word from `start` to `end` stands for, or -1. */
function byteValue(text: Uint8Array, start: number, end: number): number {
  if (end - start === 4 && text[start] === 0x30 && text[start + 1] === 0x78) {
    const [high, low] = [CHARS[text[start + 2]], CHARS[text[start + 3]]];
    return (high | low) < Char.Other ? (high << 4) | low : -1;
  }
  const value = integerValue(byteString(text.subarray(start, end)));
  return value === undefined || value > 255n ? -1 : Number(value);
}

export function disassembleFile(source: Source, disassembler: Disassembler, showEncoding: boolean): DisassemblyResult {
  const writer = new TextWriter();
  const errors: CompileError[] = [];
  const warnings: Note[] = [];
  let isIncomplete = false;
  const group = new ByteWriter();
  const offsets = new IntList(256);
  const flush = (isBracketed: boolean): void => {
    if (group.length === 0) return;
    const bytes = group.view();
    for (let at = 0; at < bytes.length; ) {
      const decoded = disassembler.decode(bytes, at);
      if (!decoded) {
        warnings.push({ message: 'invalid instruction encoding', location: { source, offset: offsets.get(at) } });
        isIncomplete ||= isBracketed;
        at += isBracketed ? bytes.length : (disassembler.unitBytes ?? 1);
        continue;
      }
      const encoding = showEncoding
        ? encodingComments(disassembler.encoding?.() ?? bytes.subarray(at, at + decoded.size), disassembler.fixups ?? [])
        : '';
      writer.text('\t');
      writer.text(decoded.text);
      writer.endWithComments(disassembler.commentMarker, joinComments(encoding, decoded.comment));
      at += decoded.size;
    }
    group.length = offsets.length = 0;
  };

  const text = source.bytes;
  for (let at = byteString(text.subarray(0, 3)) === '\xef\xbb\xbf' ? 3 : 0; at < text.length; ) {
    const start = at;
    const char: Char = CHARS[text[at++]];
    if (char === Char.Comment) while (at < text.length && text[at] !== 10) at++;
    else if (char >= Char.Open) flush(char === Char.Close);
    else if (char !== Char.Separator) {
      while (at < text.length && CHARS[text[at]] <= Char.Other) at++;
      const byte = byteValue(text, start, at);
      if (byte < 0) {
        flush(false);
        errors.push(new CompileError('expected a byte, such as 0x90', { source, offset: start }));
      } else {
        group.u8(byte);
        offsets.push(start);
      }
    }
  }
  flush(false);
  return { output: writer.out.view(), errors, warnings, isIncomplete };
}
