import type { Reg } from '../../mc/registers.ts';
import { sizeInBits, type Type } from '../../mir/types.ts';
import { X86Reg } from './generated/registers.ts';

/** The view of a 64-bit general register, or of an XMM register, that is just wide enough for `type`. */
export function sized(reg: Reg, type: Type): Reg {
  const bits = sizeInBits(type);
  if (reg >= X86Reg.XMM0) return (bits > 128 ? reg - X86Reg.XMM0 + X86Reg.YMM0 : reg) as Reg;
  return (reg - X86Reg.RAX + (bits > 32 ? X86Reg.RAX : bits > 16 ? X86Reg.EAX : bits > 8 ? X86Reg.AX : X86Reg.AL)) as Reg;
}
