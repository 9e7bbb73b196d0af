/** The passes that take a function from generic machine IR to its final form, in order. Translation comes before them. */

import { Stage } from '../mir/function.ts';
import { Allocator } from './allocate/allocator.ts';
import { Combiner } from './combine/combiner.ts';
import type { Context, Pass } from './context.ts';
import { FrameLowering } from './frame/lowering.ts';
import { BlockPlacement } from './layout/placement.ts';
import { Legalizer } from './legalize/legalizer.ts';
import { ConstantHoisting } from './loops/hoist.ts';
import { SlotPromotion } from './promote/promotion.ts';
import { BankSelector } from './select/banks.ts';
import { InstructionSelector } from './select/selector.ts';
import type { OwnPassName } from './target.ts';

export interface PassRow {
  /** For `-stop-after`, `-run-pass` and dumps. */
  readonly name: string;
  /** Skipped for a function that is not optimised. */
  readonly optional?: boolean;
  /** What holds once it has run. */
  readonly leaves: Stage;
  /** Undefined if the target has no such pass. */
  create(context: Context): Pass | undefined;
}

/** A place for a pass that only some targets have, in `Subtarget.passes`. */
function ownPass(name: OwnPassName, leaves: Stage, optional = false): PassRow {
  return { name, optional, leaves, create: (context) => context.subtarget.passes?.[name]?.(context) };
}

export const TRANSLATOR = 'irtranslator';

export const PASSES: readonly PassRow[] = [
  { name: 'mem2reg', optional: true, leaves: Stage.Generic, create: (context) => new SlotPromotion(context) },
  { name: 'legalizer', leaves: Stage.Legal, create: (context) => new Legalizer(context) },
  {
    name: 'combiner',
    optional: true,
    leaves: Stage.Legal,
    create: (context) => context.subtarget.passes?.combiner?.(context) ?? new Combiner(context),
  },
  { name: 'regbankselect', leaves: Stage.Legal, create: (context) => new BankSelector(context) },
  { name: 'instruction-select', leaves: Stage.Selected, create: (context) => new InstructionSelector(context) },
  ownPass('merge-accesses', Stage.Selected, true),
  ownPass('simplify-tuples', Stage.Selected),
  ownPass('schedule', Stage.Selected, true),
  { name: 'hoist-constants', optional: true, leaves: Stage.Selected, create: (context) => new ConstantHoisting(context) },
  { name: 'regalloc', leaves: Stage.Allocated, create: (context) => new Allocator(context) },
  ownPass('expand-pseudos', Stage.Allocated),
  { name: 'prologepilog', leaves: Stage.Framed, create: (context) => new FrameLowering(context) },
  { name: 'peephole', optional: true, leaves: Stage.Framed, create: (context) => ({ run: () => context.subtarget.peephole(context.fn) }) },
  { name: 'block-placement', leaves: Stage.LaidOut, create: (context) => new BlockPlacement(context) },
  ownPass('write-through', Stage.LaidOut),
  ownPass('waits', Stage.LaidOut),
  ownPass('hazards', Stage.LaidOut),
  ownPass('far-branches', Stage.LaidOut),
];

export const PASS_NAMES: readonly string[] = [TRANSLATOR, ...PASSES.map((row) => row.name)];
