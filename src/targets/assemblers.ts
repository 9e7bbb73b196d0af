/**
 * Finds the assembler or disassembler that a triple names. They stand apart from the code generators, which `tinsel mc` has no use for.
 * After the triple come the processor, '' for the default; the features, as `-mattr` gives them; and the variant of the syntax to print.
 */
import type { Disassembler } from '../mc/assembler/disassembly.ts';
import type { AsmTarget } from '../mc/assembler/target.ts';
import { findA64Assembler, findA64Disassembler } from './aarch64/assembler.ts';
import { findAmdgpuAssembler, findAmdgpuDisassembler } from './amdgpu/assembler.ts';
import { findArmAssembler, findArmDisassembler } from './arm/assembler.ts';
import { byFamily } from './triples.ts';
import { findX86Assembler, findX86Disassembler } from './x86/assembler.ts';

type Machine = [cpu: string, features: string, variant?: number];

export const findAssembler = byFamily<Machine, AsmTarget>({
  x86: findX86Assembler,
  aarch64: findA64Assembler,
  arm: findArmAssembler,
  amdgpu: findAmdgpuAssembler,
});

export const findDisassembler = byFamily<Machine, Disassembler>({
  x86: findX86Disassembler,
  aarch64: findA64Disassembler,
  arm: findArmDisassembler,
  amdgpu: findAmdgpuDisassembler,
});
