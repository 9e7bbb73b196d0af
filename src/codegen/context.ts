import type { Builder } from '../mir/builder.ts';
import type { MachineFunction } from '../mir/function.ts';
import type { Subtarget } from './target.ts';

/** What every pass works on. One context serves a whole module, and its fields describe the current function. */
export interface Context {
  readonly fn: MachineFunction;
  readonly builder: Builder;
  readonly subtarget: Subtarget;
  /** False at -O0, and for a function marked `optnone`. */
  readonly optimize: boolean;
  readonly optimizeForSize: boolean;
}

/** A pass is made once for a module, so that it can keep its scratch storage, and run on each function. */
export interface Pass {
  run(): void;
}
