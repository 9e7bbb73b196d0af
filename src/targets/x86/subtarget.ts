import type { Subtarget } from '../../codegen/target.ts';
import type { FeatureSet } from '../../mc/features.ts';
import type { FoldTable } from './folds.ts';

export interface X86Subtarget extends Subtarget {
  /** Indexed by `Feature`. */
  readonly features: FeatureSet;
  readonly is64Bit: boolean;
  readonly folds: FoldTable;
}
