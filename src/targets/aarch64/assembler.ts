/** AArch64's assembler and disassembler, by triple. */
import type { Disassembler } from '../../mc/assembler/disassembly.ts';
import type { AsmTarget } from '../../mc/assembler/target.ts';
import { isElfSystem } from '../triples.ts';
import { createA64Assembler, createA64Disassembler } from './mc/parser.ts';

export function findA64Assembler(triple: string, cpu: string, features: string): AsmTarget | undefined {
  return isElfSystem(triple) ? createA64Assembler(cpu, features) : undefined;
}

export function findA64Disassembler(triple: string, cpu: string, features: string): Disassembler | undefined {
  return isElfSystem(triple) ? createA64Disassembler(cpu, features) : undefined;
}
