/** Prints operands in the unified syntax. */

import type { InstructionPrinter, Names } from '../../../mc/backend.ts';
import { type McInst, McOperandKind } from '../../../mc/inst.ts';
import { type OperandPrinter, referenceName, TablePrinter, withAddend } from '../../../mc/printer.ts';
import { decodeFloat } from '../../common/floats.ts';
import { ArmReg } from '../generated/registers.ts';
import { PRINT_METHODS, type PrintMethod, REGISTER_SPELLINGS, UNIFIED_SYNTAX } from '../generated/syntax.ts';
import { ArmVariant } from './relocations.ts';

const CONDITIONS = ['eq', 'ne', 'hs', 'lo', 'mi', 'pl', 'vs', 'vc', 'hi', 'ls', 'ge', 'lt', 'gt', 'le', ''];
const SHIFTS = ['lsl', 'lsr', 'asr', 'ror'];

export const VARIANT_SUFFIXES: Readonly<Record<number, string>> = {
  [ArmVariant.Got]: '(GOT_PREL)',
  [ArmVariant.TlsRequest]: '(TLSGD)',
  [ArmVariant.GotThreadOffset]: '(GOTTPOFF)',
  [ArmVariant.ThreadOffset]: '(TPOFF)',
  [ArmVariant.ExceptionType]: '(target2)',
};

export function coreList(mask: number): string {
  const names = REGISTER_SPELLINGS.split(' ', ArmReg.PC + 1).slice(ArmReg.R0);
  return `{${names.filter((_, number) => (mask >> number) & 1).join(', ')}}`;
}

export function doubleList(first: number, count: number): string {
  return `{${Array.from({ length: count }, (_, i) => `d${first + i}`).join(', ')}}`;
}

export function createArmPrinter(): InstructionPrinter {
  const registers = REGISTER_SPELLINGS.split(' ');
  const register = (inst: McInst, at: number): string => registers[inst.values[at]];
  const shifted = (inst: McInst, at: number): string => {
    const shift = inst.values[at + 1];
    return shift === 0 ? register(inst, at) : `${register(inst, at)}, ${SHIFTS[shift & 3]} #${shift >> 2}`;
  };
  const offsetAddress: OperandPrinter = (inst, at) =>
    `[${register(inst, at)}${inst.values[at + 1] === 0 ? '' : `, #${inst.values[at + 1]}`}]`;
  const field: OperandPrinter = (inst, at) => `#${inst.values[at]}, #${inst.values[at + 1]}`;

  const printers: Record<PrintMethod, OperandPrinter> = {
    register,
    condition: (inst, at) => CONDITIONS[inst.values[at]],
    immediate: (inst, at, names) => (inst.kinds[at] === McOperandKind.Imm ? `#${inst.values[at]}` : half(inst, at, names)),
    modified: (inst, at) => `#${inst.values[at] >>> 0}`,
    float: (inst, at) => `#${decodeFloat(inst.values[at]).toExponential(6)}`,
    shifted,
    shiftedByRegister: (inst, at) => `${register(inst, at)}, ${SHIFTS[inst.values[at + 2]]} ${register(inst, at + 1)}`,
    extractedField: field,
    insertedField: field,
    address12: offsetAddress,
    address8: offsetAddress,
    floatAddress: offsetAddress,
    indexed: (inst, at) => `[${register(inst, at)}, ${shifted(inst, at + 1)}]`,
    coreList: (inst, at) => coreList(inst.values[at]),
    doubleList: (inst, at) => doubleList(inst.values[at] - ArmReg.D0, inst.values[at + 1]),
    jumpTarget: reference,
    callTarget: reference,
    word: (inst, at, names) => (inst.kinds[at] === McOperandKind.Imm ? `${inst.values[at] >>> 0}` : reference(inst, at, names)),
  };
  return new TablePrinter(
    UNIFIED_SYNTAX,
    PRINT_METHODS.map((method) => printers[method]),
  );
}

function reference(inst: McInst, at: number, names: Names): string {
  return withAddend(referenceName(inst, at, names) + (VARIANT_SUFFIXES[inst.variants[at]] ?? ''), inst.extras[at]);
}

function half(inst: McInst, at: number, names: Names): string {
  const variant = inst.variants[at];
  const part = variant === ArmVariant.Lower || variant === ArmVariant.RelativeLower ? 'lower16' : 'upper16';
  return `#:${part}:(${reference(inst, at, names)}${variant >= ArmVariant.RelativeLower ? '-.' : ''})`;
}
