/** What the subcommands share: commander, taught to read flags the way LLVM's tools do. */
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { version } from '../../package.json';
import { readFileIfPresent, writeStandardError, writeStandardOutput } from '../node/files.ts';
import { CompileError } from '../support/diagnostics.ts';
import subcommands from './subcommands.json';

/** Declare a flag as `--name`; users may write `-name`. A capital letter, such as `-I <directory>`, takes its value attached too. */
export function newCommand(name: keyof typeof subcommands): Command {
  return new Command(`tinsel ${name}`)
    .description(subcommands[name])
    .version(`tinsel ${version}`, '--version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .configureOutput({ writeOut: writeStandardOutput, writeErr: writeStandardError, outputError: () => {} })
    .exitOverride();
}

/** Fills in `command.opts()` and `command.args`. False if the arguments only asked for the help or the version, now printed. */
export function parseArguments(command: Command, args: readonly string[]): boolean {
  try {
    command.parse(withDoubleDashes(command, args), { from: 'user' });
    return true;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return false;
    throw new CompileError(error.message.replace(/^error: /, ''));
  }
}

/** Replaces each `@FILE` with that file's lines, as Bazel writes them. Without such a file, the argument stays. */
export function withArgumentFiles(args: readonly string[]): string[] {
  return args.flatMap((arg) => {
    const bytes = /^@./.test(arg) ? readFileIfPresent(arg.slice(1)) : undefined;
    if (bytes?.includes(0)) throw new CompileError(`'${arg.slice(1)}' is binary or UTF-16, and not text in UTF-8`);
    // Each line without the blanks at its end, if it has anything else.
    return bytes ? (new TextDecoder().decode(bytes).match(/.*\S/g) ?? []) : arg;
  });
}

/** For a flag that may be repeated. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

/** For a repeated flag that names a function, with or without the `@` that IR gives it. */
export function collectFunction(name: string, earlier?: readonly string[]): string[] {
  return collect(name.replace(/^@/, ''), earlier);
}

/** For a flag that takes a count. */
export function integerBetween(least: number, most = Number.MAX_SAFE_INTEGER): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`It must be a whole number from ${least}${most === Number.MAX_SAFE_INTEGER ? ' up' : ` to ${most}`}.`);
  };
}

export function choice(flags: string, description: string, choices: readonly string[], initial?: string): Option {
  return new Option(flags, description).choices(choices).default(initial);
}

export function commaSeparated(values: readonly string[]): string[] {
  return values.flatMap((value) => value.split(',')).filter(Boolean);
}

const FLAG = /^--?([^=]+)(?:=(.*))?$/s;

function withDoubleDashes(command: Command, args: readonly string[]): string[] {
  const spelled = (name: string): string => (name.length === 1 ? `-${name}` : `--${name}`);
  const optionNamed = (name: string) => command.options.find(({ short, long }) => spelled(name) === short || spelled(name) === long);
  const rewritten: string[] = [];
  for (let i = 0; i < args.length; i++) {
    if (args[i] === '--') return [...rewritten, ...args.slice(i)];
    const [, name, value] = FLAG.exec(args[i]) ?? [];
    if (name === undefined) {
      rewritten.push(args[i]);
      continue;
    }
    const flag = spelled(name);
    const option = optionNamed(name);
    // Otherwise `-o $EMPTY -filetype=obj` would write assembly to a file of that name.
    if (option?.required && value === undefined && optionNamed(FLAG.exec(args[i + 1] ?? '')?.[1] ?? '')) {
      throw new CompileError(`'${args[i]}' needs a value, but the flag '${args[i + 1]}' follows it`);
    }
    if (!option) rewritten.push(/^-[A-Z]/.test(args[i]) ? args[i] : flag);
    else if (option.required) rewritten.push(flag, ...(value === undefined ? args.slice(++i, i + 1) : [value]));
    else if (value === undefined || /^(true|1)$/i.test(value)) rewritten.push(flag);
    else if (!/^(false|0)$/i.test(value)) throw new CompileError(`'-${name}' is either true or false, not '${value}'`);
    else if (command.options.some(({ long }) => long === `--no-${name}`)) rewritten.push(`--no-${name}`);
  }
  return rewritten;
}
