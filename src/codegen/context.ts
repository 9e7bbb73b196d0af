import type { AttributeSet } from '../ir/attributes.ts';
import type { Builder } from '../mir/builder.ts';
import type { MachineFunction } from '../mir/function.ts';
import type { FlowAnalysis } from './flow.ts';
import type { Subtarget } from './target.ts';

/** What every pass works on. One context serves a whole module, and its fields describe the current function. */
export interface Context {
  readonly fn: MachineFunction;
  readonly builder: Builder;
  readonly subtarget: Subtarget;
  /** False at -O0, and for a function marked `optnone`. */
  readonly optimize: boolean;
  readonly optimizeForSize: boolean;
  /** The function's own IR attributes. */
  readonly attributes: AttributeSet;
  readonly flow: FlowAnalysis;
  /** Passes check their own results, as under `-verify-machineinstrs`. */
  readonly verify: boolean;
}

/** A pass is made once for a module, so that it can keep its scratch storage, and run on each function. */
export interface Pass {
  run(): void;
}
