import type { AllocationRules } from '../../codegen/allocate/rules.ts';
import { invertCondition } from './branches.ts';
import { ArmReg } from './generated/registers.ts';
import { DPR, GPR, SPR } from './registers.ts';

export const ARM_ALLOCATION: AllocationRules = {
  widestClass(fn, regClass) {
    const [first] = fn.machine.registers.classTable(regClass).members;
    return first < ArmReg.S0 ? GPR : first < ArmReg.D0 ? SPR : DPR;
  },
  // Only conditional moves have a tied source that can change places.
  commute(fn, inst) {
    fn.swapOperands(inst, 1, 2);
    invertCondition(fn, inst);
  },
};
