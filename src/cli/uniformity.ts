/** `tinsel uniformity`: which values of a GPU program can differ between the lanes of a wave, and why. */
import { MirFile } from '../codegen/mir-file.ts';
import { PLAIN_OPTIONS } from '../codegen/options.ts';
import { readModule } from '../ir/read.ts';
import { readSource, STANDARD_STREAM, writeStandardOutput } from '../node/files.ts';
import { tuneForShortRun } from '../node/tuning.ts';
import { CompileError, type Source } from '../support/diagnostics.ts';
import { DEFAULT_GPU_TRIPLE, findDivergenceRules } from '../targets/divergence.ts';
import { type ReportOptions, reportOnMachineIr, reportOnModule } from '../tools/uniformity/report.ts';
import { choice, collect, newCommand, parseArguments } from './command.ts';
import { chooseMachine, type TargetFlags, withTargetFlags } from './target-flags.ts';

interface Flags extends TargetFlags {
  readonly x?: 'ir' | 'mir';
  readonly format: ReportOptions['format'];
  readonly function?: readonly string[];
  readonly why?: string;
}

export function main(args: string[]): void {
  const command = withTargetFlags(newCommand('uniformity'), DEFAULT_GPU_TRIPLE)
    .argument('[input]', "LLVM IR, or machine IR if its name ends in .mir; '-' is standard input", STANDARD_STREAM)
    .addOption(choice('-x <language>', 'what the input holds, whatever its name', ['ir', 'mir']))
    .addOption(choice('--format <format>', 'what to print', ['listing', 'dot', 'json'], 'listing'))
    .option('--function <name>', 'analyse only this function; may be repeated', collect)
    .option('--why <value>', 'print the way from a value, such as %x, back to the source of its divergence');
  if (!parseArguments(command, args)) return;
  const flags = command.opts<Flags>();
  if (flags.why !== undefined && flags.format === 'dot') throw new CompileError('-why prints text or JSON, not a graph');
  const source = readSource(command.processedArgs[0]);
  tuneForShortRun(source.bytes.length);
  writeStandardOutput(Buffer.from(report(source, flags), 'latin1'));
}

function report(source: Source, flags: Flags): string {
  const asBytes = (text: string): string => Buffer.from(text).toString('latin1');
  const options = { format: flags.format, functions: flags.function?.map(asBytes), why: flags.why && asBytes(flags.why) };
  const tripleOf = (own: string): string => flags.mtriple || own || DEFAULT_GPU_TRIPLE;
  if (flags.x ? flags.x === 'ir' : !source.name.endsWith('.mir')) {
    const module = readModule(source);
    return reportOnModule(module, findDivergenceRules(tripleOf(module.triple)), options);
  }
  const file = new MirFile(source);
  const rules = findDivergenceRules(tripleOf(file.triple));
  return reportOnMachineIr(file, { ...chooseMachine(flags, tripleOf(file.triple)), options: PLAIN_OPTIONS }, rules, options);
}
