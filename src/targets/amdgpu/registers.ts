/** The registers that have a role, the classes of values, and the words of a tuple. */
import type { Reg, RegClass } from '../../mc/registers.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { isVirtual, type Operand, wholeReg } from '../../mir/operands.ts';
import { sizeInBits, Type } from '../../mir/types.ts';
import { AmdgpuBank, AmdgpuClass, AmdgpuReg } from './generated/registers.ts';

export const EXEC = AmdgpuReg.EXEC as number as Reg;
export const VCC = AmdgpuReg.VCC as number as Reg;
export const M0 = AmdgpuReg.M0 as number as Reg;
/** Never allocated, so that prologues and large offsets have a register. Calls may destroy it. */
export const SCRATCH = AmdgpuReg.SGPR28 as number as Reg;
export const SCRATCH_PAIR = AmdgpuReg.SGPR28_SGPR29 as number as Reg;
export const RETURN_ADDRESS = AmdgpuReg.SGPR30_SGPR31 as number as Reg;
export const SP = AmdgpuReg.SGPR32 as number as Reg;
export const FP = AmdgpuReg.SGPR33 as number as Reg;
/** Where the locals start, if they need more alignment than the stack has. */
export const ALIGNED_BASE = AmdgpuReg.SGPR34 as number as Reg;

export const SGPR_COUNT = 102;
export const VGPR_COUNT = 256;

export const MASK = AmdgpuClass.LaneMask as number as RegClass;
export const SCALAR = AmdgpuClass.SGPR_32 as number as RegClass;
export const SCALAR_PAIR = AmdgpuClass.SGPR_64 as number as RegClass;
export const VECTOR = AmdgpuClass.VGPR_32 as number as RegClass;
export const VECTOR_PAIR = AmdgpuClass.VReg_64 as number as RegClass;

export function sgpr(index: number): Reg {
  return (AmdgpuReg.SGPR0 + index) as Reg;
}

export function vgpr(index: number): Reg {
  return (AmdgpuReg.VGPR0 + index) as Reg;
}

export function agpr(index: number): Reg {
  return (AmdgpuReg.AGPR0 + index) as Reg;
}

const TUPLE_WORDS = [1, 2, 3, 4, 8, 16, 32];
// biome-ignore format: a row for each bank
const TUPLE_CLASSES: readonly (readonly number[])[] = [
  [AmdgpuClass.SGPR_32, AmdgpuClass.SGPR_64, AmdgpuClass.SGPR_96, AmdgpuClass.SGPR_128, AmdgpuClass.SGPR_256, AmdgpuClass.SGPR_512],
  [AmdgpuClass.VGPR_32, AmdgpuClass.VReg_64, AmdgpuClass.VReg_96, AmdgpuClass.VReg_128, AmdgpuClass.VReg_256, AmdgpuClass.VReg_512,
    AmdgpuClass.VReg_1024],
  [AmdgpuClass.AGPR_32, AmdgpuClass.AReg_64, AmdgpuClass.AReg_96, AmdgpuClass.AReg_128, AmdgpuClass.AReg_256, AmdgpuClass.AReg_512,
    AmdgpuClass.AReg_1024],
];

/** Undefined if no tuple has that many words. */
export function tupleClass(bank: AmdgpuBank, words: number): RegClass | undefined {
  return TUPLE_CLASSES[bank][TUPLE_WORDS.indexOf(words)] as RegClass | undefined;
}

/** For a legal type. */
export function classFor(type: Type, inLanes: boolean): RegClass {
  if (type === Type.S1) return MASK;
  if (sizeInBits(type) > 32) return inLanes ? VECTOR_PAIR : SCALAR_PAIR;
  return inLanes ? VECTOR : SCALAR;
}

export const LANE_BANKS = (1 << AmdgpuBank.VectorBank) | (1 << AmdgpuBank.AccumulatorBank);

/** Whether each lane has its own copy of the class's registers. */
export function isLaneClass(fn: MachineFunction, regClass: RegClass): boolean {
  return ((LANE_BANKS >> fn.machine.registers.classBanks[regClass]) & 1) !== 0;
}

/** Whether an operand is a vector or accumulator register, virtual or physical. */
export function isInLanes(fn: MachineFunction, operand: Operand): boolean {
  return isVirtual(operand) ? isLaneClass(fn, fn.regClass(wholeReg(operand))) : operand >= AmdgpuReg.VGPR0;
}

/** Of a physical register. */
export function isAccumulator(reg: Operand): boolean {
  return reg >= AmdgpuReg.AGPR0 && !isVirtual(reg);
}

/** The 32-bit registers that make up a physical one, lowest first. */
export function wordsOf(fn: MachineFunction, reg: Reg): Reg[] {
  const { registers } = fn.machine;
  const wordClass = reg >= AmdgpuReg.VGPR0 ? AmdgpuClass.AV_32 : AmdgpuClass.SReg_32;
  return registers.tables.units[reg].map((unit) => registers.startingAt(unit, wordClass as number as RegClass));
}
