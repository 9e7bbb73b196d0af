import { flipCondition } from '../../codegen/layout/branches.ts';
import type { BranchRules } from '../../codegen/layout/rules.ts';
import { X86 } from './generated/instructions.ts';

export const X86_BRANCHES: BranchRules = {
  jumpOpcode: X86.JMP,
  loopAlignment: 16,
  maxLoopPadding: 15,
  invert(fn, branch) {
    flipCondition(fn, branch, 1);
  },
};
