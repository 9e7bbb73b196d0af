/** `tinsel tblgen`: reads a TableGen description, and prints its records or what a generator makes of them. */

import { resolve } from 'node:path';
import { readFileIfPresent, readSource, refuseToOverwrite, STANDARD_STREAM, writeOutput, writeStandardError } from '../node/files.ts';
import { OutputFile } from '../node/output-file.ts';
import { keepYoungGenerationSmall, tuneForShortRun } from '../node/tuning.ts';
import { CompileError } from '../support/diagnostics.ts';
import { dumpJson, parseTableGen, printRecords, type RecordKeeper } from '../tablegen/language/index.ts';
import { sorted } from '../tablegen/language/text.ts';
import { collect, newCommand, parseArguments } from './command.ts';

interface Flags {
  readonly I?: string[];
  readonly D?: string[];
  readonly o: string;
  readonly d?: string;
  readonly class?: string;
  readonly writeIfChanged?: boolean;
  readonly warnOnUnusedTemplateArgs: boolean;
  readonly optimizeMatchTable?: boolean;
  readonly warnOnSkippedPatterns?: boolean;
  readonly giselCoverageFile?: string;
}

interface Action {
  readonly flag: string;
  readonly summary: string;
  /** Gives the output in pieces. */
  readonly run: (records: RecordKeeper, flags: Flags) => Iterable<string> | Promise<Iterable<string>>;
}

/** The first is the default. */
const ACTIONS: readonly Action[] = [
  { flag: 'print-records', summary: 'print every class and definition (the default)', run: printRecords },
  { flag: 'dump-json', summary: 'print every definition as JSON', run: dumpJson },
  { flag: 'print-enums', summary: 'list the definitions that derive from -class', run: printEnums },
  { flag: 'gen-global-isel', summary: "print the selector's match table", run: printMatchTable },
  { flag: 'null-backend', summary: 'only check the input', run: () => [] },
];

const CHUNK_CHARACTERS = 1 << 16;

function printEnums(records: RecordKeeper, flags: Flags): string[] {
  if (flags.class === undefined) throw new CompileError("'-print-enums' needs '-class'");
  return [...records.derivedFrom(flags.class, 'name').map((record) => `${record.name}, `), '\n'];
}

async function printMatchTable(records: RecordKeeper, flags: Flags): Promise<string[]> {
  // Loaded late, since it is a third of the command's code.
  const { reportSelection } = await import('../tablegen/generators/selection/report.ts');
  const coverage = flags.giselCoverageFile === undefined ? undefined : readSource(flags.giselCoverageFile);
  const { optimizeMatchTable: optimize = true, warnOnSkippedPatterns: warnOnSkipped = false } = flags;
  return [reportSelection(records, { optimize, warnOnSkipped, coverage })];
}

export async function main(args: readonly string[]): Promise<void> {
  const command = newCommand('tblgen')
    .argument('[input]', 'the .td file', STANDARD_STREAM)
    .option('-I <directory>', 'search this directory for includes', collect)
    .option('-D <macro>', 'define a macro for #ifdef', collect)
    .option('-o <file>', 'the output file', STANDARD_STREAM)
    .option('-d <file>', "write the output's dependencies here, for make")
    .option('--write-if-changed', 'leave the output file alone if it would not change')
    .option('--no-warn-on-unused-template-args', 'do not warn of unused template arguments')
    .option('--class <name>', 'the class for -print-enums')
    .option('--optimize-match-table', 'let rules share their checks (the default)')
    .option('--no-optimize-match-table', 'give each rule all of its checks')
    .option('--warn-on-skipped-patterns', 'say where and why a pattern is not in the match table')
    .option('--gisel-coverage-file <file>', 'warn of each rule whose number is not in this file');
  let action = ACTIONS[0];
  for (const each of ACTIONS) {
    command.option(`--${each.flag}`, each.summary).on(`option:${each.flag}`, () => {
      action = each;
    });
  }
  if (!parseArguments(command, args)) return;
  const flags = command.opts<Flags>();
  if (flags.d !== undefined && flags.o === STANDARD_STREAM) throw new CompileError("'-d' needs '-o'");
  if (flags.d !== undefined && resolve(flags.d) === resolve(flags.o)) throw new CompileError("'-d' and '-o' name the same file");

  const [input = STANDARD_STREAM] = command.args;
  tuneForShortRun();
  keepYoungGenerationSmall();
  const records = parseTableGen({
    source: readSource(input),
    includeDirectories: flags.I,
    defines: flags.D,
    readFile: readFileIfPresent,
    report: writeStandardError,
    warnOnUnusedTemplateArguments: flags.warnOnUnusedTemplateArgs,
  });
  for (const path of [input, ...records.includedFiles, flags.giselCoverageFile ?? input]) {
    for (const output of [flags.o, flags.d ?? STANDARD_STREAM]) refuseToOverwrite(path, output);
  }
  write(await action.run(records, flags), flags);
  if (flags.d !== undefined) writeOutput(flags.d, `${[`${forMake(flags.o)}:`, ...sorted(records.includedFiles).map(forMake)].join(' ')}\n`);
}

function forMake(path: string): string {
  return path.replace(/[ #]/g, '\\$&').replaceAll('$', '$$$$');
}

function write(pieces: Iterable<string>, { o: path, writeIfChanged }: Flags): void {
  const earlier = writeIfChanged && path !== STANDARD_STREAM ? readFileIfPresent(path) : undefined;
  if (earlier) {
    const bytes = Buffer.concat(Array.from(chunks(pieces), (chunk) => Buffer.from(chunk)));
    if (!bytes.equals(earlier)) writeOutput(path, bytes);
    return;
  }
  const file = new OutputFile(path);
  try {
    for (const chunk of chunks(pieces)) file.write(chunk);
  } catch (error) {
    file.discard();
    throw error;
  }
  file.close();
}

function* chunks(pieces: Iterable<string>): Generator<string> {
  let pending = '';
  for (const piece of pieces) {
    pending += piece;
    if (pending.length < CHUNK_CHARACTERS) continue;
    yield pending;
    pending = '';
  }
  yield pending;
}
