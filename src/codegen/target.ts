import type { Machine } from '../mir/function.ts';
import type { Type } from '../mir/types.ts';
import type { CallRules } from './calls/rules.ts';
import type { LegalityRules } from './legalize/rules.ts';
import type { CodegenOptions } from './options.ts';
import type { SelectionRules } from './select/rules.ts';

/**
 * A processor with a set of features, as each stage sees it. Functions with the same attributes share one.
 * Each stage declares the rules that it needs in its own folder.
 */
export interface Subtarget extends Machine {
  readonly options: CodegenOptions;
  readonly pointerType: Type;
  readonly calls: CallRules;
  readonly legality: LegalityRules;
  readonly selection: SelectionRules;
}
