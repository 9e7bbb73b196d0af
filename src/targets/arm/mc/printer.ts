/** Prints operands in the unified syntax. */
import type { InstructionPrinter, Names } from '../../../mc/backend.ts';
import { type McInst, McOperandKind } from '../../../mc/inst.ts';
import { type OperandPrinter, printingNumber, referenceName, remembering, TablePrinter, withAddend } from '../../../mc/printer.ts';
import { times } from '../../../support/arrays.ts';
import { CONDITION_NAMES } from '../../common/arm/conditions.ts';
import { decodeFloat, SHIFTS } from '../../common/arm/operands.ts';
import { Arm } from '../generated/instructions.ts';
import { ArmReg } from '../generated/registers.ts';
import { PRINT_METHODS, type PrintMethod, REGISTER_SPELLINGS, UNIFIED_SYNTAX } from '../generated/syntax.ts';
import { MINUS_ZERO, Shift, SUBTRACTS } from './immediates.ts';
import { ArmVariant } from './relocations.ts';

const LAST_NAMES = ['sp', 'lr', 'pc'];

export const VARIANT_SUFFIXES: Readonly<Record<number, string>> = {
  [ArmVariant.Got]: '(GOT_PREL)',
  [ArmVariant.TlsRequest]: '(TLSGD)',
  [ArmVariant.GotThreadOffset]: '(GOTTPOFF)',
  [ArmVariant.ThreadOffset]: '(TPOFF)',
  [ArmVariant.ExceptionType]: '(target2)',
};

export function coreList(mask: number): string {
  let text = '';
  for (let number = 0; number < 16; number++) if ((mask >> number) & 1) text += `, ${number < 13 ? `r${number}` : LAST_NAMES[number - 13]}`;
  return `{${text.slice(2)}}`;
}

export function floatList(letter: string, first: number, count: number): string {
  return `{${times(count, (i) => letter + (first + i)).join(', ')}}`;
}

/** The text of the second part of a shifted register. */
function shiftText(shift: number): string {
  if (shift === 0) return '';
  return shift === Shift.ROR ? ', rrx' : `, ${SHIFTS[shift & 3]} #${shift >> 2 || 32}`;
}

export function createArmPrinter(): InstructionPrinter {
  const { printers } = operandPrinters(String);
  return new TablePrinter(
    UNIFIED_SYNTAX,
    PRINT_METHODS.map((method) => printers[method]),
  );
}

export interface ArmPrinters {
  readonly printers: Record<PrintMethod, OperandPrinter>;
  /** What follows the base of an address, with its comma. */
  readonly offset: OperandPrinter;
  readonly index: OperandPrinter;
}

/** `digits` spells the numbers that a dump shows in hexadecimal. */
export function operandPrinters(digits: (value: number) => string): ArmPrinters {
  const registers = REGISTER_SPELLINGS.split(' ');
  const conditions = CONDITION_NAMES.replace('al', '').split(' ');
  const register = (inst: McInst, at: number): string => registers[inst.values[at]];
  const offset: OperandPrinter = ({ values }, at) => (values[at + 1] === MINUS_ZERO ? `, #-${digits(0)}` : `, #${digits(values[at + 1])}`);
  const index: OperandPrinter = (inst, at) =>
    `, ${inst.values[at + 2] & SUBTRACTS ? '-' : ''}${register(inst, at + 1)}${shiftText(inst.values[at + 2] & ~SUBTRACTS)}`;

  const printers: Record<PrintMethod, OperandPrinter> = {
    register,
    condition: (inst, at) => conditions[inst.values[at]],
    immediate: (inst, at, names) => (inst.kinds[at] === McOperandKind.Imm ? `#${digits(inst.values[at])}` : half(inst, at, names)),
    amount: printingNumber((bits) => `#${bits}`),
    // A move to the program counter gives an address.
    modified: ({ opcode, values }, at) =>
      `#${values[0] === ArmReg.PC && (opcode === Arm.MOVri || opcode === Arm.MOVSri) ? values[at] >>> 0 : values[at]}`,
    float: printingNumber((bits) => `#${decodeFloat(bits).toExponential(6).replace(/\d$/, '0$&')}`),
    shifted: (inst, at) => register(inst, at) + shiftText(inst.values[at + 1]),
    shiftedByRegister: (inst, at) => `${register(inst, at)}, ${SHIFTS[inst.values[at + 2]]} ${register(inst, at + 1)}`,
    extractedField: ({ values }, at) => `#${digits(values[at])}, #${digits(values[at + 1])}`,
    insertedField: ({ values }, at) => `#${values[at]}, #${values[at + 1]}`,
    offset: (inst, at, names) => `[${register(inst, at)}${inst.values[at + 1] === 0 ? '' : offset(inst, at, names)}]`,
    indexed: (inst, at, names) => `[${register(inst, at)}${index(inst, at, names)}]`,
    coreList: remembering(coreList),
    doubleList: (inst, at) => floatList('d', inst.values[at] - ArmReg.D0, inst.values[at + 1]),
    target: (inst, at, names) => (inst.kinds[at] === McOperandKind.Imm ? `#${inst.values[at]}` : reference(inst, at, names)),
    word: (inst, at, names) => (inst.kinds[at] === McOperandKind.Imm ? `${inst.values[at] >>> 0}` : reference(inst, at, names)),
  };
  return { printers, offset, index };
}

function reference(inst: McInst, at: number, names: Names): string {
  return withAddend(referenceName(inst, at, names) + (VARIANT_SUFFIXES[inst.variants[at]] ?? ''), inst.extras[at]);
}

function half(inst: McInst, at: number, names: Names): string {
  const variant = inst.variants[at];
  const part = variant === ArmVariant.Lower || variant === ArmVariant.RelativeLower ? 'lower16' : 'upper16';
  return `#:${part}:(${reference(inst, at, names)}${variant >= ArmVariant.RelativeLower ? '-.' : ''})`;
}
