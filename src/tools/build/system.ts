/**
 * Finds a Linux system's libraries. The files that programs load at run time are enough, so no compiler or development package has
 * to be installed. The system's own files are read once, however many links use them.
 */
import { FileType } from '../../object/elf/constants.ts';
import { ElfFile, isElf } from '../../object/elf/reader.ts';
import { asBytes } from '../../object/link/dynamic.ts';
import { isArchive, type Library, readArchive, SharedLibrary } from '../../object/link/libraries.ts';
import { WORD_BYTES } from '../../object/link/model.ts';
import type { LibraryInput } from '../../object/link/resolver.ts';
import type { LinkRules } from '../../object/link/rules.ts';
import { CompileError, type Source } from '../../support/diagnostics.ts';
import { readScript, type ScriptEntry } from './script.ts';

export interface Files {
  /** Undefined if there is no such file. */
  read(path: string): Uint8Array | undefined;
  /** Empty if there is no such folder. */
  list(folder: string): readonly string[];
}

export const NO_FILES: Files = { read: () => undefined, list: () => [] };

/** Searched after the C library, in this order, while symbols are undefined. Before version 2.34, glibc was split over the last few. */
const STANDARD_LIBRARIES = [
  'libm.so.6',
  'libgcc_s.so.1',
  'libstdc++.so.6',
  'libatomic.so.1',
  'libpthread.so.0',
  'libdl.so.2',
  'librt.so.1',
  'libc_nonshared.a',
];
const MAX_SCRIPT_DEPTH = 8;

type Found = Library | ScriptEntry[];

const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
const newestFirst = (a: string, b: string): number => b.localeCompare(a, 'en', { numeric: true });

export class System {
  private readonly sysroot: string;
  private readonly folders: readonly string[];
  private readonly byPath = new Map<string, Found>();
  private readonly byStandardName = new Map<string, Library | undefined>();

  /** `sysroot` is the folder that stands for `/`. */
  constructor(
    readonly rules: LinkRules,
    private readonly files: Files,
    sysroot = '',
  ) {
    this.sysroot = sysroot.replace(/\/+$/, '');
    const arch = rules.system?.multiarch;
    const folders = [
      `/usr/local/lib/${arch}`,
      '/usr/local/lib',
      `/lib/${arch}`,
      `/usr/lib/${arch}`,
      '/lib64',
      '/usr/lib64',
      '/lib',
      '/usr/lib',
    ];
    this.folders = arch ? [...folders, `/usr/${arch}/lib`].map((folder) => this.sysroot + folder) : [];
  }

  /** The path by which a program names its loader. */
  interpreter(): string {
    const path = this.rules.system?.interpreters.find((other) => this.standard(baseName(other)));
    if (path) return path;
    if (this.files === NO_FILES) throw new CompileError("an executable needs a C library; in Node, give the option 'files: localFiles()'");
    const where = this.sysroot ? `in '${this.sysroot}'` : 'on this machine; give a copy of a Linux system as the sysroot';
    throw new CompileError(`cannot find a C library for ${this.rules.name} ${where}`);
  }

  /** The C library, then `runtime`, then the other libraries that compiled code expects. */
  standardLibraries(runtime: Library): LibraryInput[] {
    // musl's loader is its C library too.
    const loader = () => this.rules.system?.interpreters.map((path) => this.standard(baseName(path))).find(Boolean);
    const openers = [
      () => this.standard('libc.so.6') ?? loader(),
      () => runtime,
      loader,
      ...STANDARD_LIBRARIES.map((name) => () => this.standard(name)),
      () => this.standard('libgcc.a', this.compilerFolders()),
    ];
    return openers.map((open) => ({ open, asNeeded: true }));
  }

  /** What `-lNAME` means, after the folders that `-L` gives. */
  named(name: string, ownFolders: readonly string[], asNeeded = false, depth = 0): LibraryInput[] {
    const exact = () => (name.startsWith(':') ? [name.slice(1)] : [`lib${name}.so`, `lib${name}.a`]);
    const stem = `lib${name}.so.`;
    const numbered = (folder: string) =>
      this.files
        .list(folder)
        .filter((file) => file.startsWith(stem) && /^[\d.]+$/.test(file.slice(stem.length)))
        .sort(newestFirst);
    const found =
      this.search(ownFolders, exact) ??
      this.search(ownFolders, numbered) ??
      this.search(this.folders, exact) ??
      this.search(this.folders, numbered) ??
      this.search(this.compilerFolders(), exact);
    if (!found) throw new CompileError(`cannot find the library -l${name} for ${this.rules.name}`);
    return this.expand(found, ownFolders, asNeeded, depth);
  }

  /** A library that the user gave as a file. */
  given(source: Source, ownFolders: readonly string[]): LibraryInput[] {
    return this.expand([source.name, parse(source, source.name)], ownFolders, false, 0);
  }

  private expand([path, found]: readonly [string, Found], ownFolders: readonly string[], asNeeded: boolean, depth: number): LibraryInput[] {
    if (!Array.isArray(found)) return [{ open: () => found, asNeeded }];
    if (depth === MAX_SCRIPT_DEPTH) throw new CompileError(`the linker script '${path}' lists itself`);
    return found.flatMap((entry) => {
      const { name } = entry;
      if (name.startsWith('-l')) return this.named(name.slice(2), ownFolders, asNeeded || entry.asNeeded, depth + 1);
      const folder = path.includes('/') ? path.slice(0, path.lastIndexOf('/')) : '.';
      const folders = [folder, ...ownFolders, ...this.folders];
      const root = path.startsWith(`${this.sysroot}/`) ? this.sysroot : '';
      // A cross compiler's scripts name the place where its package puts the files, which a copy of them does not keep.
      const listed = name.startsWith('/')
        ? (this.search([root], () => [name.slice(1)]) ?? this.search(folders, () => [baseName(name)]))
        : this.search(folders, () => [name]);
      if (!listed) throw new CompileError(`cannot find '${name}', which '${path}' lists`);
      return this.expand(listed, ownFolders, asNeeded || entry.asNeeded, depth + 1);
    });
  }

  private standard(name: string, folders = this.folders): Library | undefined {
    if (!this.byStandardName.has(name)) {
      const found = this.search(folders, () => [name])?.[1];
      this.byStandardName.set(name, Array.isArray(found) ? undefined : found);
    }
    return this.byStandardName.get(name);
  }

  /** Where GCC, if it is installed, keeps its own libraries. */
  private compilerFolders(): string[] {
    const arch = this.rules.system?.multiarch;
    const roots = arch ? ['gcc', 'gcc-cross'].map((name) => `${this.sysroot}/usr/lib/${name}/${arch}`) : [];
    return roots.flatMap((root) => [...this.files.list(root)].sort(newestFirst).map((version) => `${root}/${version}`));
  }

  private search(folders: readonly string[], names: (folder: string) => readonly string[]): [path: string, Found] | undefined {
    for (const folder of folders) {
      for (const name of names(folder)) {
        const path = `${folder}/${name}`;
        const found = this.byPath.get(path) ?? this.open(path);
        if (found && this.folders.includes(folder)) this.byPath.set(path, found);
        if (found) return [path, found];
      }
    }
    return undefined;
  }

  /** Passes over another processor's library. */
  private open(path: string): Found | undefined {
    const bytes = this.files.read(path);
    const found = bytes && parse({ name: path, bytes }, baseName(path));
    const file = found instanceof SharedLibrary ? found.file : undefined;
    return file && (file.machine !== this.rules.machine || file.wordBytes !== WORD_BYTES) ? undefined : found;
  }
}

function parse(source: Source, name: string): Found {
  if (isArchive(source.bytes)) return readArchive(source);
  if (!isElf(source.bytes)) return readScript(source);
  const file = new ElfFile(source);
  if (file.type !== FileType.Shared) throw new CompileError(`'${source.name}' is neither an object nor a library`);
  return new SharedLibrary(file, asBytes(name));
}
