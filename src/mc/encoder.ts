/**
 * Encodes the instructions of any target whose encodings are fixed fields of bits, from the tables that its `Inst` fields give.
 *
 * An instruction is its constant bits and a layout, which instructions share: a list of runs, each of which moves some bits
 * of an operand's value to their place. A number that does not fit its field is refused, never cut short.
 */
import type { ByteWriter } from '../support/byte-writer.ts';
import type { FixupSink } from './backend.ts';
import { type McInst, McOperandKind } from './inst.ts';
import { FIRST_TARGET_OPCODE } from './instructions.ts';

/** The places of the parts of a run in its word. No run crosses from one 32-bit word of the instruction to the next. */
export const enum Run {
  /** The index of the operand's first part. */
  Operand = 0,
  /** An index into `codecs`. */
  Codec = 5,
  /** The lowest bit that it takes from the value. */
  From = 13,
  /** The number of bits, less one. */
  Width = 18,
  /** The lowest bit that it fills in the instruction. */
  To = 23,
}

export const MAX_CODECS = 1 << (Run.From - Run.Codec);
export const NO_METHOD = -1;

/** How an operand becomes a value. A register is its `HWEncoding`. */
export interface Codec {
  /** If there is one, it encodes the operand, whatever that is. */
  readonly method: number;
  /** Encodes a symbol or a label. */
  readonly referenceMethod: number;
  /** The range of an immediate, and how many of its low bits are clear and left out. */
  readonly min: number;
  readonly max: number;
  readonly shift: number;
}

export interface EncodingTables {
  /** The 32-bit words of the longest instruction. Each has so many in `constants`. */
  readonly wordCount: number;
  readonly constants: Int32Array;
  /** By instruction, an index into `layouts`. There stand its size in bytes, the number of its runs, and the runs. */
  readonly layoutStarts: Uint16Array;
  readonly layouts: Int32Array;
  readonly codecs: readonly Codec[];
}

/** The value of the operand that starts at `index`, in an instruction that will start at offset `at`. */
export type OperandEncoder = (inst: McInst, index: number, at: number, fixups: FixupSink) => number;

export class TableEncoder {
  private readonly words: Int32Array;

  constructor(
    private readonly tables: EncodingTables,
    private readonly registerEncodings: readonly number[],
    private readonly methods: readonly OperandEncoder[],
  ) {
    this.words = new Int32Array(tables.wordCount);
  }

  encode(inst: McInst, out: ByteWriter, fixups: FixupSink): void {
    const { words } = this;
    const { wordCount, constants, layoutStarts, layouts } = this.tables;
    const row = inst.opcode - FIRST_TARGET_OPCODE;
    const start = layoutStarts[row];
    const size = layouts[start];
    if (size === 0) throw new Error(`opcode ${inst.opcode} has no encoding`);
    for (let word = 0; word < wordCount; word++) words[word] = constants[row * wordCount + word];
    let operand = -1;
    let value = 0;
    for (let at = start + 2, end = at + layouts[start + 1]; at < end; at++) {
      const run = layouts[at];
      if ((run & 31) !== operand) {
        operand = run & 31;
        value = this.valueOf(inst, operand, (run >> Run.Codec) & (MAX_CODECS - 1), out.length, fixups);
      }
      words[run >> (Run.To + 5)] |= ((value >> (run >> Run.From)) & (-1 >>> ~(run >> Run.Width))) << (run >> Run.To);
    }
    out.reserve(wordCount * 4);
    for (let offset = 0; offset < size; offset += 4) out.patch32(out.length + offset, words[offset >> 2]);
    out.length += size;
  }

  private valueOf(inst: McInst, index: number, codecIndex: number, at: number, fixups: FixupSink): number {
    const codec = this.tables.codecs[codecIndex];
    if (codec.method !== NO_METHOD) return this.methods[codec.method](inst, index, at, fixups);
    const kind = inst.kinds[index];
    const value = inst.values[index];
    if (kind === McOperandKind.Reg) return this.registerEncodings[value];
    if (kind === McOperandKind.Imm) {
      const fits = value >= codec.min && value <= codec.max && inst.extras[index] === value >> 31;
      if (fits && (value & ((1 << codec.shift) - 1)) === 0) return value >> codec.shift;
    } else if (codec.referenceMethod !== NO_METHOD) return this.methods[codec.referenceMethod](inst, index, at, fixups);
    throw new Error(`operand ${index} of opcode ${inst.opcode} does not fit its field`);
  }
}
