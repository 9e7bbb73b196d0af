/** The emulator of AMD GPUs. It has an entry point of its own, so that a program that only compiles does not load it. */
import { CompileError } from '../support/diagnostics.ts';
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
  const bad = launch.args.findIndex((argument) => !isKernelArgument(argument));
  if (bad >= 0) {
    throw new CompileError(`argument ${bad + 1} must be a typed array, { local: bytes }, or a value such as { value: Int32Array.of(1) }`);
  }
  return located(() => run(sourceOf(codeObject, '<code object>'), launch));
}

function isKernelArgument(argument: unknown): boolean {
  const { value, local }: { value?: unknown; local?: number } = Object(argument);
  return ArrayBuffer.isView(argument) || ArrayBuffer.isView(value) || (Number.isSafeInteger(local) && Number(local) >= 0);
}
