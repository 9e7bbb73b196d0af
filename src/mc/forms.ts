/**
 * The instructions of a target whose encodings are one 32-bit word of fixed fields, as its assembler and its decoder see them.
 * A form is one spelling of an instruction. Each is put together from the generated tables when it is first needed.
 */
import { type EncodingTables, Run } from './encoder.ts';
import { FIRST_TARGET_OPCODE } from './instructions.ts';
import { NO_REG, type Reg, type RegisterTables } from './registers.ts';

export interface OperandType {
  /** Indexes into the target's methods. Without a decoder, the operand is a register or a plain number. */
  readonly reader: number;
  readonly decoder: number;
  /** -1 if it is no register. */
  readonly regClass: number;
  /** As in a `Codec`. A number with no bits in the word is always `min`. */
  readonly min: number;
  readonly max: number;
  readonly shift: number;
  /** Names the way in which a symbol stands in its place, or is ''. */
  readonly reference: string;
}

export interface FormShape {
  /** Those in the text. Of a tied pair, that is only one. */
  readonly operands: readonly (readonly [type: number, index: number, partCount: number])[];
  readonly features: readonly number[];
  readonly printFeatures: readonly number[];
  readonly isListingOnly: boolean;
  readonly restriction: number;
}

/** A row is an opcode less `FIRST_TARGET_OPCODE`. */
export interface FormTables {
  /** By row: the bits that must be as the encoding's constant has them. */
  readonly masks: readonly number[];
  /** The rows that each direction tries, best first. */
  readonly decodeOrder: readonly number[];
  readonly matchOrder: readonly number[];
  readonly shapeIndexes: readonly number[];
  readonly shapes: readonly FormShape[];
  readonly types: readonly OperandType[];
}

export class FormOperand {
  /** The bits of its encoded value that the word holds, and the bits of the word that hold them. */
  readonly valueMask: number = 0;
  readonly wordMask: number = 0;
  /** Some bits of the value stand in the word twice. */
  readonly isRepeated: boolean = false;

  constructor(
    readonly type: OperandType,
    readonly index: number,
    readonly partCount: number,
    /** For each run of bits: its place in the word, a mask as wide as it is, and its place in the value. */
    readonly runs: readonly number[],
    /** The members of its class, by their encodings. */
    readonly registers: readonly Reg[],
  ) {
    for (let at = 0; at < runs.length; at += 3) {
      this.isRepeated ||= (this.valueMask & (runs[at + 1] << runs[at + 2])) !== 0;
      this.valueMask |= runs[at + 1] << runs[at + 2];
      this.wordMask |= runs[at + 1] << runs[at];
    }
  }
}

export interface Form {
  readonly opcode: number;
  readonly shape: FormShape;
  readonly operands: readonly FormOperand[];
}

export class Forms {
  private readonly byRow: (Form | undefined)[];
  private readonly classes: readonly (readonly Reg[])[];

  constructor(
    readonly tables: FormTables,
    readonly encodings: EncodingTables,
    registers: RegisterTables,
  ) {
    this.byRow = new Array(tables.masks.length).fill(undefined);
    this.classes = registers.classes.map(({ members }) => {
      const byEncoding = new Array<Reg>(32).fill(NO_REG);
      for (const reg of members) byEncoding[registers.encodings[reg]] = reg as Reg;
      return byEncoding;
    });
  }

  at(row: number): Form {
    return this.byRow[row] ?? this.build(row);
  }

  private build(row: number): Form {
    const { shapes, shapeIndexes, types } = this.tables;
    const { layouts, layoutStarts } = this.encodings;
    const start = layoutStarts[row] + 2;
    const packed = [...layouts.subarray(start, start + layouts[start - 1])];
    const shape = shapes[shapeIndexes[row]];
    const operands = shape.operands.map(([type, index, partCount]) => {
      const runs = packed
        .filter((run) => (run & 31) === index)
        .flatMap((run) => [(run >> Run.To) & 31, (-1 >>> ~(run >> Run.Width)) | 0, (run >> Run.From) & 31]);
      return new FormOperand(types[type], index, partCount, runs, this.classes[types[type].regClass] ?? []);
    });
    const form = { opcode: FIRST_TARGET_OPCODE + row, shape, operands };
    this.byRow[row] = form;
    return form;
  }
}
