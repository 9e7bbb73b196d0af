/** Fills and copies that no function of the C library does. Each is a loop over elements. */
import { type Memory, MemoryFlag, memory, Ordering } from '../../mir/memory.ts';
import { Op, Predicate } from '../../mir/opcodes.ts';
import type { Reg } from '../../mir/operands.ts';
import { intType, sizeInBytes, Type } from '../../mir/types.ts';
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
