/** The registers that have a role, and the views of a register. */
import type { Reg, RegClass } from '../../mc/registers.ts';
import { times } from '../../support/arrays.ts';
import { A64Class, A64Reg, REGISTER_TABLES } from './generated/registers.ts';

export const SP = A64Reg.SP as number as Reg;
export const FP = A64Reg.X29 as number as Reg;
export const LR = A64Reg.X30 as number as Reg;
export const XZR = A64Reg.XZR as number as Reg;
export const WZR = A64Reg.WZR as number as Reg;
/** Never allocated, so that large offsets and pseudo-instructions have a register. Calls destroy it anyway. */
export const SCRATCH = A64Reg.X17 as number as Reg;

export const GPR64 = A64Class.GPR64common as number as RegClass;
export const FPR128 = A64Class.FPR128 as number as RegClass;

export function isGeneral(reg: number): boolean {
  return reg < A64Reg.NZCV;
}

/** For a general register. */
export function generalView(reg: number, is64: boolean): Reg {
  return ((reg >= A64Reg.X0 ? reg - A64Reg.X0 : reg - A64Reg.W0) + (is64 ? A64Reg.X0 : A64Reg.W0)) as Reg;
}

/** For a vector register: its low `2 ** logBytes` bytes. */
export function floatView(reg: number, logBytes: number): Reg {
  return (A64Reg.B0 + 32 * logBytes + REGISTER_TABLES.encodings[reg]) as Reg;
}

/** From `first` to `last`, inclusive. */
export function registerRange(first: A64Reg, last: A64Reg): Reg[] {
  return times(last - first + 1, (index) => (first + index) as Reg);
}
