/** What the build generates from amdgpu.td. */

import { generateFeatures } from '../../tablegen/generators/features.ts';
import { generateInstructions } from '../../tablegen/generators/instructions.ts';
import { generateRegisters } from '../../tablegen/generators/registers.ts';
import { generateSelection } from '../../tablegen/generators/selection/index.ts';
import { generateIntrinsics } from '../../tablegen/generators/selection/intrinsics.ts';
import { TargetModel } from '../../tablegen/generators/target.ts';
import type { RecordKeeper } from '../../tablegen/language/index.ts';
import { generateAllForms, generateCompiledForms } from './generators/forms.ts';
import { generateLayouts, generateProcessors } from './generators/layouts.ts';
import { generateMirrors } from './generators/mirrors.ts';

export function generate(records: RecordKeeper): Map<string, string> {
  const target = new TargetModel('Amdgpu', records);
  return new Map([
    ['registers.ts', generateRegisters(target.name, target.registers)],
    ['instructions.ts', generateInstructions(target.name, target.compiled, target.registers)],
    ['features.ts', generateFeatures(records)],
    ['selection.ts', generateSelection(target)],
    ['intrinsics.ts', generateIntrinsics(records)],
    ['mirrors.ts', generateMirrors(target.compiled)],
    ['processors.ts', generateProcessors(records)],
    ['layouts.ts', generateLayouts(records)],
    ['forms.ts', generateCompiledForms(target.compiled)],
    ['all-forms.ts', generateAllForms(target.instructions)],
  ]);
}
