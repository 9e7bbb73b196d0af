/** Fills and copies that no function of the C library does. Each is a loop over elements. */

import { type Memory, MemoryFlag, memory, memoryPart, Ordering } from '../../mir/memory.ts';
import { Op, Predicate } from '../../mir/opcodes.ts';
import type { Reg } from '../../mir/operands.ts';
import { intType, sizeInBytes, Type, vectorType } from '../../mir/types.ts';
import { vectorOf } from '../calls/parts.ts';
import { temporary } from '../calls/transfer.ts';
import { type IntrinsicCall, NOTHING } from './intrinsic-call.ts';

const LOOP_PROBABILITY = 0.9;
const ATOMIC_SIZES = [1, 2, 4, 8, 16];

/** Visits the offsets from 0 up to `bytes`. It counts in a stack slot, which promotion then moves to a register. */
function forEachOffset(call: IntrinsicCall, bytes: Reg, stride: number, visit: (offset: Reg) => void): readonly Reg[] {
  const { builder, blocks } = call;
  const type = builder.fn.type(bytes);
  const word = memory(sizeInBytes(type), sizeInBytes(type));
  const counter = temporary(call.context, sizeInBytes(type), sizeInBytes(type));
  const [loop, done] = [blocks.create(), blocks.create()];
  const continueAt = (offset: Reg): void => {
    builder.store(offset, counter, word);
    blocks.branchIf(builder.compare(Predicate.ULT, offset, bytes), loop, done, LOOP_PROBABILITY);
  };
  continueAt(builder.constant(type, 0));
  blocks.begin(loop);
  const offset = builder.load(type, counter, word);
  visit(offset);
  continueAt(builder.offset(offset, stride));
  blocks.begin(done);
  return NOTHING;
}

function lengthOf(call: IntrinsicCall): Reg {
  return call.operations.resize(Op.G_ZEXT, call.builder.fn.type(call.arg(0)), call.arg(2));
}

export function fillWithPattern(call: IntrinsicCall): readonly Reg[] {
  const { builder, values } = call;
  const { layout } = values.module;
  if (values.typeOf(call.value(1)) === Type.None) throw call.error('cannot repeat an aggregate');
  const type = values.body.type(call.value(1));
  const stride = layout.allocSize(type);
  const volatile = call.immediate(3) === 0 ? MemoryFlag.None : MemoryFlag.Volatile;
  const space = call.accesses.addressSpace(call.value(0));
  const access = memory(layout.storeSize(type), Math.min(call.alignment(0), stride & -stride), volatile, Ordering.NotAtomic, space);
  const [start, pattern] = call.args();
  const bytes = builder.binaryConstant(Op.G_MUL, lengthOf(call), stride);
  return forEachOffset(call, bytes, stride, (offset) => builder.store(pattern, builder.binary(Op.G_ADD, start, offset), access));
}

function elementSize(call: IntrinsicCall): number {
  const size = call.immediate(3);
  if (!ATOMIC_SIZES.includes(size)) throw call.error(`needs elements of ${ATOMIC_SIZES.join(', ')} bytes`);
  return size;
}

function elementAccess(call: IntrinsicCall, pointer: number): Memory {
  const size = elementSize(call);
  return memory(size, size, MemoryFlag.None, Ordering.Unordered, call.accesses.addressSpace(call.value(pointer)));
}

export function fillElements(call: IntrinsicCall): readonly Reg[] {
  const { builder } = call;
  const size = elementSize(call);
  const type = intType(8 * size);
  const [start, byte] = call.args();
  const element = builder.binary(
    Op.G_MUL,
    builder.resize(Op.G_ZEXT, type, byte),
    builder.bigConstant(type, BigInt(`0x${'01'.repeat(size)}`)),
  );
  return forEachOffset(call, lengthOf(call), size, (offset) =>
    builder.store(element, builder.binary(Op.G_ADD, start, offset), elementAccess(call, 0)),
  );
}

/** Goes backwards if the destination is the higher, in case the two overlap. */
export function copyElements(call: IntrinsicCall): readonly Reg[] {
  const { builder } = call;
  const size = elementSize(call);
  const [to, from] = call.args();
  if (builder.fn.type(to) !== builder.fn.type(from)) throw call.error('cannot copy between pointers of different sizes');
  const bytes = lengthOf(call);
  const last = builder.offset(bytes, -size);
  return forEachOffset(call, bytes, size, (done) => {
    const offset = builder.select(builder.compare(Predicate.UGT, to, from), builder.binary(Op.G_SUB, last, done), done);
    const element = builder.load(intType(8 * size), builder.binary(Op.G_ADD, from, offset), elementAccess(call, 1));
    builder.store(element, builder.binary(Op.G_ADD, to, offset), elementAccess(call, 0));
  });
}

/** The most bytes that are copied without a loop, and in one round of a loop. */
const MAX_STRAIGHT_BYTES = 256;
const ROUND_BYTES = 16;

/** `memcpy`, `memmove` or `memset` without a library, between any address spaces: by words, and then by bytes. */
export function transferInLine(call: IntrinsicCall, opcode: Op): readonly Reg[] {
  const { builder, operations, accesses } = call;
  const { fn } = builder;
  const sets = opcode === Op.G_MEMSET;
  const [to, from] = call.args();
  const bytes = lengthOf(call);
  const type = fn.type(bytes);
  const volatile = call.immediate(3) === 0 ? MemoryFlag.None : MemoryFlag.Volatile;
  const spaces = [0, sets ? 0 : 1].map((index) => accesses.addressSpace(call.value(index)));
  const [target, source] = spaces.map((space, index) => memory(0, call.alignment(index), volatile, Ordering.NotAtomic, space));
  const at = (base: Reg, offset: Reg): Reg => builder.binary(Op.G_ADD, base, operations.resize(Op.G_ZEXT, fn.type(base), offset));
  const known = BigInt(sets ? fn.constantValue(from) & 0xff : 0);
  const repeated = (): Reg =>
    fn.definingOpcode(from) === Op.G_CONSTANT
      ? builder.bigConstant(Type.S32, known * 0x01010101n)
      : builder.binaryConstant(Op.G_MUL, builder.cast(Op.G_ZEXT, Type.S32, from), 0x01010101);
  const word = sets ? repeated() : from;
  /** `multiple` divides the offset. */
  const read = (offset: Reg, size: number, multiple: number): Reg => {
    const piece = size < 4 ? intType(8 * size) : vectorType(size / 4, Type.S32);
    if (!sets) return builder.load(piece, at(from, offset), memoryPart(source, multiple, size));
    return size < 4 ? operations.resize(Op.G_ZEXT, piece, word) : vectorOf(builder, new Array(size / 4).fill(word));
  };
  const write = (value: Reg, offset: Reg, multiple: number): void =>
    builder.store(value, at(to, offset), memoryPart(target, multiple, sizeInBytes(fn.type(value))));
  const straight = (start: number, end: number): readonly Reg[] => {
    const waiting: [Reg, Reg, number][] = [];
    for (let offset = start, size = ROUND_BYTES; offset < end; offset += size) {
      while (size > end - offset) size /= 2;
      const place = builder.constant(type, offset);
      waiting.push([read(place, size, offset), place, offset]);
      if (opcode !== Op.G_MEMMOVE || offset + size === end) for (const piece of waiting.splice(0)) write(...piece);
    }
    return NOTHING;
  };
  const count = fn.constantValue(bytes);
  if (count >= 0 && count <= MAX_STRAIGHT_BYTES) return straight(0, count);
  if (opcode === Op.G_MEMMOVE) {
    const { hooks } = call.values;
    const [high, low] = [to, from].map(
      (address, i) => hooks?.castAddress(address, call.context.subtarget.pointerType, spaces[i], 0) ?? address,
    );
    return forEachOffset(call, bytes, 1, (done) => {
      const mirrored = builder.offset(builder.binary(Op.G_SUB, bytes, done), -1);
      const offset = builder.select(builder.compare(Predicate.UGT, high, low), mirrored, done);
      write(read(offset, 1, 1), offset, 1);
    });
  }
  const whole = count >= 0 ? builder.constant(type, count - (count % ROUND_BYTES)) : builder.binaryConstant(Op.G_AND, bytes, -ROUND_BYTES);
  forEachOffset(call, whole, ROUND_BYTES, (offset) => write(read(offset, ROUND_BYTES, ROUND_BYTES), offset, ROUND_BYTES));
  if (count >= 0) return straight(count - (count % ROUND_BYTES), count);
  return forEachOffset(call, builder.binary(Op.G_SUB, bytes, whole), 1, (done) => {
    const offset = builder.binary(Op.G_ADD, whole, done);
    write(read(offset, 1, 1), offset, 1);
  });
}
