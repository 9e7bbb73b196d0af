/** Registers and classes by the types that shared code gives them. */

import type { Reg, RegClass } from '../../mc/registers.ts';
import { ArmClass, ArmReg } from './generated/registers.ts';

export function core(number: number): Reg {
  return (ArmReg.R0 + number) as Reg;
}

export function single(number: number): Reg {
  return (ArmReg.S0 + number) as Reg;
}

export function double(number: number): Reg {
  return (ArmReg.D0 + number) as Reg;
}

/** The bit of a core register in a list. */
export function listBit(reg: Reg): number {
  return 1 << (reg - ArmReg.R0);
}

export const FP = core(11);
export const SP = core(13);
export const LR = core(14);
export const PC = core(15);
export const CPSR = ArmReg.CPSR as number as Reg;
export const FPSCR = ArmReg.FPSCR as number as Reg;

export const GPR = ArmClass.GPR as number as RegClass;
export const SPR = ArmClass.SPR as number as RegClass;
export const DPR = ArmClass.DPR as number as RegClass;
