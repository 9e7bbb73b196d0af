/** Finds each function's subtarget from its attributes and the command line's processor and features. */
import type { AttributeSet } from '../ir/attributes.ts';
import type { Origins } from '../mir/function.ts';
import { CompileError } from '../support/diagnostics.ts';
import type { CodegenOptions } from './options.ts';
import type { Subtarget, Target } from './target.ts';

interface Defaults {
  readonly target: Target;
  readonly options: CodegenOptions;
  readonly cpu: string;
  readonly features: string;
}

export class Subtargets {
  /** For what has no attributes. Making it checks the command line's processor and features. */
  readonly default: Subtarget;
  private readonly byAttributes = new Map<AttributeSet, Subtarget>();
  private readonly keys = new Map<string, string>();
  private readonly byKey = new Map<string, Subtarget>();

  constructor(private readonly defaults: Defaults) {
    this.default = this.named(defaults.cpu, defaults.features);
  }

  of(attributes: AttributeSet, origins: Origins): Subtarget {
    let subtarget = this.byAttributes.get(attributes);
    if (!subtarget) {
      const features = [attributes.string('target-features'), this.defaults.features].filter(Boolean).join();
      try {
        subtarget = this.named(attributes.string('target-cpu') || this.defaults.cpu, features);
      } catch (error) {
        throw error instanceof CompileError ? new CompileError(error.message, origins.location(-1)) : error;
      }
      this.byAttributes.set(attributes, subtarget);
    }
    return subtarget;
  }

  private findKey(cpu: string, features: string): string {
    const request = `${cpu} ${features}`;
    const key = this.defaults.target.subtargetKey?.(cpu, features) ?? request;
    this.keys.set(request, key);
    return key;
  }

  private named(cpu: string, features: string): Subtarget {
    const key = this.keys.get(`${cpu} ${features}`) ?? this.findKey(cpu, features);
    let subtarget = this.byKey.get(key);
    if (!subtarget) {
      subtarget = this.defaults.target.createSubtarget(cpu, features, this.defaults.options);
      this.byKey.set(key, subtarget);
    }
    return subtarget;
  }
}
