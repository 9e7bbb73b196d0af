/** The flags that `tinsel build` and `tinsel run` share. */
import type { Command } from 'commander';
import { type LinkOptions, linkInputs } from '../api/link.ts';
import type { Target } from '../codegen/target.ts';
import { readSource } from '../node/files.ts';
import { HOST, localFiles } from '../node/host.ts';
import { tunedOnceFound, tuneForOneModule } from '../node/tuning.ts';
import { findLinkRules } from '../targets/linkers.ts';
import { choice, collect } from './command.ts';
import { processorOptions, type TargetFlags, targetFinder, withTargetFlags } from './target-flags.ts';

export interface BuildFlags extends TargetFlags {
  readonly O: string;
  readonly l?: readonly string[];
  readonly L?: readonly string[];
  readonly pie: boolean;
  readonly rdynamic?: boolean;
  readonly sysroot?: string;
}

export function withBuildFlags(command: Command): Command {
  return withTargetFlags(command, "this machine's")
    .addOption(choice('-O <level>', 'how much to optimise', ['0', '1', '2', '3'], '2'))
    .option('-l <library>', 'a library to link with, such as -lz', collect)
    .option('-L <folder>', "a folder to search for libraries, before the system's", collect)
    .option('--no-pie', 'load the executable at a fixed address')
    .option('--rdynamic', "export all of the executable's symbols, for libraries that it loads");
}

/** `-lz` as two arguments, which is how the parser takes a small letter's value. */
export function withLibrariesApart(args: readonly string[]): string[] {
  return args.flatMap((arg, index) => (/^-l./.test(arg) && !/^-[oLl]$/.test(args[index - 1]) ? ['-l', arg.slice(2)] : arg));
}

/** `check` may refuse a module's target before it is compiled. */
export function buildFiles(
  paths: readonly string[],
  flags: BuildFlags,
  options: LinkOptions,
  check?: (target: Target) => void,
): Uint8Array {
  const sources = paths.map(readSource);
  const inputBytes = sources.reduce((total, { bytes }) => total + bytes.length, 0);
  const find = tunedOnceFound(targetFinder(flags, HOST?.triple), tuneForOneModule, inputBytes);
  function findChecked(triple: string): Target {
    const target = find(triple);
    check?.(target);
    return target;
  }
  return linkInputs(findChecked, findLinkRules, sources, {
    ...processorOptions(flags),
    optLevel: Number(flags.O) as LinkOptions['optLevel'],
    files: localFiles(flags.sysroot),
    sysroot: flags.sysroot,
    libraries: flags.l,
    libraryFolders: flags.L,
    exportsAll: flags.rdynamic,
    ...options,
    kind: options.kind ?? (flags.pie ? 'pie' : 'no-pie'),
  });
}
