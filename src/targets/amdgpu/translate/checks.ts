/** The IR verifier knows nothing of the target's intrinsics, so their handlers check them. */
import type { IntrinsicCall } from '../../../codegen/translate/intrinsic-call.ts';
import type { Reg } from '../../../mir/operands.ts';
import { Type } from '../../../mir/types.ts';

export function expect(call: IntrinsicCall, holds: boolean): void {
  if (!holds) throw call.error('is declared with the wrong type');
}

/** An immediate argument of `bits` bits. */
export function field(call: IntrinsicCall, index: number, bits: number): number {
  const value = call.builder.fn.type(call.arg(index)) === Type.S1 ? -call.immediate(index) : call.immediate(index);
  if (value < 0 || value >= 2 ** bits) throw call.error(`takes 0 to ${2 ** bits - 1} as argument ${index + 1}, not ${value}`);
  return value | 0;
}

export function word(call: IntrinsicCall, index: number): Reg {
  expect(call, index < call.count && call.builder.fn.type(call.arg(index)) === Type.S32);
  return call.arg(index);
}
