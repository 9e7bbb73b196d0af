/** Puts together 32-bit Arm's rules for each stage. */

import { JumpTableKind } from '../../codegen/emit/output.ts';
import type { CodegenOptions } from '../../codegen/options.ts';
import type { Target } from '../../codegen/target.ts';
import { InstructionInfo } from '../../mc/instructions.ts';
import { RegisterInfo } from '../../mc/registers.ts';
import { Type } from '../../mir/types.ts';
import { ARM_ALLOCATION } from './allocation.ts';
import { ARM_TRANSLATION } from './asm-constraints.ts';
import { ARM_BRANCHES } from './branches.ts';
import { armCallRules, armClobberSets } from './calling-conventions.ts';
import { ArmFrames } from './frames.ts';
import { Feature } from './generated/features.ts';
import { INSTRUCTION_TABLES } from './generated/instructions.ts';
import { REGISTER_TABLES } from './generated/registers.ts';
import { createArmAssembly } from './inline-assembly.ts';
import { armLegality } from './legality.ts';
import { ArmBackend, buildAttributes } from './mc/backend.ts';
import { armPeephole } from './peephole.ts';
import { expandPseudo } from './pseudos.ts';
import { armSelection } from './select/hooks.ts';
import { type ArmSubtarget, armFeatures } from './subtarget.ts';

export function createArmTarget(triple: string): Target {
  const isHardFloat = triple.endsWith('hf');
  const registers = new RegisterInfo(REGISTER_TABLES);
  const instructions = new InstructionInfo(INSTRUCTION_TABLES);
  const clobberSets = armClobberSets(registers);

  function createSubtarget(cpu: string, changes: string, options: CodegenOptions): ArmSubtarget {
    const features = armFeatures(cpu, changes);
    return {
      options,
      features,
      registers,
      instructions,
      pointerType: Type.S32,
      clobberSets,
      translation: ARM_TRANSLATION,
      calls: armCallRules(isHardFloat, features.has(Feature.NEON)),
      legality: armLegality(features),
      selection: armSelection(),
      emission: { jumpTableKind: options.relocationModel === 'pic' ? JumpTableKind.Relative : JumpTableKind.Absolute, expandPseudo },
      allocation: ARM_ALLOCATION,
      frames: new ArmFrames(registers, features),
      branches: ARM_BRANCHES,
      peephole: armPeephole,
    };
  }

  return {
    triple,
    dataLayout: 'e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64',
    backend: new ArmBackend(buildAttributes(isHardFloat)),
    createAssembly: createArmAssembly,
    createSubtarget,
  };
}

export function findArmTarget(triple: string): Target | undefined {
  return /^armv7[al]?(-(unknown|none|linux|alpine|suse))*-(gnu|musl)?eabi(hf)?$/.test(triple) ? createArmTarget(triple) : undefined;
}
