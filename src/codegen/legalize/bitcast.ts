/** Bitcasts that are not one instruction. Most go by way of an integer; the last resort is the stack. */
import { Op } from '../../mir/opcodes.ts';
import type { Reg } from '../../mir/operands.ts';
import {
  asInteger,
  elementBits,
  elementType,
  intType,
  isScalarInt,
  isVector,
  laneCount,
  sizeInBits,
  Type,
  vectorOfSize,
} from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import { Form } from './layout.ts';
import { maskToInteger } from './masks.ts';
import type { Rewriter } from './rewriter.ts';

export function lowerBitcast(rw: Rewriter, type: Type, a: Reg): Reg {
  const { fn, builder, rules } = rw;
  const from = fn.type(a);
  if (from === type) return a;
  if (rw.isUndefined(a)) return builder.undef(type);
  const lanes = rw.constantLanes(a);
  if (lanes) return recutConstant(rw, type, from, lanes);
  const to = rw.layout(type);
  const source = rw.layout(from);
  if (source.form === Form.Soft) return builder.bitcast(type, rw.piece(a));
  if (to.form === Form.Soft) return rw.assemble(type, [builder.bitcast(to.piece, a)]);
  if (inChunks(rw, type) && inChunks(rw, from) && sizeInBits(to.piece) === sizeInBits(source.piece)) {
    const chunks = rw.pieces(a).map((chunk) => builder.bitcast(to.piece, chunk));
    return rw.assemble(type, chunks);
  }
  if (isScalarInt(type) && isVector(from)) return vectorToInteger(rw, type, a);
  if (isScalarInt(from) && isVector(type)) return integerToVector(rw, type, a);
  if (!isScalarInt(type) && !isScalarInt(from)) return builder.bitcast(type, builder.bitcast(intType(sizeInBits(type)), a));

  if (sizeInBits(type) === 16 && isScalarInt(type) && rules.isLegal(Op.G_BITCAST, Type.S32, from))
    return builder.cast(Op.G_TRUNC, type, builder.bitcast(Type.S32, a));
  if (sizeInBits(type) === 16 && isScalarInt(from) && rules.isLegal(Op.G_BITCAST, type, Type.S32))
    return builder.bitcast(type, builder.cast(Op.G_ANYEXT, Type.S32, a));
  const float = isScalarInt(type) ? from : type;
  const vector = rules.legalTypes.find((legal) => elementType(legal) === rules.wordType && rules.isLegal(Op.G_BITCAST, legal, float));
  if (vector !== undefined && isVector(vector)) return builder.bitcast(type, builder.bitcast(vector, a));
  const { address, access } = rw.stackSlot(type);
  builder.store(a, address, access);
  return builder.load(type, address, access);
}

function inChunks(rw: Rewriter, type: Type): boolean {
  const { form } = rw.layout(type);
  return isVector(type) && (form === Form.Legal || form === Form.Chunks);
}

function recutConstant(rw: Rewriter, type: Type, from: Type, lanes: readonly bigint[]): Reg {
  const bits = elementBits(from);
  const whole = lanes.reduceRight((high, lane) => (high << BigInt(bits)) | BigInt.asUintN(bits, lane), 0n);
  const recut = times(laneCount(type), (index) => whole >> BigInt(index * elementBits(type)));
  return rw.builder.constantVector(type, recut);
}

/** The integers in which the bits of `vector` enter and leave its chunks. */
function transferType(rw: Rewriter, vector: Type, toInteger: boolean): Type {
  const chunk = rw.chunkType(vector);
  const whole = intType(sizeInBits(chunk));
  if (toInteger ? rw.rules.isLegal(Op.G_BITCAST, whole, chunk) : rw.rules.isLegal(Op.G_BITCAST, chunk, whole)) return whole;
  return intType(Math.min(sizeInBits(vector) <= 32 ? 32 : sizeInBits(rw.rules.wordType), sizeInBits(chunk) / 2));
}

function vectorToInteger(rw: Rewriter, type: Type, a: Reg): Reg {
  const { fn, builder } = rw;
  const from = fn.type(a);
  if (!inChunks(rw, from)) {
    const bits = (index: number): Reg => builder.bitcast(asInteger(elementType(from)), rw.lane(a, index));
    return (rw.form(a) === Form.Mask ? maskToInteger(rw, a) : undefined) ?? rw.merge(type, times(laneCount(from), bits));
  }
  const unit = transferType(rw, from, true);
  const units = vectorOfSize(sizeInBits(rw.chunkType(from)), unit);
  const chunks = rw.pieces(a).map((chunk) => builder.bitcast(units, chunk));
  const count = Math.ceil(sizeInBits(type) / sizeInBits(unit));
  const parts = times(count, (index) => rw.lane(chunks[Math.floor(index / laneCount(units))], index % laneCount(units)));
  return builder.resize(Op.G_ANYEXT, type, rw.merge(intType(count * sizeInBits(unit)), parts));
}

function integerToVector(rw: Rewriter, type: Type, a: Reg): Reg {
  const { builder } = rw;
  if (!inChunks(rw, type)) {
    const lane = elementType(type);
    const lanes = rw.unmerge(asInteger(lane), laneCount(type), a).map((bits) => builder.bitcast(lane, bits));
    return rw.buildVector(type, lanes);
  }
  const layout = rw.layout(type);
  const unit = transferType(rw, type, false);
  const units = vectorOfSize(sizeInBits(layout.piece), unit);
  const count = Math.ceil(sizeInBits(type) / sizeInBits(unit));
  const parts = rw.unmerge(unit, count, builder.resize(Op.G_ANYEXT, intType(count * sizeInBits(unit)), a));
  const chunks = times(layout.count, (index) => {
    const lanes = times(laneCount(units), (at) => parts[index * laneCount(units) + at] ?? builder.undef(unit));
    return builder.bitcast(layout.piece, rw.buildVector(units, lanes));
  });
  return rw.assemble(type, chunks);
}
