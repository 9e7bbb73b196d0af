/** A call of `bcmp` or `memcmp` that only asks whether a few bytes are equal becomes loads, of which the last may overlap. */
import { Attr } from '../../ir/attributes.ts';
import type { IrFunction } from '../../ir/globals.ts';
import { Opcode } from '../../ir/opcodes.ts';
import { I32, PTR } from '../../ir/types.ts';
import type { Instruction } from '../../ir/values.ts';
import { memory } from '../../mir/memory.ts';
import { Op, Predicate } from '../../mir/opcodes.ts';
import { NO_REG } from '../../mir/operands.ts';
import { intType, sizeInBytes, Type } from '../../mir/types.ts';
import { log2 } from '../../support/math.ts';
import type { Context } from '../context.ts';
import type { Values } from './values.ts';

const MAX_LOADS = 4;

/** Returns whether it has translated the call. */
export function expandMemoryComparison(context: Context, values: Values, call: Instruction, callee: IrFunction): boolean {
  if (callee.name !== 'bcmp' && (callee.name !== 'memcmp' || !isOnlyComparedWithZero(values, call))) return false;
  const { body } = values;
  const { builder, subtarget } = context;
  if (!callee.isDeclaration || body.opcode(call) !== Opcode.Call || body.callAttributes(call).has(Attr.NoBuiltin)) return false;
  if (body.argumentCount(call) !== 3 || body.type(call) !== I32) return false;
  if (body.type(body.operand(call, 0)) !== PTR || body.type(body.operand(call, 1)) !== PTR) return false;
  const bytes = values.integer(body.operand(call, 2));
  const wordBytes = sizeInBytes(subtarget.pointerType);
  if (!(bytes > 0 && bytes <= (context.optimizeForSize ? 1 : MAX_LOADS) * wordBytes)) return false;

  const step = Math.min(1 << log2(bytes), wordBytes);
  const type = intType(step * 8);
  const blocks = [values.operand(call, 0), values.operand(call, 1)];
  let differs = NO_REG;
  for (let offset = 0; offset < bytes; offset += step) {
    const [a, b] = blocks.map((block) => builder.load(type, builder.offset(block, Math.min(offset, bytes - step)), memory(step, 1)));
    if (step === bytes) differs = builder.compare(Predicate.NE, a, b);
    else differs = offset === 0 ? builder.binary(Op.G_XOR, a, b) : builder.binary(Op.G_OR, differs, builder.binary(Op.G_XOR, a, b));
  }
  if (step < bytes) differs = builder.compare(Predicate.NE, differs, builder.constant(type, 0));
  values.define(call, builder.cast(Op.G_ZEXT, Type.S32, differs));
  return true;
}

function isOnlyComparedWithZero(values: Values, call: Instruction): boolean {
  const { body } = values;
  const next = (call + 1) as Instruction;
  if (body.useCount(call) !== 1 || next === body.valueCount || body.opcode(next) !== Opcode.ICmp) return false;
  const isEquality = body.predicate(next) === Predicate.EQ || body.predicate(next) === Predicate.NE;
  return isEquality && body.operand(next, 0) === call && values.integer(body.operand(next, 1)) === 0;
}
