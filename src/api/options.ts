/** The options of all the library's functions. Each function takes them all, so that one object can serve several. */
import { checkOptions, type OptionKinds } from '../support/options.ts';
import type { AssembleOptions, DisassembleOptions } from './assemble.ts';
import type { CompileOptions } from './compile.ts';
import type { LinkOptions } from './link.ts';
import type { UniformityReportOptions } from './uniformity.ts';

type AllOptions = CompileOptions & AssembleOptions & DisassembleOptions & LinkOptions & UniformityReportOptions;

const OPTION_KINDS: OptionKinds<AllOptions> = {
  triple: 'a string',
  cpu: 'a string',
  features: 'an array of strings',
  optLevel: 'checked later',
  relocationModel: 'checked later',
  framePointer: 'checked later',
  functionSections: 'a boolean',
  dataSections: 'a boolean',
  verify: 'a boolean',
  afterPass: 'a function',
  times: 'a Map',
  symbols: 'a plain object',
  findFile: 'a function',
  address: 'a whole number',
  kind: 'checked later',
  files: 'checked later',
  sysroot: 'a string',
  libraries: 'an array of strings',
  libraryFolders: 'an array of strings',
  isBare: 'a boolean',
  libraryName: 'a string',
  runPath: 'an array of strings',
  allowsUndefined: 'a boolean',
  exportsAll: 'a boolean',
  language: 'checked later',
  functions: 'an array of strings',
  format: 'checked later',
  why: 'a string',
};

/** @internal */
export function checked(options: AllOptions = {}): AllOptions {
  return checkOptions(options, OPTION_KINDS);
}
