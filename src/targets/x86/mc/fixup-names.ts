/** What llvm-mc's listings call x86's fields. */
import type { EncodedField } from '../../../mc/assembler/encoding.ts';
import { FixupKind } from '../../../mc/backend.ts';
import type { McInst } from '../../../mc/inst.ts';
import type { Reg } from '../../../mc/registers.ts';
import { X86 } from '../generated/instructions.ts';
import { opcodeBits } from './assembly-encoder.ts';
import { AddressPart, OpcodeBits } from './encoding.ts';
import { needsRex } from './parser-operands.ts';
import { X86Fixup, X86Variant } from './relocations.ts';

/** `isSymbol` says that the field waits for a symbol and nothing more. Undefined if the name is that of a shared kind. */
export function fixupName({ kind, index }: EncodedField, inst: McInst, isSymbol: boolean, is64Bit: boolean): string | undefined {
  const variant = inst.variants[index];
  const bits = opcodeBits(inst.opcode);
  const own: X86Fixup = kind as number;
  if (own === X86Fixup.Branch32) return is64Bit && isSymbol && variant === X86Variant.PLAIN ? 'reloc_branch_4byte_pcrel' : 'FK_PCRel_4';
  if (own === X86Fixup.Mark) return 'FK_NONE';
  if (variant === X86Variant.GOTPC) return 'reloc_global_offset_table';
  const isAddress = (bits & OpcodeBits.Memory) !== 0 && index + 1 < inst.count;
  const isRelaxable = own === X86Fixup.Relaxable32 || own === X86Fixup.RelaxableRex32;
  if (kind === FixupKind.Relative32 || (is64Bit && isRelaxable)) {
    if (!isSymbol || !(bits & OpcodeBits.Relaxable)) return 'reloc_riprel_4byte';
    if (inst.opcode === X86.MOV64rm) return 'reloc_riprel_4byte_movq_load';
    return `reloc_riprel_4byte_relax${bits & OpcodeBits.W || needsRex(inst.values[0] as Reg) ? '_rex' : ''}`;
  }
  const hasBase = isAddress && inst.values[index - AddressPart.Displacement] !== 0;
  if (own !== X86Fixup.Signed32 && !hasBase) return isRelaxable ? 'FK_Data_4' : undefined;
  return hasBase && inst.opcode === X86.MOV32rm ? 'reloc_signed_4byte_relax' : 'reloc_signed_4byte';
}
