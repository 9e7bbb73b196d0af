/** A processor, with the features that were asked for. */
import { FeatureSet } from '../../../mc/features.ts';
import { CompileError } from '../../../support/diagnostics.ts';
import { FEATURE_TABLES, Feature } from '../generated/features.ts';
import { PROCESSORS } from '../generated/processors.ts';

/** In the order of their values in an ELF header. */
export const enum Setting {
  Unsupported,
  Any,
  Off,
  On,
}

export interface Gpu {
  readonly name: string;
  /** From 6 to 12. */
  readonly generation: number;
  readonly features: FeatureSet;
  readonly machine: number;
  /** False if only s_getreg and s_setreg are described for it. */
  readonly isComplete: boolean;
  readonly isWave32: boolean;
  readonly xnack: Setting;
  readonly sramEcc: Setting;
}

const GENERATIONS = [Feature.GFX6, Feature.GFX7, Feature.GFX8, Feature.GFX9, Feature.GFX10, Feature.GFX11, Feature.GFX12];

/** `changes` is as `-mattr` gives it. Features that say nothing about instructions or code objects are ignored. */
export function findGpu(name: string, changes: string): Gpu {
  const processor = PROCESSORS.find((candidate) => candidate.name === name);
  if (!processor) {
    const known = PROCESSORS.filter(({ isComplete }) => isComplete).map((candidate) => candidate.name);
    const problem = name === '' ? 'AMDGPU needs a processor, given with -mcpu' : `unknown processor '${name}'`;
    throw new CompileError(problem, undefined, [{ message: `the processors are ${known.join(', ')}` }]);
  }
  const features = new FeatureSet(FEATURE_TABLES);
  features.addProcessor(name);
  const generation = GENERATIONS.findIndex((feature) => features.has(feature)) + 6;
  features.apply(changes);
  const setting = (support: Feature, spelling: string): Setting => {
    if (!features.has(support)) return Setting.Unsupported;
    const last = changes
      .split(',')
      .reverse()
      .find((change) => change.slice(1) === spelling);
    return last === undefined ? Setting.Any : last.startsWith('+') ? Setting.On : Setting.Off;
  };
  return {
    ...processor,
    generation,
    features,
    isWave32: generation >= 10 && !features.has(Feature.Wave64),
    xnack: setting(Feature.SupportsXnack, 'xnack'),
    sramEcc: setting(Feature.SupportsSramEcc, 'sramecc'),
  };
}

export function allGpus(): Gpu[] {
  return PROCESSORS.map(({ name }) => findGpu(name, ''));
}

/** As in `.amdgcn_target`, after the triple: 'gfx90a:sramecc+:xnack-'. */
export function targetId({ name, sramEcc, xnack }: Gpu): string {
  const part = (feature: string, setting: Setting): string =>
    setting < Setting.Off ? '' : `:${feature}${setting === Setting.On ? '+' : '-'}`;
  return name + part('sramecc', sramEcc) + part('xnack', xnack);
}

/** The flags of an ELF header, from version 4 of code objects on. */
export function elfFlags({ machine, xnack, sramEcc }: Gpu): number {
  return machine | (xnack << 8) | (sramEcc << 10);
}

/** The processor's name and features that an ELF header's flags stand for. */
export function processorOf(flags: number): { readonly cpu: string; readonly features: string } {
  const processor = PROCESSORS.find(({ machine }) => machine === (flags & 0xff));
  if (!processor) throw new CompileError(`unknown AMDGPU processor 0x${(flags & 0xff).toString(16)} in the ELF header`);
  const change = (feature: string, setting: Setting): string[] =>
    setting < Setting.Off ? [] : [(setting === Setting.On ? '+' : '-') + feature];
  return { cpu: processor.name, features: [...change('xnack', (flags >> 8) & 3), ...change('sramecc', (flags >> 10) & 3)].join(',') };
}
