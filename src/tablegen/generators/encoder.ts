/** Generates the tables that `TableEncoder` reads, and the names of the operand encoders that a target must supply. */
import { type Codec, MAX_CODECS, NO_METHOD, Run } from '../../mc/encoder.ts';
import type { TableRecord } from '../language/index.ts';
import { EncodingModel } from './encoding-model.ts';
import type { InstructionModel } from './instruction-model.ts';
import { Interner, importType, literal, sourceFile } from './source.ts';

export function generateEncoder(instructions: readonly InstructionModel[]): string {
  const encodings = instructions.map((instruction) => new EncodingModel(instruction));
  const wordCount = encodings.reduce((most, { constants }) => Math.max(most, constants.length), 1);
  const methods = new Interner();
  const codecs = new Interner();
  const layouts: number[] = [];
  const starts = new Map<string, number>();

  function layoutStart({ bytes, runs, instruction }: EncodingModel): number {
    const packed = runs.map(({ operand, from, width, to }) => {
      const codec = codecs.index(literal(codecOf(operand.type, methods)));
      if (codec >= MAX_CODECS) throw instruction.record.error(`a target can encode operands in at most ${MAX_CODECS} ways`);
      return (operand.index << Run.Operand) | (codec << Run.Codec) | (from << Run.From) | ((width - 1) << Run.Width) | (to << Run.To);
    });
    const layout = [bytes, packed.length, ...packed];
    const start = starts.get(`${layout}`) ?? layouts.push(...layout) - layout.length;
    if (start > 0xffff) throw instruction.record.error('the target has too many layouts of fields');
    starts.set(`${layout}`, start);
    return start;
  }

  const layoutStarts = encodings.map(layoutStart);
  const constants = encodings.flatMap((encoding) => Array.from({ length: wordCount }, (_, word) => encoding.constants[word] ?? 0));
  return sourceFile(
    importType('EncodingTables', 'mc/encoder.ts'),
    'export const ENCODING_TABLES: EncodingTables = {',
    `  wordCount: ${wordCount},`,
    `  constants: new Int32Array(JSON.parse('${literal(constants)}')),`,
    `  layoutStarts: new Uint16Array(${literal(layoutStarts)}),`,
    `  layouts: new Int32Array(${literal(layouts)}),`,
    `  codecs: [${codecs.values}],`,
    '};',
    `export const ENCODER_METHODS = ${literal(methods.values)} as const;`,
    'export type EncoderMethod = (typeof ENCODER_METHODS)[number];',
  );
}

/** An operand that is no `FieldOperand` has an empty range, so it takes an immediate only through a method. */
function codecOf(type: TableRecord, methods: Interner): Codec {
  const method = (field: string): number => (type.optionalString(field) ? methods.index(type.string(field)) : NO_METHOD);
  const isField = type.isSubclassOf('FieldOperand');
  return {
    method: method('EncoderMethod'),
    referenceMethod: method('ReferenceMethod'),
    min: isField ? type.int('Min') : 0,
    max: isField ? type.int('Max') : -1,
    shift: isField ? type.int('Shift') : 0,
  };
}
