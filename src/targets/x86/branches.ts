import type { BranchRules } from '../../codegen/layout/rules.ts';
import { smallImm, smallImmValue } from '../../mir/operands.ts';
import { X86 } from './generated/instructions.ts';

export const X86_BRANCHES: BranchRules = {
  jumpOpcode: X86.JMP,
  loopAlignment: 16,
  maxLoopPadding: 15,
  invert(fn, branch) {
    fn.setOperand(branch, 1, smallImm(smallImmValue(fn.operand(branch, 1)) ^ 1));
  },
};
