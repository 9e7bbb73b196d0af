/** The operations that the x87 does on `long double`, and the results that travel on its stack. */

import { Action, type Hook, type LegalityRules, replaced } from '../../../codegen/legalize/rules.ts';
import { Op } from '../../../mir/opcodes.ts';
import { isPhysical } from '../../../mir/operands.ts';
import { Type } from '../../../mir/types.ts';
import { X86 } from '../generated/instructions.ts';
import { X86Reg } from '../generated/registers.ts';
import { StackTemporary } from './temporary.ts';

/** `resultTypes` are those that a function may return on the x87 stack. */
export function addX87Rules(rules: LegalityRules, words: readonly Type[], resultTypes: readonly Type[]): void {
  rules.legal([Op.G_FADD, Op.G_FSUB, Op.G_FMUL, Op.G_FDIV, Op.G_FSQRT, Op.G_FNEG, Op.G_FABS, Op.G_FCMP, Op.G_SELECT], [Type.F80]);
  rules.legal([Op.G_FPEXT], [Type.F80], [Type.F32, Type.F64]);
  rules.legal([Op.G_FPTRUNC], [Type.F32, Type.F64], [Type.F80]);
  rules.legal([Op.G_SITOFP], [Type.F80], words);
  rules.legal([Op.G_FPTOSI], words, [Type.F80]);
  rules.set(copyThroughMemory, [Op.COPY], resultTypes);
  rules.set(copyThroughMemory, [Op.COPY], [Type.None], resultTypes);
}

/** Results travel on the x87 stack. Copies to it and from it both come in the order ST0, ST1. */
const copyThroughMemory: Hook = (rewriter, inst) => {
  const { fn, builder } = rewriter;
  const [to, from] = [fn.reg(inst, 0), fn.reg(inst, 1)];
  const reg: number = isPhysical(to) ? to : from;
  if (reg !== X86Reg.ST0 && reg !== X86Reg.ST1) return Action.Legal;
  const temporary = new StackTemporary(builder);
  if (!isPhysical(to)) return replaced(rewriter, inst, temporary.pop(fn.type(to), rewriter.pointerType));
  temporary.push(from, rewriter.pointerType);
  if (reg === X86Reg.ST1) builder.start(X86.XCH_F, 0).add(to);
  // The return lists the register, so something must define it.
  builder.start(Op.IMPLICIT_DEF, 1).add(to);
  return Action.Replaced;
};
