/** On Apple's systems every argument that matches `...` is on the stack, in at least eight bytes, and a `va_list` points to the next. */
import { type Assignment, Extension, extensionOf } from '../../../codegen/calls/assignment.ts';
import type { VariadicRules } from '../../../codegen/calls/rules.ts';
import { AbiFlag, type AbiValue } from '../../../codegen/calls/signature.ts';
import { loadField, storeField } from '../../../codegen/calls/transfer.ts';
import type { Reg } from '../../../mc/registers.ts';
import type { Builder } from '../../../mir/builder.ts';
import { FrameKind } from '../../../mir/frame.ts';
import { memory } from '../../../mir/memory.ts';
import { Op } from '../../../mir/opcodes.ts';
import { isFloat, isScalarInt, isVector, sizeInBytes, Type } from '../../../mir/types.ts';
import { CompileError } from '../../../support/diagnostics.ts';
import { alignTo } from '../../../support/math.ts';
import { splitValue } from '../value-splits.ts';

const SLOT_BYTES = 8;

/** The leaves of an array of one type are packed together. Any other leaf is widened to fill its slot. */
export function assignVariadic(leaves: readonly AbiValue[], isUniformArray: boolean, args: Assignment): void {
  args.stackBytes = alignTo(args.stackBytes, SLOT_BYTES);
  for (const leaf of leaves) {
    if (leaf.flags & AbiFlag.ByVal) throw new CompileError("on Apple's systems a 'byval' argument cannot match '...'");
    const { split, carrier } = splitValue(leaf);
    const bytes = sizeInBytes(carrier);
    const extension = isScalarInt(carrier) ? extensionOf(leaf) : Extension.Any;
    if (!isUniformArray && carrier === Type.S64 && split.count > 1) args.stackBytes = alignTo(args.stackBytes, 2 * SLOT_BYTES);
    const parts = Array.from({ length: split.count }, () => {
      if (isUniformArray || bytes >= SLOT_BYTES) return args.onStack(carrier, extension, bytes, isUniformArray ? 1 : bytes);
      const isInteger = isScalarInt(carrier);
      return args.onStack(isInteger ? Type.S64 : Type.F64, isInteger ? extension : Extension.Float, SLOT_BYTES, SLOT_BYTES);
    });
    args.pass(leaf, split, parts);
  }
}

function enter(builder: Builder, named: Assignment): (list: Reg) => void {
  const first = builder.fn.frame.add(FrameKind.Incoming, 0, SLOT_BYTES, alignTo(named.stackBytes, SLOT_BYTES));
  return (list) => storeField(builder, list, 0, builder.frameIndex(Type.S64, first));
}

function next(builder: Builder, list: Reg, type: Type): Reg | undefined {
  const bytes = sizeInBytes(type);
  if (bytes > 16 || (isVector(type) && type > Type.V2F64)) return undefined;
  const slotBytes = alignTo(bytes, SLOT_BYTES);
  const pointer = loadField(builder, list, 0, Type.S64);
  const slot = slotBytes === SLOT_BYTES ? pointer : builder.binaryConstant(Op.G_AND, builder.offset(pointer, 15), -16);
  storeField(builder, list, 0, builder.offset(slot, slotBytes));
  if (!isFloat(type) || bytes >= SLOT_BYTES) return builder.load(type, slot, memory(bytes, SLOT_BYTES));
  return builder.cast(Op.G_FPTRUNC, type, builder.load(Type.F64, slot, memory(SLOT_BYTES, SLOT_BYTES)));
}

export const APPLE_LISTS: VariadicRules = { listBytes: SLOT_BYTES, enter, next };
