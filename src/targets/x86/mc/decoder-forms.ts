/** Indexes the encoder's rows by their opcode bytes. A row gives a form for each way in which the processor accepts it. */
import type { MatchRow } from '../../../mc/assembler/matcher.ts';
import { FIRST_TARGET_OPCODE } from '../../../mc/instructions.ts';
import { ENCODINGS } from '../generated/encodings.ts';
import { Feature } from '../generated/features.ts';
import { X86 } from '../generated/instructions.ts';
import { ATT_MATCHES } from '../generated/matches.ts';
import { Immediate, OpcodeBits, OperandBits, Row, ShortBits } from './encoding.ts';

export interface Form {
  readonly opcode: number;
  /** As the `Opcode` and `Operands` words of a row. */
  readonly bits: number;
  readonly layout: number;
  /** With `None`, an immediate operand is 1. */
  readonly immediate: Immediate;
  /** The operands in reg and r/m have changed places. */
  readonly isReversed: boolean;
}

/** The opcodes that store what these load. */
const VECTOR_STORES: Readonly<Record<number, number>> = { 16: 0x11, 40: 0x29, 111: 0x7f };

export function formKey(isVex: boolean, map: number, byte: number): number {
  return (isVex ? OpcodeBits.Vex : 0) | (map << OpcodeBits.MapShift) | byte;
}

/** Those that assembly can spell in this mode. One with a prefix in its mnemonic is decoded as the two apart. */
function writtenOpcodes(is64Bit: boolean): number[] {
  const lines = ATT_MATCHES.split('\n').filter((line) => !line.includes(' '));
  const rows = lines.flatMap((line): MatchRow[] => JSON.parse(line.slice(line.indexOf('\t'))));
  const opcodes = rows.filter((row) => !row.slice(3).includes(is64Bit ? ~Feature.Mode64 : Feature.Mode64)).map(([opcode]) => opcode);
  return [...new Set(opcodes)].sort((a, b) => a - b);
}

export function indexForms(is64Bit: boolean): Map<number, Form[]> {
  const index = new Map<number, Form[]>();
  for (const opcode of writtenOpcodes(is64Bit)) {
    for (const form of formsOf(opcode, is64Bit)) {
      const first = form.bits & (OpcodeBits.Vex | OpcodeBits.Map | 0xff);
      const count = form.bits & OpcodeBits.AddsCondition ? 16 : form.bits & OpcodeBits.AddsRegister ? 8 : 1;
      for (let key = first; key < first + count; key++) index.set(key, [...(index.get(key) ?? []), form]);
    }
  }
  return index;
}

function formsOf(opcode: number, is64Bit: boolean): Form[] {
  const row = (opcode - FIRST_TARGET_OPCODE) * Row.Length;
  const [bits, layout, shortForms] = ENCODINGS.subarray(row, row + Row.Length);
  const immediate: Immediate = layout >> OperandBits.ImmediateKind;
  const own = { opcode, bits, layout, immediate: immediate === Immediate.Branch ? Immediate.Byte : immediate, isReversed: false };
  const forms: Form[] = [own];
  const add = (byte: number, flipped: number, change: Partial<Form> = {}): void => {
    if (byte) forms.push({ ...own, bits: ((bits & ~0xff) | byte) ^ flipped, ...change });
  };
  const short = (shift: ShortBits): number => (shortForms >> shift) & 0xff;
  const inOpcode = OpcodeBits.HasModRm | OpcodeBits.AddsRegister;
  const byte = bits & 0xff;
  const map = (bits & OpcodeBits.Map) >> OpcodeBits.MapShift;

  add(short(ShortBits.ByteImmediate), 0, { immediate: Immediate.Byte });
  add(short(ShortBits.Accumulator), OpcodeBits.HasModRm);
  if (immediate !== Immediate.None) add(short(ShortBits.ByOne), 0, { immediate: Immediate.None });
  else if (!is64Bit) add(short(ShortBits.ByOne), inOpcode);
  if (opcode === X86.JMP) add(0xe9, 0, { immediate: Immediate.Long });
  if (opcode === X86.JCC) add(0x80, 1 << OpcodeBits.MapShift, { immediate: Immediate.Long });
  if (bits & OpcodeBits.HasModRm && !(bits & OpcodeBits.Memory)) {
    if (map === 0 && (byte < 0x40 || byte === 0x88 || byte === 0x89)) add(byte | 2, 0, { isReversed: true });
    if (map === 0 && byte === 0x87) add(0x90, inOpcode);
    if (map === 1) add(VECTOR_STORES[byte] ?? 0, 0, { isReversed: true });
  }
  return forms;
}
