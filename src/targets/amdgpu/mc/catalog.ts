/** All the forms that a processor has, by mnemonic and by opcode. Each is made when it is first asked for. */
import { ROWS, SIGNATURES } from '../generated/all-forms.ts';
import { tableGeneration } from './bits.ts';
import { Encoding, Extension, type Form, type Operand, type Rows, Rule, type Shape, type Signature } from './forms.ts';
import type { Gpu } from './gpu.ts';
import { Field } from './inst.ts';
import { extensionsOf, makeForm, shapeOf, shapesOf } from './shapes.ts';

const HWREG_INSTRUCTIONS = /^s_[gs]etreg_/;
/** The opcodes of a dual instruction's halves stand side by side, and the first has fewer bits. */
const SECOND_HALF_BITS = 5;
const FIRST_HALF_LIMIT = 16;

export class Catalog {
  private readonly rows: Rows;
  private readonly names: string[];
  /** The rows that the processor has. */
  private readonly own: number[];
  private readonly formsByRow: (Form[] | undefined)[];
  private readonly shapesBySignature: (Shape[] | undefined)[] = new Array(SIGNATURES.length).fill(undefined);
  private rowsByName: Map<string, number[]> | undefined = undefined;

  constructor(readonly gpu: Gpu) {
    const { features } = gpu;
    this.rows = ROWS[tableGeneration(gpu) - 9];
    this.names = this.rows.names.split(' ');
    this.formsByRow = new Array(this.names.length).fill(undefined);
    const fits = SIGNATURES.map(
      ({ required, forbidden }) =>
        required.every((feature) => features.has(feature)) && !forbidden.some((feature) => features.has(feature)),
    );
    this.own = [...this.names.keys()].filter((row) =>
      gpu.isComplete ? fits[this.rows.signatures[row]] : HWREG_INSTRUCTIONS.test(this.names[row]),
    );
  }

  /** Every mnemonic that is read, without suffixes. */
  mnemonics(): string[] {
    return [...this.index().keys()];
  }

  /** Plain forms come before extended ones, and short ones before long ones. */
  named(name: string): Form[] {
    const forms = (this.index().get(name) ?? []).flatMap((row) => this.formsOf(row));
    const rank = ({ extension, encoding }: Form): number => (extension === Extension.None ? 0 : 2) + Number(encoding === Encoding.Vop3);
    return forms.sort((a, b) => rank(a) - rank(b));
  }

  /** By opcode: a function that gives the forms of these encodings. */
  numbered(encodings: readonly Encoding[]): (opcode: number) => Form[] {
    const rows = this.own.filter((row) => encodings.includes(this.signature(row).encoding));
    if (!encodings.includes(Encoding.Vopd))
      return (opcode) => rows.filter((row) => this.rows.opcodes[row] === opcode).flatMap((row) => this.formsOf(row));
    return (opcode) => rows.flatMap((row) => this.formsOf(row)).filter((form) => form.opcode === opcode);
  }

  private index(): Map<string, number[]> {
    if (this.rowsByName) return this.rowsByName;
    const index = new Map<string, number[]>();
    for (const row of this.own) for (const name of this.names[row].split(',')) index.get(name)?.push(row) ?? index.set(name, [row]);
    this.rowsByName = index;
    return index;
  }

  private signature(row: number): Signature {
    return SIGNATURES[this.rows.signatures[row]];
  }

  private name(row: number): string {
    return this.names[row].split(',')[0];
  }

  private formsOf(row: number): Form[] {
    this.formsByRow[row] ??= this.signature(row).encoding === Encoding.Vopd ? this.dualForms(row) : this.singleForms(row);
    return this.formsByRow[row];
  }

  private singleForms(row: number): Form[] {
    const { gpu } = this;
    const signature = this.signature(row);
    const index = this.rows.signatures[row];
    this.shapesBySignature[index] ??= [Extension.None, ...extensionsOf(signature, gpu)].flatMap((some) => shapesOf(signature, some, gpu));
    return this.shapesBySignature[index].map((shape) => makeForm(shape, this.name(row), this.rows.opcodes[row]));
  }

  /** Pairs the row with every second half. Only waves of 32 lanes have these. */
  private dualForms(row: number): Form[] {
    const { opcodes } = this.rows;
    if (opcodes[row] >= FIRST_HALF_LIMIT || !this.gpu.isWave32) return [];
    const first = this.signature(row);
    const moved = (operand: Operand): Operand => ({
      ...operand,
      field: operand.field === Field.Vdst ? Field.VdstY : operand.field - Field.Src0 + Field.Src0Y,
    });
    return this.own
      .filter((other) => this.signature(other).encoding === Encoding.Vopd)
      .map((other) => {
        const second = this.signature(other);
        const both = {
          ...first,
          rules: first.rules | (second.rules & Rule.ReadsVcc),
          operands: [...first.operands, ...second.operands.map(moved)],
        };
        const shape = shapeOf(both, Extension.None, this.gpu);
        const initial = [
          ...shape.initial,
          Field.Accumulates,
          Number((first.rules & Rule.ReadsResult) !== 0) | (second.rules & Rule.ReadsResult ? 2 : 0),
        ];
        return makeForm({ ...shape, initial }, this.name(row), (opcodes[row] << SECOND_HALF_BITS) | opcodes[other], this.name(other));
      });
  }
}
