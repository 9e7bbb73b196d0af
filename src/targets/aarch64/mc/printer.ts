/** Prints AArch64's operands. */
import type { InstructionPrinter, Names } from '../../../mc/backend.ts';
import { type McInst, McOperandKind } from '../../../mc/inst.ts';
import { type OperandPrinter, referenceName, TablePrinter, withAddend } from '../../../mc/printer.ts';
import { A64Reg, REGISTER_TABLES } from '../generated/registers.ts';
import { A64_SYNTAX, PRINT_METHODS, type PrintMethod, REGISTER_SPELLINGS } from '../generated/syntax.ts';
import { decodeFloatImmediate, decodeLogicalImmediate, Extend, Index } from './operands.ts';
import { A64Variant } from './relocations.ts';

const CONDITIONS = 'eq ne hs lo mi pl vs vc hi ls ge lt gt le al nv';
const SHIFTS = ['lsl', 'lsr', 'asr', 'ror'];
const BARRIERS = '#0 oshld oshst osh #4 nshld nshst nsh #8 ishld ishst ish #12 ld st sy';
const SYSTEM_REGISTERS: Readonly<Record<number, string>> = { 55824: 'NZCV', 55840: 'FPCR', 55841: 'FPSR', 56962: 'TPIDR_EL0' };
/** By variant. */
const PAGE_PREFIXES = ['', ':got:', ':gottprel:', ':tlsdesc:'];
const OFFSET_PREFIXES = [':lo12:', ':got_lo12:', ':gottprel_lo12:', ':tlsdesc_lo12:', ':tprel_hi12:', ':tprel_lo12_nc:'];
const MACH_O_SUFFIXES = ['@PAGE', '@GOTPAGE', '', '@TLVPPAGE'];

export function createPrinter(isMachO: boolean): InstructionPrinter {
  const registers = REGISTER_SPELLINGS.split(' ');
  const conditions = CONDITIONS.split(' ');
  const barriers = BARRIERS.split(' ');
  const [page, pageOffset] = isMachO ? [withSuffix(''), withSuffix('OFF')] : [withPrefix(PAGE_PREFIXES), withPrefix(OFFSET_PREFIXES)];
  const printers: Record<PrintMethod, OperandPrinter> = {
    register: number((reg) => registers[reg]),
    vector: number((reg) => `v${REGISTER_TABLES.encodings[reg]}`),
    condition: number((code) => conditions[code]),
    immediate: number((value) => `#${value}`),
    lane: number((index) => `[${index}]`),
    shift: number((shift) => (shift === 0 ? '' : `, ${SHIFTS[shift >> 6]} #${shift & 63}`)),
    logicalImmediate32: number((fields) => `#0x${decodeLogicalImmediate(fields, 32).toString(16)}`),
    logicalImmediate64: number((fields) => `#0x${decodeLogicalImmediate(fields, 64).toString(16)}`),
    floatImmediate: number((fields) => `#${decodeFloatImmediate(fields).toFixed(8)}`),
    byteMask: number((mask) => `#0x${mask.toString(2).replaceAll('0', '00').replaceAll('1', 'ff')}`),
    barrier: number((option) => barriers[option]),
    prefetch: number(prefetchOperation),
    systemRegister: number(systemRegister),
    extend,
    arithmeticImmediate: (inst, at, names) => arithmeticImmediate(inst, at, names, pageOffset),
    offset: (inst, at, names) => offset(inst, at, names, pageOffset),
    target: (inst, at, names) => (inst.kinds[at] === McOperandKind.Imm ? `#${inst.values[at]}` : reference(inst, at, names)),
    page: (inst, at, names) => (inst.kinds[at] === McOperandKind.Imm ? `#${inst.values[at] * 4096}` : page(inst, at, names)),
    index0: index(0),
    index1: index(1),
    index2: index(2),
    index3: index(3),
    index4: index(4),
  };
  return new TablePrinter(
    A64_SYNTAX,
    PRINT_METHODS.map((method) => printers[method]),
  );
}

function number(print: (value: number) => string): OperandPrinter {
  return (inst, at) => print(inst.values[at]);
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

function offset(inst: McInst, at: number, names: Names, pageOffset: OperandPrinter): string {
  if (inst.kinds[at] !== McOperandKind.Imm) return `, ${pageOffset(inst, at, names)}`;
  return inst.values[at] === 0 ? '' : `, #${inst.values[at]}`;
}

function arithmeticImmediate(inst: McInst, at: number, names: Names, pageOffset: OperandPrinter): string {
  const value = inst.values[at];
  if (inst.kinds[at] === McOperandKind.Imm) return value < 1 << 12 ? `#${value}` : `#${value >> 12}, lsl #12`;
  return pageOffset(inst, at, names) + (inst.variants[at] === A64Variant.ThreadOffsetHigh ? ', lsl #12' : '');
}

function extend({ values }: McInst, at: number): string {
  const operation = values[at];
  return `, ${operation & Extend.Signed ? 's' : 'u'}xt${'bhwx'[(operation >> 3) & 3]}${operation & 7 ? ` #${operation & 7}` : ''}`;
}

function index(logBytes: number): OperandPrinter {
  return ({ values }, at) => {
    const isWhole = values[at - 1] >= A64Reg.X0;
    const name = values[at] & Index.Signed ? (isWhole ? 'sxtx' : 'sxtw') : isWhole ? 'lsl' : 'uxtw';
    if (values[at] & Index.Scaled) return `, ${name} #${logBytes}`;
    return name === 'lsl' ? '' : `, ${name}`;
  };
}

function prefetchOperation(fields: number): string {
  const level = (fields >> 1) & 3;
  return fields >= 24 || level === 3 ? `#${fields}` : `${['pld', 'pli', 'pst'][fields >> 3]}l${level + 1}${fields & 1 ? 'strm' : 'keep'}`;
}

function systemRegister(fields: number): string {
  return SYSTEM_REGISTERS[fields] ?? `S${fields >> 14}_${(fields >> 11) & 7}_C${(fields >> 7) & 15}_C${(fields >> 3) & 15}_${fields & 7}`;
}
