/**
 * What AVX, AVX2 and FMA change in a subtarget. The command line loads this folder only for a function that has AVX.
 *
 * Vectors of 256 bits become legal. SSE's rules still select most of what is narrower, and each instruction then takes its VEX form.
 */
// So that the bundle keeps the rest of x86 in one piece.
import '../target.ts';
import { InstructionInfo } from '../../../mc/instructions.ts';
import { X86AllocationRules } from '../allocation.ts';
import { ENCODINGS } from '../generated/avx-encodings.ts';
import { FOLDS } from '../generated/avx-folds.ts';
import { INSTRUCTION_TABLES } from '../generated/avx-instructions.ts';
import { ATT_SYNTAX, PRINT_METHODS } from '../generated/avx-syntax.ts';
import type { X86Backend } from '../mc/backend.ts';
import { VR256 } from '../registers.ts';
import type { X86Subtarget } from '../subtarget.ts';
import { AvxHooks } from './hooks.ts';
import { avxTranslation } from './intrinsics.ts';
import { addAvxRules } from './legality.ts';
import { Transitions } from './transitions.ts';

let instructions: InstructionInfo | undefined;

export function withAvx(subtarget: X86Subtarget, backend: X86Backend): X86Subtarget {
  instructions ??= new InstructionInfo(INSTRUCTION_TABLES);
  backend.extend(ENCODINGS, { templates: ATT_SYNTAX, methods: PRINT_METHODS });
  addAvxRules(subtarget.legality, subtarget.features);
  return {
    ...subtarget,
    instructions,
    folds: FOLDS,
    translation: { ...subtarget.translation, ...avxTranslation(subtarget) },
    selection: { ...subtarget.selection, createHooks: (selector) => new AvxHooks(selector) },
    allocation: new X86AllocationRules(subtarget.is64Bit, VR256, FOLDS),
    passes: { hazards: (context) => new Transitions(context) },
  };
}
