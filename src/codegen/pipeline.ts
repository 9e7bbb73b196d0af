/** The passes that take a function from generic machine IR to its final form, in order. Translation comes before them. */
import { Stage } from '../mir/function.ts';
import type { Context, Pass } from './context.ts';
import { Legalizer } from './legalize/legalizer.ts';
import { BankSelector } from './select/banks.ts';
import { InstructionSelector } from './select/selector.ts';

export interface PassRow {
  /** For `-stop-after`, `-run-pass` and dumps. */
  readonly name: string;
  /** Skipped for a function that is not optimised. */
  readonly optional?: boolean;
  /** What holds once it has run. */
  readonly leaves: Stage;
  create(context: Context): Pass;
}

export const TRANSLATOR = 'irtranslator';

export const PASSES: readonly PassRow[] = [
  // combine
  { name: 'legalizer', leaves: Stage.Legal, create: (context) => new Legalizer(context) },
  { name: 'regbankselect', leaves: Stage.Legal, create: (context) => new BankSelector(context) },
  { name: 'instruction-select', leaves: Stage.Selected, create: (context) => new InstructionSelector(context) },
  // regalloc, prologepilog, block-placement
];
