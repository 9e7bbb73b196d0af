/** Encodes the operands that are more than a register or a field. The description says what each holds. */

import { FixupKind } from '../../../mc/backend.ts';
import type { OperandEncoder } from '../../../mc/encoder.ts';
import { type Label, type McInst, McOperandKind } from '../../../mc/inst.ts';
import type { EncoderMethod } from '../generated/encodings.ts';
import { ArmReg } from '../generated/registers.ts';
import { encodeModified, MINUS_ZERO, SUBTRACTS } from './immediates.ts';
import { ArmFixup } from './relocations.ts';

/** The program counter reads this far ahead of its instruction. */
export const PC_AHEAD = 8;

export const ADDS_OFFSET = 1 << 12;

function numberOf(inst: McInst, index: number): number {
  return inst.values[index] - ArmReg.R0;
}

function checked(bits: number, fits: boolean): number {
  if (!fits) throw new Error('an operand does not fit its field');
  return bits;
}

function shifted(inst: McInst, index: number): number {
  return (inst.values[index + 1] << 5) | numberOf(inst, index);
}

function offsetAddress(limit: number, step: number): OperandEncoder {
  return (inst, index) => {
    const offset = inst.values[index + 1];
    const size = offset === MINUS_ZERO ? 0 : Math.abs(offset);
    return checked((numberOf(inst, index) << 13) | (offset < 0 ? 0 : ADDS_OFFSET) | (size / step), size <= limit && size % step === 0);
  };
}

export const OPERAND_ENCODERS: Record<EncoderMethod, OperandEncoder> = {
  modified(inst, index) {
    const bits = encodeModified(inst.values[index]);
    return checked(bits, bits >= 0);
  },
  shifted,
  shiftedByRegister: (inst, index) => (numberOf(inst, index + 1) << 8) | (inst.values[index + 2] << 5) | 16 | numberOf(inst, index),
  extractedField: (inst, index) => ((inst.values[index + 1] - 1) << 5) | inst.values[index],
  insertedField: (inst, index) => ((inst.values[index] + inst.values[index + 1] - 1) << 5) | inst.values[index],
  address12: offsetAddress(4095, 1),
  address8: offsetAddress(255, 1),
  floatAddress: offsetAddress(1020, 4),
  indexed: (inst, index) => (numberOf(inst, index) << 13) | (shifted(inst, index + 1) ^ (SUBTRACTS << 5)),
  doubleList: (inst, index) => ((inst.values[index] - ArmReg.D0) << 8) | (2 * inst.values[index + 1]),
  half(inst, index, at, fixups) {
    fixups.fixup(at, ArmFixup.Half as number, inst, index, 0);
    return 0;
  },
  jumpTarget(inst, index, at, fixups) {
    if (inst.kinds[index] === McOperandKind.Label) fixups.branch(at, 0, inst.values[index] as Label);
    else fixups.fixup(at, ArmFixup.Jump as number, inst, index, -PC_AHEAD);
    return 0;
  },
  callTarget(inst, index, at, fixups) {
    fixups.fixup(at, ArmFixup.Call as number, inst, index, -PC_AHEAD);
    return 0;
  },
  word(inst, index, at, fixups) {
    if (inst.kinds[index] === McOperandKind.Imm) return inst.values[index];
    fixups.fixup(at, FixupKind.Data32, inst, index, 0);
    return 0;
  },
};
