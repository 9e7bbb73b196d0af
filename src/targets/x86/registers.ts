/** Registers and classes by the types that shared code gives them, and the views of a register. */
import { NO_REG, type Reg, type RegClass } from '../../mc/registers.ts';
import { sizeInBits, type Type } from '../../mir/types.ts';
import { X86Class, X86Reg } from './generated/registers.ts';

export const GR32 = X86Class.GR32 as number as RegClass;
export const GR64 = X86Class.GR64 as number as RegClass;
export const VR128 = X86Class.VR128 as number as RegClass;
export const VR256 = X86Class.VR256 as number as RegClass;

export function physical(reg: X86Reg): Reg {
  return reg as number as Reg;
}

/** The view of a 64-bit general register, or of an XMM register, that is just wide enough for `type`. */
export function sized(reg: Reg, type: Type): Reg {
  const bits = sizeInBits(type);
  if (reg >= X86Reg.XMM0) return (bits > 128 ? reg - X86Reg.XMM0 + X86Reg.YMM0 : reg) as Reg;
  return (reg - X86Reg.RAX + (bits > 32 ? X86Reg.RAX : bits > 16 ? X86Reg.EAX : bits > 8 ? X86Reg.AX : X86Reg.AL)) as Reg;
}

export function isVectorRegister(reg: number): boolean {
  return reg >= X86Reg.XMM0;
}

/** The address spaces by which IR asks for a segment. */
export const enum Segment {
  GS = 256,
  FS,
  SS,
}

/** The segment register that an address space asks for, or `NO_REG`. */
export function segmentOf(space: number): Reg {
  if (space === Segment.GS) return physical(X86Reg.GS);
  return space === Segment.FS ? physical(X86Reg.FS) : space === Segment.SS ? physical(X86Reg.SS) : NO_REG;
}
