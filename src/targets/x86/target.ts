/** Puts together x86's rules for each stage. */

import { JumpTableKind } from '../../codegen/emit/output.ts';
import type { CodegenOptions } from '../../codegen/options.ts';
import type { Target } from '../../codegen/target.ts';
import { InstructionInfo } from '../../mc/instructions.ts';
import { RegisterInfo } from '../../mc/registers.ts';
import { Type } from '../../mir/types.ts';
import { SIGNED_32_BIT_SPACE } from '../common/address-spaces.ts';
import { isElfSystem } from '../triples.ts';
import { X86AllocationRules } from './allocation.ts';
import { x86AsmConstraints } from './asm-constraints.ts';
import { withAvx } from './avx/target.ts';
import { X86_BRANCHES } from './branches.ts';
import { x86CallRules, x86ClobberSets } from './calling-conventions.ts';
import { x86Features } from './features.ts';
import { X86Frames } from './frames.ts';
import { Feature } from './generated/features.ts';
import { FOLDS } from './generated/folds.ts';
import { INSTRUCTION_TABLES } from './generated/instructions.ts';
import { REGISTER_TABLES } from './generated/registers.ts';
import { i386CallRules } from './i386/calling-conventions.ts';
import { i386Registers } from './i386/registers.ts';
import { createX86Assembly } from './inline-assembly.ts';
import { x86Intrinsics } from './intrinsics.ts';
import { x86Legality } from './legality.ts';
import { X86Backend } from './mc/backend.ts';
import { x86Peephole } from './peephole.ts';
import { expandPseudo } from './pseudos.ts';
import { VR128 } from './registers.ts';
import { x86Selection } from './select/hooks.ts';
import type { X86Subtarget } from './subtarget.ts';

export function findX86Target(triple: string): Target | undefined {
  const is64Bit = !triple.startsWith('i');
  return isElfSystem(triple) && (is64Bit || triple.includes('-linux')) ? createX86Target(triple, is64Bit) : undefined;
}

export function createX86Target(triple: string, is64Bit: boolean): Target {
  const registers = new RegisterInfo(is64Bit ? REGISTER_TABLES : i386Registers());
  const instructions = new InstructionInfo(INSTRUCTION_TABLES);
  const backend = new X86Backend(is64Bit);
  const clobberSets = x86ClobberSets(registers, is64Bit);

  function createSubtarget(cpu: string, changes: string, options: CodegenOptions): X86Subtarget {
    const features = x86Features(is64Bit, cpu, changes);
    const isPic = options.relocationModel === 'pic';
    const frames = new X86Frames(registers, is64Bit);
    const hasAvx = features.has(Feature.AVX);
    const subtarget: X86Subtarget = {
      options,
      features,
      is64Bit,
      registers,
      instructions,
      folds: FOLDS,
      pointerType: is64Bit ? Type.S64 : Type.S32,
      clobberSets,
      translation: {
        ...x86AsmConstraints(registers, is64Bit, hasAvx),
        intrinsic: x86Intrinsics(features, is64Bit ? Type.S64 : Type.S32),
        pointerNames: { stack: ['rsp', 'esp'], frame: ['rbp', 'ebp'] },
        signedSpaces: [0, SIGNED_32_BIT_SPACE],
      },
      calls: is64Bit ? x86CallRules(features) : i386CallRules(features, isPic),
      legality: x86Legality(is64Bit, features),
      selection: x86Selection(),
      emission: {
        jumpTableKind: isPic ? JumpTableKind.Relative : JumpTableKind.Absolute,
        expandPseudo: (out, inst) => expandPseudo(out, inst, frames, hasAvx),
      },
      allocation: new X86AllocationRules(is64Bit, VR128, FOLDS),
      frames,
      branches: X86_BRANCHES,
      peephole: (fn) => x86Peephole(fn, is64Bit),
    };
    return hasAvx ? withAvx(subtarget, backend) : subtarget;
  }

  return {
    triple,
    dataLayout: !is64Bit
      ? 'e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128'
      : 'e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128',
    backend,
    createAssembly: (host) => createX86Assembly(host, is64Bit),
    subtargetKey: (cpu, changes) => x86Features(is64Bit, cpu, changes).key(),
    createSubtarget,
  };
}
