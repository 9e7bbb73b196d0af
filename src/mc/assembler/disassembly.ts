/** Turns a list of bytes, written as numbers, into instructions. Brackets hold bytes that no instruction may reach out of. */
import { byteString } from '../../support/byte-strings.ts';
import { ByteWriter } from '../../support/byte-writer.ts';
import type { CompileError, Source } from '../../support/diagnostics.ts';
import type { AssemblyResult } from './file.ts';
import { Lexer, Token } from './lexer.ts';
import { hexBytes, withEncoding } from './listing.ts';
import { integerValue } from './parser.ts';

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
}

export function disassembleFile(source: Source, disassembler: Disassembler, showEncoding: boolean): AssemblyResult {
  const lexer = new Lexer(source.name, byteString(source.bytes), '#');
  const out = new ByteWriter();
  const errors: CompileError[] = [];
  const group = new ByteWriter();
  const offsets: number[] = [];
  const flush = (isBracketed: boolean): void => {
    const bytes = group.view();
    for (let at = 0; at < bytes.length; ) {
      const decoded = disassembler.decode(bytes, at);
      if (decoded) {
        const text = `\t${decoded.text}`;
        const encoding = showEncoding && hexBytes(disassembler.encoding?.() ?? bytes.subarray(at, at + decoded.size));
        out.latin1(`${encoding ? withEncoding(text, disassembler.commentMarker, encoding) : text}\n`);
      } else errors.push(lexer.error('invalid or unknown instruction encoding', offsets[at]));
      at += decoded?.size ?? (isBracketed ? bytes.length : (disassembler.unitBytes ?? 1));
    }
    group.length = offsets.length = 0;
  };

  for (; !lexer.is(Token.EndOfInput); lexer.next()) {
    if (lexer.text === '[' || lexer.text === ']') flush(lexer.text === ']');
    else if (!lexer.atEnd && lexer.text !== ',') {
      const byte = lexer.is(Token.Number) ? integerValue(lexer.text) : undefined;
      if (byte === undefined || byte > 255n) {
        flush(false);
        errors.push(lexer.expected('a byte, such as 0x90'));
      } else {
        group.u8(Number(byte));
        offsets.push(lexer.start);
      }
    }
  }
  flush(false);
  return { output: out.view(), errors };
}
