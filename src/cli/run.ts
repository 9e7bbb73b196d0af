/** `tinsel run`: builds a program and runs it. Flags come before the input, and all that follows it is the program's. */
import { dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import { requireHost } from '../node/host.ts';
import { runInPlaceOfSelf } from '../node/program.ts';
import { ElfFile } from '../object/elf/reader.ts';
import { type BuildFlags, buildFiles, withBuildFlags, withLibrariesApart } from './build-flags.ts';
import { collect, newCommand, parseArguments } from './command.ts';

interface Flags extends BuildFlags {
  readonly with?: readonly string[];
}

const SHARED_LIBRARY = /\.so(\.\d+)*$/;

export function main(args: string[]): void {
  const command = withBuildFlags(newCommand('run'))
    .argument('<input>', "LLVM IR or an object; '-' is standard input")
    .argument('[arguments...]', "the program's own")
    .option('--with <file>', 'more IR, or an object or a library, to link in', collect);
  const end = inputIndex(command, args) + 1;
  if (!parseArguments(command, withLibrariesApart(args.slice(0, end)))) return;
  const flags = command.opts<Flags>();
  const [input] = command.args;
  // The loader must find the libraries wherever the program goes.
  const others = (flags.with ?? []).map((path) => (SHARED_LIBRARY.test(path) ? resolve(path) : path));
  const runPath = [...(flags.L ?? []).map((folder) => resolve(folder)), ...others.filter((path) => SHARED_LIBRARY.test(path)).map(dirname)];
  const bytes = buildFiles([input, ...others], flags, { runPath }, ({ triple, backend }) =>
    requireHost(backend.elf.machine, `code for ${triple}`),
  );
  requireHost(new ElfFile({ name: input, bytes }).machine, `'${input}'`);
  runInPlaceOfSelf(bytes, input, args.slice(end));
}

function inputIndex(command: Command, args: readonly string[]): number {
  const takesValue = (arg: string) =>
    command.options.some(({ required, short, long }) => required && [short, long, long?.slice(1)].includes(arg));
  let index = 0;
  while (index < args.length && /^-./.test(args[index])) {
    if (args[index] === '--') return index + 1;
    index += takesValue(args[index]) ? 2 : 1;
  }
  return index;
}
