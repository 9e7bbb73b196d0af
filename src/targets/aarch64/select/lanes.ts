/** Selects what moves lanes: extractions, insertions, halves and shuffles. A scalar float is lane 0 of its register. */
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, type Reg, smallImm, smallImmValue } from '../../../mir/operands.ts';
import { elementBits, isFloat, sizeInBits, sizeInBytes, Type } from '../../../mir/types.ts';
import { times } from '../../../support/arrays.ts';
import { log2 } from '../../../support/math.ts';
import { A64 } from '../generated/instructions.ts';
import type { Emitter } from './emitter.ts';

/** For each lane of a result, the lane that it takes from two vectors joined; -1 for any. */
type Mask = readonly number[];

function logLaneBytes(type: Type): number {
  return log2(elementBits(type) / 8);
}

/** What to add to the opcode for eight lanes of one byte. */
function arrangement(logBytes: number, type: Type): number {
  return Math.min(2 * logBytes + Number(sizeInBits(type) === 128), 6);
}

export function selectExtraction(emitter: Emitter, inst: Inst): void {
  const { fn } = emitter;
  const result = fn.reg(inst, 0);
  const vector = fn.reg(inst, 1);
  const type = fn.type(vector);
  const lane = fn.constantValue(fn.reg(inst, 2));
  if (isFloat(type) && lane === 0) emitter.selector.replace(result, vector);
  else if (lane === 0 && elementBits(type) >= 32) emitter.start(emitter.is64(result) ? A64.FMOVDX : A64.FMOVSW, result).add(vector);
  else emitter.emit((isFloat(type) ? A64.DUPi8 : A64.UMOVi8) + logLaneBytes(type), result, vector, smallImm(lane));
}

export function selectInsertion(emitter: Emitter, inst: Inst): void {
  const { fn } = emitter;
  const result = fn.reg(inst, 0);
  const vector = fn.reg(inst, 1);
  const value = fn.reg(inst, 2);
  const type = fn.type(result);
  const lane = fn.constantValue(fn.reg(inst, 3));
  const logBytes = logLaneBytes(type);
  const source = fn.definition(value);
  if (fn.opcode(source) === Op.G_EXTRACT_VECTOR_ELT && elementBits(fn.type(fn.reg(source, 1))) === elementBits(type)) {
    insertLane(emitter, logBytes, result, vector, lane, fn.reg(source, 1), fn.constantValue(fn.reg(source, 2)));
  } else if (lane === 0 && fn.definingOpcode(vector) === Op.G_IMPLICIT_DEF) {
    if (isFloat(type)) emitter.selector.replace(result, value);
    else emitter.start(logBytes === 3 ? A64.FMOVXD : A64.FMOVWS, result).add(value);
  } else if (isFloat(type)) insertLane(emitter, logBytes, result, vector, lane, value, 0);
  else emitter.emit(A64.INSi8gpr + logBytes, result, vector, smallImm(lane), emitter.orZero(value));
}

function insertLane(emitter: Emitter, logBytes: number, result: Reg, vector: Reg, lane: number, source: Reg, from: number): void {
  emitter.emit(A64.INSi8lane + logBytes, result, vector, smallImm(lane), source).add(smallImm(from));
}

/** Joins two vectors of 64 bits. */
export function selectMerge(emitter: Emitter, result: Reg, low: Reg, high: Reg): void {
  if (emitter.fn.definingOpcode(high) === Op.G_IMPLICIT_DEF) emitter.selector.replace(result, low);
  else insertLane(emitter, 3, result, low, 1, high, 0);
}

export function selectUnmerge(emitter: Emitter, inst: Inst): void {
  const { fn } = emitter;
  const vector = fn.reg(inst, 2);
  if (fn.useCount(fn.reg(inst, 1)) > 0) emitter.emit(A64.DUPi64, fn.reg(inst, 1), vector, smallImm(1));
  if (fn.useCount(fn.reg(inst, 0)) > 0) emitter.selector.replace(fn.reg(inst, 0), vector);
}

export function selectShuffle(emitter: Emitter, inst: Inst): void {
  const { fn } = emitter;
  const result = fn.reg(inst, 0);
  const count = fn.operandCount(inst) - 3;
  const sourceOf = (lane: number): Reg => fn.reg(inst, lane < count ? 1 : 2);
  const lanes = times(count, (at) => smallImmValue(fn.operand(inst, at + 3)));
  const defined = lanes.map((lane) => (lane < 0 || fn.definingOpcode(sourceOf(lane)) === Op.G_IMPLICIT_DEF ? -1 : lane));
  const [a = fn.reg(inst, 1), b = a] = new Set(defined.filter((lane) => lane >= 0).map(sourceOf));
  const mask = defined.map((lane) => (lane < 0 ? lane : (lane % count) + (sourceOf(lane) === a ? 0 : count)));
  let logBytes = logLaneBytes(fn.type(result));
  for (let wide: Mask | undefined = mask; wide; wide = pairedLanes(wide), logBytes++) {
    const swapped = wide.map((lane) => (lane < 0 ? lane : lane ^ (wide as Mask).length));
    if (permute(emitter, result, a, b, wide, logBytes) || (a !== b && permute(emitter, result, b, a, swapped, logBytes))) return;
  }
  lookUp(emitter, result, a, b, mask);
}

/** The same shuffle on lanes twice as wide, if there is one with at least two lanes. */
function pairedLanes(mask: Mask): Mask | undefined {
  const wide = times(mask.length >> 1, (at) => Math.max(mask[2 * at], mask[2 * at + 1]) >> 1);
  return wide.length >= 2 && mask.every((lane, at) => lane < 0 || lane === 2 * wide[at >> 1] + (at & 1)) ? wide : undefined;
}

/** Tries each single instruction. */
function permute(emitter: Emitter, result: Reg, a: Reg, b: Reg, mask: Mask, logBytes: number): boolean {
  const count = mask.length;
  const form = arrangement(logBytes, emitter.fn.type(result));
  const modulus = a === b ? count : 2 * count;
  const follows = (wanted: (at: number) => number): boolean => mask.every((lane, at) => lane < 0 || lane === wanted(at) % modulus);
  const firstAt = Math.max(
    0,
    mask.findIndex((lane) => lane >= 0),
  );
  const first = Math.max(0, mask[firstAt]);
  if (first < count && follows(() => first)) {
    duplicate(emitter, result, a, first, logBytes);
    return true;
  }
  const permutations: readonly (readonly [A64, (at: number) => number])[] = [0, 1].flatMap((odd) => [
    [odd ? A64.ZIP2v8i8 : A64.ZIP1v8i8, (at: number): number => (at >> 1) + (at & 1) * count + (odd * count) / 2] as const,
    [odd ? A64.UZP2v8i8 : A64.UZP1v8i8, (at: number): number => 2 * at + odd] as const,
    [odd ? A64.TRN2v8i8 : A64.TRN1v8i8, (at: number): number => (at & ~1) + (at & 1) * count + odd] as const,
  ]);
  const [permutation] = permutations.find(([, wanted]) => follows(wanted)) ?? [];
  const start = (first - firstAt + modulus) % modulus;
  const reversed = [1, 2, 3].find((logBlock) => logBlock > logBytes && follows((at) => at ^ ((1 << (logBlock - logBytes)) - 1)));
  const moved = mask.flatMap((lane, at) => (lane >= 0 && lane !== at ? [at] : []));
  if (permutation) emitter.emit(permutation + form, result, a, b);
  else if (start < count && follows((at) => start + at)) {
    emitter.emit(count << logBytes === 16 ? A64.EXTv16i8 : A64.EXTv8i8, result, a, b, smallImm(start << logBytes));
  } else if (reversed) emitter.start([A64.REV16v8i8, A64.REV32v8i8, A64.REV64v8i8][reversed - 1] + form, result).add(a);
  else if (moved.length === 1) insertLane(emitter, logBytes, result, a, moved[0], mask[moved[0]] < count ? a : b, mask[moved[0]] % count);
  else return false;
  return true;
}

/** Takes the lane from the scalar that was inserted there, if there is one. */
function duplicate(emitter: Emitter, result: Reg, vector: Reg, lane: number, logBytes: number): void {
  const { fn } = emitter;
  const type = fn.type(result);
  const form = arrangement(logBytes, type);
  const inst = fn.definition(vector);
  const isInserted = fn.opcode(inst) === Op.G_INSERT_VECTOR_ELT && fn.constantValue(fn.reg(inst, 3)) === lane;
  if (isInserted && !isFloat(type) && logBytes === logLaneBytes(type)) emitter.start(A64.DUPv8i8gpr + form, result).add(fn.reg(inst, 2));
  else emitter.emit(A64.DUPv8i8lane + form, result, vector, smallImm(lane));
}

/** Looks up each byte in one vector, and then in the other. */
function lookUp(emitter: Emitter, result: Reg, a: Reg, b: Reg, mask: Mask): void {
  const { fn, builder } = emitter;
  const type = fn.type(result);
  const size = sizeInBytes(type);
  const laneBytes = size / mask.length;
  const isWhole = Number(size === 16);
  const indexes = (start: number): Reg => {
    const bytes = times(size, (at) => mask[Math.floor(at / laneBytes)] * laneBytes + (at % laneBytes) - start);
    return builder.constantVector(
      isWhole ? Type.V16S8 : Type.V8S8,
      bytes.map((byte) => BigInt(byte >= 0 && byte < size ? byte : -1)),
    );
  };
  const partial = a === b ? result : fn.newReg(type);
  const [fromA, fromB] = [indexes(0), indexes(size)];
  emitter.emit(A64.TBLv8i8 + isWhole, partial, a, fromA);
  if (a !== b) emitter.emit(A64.TBXv8i8 + isWhole, result, partial, b, fromB);
}
