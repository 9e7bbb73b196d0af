/** The flags that choose a target, a processor and its features. */
import type { Command } from 'commander';
import type { CompileRequest } from '../codegen/compile.ts';
import type { Target } from '../codegen/target.ts';
import { DEFAULT_TRIPLE, findTarget, withArchitecture } from '../targets/index.ts';
import { collect, commaSeparated } from './command.ts';

export interface TargetFlags {
  readonly mtriple?: string;
  readonly march?: string;
  readonly mcpu?: string;
  readonly mattr?: readonly string[];
}

export function withTargetFlags(command: Command, defaultTriple = DEFAULT_TRIPLE): Command {
  return command
    .option('--mtriple <triple>', `the target (default: the module's, or else ${defaultTriple})`)
    .option('--march <name>', "the architecture, in place of the triple's")
    .option('--mcpu <name>', 'the processor, for functions that name none')
    .option('--mattr <features>', 'features to add or remove, such as +sse4.1,-bmi', collect);
}

export function chooseTarget(flags: TargetFlags, ownTriple: string): Target {
  const triple = flags.mtriple || ownTriple || DEFAULT_TRIPLE;
  return findTarget(flags.march ? withArchitecture(triple, flags.march) : triple);
}

export function chooseMachine(flags: TargetFlags, ownTriple: string): Pick<CompileRequest, 'target' | 'cpu' | 'features'> {
  return { target: chooseTarget(flags, ownTriple), ...chooseProcessor(flags) };
}

export function chooseProcessor(flags: TargetFlags): Pick<CompileRequest, 'cpu' | 'features'> {
  return {
    cpu: flags.mcpu ?? '',
    features: commaSeparated(flags.mattr ?? [])
      .map((feature) => (/^[+-]/.test(feature) ? feature : `+${feature}`))
      .join(),
  };
}
