import type { IrFunction } from '../ir/globals.ts';
import type { Module } from '../ir/module.ts';
import type { McBackend } from '../mc/backend.ts';
import type { Machine, MachineFunction } from '../mir/function.ts';
import type { Type } from '../mir/types.ts';
import type { AllocationRules } from './allocate/rules.ts';
import type { CallRules } from './calls/rules.ts';
import type { Context, Pass } from './context.ts';
import type { AssemblyHost, ModuleAssembly } from './emit/inline-assembly.ts';
import type { LaunchedOutput } from './emit/launches.ts';
import type { EmissionRules } from './emit/rules.ts';
import type { FrameRules } from './frame/rules.ts';
import type { BranchRules } from './layout/rules.ts';
import type { LegalityRules } from './legalize/rules.ts';
import type { CodegenOptions } from './options.ts';
import type { SelectionRules } from './select/rules.ts';
import type { TranslationRules } from './translate/rules.ts';

export type OwnPassName =
  | 'combiner'
  | 'merge-accesses'
  | 'simplify-tuples'
  | 'schedule'
  | 'expand-pseudos'
  | 'write-through'
  | 'waits'
  | 'hazards'
  | 'far-branches';

/**
 * A processor with a set of features, as each stage sees it. Functions with the same attributes share one.
 * Each stage declares the rules that it needs in its own folder.
 */
export interface Subtarget extends Machine {
  readonly options: CodegenOptions;
  readonly pointerType: Type;
  /** The address of a stack object, if that is no ordinary pointer. An access through it may name address space 0. */
  readonly stackAddressType?: Type;
  readonly translation: TranslationRules;
  readonly calls: CallRules;
  readonly legality: LegalityRules;
  readonly selection: SelectionRules;

  readonly allocation: AllocationRules;
  readonly frames: FrameRules;
  readonly branches: BranchRules;
  readonly emission: EmissionRules;
  /** Improves short runs of instructions once their registers are known. */
  peephole(fn: MachineFunction): void;
  /** The target's own passes. `pipeline.ts` gives each name its place. Its combiner runs instead of the common one. */
  readonly passes?: Partial<Record<OwnPassName, (context: Context) => Pass>>;
}

/** An architecture on an operating system. */
export interface Target {
  readonly triple: string;
  /** For a module that states none. */
  readonly dataLayout: string;
  readonly backend: McBackend;
  readonly createAssembly: (host: AssemblyHost) => ModuleAssembly;
  /** Functions that depend on what the others turn out to need, and so are compiled after them. */
  readonly compilesLast?: (fn: IrFunction) => boolean;
  /** For a target whose functions a runtime launches. `cpu` and `features` are the command line's. */
  readonly launchedOutput?: (module: Module, cpu: string, features: string) => LaunchedOutput;
  /** Equal for the requests that give equal subtargets, so that their functions share one. Throws as `createSubtarget` does. */
  readonly subtargetKey?: (cpu: string, features: string) => string;
  /** `cpu` is '' for the default, and `features` is as `-mattr` gives it. Throws a `CompileError` if either is unknown. */
  createSubtarget(cpu: string, features: string, options: CodegenOptions): Subtarget;
}

export function stackAddressType(subtarget: Subtarget): Type {
  return subtarget.stackAddressType ?? subtarget.pointerType;
}
