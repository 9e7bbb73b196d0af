/** The library, with every target. */
import { findAssembler, findDisassembler } from '../targets/assemblers.ts';
import { DEFAULT_TRIPLE, findTarget } from '../targets/index.ts';
import { findLinkRules } from '../targets/linkers.ts';
import { bind, located } from './bind.ts';
import type { IRInput } from './input.ts';
import {
  analyzeUniformity,
  type FunctionUniformity,
  printUniformity,
  type UniformityOptions,
  type UniformityReportOptions,
} from './uniformity.ts';

export * from './common.ts';
export type { FunctionUniformity, UniformityOptions, UniformityReportOptions } from './uniformity.ts';

export const { compile, compileToAssembly, compileToMachineIR, abi, assemble, disassemble, link } = bind({
  defaultTriple: DEFAULT_TRIPLE,
  target: findTarget,
  assembler: findAssembler,
  disassembler: findDisassembler,
  linkRules: findLinkRules,
});

/** For each function, the values that can differ between the lanes of a wave. */
export function uniformity(input: IRInput, options: UniformityOptions = {}): FunctionUniformity[] {
  return located(() => analyzeUniformity(findTarget, input, options));
}

/** The same as a marked listing, a graph or JSON. */
export function uniformityReport(input: IRInput, options: UniformityReportOptions = {}): string {
  return located(() => printUniformity(findTarget, input, options));
}
