/** The emulator of AMD GPUs. It has an entry point of its own, so that a program that only compiles does not load it. */
import { type Launch, emulate as run, type Statistics } from '../tools/emulator/emulate.ts';
import { type Input, sourceOf } from './input.ts';

export { CompileError } from '../support/diagnostics.ts';
export type { KernelArgument, Launch, Statistics } from '../tools/emulator/emulate.ts';

/** Runs a kernel to its end. Buffers among the arguments change in place. Bad input, or a fault of the kernel, throws a `CompileError`. */
export function emulate(codeObject: Exclude<Input, string>, launch: Launch): Statistics {
  return run(sourceOf(codeObject), launch);
}
