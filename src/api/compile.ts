/** The code generator's entry points: IR to an object, to assembly, or to machine IR; and the report of how values travel. */
import { reportAbi, type SignatureReport } from '../codegen/abi-report.ts';
import { type CompileRequest, compileModule, compileUntil } from '../codegen/compile.ts';
import type { Context } from '../codegen/context.ts';
import type { FileType } from '../codegen/emit/output.ts';
import { MirFile, printMirFunction, printMirHeader } from '../codegen/mir-file.ts';
import { PLAIN_OPTIONS } from '../codegen/options.ts';
import { verifyMachineCode } from '../codegen/verify.ts';
import { printFunction } from '../mir/printer.ts';
import { fromByteString } from '../support/byte-strings.ts';
import { chosen, type Input, type IRInput, OPT_LEVELS, sourceOf } from './input.ts';
import { loadModule, type Machine, type MachineOptions, machineFor, type TargetFinder } from './machine.ts';

export interface CompileOptions extends MachineOptions {
  /** The default is 2. */
  readonly optLevel?: 0 | 1 | 2 | 3;
  /** The default is `pic`. */
  readonly relocationModel?: 'pic' | 'static';
  /** Which functions keep a frame pointer, of those that do not say. The default is `none`. */
  readonly framePointer?: 'none' | 'non-leaf' | 'all';
  readonly functionSections?: boolean;
  readonly dataSections?: boolean;
  /** Checks the machine IR after each pass, which is slow. */
  readonly verify?: boolean;
  /** Gets each function's machine IR after each pass. */
  readonly afterPass?: (pass: string, machineIr: string) => void;
  /** Gets the milliseconds that each pass takes, added to what it holds. */
  readonly times?: Map<string, number>;
}

/** @internal */
export function compileTo(find: TargetFinder, input: IRInput, fileType: FileType, options: CompileOptions): Uint8Array {
  const [module, machine] = loadModule(find, input, options);
  return compileModule(module, requestFor(machine, options), fileType);
}

/** @internal */
export function compileThrough(find: TargetFinder, input: IRInput, lastPass: string, options: CompileOptions): string {
  const [module, machine] = loadModule(find, input, options);
  return machineIr(machine, (take) => compileUntil(module, requestFor(machine, options), lastPass, take));
}

/** @internal Reads machine IR, and runs only these passes on it. */
export function runPasses(find: TargetFinder, input: Input, passes: readonly string[], options: CompileOptions): string {
  const file = new MirFile(sourceOf(input));
  const machine = machineFor(find, options, file.triple);
  return machineIr(machine, (take) => file.runPasses(requestFor(machine, options), passes, take));
}

export interface AbiReport {
  readonly triple: string;
  /** For each function, and each call with variadic arguments. */
  readonly signatures: readonly SignatureReport[];
}

/** @internal */
export function describeAbi(find: TargetFinder, input: IRInput, options: MachineOptions): AbiReport {
  const [module, machine] = loadModule(find, input, options);
  const signatures = reportAbi(module, { ...machine, options: PLAIN_OPTIONS }).map((report) => ({
    ...report,
    name: report.name && fromByteString(report.name),
    caller: report.caller && fromByteString(report.caller),
    type: fromByteString(report.type),
  }));
  return { triple: machine.target.triple, signatures };
}

function requestFor(machine: Machine, options: CompileOptions): CompileRequest {
  const { afterPass, times } = options;
  return {
    ...machine,
    options: {
      optLevel: chosen('optLevel', options.optLevel, OPT_LEVELS),
      relocationModel: chosen('relocationModel', options.relocationModel, ['pic', 'static']),
      framePointer: chosen('framePointer', options.framePointer, ['none', 'non-leaf', 'all']),
      functionSections: options.functionSections ?? false,
      dataSections: options.dataSections ?? false,
    },
    verify: options.verify ? verifyMachineCode : undefined,
    afterPass: afterPass && ((pass, fn) => afterPass(pass, printFunction(fn))),
    times,
  };
}

function machineIr({ target }: Machine, produce: (take: (context: Context) => void) => void): string {
  const pieces = [printMirHeader(target.triple)];
  produce((context) => pieces.push(printMirFunction(context)));
  return pieces.join('');
}
