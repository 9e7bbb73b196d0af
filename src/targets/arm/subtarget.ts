/** Works out a subtarget's features from its processor and a string of changes, and refuses what the compiler cannot honour. */

import type { Subtarget } from '../../codegen/target.ts';
import { FeatureSet } from '../../mc/features.ts';
import { CompileError } from '../../support/diagnostics.ts';
import { FEATURE_TABLES, Feature } from './generated/features.ts';

export interface ArmSubtarget extends Subtarget {
  /** Indexed by `Feature`. */
  readonly features: FeatureSet;
}

/** Extensions that the compiler never uses, and those that every ARMv7-A has. Code is correct with or without them. */
const WITHOUT_EFFECT =
  'aclass|acquire-release|cdecp\\d|crc|db|dsp|fp-armv8(d16)?(sp)?|fp16fml|fpregs(16|64)?|hwdiv|lob|mp|' +
  'mve(\\.fp)?|pacbti|perfmon|ras|read-tp-tpidruro|sb|thumb2|trustzone|v4t|v5te?|v6(k|m|t2)?|v7(clrex)?|v8m?|virtualization';
const REFUSED = [Feature.Thumb, Feature.StrictAlign, Feature.LongCalls, Feature.ExecuteOnly, Feature.FullFP16];

export function armFeatures(cpu: string, changes: string): FeatureSet {
  const features = new FeatureSet(FEATURE_TABLES);
  if (!features.addProcessor(cpu || 'generic')) {
    throw new CompileError(`unknown processor '${cpu}'; the choices include generic, cortex-a7, cortex-a9 and cortex-a15`);
  }
  const unknown = features.apply(changes).find((name) => !new RegExp(`^(${WITHOUT_EFFECT})$`).test(name));
  if (unknown !== undefined) throw new CompileError(`unknown or unsupported feature '${unknown}'`);
  if (features.has(Feature.SoftFloat)) {
    throw new CompileError("the feature 'soft-float' is not supported; clang's -mfloat-abi=softfp passes arguments in the same way");
  }
  const refused = REFUSED.find((feature) => features.has(feature));
  if (refused !== undefined) throw new CompileError(`the feature '${FEATURE_TABLES.names[refused]}' is not supported`);
  if (!features.has(Feature.VFP3D16)) throw new CompileError('code without VFPv3 in double precision is not supported');
  return features;
}
