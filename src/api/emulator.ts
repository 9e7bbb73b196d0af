/** The emulator of AMD GPUs. It has an entry point of its own, so that a program that only compiles does not load it. */

import { checkArray, checkOptions, type OptionKinds } from '../support/options.ts';
import { type Launch, emulate as run, type Statistics } from '../tools/emulator/emulate.ts';
import { type Input, sourceOf } from './input.ts';
import { located } from './located.ts';

export { CompileError } from '../support/diagnostics.ts';
export type { KernelArgument, Launch, Statistics } from '../tools/emulator/emulate.ts';

const LAUNCH_KINDS: OptionKinds<Launch> = {
  kernel: 'a string',
  grid: 'an array',
  block: 'an array',
  args: 'an array',
  dynamicLocalBytes: 'a number',
  stackBytes: 'a number',
  checks: 'a boolean',
  maxSteps: 'a number',
};

/** Runs a kernel to its end. Buffers among the arguments change in place. Bad input, or a fault of the kernel, throws a `CompileError`. */
export function emulate(codeObject: Exclude<Input, string>, launch: Launch): Statistics {
  checkOptions(launch, LAUNCH_KINDS);
  for (const name of ['grid', 'block', 'args'] as const) checkArray<unknown>(launch[name], name);
  return located(() => run(sourceOf(codeObject, '<code object>'), launch));
}
