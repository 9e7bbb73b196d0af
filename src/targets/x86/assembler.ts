/** x86's assembler and disassembler, by triple. Variant 1 prints Intel syntax. */
import type { Disassembler } from '../../mc/assembler/disassembly.ts';
import type { AsmTarget } from '../../mc/assembler/target.ts';
import { isElfSystem } from '../triples.ts';
import { x86Features } from './features.ts';
import { X86Disassembler } from './mc/disassembler.ts';
import { X86AsmTarget } from './mc/parser.ts';

export function findX86Assembler(triple: string, cpu: string, features: string, variant = 0): AsmTarget | undefined {
  return isElfSystem(triple) ? new X86AsmTarget(checkedMode(triple, cpu, features), variant === 1) : undefined;
}

export function findX86Disassembler(triple: string, cpu: string, features: string, variant = 0): Disassembler | undefined {
  return isElfSystem(triple) ? new X86Disassembler(checkedMode(triple, cpu, features), variant === 1) : undefined;
}

/** True for 64 bits. */
function checkedMode(triple: string, cpu: string, features: string): boolean {
  const is64Bit = !triple.startsWith('i');
  // Only the names are checked, so what the compiler cannot do without is put back.
  x86Features(is64Bit, cpu, `${features},+sse2,+x87,-soft-float`);
  return is64Bit;
}
