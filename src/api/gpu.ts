/** The library's tools for GPU programs. */
import { findAmdgpuTarget } from '../targets/amdgpu/target.ts';
import { byFamily } from '../targets/triples.ts';
import type { IRInput } from './input.ts';
import { located } from './located.ts';
import { checked } from './options.ts';
import {
  analyzeUniformity,
  type FunctionUniformity,
  printUniformity,
  type UniformityOptions,
  type UniformityReportOptions,
} from './uniformity.ts';

export { emulate, type KernelArgument, type Launch, type Statistics } from './emulator.ts';
export type { FunctionUniformity, UniformityOptions, UniformityReportOptions } from './uniformity.ts';

const findGpu = byFamily({ amdgpu: findAmdgpuTarget });

/** For each function, the values that can differ between the lanes of a wave. */
export function uniformity(input: IRInput, options: UniformityOptions = {}): FunctionUniformity[] {
  return located(() => analyzeUniformity(findGpu, input, checked(options)));
}

/** The same as a marked listing, a graph or JSON. */
export function uniformityReport(input: IRInput, options: UniformityReportOptions = {}): string {
  return located(() => printUniformity(findGpu, input, checked(options)));
}
