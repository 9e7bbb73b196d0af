/** Prints statements back as text: instructions in their usual form, with their bytes if asked, and the rest as it was written. */
import { ByteWriter } from '../../support/byte-writer.ts';
import { FixupKind, type InstructionPrinter, type Names } from '../backend.ts';
import { PLAIN } from '../inst.ts';
import { withAddend } from '../printer.ts';
import { type EncodedField, InstructionEncoder, splitReference } from './encoding.ts';
import { type Expression, formatExpression } from './expressions.ts';
import type { Place } from './lexer.ts';
import type { AsmTarget, ParsedInstruction } from './target.ts';
import { TextWriter } from './text-writer.ts';

export class Listing {
  private readonly writer = new TextWriter();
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
    this.writer.line(text);
  }

  instruction(instruction: ParsedInstruction, place: Place): void {
    const { encoder, target } = this;
    this.bytes.length = 0;
    encoder.encode(instruction, place, this.bytes, false);
    const { inst } = encoder;
    const encoding = this.showEncoding
      ? encodingComments(
          this.bytes.view(),
          encoder.fields.map((field) => this.show(field, instruction)),
        )
      : '';
    const spell = (index: number): string => {
      const expression = instruction.parts[index] as Expression;
      return splitReference(expression)?.[0].spelling ?? formatExpression(expression, target.suffix);
    };
    // The spelling of a longer expression includes its variants.
    for (const [index, part] of instruction.parts.entries())
      if (typeof part === 'object' && !splitReference(part)) inst.variants[index] = PLAIN;
    const names: Names = { symbol: spell, label: spell };
    const text = this.printer.print(inst, names);
    this.write(text, joinComments(encoding, this.printer.comment));
  }

  /** For a target that encodes its instructions itself. */
  encoded(text: string, encoding: () => readonly string[], comment?: string): void {
    this.write(text, joinComments(this.showEncoding ? `encoding: [${encoding()}]` : '', comment));
  }

  finish(): Uint8Array {
    return this.writer.out.view();
  }

  private show(field: EncodedField, { parts }: ParsedInstruction): ShownFixup {
    const { offset, kind, index, bias } = field;
    const expression = parts[index] as Expression;
    const text = formatExpression(expression, this.target.suffix);
    const isSimple = typeof expression === 'bigint' || 'symbol' in expression;
    const value = withAddend(isSimple || bias === 0 ? text : `(${text})`, bias);
    const name = this.target.fixupName?.(field, this.encoder.inst, expression) ?? sharedFixupName(kind);
    const size = name === 'FK_NONE' ? 0 : (kind >= FixupKind.FirstTarget && this.target.fieldBytes) || fixupBytes(kind);
    return { offset, value, size, kind: name };
  }

  private write(text: string, comments: string): void {
    this.writer.tab();
    this.writer.text(text);
    this.writer.endWithComments(this.target.commentMarker, comments);
  }
}

/** A field that waits for an address, as llvm-mc describes it. */
export interface ShownFixup {
  readonly offset: number;
  readonly size: number;
  readonly value: string;
  readonly kind: string;
}

const HEX_BYTES = Array.from({ length: 256 }, (_, byte) => `0x${byte.toString(16).padStart(2, '0')}`);

/** A letter stands for each byte of a fixup. */
export function encodingComments(bytes: Uint8Array, fixups: readonly ShownFixup[]): string {
  const words: string[] = [];
  for (let i = 0; i < bytes.length; i++) words.push(HEX_BYTES[bytes[i]]);
  let lines = '';
  for (const [index, { offset, size, value, kind }] of fixups.entries()) {
    words.fill('ABCD'[index], offset, offset + size);
    lines += `\n  fixup ${'ABCD'[index]} - offset: ${offset}, value: ${value}, kind: ${kind}`;
  }
  return `encoding: [${words}]${lines}`;
}

export function joinComments(first: string, second: string | undefined): string {
  return first && second ? `${first}\n${second}` : first || (second ?? '');
}

/** A target's own kinds fill a word. */
function fixupBytes(kind: FixupKind): number {
  return kind < FixupKind.FirstTarget ? 1 << (kind & 3) : 4;
}

function sharedFixupName(kind: FixupKind): string {
  return `FK_${kind < FixupKind.Relative8 ? 'Data' : 'PCRel'}_${fixupBytes(kind)}`;
}
