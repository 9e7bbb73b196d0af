/** Generates the `FormTables` of a target whose instructions are one word, and the names of the methods that it must supply. */
import { NO_METHOD } from '../../mc/encoder.ts';
import type { FormShape, OperandType } from '../../mc/forms.ts';
import { bitCount } from '../../support/math.ts';
import type { TableRecord } from '../language/index.ts';
import { generateEncoder } from './encoder.ts';
import { EncodingModel } from './encoding-model.ts';
import { type InstructionModel, registerClassOf } from './instruction-model.ts';
import { Interner, importType, literal, sourceFile } from './source.ts';
import { syntaxPieces } from './syntax.ts';
import type { TargetModel } from './target.ts';

/** Gives each file's name and text: the compiler's encodings, and what only assembly needs. */
export function generateForms(target: TargetModel): [string, string][] {
  return [
    ['encodings.ts', generateEncoder(target.compiled)],
    ['all-encodings.ts', generateEncoder(target.instructions)],
    ['all-forms.ts', formTables(target)],
  ];
}

function formTables({ records, instructions, registers }: TargetModel): string {
  const [readers, decoders, restrictions, types, shapes] = Array.from({ length: 5 }, () => new Interner());
  const features = records.derivedFrom('SubtargetFeature');
  const method = (names: Interner, name: string | undefined): number => (name ? names.index(name) : NO_METHOD);
  const required = (record: TableRecord, field: string): number[] =>
    record.records(field).flatMap((predicate) => predicate.records('Required').map((feature) => features.indexOf(feature)));

  function operandType(type: TableRecord): OperandType {
    const regClass = registerClassOf(type);
    const isField = type.isSubclassOf('FieldOperand');
    return {
      reader: readers.index(type.string('ParserClass') || type.string('PrintMethod')),
      decoder: method(decoders, type.optionalString('DecoderMethod') ?? type.string('EncoderMethod')),
      regClass: regClass ? registers.number(regClass) : -1,
      min: isField ? type.int('Min') : -(2 ** 31),
      max: isField ? type.int('Max') : 2 ** 31 - 1,
      shift: isField ? type.int('Shift') : 0,
      reference: type.optionalString('ReferenceMethod') ?? '',
    };
  }

  function shape({ record, operands }: InstructionModel): FormShape {
    const written = syntaxPieces(record, 'AsmString', 0).map((piece) => (typeof piece === 'string' ? undefined : piece.name));
    return {
      operands: operands
        .filter(({ name }) => written.includes(name))
        .map(({ type, index, parts }) => [types.index(literal(operandType(type))), index, parts.length]),
      features: required(record, 'Predicates'),
      printFeatures: required(record, 'PrintedIf'),
      isListingOnly: record.bit('isListingOnly'),
      restriction: method(restrictions, record.string('Restriction')),
    };
  }

  const masks = new Array<number>(instructions.length).fill(0);
  const shapeIndexes = [...masks];
  const forms = instructions.flatMap((instruction, row) => {
    const { record } = instruction;
    if (record.bit('isPseudo') || record.bit('isCodeGenOnly')) return [];
    const [fixed] = new EncodingModel(instruction).masks;
    masks[row] = fixed & ~record.int('IgnoredBits');
    shapeIndexes[row] = shapes.index(literal(shape(instruction)));
    return [{ row, record, fixedCount: bitCount(fixed), priority: record.int('DecodePriority') }];
  });
  const decoded = forms.filter(({ record }) => !record.bit('isAsmParserOnly'));
  decoded.sort((a, b) => b.priority - a.priority || b.fixedCount - a.fixedCount);
  forms.sort((a, b) => b.record.int('MatchPriority') - a.record.int('MatchPriority'));
  const names = (constant: string, type: string, { values }: Interner): string =>
    `export const ${constant} = ${literal(values)} as const;\nexport type ${type} = (typeof ${constant})[number];`;
  const numbers = (values: readonly number[]): string => `JSON.parse('${literal(values)}')`;
  return sourceFile(
    importType('FormTables', 'mc/forms.ts'),
    'export const formTables = (): FormTables => ({',
    `  masks: ${numbers(masks)},`,
    `  decodeOrder: ${numbers(decoded.map(({ row }) => row))},`,
    `  matchOrder: ${numbers(forms.map(({ row }) => row))},`,
    `  shapeIndexes: ${numbers(shapeIndexes)},`,
    `  shapes: JSON.parse('[${shapes.values}]'),`,
    `  types: JSON.parse('[${types.values}]'),`,
    '});',
    names('READER_METHODS', 'ReaderMethod', readers),
    names('DECODER_METHODS', 'DecoderMethod', decoders),
    names('RESTRICTIONS', 'RestrictionName', restrictions),
  );
}
