/** Turns calls of the intrinsics that a target's description declares into `G_INTRINSIC`, for its patterns to select. */
import { Op } from '../../mir/opcodes.ts';
import { type Operand, type Reg, smallImm } from '../../mir/operands.ts';
import type { Type } from '../../mir/types.ts';
import type { DeclaredType, IntrinsicInfo } from '../select/rules.ts';
import type { Handler, IntrinsicCall } from './intrinsic-call.ts';

/** `name` is the declaration's. Of overloaded intrinsics whose names start it, the longest is meant. */
export function describedHandler(intrinsics: readonly IntrinsicInfo[], name: string): Handler | undefined {
  const [intrinsic] = intrinsics
    .filter((each) => name === each.name || (each.isOverloaded && name.startsWith(`${each.name}.`)))
    .sort((a, b) => b.name.length - a.name.length);
  if (!intrinsic) return undefined;
  const id = smallImm(intrinsics.indexOf(intrinsic));
  return (call) => {
    const args = call.args();
    const types = args.map((arg) => call.builder.fn.type(arg));
    if (!fit(call, types, intrinsic.parameters) || !fit(call, call.resultTypes, intrinsic.results))
      throw call.error('is declared with the wrong type');
    const sources = args.map((arg, index) => (intrinsic.immediates.includes(index) ? immediate(call, arg, index) : arg));
    return call.emit(intrinsic.hasSideEffects ? Op.G_INTRINSIC_W_SIDE_EFFECTS : Op.G_INTRINSIC, [id, ...sources]);
  };
}

function fit(call: IntrinsicCall, types: readonly Type[], wanted: readonly DeclaredType[]): boolean {
  const { pointerType } = call.context.subtarget;
  const fits = (type: DeclaredType, index: number): boolean => type === 'any' || (type === 'pointer' ? pointerType : type) === types[index];
  return types.length === wanted.length && wanted.every(fits);
}

function immediate(call: IntrinsicCall, arg: Reg, index: number): Operand {
  const { fn } = call.builder;
  const opcode = fn.definingOpcode(arg);
  if (opcode !== Op.G_CONSTANT && opcode !== Op.G_FCONSTANT) throw call.error(`needs a constant as argument ${index + 1}`);
  return fn.operand(fn.definition(arg), 1);
}
