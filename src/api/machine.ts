/** The options that choose a target, a processor and its features. */
import type { CompileRequest } from '../codegen/compile.ts';
import type { Target } from '../codegen/target.ts';
import type { Module } from '../ir/module.ts';
import { readModule } from '../ir/read.ts';
import { type IRInput, sourceOf } from './input.ts';

export interface MachineOptions {
  /** Such as `aarch64-linux-gnu`. The default is the module's own, or else the first target of the entry point that was imported. */
  readonly triple?: string;
  /** The processor, for functions that name none. */
  readonly cpu?: string;
  /** Features to add or remove, such as `['+avx2', '-bmi']`. */
  readonly features?: readonly string[];
}

/** @internal Finds the target for a triple, or the default one for ''. */
export type TargetFinder = (triple: string) => Target;

/** @internal */
export type Machine = Pick<CompileRequest, 'target' | 'cpu' | 'features'>;

/** @internal As `-mattr` spells them. */
export function featureList({ features = [] }: MachineOptions): string {
  const names = features.flatMap((feature) => feature.split(','));
  return names.flatMap((name) => (name === '' ? [] : /^[+-]/.test(name) ? name : `+${name}`)).join();
}

/** @internal */
export function machineFor(find: TargetFinder, options: MachineOptions, ownTriple: string): Machine {
  return { target: find(options.triple || ownTriple), cpu: options.cpu ?? '', features: featureList(options) };
}

/** @internal */
export function loadModule(find: TargetFinder, input: IRInput, options: MachineOptions): [Module, Machine] {
  let machine!: Machine;
  const module = readModule(sourceOf(input), (triple) => {
    machine = machineFor(find, options, triple);
    return machine.target.dataLayout;
  });
  return [module, machine];
}
