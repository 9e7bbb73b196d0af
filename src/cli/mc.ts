/** `tinsel mc`: llvm-mc's flags and defaults. */
import { dirname, isAbsolute, join } from 'node:path';
import { type Command, Option } from 'commander';
import { assembleAll, type McFinder } from '../api/assemble.ts';
import { featureList } from '../api/machine.ts';
import { disassembleFile } from '../mc/assembler/disassembly.ts';
import type { AsmTarget } from '../mc/assembler/target.ts';
import {
  readFileIfPresent,
  readSource,
  refuseToOverwrite,
  STANDARD_STREAM,
  writeOutput,
  writeStandardError,
  writeStandardOutput,
} from '../node/files.ts';
import { tuneForAssembly } from '../node/tuning.ts';
import { CompileError, formatDiagnostic, type Source } from '../support/diagnostics.ts';
import { findAssembler, findDisassembler } from '../targets/assemblers.ts';
import { choice, collect, newCommand, parseArguments } from './command.ts';

interface Flags {
  readonly o: string;
  readonly I?: readonly string[];
  readonly filetype: 'asm' | 'obj' | 'null';
  readonly triple: string;
  readonly mcpu?: string;
  readonly mattr?: readonly string[];
  readonly defsym?: readonly string[];
  readonly showEncoding?: boolean;
  readonly disassemble?: boolean;
  readonly outputAsmVariant: string;
}

function describeCommand(): Command {
  return newCommand('mc')
    .argument('[input]', "assembly; '-' is standard input", STANDARD_STREAM)
    .option('-o <file>', "the output; '-' is standard output", STANDARD_STREAM)
    .addOption(new Option('--filetype <type>', 'what to write').choices(['asm', 'obj', 'null']).default('asm'))
    .option('--triple <triple>', 'the target', 'x86_64-unknown-linux-gnu')
    .option('--mcpu <name>', 'the processor')
    .option('--mattr <features>', 'features to add or remove, such as +sse4.1,-bmi', collect)
    .option('--show-encoding', "print each instruction's bytes beside it")
    .option('--disassemble', 'read bytes such as 0x48,0x89,0xe5, and print instructions')
    .addOption(choice('--output-asm-variant <number>', "on x86, 0 prints AT&T syntax and 1 Intel's", ['0', '1'], '0'))
    .option('-I <directory>', 'a place to look for included files', collect)
    .option('--defsym <name=value>', 'define a symbol as a number', collect);
}

export function main(args: string[]): void {
  const command = describeCommand();
  if (!parseArguments(command, args)) return;
  const flags = command.opts<Flags>();
  const input: string = command.processedArgs[0];
  const symbols = Object.fromEntries((flags.defsym ?? []).map(readDefinition));
  if (flags.disassemble && flags.filetype === 'obj') throw new CompileError('-disassemble writes text, not an object');
  refuseToOverwrite(input, flags.o);

  const findFile = (name: string): Source | undefined => {
    if (name.includes('\0')) return undefined;
    for (const path of isAbsolute(name) ? [name] : ['.', ...(flags.I ?? []), dirname(input)].map((folder) => join(folder, name))) {
      const bytes = readFileIfPresent(path);
      if (!bytes) continue;
      refuseToOverwrite(path, flags.o);
      return { name: path, bytes };
    }
    return undefined;
  };
  const options = { triple: flags.triple, cpu: flags.mcpu ?? '', features: flags.mattr, symbols, findFile };
  const variant = Number(flags.outputAsmVariant);
  const fileType = flags.filetype === 'asm' ? 'asm' : 'obj';
  const showEncoding = flags.showEncoding ?? false;
  const source = readSource(input);
  const text = (): string => Buffer.from(source.bytes.buffer, source.bytes.byteOffset, source.bytes.length).toString('latin1');
  const findTuned: McFinder<AsmTarget> = (...machine) => {
    const target = findAssembler(...machine, variant);
    tuneForAssembly(source.bytes.length);
    return target;
  };
  const isStreamed = flags.o === STANDARD_STREAM && flags.filetype === 'asm';
  const result = flags.disassemble
    ? disassembleFile(
        source,
        findDisassembler(options.triple, options.cpu, featureList(options), variant),
        showEncoding,
        isStreamed ? writeStandardOutput : undefined,
      )
    : assembleAll(findTuned, source, options, { fileType, showEncoding }, text());
  const { output, errors, warnings = [] } = result;
  const messages = warnings.map(({ message, location }) => formatDiagnostic('warning', message, location));
  writeStandardError([...messages, ...errors.map((error) => error.format())].join(''));
  if (errors.length > 0 || ('isIncomplete' in result && result.isIncomplete)) process.exitCode = 1;
  if (output && flags.filetype !== 'null' && (errors.length === 0 || flags.o === STANDARD_STREAM)) writeOutput(flags.o, output);
}

/** As in assembly, a number that starts with 0 is octal. */
function readDefinition(definition: string): [string, bigint] {
  const [, name, minus, digits] = /^([^=]+)=(-?)(0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i.exec(definition) ?? [];
  if (!name) throw new CompileError(`-defsym takes a name, '=' and an integer, not '${definition}'`);
  const size = BigInt(digits.replace(/^0(?=\d)/, '0o'));
  return [name, minus ? -size : size];
}
