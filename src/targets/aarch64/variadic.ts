/** The standard `va_list`: a pointer into the stack, and for each bank the end of its saved registers and a negative offset from there. */
import type { Assignment } from '../../codegen/calls/assignment.ts';
import type { VariadicRules } from '../../codegen/calls/rules.ts';
import { loadField, storeField } from '../../codegen/calls/transfer.ts';
import type { Reg } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import { FrameKind } from '../../mir/frame.ts';
import { memory } from '../../mir/memory.ts';
import { Op, Predicate } from '../../mir/opcodes.ts';
import { isScalarInt, isVector, sizeInBytes, Type } from '../../mir/types.ts';
import { alignTo } from '../../support/math.ts';
import { A64Reg } from './generated/registers.ts';
import { registerRange } from './registers.ts';

export const INTEGER_ARGUMENTS = registerRange(A64Reg.X0, A64Reg.X7);
export const VECTOR_ARGUMENTS = registerRange(A64Reg.Q0, A64Reg.Q7);

const enum List {
  Stack = 0,
  IntegerTop = 8,
  VectorTop = 16,
  IntegerOffset = 24,
  VectorOffset = 28,
  Bytes = 32,
}

function enter(builder: Builder, named: Assignment, values: readonly Reg[]): (list: Reg) => void {
  const { fn } = builder;
  const integerBytes = named.free(INTEGER_ARGUMENTS).length * 8;
  const vectorBytes = named.free(VECTOR_ARGUMENTS).length * 16;
  const integerTop = alignTo(integerBytes, 16);
  const area = builder.frameIndex(Type.S64, fn.frame.add(FrameKind.Local, integerTop + vectorBytes, 16));
  const stack = builder.frameIndex(Type.S64, fn.frame.add(FrameKind.Incoming, 0, 8, alignTo(named.stackBytes, 8)));
  let offset = integerTop - integerBytes;
  for (const value of values) {
    storeField(builder, area, offset, value);
    offset += sizeInBytes(fn.type(value));
  }
  return (list) => {
    storeField(builder, list, List.Stack, stack);
    storeField(builder, list, List.IntegerTop, builder.offset(area, integerTop));
    storeField(builder, list, List.VectorTop, builder.offset(area, integerTop + vectorBytes));
    storeField(builder, list, List.IntegerOffset, builder.constant(Type.S32, -integerBytes));
    storeField(builder, list, List.VectorOffset, builder.constant(Type.S32, -vectorBytes));
  };
}

/** Works out both places where the argument may be, and selects one. */
function next(builder: Builder, list: Reg, type: Type): Reg | undefined {
  const bytes = sizeInBytes(type);
  if (bytes > 16 || (isVector(type) && type > Type.V2F64)) return undefined;
  const slotBytes = alignTo(bytes, 8);
  const aligned = (value: Reg): Reg => (slotBytes === 8 ? value : builder.alignUp(value, 16));
  const [topField, field, step] = isScalarInt(type)
    ? [List.IntegerTop, List.IntegerOffset, slotBytes]
    : [List.VectorTop, List.VectorOffset, 16];
  const stack = loadField(builder, list, List.Stack, Type.S64);
  const onStack = aligned(stack);
  const offset = aligned(loadField(builder, list, field, Type.S32));
  const isSaved = builder.compare(Predicate.SLT, offset, builder.constant(Type.S32, 0));
  const saved = builder.binary(Op.G_ADD, loadField(builder, list, topField, Type.S64), builder.cast(Op.G_SEXT, Type.S64, offset));
  storeField(builder, list, field, builder.select(isSaved, builder.offset(offset, step), offset));
  storeField(builder, list, List.Stack, builder.select(isSaved, stack, builder.offset(onStack, slotBytes)));
  return builder.load(type, builder.select(isSaved, saved, onStack), memory(bytes, 8));
}

export const AAPCS_LISTS: VariadicRules = { listBytes: List.Bytes, enter, next };
