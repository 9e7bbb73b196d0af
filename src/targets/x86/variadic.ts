/** The System V `va_list`: two offsets into an area where the argument registers are saved, and a pointer into the stack. */

import type { Assignment } from '../../codegen/calls/assignment.ts';
import type { VariadicRules } from '../../codegen/calls/rules.ts';
import { loadField, storeField } from '../../codegen/calls/transfer.ts';
import type { Reg } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import { FrameKind } from '../../mir/frame.ts';
import { memory } from '../../mir/memory.ts';
import { Op, Predicate } from '../../mir/opcodes.ts';
import { isScalarInt, isVector, sizeInBytes, Type } from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import { alignTo } from '../../support/math.ts';
import { X86Reg } from './generated/registers.ts';

export const INTEGER_ARGUMENTS = [X86Reg.RDI, X86Reg.RSI, X86Reg.RDX, X86Reg.RCX, X86Reg.R8, X86Reg.R9] as number[] as Reg[];
export const VECTOR_ARGUMENTS = times(8, (i) => (X86Reg.XMM0 + i) as Reg);

const enum List {
  IntegerOffset = 0,
  VectorOffset = 4,
  Stack = 8,
  SaveArea = 16,
  Bytes = 24,
}

const INTEGERS_END = 48;
const VECTORS_END = 176;

function lowHalf(builder: Builder, vector: Reg): Reg {
  const [low, high] = [builder.fn.newReg(Type.V2S64), builder.fn.newReg(Type.V2S64)];
  builder.start(Op.G_UNMERGE_VALUES, 2).add(low).add(high).add(vector);
  return low;
}

function enter(builder: Builder, named: Assignment, values: readonly Reg[]): (list: Reg) => void {
  const { frame } = builder.fn;
  const area = builder.frameIndex(Type.S64, frame.add(FrameKind.Local, VECTORS_END, 16));
  const stack = builder.frameIndex(Type.S64, frame.add(FrameKind.Incoming, 0, 8, named.stackBytes));
  for (const [i, { reg }] of named.variadicRegisters.entries()) {
    const integer = INTEGER_ARGUMENTS.indexOf(reg);
    const isWide = reg >= X86Reg.YMM0;
    const vector = reg - (isWide ? X86Reg.YMM0 : X86Reg.XMM0);
    if (integer >= 0) storeField(builder, area, integer * 8, values[i]);
    else if (vector >= 0) storeField(builder, area, INTEGERS_END + vector * 16, isWide ? lowHalf(builder, values[i]) : values[i]);
  }
  return (list) => {
    storeField(builder, list, List.IntegerOffset, builder.constant(Type.S32, INTEGERS_END - named.free(INTEGER_ARGUMENTS).length * 8));
    storeField(builder, list, List.VectorOffset, builder.constant(Type.S32, VECTORS_END - named.free(VECTOR_ARGUMENTS).length * 16));
    storeField(builder, list, List.Stack, stack);
    storeField(builder, list, List.SaveArea, area);
  };
}

/** Works out both places where the argument may be, and selects one. */
function next(builder: Builder, list: Reg, type: Type): Reg | undefined {
  const bytes = sizeInBytes(type);
  if (bytes > 16 || (isVector(type) && bytes < 16)) return undefined;
  const slotBytes = alignTo(bytes, 8);
  const stack = loadField(builder, list, List.Stack, Type.S64);
  let address = slotBytes === 8 ? stack : builder.alignUp(stack, 16);
  let nextStack = builder.offset(address, slotBytes);
  if (type !== Type.F80) {
    const [field, step, end] = isScalarInt(type) ? [List.IntegerOffset, slotBytes, INTEGERS_END] : [List.VectorOffset, 16, VECTORS_END];
    const offset = loadField(builder, list, field, Type.S32);
    const isSaved = builder.compare(Predicate.ULE, offset, builder.constant(Type.S32, end - step));
    const saved = builder.binary(Op.G_ADD, loadField(builder, list, List.SaveArea, Type.S64), builder.cast(Op.G_ZEXT, Type.S64, offset));
    storeField(builder, list, field, builder.select(isSaved, builder.offset(offset, step), offset));
    address = builder.select(isSaved, saved, address);
    nextStack = builder.select(isSaved, stack, nextStack);
  }
  storeField(builder, list, List.Stack, nextStack);
  return builder.load(type, address, memory(bytes, 8));
}

export const SYSTEM_V_LISTS: VariadicRules = { listBytes: List.Bytes, enter, next };
