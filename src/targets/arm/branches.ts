import { flipCondition } from '../../codegen/layout/branches.ts';
import type { BranchRules } from '../../codegen/layout/rules.ts';
import type { MachineFunction } from '../../mir/function.ts';
import type { Inst } from '../../mir/operands.ts';
import { Arm } from './generated/instructions.ts';

/** The condition is the last operand of every instruction that has one. */
export function invertCondition(fn: MachineFunction, inst: Inst): void {
  flipCondition(fn, inst, fn.operandCount(inst) - 1);
}

export const ARM_BRANCHES: BranchRules = { jumpOpcode: Arm.B, loopAlignment: 1, maxLoopPadding: 0, invert: invertCondition };
