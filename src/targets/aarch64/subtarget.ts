import type { Subtarget } from '../../codegen/target.ts';
import { FeatureSet } from '../../mc/features.ts';
import { CompileError } from '../../support/diagnostics.ts';
import { FEATURE_TABLES, Feature } from './generated/features.ts';

export interface A64Subtarget extends Subtarget {
  /** Indexed by `Feature`. */
  readonly features: FeatureSet;
}

/** Features that change the convention or the code. All others are extensions that the compiler never uses unasked, or tuning. */
const UNSUPPORTED =
  /\+((reserve|call-saved)-(?!x18(?:,|$))[\w-]+|tpidr[\w-]+|harden-sls[\w-]+|tagged-globals|strict-align|fix-cortex-a53-835769)/;

export function a64Features(cpu: string, changes: string): FeatureSet {
  const features = new FeatureSet(FEATURE_TABLES);
  if (!features.addProcessor(cpu || 'generic')) {
    throw new CompileError(`unknown processor '${cpu}'; the choices include generic, cortex-a72, neoverse-n1 and apple-m1`);
  }
  const unsupported = UNSUPPORTED.exec(changes);
  if (unsupported) throw new CompileError(`unsupported feature '${unsupported[1]}'`);
  features.apply(changes);
  if (!features.has(Feature.NEON)) throw new CompileError('code without floating point and NEON is not supported');
  return features;
}
