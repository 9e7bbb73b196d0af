/** `tinsel uniformity`: which values of a GPU program can differ between the lanes of a wave, and why. */
import { printUniformity, type UniformityFormat } from '../api/uniformity.ts';
import { readSource, STANDARD_STREAM, writeStandardOutput } from '../node/files.ts';
import { tuneForOneModule } from '../node/tuning.ts';
import { DEFAULT_GPU_TRIPLE } from '../targets/divergence.ts';
import { choice, collectFunction, newCommand, parseArguments } from './command.ts';
import { processorOptions, type TargetFlags, targetFinder, withTargetFlags } from './target-flags.ts';

interface Flags extends TargetFlags {
  readonly x?: 'ir' | 'mir';
  readonly format: UniformityFormat;
  readonly function?: readonly string[];
  readonly why?: string;
}

export function main(args: string[]): void {
  const command = withTargetFlags(newCommand('uniformity'), DEFAULT_GPU_TRIPLE)
    .argument('[input]', "LLVM IR, or machine IR if its name ends in .mir; '-' is standard input", STANDARD_STREAM)
    .addOption(choice('-x <language>', 'what the input holds, whatever its name', ['ir', 'mir']))
    .addOption(choice('--format <format>', 'what to print', ['listing', 'dot', 'json'], 'listing'))
    .option('--function <name>', 'analyse only this function; may be repeated', collectFunction)
    .option('--why <value>', 'print the way from a value, such as %x, back to the source of its divergence');
  if (!parseArguments(command, args)) return;
  const flags = command.opts<Flags>();
  const source = readSource(command.processedArgs[0]);
  tuneForOneModule(source.bytes.length);
  const { format, why, mtriple: triple, function: functions, x: language } = flags;
  const options = { ...processorOptions(flags), triple, language, functions, format, why };
  writeStandardOutput(printUniformity(targetFinder(flags, DEFAULT_GPU_TRIPLE), source, options));
}
