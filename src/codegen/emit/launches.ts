/** What a target adds to a module whose functions a runtime launches, and whose stack nothing unwinds. */
import type { Body } from '../../ir/body.ts';
import type { Global, IrFunction } from '../../ir/globals.ts';
import type { McBackend } from '../../mc/backend.ts';
import type { Context } from '../context.ts';
import type { AssemblyHost } from './inline-assembly.ts';

export interface LaunchRecords {
  /** The least alignment of a function's first instruction. */
  alignmentOf(fn: IrFunction): number;
  /** Comes just after the function's code. */
  addFunction(context: Context, body: Body): void;
  /** Comes after all functions and variables. */
  finish(): void;
}

export interface LaunchedOutput {
  /** Takes the place of the target's, since the file's header names the module's processor. */
  readonly backend: McBackend;
  /** Whether each launch provides the variable, so that the file holds nothing of it. */
  readonly provides: (global: Global) => boolean;
  createRecords(host: AssemblyHost): LaunchRecords;
}
