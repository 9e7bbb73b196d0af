/** On Apple's systems every argument that matches `...` is on the stack, in at least eight bytes, and a `va_list` points to the next. */

import { type Assignment, Extension, extensionOf } from '../../../codegen/calls/assignment.ts';
import { pointerList } from '../../../codegen/calls/pointer-list.ts';
import type { VariadicRules } from '../../../codegen/calls/rules.ts';
import { AbiFlag, type AbiValue } from '../../../codegen/calls/signature.ts';
import type { Reg } from '../../../mc/registers.ts';
import { Op } from '../../../mir/opcodes.ts';
import { isFloat, isScalarInt, isVector, sizeInBytes, Type } from '../../../mir/types.ts';
import { times } from '../../../support/arrays.ts';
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
    const parts = times(split.count, () => {
      if (isUniformArray || bytes >= SLOT_BYTES) return args.onStack(carrier, extension, bytes, isUniformArray ? 1 : bytes);
      const isInteger = isScalarInt(carrier);
      return args.onStack(isInteger ? Type.S64 : Type.F64, isInteger ? extension : Extension.Float, SLOT_BYTES, SLOT_BYTES);
    });
    args.pass(leaf, split, parts);
  }
}

function slotAlignment(type: Type): number | undefined {
  const bytes = sizeInBytes(type);
  return bytes > 16 || (isVector(type) && type > Type.V2F64) ? undefined : alignTo(bytes, SLOT_BYTES);
}

const PLAIN_LISTS = pointerList(Type.S64, slotAlignment);

export const APPLE_LISTS: VariadicRules = {
  ...PLAIN_LISTS,
  next(builder, list, type) {
    const isPromoted = isFloat(type) && sizeInBytes(type) < SLOT_BYTES && !isVector(type);
    return isPromoted
      ? builder.cast(Op.G_FPTRUNC, type, PLAIN_LISTS.next(builder, list, Type.F64) as Reg)
      : PLAIN_LISTS.next(builder, list, type);
  },
};
