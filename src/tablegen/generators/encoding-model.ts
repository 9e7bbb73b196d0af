/** What an instruction's `Inst` field says: which bits are constant, and which come from each operand. */
import { BitValue, UNSET, type Value, VarBitValue, VarValue } from '../language/index.ts';
import type { InstructionModel, OperandModel } from './instruction-model.ts';

/** Neighbouring bits of an operand's value that lie side by side, within one 32-bit word of the instruction. */
export interface FieldRun {
  readonly operand: OperandModel;
  readonly from: number;
  readonly to: number;
  width: number;
}

export class EncodingModel {
  /** 0 for a pseudo-instruction. */
  readonly bytes: number;
  /** By 32-bit word: which bits are constant, and their values. A bit that is `?` is neither, and is written as 0. */
  readonly masks: number[] = [];
  readonly constants: number[] = [];
  /** In the order of the operands. */
  readonly runs: FieldRun[] = [];

  constructor(readonly instruction: InstructionModel) {
    const { record } = instruction;
    const bits = record.bit('isPseudo') ? [] : record.bits('Inst');
    if (bits.length % 8 !== 0) throw record.error("'Inst' must be a whole number of bytes");
    this.bytes = bits.length / 8;
    for (const [to, bit] of bits.entries()) this.addBit(to, bit);
    this.runs.sort((a, b) => a.operand.index - b.operand.index);
  }

  private addBit(to: number, bit: Value): void {
    const word = to >> 5;
    this.masks[word] ??= 0;
    this.constants[word] ??= 0;
    if (bit instanceof BitValue) {
      this.masks[word] |= 1 << to;
      this.constants[word] |= Number(bit.value) << to;
    } else if (bit !== UNSET) this.addOperandBit(to, bit);
  }

  private addOperandBit(to: number, bit: Value): void {
    const { instruction } = this;
    const [field, from] = bit instanceof VarBitValue ? [bit.source, bit.index] : [bit, 0];
    if (!(field instanceof VarValue) || from >= 32) {
      throw instruction.record.error(`bit ${to} of 'Inst' is ${bit}, not a constant or one of the low 32 bits of an operand`);
    }
    const operand = instruction.operand(field.name);
    const last = this.runs.at(-1);
    if (last?.operand === operand && last.from + last.width === from && last.to + last.width === to && to % 32 !== 0) last.width++;
    else this.runs.push({ operand, from, to, width: 1 });
  }
}
