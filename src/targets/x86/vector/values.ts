/** What can be read off the generic instructions that define a vector. */
import { constantBytes as leafBytes } from '../../../codegen/select/leaves.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, NO_REG, type Reg, smallImmValue } from '../../../mir/operands.ts';
import { elementBits, isVector } from '../../../mir/types.ts';
import { inBytes, Lane, lanesRead, type Mask, maskOf, VECTOR_BYTES } from './masks.ts';

const MAX_DEPTH = 5;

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
  return maskOf(fn.operandCount(shuffle) - 3, (lane) => smallImmValue(fn.operand(shuffle, 3 + lane)));
}

/** The bytes of a constant vector or floating-point number, padded to a register's size. */
export function constantBytes(fn: MachineFunction, value: Reg): Uint8Array | undefined {
  const source = withoutCasts(fn, value);
  const leaf = fn.definition(source);
  if (fn.opcode(leaf) !== Op.G_CONSTANT_VECTOR && fn.opcode(leaf) !== Op.G_FCONSTANT) return undefined;
  const bytes = new Uint8Array(VECTOR_BYTES);
  bytes.set(leafBytes(fn, leaf));
  return bytes;
}

export function putLane(bytes: Uint8Array, lane: number, size: number, bits: bigint): void {
  for (let at = 0; at < size; at++) bytes[lane * size + at] = Number((bits >> BigInt(8 * at)) & 0xffn);
}

/** The value that every lane of a constant has; else NaN. */
export function splatConstant(fn: MachineFunction, value: Reg): number {
  const leaf = fn.definition(value);
  if (fn.opcode(leaf) !== Op.G_CONSTANT_VECTOR) return Number.NaN;
  const first = fn.pool.immValue(fn.operand(leaf, 1));
  for (let at = fn.operandCount(leaf) - 1; at > 1; at--) if (fn.pool.immValue(fn.operand(leaf, at)) !== first) return Number.NaN;
  return first;
}

/** A lane that has the value of all the defined lanes; -1 if none is known to. */
export function splatLane(fn: MachineFunction, value: Reg): number {
  const inst = fn.definition(value);
  let lanes: Mask = [];
  if (fn.opcode(inst) === Op.G_SHUFFLE_VECTOR) lanes = shuffleLanes(fn, inst);
  else if (fn.opcode(inst) === Op.G_BUILD_VECTOR) {
    lanes = maskOf(fn.operandCount(inst) - 1, (lane) => definedOrNone(fn, sourceOf(fn, value, lane + 1)) || Lane.Undefined);
  }
  return lanesRead(lanes).length === 1 ? lanes.findIndex((lane) => lane >= 0) : -1;
}

export function definedOrNone(fn: MachineFunction, value: Reg): Reg {
  return fn.definingOpcode(value) === Op.G_IMPLICIT_DEF ? NO_REG : value;
}

/** A bit for each byte that is surely zero. */
function zeroBytes(fn: MachineFunction, value: Reg, depth: number): number {
  const bitsWhere = (holds: (at: number) => boolean): number =>
    maskOf(VECTOR_BYTES, (at) => Number(holds(at)) << at).reduce((a, b) => a | b);
  const bytes = constantBytes(fn, value);
  if (bytes) return bitsWhere((at) => bytes[at] === 0);
  if (depth === MAX_DEPTH) return 0;
  const source = withoutCasts(fn, value);
  const of = (index: number): number => zeroBytes(fn, sourceOf(fn, source, index), depth + 1);
  switch (fn.definingOpcode(source)) {
    case Op.G_AND:
      return of(1) | of(2);
    case Op.G_OR:
    case Op.G_XOR:
      return of(1) & of(2);
    case Op.G_LSHR: {
      const bits = elementBits(fn.type(source));
      const amount = splatConstant(fn, sourceOf(fn, source, 2));
      return bitsWhere((at) => (at * 8) % bits >= bits - amount);
    }
    case Op.G_SHUFFLE_VECTOR: {
      const zeros = of(1) | (of(2) << VECTOR_BYTES);
      const mask = inBytes(shuffleLanes(fn, fn.definition(source)));
      return bitsWhere((at) => mask[at] >= 0 && ((zeros >> mask[at]) & 1) !== 0);
    }
    default:
      return 0;
  }
}

/** Whether each lane of `size` bytes surely has only zeros above its lowest `used`. */
export function fitsInBytes(fn: MachineFunction, value: Reg, size: number, used: number): boolean {
  const zeros = zeroBytes(fn, value, 0);
  for (let at = 0; at < VECTOR_BYTES; at++) if (at % size >= used && ((zeros >> at) & 1) === 0) return false;
  return true;
}
