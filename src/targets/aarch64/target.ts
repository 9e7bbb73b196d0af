/** Puts together AArch64's rules for each stage. */

import { JumpTableKind } from '../../codegen/emit/output.ts';
import type { CodegenOptions } from '../../codegen/options.ts';
import type { Target } from '../../codegen/target.ts';
import { InstructionInfo } from '../../mc/instructions.ts';
import { RegisterInfo } from '../../mc/registers.ts';
import { Type } from '../../mir/types.ts';
import { type BuildVersion, buildVersionOf } from '../../object/macho/platforms.ts';
import { SIGNED_32_BIT_SPACE } from '../common/address-spaces.ts';
import { isElfSystem } from '../triples.ts';
import { A64_ALLOCATION } from './allocation.ts';
import { a64MachO, fillLastBlock } from './apple/macho.ts';
import { A64_ASM_CONSTRAINTS } from './asm-constraints.ts';
import { A64_BRANCHES } from './branches.ts';
import { a64CallRules, a64ClobberSets } from './calling-conventions.ts';
import { A64Frames } from './frames.ts';
import { Feature } from './generated/features.ts';
import { INSTRUCTION_TABLES } from './generated/instructions.ts';
import { REGISTER_TABLES } from './generated/registers.ts';
import { createA64Assembly } from './inline-assembly.ts';
import { a64Intrinsics } from './intrinsics.ts';
import { a64Legality } from './legality.ts';
import { A64Backend } from './mc/backend.ts';
import { a64Peephole } from './peephole.ts';
import { expandPseudo } from './pseudos.ts';
import { a64Selection } from './select/hooks.ts';
import { type A64Subtarget, a64Features } from './subtarget.ts';

const ELF_LAYOUT = 'e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32';
const MACH_O_LAYOUT = 'e-m:o-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-n32:64-S128-Fn32';

/** With `apple`, the conventions are those of that system, and files are Mach-O unless the triple ends in '-elf'. */
export function createA64Target(triple: string, apple?: BuildVersion): Target {
  const isApple = apple !== undefined;
  const machO = apple && !triple.endsWith('-elf') ? a64MachO(apple) : undefined;
  const registers = new RegisterInfo(REGISTER_TABLES);
  const instructions = new InstructionInfo(INSTRUCTION_TABLES);
  const clobberSets = a64ClobberSets(registers);

  function createSubtarget(cpu: string, changes: string, options: CodegenOptions): A64Subtarget {
    const features = a64Features(cpu, changes);
    return {
      options,
      features,
      registers,
      instructions,
      pointerType: Type.S64,
      clobberSets,
      translation: {
        ...A64_ASM_CONSTRAINTS,
        intrinsic: a64Intrinsics(features),
        pointerNames: { stack: ['sp'], frame: ['fp', 'x29'] },
        signedSpaces: [SIGNED_32_BIT_SPACE],
      },
      calls: a64CallRules(isApple),
      legality: a64Legality(isApple),
      selection: a64Selection(),
      emission: { jumpTableKind: JumpTableKind.Relative, expandPseudo, endFunction: machO && fillLastBlock },
      allocation: A64_ALLOCATION,
      frames: new A64Frames(registers, isApple || features.has(Feature.ReserveX18), isApple),
      branches: A64_BRANCHES,
      peephole: a64Peephole,
    };
  }

  return {
    triple,
    dataLayout: machO ? MACH_O_LAYOUT : ELF_LAYOUT,
    backend: new A64Backend(machO),
    createAssembly: createA64Assembly,
    subtargetKey: (cpu, changes) => a64Features(cpu, changes).key(),
    createSubtarget,
  };
}

export function findA64Target(triple: string): Target | undefined {
  if (isElfSystem(triple)) return createA64Target(triple);
  const apple = buildVersionOf(/^\w+-apple-(.*?)(?:-elf|-macho)?$/.exec(triple)?.[1] ?? '');
  return apple && createA64Target(triple, apple);
}
