/** Turns a value into what its parts carry, and back. Callers and callees, arguments and results all come through here. */
import type { Builder } from '../../mir/builder.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Reg, smallImm } from '../../mir/operands.ts';
import {
  elementBits,
  elementType,
  intType,
  isScalarInt,
  isVector,
  laneCount,
  sizeInBits,
  Type,
  vectorType,
  withElement,
} from '../../mir/types.ts';
import { type IntList, times } from '../../support/arrays.ts';
import { Extension, extensionOf, type Passing, type Split } from './assignment.ts';

/** By `Extension`. */
const EXTENDING_OPCODES = [Op.G_ANYEXT, Op.G_SEXT, Op.G_ZEXT, Op.G_FPEXT];

/** Adds to `out` a register for each part of a value that travels directly. */
export function toParts(builder: Builder, passing: Passing, value: Reg, out: IntList<Reg>): void {
  const { split, parts } = passing;
  if (split.count === 1 && split.whole === passing.value.type) {
    out.push(widen(builder, value, parts[0].type, parts[0].extension));
    return;
  }
  const pieces = cut(builder, widen(builder, value, split.whole, extensionOf(passing.value)), split);
  for (let i = 0; i < parts.length; i++) out.push(widen(builder, pieces[i], parts[i].type, parts[i].extension));
}

/** The value whose parts are in `carried`, from `start` on. */
export function fromParts(builder: Builder, passing: Passing, carried: IntList<Reg>, start: number): Reg {
  const { split, parts, value } = passing;
  if (split.count === 1 && split.whole === value.type) return narrow(builder, carried.get(start), value.type, parts[0].extension);
  const pieces = parts.map((part, i) => narrow(builder, carried.get(start + i), split.piece, part.extension));
  return narrow(builder, join(builder, pieces, split), value.type, extensionOf(value));
}

/** Makes a value fill a type that is at least as wide. */
export function widen(builder: Builder, value: Reg, type: Type, extension: Extension): Reg {
  const from = builder.fn.type(value);
  if (from === type) return value;
  const opcode = EXTENDING_OPCODES[extension];
  if (sizeInBits(from) === sizeInBits(type)) return builder.bitcast(type, value);
  if (isVector(from) && isVector(type)) return resizeLanes(builder, opcode, type, withLaneCount(builder, value, laneCount(type)));
  if (extension === Extension.Float) return builder.cast(opcode, type, value);
  return builder.bitcast(type, builder.cast(opcode, bitsOf(type), builder.bitcast(bitsOf(from), value)));
}

/** The reverse of `widen`. */
export function narrow(builder: Builder, value: Reg, type: Type, extension: Extension): Reg {
  const from = builder.fn.type(value);
  if (from === type) return value;
  if (sizeInBits(from) === sizeInBits(type)) return builder.bitcast(type, value);
  const opcode = extension === Extension.Float ? Op.G_FPTRUNC : Op.G_TRUNC;
  if (isVector(from) && isVector(type)) {
    return withLaneCount(builder, resizeLanes(builder, opcode, withElement(from, elementType(type)), value), laneCount(type));
  }
  if (extension === Extension.Float) return builder.cast(opcode, type, value);
  let bits = builder.bitcast(bitsOf(from), value);
  if (extension !== Extension.Any) {
    bits = builder.binary(extension === Extension.Sign ? Op.G_ASSERT_SEXT : Op.G_ASSERT_ZEXT, bits, smallImm(sizeInBits(type)));
  }
  return builder.bitcast(type, builder.cast(Op.G_TRUNC, bitsOf(type), bits));
}

function bitsOf(type: Type): Type {
  return isScalarInt(type) ? type : intType(sizeInBits(type));
}

function resizeLanes(builder: Builder, opcode: Op, type: Type, vector: Reg): Reg {
  return elementBits(builder.fn.type(vector)) === elementBits(type) ? builder.bitcast(type, vector) : builder.cast(opcode, type, vector);
}

/** Drops lanes, or adds undefined ones. */
function withLaneCount(builder: Builder, vector: Reg, count: number): Reg {
  const type = builder.fn.type(vector);
  if (laneCount(type) === count) return vector;
  const lanes = times(count, (lane) => (lane < laneCount(type) ? lane : -1));
  return builder.shuffle(vector, builder.undef(type), lanes);
}

/** The lanes of a vector; a scalar is its own only lane. */
export function lanesOf(builder: Builder, vector: Reg): Reg[] {
  const type = builder.fn.type(vector);
  if (!isVector(type)) return [vector];
  return times(laneCount(type), (lane) => {
    const index = builder.constant(Type.S32, lane);
    const result = builder.define(Op.G_EXTRACT_VECTOR_ELT, elementType(type));
    builder.add(vector).add(index);
    return result;
  });
}

/** The reverse of `lanesOf`. */
export function vectorOf(builder: Builder, lanes: readonly Reg[]): Reg {
  return lanes.length === 1 ? lanes[0] : gather(builder, Op.G_BUILD_VECTOR, vectorType(lanes.length, builder.fn.type(lanes[0])), lanes);
}

export function gather(builder: Builder, opcode: Op, type: Type, sources: readonly Reg[]): Reg {
  const result = builder.define(opcode, type);
  for (const source of sources) builder.add(source);
  return result;
}

/** The type that `G_UNMERGE_VALUES` cuts into the pieces. */
function mergedType({ whole, piece, count }: Split): Type {
  return isVector(piece) ? vectorType(laneCount(piece) * count, elementType(piece)) : bitsOf(whole);
}

function cut(builder: Builder, whole: Reg, split: Split): Reg[] {
  if (split.count === 1) return [builder.bitcast(split.piece, whole)];
  if (split.piece === elementType(split.whole)) return lanesOf(builder, whole);
  const source = builder.bitcast(mergedType(split), whole);
  const pieces = times(split.count, () => builder.fn.newReg(split.piece));
  builder.start(Op.G_UNMERGE_VALUES, split.count);
  for (const piece of pieces) builder.add(piece);
  builder.add(source);
  return pieces;
}

function join(builder: Builder, pieces: readonly Reg[], split: Split): Reg {
  if (split.count === 1) return builder.bitcast(split.whole, pieces[0]);
  if (split.piece === elementType(split.whole)) return vectorOf(builder, pieces);
  return builder.bitcast(split.whole, gather(builder, Op.G_MERGE_VALUES, mergedType(split), pieces));
}
