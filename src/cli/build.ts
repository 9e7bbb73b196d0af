/** `tinsel build`: compiles and links, with a C compiler's flags. */
import { basename } from 'node:path';
import { Option } from 'commander';
import { refuseToOverwrite, STANDARD_STREAM, writeOutput } from '../node/files.ts';
import { type BuildFlags, buildFiles, withBuildFlags, withLibrariesApart } from './build-flags.ts';
import { collect, newCommand, parseArguments } from './command.ts';

interface Flags extends BuildFlags {
  readonly o?: string;
  readonly shared?: boolean;
  readonly static?: boolean;
  readonly nostdlib?: boolean;
  readonly soname?: string;
  readonly rpath?: readonly string[];
  readonly allowUndefined?: boolean;
}

export function main(args: string[]): void {
  const command = withBuildFlags(newCommand('build'))
    .argument('<inputs...>', "LLVM IR, objects, archives and shared libraries; '-' is standard input")
    .option('-o <file>', "the output (default: the first input's name, here, without its extension or with .so)")
    .addOption(new Option('--shared', 'write a shared library, or an AMDGPU code object').conflicts(['static', 'pie']))
    .option('--static', 'write an executable that has its own _start, and needs no loader or C library')
    .option('--nostdlib', 'leave out the standard libraries and the start-up code')
    .option('--soname <name>', 'the name by which programs will ask for the library')
    .option('--rpath <folder>', 'a folder in which the loader looks for libraries', collect)
    .option('--allow-undefined', 'leave undefined symbols to the loader')
    .option('--sysroot <folder>', 'a copy of the system to link for');
  if (!parseArguments(command, withLibrariesApart(args))) return;
  const flags = command.opts<Flags>();
  const inputs: string[] = command.processedArgs[0];
  const stem = inputs[0] === STANDARD_STREAM ? 'a' : basename(inputs[0]).replace(/\.[^.]*$/, '');
  const output = flags.o ?? (flags.shared ? `${stem}.so` : stem);
  for (const input of inputs) refuseToOverwrite(input, output);
  const image = buildFiles(inputs, flags, {
    kind: flags.shared ? 'shared' : flags.static ? 'static' : undefined,
    isBare: flags.nostdlib,
    libraryName: flags.soname,
    runPath: flags.rpath,
    allowsUndefined: flags.allowUndefined,
  });
  writeOutput(output, image, true);
}
