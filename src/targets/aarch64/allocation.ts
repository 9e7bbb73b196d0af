import type { AllocationRules } from '../../codegen/allocate/rules.ts';
import { FPR128, GPR64, isGeneral } from './registers.ts';

export const A64_ALLOCATION: AllocationRules = {
  widestClass: (fn, regClass) => (isGeneral(fn.machine.registers.classTable(regClass).members[0]) ? GPR64 : FPR128),
};
