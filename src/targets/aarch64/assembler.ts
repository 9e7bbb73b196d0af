/** AArch64's assembler and disassembler, by triple. */
import type { Disassembler } from '../../mc/assembler/disassembly.ts';
import type { AsmTarget } from '../../mc/assembler/target.ts';
import { CompileError } from '../../support/diagnostics.ts';
import { WordDisassembler } from '../common/arm/word-set.ts';
import { isElfSystem } from '../triples.ts';
import { a64WordSet } from './mc/disassembly.ts';
import { A64AsmTarget } from './mc/parser.ts';
import { a64Features } from './subtarget.ts';

export function findA64Assembler(triple: string, cpu: string, features: string): AsmTarget | undefined {
  return isSupported(triple) ? new A64AsmTarget(a64Features(cpu, features)) : undefined;
}

export function findA64Disassembler(triple: string, cpu: string, features: string): Disassembler | undefined {
  return isSupported(triple) ? new WordDisassembler(a64WordSet(), a64Features(cpu, features)) : undefined;
}

function isSupported(triple: string): boolean {
  if (triple.includes('-apple-'))
    throw new CompileError("assembly for Apple's systems is read only within IR; for ELF, use aarch64-linux-gnu");
  return isElfSystem(triple);
}
