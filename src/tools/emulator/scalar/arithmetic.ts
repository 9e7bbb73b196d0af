/** The scalar unit's arithmetic, logic and comparisons. */
import { bitCount } from '../../../support/math.ts';
import { Code } from '../../../targets/amdgpu/mc/codes.ts';
import { Field, type GpuInst } from '../../../targets/amdgpu/mc/inst.ts';
import {
  bitFieldMask,
  joinWords,
  leadingZeros,
  lowBits,
  multiplyHighSigned,
  multiplyHighUnsigned,
  reverseBits,
  trailingZeros,
  WORD,
  wordOf,
} from '../integers.ts';
import { relation, relationsOf } from '../vector/comparisons.ts';
import { packHalves } from '../vector/integer-operations.ts';
import type { Action } from '../wave.ts';
import { ScalarSource } from './source.ts';

/** What an instruction leaves in SCC. */
const enum Flag {
  Kept,
  NonZero,
  /** The exact result does not fit, unsigned. */
  Carry,
  /** The exact result does not fit, signed. */
  Overflow,
  /** The first source was chosen, and differs from the second. */
  OnlyFirst,
}

type WordFunction = (a: number, b: number, scc: number) => number;
type WideFunction = (a: bigint, b: bigint) => bigint | number;

/** These work on each word of a 64-bit value alone. */
const LOGIC: Record<string, WordFunction> = {
  mov: (a) => a,
  cselect: (a, b, scc) => (scc ? a : b),
  not: (a) => ~a,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  nand: (a, b) => ~(a & b),
  nor: (a, b) => ~(a | b),
  xnor: (a, b) => ~(a ^ b),
  andn1: (a, b) => ~a & b,
  andn2: (a, b) => a & ~b,
  orn1: (a, b) => ~a | b,
  orn2: (a, b) => a | ~b,
  wqm: (a) => (((a | (a >>> 1) | (a >>> 2) | (a >>> 3)) & 0x11111111) * 15) | 0,
};

function extractField(word: number, field: number, signed: boolean): number {
  const shifted = signed ? word >> field : word >>> field;
  const width = (field >>> 16) & 0x7f;
  return width >= 32 ? shifted : lowBits(shifted, width, signed);
}

const shiftAndAdd = (by: number): [WordFunction, Flag] => [(a, b) => (a >>> 0) * 2 ** by + (b >>> 0), Flag.Carry];

const WORD_OPERATIONS: Record<string, [WordFunction, Flag]> = {
  s_add_u32: shiftAndAdd(0),
  s_lshl1_add_u32: shiftAndAdd(1),
  s_lshl2_add_u32: shiftAndAdd(2),
  s_lshl3_add_u32: shiftAndAdd(3),
  s_lshl4_add_u32: shiftAndAdd(4),
  s_addc_u32: [(a, b, scc) => (a >>> 0) + (b >>> 0) + scc, Flag.Carry],
  s_sub_u32: [(a, b) => (a >>> 0) - (b >>> 0), Flag.Carry],
  s_subb_u32: [(a, b, scc) => (a >>> 0) - (b >>> 0) - scc, Flag.Carry],
  s_add_i32: [(a, b) => a + b, Flag.Overflow],
  s_sub_i32: [(a, b) => a - b, Flag.Overflow],
  s_mul_i32: [(a, b) => Math.imul(a, b), Flag.Kept],
  s_mul_hi_u32: [multiplyHighUnsigned, Flag.Kept],
  s_mul_hi_i32: [multiplyHighSigned, Flag.Kept],
  s_min_i32: [(a, b) => Math.min(a, b), Flag.OnlyFirst],
  s_min_u32: [(a, b) => Math.min(a >>> 0, b >>> 0), Flag.OnlyFirst],
  s_max_i32: [(a, b) => Math.max(a, b), Flag.OnlyFirst],
  s_max_u32: [(a, b) => Math.max(a >>> 0, b >>> 0), Flag.OnlyFirst],
  s_abs_i32: [(a) => Math.abs(a), Flag.NonZero],
  s_absdiff_i32: [(a, b) => Math.abs((a - b) | 0), Flag.NonZero],
  s_lshl_b32: [(a, b) => a << b, Flag.NonZero],
  s_lshr_b32: [(a, b) => a >>> b, Flag.NonZero],
  s_ashr_i32: [(a, b) => a >> b, Flag.NonZero],
  s_bfe_u32: [(a, b) => extractField(a, b, false), Flag.NonZero],
  s_bfe_i32: [(a, b) => extractField(a, b, true), Flag.NonZero],
  s_bfm_b32: [bitFieldMask, Flag.Kept],
  s_brev_b32: [reverseBits, Flag.Kept],
  s_bcnt0_i32_b32: [(a) => bitCount(~a), Flag.NonZero],
  s_bcnt1_i32_b32: [bitCount, Flag.NonZero],
  s_ff0_i32_b32: [(a) => trailingZeros(~a), Flag.Kept],
  s_ff1_i32_b32: [trailingZeros, Flag.Kept],
  s_flbit_i32_b32: [leadingZeros, Flag.Kept],
  s_flbit_i32: [(a) => leadingZeros(a ^ (a >> 31)), Flag.Kept],
  s_sext_i32_i8: [(a) => lowBits(a, 8, true), Flag.Kept],
  s_sext_i32_i16: [(a) => lowBits(a, 16, true), Flag.Kept],
  s_pack_ll_b32_b16: [packHalves, Flag.Kept],
  s_pack_lh_b32_b16: [(a, b) => packHalves(a, b >> 16), Flag.Kept],
  s_pack_hh_b32_b16: [(a, b) => packHalves(a >> 16, b >> 16), Flag.Kept],
  s_quadmask_b32: [(a) => Number(gatherQuads(joinWords(a, 0))), Flag.NonZero],
  // The second source of these is the result's old value.
  s_bitset0_b32: [(a, old) => old & ~(1 << a), Flag.Kept],
  s_bitset1_b32: [(a, old) => old | (1 << a), Flag.Kept],
  s_movk_i32: [(a) => a, Flag.Kept],
  s_cmovk_i32: [(a, old, scc) => (scc ? a : old), Flag.Kept],
  s_addk_i32: [(a, old) => a + old, Flag.Overflow],
  s_mulk_i32: [(a, old) => Math.imul(a, old), Flag.Kept],
};

const signed = (value: bigint): bigint => BigInt.asIntN(64, value);
const fieldWidth = (field: bigint): number => Number((field >> 16n) & 0x7fn);
const countOnes = (value: bigint): number => bitCount(wordOf(value, 0)) + bitCount(wordOf(value, 1));
const firstOne = (value: bigint): number => (signed(value) === 0n ? -1 : countOnes((value & -value) - 1n));
const zerosAbove = (value: bigint): number => (value === 0n ? -1 : 64 - value.toString(2).length);

/** The value whose bit `n` is what `bit` gives for `n`. */
function fromBits(count: number, bit: (n: bigint) => boolean): bigint {
  let value = 0n;
  for (let n = 0n; n < count; n++) if (bit(n)) value |= 1n << n;
  return value;
}

function gatherQuads(value: bigint): bigint {
  return fromBits(16, (n) => ((value >> (4n * n)) & 15n) !== 0n);
}

/** A result that is a number is one word. */
const WIDE_OPERATIONS: Record<string, [WideFunction, Flag]> = {
  s_lshl_b64: [(a, b) => a << (b & 63n), Flag.NonZero],
  s_lshr_b64: [(a, b) => a >> (b & 63n), Flag.NonZero],
  s_ashr_i64: [(a, b) => signed(a) >> (b & 63n), Flag.NonZero],
  s_bfe_u64: [(a, b) => BigInt.asUintN(fieldWidth(b), a >> (b & 63n)), Flag.NonZero],
  s_bfe_i64: [(a, b) => BigInt.asIntN(fieldWidth(b), signed(a) >> (b & 63n)), Flag.NonZero],
  s_bfm_b64: [(a, b) => ((1n << (a & 63n)) - 1n) << (b & 63n), Flag.Kept],
  s_brev_b64: [(a) => joinWords(reverseBits(wordOf(a, 1)), reverseBits(wordOf(a, 0))), Flag.Kept],
  s_bcnt0_i32_b64: [(a) => countOnes(~a), Flag.NonZero],
  s_bcnt1_i32_b64: [countOnes, Flag.NonZero],
  s_ff0_i32_b64: [(a) => firstOne(~a), Flag.Kept],
  s_ff1_i32_b64: [firstOne, Flag.Kept],
  s_flbit_i32_b64: [zerosAbove, Flag.Kept],
  s_flbit_i32_i64: [(a) => zerosAbove(signed(a) ^ (signed(a) >> 63n)), Flag.Kept],
  s_quadmask_b64: [gatherQuads, Flag.NonZero],
  s_bitreplicate_b64_b32: [(a) => fromBits(64, (n) => ((a >> (n / 2n)) & 1n) !== 0n), Flag.Kept],
  s_bitset0_b64: [(a, old) => old & ~(1n << (a & 63n)), Flag.Kept],
  s_bitset1_b64: [(a, old) => old | (1n << (a & 63n)), Flag.Kept],
};

function wordAction([compute, flag]: [WordFunction, Flag], result: number, first: ScalarSource, second: ScalarSource): Action {
  return (wave) => {
    const a = first.low(wave);
    const b = second.low(wave);
    const exact = compute(a, b, wave.scc);
    const word = exact | 0;
    wave.scalars[result] = word;
    if (flag === Flag.NonZero) wave.scc = word === 0 ? 0 : 1;
    else if (flag === Flag.Carry) wave.scc = exact < 0 || exact >= WORD ? 1 : 0;
    else if (flag === Flag.Overflow) wave.scc = exact === word ? 0 : 1;
    else if (flag === Flag.OnlyFirst) wave.scc = word === b ? 0 : 1;
  };
}

function wideAction([compute, flag]: [WideFunction, Flag], result: number, first: ScalarSource, second: ScalarSource): Action {
  return (wave) => {
    const value = compute(joinWords(first.low(wave), first.high(wave)), joinWords(second.low(wave), second.high(wave)));
    if (typeof value === 'number') wave.scalars[result] = value;
    else wave.setPair(result, wordOf(value, 0), wordOf(value, 1));
    if (flag === Flag.NonZero) wave.scc = (typeof value === 'number' ? value === 0 : wave.isZero(result)) ? 0 : 1;
  };
}

function logicAction(compute: WordFunction, flag: Flag, result: number, first: ScalarSource, second: ScalarSource): Action {
  return (wave) => {
    wave.setPair(result, compute(first.low(wave), second.low(wave), wave.scc), compute(first.high(wave), second.high(wave), wave.scc));
    if (flag === Flag.NonZero) wave.scc = wave.isZero(result) ? 0 : 1;
  };
}

/** Combines the source with EXEC into EXEC. The result gets the old mask, or else the new. */
function execAction(compute: WordFunction, savesOld: boolean, result: number, source: ScalarSource): Action {
  return (wave) => {
    const oldLow = wave.scalars[Code.Exec];
    const oldHigh = wave.scalars[Code.Exec + 1];
    const low = compute(source.low(wave), oldLow, 0);
    const high = compute(source.high(wave), oldHigh, 0);
    wave.setPair(result, savesOld ? oldLow : low, savesOld ? oldHigh : high);
    wave.setPair(Code.Exec, low, high);
    wave.scc = (low | high) === 0 ? 0 : 1;
  };
}

function comparisonAction(predicate: string, type: string, first: ScalarSource, second: ScalarSource): Action {
  const relations = relationsOf(predicate);
  const flip = type[0] === 'u' ? 1 << 31 : 0;
  const wide = type === 'u64';
  return (wave) => {
    // Only equality is tested on 64 bits.
    const byHigh = wide && first.high(wave) !== second.high(wave);
    wave.scc = relations & (byHigh ? relation(0, 1) : relation(first.low(wave) ^ flip, second.low(wave) ^ flip)) ? 1 : 0;
  };
}

function bitTestAction(wanted: number, wide: boolean, first: ScalarSource, second: ScalarSource): Action {
  return (wave) => {
    const bit = second.low(wave);
    wave.scc = (((wide && bit & 32 ? first.high(wave) : first.low(wave)) >>> bit) & 1) === wanted ? 1 : 0;
  };
}

/** Undefined for the instructions that do something else. */
export function arithmeticAction(inst: GpuInst): Action | undefined {
  const { name, operands } = inst.form;
  const has = (field: Field): boolean => operands.some((operand) => operand.field === field);
  const result = inst.fields[Field.Sdst];
  const [, stem, detail = '', type = ''] = /^s_([a-z0-9]+)(?:_([a-z]+))?_([biu]\d+)$/.exec(name) ?? [];
  if (!stem && !WORD_OPERATIONS[name] && !WIDE_OPERATIONS[name]) return undefined;
  const immediate = lowBits(inst.fields[Field.Simm16], 16, type !== 'u32');
  const first = has(Field.Src0) ? ScalarSource.of(inst, Field.Src0) : ScalarSource.constant(immediate);
  const second = has(Field.Src1) ? ScalarSource.of(inst, Field.Src1) : ScalarSource.register(result);

  if (WORD_OPERATIONS[name]) return wordAction(WORD_OPERATIONS[name], result, first, second);
  if (WIDE_OPERATIONS[name]) return wideAction(WIDE_OPERATIONS[name], result, first, second);
  if (stem === 'cmp') return comparisonAction(detail, type, first, second);
  if (stem === 'cmpk') return comparisonAction(detail, type, first, ScalarSource.constant(immediate));
  if (stem.startsWith('bitcmp')) return bitTestAction(Number(stem.at(-1)), type === 'b64', first, second);
  const logic = LOGIC[stem === 'cmov' ? 'cselect' : stem];
  if (!logic) return undefined;
  if (detail) return execAction(logic, detail === 'saveexec', result, first);
  const flag = logic === LOGIC.mov || logic === LOGIC.cselect ? Flag.Kept : Flag.NonZero;
  return type === 'b64' ? logicAction(logic, flag, result, first, second) : wordAction([logic, flag], result, first, second);
}
