/** Loads and stores of illegal types, as legal ones that together touch exactly the same bytes. Memory is little-endian. */
import { type Memory, memoryBytes, memoryPart } from '../../mir/memory.ts';
import { Op } from '../../mir/opcodes.ts';
import type { Inst, Reg } from '../../mir/operands.ts';
import { elementBits, intType, isVector, sizeInBits, sizeInBytes, type Type, vectorOfSize } from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import { isPowerOfTwo, log2 } from '../../support/math.ts';
import { Form } from './layout.ts';
import { High } from './pieces.ts';
import { DONE, type Rewriter } from './rewriter.ts';
import { extend, narrowed } from './widen.ts';

/** The memory of one load or store, from which parts are taken. */
class Place {
  constructor(
    private readonly rw: Rewriter,
    private readonly address: Reg,
    private readonly access: Memory,
  ) {}

  load(type: Type, offset: number, bytes = sizeInBytes(type), opcode = Op.G_LOAD): Reg {
    const { builder } = this.rw;
    return builder.load(type, builder.offset(this.address, offset), memoryPart(this.access, offset, bytes), opcode);
  }

  store(value: Reg, offset: number, bytes = sizeInBytes(this.rw.fn.type(value))): void {
    const { builder } = this.rw;
    builder.store(value, builder.offset(this.address, offset), memoryPart(this.access, offset, bytes));
  }
}

/** How many low bits of a widened integer to access first; 0 if one access takes it all. */
function firstPartBits(rw: Rewriter, type: Type): number {
  const bytes = sizeInBytes(type);
  const wordBytes = sizeInBytes(rw.rules.wordType);
  if (bytes > wordBytes) return 8 * wordBytes * Math.floor((bytes - 1) / wordBytes);
  return isPowerOfTwo(bytes) ? 0 : 8 << log2(bytes);
}

/** The offsets and sizes, powers of two from the largest, that cover the real bytes of a padded chunk. */
function tailParts(bytes: number): [offset: number, size: number][] {
  const parts: [number, number][] = [];
  for (let offset = 0; offset < bytes; offset += parts[parts.length - 1][1]) parts.push([offset, 1 << log2(bytes - offset)]);
  return parts;
}

/** Whether the value has to pass through an integer of its size. */
function isPacked(form: Form, type: Type): boolean {
  return form === Form.Soft || (isVector(type) && elementBits(type) % 8 !== 0);
}

export function lowerLoad(rw: Rewriter, inst: Inst): Reg {
  const { fn, builder } = rw;
  const opcode = fn.opcode(inst);
  const type = rw.typeAt(inst, 0);
  const place = new Place(rw, fn.reg(inst, 1), fn.memory(inst));
  const { form, piece, count } = rw.layout(type);
  const bytes = memoryBytes(fn.memory(inst)) || sizeInBytes(type);
  if (bytes < sizeInBytes(type))
    return builder.cast(opcode === Op.G_SEXTLOAD ? Op.G_SEXT : Op.G_ZEXT, type, place.load(intType(8 * bytes), 0));
  if (isPacked(form, type)) return builder.bitcast(type, place.load(intType(sizeInBits(type)), 0));
  if (form === Form.Widened) {
    const lowBits = firstPartBits(rw, type);
    if (lowBits === 0) {
      const value = place.load(piece, 0, bytes, bytes < sizeInBytes(piece) ? Op.G_ZEXTLOAD : Op.G_LOAD);
      // Even a boolean's padding may hold anything, if the memory was never written and the value is then frozen.
      return narrowed(rw, type, value, sizeInBits(type) === 8 * bytes ? High.Zero : High.Any);
    }
    const low = builder.cast(Op.G_ZEXT, piece, place.load(intType(lowBits), 0));
    const high = builder.cast(Op.G_ZEXT, piece, place.load(intType(sizeInBits(type) - lowBits), lowBits / 8));
    return narrowed(rw, type, builder.binary(Op.G_OR, low, rw.shift(Op.G_SHL, high, lowBits)), High.Zero);
  }
  const size = sizeInBytes(piece);
  const part = (index: number): Reg =>
    bytes - index * size >= size ? place.load(piece, index * size) : loadTail(rw, place, piece, index * size, bytes - index * size);
  return rw.assemble(type, times(count, part));
}

function loadTail(rw: Rewriter, place: Place, type: Type, start: number, bytes: number): Reg {
  const { builder } = rw;
  let vector = builder.undef(type);
  for (const [offset, size] of tailParts(bytes)) {
    const lane = intType(8 * size);
    if (offset === 0 && rw.rules.partialVectorBytes.includes(size)) vector = place.load(type, start, size);
    else
      vector = rw.withLane(builder.bitcast(vectorOfSize(sizeInBits(type), lane), vector), offset / size, place.load(lane, start + offset));
  }
  return builder.bitcast(type, vector);
}

export function lowerStore(rw: Rewriter, inst: Inst): Reg {
  const { fn, builder } = rw;
  const value = fn.reg(inst, 0);
  const type = fn.type(value);
  const place = new Place(rw, fn.reg(inst, 1), fn.memory(inst));
  const { form, piece } = rw.layout(type);
  const bytes = memoryBytes(fn.memory(inst)) || sizeInBytes(type);
  if (bytes < sizeInBytes(type)) place.store(builder.cast(Op.G_TRUNC, intType(8 * bytes), value), 0);
  else if (isPacked(form, type)) place.store(builder.bitcast(intType(sizeInBits(type)), value), 0);
  else if (form === Form.Widened) {
    const lowBits = firstPartBits(rw, type);
    const wide = extend(rw, value, piece, lowBits === 0 && sizeInBits(type) < 8 * bytes ? High.Zero : High.Any);
    if (lowBits === 0) place.store(wide, 0, bytes);
    else {
      place.store(builder.cast(Op.G_TRUNC, intType(lowBits), wide), 0);
      place.store(builder.cast(Op.G_TRUNC, intType(sizeInBits(type) - lowBits), rw.shift(Op.G_LSHR, wide, lowBits)), lowBits / 8);
    }
  } else {
    const size = sizeInBytes(piece);
    for (const [index, part] of rw.pieces(value).entries()) {
      if (bytes - index * size >= size) place.store(part, index * size);
      else storeTail(rw, place, part, index * size, bytes - index * size);
    }
  }
  return DONE;
}

function storeTail(rw: Rewriter, place: Place, vector: Reg, start: number, bytes: number): void {
  for (const [offset, size] of tailParts(bytes)) {
    const lanes = vectorOfSize(sizeInBits(rw.fn.type(vector)), intType(8 * size));
    if (offset === 0 && rw.rules.partialVectorBytes.includes(size)) place.store(vector, start, size);
    else place.store(rw.lane(rw.builder.bitcast(lanes, vector), offset / size), start + offset);
  }
}
