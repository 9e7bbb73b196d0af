/** What the assembler and the disassembler know about registers. */
import { REGISTER_TABLES } from '../generated/all-registers.ts';
import { REGISTER_SPELLINGS } from '../generated/all-syntax.ts';
import { X86Class, X86Reg } from '../generated/registers.ts';

export const REGISTER_NAMES = REGISTER_SPELLINGS.split(' ');

const WITH_REX2: Readonly<Record<number, X86Class | undefined>> = {
  [X86Class.GR8]: X86Class.GR8_REX2,
  [X86Class.GR16]: X86Class.GR16_REX2,
  [X86Class.GR32]: X86Class.GR32_REX2,
  [X86Class.GR64]: X86Class.GR64_REX2,
};

/** The registers that an operand of this class can name, which are more than the compiler allocates. */
export function writableMembers(regClass: X86Class): readonly number[] {
  const { members } = REGISTER_TABLES.classes[WITH_REX2[regClass] ?? regClass];
  return regClass === X86Class.GR8 ? [...REGISTER_TABLES.classes[X86Class.GR8_ABCD_H].members, ...members] : members;
}

/** The bits of an address that has it as a base or an index, or 0 if it is no general register. */
export function generalWidth(reg: number): number {
  if (reg === X86Reg.RIP || reg === X86Reg.RIZ) return 64;
  if (reg === X86Reg.EIP || reg === X86Reg.EIZ) return 32;
  if (reg < X86Reg.AL || reg > X86Reg.R31) return 0;
  return reg >= X86Reg.RAX ? 64 : reg >= X86Reg.EAX ? 32 : reg >= X86Reg.AX ? 16 : 8;
}

/** The bases and indexes of 16-bit addresses, by r/m. */
export const SHORT_BASES: readonly number[] = [X86Reg.BX, X86Reg.BX, X86Reg.BP, X86Reg.BP, X86Reg.SI, X86Reg.DI, X86Reg.BP, X86Reg.BX];
export const SHORT_INDEXES: readonly number[] = [X86Reg.SI, X86Reg.DI, X86Reg.SI, X86Reg.DI, 0, 0, 0, 0];
/** With no displacement, this r/m means a displacement alone. */
export const SHORT_NO_BASE = 6;

/** The r/m of a 16-bit address, or -1 if there is no such address. */
export function shortAddress(base: number, index: number): number {
  return SHORT_BASES.findIndex((candidate, rm) => candidate === base && SHORT_INDEXES[rm] === index);
}
