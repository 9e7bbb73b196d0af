/** What `tinsel llc` does with each input: llc's flags and defaults, except that code is position-independent unless asked otherwise. */
import { basename, join } from 'node:path';
import { type Command, Option } from 'commander';
import { type CompileOptions, compileThrough, compileTo, runPasses } from '../api/compile.ts';
import type { FileType } from '../codegen/emit/output.ts';
import type { FramePointerPolicy, RelocationModel } from '../codegen/options.ts';
import { WORKER_FLAG } from '../node/bazel.ts';
import { readSource, refuseToOverwrite, STANDARD_STREAM, writeOutput, writeStandardError } from '../node/files.ts';
import { type Tuning, tunedOnceFound } from '../node/tuning.ts';
import { CompileError, type Source } from '../support/diagnostics.ts';
import { choice, collect, commaSeparated, integerBetween, newCommand, parseArguments } from './command.ts';
import { processorOptions, type TargetFlags, targetFinder, withTargetFlags } from './target-flags.ts';

interface Flags extends TargetFlags {
  readonly o?: string;
  readonly outputDir?: string;
  readonly threads?: number;
  readonly O: string;
  readonly filetype: FileType | 'null';
  readonly relocationModel: RelocationModel;
  readonly framePointer: FramePointerPolicy;
  readonly functionSections?: boolean;
  readonly dataSections?: boolean;
  readonly verifyMachineinstrs?: boolean;
  readonly stopAfter?: string;
  readonly runPass?: readonly string[];
  readonly printAfterAll?: boolean;
  readonly timePasses?: boolean;
}

type Times = Map<string, number>;

function describeCommand(): Command {
  return withTargetFlags(newCommand('llc'))
    .argument('[inputs...]', "LLVM IR, or machine IR for --run-pass; '-' or none is standard input; @FILE has an argument on each line")
    .option('-o <file>', "the output; '-' is standard output (default: the input's name with .s or .o)")
    .addOption(new Option('--output-dir <folder>', 'where the outputs go (default: beside the inputs)').conflicts('o'))
    .option('--threads <count>', 'how many inputs to compile at once (default: by the cores and the work)', integerBetween(1, 999))
    .addOption(choice('-O <level>', 'how much to optimise', ['0', '1', '2', '3'], '2'))
    .addOption(choice('--filetype <type>', 'what to write', ['asm', 'obj', 'null'], 'asm'))
    .addOption(choice('--relocation-model <model>', 'how code addresses symbols', ['pic', 'static'], 'pic'))
    .addOption(choice('--frame-pointer <policy>', 'which functions keep a frame pointer', ['all', 'non-leaf', 'none'], 'none'))
    .option('--function-sections', 'put each function in a section of its own')
    .option('--data-sections', 'put each variable in a section of its own')
    .option('--verify-machineinstrs', 'check the machine IR after each pass')
    .addOption(new Option('--stop-after <pass>', 'write machine IR as it is after this pass').conflicts('runPass'))
    .option('--run-pass <passes>', "read machine IR, run only these passes (or 'none'), and write machine IR", collect)
    .option('--print-after-all', 'print the machine IR to standard error after each pass')
    .option('--time-passes', "print each pass's time to standard error")
    .option(WORKER_FLAG, "serve Bazel's work requests, in JSON, from standard input");
}

export interface Request {
  readonly flags: Flags;
  readonly inputs: readonly string[];
  readonly outputs: readonly (string | undefined)[];
}

/** Undefined if the arguments have been answered already, as `--help` is. */
export function parseRequest(args: string[]): Request | undefined {
  const command = describeCommand();
  if (!parseArguments(command, args)) return undefined;
  const flags = command.opts<Flags>();
  const inputs = command.args.length > 0 ? command.args : [STANDARD_STREAM];
  if (inputs.length > 1 && flags.o !== undefined) throw new CompileError("'-o' takes one input; for several, use '-output-dir'");
  return { flags, inputs, outputs: inputs.map((input) => outputOf(input, flags)) };
}

/** V8's flags belong to the whole process, so only its first thread may `tune` them. */
export function compileFile({ flags, inputs, outputs }: Request, index: number, tune?: Tuning): void {
  const [input, output] = [inputs[index], outputs[index]];
  if (input.endsWith('.mir') && !flags.runPass) throw new CompileError('machine IR needs -run-pass to say what to do with it');
  if (output !== undefined) refuseToOverwrite(input, output);
  const times: Times | undefined = flags.timePasses ? new Map() : undefined;
  const start = times ? performance.now() : 0;
  const result = compile(readSource(input), flags, times, tune);
  if (output !== undefined) writeOutput(output, result);
  if (times) writeStandardError(timeReport(times, performance.now() - start));
}

function outputOf(input: string, { o, filetype, outputDir }: Flags): string | undefined {
  if (filetype === 'null') return undefined;
  if (o !== undefined || input === STANDARD_STREAM) return o ?? input;
  const beside = `${input.replace(/\.(ll|bc|mir)$/, '')}.${filetype === 'obj' ? 'o' : 's'}`;
  return outputDir === undefined ? beside : join(outputDir, basename(beside));
}

function compile(source: Source, flags: Flags, times: Times | undefined, tune: Tuning | undefined): Uint8Array | string {
  const { runPass, stopAfter, filetype, relocationModel, framePointer, functionSections, dataSections } = flags;
  const find = tune ? tunedOnceFound(targetFinder(flags), tune, source.bytes.length) : targetFinder(flags);
  const options: CompileOptions = {
    ...processorOptions(flags),
    optLevel: Number(flags.O) as CompileOptions['optLevel'],
    relocationModel,
    framePointer,
    functionSections,
    dataSections,
    verify: flags.verifyMachineinstrs,
    afterPass: flags.printAfterAll ? (pass, text) => writeStandardError(`# *** IR Dump After ${pass} ***\n${text}\n`) : undefined,
    times,
  };
  const passes = runPass && commaSeparated(runPass).filter((name) => name !== 'none');
  if (passes) return runPasses(find, source, passes, options);
  if (stopAfter !== undefined) return compileThrough(find, source, stopAfter, options);
  return compileTo(find, source, filetype === 'asm' ? 'asm' : 'obj', options);
}

function timeReport(times: Times, total: number): string {
  const rest = [...times.values()].reduce((left, time) => left - time, total);
  const rows: [string, number][] = [...times, ['outside functions', rest], ['total', total]];
  const lines = rows.map(
    ([name, time]) => `${time.toFixed(1).padStart(9)} ms ${((100 * time) / total).toFixed(1).padStart(6)}%  ${name}\n`,
  );
  return `Pass execution timing report\n${lines.join('')}`;
}
