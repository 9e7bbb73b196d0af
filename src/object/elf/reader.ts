/**
 * Reads little-endian ELF files of either class: objects, executables and shared libraries.
 * The constructor reads the header and the two tables; each method reads its part when called. Every offset, size and index is checked,
 * so a damaged file gives a CompileError. Names have a character for each byte, as everywhere in the compiler.
 */
import { byteString } from '../../support/byte-strings.ts';
import { CompileError, type Source } from '../../support/diagnostics.ts';
import { alignTo } from '../../support/math.ts';
import {
  DynamicTag,
  type ElfBinding,
  type ElfSymbolType,
  type ElfVisibility,
  type FileType,
  GROUP_COMDAT,
  SectionIndex,
  SectionType,
} from './constants.ts';
import { Cursor, damaged } from './cursor.ts';

export interface ElfSection {
  readonly index: number;
  readonly name: string;
  readonly type: number;
  readonly flags: number;
  readonly address: number;
  readonly offset: number;
  readonly size: number;
  readonly link: number;
  readonly info: number;
  /** At least 1. */
  readonly alignment: number;
  readonly entrySize: number;
  /** A view of the file. Empty for a section of zeros. */
  readonly bytes: Uint8Array;
}

export interface ElfSegment {
  readonly type: number;
  readonly flags: number;
  readonly offset: number;
  readonly address: number;
  readonly memorySize: number;
  readonly alignment: number;
  readonly bytes: Uint8Array;
}

export interface ElfSymbol {
  readonly name: string;
  /** In an object, the offset in its section, or a common symbol's alignment. Otherwise an address. */
  readonly value: number;
  readonly size: number;
  readonly binding: ElfBinding;
  readonly type: ElfSymbolType;
  readonly visibility: ElfVisibility;
  readonly section: ElfSection | undefined;
  /** Without a section: Undefined, Absolute, Common or a processor's own index. */
  readonly sectionIndex: number;
}

export interface ElfRelocation {
  /** In an object, from the start of the section. Otherwise an address. */
  readonly offset: number;
  readonly type: number;
  readonly symbol: number;
  /** Zero in a REL table, whose addends are in the bytes that it patches. A BigInt only where a number would not be exact. */
  readonly addend: number | bigint;
}

export interface ElfNote {
  readonly name: string;
  readonly type: number;
  readonly bytes: Uint8Array;
}

export interface ElfGroup {
  /** The index of the symbol that names it. */
  readonly signature: number;
  readonly deduplicate: boolean;
  readonly members: readonly ElfSection[];
}

export interface SymbolVersion {
  readonly name: string;
  /** Of a definition: new programs bind to this version. */
  readonly isDefault: boolean;
}

const NO_BYTES = new Uint8Array(0);
const HIDDEN_VERSION = 0x8000;
/** Indexes below this mean that a symbol has no version. */
export const FIRST_VERSION = 2;

export function isElf(bytes: Uint8Array): boolean {
  return bytes[0] === 0x7f && bytes[1] === 0x45 && bytes[2] === 0x4c && bytes[3] === 0x46;
}

export class ElfFile {
  readonly wordBytes: 4 | 8;
  readonly osAbi: number;
  readonly abiVersion: number;
  readonly type: FileType;
  readonly machine: number;
  readonly entry: number;
  readonly flags: number;
  /** By index, so the first is the null section. */
  readonly sections: readonly ElfSection[];
  readonly segments: readonly ElfSegment[];

  constructor(readonly source: Source) {
    const { bytes } = source;
    const start = { source: { ...source, binary: true }, offset: 0 };
    if (!isElf(bytes)) throw new CompileError('this is not an ELF file', start);
    if (bytes[5] === 2) throw new CompileError('big-endian ELF files are not supported', start);
    if (bytes[4] !== 1 && bytes[4] !== 2) throw damaged(source, 4, 'its class is neither 32 nor 64 bits');
    this.wordBytes = bytes[4] === 1 ? 4 : 8;
    const header = this.cursor('the header', 0, bytes.length);
    [this.osAbi, this.abiVersion] = header.bytes(16).subarray(7);
    this.type = header.u16();
    this.machine = header.u16();
    header.skip(4);
    this.entry = header.word();
    const [segmentsAt, sectionsAt] = [header.word(), header.word()];
    this.flags = header.u32();
    header.skip(4);
    const segmentCount = header.u16();
    header.skip(2);
    this.sections = this.readSections(sectionsAt, header.u16(), header.u16());
    this.segments = this.readSegments(segmentsAt, segmentCount);
  }

  section(name: string): ElfSection | undefined {
    return this.sections.find((section) => section.name === name);
  }

  /** By index, so the first is the null symbol. Empty if the file is stripped. */
  symbols(): ElfSymbol[] {
    return this.readSymbols(this.ofType(SectionType.SymbolTable));
  }

  dynamicSymbols(): ElfSymbol[] {
    return this.readSymbols(this.ofType(SectionType.DynamicSymbols));
  }

  /** The REL and RELA sections. In an object, `sectionAt(table.info)` is the section that one patches. */
  relocationTables(): ElfSection[] {
    return this.sections.filter(({ type }) => type === SectionType.Rela || type === SectionType.Rel);
  }

  relocations(table: ElfSection): ElfRelocation[] {
    const input = this.contents(table);
    const symbolCount = table.link === 0 ? 1 : this.sectionAt(table.link).size / (8 + 2 * this.wordBytes);
    const relocations: ElfRelocation[] = [];
    while (!input.isDone) {
      const offset = input.word();
      const info = input.u32();
      const isWide = this.wordBytes === 8;
      const symbol = isWide ? input.u32() : info >>> 8;
      if (symbol >= symbolCount) throw input.fail(`a relocation names symbol ${symbol}, which does not exist`);
      let addend: number | bigint = table.type === SectionType.Rel ? 0 : isWide ? input.word() : input.i32();
      if (!Number.isSafeInteger(addend)) {
        input.at -= 8;
        addend = BigInt(input.u32()) + (BigInt(input.i32()) << 32n);
      }
      relocations.push({ offset, type: isWide ? info : info & 0xff, symbol, addend });
    }
    return relocations;
  }

  groups(): ElfGroup[] {
    return this.sections
      .filter(({ type }) => type === SectionType.Group)
      .map((section) => {
        const input = this.contents(section);
        const deduplicate = (input.u32() & GROUP_COMDAT) !== 0;
        const members: ElfSection[] = [];
        while (!input.isDone) members.push(this.sectionAt(input.u32()));
        return { signature: section.info, deduplicate, members };
      });
  }

  notes(): ElfNote[] {
    const notes: ElfNote[] = [];
    for (const section of this.sections) {
      if (section.type !== SectionType.Note) continue;
      const input = this.contents(section);
      const padded = (size: number): Uint8Array => {
        const bytes = input.bytes(size);
        input.at = input.start + alignTo(input.at - input.start, section.alignment === 8 ? 8 : 4);
        return bytes;
      };
      while (!input.isDone) {
        const [nameSize, size, type] = [input.u32(), input.u32(), input.u32()];
        notes.push({ name: byteString(padded(nameSize)).replace(/\0+$/, ''), type, bytes: padded(size) });
      }
    }
    return notes;
  }

  /** The dynamic section's strings with this tag: the library's own name, or the libraries that it needs. */
  dynamicStrings(tag: DynamicTag.Needed | DynamicTag.LibraryName): string[] {
    const section = this.ofType(SectionType.Dynamic);
    if (!section) return [];
    const [input, strings] = [this.contents(section), this.linkedStrings(section)];
    const found: string[] = [];
    while (!input.isDone) {
      const [ownTag, value] = [input.word(), input.word()];
      if (ownTag === DynamicTag.End) break;
      if (ownTag === tag) found.push(strings.stringAt(value));
    }
    return found;
  }

  /** By dynamic symbol: the version that it defines or needs, if any. */
  symbolVersions(): (SymbolVersion | undefined)[] {
    const section = this.ofType(SectionType.SymbolVersions);
    if (!section) return [];
    const names = this.versionNames();
    const input = this.contents(section);
    const versions: (SymbolVersion | undefined)[] = [];
    while (!input.isDone) {
      const field = input.u16();
      const index = field & ~HIDDEN_VERSION;
      const name = index < FIRST_VERSION ? undefined : names.get(index);
      if (index >= FIRST_VERSION && name === undefined) throw input.fail(`a symbol has version ${index}, which does not exist`);
      versions.push(name === undefined ? undefined : { name, isDefault: field === index });
    }
    return versions;
  }

  sectionAt(index: number): ElfSection {
    const section = this.sections[index];
    if (!section) throw damaged(this.source, 0, `section ${index} does not exist`);
    return section;
  }

  contents(section: ElfSection): Cursor {
    return this.cursor(`section '${section.name}'`, section.bytes === NO_BYTES ? 0 : section.offset, section.bytes.length);
  }

  private cursor(what: string, start: number, size: number): Cursor {
    return new Cursor(this.source, this.wordBytes, what, start, size);
  }

  private ofType(type: SectionType): ElfSection | undefined {
    return this.sections.find((section) => section.type === type);
  }

  private linkedStrings(section: ElfSection): Cursor {
    return this.contents(this.sectionAt(section.link));
  }

  private readSections(at: number, countField: number, namesField: number): ElfSection[] {
    if (at === 0) return [];
    const entryBytes = 16 + 6 * this.wordBytes;
    const entry = (index: number, names?: Cursor): ElfSection => {
      const input = this.cursor('the section table', at + index * entryBytes, entryBytes);
      const [nameAt, type, flags, address, offset] = [input.u32(), input.u32(), input.word() | 0, input.word(), input.word()];
      const [size, link, info, alignment, entrySize] = [input.word(), input.u32(), input.u32(), input.word() || 1, input.word()];
      const name = names?.stringAt(nameAt) ?? '';
      if (size < 0 || !Number.isInteger(Math.log2(alignment))) throw input.fail(`section '${name}' has an impossible size or alignment`);
      const isEmpty = type === SectionType.NoBits || type === SectionType.Null;
      const bytes = isEmpty ? NO_BYTES : this.cursor(`section '${name}'`, offset, size).bytes(size);
      return { index, name, type, flags, address, offset, size, link, info, alignment, entrySize, bytes };
    };
    // Numbers that overflow the header's fields are in the table's first entry.
    const count = countField || entry(0).size;
    const namesIndex = namesField === SectionIndex.Extended ? entry(0).link : namesField;
    this.cursor('the section table', at, count * entryBytes);
    const names = namesIndex === 0 ? undefined : this.contents({ ...entry(namesIndex), name: '.shstrtab' });
    const sections: ElfSection[] = [];
    for (let index = 0; index < count; index++) sections.push(entry(index, names));
    return sections;
  }

  private readSegments(at: number, count: number): ElfSegment[] {
    const input = this.cursor('the program header table', at, count * (8 + 6 * this.wordBytes));
    const segments: ElfSegment[] = [];
    while (!input.isDone) {
      const type = input.u32();
      const wideFlags = this.wordBytes === 8 ? input.u32() : undefined;
      const [offset, address, , size, memorySize] = [input.word(), input.word(), input.word(), input.word(), input.word()];
      const flags = wideFlags ?? input.u32();
      const bytes = size === 0 ? NO_BYTES : this.cursor(`segment ${segments.length}`, offset, size).bytes(size);
      segments.push({ type, flags, offset, address, memorySize, alignment: input.word(), bytes });
    }
    return segments;
  }

  private readSymbols(table: ElfSection | undefined): ElfSymbol[] {
    if (!table) return [];
    const [input, strings] = [this.contents(table), this.linkedStrings(table)];
    const extension = this.sections.find(({ type, link }) => type === SectionType.SymbolSectionIndexes && link === table.index);
    const extendedIndexes = extension && this.contents(extension);
    const isWide = this.wordBytes === 8;
    const symbols: ElfSymbol[] = [];
    while (!input.isDone) {
      const name = strings.stringAt(input.u32());
      let value = isWide ? 0 : input.word();
      let size = isWide ? 0 : input.word();
      const info = input.u8();
      const visibility = input.u8() & 3;
      const field = input.u16();
      if (isWide) {
        value = input.word();
        size = input.word();
      }
      const extended = extendedIndexes?.u32();
      const isExtended = field === SectionIndex.Extended && extended !== undefined;
      const sectionIndex = isExtended ? extended : field;
      const inSection = isExtended || (field !== SectionIndex.Undefined && field < SectionIndex.FirstReserved);
      const section = inSection ? this.sectionAt(sectionIndex) : undefined;
      symbols.push({ name, value, size, binding: info >> 4, type: info & 15, visibility, section, sectionIndex });
    }
    return symbols;
  }

  /** Both tables are linked lists, whose links count from the entry that holds them. */
  private versionNames(): Map<number, string> {
    const names = new Map<number, string>();
    const walk = (input: Cursor, first: number, linkAt: number, visit: (at: number) => void): void => {
      for (let at = first, step = 1; step !== 0; at += step) {
        input.at = at;
        visit(at);
        input.at = at + linkAt;
        step = input.u32();
      }
    };
    for (const section of [this.ofType(SectionType.VersionDefinitions), this.ofType(SectionType.VersionNeeds)]) {
      if (!section?.size) continue;
      const [input, strings] = [this.contents(section), this.linkedStrings(section)];
      const readDefinition = (at: number): void => {
        input.skip(4);
        const index = input.u16();
        input.skip(6);
        input.at = at + input.u32();
        names.set(index, strings.stringAt(input.u32()));
      };
      const readNeeds = (at: number): void => {
        input.skip(8);
        walk(input, at + input.u32(), 12, () => {
          input.skip(6);
          names.set(input.u16() & ~HIDDEN_VERSION, strings.stringAt(input.u32()));
        });
      };
      if (section.type === SectionType.VersionDefinitions) walk(input, input.start, 16, readDefinition);
      else walk(input, input.start, 12, readNeeds);
    }
    return names;
  }
}
