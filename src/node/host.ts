/** This machine as a place to link for and to run on. */
import { accessSync, constants, lstatSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { CompileError } from '../support/diagnostics.ts';
import type { Files } from '../tools/build/system.ts';
import { readFileIfPresent } from './files.ts';

const HOSTS: Readonly<Record<string, { readonly triple: string; readonly machine: number } | undefined>> = {
  'linux x64': { triple: 'x86_64-unknown-linux-gnu', machine: 62 },
  'linux arm64': { triple: 'aarch64-unknown-linux-gnu', machine: 183 },
};
const MAX_LINKS = 40;

/** Undefined if Tinsel's output cannot run here. */
export const HOST = HOSTS[`${process.platform} ${process.arch}`];

/** Throws unless code for this ELF machine, or for any if none is given, can run here. */
export function requireHost(machine = HOST?.machine, what = 'the code'): string {
  if (!HOST) throw new CompileError(`native code runs only on x86-64 and AArch64 Linux, and this is ${process.platform} ${process.arch}`);
  if (machine !== HOST.machine) throw foreignCode(what);
  return HOST.triple;
}

export function foreignCode(what: string): CompileError {
  return new CompileError(`${what} is for another processor than this machine's, ${HOST?.triple}`);
}

/** An absolute symbolic link in a sysroot means a file in that sysroot. */
export function localFiles(sysroot = ''): Files {
  const root = resolve(sysroot);
  if (sysroot && !isFolder(root)) throw new CompileError(`the sysroot '${sysroot}' is not a folder`);
  function follow(start: string): string {
    let path = resolve(start);
    for (let links = 0; links < MAX_LINKS && path.startsWith(`${root}/`); links++) {
      if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) break;
      const target = readlinkSync(path);
      if (!target.startsWith('/')) path = resolve(realpathSync(dirname(path)), target);
      else path = target.startsWith(`${root}/`) ? target : root + target;
    }
    return path;
  }
  return {
    read: (path) => (isFolder(dirname(path)) ? readFileIfPresent(sysroot ? follow(path) : path) : undefined),
    list: (folder) => (isFolder(folder) ? readdirSync(folder) : []),
  };
}

/** False too for one that this user may not read. */
function isFolder(path: string): boolean {
  try {
    accessSync(`${path}/`, constants.R_OK | constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The triple of this machine. Throws where Tinsel's output cannot run. */
export function hostTriple(): string {
  return requireHost();
}
