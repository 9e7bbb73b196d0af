/** The two kinds of library that can supply a symbol. Each is read once, and can serve any number of links. */
import { byteString } from '../../support/byte-strings.ts';
import { CompileError, type Source } from '../../support/diagnostics.ts';
import { DynamicTag, ElfBinding, SectionIndex } from '../elf/constants.ts';
import { ElfFile, type ElfSymbol, isElf } from '../elf/reader.ts';

export interface Export {
  readonly symbol: ElfSymbol;
  readonly version: string | undefined;
}

export class SharedLibrary {
  /** What the loader is asked for. */
  readonly name: string;
  /** The default version of each name. */
  readonly exports = new Map<string, Export>();
  /** The names that it expects from elsewhere. */
  readonly imports = new Map<string, ElfSymbol>();
  private readonly older: Export[] = [];

  /** `name` serves if the library states none. */
  constructor(
    readonly file: ElfFile,
    name: string,
  ) {
    this.name = file.dynamicStrings(DynamicTag.LibraryName)[0] ?? name;
    const versions = file.symbolVersions();
    file.dynamicSymbols().forEach((symbol, index) => {
      const version = versions[index];
      if (symbol.binding === ElfBinding.Local) return;
      if (symbol.sectionIndex === SectionIndex.Undefined) this.imports.set(symbol.name, symbol);
      else if (version?.isDefault === false) this.older.push({ symbol, version: version.name });
      else this.exports.set(symbol.name, { symbol, version: version?.name });
    });
  }

  /** `name@VERSION`, as `.symver` writes it, asks for one version. */
  find(name: string): Export | undefined {
    const found = this.exports.get(name);
    if (found || !name.includes('@')) return found;
    return [...this.exports.values(), ...this.older].find(({ symbol, version }) => name === `${symbol.name}@${version}`);
  }
}

/** Objects that join a link only if it needs one of their symbols. */
export interface Archive {
  /** The same file each time for the same member. */
  memberDefining(name: string): ElfFile | undefined;
}

export type Library = SharedLibrary | Archive;

const MAGIC_BYTES = 8;
const MEMBER_HEADER_BYTES = 60;

export function isArchive(bytes: Uint8Array): boolean {
  return /^!<(arch|thin)>\n/.test(byteString(bytes.subarray(0, MAGIC_BYTES)));
}

/** The ELF files in an `ar` file. */
export function archiveMembers(source: Source): ElfFile[] {
  const { bytes } = source;
  if (!byteString(bytes.subarray(0, MAGIC_BYTES)).includes('arch')) {
    throw new CompileError(`'${source.name}' is a thin archive, which is not supported; name its objects instead`);
  }
  const files: ElfFile[] = [];
  let longNames = '';
  for (let at = MAGIC_BYTES; at < bytes.length; at += at % 2) {
    const header = /^(.{16}).{32}(\d+) *`\n$/s.exec(byteString(bytes.subarray(at, at + MEMBER_HEADER_BYTES)));
    const end = at + MEMBER_HEADER_BYTES + Number(header?.[2]);
    if (!header || end > bytes.length) throw new CompileError('damaged archive', { source: { ...source, binary: true }, offset: at });
    const [field, contents] = [header[1].trimEnd(), bytes.subarray(at + MEMBER_HEADER_BYTES, end)];
    at = end;
    if (field === '//') longNames = byteString(contents);
    if (!isElf(contents)) continue;
    const [name] = (/^\/\d/.test(field) ? longNames.slice(Number(field.slice(1))) : field).split('/', 1);
    files.push(new ElfFile({ name: `${source.name}(${name})`, bytes: contents }));
  }
  return files;
}

/** It goes by the members' own symbols, so the index may be absent or stale. */
export function readArchive(source: Source): Archive {
  const members = new Map<string, ElfFile>();
  for (const file of archiveMembers(source)) {
    for (const { name, binding, sectionIndex } of file.symbols()) {
      if (binding !== ElfBinding.Local && sectionIndex !== SectionIndex.Undefined && !members.has(name)) members.set(name, file);
    }
  }
  return { memberDefining: (name) => members.get(name) };
}
