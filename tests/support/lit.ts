/** Runs the RUN lines of a test file, as LLVM's lit does but without a shell; docs/testing.md gives the syntax. */
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Command } from 'commander';
import type { TestContext } from 'vitest';
import { fileCheck } from './filecheck.ts';
import { buildProgram, type Result, requireTool, requireX86Linux, run, scratchFolder, type TargetName, TINSEL } from './tools.ts';

interface Stage {
  words: string[];
  input?: string;
  output?: string;
  mergesErrors?: boolean;
}

const WORD = /2>&1|&&|[|<>]|(?:'[^']*'|"[^"]*"|[^\s|<>'"])+/g;

export function runTestFile(context: TestContext, path: string): void {
  const text = readFileSync(path, 'utf8');
  const directives = (name: string) => [...text.matchAll(new RegExp(`\\b${name}:(.*)`, 'g'))].map((match) => match[1].trim());
  for (const tool of directives('REQUIRES').flatMap((list) => list.split(/[ ,]+/))) {
    if (tool === 'x86_64-linux') requireX86Linux(context);
    else requireTool(context, tool);
  }
  const lines = directives('RUN').join('\n').replaceAll('\\\n', ' ').split('\n').filter(Boolean);
  if (lines.length === 0) throw new Error('the file has no RUN line');
  const substitutions = { s: path, S: dirname(path), t: join(scratchFolder(), 'tmp'), '%': '%' };
  for (const line of lines) {
    for (const pipeline of parseLine(line, substitutions)) {
      let piped: Buffer = Buffer.alloc(0);
      for (const stage of pipeline) piped = runStage(context, stage, piped, line);
    }
  }
}

function parseLine(line: string, substitutions: Record<string, string>): Stage[][] {
  const expand = (word: string) =>
    word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2').replace(/%([sSt%])/g, (_, letter: string) => substitutions[letter]);
  let stage: Stage = { words: [] };
  const pipelines = [[stage]];
  const words = line.match(WORD) ?? [];
  for (let i = 0; i < words.length; i++) {
    if (words[i] === '<') stage.input = expand(words[++i]);
    else if (words[i] === '>') stage.output = expand(words[++i]);
    else if (words[i] === '2>&1') stage.mergesErrors = true;
    else if (words[i] !== '|' && words[i] !== '&&') stage.words.push(expand(words[i]));
    else {
      stage = { words: [] };
      if (words[i] === '&&') pipelines.push([]);
      pipelines.at(-1)?.push(stage);
    }
  }
  return pipelines;
}

/** Gives what the next stage reads. */
function runStage(context: TestContext, stage: Stage, piped: Buffer, line: string): Buffer {
  const input = stage.input ? readFileSync(stage.input) : piped;
  const negated = stage.words[0] === 'not';
  const { status, bytes, stderr } = execute(context, stage.words.slice(negated ? 1 : 0), input);
  // A crash or an internal error is never the failure that a test means.
  if (status !== (negated ? 1 : 0)) throw new Error(`RUN: ${line}\n${stage.words.slice(0, 2).join(' ')} ended with ${status}\n${stderr}`);
  const output = stage.mergesErrors ? Buffer.concat([Buffer.from(stderr), bytes]) : bytes;
  if (!stage.output) return output;
  if (stage.output !== '/dev/null') writeFileSync(stage.output, output);
  return Buffer.alloc(0);
}

function execute(context: TestContext, [command, ...args]: string[], input: Buffer): Omit<Result, 'stdout'> {
  switch (command) {
    case 'tinsel':
      return run([...TINSEL, ...args, ...(args[0] === 'llc' ? ['-verify-machineinstrs'] : [])], { input });
    case 'run-program': {
      const [flags, files] = [args.filter((arg) => arg.startsWith('-')), args.filter((arg) => !arg.startsWith('-'))];
      const target = flags.find((flag) => flag.startsWith('-target='))?.slice('-target='.length) as TargetName | undefined;
      return run(buildProgram(context, files, { target, flags: flags.filter((flag) => !flag.startsWith('-target=')) }), { input });
    }
    case 'FileCheck':
      return asCommand(() => runFileCheck(args, input));
    default:
      return run([requireTool(context, command), ...args], { input });
  }
}

function asCommand(action: () => void): Omit<Result, 'stdout'> {
  try {
    action();
    return { status: 0, bytes: Buffer.alloc(0), stderr: '' };
  } catch (error) {
    return { status: 1, bytes: Buffer.alloc(0), stderr: (error as Error).message };
  }
}

function runFileCheck(args: string[], piped: Buffer): void {
  const command = new Command()
    .argument('<checks>')
    .option('--check-prefix, --check-prefixes <list>', '', (list, earlier: string[] = []) => [...earlier, ...list.split(',')])
    .option('--implicit-check-not <pattern>', '', (pattern, earlier: string[] = []) => [...earlier, pattern])
    .option('--input-file <path>')
    .option('--match-full-lines')
    .option('--strict-whitespace')
    .option('--allow-empty')
    .exitOverride()
    .parse(
      args.map((arg) => arg.replace(/^-(?=\w)/, '--')),
      { from: 'user' },
    );
  const { checkPrefixes, implicitCheckNot, inputFile, allowEmpty, ...options } = command.opts();
  const input = String(inputFile ? readFileSync(inputFile) : piped);
  if (input === '' && !allowEmpty) throw new Error('the input is empty');
  fileCheck(readFileSync(command.args[0], 'utf8'), input, { ...options, prefixes: checkPrefixes, implicitNots: implicitCheckNot });
}
