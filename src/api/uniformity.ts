/** Which values of a GPU program can differ between the lanes of a wave. */
import { MirFile } from '../codegen/mir-file.ts';
import { PLAIN_OPTIONS } from '../codegen/options.ts';
import { readModule } from '../ir/read.ts';
import { fromByteString, toByteString } from '../support/byte-strings.ts';
import { CompileError } from '../support/diagnostics.ts';
import { DEFAULT_GPU_TRIPLE, findDivergenceRules } from '../targets/divergence.ts';
import { reportOnMachineIr, reportOnModule } from '../tools/uniformity/report.ts';
import { chosen, type IRInput, sourceOf } from './input.ts';
import { type MachineOptions, machineFor, type TargetFinder } from './machine.ts';

export type UniformityFormat = 'listing' | 'dot' | 'json';

export interface UniformityOptions extends MachineOptions {
  /** The default is IR, unless the input's name ends in `.mir`. */
  readonly language?: 'ir' | 'mir';
  /** Only these. */
  readonly functions?: readonly string[];
}

export interface UniformityReportOptions extends UniformityOptions {
  readonly format?: UniformityFormat;
  /** A value, such as `%x`: the report is then the way from it back to the source of its divergence. */
  readonly why?: string;
}

export interface FunctionUniformity {
  readonly name: string;
  /** The values that can differ between lanes, such as `%x`, arguments included. */
  readonly divergent: readonly string[];
}

/** @internal */
export function printUniformity(find: TargetFinder, input: IRInput, options: UniformityReportOptions): string {
  const source = sourceOf(input);
  const format = chosen('format', options.format, ['listing', 'dot', 'json']);
  if (options.why !== undefined && format === 'dot') throw new CompileError('-why prints text or JSON, not a graph');
  const request = { format, functions: options.functions?.map(toByteString), why: options.why && toByteString(options.why) };
  const tripleOf = (own: string): string => options.triple || own || DEFAULT_GPU_TRIPLE;
  if (chosen('language', options.language, source.name.endsWith('.mir') ? ['mir', 'ir'] : ['ir', 'mir']) === 'ir') {
    const module = readModule(source);
    return fromByteString(reportOnModule(module, findDivergenceRules(tripleOf(module.triple)), request));
  }
  const file = new MirFile(source);
  const rules = findDivergenceRules(tripleOf(file.triple));
  const machine = machineFor(find, options, tripleOf(file.triple));
  return fromByteString(reportOnMachineIr(file, { ...machine, options: PLAIN_OPTIONS }, rules, request));
}

/** @internal */
export function analyzeUniformity(find: TargetFinder, input: IRInput, options: UniformityOptions): FunctionUniformity[] {
  return JSON.parse(printUniformity(find, input, { ...options, format: 'json', why: undefined })).functions;
}
