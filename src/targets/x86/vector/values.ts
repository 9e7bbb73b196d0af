/** What can be read off the generic instructions that define a vector. */
import { constantBytes as leafBytes, splatConstant } from '../../../codegen/select/constants.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, NO_REG, type Reg, smallImmValue } from '../../../mir/operands.ts';
import { elementBits, isVector, sizeInBytes } from '../../../mir/types.ts';
import { times } from '../../../support/arrays.ts';
import { inBytes, Lane, lanesRead, type Mask, VECTOR_BYTES } from './masks.ts';

const MAX_DEPTH = 6;

export function withoutCasts(fn: MachineFunction, value: Reg): Reg {
  let source = value;
  while (fn.definingOpcode(source) === Op.G_BITCAST && isVector(fn.type(sourceOf(fn, source, 1)))) source = sourceOf(fn, source, 1);
  return source;
}

/** An operand of the instruction that defines `value`. */
export function sourceOf(fn: MachineFunction, value: Reg, index: number): Reg {
  return fn.resolve(fn.reg(fn.definition(value), index));
}

export function shuffleLanes(fn: MachineFunction, shuffle: Inst): Mask {
  return times(fn.operandCount(shuffle) - 3, (lane) => smallImmValue(fn.operand(shuffle, 3 + lane)));
}

/** The bytes of a constant vector or floating-point number, padded to a register's size. */
export function constantBytes(fn: MachineFunction, value: Reg): Uint8Array | undefined {
  const source = withoutCasts(fn, value);
  const leaf = fn.definition(source);
  if (fn.opcode(leaf) !== Op.G_CONSTANT_VECTOR && fn.opcode(leaf) !== Op.G_FCONSTANT) return undefined;
  const bytes = new Uint8Array(Math.max(VECTOR_BYTES, sizeInBytes(fn.type(source))));
  bytes.set(leafBytes(fn, leaf));
  return bytes;
}

export function putLane(bytes: Uint8Array, lane: number, size: number, bits: bigint): void {
  for (let at = 0; at < size; at++) bytes[lane * size + at] = Number((bits >> BigInt(8 * at)) & 0xffn);
}

/** A lane that has the value of all the defined lanes; -1 if none is known to. */
export function splatLane(fn: MachineFunction, value: Reg): number {
  const inst = fn.definition(value);
  let lanes: Mask = [];
  if (fn.opcode(inst) === Op.G_SHUFFLE_VECTOR) lanes = shuffleLanes(fn, inst);
  else if (fn.opcode(inst) === Op.G_BUILD_VECTOR) {
    lanes = times(fn.operandCount(inst) - 1, (lane) => definedOrNone(fn, sourceOf(fn, value, lane + 1)) || Lane.Undefined);
  }
  return lanesRead(lanes).length === 1 ? lanes.findIndex((lane) => lane >= 0) : -1;
}

export function definedOrNone(fn: MachineFunction, value: Reg): Reg {
  return fn.definingOpcode(value) === Op.G_IMPLICIT_DEF ? NO_REG : value;
}

/** How many low bits of each lane of `size` bytes may be set. */
export function activeBits(fn: MachineFunction, value: Reg, size: number, depth = 0): number {
  const all = 8 * size;
  const length = Math.max(VECTOR_BYTES, sizeInBytes(fn.type(value)));
  const highest = (bitsAt: (at: number) => number): number =>
    Math.max(...times(length, (at) => bitsAt(at) && 8 * (at % size) + bitsAt(at)));
  const bytes = constantBytes(fn, value);
  if (bytes) return highest((at) => 32 - Math.clz32(bytes[at]));
  if (depth === MAX_DEPTH) return all;
  const source = withoutCasts(fn, value);
  const opcode = fn.definingOpcode(source);
  const of = (index: number, laneSize = size): number => activeBits(fn, sourceOf(fn, source, index), laneSize, depth + 1);
  if (opcode === Op.G_AND) return Math.min(of(1), of(2));
  if (opcode === Op.G_OR || opcode === Op.G_XOR || opcode === Op.G_MERGE_VALUES) return Math.max(of(1), of(2));
  if (opcode === Op.G_UNMERGE_VALUES) return of(2);
  if (opcode === Op.G_SHUFFLE_VECTOR && length === VECTOR_BYTES) {
    // Each byte is taken to be as wide as the widest at its place in a lane of its input.
    const mask = inBytes(shuffleLanes(fn, fn.definition(source)));
    const laneSize = elementBits(fn.type(source)) / 8;
    const inputs = [of(1, laneSize), of(2, laneSize)];
    return highest((at) => (mask[at] < 0 ? 8 : Math.max(0, Math.min(8, inputs[mask[at] >> 4] - 8 * (at % laneSize)))));
  }
  if (elementBits(fn.type(source)) !== all) return all;
  switch (opcode) {
    case Op.G_ZEXT:
    case Op.G_ZEXT_LOW:
      return of(1, size / 2);
    case Op.G_ADD:
      return Math.min(all, Math.max(of(1), of(2)) + 1);
    case Op.G_MUL:
      return Math.min(all, of(1) + of(2));
    case Op.G_SHL:
    case Op.G_LSHR: {
      const amount = splatConstant(fn, sourceOf(fn, source, 2));
      if (!(amount >= 0 && amount < all)) return all;
      return opcode === Op.G_SHL ? Math.min(all, of(1) + amount) : Math.max(0, of(1) - amount);
    }
    default:
      return all;
  }
}
