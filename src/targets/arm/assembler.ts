/** Arm's assembler and disassembler, by triple. */
import type { Disassembler } from '../../mc/assembler/disassembly.ts';
import type { AsmTarget } from '../../mc/assembler/target.ts';
import { WordDisassembler } from '../common/arm/word-set.ts';
import { isElfSystem } from '../triples.ts';
import { armWordSet } from './mc/disassembly.ts';
import { ArmAsmTarget } from './mc/parser.ts';
import { armFeatures } from './subtarget.ts';

export function findArmAssembler(triple: string, cpu: string, features: string): AsmTarget | undefined {
  return isSupported(triple) ? new ArmAsmTarget(armFeatures(cpu, features)) : undefined;
}

export function findArmDisassembler(triple: string, cpu: string, features: string): Disassembler | undefined {
  return isSupported(triple) ? new WordDisassembler(armWordSet(), armFeatures(cpu, features)) : undefined;
}

function isSupported(triple: string): boolean {
  return isElfSystem(triple.replace(/eabi(hf)?$/, ''));
}
