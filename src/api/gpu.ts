/** The library's tools for GPU programs. */
import { findAmdgpuTarget } from '../targets/amdgpu/target.ts';
import { byFamily } from '../targets/triples.ts';
import { emulate as emulateSource, type Launch, type Statistics } from '../tools/emulator/emulate.ts';
import { located } from './bind.ts';
import { type Input, type IRInput, sourceOf } from './input.ts';
import {
  analyzeUniformity,
  type FunctionUniformity,
  printUniformity,
  type UniformityOptions,
  type UniformityReportOptions,
} from './uniformity.ts';

export type { KernelArgument, Launch, Statistics } from '../tools/emulator/emulate.ts';
export type { FunctionUniformity, UniformityOptions, UniformityReportOptions } from './uniformity.ts';

const findGpu = byFamily({ amdgpu: findAmdgpuTarget });

/** For each function, the values that can differ between the lanes of a wave. */
export function uniformity(input: IRInput, options: UniformityOptions = {}): FunctionUniformity[] {
  return located(() => analyzeUniformity(findGpu, input, options));
}

/** The same as a marked listing, a graph or JSON. */
export function uniformityReport(input: IRInput, options: UniformityReportOptions = {}): string {
  return located(() => printUniformity(findGpu, input, options));
}

/** Runs a kernel. Buffers among the arguments change in place. A fault of the kernel throws a `CompileError`. */
export function emulate(codeObject: Input, launch: Launch): Statistics {
  return located(() => emulateSource(sourceOf(codeObject, '<code object>'), launch));
}
