/** All of Arm's instructions as words and text: the decoders of their operands, and the printers that the compiler lacks. */
import { decodingIf, decodingNumber, type OperandDecoder, TableDecoder } from '../../../mc/decoder.ts';
import { type OperandEncoder, TableEncoder } from '../../../mc/encoder.ts';
import { Forms } from '../../../mc/forms.ts';
import { FIRST_TARGET_OPCODE } from '../../../mc/instructions.ts';
import { type OperandPrinter, printingNumber } from '../../../mc/printer.ts';
import { NO_REG, type Reg } from '../../../mc/registers.ts';
import { hex } from '../../../support/hex.ts';
import { BARRIER_NAMES } from '../../common/arm/operands.ts';
import { inOrder, leadsTo, type Remarks, type WordSet } from '../../common/arm/word-set.ts';
import { ENCODER_METHODS, ENCODING_TABLES, type EncoderMethod } from '../generated/all-encodings.ts';
import { DECODER_METHODS, type DecoderMethod, formTables } from '../generated/all-forms.ts';
import { PRINT_METHODS, type PrintMethod, UNIFIED_SYNTAX } from '../generated/all-syntax.ts';
import { ArmReg, REGISTER_TABLES } from '../generated/registers.ts';
import { core, double, single } from '../registers.ts';
import { encodeModified, MINUS_ZERO, SUBTRACTS } from './immediates.ts';
import { ADDS_OFFSET, OPERAND_ENCODERS, PC_AHEAD } from './operands.ts';
import { floatList, operandPrinters } from './printer.ts';

/** The bytes of a status register, from the top; and the names of the top two in the program's own. */
export const STATUS_BYTES = 'fsxc';
export const APSR_NAMES = ['', 'APSR_g', 'APSR_nzcvq', 'APSR_nzcvqg'];
export const SAVED_STATUS = 16;
export const INTERRUPTS = 'aif';

export function armWordSet(): WordSet {
  const forms = new Forms(formTables(), ENCODING_TABLES, REGISTER_TABLES);
  const encoders: Record<EncoderMethod, OperandEncoder> = {
    ...OPERAND_ENCODERS,
    thumbTarget: OPERAND_ENCODERS.callTarget,
    lessOne: ({ values }, index) => values[index] - 1,
    fraction16: ({ values }, index) => 16 - values[index],
    fraction32: ({ values }, index) => 32 - values[index],
    singleList({ values }, index) {
      const first = values[index] - ArmReg.S0;
      return ((first & 1) << 12) | ((first >> 1) << 8) | values[index + 1];
    },
  };
  return {
    commentMarker: '@',
    forms,
    syntax: UNIFIED_SYNTAX,
    encoder: new TableEncoder(ENCODING_TABLES, REGISTER_TABLES.encodings, inOrder(ENCODER_METHODS, encoders)),
    decoder: new TableDecoder(forms, inOrder(DECODER_METHODS, operandDecoders())),
    printers: (remarks, isDump) => inOrder(PRINT_METHODS, { ...allPrinters(String), ...(isDump && dumpPrinters(remarks, forms)) }),
  };
}

export function decodeModified(bits: number): number {
  const rotation = (bits >> 8) * 2;
  return ((bits & 255) >>> rotation) | ((bits & 255) << -rotation);
}

function offsetAddress(step: number): OperandDecoder {
  return (bits, inst) => {
    const size = (bits & 0xfff) * step;
    inst.reg(core(bits >> 13)).imm(bits & ADDS_OFFSET ? size : -size || MINUS_ZERO);
    return true;
  };
}

/** As with other disassemblers, a count that the architecture does not allow becomes the nearest that it does. */
function listCount(first: number, count: number, most: number): number {
  return Math.max(Math.min(count, most, 32 - first), 1);
}

function operandDecoders(): Record<DecoderMethod, OperandDecoder> {
  return {
    modified(bits, inst) {
      const value = decodeModified(bits);
      inst.imm(value);
      return encodeModified(value) === bits;
    },
    shifted(bits, inst) {
      inst.reg(core(bits & 15)).imm(bits >> 5);
      return true;
    },
    shiftedByRegister(bits, inst) {
      inst
        .reg(core(bits & 15))
        .reg(core(bits >> 8))
        .imm((bits >> 5) & 3);
      return true;
    },
    extractedField(bits, inst) {
      inst.imm(bits & 31).imm((bits >> 5) + 1);
      return true;
    },
    insertedField(bits, inst) {
      const lowest = Math.min(bits & 31, bits >> 5);
      inst.imm(lowest).imm((bits >> 5) - lowest + 1);
      return true;
    },
    address12: offsetAddress(1),
    address8: offsetAddress(1),
    floatAddress: offsetAddress(4),
    indexed(bits, inst) {
      inst
        .reg(core(bits >> 13))
        .reg(core(bits & 15))
        .imm(((bits >> 5) & 255) ^ SUBTRACTS);
      return true;
    },
    longCoreList: decodingIf((mask) => (mask & (mask - 1)) !== 0),
    doubleList(bits, inst) {
      inst.reg(double(bits >> 8)).imm(listCount(bits >> 8, (bits & 255) >> 1, 16));
      return true;
    },
    singleList(bits, inst) {
      const first = ((bits >> 7) & 30) | (bits >> 12);
      inst.reg(single(first)).imm(listCount(first, bits & 255, 32));
      return true;
    },
    nextRegister(_, inst, { registers }) {
      const next = registers[REGISTER_TABLES.encodings[inst.values[inst.count - 1]] + 1] ?? NO_REG;
      inst.reg(next);
      return next !== NO_REG;
    },
    sameRegister(_, inst) {
      inst.reg(inst.values[inst.count - 1] as Reg);
      return true;
    },
    rightShift: decodingNumber((bits) => bits || 32),
    lessOne: decodingNumber((bits) => bits + 1),
    fraction16: decodingNumber((bits) => (bits <= 16 ? 16 - bits : Number.NaN)),
    fraction32: decodingNumber((bits) => 32 - bits),
    coprocessor: decodingIf((number) => number !== 10 && number !== 11),
    statusFields: decodingIf((fields) => fields !== 0),
  };
}

/** The letters whose bits are set. The first has the highest. */
function lettersOf(bits: number, letters: string): string {
  return [...letters].filter((_, at) => (bits >> (letters.length - 1 - at)) & 1).join('');
}

function statusFields(fields: number): string {
  if ((fields & (SAVED_STATUS | 3)) === 0) return APSR_NAMES[fields >> 2];
  return `${fields & SAVED_STATUS ? 'SPSR' : 'CPSR'}${fields & 15 ? '_' : ''}${lettersOf(fields, STATUS_BYTES)}`;
}

function allPrinters(digits: (value: number) => string): Record<PrintMethod, OperandPrinter> {
  const { printers, offset, index } = operandPrinters(digits);
  const { register } = printers;
  // Those for loads came with a later architecture.
  const barriers = BARRIER_NAMES.split(' ').map((name, option) => (option & 2 ? name : `#${hex(option)}`));
  const before =
    (rest: OperandPrinter): OperandPrinter =>
    (inst, at, names) =>
      `[${register(inst, at, names)}${rest(inst, at, names)}]!`;
  const after =
    (rest: OperandPrinter): OperandPrinter =>
    (inst, at, names) =>
      `[${register(inst, at, names)}]${rest(inst, at, names)}`;
  return {
    ...printers,
    offsetBefore: before(offset),
    offsetAfter: after(offset),
    indexedBefore: before(index),
    indexedAfter: after(index),
    rotated: printingNumber((bits) => `#${bits & 255}, #${(bits >> 8) * 2}`),
    unsigned: printingNumber((value) => `#${value >>> 0}`),
    rotation: printingNumber((bits) => (bits === 0 ? '' : `, ror #${bits}`)),
    leftShift: printingNumber((bits) => (bits === 0 ? '' : `, lsl #${bits}`)),
    singleList: ({ values }, at) => floatList('s', values[at] - ArmReg.S0, values[at + 1]),
    lane: printingNumber((lane) => `[${lane}]`),
    barrier: printingNumber((option) => barriers[option]),
    instructionBarrier: printingNumber((option) => (option === 15 ? 'sy' : `#${hex(option)}`)),
    interrupts: printingNumber((flags) => lettersOf(flags, INTERRUPTS) || 'none'),
    statusFields: printingNumber(statusFields),
    coprocessor: printingNumber((number) => `p${number}`),
    control: printingNumber((number) => `c${number}`),
    option: printingNumber((option) => `{${option}}`),
    registerOrFlags: (inst, at, names) => (inst.values[at] === ArmReg.PC ? 'apsr_nzcv' : register(inst, at, names)),
  };
}

/** What a dump shows otherwise: where a branch or a load leads, and some numbers in hexadecimal. */
function dumpPrinters(remarks: Remarks, forms: Forms): Partial<Record<PrintMethod, OperandPrinter>> {
  const [decimal, hexadecimal] = [allPrinters(String), allPrinters(hex)];
  const fromHere = (distance: number): number => (remarks.address + PC_AHEAD + distance) >>> 0;
  const byReach =
    (method: 'offset' | 'offsetBefore'): OperandPrinter =>
    (inst, at, names) => {
      const { values } = inst;
      if (method === 'offset' && values[at] === ArmReg.PC) remarks.target = fromHere(values[at + 1] === MINUS_ZERO ? 0 : values[at + 1]);
      const isLong = forms.at(inst.opcode - FIRST_TARGET_OPCODE).operands.some(({ type }) => type.reference === 'address12');
      return (isLong ? hexadecimal : decimal)[method](inst, at, names);
    };
  return {
    immediate: hexadecimal.immediate,
    extractedField: hexadecimal.extractedField,
    offset: byReach('offset'),
    offsetBefore: byReach('offsetBefore'),
    target: printingNumber((distance) => {
      remarks.comment = `imm = #${hex(distance)}`;
      return leadsTo(remarks, fromHere(distance));
    }),
  };
}
