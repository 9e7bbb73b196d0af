/** Generates the rows and signatures that mc/ makes its forms from: once for the compiler's opcodes, and once for each generation. */
import type { InstructionModel } from '../../../tablegen/generators/instruction-model.ts';
import { Interner, literal, sourceFile } from '../../../tablegen/generators/source.ts';
import { type DagValue, DefValue, IntValue, type TableRecord } from '../../../tablegen/language/index.ts';

const GENERATIONS = [0, 1, 2];
const FORMATS: Readonly<Record<string, string>> = {
  b64: 'I64',
  f64: 'F64',
  v4f64: 'F64',
  i16: 'I16',
  f16: 'F16',
  v16f16: 'F16',
  v16i16: 'I16',
  bf16: 'Bf16',
  v2i16: 'V2I16',
  v2f16: 'V2F16',
  v2bf16: 'V2Bf16',
};
const IMPORTS = `
import { Accept, Encoding, NumberFormat, type Operand, OperandKind, type Rows, Rule, type Signature, Unit } from '../mc/forms.ts';
import { Field } from '../mc/inst.ts';
import { Feature } from './features.ts';`;

export function fieldSource(name: string): string {
  return `Field.${name[0].toUpperCase()}${name.slice(1)}`;
}

export function entries(dag: DagValue): { name: string; record: TableRecord }[] {
  return dag.args.flatMap((value, index) => (value instanceof DefValue ? [{ name: dag.names[index] ?? '', record: value.record }] : []));
}

function union(enumName: string, members: string): string {
  const names = members.split(' ').filter(Boolean);
  return (names.length > 0 ? names : ['None']).map((name) => `${enumName}.${name}`).join('|');
}

const isEncoded = (record: TableRecord): boolean => record.isSubclassOf('GpuInstruction');
const opcodeIn = (record: TableRecord, generation: number): number => record.ints('Opcodes')[generation];
const twinName = (name: string): string => name.replace(/_e(32|64)$/, (suffix) => (suffix === '_e32' ? '_e64' : '_e32'));

class SignatureTable {
  readonly signatures = new Interner();
  private readonly operands = new Interner();
  private readonly lists = new Interner();
  private readonly byName: ReadonlyMap<string, InstructionModel>;

  constructor(instructions: readonly InstructionModel[]) {
    this.byName = new Map(instructions.map((instruction) => [instruction.name, instruction]));
  }

  /** The other of an instruction's 32-bit and 64-bit forms, if the generation has it. */
  twin({ name }: InstructionModel, generation: number): InstructionModel | undefined {
    const twin = twinName(name) === name ? undefined : this.byName.get(twinName(name));
    return twin && isEncoded(twin.record) && opcodeIn(twin.record, generation) >= 0 ? twin : undefined;
  }

  /** `extra` is a further list that tells signatures apart, and is the last of each row. */
  index(instruction: InstructionModel, generation: number, extra: readonly string[]): number {
    const { record } = instruction;
    const list = (items: readonly unknown[]): number => this.lists.index(`[${items}]`);
    const units = union('Unit', record.optionalString('Units') ?? '');
    if (!isEncoded(record)) return this.signatures.index(`[Encoding.None,${units},0,[],'',${new Array(4).fill(list([]))}]`);
    const features = (field: string): number => list(record.records(field).map(({ name }) => `Feature.${name}`));
    const fixed = record.dag('Fixed');
    const row = [
      `Encoding.${record.string('Encoding')}`,
      units,
      union('Rule', this.rules(instruction, generation)),
      `[${this.writtenOperands(instruction)}]`,
      literal(record.string('Modifiers')),
      list(fixed.args.flatMap((value, at) => [fieldSource(fixed.names[at] ?? ''), value instanceof IntValue ? value.value : 0])),
      features('Required'),
      features('Forbidden'),
      list(extra),
    ];
    return this.signatures.index(`[${row}]`);
  }

  source(): string {
    return `const operands: Operand[] = ([${this.operands.values}] as [Field, OperandKind, Accept, string, NumberFormat, number, boolean][])
  .map((row) => ({ field: row[0], kind: row[1], accepts: row[2], type: row[3], format: row[4], dwords: row[5], isResult: row[6] }));
const lists: number[][] = [${this.lists.values}];
const rows: [Encoding, Unit, Rule, number[], string, number, number, number, number][] = [${this.signatures.values}];
export const SIGNATURES: readonly Signature[] = rows.map((row) => ({
  encoding: row[0], units: row[1], rules: row[2], operands: row[3].map((index) => operands[index]), modifiers: row[4],
  fixed: lists[row[5]], required: lists[row[6]], forbidden: lists[row[7]],
}));`;
  }

  private rules(instruction: InstructionModel, generation: number): string {
    const { record, operands } = instruction;
    const reads = (name: string): boolean => record.records('Uses').some((register) => register.name === name);
    return [
      record.string('Rules'),
      record.string('FormatRules'),
      this.twin(instruction, generation) ? 'Paired' : '',
      operands.some(({ tiedTo }) => tiedTo) ? 'ReadsResult' : '',
      reads('VCC') ? 'ReadsVcc' : '',
      reads('M0') ? 'ReadsM0' : '',
    ].join(' ');
  }

  private writtenOperands({ record, operands }: InstructionModel): number[] {
    const syntax = entries(record.dag('Syntax'));
    const written = syntax.length > 0 ? syntax : operands.map(({ name, type }) => ({ name, record: type }));
    return written
      .filter(({ name, record: type }) => name !== 'old' && type.isSubclassOf('GpuOperand'))
      .map(({ name, record: type }) => {
        const dataType = type.string('DataType');
        const isResult = name === 'sdst' || operands.some((operand) => operand.name === name && operand.isDef);
        const kind = `OperandKind.${type.string('Kind')}`;
        const format = `NumberFormat.${FORMATS[dataType] ?? 'B32'}`;
        const row = [
          fieldSource(name),
          kind,
          union('Accept', type.string('Accepts')),
          literal(dataType),
          format,
          type.int('Dwords'),
          isResult,
        ];
        return this.operands.index(`[${row}]`);
      });
  }
}

function rowsSource(names: readonly string[], opcodes: readonly number[], signatures: readonly number[]): string {
  return literal({ names: names.join(' '), opcodes, signatures });
}

/** One row for each opcode that the compiler may emit, with its encoding on GFX9. */
export function generateCompiledForms(compiled: readonly InstructionModel[]): string {
  const table = new SignatureTable(compiled);
  const fields = ({ record, operands }: InstructionModel): string[] =>
    isEncoded(record) ? operands.map(({ name }) => fieldSource(name)) : [];
  const rows = rowsSource(
    compiled.map(({ record }) => (isEncoded(record) ? record.string('Mnemonic') : '')),
    compiled.map(({ record }) => (isEncoded(record) ? opcodeIn(record, 0) : 0)),
    compiled.map((instruction) => table.index(instruction, 0, fields(instruction))),
  );
  const shortForms = compiled.map((instruction) => (instruction.name.endsWith('_e64') && table.twin(instruction, 0)?.opcode) || 0);
  return sourceFile(
    IMPORTS,
    table.source(),
    `export const ROWS: Rows = ${rows};`,
    '/** By signature. */',
    'export const MACHINE_FIELDS: readonly (readonly Field[])[] = rows.map((row) => lists[row[8]]);',
    `export const SHORT_FORMS: readonly number[] = ${literal(shortForms)};`,
  );
}

function mnemonics(record: TableRecord, generation: number): string {
  const older = record.string('Mnemonic');
  const newer = generation === 2 ? record.string('Mnemonic11') : '';
  const names = newer === '' ? [older] : record.string('Rules').includes('OnlyNewName') ? [newer] : [newer, older];
  const aliases = record.string('Aliases').split(' ');
  // An alias such as 'v_add_u32@11' is read only in that generation.
  const read = aliases.map((alias) => alias.split('@')).filter(([name, only]) => name !== '' && (!only || Number(only) === generation + 9));
  return [...new Set([...names, ...read.map(([name]) => name)])].join(',');
}

export function generateAllForms(instructions: readonly InstructionModel[]): string {
  const table = new SignatureTable(instructions);
  const encoded = instructions.filter(({ record }) => isEncoded(record) && !record.bit('isCodeGenOnly'));
  const rows = GENERATIONS.map((generation) => {
    const own = encoded.filter(({ record }) => opcodeIn(record, generation) >= 0);
    return rowsSource(
      own.map(({ record }) => mnemonics(record, generation)),
      own.map(({ record }) => opcodeIn(record, generation)),
      own.map((instruction) => table.index(instruction, generation, [])),
    );
  });
  return sourceFile(IMPORTS, table.source(), '/** By generation, from GFX9. */', `export const ROWS: readonly Rows[] = [${rows}];`);
}
