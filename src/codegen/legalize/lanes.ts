/** Operations on single lanes: extracting, inserting, and building a vector from them. */
import { memory } from '../../mir/memory.ts';
import { Op, Predicate } from '../../mir/opcodes.ts';
import type { Inst, Reg } from '../../mir/operands.ts';
import { asInteger, elementBits, elementType, isFloat, laneCount, sizeInBits, Type, vectorOfSize } from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import { isPowerOfTwo, log2 } from '../../support/math.ts';
import { Form } from './layout.ts';
import type { Rewriter, StackSlot } from './rewriter.ts';

/** The scalar type in which a lane enters and leaves a legal vector. */
function laneCarrier(vector: Type): Type {
  return !isFloat(vector) && elementBits(vector) < 32 ? Type.S32 : elementType(vector);
}

/** For a legal vector whose lanes fit no scalar register: the same bits in lanes that do. */
function recutType(rw: Rewriter, vector: Type): Type | undefined {
  if (rw.rules.isLegalType(laneCarrier(vector))) return undefined;
  return isFloat(vector) ? asInteger(vector) : vectorOfSize(sizeInBits(vector), rw.rules.wordType);
}

/** A constant index as an unsigned number, or NaN. */
function knownIndex(rw: Rewriter, index: Reg): number {
  const value = rw.fn.constantValue(index);
  return value < 0 ? value + 2 ** sizeInBits(rw.fn.type(index)) : value;
}

/** Undefined once the vector is legal, and the index and the result are as the target expects them. */
export function prepareExtract(rw: Rewriter, inst: Inst): Reg | undefined {
  const { fn, builder } = rw;
  const type = rw.typeAt(inst, 0);
  const vector = fn.reg(inst, 1);
  const vectorType = fn.type(vector);
  const { form, piece } = rw.layout(vectorType);
  const at = knownIndex(rw, fn.reg(inst, 2));
  const exact = type === elementType(vectorType);
  if (exact && (at >= laneCount(vectorType) || rw.isUndefined(vector))) return builder.undef(type);
  if (Number.isNaN(at)) {
    if (form !== Form.Lanes && !rw.rules.selectsLanes) return extractThroughStack(rw, inst);
    return everyLane(rw, vector).reduce((others, lane, index) => builder.select(isIndex(rw, fn.reg(inst, 2), index), lane, others));
  }
  const constants = rw.constantLanes(vector);
  if (constants) return builder.bigConstant(type, BigInt.asUintN(elementBits(vectorType), constants[at]));
  if (exact && fn.definingOpcode(vector) === Op.G_BUILD_VECTOR)
    return builder.resize(Op.G_ANYEXT, type, fn.reg(fn.definition(vector), at + 1));
  if (form === Form.Lanes) return rw.piece(vector, at);
  if (form === Form.Chunks) return rw.lane(rw.piece(vector, Math.floor(at / laneCount(piece))), at % laneCount(piece), type);
  const recut = recutType(rw, vectorType);
  if (recut !== undefined) {
    const count = laneCount(recut) / laneCount(vectorType);
    const bits = builder.bitcast(recut, vector);
    const parts = times(count, (index) => rw.lane(bits, at * count + index));
    return builder.bitcast(type, rw.merge(asInteger(type), parts));
  }
  const carrier = laneCarrier(vectorType);
  if (type !== carrier || rw.typeAt(inst, 2) !== rw.pointerType) return builder.resize(Op.G_ZEXT, type, rw.lane(vector, at, carrier));
  return undefined;
}

/** Like `prepareExtract`. */
export function prepareInsert(rw: Rewriter, inst: Inst): Reg | undefined {
  const { fn, builder } = rw;
  const [vector, value, position] = times(3, (index) => fn.reg(inst, index + 1));
  const type = fn.type(vector);
  const { form, piece } = rw.layout(type);
  const at = knownIndex(rw, position);
  if (at >= laneCount(type)) return builder.undef(type);
  if (Number.isNaN(at)) {
    if (form !== Form.Lanes && !rw.rules.selectsLanes) return insertThroughStack(rw, inst);
    const lanes = everyLane(rw, vector).map((lane, index) => builder.select(isIndex(rw, position, index), value, lane));
    return rw.buildVector(type, lanes);
  }
  if (form !== Form.Legal) {
    const pieces = rw.pieces(vector);
    const index = Math.floor(at / laneCount(piece));
    pieces[index] = form === Form.Lanes ? value : rw.withLane(pieces[index], at % laneCount(piece), value);
    return rw.assemble(type, pieces);
  }
  const recut = recutType(rw, type);
  if (recut !== undefined) {
    const parts = recutLane(rw, recut, value);
    const insert = (bits: Reg, part: Reg, index: number): Reg => rw.withLane(bits, at * parts.length + index, part);
    return builder.bitcast(type, parts.reduce(insert, builder.bitcast(recut, vector)));
  }
  const carrier = laneCarrier(type);
  if (fn.type(value) === carrier && fn.type(position) === rw.pointerType) return undefined;
  return rw.withLane(vector, at, builder.resize(Op.G_ANYEXT, carrier, value));
}

function recutLane(rw: Rewriter, recut: Type, value: Reg): Reg[] {
  const type = rw.fn.type(value);
  const count = sizeInBits(type) / elementBits(recut);
  if (rw.isUndefined(value)) return times(count, () => rw.builder.undef(elementType(recut)));
  return rw.unmerge(elementType(recut), count, rw.builder.bitcast(asInteger(type), value));
}

function everyLane(rw: Rewriter, vector: Reg): Reg[] {
  return times(laneCount(rw.fn.type(vector)), (index) => rw.lane(vector, index));
}

function isIndex(rw: Rewriter, position: Reg, index: number): Reg {
  return rw.compareWith(Predicate.EQ, rw.builder.resize(Op.G_ZEXT, Type.S32, position), BigInt(index));
}

function lanesOf(rw: Rewriter, inst: Inst): Reg[] {
  return times(rw.fn.operandCount(inst) - 1, (index) => rw.fn.reg(inst, index + 1));
}

/** Like `prepareExtract`. */
export function prepareBuild(rw: Rewriter, inst: Inst): Reg | undefined {
  const { fn, builder } = rw;
  const type = rw.typeAt(inst, 0);
  const { form, piece, count } = rw.layout(type);
  const lanes = lanesOf(rw, inst);
  if (form === Form.Lanes) return rw.assemble(type, lanes);
  const constants = lanes.map((lane) => (rw.isUndefined(lane) ? 0n : rw.splatValue(lane)));
  if (constants.every((lane) => lane !== undefined)) return builder.constantVector(type, constants);
  const splat = lanes.every((lane) => lane === lanes[0]);
  if (form === Form.Chunks) {
    const width = laneCount(piece);
    const padding = splat ? lanes[0] : builder.undef(fn.type(lanes[0]));
    const chunk = (index: number): Reg =>
      rw.buildVector(
        piece,
        times(width, (at) => lanes[index * width + at] ?? padding),
      );
    return rw.assemble(type, splat ? new Array(count).fill(chunk(0)) : times(count, chunk));
  }
  const recut = recutType(rw, type);
  if (recut !== undefined) {
    const parts = lanes.flatMap((lane) => recutLane(rw, recut, lane));
    return builder.bitcast(type, rw.buildVector(recut, parts));
  }
  const carrier = laneCarrier(type);
  if (lanes.every((lane) => fn.type(lane) === carrier)) return undefined;
  const carried = (lane: Reg): Reg => (rw.isUndefined(lane) ? builder.undef(carrier) : builder.resize(Op.G_ANYEXT, carrier, lane));
  return rw.buildVector(type, splat ? lanes.fill(carried(lanes[0])) : lanes.map(carried));
}

/** For a legal vector. */
export function lowerBuild(rw: Rewriter, inst: Inst): Reg {
  const type = rw.typeAt(inst, 0);
  const lanes = lanesOf(rw, inst);
  const empty = rw.builder.undef(type);
  if (lanes.every((lane) => lane === lanes[0]) && rw.has(Op.G_SHUFFLE_VECTOR, type))
    return rw.builder.shuffle(rw.withLane(empty, 0, lanes[0]), empty, new Array(lanes.length).fill(0));
  return lanes.reduce((vector, lane, index) => (rw.isUndefined(lane) ? vector : rw.withLane(vector, index, lane)), empty);
}

/** Stores the vector, and gives its slot and the place of a lane there. An index out of range stays within the slot. */
function spill(rw: Rewriter, vector: Reg, position: Reg): [whole: StackSlot, lane: StackSlot] {
  const { builder } = rw;
  const type = rw.fn.type(vector);
  const count = laneCount(type);
  const bytes = elementBits(type) / 8;
  const whole = rw.stackSlot(type);
  builder.store(vector, whole.address, whole.access);
  const index = builder.resize(Op.G_ZEXT, rw.fn.type(whole.address), position);
  const clamped = builder.binaryConstant(isPowerOfTwo(count) ? Op.G_AND : Op.G_UMIN, index, count - 1);
  const address = builder.binary(Op.G_ADD, whole.address, rw.shift(Op.G_SHL, clamped, log2(bytes)));
  return [whole, { address, access: memory(bytes, bytes) }];
}

export function extractThroughStack(rw: Rewriter, inst: Inst): Reg {
  const vector = rw.fn.reg(inst, 1);
  const [, { address, access }] = spill(rw, vector, rw.fn.reg(inst, 2));
  return rw.builder.resize(Op.G_ZEXT, rw.typeAt(inst, 0), rw.builder.load(elementType(rw.fn.type(vector)), address, access));
}

export function insertThroughStack(rw: Rewriter, inst: Inst): Reg {
  const { fn, builder } = rw;
  const type = rw.typeAt(inst, 0);
  const [whole, lane] = spill(rw, fn.reg(inst, 1), fn.reg(inst, 3));
  builder.store(builder.resize(Op.G_ANYEXT, elementType(type), fn.reg(inst, 2)), lane.address, lane.access);
  return builder.load(type, whole.address, whole.access);
}
