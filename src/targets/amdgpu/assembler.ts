/** AMDGPU's assembler and disassembler, by triple. */
import type { Disassembler } from '../../mc/assembler/disassembly.ts';
import type { AsmTarget } from '../../mc/assembler/target.ts';
import { AmdgpuAsmTarget } from './mc/assembler/target.ts';
import { AmdgpuDisassembler } from './mc/disassembler.ts';
import { findGpu } from './mc/gpu.ts';

export function findAmdgpuAssembler(triple: string, cpu: string, features: string): AsmTarget {
  return new AmdgpuAsmTarget(triple, findGpu(cpu, features));
}

export function findAmdgpuDisassembler(_triple: string, cpu: string, features: string): Disassembler {
  return new AmdgpuDisassembler(findGpu(cpu, features));
}
