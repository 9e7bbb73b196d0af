/** Prints statements back as text: instructions in their usual form, with their bytes if asked, and the rest as it was written. */
import { ByteWriter } from '../../support/byte-writer.ts';
import { FixupKind, type InstructionPrinter, type Names } from '../backend.ts';
import { PLAIN } from '../inst.ts';
import { InstructionEncoder, splitReference } from './encoding.ts';
import { type Expression, formatExpression } from './expressions.ts';
import type { Place } from './lexer.ts';
import type { AsmTarget, ParsedInstruction } from './target.ts';

const COMMENT_COLUMN = 40;

export class Listing {
  private readonly out = new ByteWriter();
  private readonly encoder: InstructionEncoder;
  private readonly bytes = new ByteWriter();

  constructor(
    private readonly target: AsmTarget,
    private readonly printer: InstructionPrinter,
    private readonly showEncoding: boolean,
  ) {
    this.encoder = new InstructionEncoder(target.backend);
  }

  line(text: string): void {
    this.out.latin1(`${text}\n`);
  }

  instruction(instruction: ParsedInstruction, place: Place): void {
    const { encoder, target } = this;
    this.bytes.length = 0;
    encoder.encode(instruction, place, this.bytes, false);
    const { inst } = encoder;
    const spell = (index: number): string => {
      const expression = instruction.parts[index] as Expression;
      return splitReference(expression)?.[0].spelling ?? formatExpression(expression, target.suffix);
    };
    // The spelling of a longer expression includes its variants.
    for (const [index, part] of instruction.parts.entries())
      if (typeof part === 'object' && !splitReference(part)) inst.variants[index] = PLAIN;
    const names: Names = { symbol: spell, label: spell };
    this.encoded(this.printer.print(inst, names), () => this.encoding());
  }

  /** For a target that encodes its instructions itself. */
  encoded(text: string, encoding: () => readonly string[]): void {
    this.line(this.showEncoding ? withEncoding(`\t${text}`, this.target.commentMarker, encoding()) : `\t${text}`);
  }

  finish(): Uint8Array {
    return this.out.view();
  }

  /** A letter stands for each byte that waits for an address. */
  private encoding(): string[] {
    const bytes = hexBytes(this.bytes.view());
    for (const [index, { offset, kind }] of this.encoder.fields.entries()) {
      bytes.fill('ABCD'[index], offset, offset + (kind < FixupKind.FirstTarget ? 1 << (kind & 3) : 4));
    }
    return this.encoder.isBranch ? bytes.fill('A', 1) : bytes;
  }
}

export function hexBytes(bytes: Uint8Array): string[] {
  return Array.from(bytes, (byte) => `0x${byte.toString(16).padStart(2, '0')}`);
}

export function withEncoding(text: string, commentMarker: string, bytes: readonly string[]): string {
  const column = text.split('\t').reduce((start, part, index) => (index === 0 ? 0 : (start | 7) + 1) + part.length, 0);
  return `${text}${' '.repeat(Math.max(COMMENT_COLUMN - column, 1))}${commentMarker} encoding: [${bytes}]`;
}
