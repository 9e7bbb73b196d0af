/** `tinsel exegesis`: llvm-exegesis's flags, and BHive's files. */
import { type Command, Option } from 'commander';
import { RowReader } from '../node/bhive-rows.ts';
import { readSource, refuseToOverwrite, STANDARD_STREAM, writeOutput, writeStandardError } from '../node/files.ts';
import { OutputFile } from '../node/output-file.ts';
import { canRunBlocks, Sandbox, SandboxError } from '../node/sandbox.ts';
import { CompileError, type Source } from '../support/diagnostics.ts';
import { measureBlock } from '../tools/bhive/measure.ts';
import { type Benchmark, readBenchmark, subjectOf } from '../tools/exegesis/benchmark.ts';
import { DEFAULT_INSTRUCTIONS } from '../tools/exegesis/code.ts';
import { snippetForOpcode } from '../tools/exegesis/opcodes.ts';
import { type Measurement, Stopwatch } from '../tools/exegesis/timing.ts';
import { type Mode, percent, printResult } from '../tools/exegesis/yaml.ts';
import { choice, collect, commaSeparated, integerBetween, newCommand, parseArguments } from './command.ts';

interface Flags {
  readonly snippetsFile?: string;
  readonly opcodeName?: readonly string[];
  readonly bhiveCsv?: string;
  readonly mode: Mode;
  readonly benchmarksFile: string;
  readonly benchmarkPhase: string;
  readonly minInstructions: number;
  readonly mcpu: string;
  readonly jobs?: number;
}

/** A lone snippet needs more, since nothing else shows how quick an undisturbed core is. */
const TRIALS = { block: 10, snippet: 100 };
const PHASES = ['prepare-snippet', 'prepare-and-assemble-snippet', 'assemble-measured-code', 'measure'];

function describeCommand(): Command {
  return newCommand('exegesis')
    .option('--snippets-file <file>', "measure a snippet with llvm-exegesis's annotations; '-' is standard input")
    .option('--opcode-name <names>', 'measure instructions, such as ADD64rr,IMUL64rr', collect)
    .option('--bhive_csv, --bhive-csv <file>', 'measure each block of a BHive file, and write CSV')
    .addOption(choice('--mode <mode>', 'what to measure of an opcode', ['latency', 'inverse_throughput'], 'latency'))
    .option('--benchmarks-file <file>', "the output; '-' is standard output", STANDARD_STREAM)
    .addOption(choice('--benchmark-phase <phase>', "anything but 'measure' runs nothing", PHASES, 'measure'))
    .option('--min-instructions <count>', 'the length of a timed run', integerBetween(100, 10_000_000), DEFAULT_INSTRUCTIONS)
    .option('--mcpu <name>', "LLVM's name for this processor, for the YAML", 'x86-64')
    .option('--jobs <count>', 'how many blocks run at once (default: one for each core)', integerBetween(1, 1024))
    .addOption(new Option('--execution-mode <mode>').choices(['inprocess', 'subprocess']).hideHelp())
    .addOption(new Option('--repetition-mode <mode>').hideHelp());
}

export async function main(args: string[]): Promise<void> {
  const command = describeCommand();
  if (!parseArguments(command, args)) return;
  const flags = command.opts<Flags>();
  const { snippetsFile, opcodeName, bhiveCsv, benchmarksFile } = flags;
  if ([snippetsFile, opcodeName, bhiveCsv].filter((input) => input !== undefined).length !== 1)
    throw new CompileError('give exactly one of --snippets-file, --opcode-name and --bhive-csv');
  if (bhiveCsv !== undefined && flags.benchmarkPhase !== 'measure')
    throw new CompileError('--benchmark-phase does not apply to --bhive-csv');
  if (flags.benchmarkPhase === 'measure' && !canRunBlocks()) throw new CompileError('code can be measured only on x86-64 Linux');
  refuseToOverwrite(snippetsFile ?? bhiveCsv ?? STANDARD_STREAM, benchmarksFile);

  if (bhiveCsv !== undefined) await measureRows(bhiveCsv, flags);
  else if (snippetsFile !== undefined) await measureSnippets([readSource(snippetsFile)], flags);
  else
    await measureSnippets(
      commaSeparated(opcodeName ?? []).map((name) => snippetForOpcode(name, flags.mode)),
      flags,
    );
}

async function measureRows(path: string, flags: Flags): Promise<void> {
  const reader = new RowReader(path);
  const stopwatch = new Stopwatch(TRIALS.block);
  const output = new OutputFile(flags.benchmarksFile);
  try {
    await reader.process({
      verb: 'measured',
      processes: flags.jobs,
      work: (hex) => measureBlock(hex, flags.minInstructions, stopwatch),
      take({ number, hex, result }) {
        if (typeof result === 'string') writeStandardError(`${reader.name}:${number}: warning: the block ${result}\n`);
        else output.write(`${hex},${(100 * result.cycles).toFixed(2)},${percent(result.spread)},${result.doubts.join(' ')}\n`);
      },
    });
  } catch (error) {
    output.discard();
    throw error;
  }
  output.close();
}

/** One at a time, so that they do not disturb each other. As in llvm-exegesis, a snippet that fails has a result with an error. */
async function measureSnippets(sources: readonly Source[], flags: Flags): Promise<void> {
  const { mode, mcpu: cpu, minInstructions: instructions } = flags;
  const sandbox = new Sandbox(1);
  const stopwatch = new Stopwatch(TRIALS.snippet);
  const tryToMeasure = async (name: string, benchmark: Benchmark): Promise<Measurement | string> => {
    if (flags.benchmarkPhase !== 'measure') return 'actual measurements skipped.';
    try {
      return await sandbox.run(stopwatch.measure(subjectOf(benchmark, instructions)));
    } catch (error) {
      if (!(error instanceof CompileError) || error instanceof SandboxError) throw error;
      writeStandardError(`tinsel exegesis: error: ${name} ${error.message}\n`);
      process.exitCode = 1;
      return `the snippet ${error.message}`;
    }
  };
  let text = '';
  try {
    for (const [index, benchmark] of sources.map(readBenchmark).entries())
      text += printResult({ mode, cpu, instructions, benchmark, measurement: await tryToMeasure(sources[index].name, benchmark) });
  } finally {
    sandbox.close();
  }
  writeOutput(flags.benchmarksFile, text);
}
