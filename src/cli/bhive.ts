/** `tinsel bhive`: the flags of Gematria's converter. */
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { type Row, RowReader } from '../node/bhive-rows.ts';
import { explainingFailure, refuseToOverwrite, writeStandardError } from '../node/files.ts';
import { OutputFile } from '../node/output-file.ts';
import { canRunBlocks } from '../node/sandbox.ts';
import { tuneForShortRun } from '../node/tuning.ts';
import { CompileError } from '../support/diagnostics.ts';
import { type Conversion, convert, printJson } from '../tools/bhive/convert.ts';
import { csvField } from '../tools/bhive/rows.ts';
import { LIMITS } from '../tools/exegesis/protocol.ts';
import { choice, integerBetween, newCommand, parseArguments } from './command.ts';

interface Flags {
  readonly bhive_csv: string;
  readonly asm_output_dir?: string;
  readonly json_output_dir?: string;
  readonly blocks_per_json_file?: number;
  readonly report?: string;
  readonly annotator_implementation: 'fast' | 'exegesis' | 'none';
  readonly max_bb_count?: number;
  readonly report_progress_every?: number;
  readonly skip_no_loop_register: boolean;
  readonly noskip_no_loop_register?: boolean;
  readonly max_annotation_attempts: number;
  readonly define_all_registers?: boolean;
  readonly jobs?: number;
}

function describeCommand(): Command {
  return newCommand('bhive')
    .requiredOption('--bhive_csv <file>', "the blocks; '-' is standard input")
    .option('--asm_output_dir <folder>', 'write N.test for each converted block, counted from 0')
    .option('--json_output_dir <folder>', "write the blocks in Gematria's JSON")
    .option('--blocks_per_json_file <count>', 'start another JSON file after so many blocks', integerBetween(1))
    .option('--report <file>', "each row's snippet, or why it has none (default: report.csv beside the output)")
    .addOption(choice('--annotator_implementation <name>', "'none' runs nothing and maps no memory", ['fast', 'exegesis', 'none'], 'fast'))
    .option('--max_bb_count <count>', 'stop after so many converted blocks', integerBetween(0))
    .option('--report_progress_every <count>', 'print progress after every so many converted blocks', integerBetween(1))
    .option('--skip_no_loop_register', 'skip a block that leaves no general register free', true)
    .option('--no-skip_no_loop_register', 'keep such a block')
    .option('--noskip_no_loop_register', "the same, in Gematria's spelling")
    .option('--max_annotation_attempts <pages>', 'the most pages that a block may touch', integerBetween(0, LIMITS.PAGES), 2048)
    .option('--define_all_registers', 'define every general register and XMM0 to XMM15')
    .option('--jobs <count>', 'how many blocks run at once (default: one for each core)', integerBetween(1, 1024));
}

export async function main(args: string[]): Promise<void> {
  const command = describeCommand();
  if (!parseArguments(command, args)) return;
  const flags = command.opts<Flags>();
  const options = {
    findsPages: flags.annotator_implementation !== 'none',
    pageLimit: flags.max_annotation_attempts,
    definesAllRegisters: flags.define_all_registers ?? false,
    needsLoopRegister: flags.skip_no_loop_register && !flags.noskip_no_loop_register,
  };
  if (options.findsPages && !canRunBlocks())
    throw new CompileError(
      'blocks can run only on x86-64 Linux; --annotator_implementation=none converts them without finding their pages',
    );
  const reader = new RowReader(flags.bhive_csv);
  tuneForShortRun();
  const outputs = new Outputs(flags);
  try {
    await reader.process({
      verb: 'converted',
      limit: flags.max_bb_count,
      progressEvery: flags.report_progress_every,
      processes: flags.jobs,
      work: (hex) => convert(hex, options),
      take: (row) => outputs.add(row),
    });
    outputs.openReport();
  } finally {
    outputs.close();
  }
  outputs.warnOfLeftovers();
}

/** Nothing is replaced before the first row. After it, even a run that fails leaves files that agree with one another. */
class Outputs {
  private count = 0;
  private report: OutputFile | undefined = undefined;
  private json: OutputFile | undefined = undefined;
  private jsonCount = 0;
  private readonly reportPath: string;

  constructor(private readonly flags: Flags) {
    const folders = [flags.asm_output_dir, flags.json_output_dir].filter((folder): folder is string => Boolean(folder));
    if (folders.length === 0 && !flags.report)
      throw new CompileError('nothing to write: give --asm_output_dir, --json_output_dir or --report');
    for (const folder of folders) explainingFailure(`cannot make the folder '${folder}'`, () => mkdirSync(folder, { recursive: true }));
    this.reportPath = flags.report ?? join(folders[0], 'report.csv');
    refuseToOverwrite(flags.bhive_csv, this.reportPath);
  }

  openReport(): OutputFile {
    if (!this.report) {
      this.report = new OutputFile(this.reportPath);
      this.report.write('row,snippet,reason\n');
    }
    return this.report;
  }

  add({ number, result }: Row<Conversion>): void {
    const report = this.openReport();
    if (typeof result === 'string') {
      report.write(`${number},,${csvField(result)}\n`);
      return;
    }
    const { asm_output_dir: snippets, json_output_dir: jsonFolder, blocks_per_json_file: perFile = Infinity } = this.flags;
    if (snippets) {
      const path = join(snippets, `${this.count}.test`);
      explainingFailure(`cannot write '${path}'`, () => writeFileSync(path, result.snippet));
    }
    if (jsonFolder) {
      const isFirst = this.count % perFile === 0;
      if (isFirst) {
        this.closeJson();
        this.json = new OutputFile(join(jsonFolder, `${this.jsonCount++}.json`));
      }
      this.json?.write(`${isFirst ? '[' : ','}\n${printJson(result)}`);
    }
    report.write(`${number},${this.count++},\n`);
  }

  close(): void {
    this.closeJson();
    this.report?.close();
  }

  warnOfLeftovers(): void {
    const { asm_output_dir: snippets, json_output_dir: jsonFolder } = this.flags;
    for (const path of [snippets && join(snippets, `${this.count}.test`), jsonFolder && join(jsonFolder, `${this.jsonCount}.json`)])
      if (path && existsSync(path)) writeStandardError(`tinsel bhive: warning: '${path}' and any files after it are from an earlier run\n`);
  }

  private closeJson(): void {
    const { json } = this;
    this.json = undefined;
    json?.write('\n]\n');
    json?.close();
  }
}
