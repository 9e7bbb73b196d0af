/** The VEX forms of an instruction. */
import { FIRST_TARGET_OPCODE } from '../../../mc/instructions.ts';
import { LONG_TWINS, SHORT_TWINS } from '../generated/avx-twins.ts';
import { INSTRUCTION_TABLES, X86 } from '../generated/instructions.ts';

export const NO_TWIN = 0 as X86;

/** AVX's instructions follow all that a subtarget without it has. */
export function isAvxOpcode(opcode: number): boolean {
  return opcode >= FIRST_TARGET_OPCODE + INSTRUCTION_TABLES.traits.length;
}

/** The form for 128 bits, or for a scalar. */
export function shortTwin(opcode: number): X86 {
  return SHORT_TWINS[opcode - FIRST_TARGET_OPCODE];
}

/** The form for 256 bits. Most do to each half what SSE does to its register, but extensions and conversions do not. */
export function longTwin(opcode: number): X86 {
  return LONG_TWINS[(opcode === X86.MOVLHPSrr ? X86.UNPCKLPDrr : opcode) - FIRST_TARGET_OPCODE];
}
