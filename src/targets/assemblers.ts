/** Finds the assembler that a triple names. It stands apart from the compiler's targets, which `tinsel mc` has no use for. */
import type { Disassembler } from '../mc/assembler/disassembly.ts';
import type { AsmTarget } from '../mc/assembler/target.ts';
import { CompileError } from '../support/diagnostics.ts';
import { createA64Assembler, createA64Disassembler } from './aarch64/mc/parser.ts';
import { x86Features } from './x86/features.ts';
import { X86Disassembler } from './x86/mc/disassembler.ts';
import { X86AsmTarget } from './x86/mc/parser.ts';

const A64_TRIPLE = /^(aarch64|arm64)(-(unknown|pc|none|linux|gnu|musl|elf|alpine|redhat|suse|freebsd[\d.]*)?)*$/;

/** `cpu` is '' for the default, and `features` is as `-mattr` gives it. On x86, `variant` 1 prints Intel syntax. */
export function findAssembler(triple: string, cpu: string, features: string, variant = 0): AsmTarget {
  if (A64_TRIPLE.test(triple)) return createA64Assembler(cpu, features);
  return new X86AsmTarget(checkedMode(triple, cpu, features), variant === 1);
}

export function findDisassembler(triple: string, cpu: string, features: string, variant = 0): Disassembler {
  if (A64_TRIPLE.test(triple)) return createA64Disassembler(cpu, features);
  return new X86Disassembler(checkedMode(triple, cpu, features), variant === 1);
}

/** True for 64 bits. */
function checkedMode(triple: string, cpu: string, features: string): boolean {
  if (!/^(x86_64|amd64|i[3-6]86)(-(unknown|pc|none|linux|gnu|musl|elf|alpine|redhat|suse|freebsd[\d.]*)?)*$/.test(triple))
    throw new CompileError(
      `unsupported target triple '${triple}'; Tinsel assembles for x86_64-linux-gnu, i686-linux-gnu and aarch64-linux-gnu`,
    );
  const is64Bit = !triple.startsWith('i');
  // Only the names are checked, so what the compiler cannot do without is put back.
  x86Features(is64Bit, cpu, `${features},+sse2,+x87,-soft-float`);
  return is64Bit;
}
