/**
 * Reductions, permutations and masked memory accesses. Unless the target has an instruction, a masked access goes lane by lane
 * without branches: a lane that is switched off reads or writes a scratch slot in the frame instead.
 */
import { InstFlag } from '../../ir/opcodes.ts';
import { type Memory, memory, memoryPart } from '../../mir/memory.ts';
import { Op, Predicate } from '../../mir/opcodes.ts';
import { type Reg, smallImm } from '../../mir/operands.ts';
import { elementBits, elementType, intType, isVector, laneCount, sizeInBytes, type Type } from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import { nextPowerOfTwo } from '../../support/math.ts';
import { lanesOf, vectorOf } from '../calls/parts.ts';
import { temporary } from '../calls/transfer.ts';
import { type Handler, type IntrinsicCall, NOTHING } from './intrinsic-call.ts';
import type { TranslationRules } from './rules.ts';

function reduce(call: IntrinsicCall, opcode: Op, vector: Reg, ...start: Reg[]): Reg {
  if (isVector(call.builder.fn.type(vector))) return call.emit(Op.G_VECREDUCE, [smallImm(opcode), vector, ...start])[0];
  return start.length === 0 ? vector : call.builder.binary(opcode, start[0], vector);
}

function reduction(opcode: Op): Handler {
  return (call) => reduce(call, opcode, call.arg(0));
}

function orderedReduction(opcode: Op): Handler {
  return (call) => {
    if (!call.values.body.hasFlag(call.inst, InstFlag.AllowReassociation)) return reduce(call, opcode, call.arg(1), call.arg(0));
    return call.builder.binary(opcode, reduce(call, opcode, call.arg(1)), call.arg(0));
  };
}

/** `arrange` gets the lanes of the first `count` arguments, and gives those of each result. */
function permutation(count: number, arrange: (sources: Reg[][], call: IntrinsicCall) => Reg[][]): Handler {
  return (call) => {
    const sources = times(count, (i) => lanesOf(call.builder, call.arg(i)));
    return arrange(sources, call).map((lanes) => {
      if (lanes.length === 0) throw call.error('has an index out of range');
      return vectorOf(call.builder, lanes);
    });
  };
}

function laneNumbers(call: IntrinsicCall, type: Type): Reg {
  const numbers = times(laneCount(type), (lane) => BigInt(lane));
  return call.builder.constantVector(type, numbers);
}

/** The number of the first lane that is not zero, or the count of lanes. */
function firstActiveLane(call: IntrinsicCall): Reg {
  const { builder } = call;
  const vector = call.arg(0);
  const type = builder.fn.type(vector);
  const mask = elementBits(type) === 1 ? vector : builder.compare(Predicate.NE, vector, builder.constant(type, 0));
  return builder.resize(Op.G_ZEXT, call.type, builder.unary(Op.G_CTTZ, builder.bitcast(intType(laneCount(type)), mask)));
}

function lastActiveLane(call: IntrinsicCall): Reg {
  const { builder } = call;
  const mask = lanesOf(builder, call.arg(1));
  return lanesOf(builder, call.arg(0)).reduce((last, lane, i) => builder.select(mask[i], lane, last), call.arg(2));
}

/** Any lane of the sum may take any lane of the longer vector. */
function partialSum(call: IntrinsicCall): Reg {
  const { builder } = call;
  const lanes = lanesOf(builder, call.arg(1));
  const count = laneCount(call.type);
  if (lanes.length % count !== 0) throw call.error("needs a vector whose length is a multiple of the result's");
  let sum = call.arg(0);
  while (lanes.length > 0) sum = builder.binary(Op.G_ADD, sum, vectorOf(builder, lanes.splice(0, count)));
  return sum;
}

function activeLaneMask(call: IntrinsicCall): Reg {
  const { builder } = call;
  const [base, limit] = [0, 1].map((index) => vectorOf(builder, new Array(laneCount(call.type)).fill(call.arg(index))));
  return builder.compare(Predicate.ULT, builder.binary(Op.G_UADDSAT, base, laneNumbers(call, builder.fn.type(base))), limit);
}

const enum Addressing {
  /** One pointer, and each lane has its place. */
  Consecutive,
  /** A pointer for each lane. */
  Scattered,
  /** One pointer, and only the lanes that are on take room. */
  Packed,
}

/** Visits the address of each lane. Up to LLVM 21 an alignment comes between the pointer and the mask. */
function maskedLanes(call: IntrinsicCall, addressing: Addressing, type: Type, pointerAt: number, mask: Reg): [Reg, Memory][] {
  const { builder } = call;
  const bytes = sizeInBytes(elementType(type));
  if (elementBits(type) % 8 !== 0) throw call.error('needs elements that are whole bytes');
  if (call.accesses.addressSpace(call.value(pointerAt)) !== 0) throw call.error('is supported only in address space 0');
  const alignment = Math.min(call.count === 4 ? call.immediate(pointerAt + 1) || 1 : call.alignment(pointerAt), 16);
  const access = memoryPart(memory(0, alignment), bytes, bytes);
  const scratch = temporary(call.context, bytes, Math.min(nextPowerOfTwo(bytes), 16));
  const pointers = lanesOf(builder, call.arg(pointerAt));
  let next = pointers[0];
  return lanesOf(builder, mask).map((isOn, lane) => {
    const address = addressing === Addressing.Scattered ? pointers[lane] : next;
    if (addressing === Addressing.Consecutive) next = builder.offset(pointers[0], (lane + 1) * bytes);
    else if (addressing === Addressing.Packed) next = builder.select(isOn, builder.offset(next, bytes), next);
    return [builder.select(isOn, address, scratch), access];
  });
}

/** The target's rules, if the access is one that they may have an instruction for. */
function ownMasking(call: IntrinsicCall, addressing: Addressing, pointerAt: number): TranslationRules | undefined {
  const isPlain = addressing === Addressing.Consecutive && call.accesses.addressSpace(call.value(pointerAt)) === 0;
  return isPlain ? call.context.subtarget.translation : undefined;
}

function maskedLoad(addressing: Addressing): Handler {
  return (call) => {
    const { builder, type } = call;
    const mask = call.arg(Math.max(call.count - 2, 1));
    const whole = ownMasking(call, addressing, 0)?.maskedLoad?.(builder, type, call.arg(0), mask);
    if (whole !== undefined) return builder.select(mask, whole, call.arg(call.count - 1));
    const lanes = maskedLanes(call, addressing, type, 0, mask).map(([address, access]) => builder.load(elementType(type), address, access));
    return builder.select(mask, vectorOf(builder, lanes), call.arg(call.count - 1));
  };
}

function maskedStore(addressing: Addressing): Handler {
  return (call) => {
    const { builder } = call;
    const vector = call.arg(0);
    if (ownMasking(call, addressing, 1)?.maskedStore?.(builder, vector, call.arg(1), call.arg(call.count - 1))) return NOTHING;
    const lanes = lanesOf(builder, vector);
    const places = maskedLanes(call, addressing, builder.fn.type(vector), 1, call.arg(call.count - 1));
    for (const [lane, [address, access]] of places.entries()) builder.store(lanes[lane], address, access);
    return NOTHING;
  };
}

export const VECTOR_INTRINSICS: Readonly<Record<string, Handler>> = {
  'vector.reduce.add': reduction(Op.G_ADD),
  'vector.reduce.mul': reduction(Op.G_MUL),
  'vector.reduce.and': reduction(Op.G_AND),
  'vector.reduce.or': reduction(Op.G_OR),
  'vector.reduce.xor': reduction(Op.G_XOR),
  'vector.reduce.smin': reduction(Op.G_SMIN),
  'vector.reduce.smax': reduction(Op.G_SMAX),
  'vector.reduce.umin': reduction(Op.G_UMIN),
  'vector.reduce.umax': reduction(Op.G_UMAX),
  'vector.reduce.fmin': reduction(Op.G_FMINNUM),
  'vector.reduce.fmax': reduction(Op.G_FMAXNUM),
  'vector.reduce.fminimum': reduction(Op.G_FMINIMUM),
  'vector.reduce.fmaximum': reduction(Op.G_FMAXIMUM),
  'vector.reduce.fadd': orderedReduction(Op.G_FADD),
  'vector.reduce.fmul': orderedReduction(Op.G_FMUL),

  'vector.reverse': permutation(1, ([a]) => [a.reverse()]),
  'vector.splice': permutation(2, ([a, b], call) => [[...a.slice(call.immediate(2)), ...b].slice(0, a.length)]),
  'vector.splice.left': permutation(2, ([a, b], call) => [[...a, ...b].slice(call.immediate(2)).slice(0, a.length)]),
  'vector.splice.right': permutation(2, ([a, b], call) => [[...a, ...b].slice(a.length - call.immediate(2)).slice(0, a.length)]),
  'vector.extract': permutation(1, ([a], call) => [a.slice(call.immediate(1), call.immediate(1) + laneCount(call.type))]),
  'vector.insert': permutation(2, ([a, b], call) => [a.map((lane, i) => b[i - call.immediate(2)] ?? lane)]),
  'vector.interleave2': permutation(2, ([a, b]) => [a.flatMap((lane, i) => [lane, ...b.slice(i, i + 1)])]),
  'vector.deinterleave2': permutation(1, ([a]) => [0, 1].map((parity) => a.filter((_, i) => i % 2 === parity))),
  stepvector: (call) => laneNumbers(call, call.type),
  'cttz.elts': firstActiveLane,
  'vector.extract.last.active': lastActiveLane,
  'vector.partial.reduce.add': partialSum,
  'get.active.lane.mask': activeLaneMask,

  'masked.load': maskedLoad(Addressing.Consecutive),
  'masked.gather': maskedLoad(Addressing.Scattered),
  'masked.expandload': maskedLoad(Addressing.Packed),
  'masked.store': maskedStore(Addressing.Consecutive),
  'masked.scatter': maskedStore(Addressing.Scattered),
  'masked.compressstore': maskedStore(Addressing.Packed),
};
