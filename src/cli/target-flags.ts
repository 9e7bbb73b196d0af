/** The flags that choose a target, a processor and its features. */
import type { Command } from 'commander';
import type { MachineOptions, TargetFinder } from '../api/machine.ts';
import { DEFAULT_TRIPLE, findTarget } from '../targets/index.ts';
import { withArchitecture } from '../targets/triples.ts';
import { collect } from './command.ts';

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

/** Finds the target from a module's own triple, which the flags override. */
export function targetFinder(flags: TargetFlags, defaultTriple = DEFAULT_TRIPLE): TargetFinder {
  return (ownTriple) => {
    const triple = flags.mtriple || ownTriple;
    return findTarget(flags.march ? withArchitecture(triple, flags.march) : triple || defaultTriple);
  };
}

export function processorOptions(flags: TargetFlags): MachineOptions {
  return { cpu: flags.mcpu, features: flags.mattr };
}
