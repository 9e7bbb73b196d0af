/** The registers that a snippet can define, taken from the description's classes, under the names that LLVM gives them. */
import { type Reg, type RegClass, RegisterInfo } from '../../mc/registers.ts';
import { REGISTER_TABLES } from '../../targets/x86/generated/all-registers.ts';
import { X86Class } from '../../targets/x86/generated/registers.ts';

const REGISTERS = new RegisterInfo(REGISTER_TABLES);
const NAMES = REGISTER_TABLES.names.map((name) => name.toUpperCase());
const BY_NAME = new Map(NAMES.map((name, reg) => [name, reg as Reg]));

export function membersOf(regClass: number): readonly Reg[] {
  return REGISTERS.classTable(regClass as RegClass).members as readonly Reg[];
}

/** In the order in which one is chosen to count a loop. RIP is no member, nor is any register that needs REX2. */
export const GENERAL_REGISTERS = membersOf(X86Class.GR64);

export function registerName(reg: Reg): string {
  return NAMES[reg];
}

export function findRegister(name: string): Reg | undefined {
  return BY_NAME.get(name) || undefined;
}

export function isIn(regClass: number, reg: Reg): boolean {
  return REGISTERS.contains(regClass as RegClass, reg);
}

/** The member of the class that shares storage with `reg`, or `NO_REG`. */
export function viewIn(regClass: number, reg: Reg): Reg {
  return REGISTERS.view(reg, regClass as RegClass);
}

/** The 64-bit general register that `reg` is part of, or `NO_REG`. */
export function generalOf(reg: Reg): Reg {
  return viewIn(X86Class.GR64, reg);
}

export function hardwareNumber(reg: Reg): number {
  return REGISTER_TABLES.encodings[reg];
}
