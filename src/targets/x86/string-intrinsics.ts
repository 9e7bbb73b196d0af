/** SSE4.2's comparisons of strings. Each intrinsic gives one of the instruction's outputs: an index, a mask, or a flag. */
import { buildIntrinsic } from '../../codegen/translate/intrinsic-instructions.ts';
import type { Builder } from '../../mir/builder.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Reg, smallImm } from '../../mir/operands.ts';
import { Type } from '../../mir/types.ts';
import { Condition } from './conditions.ts';
import { X86 } from './generated/instructions.ts';
import { X86Reg } from './generated/registers.ts';
import { physical } from './registers.ts';
import { flagAsNumber } from './state-intrinsics.ts';

export const STRING_COMPARISON = /^pcmp([ei])str(m|i[acosz]?)128$/;

const FLAGS: Readonly<Record<string, Condition>> = { ia: Condition.A, ic: Condition.B, io: Condition.O, is: Condition.S, iz: Condition.E };

/** `name` matches `STRING_COMPARISON`. With explicit lengths, each follows its string among the arguments. */
export function compareStrings(builder: Builder, name: string, args: readonly Reg[]): Reg[] | undefined {
  const [, lengths, output] = STRING_COMPARISON.exec(name) as RegExpExecArray;
  const isExplicit = lengths === 'e';
  if (args.length !== (isExplicit ? 5 : 3)) return undefined;
  const mode = builder.fn.constantValue(args[args.length - 1]);
  if (Number.isNaN(mode)) return undefined;
  if (isExplicit) {
    builder.copy(physical(X86Reg.EAX), args[1]);
    builder.copy(physical(X86Reg.EDX), args[3]);
  }
  const [toMask, toIndex] = isExplicit ? [X86.PCMPESTRMrri, X86.PCMPESTRIrri] : [X86.PCMPISTRMrri, X86.PCMPISTRIrri];
  buildIntrinsic(builder, output === 'm' ? toMask : toIndex, [], [args[0], args[isExplicit ? 2 : 1], smallImm(mode & 0xff)]);
  if (output === 'm') return [builder.cast(Op.COPY, Type.V16S8, physical(X86Reg.XMM0))];
  return [output === 'i' ? builder.cast(Op.COPY, Type.S32, physical(X86Reg.ECX)) : flagAsNumber(builder, FLAGS[output])];
}
