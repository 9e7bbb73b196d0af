/** Prints AArch64's operands. */
import type { InstructionPrinter, Names } from '../../../mc/backend.ts';
import { type McInst, McOperandKind } from '../../../mc/inst.ts';
import { type OperandPrinter, printingNumber, referenceName, remembering, TablePrinter, withAddend } from '../../../mc/printer.ts';
import { CONDITION_NAMES } from '../../common/arm/conditions.ts';
import { BARRIER_NAMES, decodeFloat, SHIFTS } from '../../common/arm/operands.ts';
import { A64Reg, REGISTER_TABLES } from '../generated/registers.ts';
import { A64_SYNTAX, PRINT_METHODS, type PrintMethod, REGISTER_SPELLINGS } from '../generated/syntax.ts';
import { decodeLogicalImmediate, Extend, Index } from './operands.ts';
import { A64Variant } from './relocations.ts';

const SYSTEM_REGISTERS: Readonly<Record<number, string>> = { 55824: 'NZCV', 55840: 'FPCR', 55841: 'FPSR', 56962: 'TPIDR_EL0' };
/** By variant. */
const PAGE_PREFIXES = ['', ':got:', ':gottprel:', ':tlsdesc:'];
const OFFSET_PREFIXES = [':lo12:', ':got_lo12:', ':gottprel_lo12:', ':tlsdesc_lo12:', ':tprel_hi12:', ':tprel_lo12_nc:'];
const MACH_O_SUFFIXES = ['@PAGE', '@GOTPAGE', '', '@TLVPPAGE'];

type Digits = (value: number) => string;

export function createPrinter(isMachO: boolean): InstructionPrinter {
  const printers = operandPrinters(isMachO, String);
  return new TablePrinter(
    A64_SYNTAX,
    PRINT_METHODS.map((method) => printers[method]),
  );
}

/** `digits` spells the numbers that a dump shows in hexadecimal. */
export function operandPrinters(isMachO: boolean, digits: Digits): Record<PrintMethod, OperandPrinter> {
  const registers = REGISTER_SPELLINGS.split(' ');
  const conditions = CONDITION_NAMES.split(' ');
  const barriers = BARRIER_NAMES.split(' ');
  const [page, pageOffset] = isMachO ? [withSuffix(''), withSuffix('OFF')] : [withPrefix(PAGE_PREFIXES), withPrefix(OFFSET_PREFIXES)];
  const systemRegister = printingNumber((fields) => SYSTEM_REGISTERS[fields] ?? unnamedRegister(fields));
  return {
    register: (inst, at) => registers[inst.values[at]],
    vector: remembering((reg) => `v${REGISTER_TABLES.encodings[reg]}`),
    condition: printingNumber((code) => conditions[code]),
    immediate: printingNumber((value) => `#${digits(value)}`),
    decimal: printingNumber((value) => `#${value}`),
    hexadecimal: printingNumber((value) => (value === 0 ? '#0' : `#0x${value.toString(16)}`)),
    lane: printingNumber((index) => `[${index}]`),
    shift: remembering((shift) => (shift === 0 ? '' : `, ${SHIFTS[shift >> 6]} #${shift & 63}`)),
    logicalImmediate32: remembering((fields) => `#0x${decodeLogicalImmediate(fields, 32).toString(16)}`),
    logicalImmediate64: remembering((fields) => `#0x${decodeLogicalImmediate(fields, 64).toString(16)}`),
    floatImmediate: printingNumber((fields) => `#${decodeFloat(fields).toFixed(8)}`),
    byteMask: printingNumber(byteMask),
    barrier: printingNumber((option) => barriers[option]),
    prefetch: printingNumber((fields) => prefetchName(fields) ?? `#${digits(fields)}`),
    readRegister: systemRegister,
    writtenRegister: systemRegister,
    extend,
    arithmeticImmediate: (inst, at, names) => arithmeticImmediate(inst, at, names, pageOffset, digits),
    offset(inst, at, names) {
      if (inst.kinds[at] !== McOperandKind.Imm) return `, ${pageOffset(inst, at, names)}`;
      return inst.values[at] === 0 ? '' : `, #${digits(inst.values[at])}`;
    },
    target: (inst, at, names) => (inst.kinds[at] === McOperandKind.Imm ? `#${inst.values[at]}` : reference(inst, at, names)),
    page: (inst, at, names) => (inst.kinds[at] === McOperandKind.Imm ? `#${inst.values[at] * 4096}` : page(inst, at, names)),
    index0: index(0),
    index1: index(1),
    index2: index(2),
    index3: index(3),
    index4: index(4),
  };
}

function reference(inst: McInst, at: number, names: Names): string {
  return withAddend(referenceName(inst, at, names), inst.extras[at]);
}

function withPrefix(prefixes: readonly string[]): OperandPrinter {
  return (inst, at, names) => prefixes[inst.variants[at]] + reference(inst, at, names);
}

function withSuffix(ending: string): OperandPrinter {
  return (inst, at, names) => withAddend(referenceName(inst, at, names) + MACH_O_SUFFIXES[inst.variants[at]] + ending, inst.extras[at]);
}

function arithmeticImmediate(inst: McInst, at: number, names: Names, pageOffset: OperandPrinter, digits: Digits): string {
  const value = inst.values[at];
  if (inst.kinds[at] === McOperandKind.Imm) return value < 1 << 12 ? `#${digits(value)}` : `#${digits((value >> 12) & 0xfff)}, lsl #12`;
  return pageOffset(inst, at, names) + (inst.variants[at] === A64Variant.ThreadOffsetHigh ? ', lsl #12' : '');
}

function byteMask(mask: number): string {
  return `#${mask === 0 ? '00' : '0x'}${mask.toString(2).replaceAll('0', '00').replaceAll('1', 'ff').padStart(14, '0')}`;
}

/** The extension that is written as a shift, because the stack pointer is among the `count` registers that the operands start with. */
export function neutralExtension({ values }: McInst, count: number): Extend | undefined {
  if (values[0] === A64Reg.SP || values[count - 2] === A64Reg.SP) return Extend.Double;
  return values[0] === A64Reg.WSP || values[count - 2] === A64Reg.WSP ? Extend.Word : undefined;
}

function extend(inst: McInst, at: number): string {
  const operation = inst.values[at];
  const amount = operation & 7;
  if (operation - amount === neutralExtension(inst, at)) return amount === 0 ? '' : `, lsl #${amount}`;
  return `, ${operation & Extend.Signed ? 's' : 'u'}xt${'bhwx'[(operation >> 3) & 3]}${amount ? ` #${amount}` : ''}`;
}

function index(logBytes: number): OperandPrinter {
  return ({ values }, at) => {
    const isWhole = values[at - 1] >= A64Reg.X0;
    const name = values[at] & Index.Signed ? (isWhole ? 'sxtx' : 'sxtw') : isWhole ? 'lsl' : 'uxtw';
    if (values[at] & Index.Scaled) return `, ${name} #${logBytes}`;
    return name === 'lsl' ? '' : `, ${name}`;
  };
}

export function prefetchName(fields: number): string | undefined {
  const level = (fields >> 1) & 3;
  return fields >= 24 || level === 3 ? undefined : `${['pld', 'pli', 'pst'][fields >> 3]}l${level + 1}${fields & 1 ? 'strm' : 'keep'}`;
}

export function unnamedRegister(fields: number): string {
  return `S${fields >> 14}_${(fields >> 11) & 7}_C${(fields >> 7) & 15}_C${(fields >> 3) & 15}_${fields & 7}`;
}
