/**
 * Selects what moves lanes about: shuffles, extraction, insertion and building from scalars.
 * Chains of them are first merged into a list of where each lane comes from, which then takes as few shuffles as it can.
 */
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, NO_REG, type Reg } from '../../../mir/operands.ts';
import { elementBits, isFloat, laneCount, sizeInBits, Type } from '../../../mir/types.ts';
import { times } from '../../../support/arrays.ts';
import { X86 } from '../generated/instructions.ts';
import type { VectorEmitter } from './emitter.ts';
import { inBytes, inLanes, Lane, type Mask, VECTOR_BYTES } from './masks.ts';
import { constantBytes, definedOrNone, putLane, shuffleLanes, sourceOf, withoutCasts } from './values.ts';

/** A mask of bytes over any number of inputs: byte `n` is in `inputs[n >> 4]`. */
interface Gather {
  readonly inputs: readonly Reg[];
  readonly mask: Mask;
}

/** Bounds the chains that are merged. */
const MAX_MERGED = 4;

/** Drops the inputs that are unread, repeated, undefined or zero. */
function tidied({ fn }: VectorEmitter, { inputs, mask }: Gather): Gather {
  const values = inputs.map((input) => definedOrNone(fn, withoutCasts(fn, input)));
  const constants = values.map((value) => constantBytes(fn, value));
  const kept: Reg[] = [];
  const renamed = mask.map((byte) => {
    if (byte < 0) return byte;
    const value = values[byte >> 4];
    if (value === NO_REG) return Lane.Undefined;
    if (constants[byte >> 4]?.every((part) => part === 0)) return Lane.Zero;
    if (!kept.includes(value)) kept.push(value);
    return kept.indexOf(value) * VECTOR_BYTES + (byte & 15);
  });
  return { inputs: kept, mask: renamed };
}

/** Looks through an input that is a shuffle itself, where the merged shuffle is sure to be cheap. */
function merged(out: VectorEmitter, outer: Gather): Gather | undefined {
  const { fn, selector } = out;
  const { inputs, mask } = outer;
  for (const [index, input] of inputs.entries()) {
    const inst = fn.definition(input);
    if (fn.opcode(inst) !== Op.G_SHUFFLE_VECTOR || fn.blockOf(inst) !== fn.blockOf(selector.root)) continue;
    const inner = inBytes(shuffleLanes(fn, inst));
    const through = (byte: number): number => (inner[byte] < 0 ? inner[byte] : inputs.length * VECTOR_BYTES + inner[byte]);
    const both = tidied(out, {
      inputs: [...inputs, sourceOf(fn, input, 1), sourceOf(fn, input, 2)],
      mask: mask.map((byte) => (byte >> 4 === index ? through(byte & 15) : byte)),
    });
    const hasZeros = both.mask.includes(Lane.Zero);
    const isOneStep = both.inputs.length <= 1 && (out.hasSsse3 || (!hasZeros && inLanes(both.mask, 4)));
    if (isOneStep || (fn.useCount(input) === 1 && both.inputs.length <= 2 && !hasZeros && inLanes(both.mask, 4))) return both;
  }
  return undefined;
}

function emitGather(out: VectorEmitter, wanted: Gather): Reg {
  let gather = tidied(out, wanted);
  for (let count = 0; count < MAX_MERGED; count++) {
    const next = merged(out, gather);
    if (!next) break;
    gather = next;
  }
  const [a = out.builder.undef(Type.V16S8), b = a] = gather.inputs;
  return out.shuffle(gather.mask, a, b);
}

export function selectShuffle(out: VectorEmitter, inst: Inst): Reg {
  const { fn } = out;
  return emitGather(out, { inputs: [fn.reg(inst, 1), fn.reg(inst, 2)], mask: inBytes(shuffleLanes(fn, inst)) });
}

/** A vector whose lowest `size` bytes are those at `lane` of `vector`. `rest` fills it up to 8 bytes. */
export function laneAtBottom(out: VectorEmitter, vector: Reg, size: number, lane: number, rest = Lane.Undefined): Reg {
  return emitGather(out, {
    inputs: [vector],
    mask: times(VECTOR_BYTES, (at) => (at < size ? lane * size + at : at < 8 ? rest : Lane.Undefined)),
  });
}

export function selectExtract(out: VectorEmitter, inst: Inst): Reg {
  const { fn } = out;
  const vector = fn.reg(inst, 1);
  const type = fn.type(vector);
  return extract(out, vector, elementBits(type) / 8, fn.constantValue(fn.reg(inst, 2)), isFloat(type));
}

function extract(out: VectorEmitter, vector: Reg, size: number, lane: number, staysInVector: boolean): Reg {
  const { builder } = out;
  if (staysInVector) return laneAtBottom(out, vector, size, lane);
  if (size === 2) return out.emit(X86.PEXTRWrri, [vector], lane, Type.S32);
  if (size === 1) {
    if (out.hasSse41) return out.emit(X86.PEXTRBrri, [vector], lane, Type.S32);
    const word = out.emit(X86.PEXTRWrri, [vector], lane >> 1, Type.S32);
    return lane & 1 ? builder.binaryConstant(Op.G_LSHR, word, 8) : builder.binaryConstant(Op.G_AND, word, 0xff);
  }
  const type = size === 8 ? Type.S64 : Type.S32;
  if (out.hasSse41 && lane !== 0) return out.emit(size === 8 ? X86.PEXTRQrri : X86.PEXTRDrri, [vector], lane, type);
  return out.emit(size === 8 ? X86.MOVPQIto64rr : X86.MOVPDI2DIrr, [laneAtBottom(out, vector, size, lane)], undefined, type);
}

export function selectBuild(out: VectorEmitter, inst: Inst): Reg {
  const { fn } = out;
  const scalars = times(fn.operandCount(inst) - 1, (lane) => definedOrNone(fn, fn.reg(inst, lane + 1)));
  return assemble(out, NO_REG, scalars);
}

export function selectInsert(out: VectorEmitter, inst: Inst): Reg {
  const { fn, selector } = out;
  const scalars = new Array<Reg>(laneCount(fn.type(fn.reg(inst, 0)))).fill(NO_REG);
  let link = inst;
  let base: Reg;
  do {
    scalars[fn.constantValue(fn.reg(link, 3))] ||= definedOrNone(fn, fn.reg(link, 2));
    base = fn.reg(link, 1);
    link = fn.definition(base);
  } while (fn.opcode(link) === Op.G_INSERT_VECTOR_ELT && selector.canFold(link));
  return assemble(out, scalars.includes(NO_REG) ? definedOrNone(fn, base) : NO_REG, scalars);
}

/** The lanes of `base`, if there is one, except where `scalars` has a register. */
function assemble(out: VectorEmitter, base: Reg, scalars: readonly Reg[]): Reg {
  const { fn } = out;
  const count = scalars.length;
  const size = VECTOR_BYTES / count;
  const distinct = new Set(scalars.filter((scalar) => scalar !== NO_REG));
  const [first] = distinct;
  if (base === NO_REG && distinct.size === 1 && !extractedFrom(out, first, size)) {
    const lanes = scalars.map((scalar) => (scalar === NO_REG ? Lane.Undefined : 0));
    return out.shuffle(lanes, inVector(out, first));
  }

  // Lanes that are already in vectors, constants included, go by one shuffle.
  const constants = constantBytes(fn, base) ?? (base === NO_REG ? new Uint8Array(VECTOR_BYTES) : undefined);
  const inputs = [base];
  const rest = [...scalars];
  const lanes = scalars.map((scalar, lane) => {
    if (scalar === NO_REG) return base === NO_REG ? Lane.Undefined : lane;
    const opcode = fn.definingOpcode(scalar);
    if (constants && (opcode === Op.G_CONSTANT || opcode === Op.G_FCONSTANT)) {
      putLane(constants, lane, size, fn.bigConstantValue(scalar));
      rest[lane] = NO_REG;
      return lane;
    }
    const origin = extractedFrom(out, scalar, size);
    if (!origin || (inputs.length > 1 && inputs[1] !== origin.vector)) return Lane.Undefined;
    inputs[1] = origin.vector;
    rest[lane] = NO_REG;
    return count + origin.lane;
  });
  if (constants) inputs[0] = out.constant(constants);
  const known = lanes.some((lane) => lane >= 0) ? emitGather(out, { inputs, mask: inBytes(lanes) }) : NO_REG;
  if (rest.every((scalar) => scalar === NO_REG)) return known || out.builder.undef(Type.V16S8);
  if (size <= 2) return size === 2 ? insertAll(out, known, rest, X86.PINSRWrri) : insertBytes(out, known, rest, lanes);

  const isInteger = rest.every((scalar) => scalar === NO_REG || !isFloat(fn.type(scalar)));
  if (out.hasSse41 && isInteger) return insertAll(out, known, rest, size === 8 ? X86.PINSRQrri : X86.PINSRDrri);
  const live = rest.filter((scalar) => scalar !== NO_REG);
  if (out.hasSse41 && size === 4 && known !== NO_REG)
    return rest.reduce(
      (vector, scalar, lane) => (scalar ? out.emit(X86.INSERTPSrri, [vector, inVector(out, scalar)], lane << 4) : vector),
      known,
    );
  const gathered = joined(out, known === NO_REG ? rest : live, size);
  if (known === NO_REG) return gathered;
  let next = count;
  const blend = rest.map((scalar, lane) => (scalar !== NO_REG ? next++ : lanes[lane] < 0 ? Lane.Undefined : lane));
  return emitGather(out, { inputs: [known, gathered], mask: inBytes(blend) });
}

/** Where a scalar comes from, if that is a lane of `size` bytes. */
function extractedFrom({ fn }: VectorEmitter, scalar: Reg, size: number): { vector: Reg; lane: number } | undefined {
  let value = scalar;
  while ((fn.definingOpcode(value) === Op.G_ANYEXT || fn.definingOpcode(value) === Op.G_TRUNC) && sizeInBits(fn.type(value)) >= size * 8) {
    value = sourceOf(fn, value, 1);
  }
  if (fn.definingOpcode(value) !== Op.G_EXTRACT_VECTOR_ELT) return undefined;
  const vector = sourceOf(fn, value, 1);
  return elementBits(fn.type(vector)) === size * 8 ? { vector, lane: fn.constantValue(sourceOf(fn, value, 2)) } : undefined;
}

/** A vector whose lowest lane is `scalar`. */
function inVector(out: VectorEmitter, scalar: Reg): Reg {
  const type = out.fn.type(scalar);
  return isFloat(type) ? scalar : out.emit(type === Type.S64 ? X86.MOV64toPQIrr : X86.MOVDI2PDIrr, [scalar]);
}

/** Up to four scalars side by side, from lane 0 on. */
function joined(out: VectorEmitter, scalars: readonly Reg[], size: number): Reg {
  if (scalars.length <= 1) return scalars[0] ? inVector(out, scalars[0]) : NO_REG;
  const half = scalars.length > 2 ? 2 : 1;
  const [low, high] = [scalars.slice(0, half), scalars.slice(half)].map((part) => joined(out, part, size));
  if (high === NO_REG) return low;
  const count = VECTOR_BYTES / size;
  const lane = (at: number): number => (!scalars[at] ? Lane.Undefined : at < half ? at : count + at - half);
  return out.shuffle(times(count, lane), low || high, high);
}

function insertAll(out: VectorEmitter, base: Reg, scalars: readonly Reg[], opcode: X86): Reg {
  return scalars.reduce((vector, scalar, lane) => {
    if (scalar === NO_REG) return vector;
    if (vector === NO_REG && lane === 0) return inVector(out, scalar);
    return out.emit(opcode, [vector || out.builder.constant(Type.V16S8, 0), scalar], lane);
  }, base);
}

/** SSE2 inserts only words, so bytes are paired in general registers. `kept` tells which lanes of `base` matter. */
function insertBytes(out: VectorEmitter, base: Reg, scalars: readonly Reg[], kept: Mask): Reg {
  const { fn, builder } = out;
  if (out.hasSse41) return insertAll(out, base, scalars, X86.PINSRBrri);
  const byte = (lane: number): Reg => scalars[lane] || (kept[lane] >= 0 ? extract(out, base, 1, lane, false) : NO_REG);
  const extended = (value: Reg): Reg => {
    const isByte = fn.definingOpcode(value) === Op.G_ANYEXT && fn.type(sourceOf(fn, value, 1)) === Type.S8;
    return isByte ? builder.cast(Op.G_ZEXT, Type.S32, sourceOf(fn, value, 1)) : builder.binaryConstant(Op.G_AND, value, 0xff);
  };
  const words = times(VECTOR_BYTES / 2, (word) => {
    if (!scalars[2 * word] && !scalars[2 * word + 1]) return NO_REG;
    const [low, high] = [byte(2 * word), byte(2 * word + 1)];
    if (high === NO_REG) return low;
    const shifted = builder.binaryConstant(Op.G_SHL, high, 8);
    return low === NO_REG ? shifted : builder.binary(Op.G_OR, shifted, extended(low));
  });
  return insertAll(out, base, words, X86.PINSRWrri);
}
