/** The tables that the dynamic loader reads. Their sizes are fixed before the layout, and their addresses filled in after it. */
import { byteString } from '../../support/byte-strings.ts';
import { ByteWriter } from '../../support/byte-writer.ts';
import { DynamicTag, SectionFlag, SectionType } from '../elf/constants.ts';
import { FIRST_VERSION } from '../elf/reader.ts';
import { type Layout, outputName } from './layout.ts';
import type { SharedLibrary } from './libraries.ts';
import { Chunk, type LinkSymbol, WORD_BYTES, WRITABLE } from './model.ts';
import type { LinkOptions } from './options.ts';
import type { References, Word } from './references.ts';
import type { Resolver } from './resolver.ts';
import type { LinkRules } from './rules.ts';
import { StringTable, SYMBOL_BYTES, writeSymbols } from './symbol-table.ts';

const RELOCATION_BYTES = 24;
const ENTRY_BYTES = 16;
const UNVERSIONED = 1;
const FLAG_BIND_NOW = 0x8;
const FLAG_STATIC_TLS = 0x10;
const GNU_FLAG_NOW = 0x1;
const GNU_FLAG_PIE = 0x8000000;
const ARRAYS = [
  ['.preinit_array', DynamicTag.PreinitArray, DynamicTag.PreinitArraySize],
  ['.init_array', DynamicTag.InitArray, DynamicTag.InitArraySize],
  ['.fini_array', DynamicTag.FiniArray, DynamicTag.FiniArraySize],
] as const;

/** A path or a name from the user, as the string tables hold it. */
export function asBytes(text: string): string {
  return byteString(new TextEncoder().encode(text));
}

export class DynamicTables {
  private readonly strings = new StringTable();
  private readonly symbols: LinkSymbol[];
  private readonly words: Word[];
  private readonly entries: [DynamicTag, number | ((layout: Layout) => number)][] = [];
  /** What to put in each section's header. */
  private readonly headers: [Chunk, entrySize: number, link: Chunk, info: number][] = [];
  private readonly stringChunk: Chunk;
  private readonly symbolChunk: Chunk;
  private readonly relocationChunk: Chunk | undefined;
  private readonly dynamicChunk: Chunk;

  /** Adds its chunks to the resolver's. */
  constructor(
    rules: LinkRules,
    options: LinkOptions,
    private readonly resolver: Resolver,
    references: References,
    needed: readonly SharedLibrary[],
  ) {
    // The resolver of an indirect function may use any other address.
    const isLate = ({ type }: Word): number => Number(type === rules.system?.loader.indirect);
    this.words = references.words.filter(({ type }) => type !== undefined).sort((a, b) => isLate(a) - isLate(b));
    const used = new Set(this.words.map(({ symbol }) => symbol));
    this.symbols = [...resolver.globals.values()].filter((symbol) => symbol.isExported || used.has(symbol));
    this.symbols.forEach((symbol, index) => {
      symbol.dynamicIndex = index + 1;
      this.strings.add(symbol.name);
    });
    this.addNames(options, needed);
    this.stringChunk = this.addTable('.dynstr', SectionType.StringTable, 1, DynamicTag.Strings);
    this.symbolChunk = this.addTable('.dynsym', SectionType.DynamicSymbols, WORD_BYTES, DynamicTag.Symbols);
    this.symbolChunk.size = SYMBOL_BYTES * (this.symbols.length + 1);
    this.headers.push([this.symbolChunk, SYMBOL_BYTES, this.stringChunk, 1]);
    this.headers.push([this.addTable('.hash', SectionType.Hash, 4, DynamicTag.Hash).fill(this.hashTable()), 4, this.symbolChunk, 0]);
    this.addVersions();
    this.entries.push([DynamicTag.StringsSize, this.stringChunk.fill(this.strings.view()).size], [DynamicTag.SymbolSize, SYMBOL_BYTES]);
    if (this.words.length > 0) {
      this.relocationChunk = this.addTable('.rela.dyn', SectionType.Rela, WORD_BYTES, DynamicTag.Relocations);
      this.relocationChunk.size = RELOCATION_BYTES * this.words.length;
      this.headers.push([this.relocationChunk, RELOCATION_BYTES, this.symbolChunk, 0]);
      this.entries.push([DynamicTag.RelocationsSize, this.relocationChunk.size], [DynamicTag.RelocationSize, RELOCATION_BYTES]);
    }
    for (const [name, start, size] of ARRAYS) {
      if (!resolver.chunks.some((chunk) => chunk.name.startsWith(name) && outputName(chunk) === name)) continue;
      this.entries.push([start, (layout) => layout.section(name)?.address ?? 0], [size, (layout) => layout.section(name)?.size ?? 0]);
    }
    const { shared, address } = options;
    // The loader tells a debugger where its list of libraries is through this entry.
    if (!shared) this.entries.push([DynamicTag.Debug, 0]);
    this.entries.push(
      [DynamicTag.Flags, FLAG_BIND_NOW | (shared && references.usesThreadOffsets ? FLAG_STATIC_TLS : 0)],
      [DynamicTag.GnuFlags, GNU_FLAG_NOW | (shared || address !== undefined ? 0 : GNU_FLAG_PIE)],
      [DynamicTag.End, 0],
    );
    this.dynamicChunk = new Chunk('.dynamic', SectionType.Dynamic, WRITABLE, WORD_BYTES);
    this.dynamicChunk.size = ENTRY_BYTES * this.entries.length;
    this.headers.push([this.dynamicChunk, ENTRY_BYTES, this.stringChunk, 0]);
    resolver.chunks.push(this.dynamicChunk);
  }

  finish(layout: Layout): void {
    this.symbolChunk.fill(writeSymbols(this.symbols, this.strings, layout));
    const relocations = new ByteWriter(RELOCATION_BYTES * this.words.length);
    for (const word of this.words) {
      const addend = word.value();
      relocations.u64(word.chunk.address + word.offset);
      relocations.u32(word.type ?? 0);
      relocations.u32(word.symbol?.dynamicIndex ?? 0);
      if (typeof addend === 'number') relocations.u64(addend);
      else for (const half of [addend, addend >> 32n]) relocations.u32(Number(BigInt.asIntN(32, half)));
    }
    this.relocationChunk?.fill(relocations.view());
    const entries = new ByteWriter(this.dynamicChunk.size);
    for (const [tag, value] of this.entries) {
      entries.u64(tag);
      entries.u64(typeof value === 'number' ? value : value(layout));
    }
    this.dynamicChunk.fill(entries.view());
    for (const [{ output }, entrySize, link, info] of this.headers)
      if (output) Object.assign(output, { entrySize, link: link.output, info });
  }

  private addTable(name: string, type: SectionType, alignment: number, tag: DynamicTag): Chunk {
    const chunk = new Chunk(name, type, SectionFlag.Alloc, alignment);
    this.resolver.chunks.push(chunk);
    this.entries.push([tag, () => chunk.address]);
    return chunk;
  }

  private addNames({ interpreter, libraryName, runPath = [] }: LinkOptions, needed: readonly SharedLibrary[]): void {
    const { entries, strings } = this;
    for (const name of new Set(needed.map((library) => library.name))) entries.push([DynamicTag.Needed, strings.add(name)]);
    if (libraryName) entries.push([DynamicTag.LibraryName, strings.add(asBytes(libraryName))]);
    if (runPath.length > 0) entries.push([DynamicTag.RunPath, strings.add(asBytes(runPath.join(':')))]);
    if (interpreter === undefined) return;
    const path = new TextEncoder().encode(`${interpreter}\0`);
    this.resolver.chunks.push(new Chunk('.interp', SectionType.ProgramBits, SectionFlag.Alloc, 1).fill(path));
  }

  /** As many buckets as symbols. Each bucket starts a chain of indexes. */
  private hashTable(): Uint8Array {
    const count = this.symbols.length + 1;
    const table = new Uint32Array(2 + 2 * count).fill(count, 0, 2);
    for (const { name, dynamicIndex } of this.symbols) {
      const bucket = 2 + (elfHash(name) % count);
      table[2 + count + dynamicIndex] = table[bucket];
      table[bucket] = dynamicIndex;
    }
    const out = new ByteWriter(table.byteLength);
    for (const word of table) out.u32(word);
    return out.view();
  }

  /** Without a version, the loader would bind each import to the oldest. */
  private addVersions(): void {
    const byLibrary = new Map<string, Map<string, number>>();
    const indexes = new ByteWriter();
    let next = FIRST_VERSION;
    indexes.u16(0);
    for (const { library, version } of this.symbols) {
      if (!library || version === undefined) {
        indexes.u16(UNVERSIONED);
        continue;
      }
      const versions = byLibrary.get(library.name) ?? new Map<string, number>();
      const index = versions.get(version) ?? next++;
      byLibrary.set(library.name, versions.set(version, index));
      indexes.u16(index);
    }
    if (byLibrary.size === 0) return;
    const needs = new ByteWriter();
    [...byLibrary].forEach(([name, versions], library) => {
      needs.u16(1);
      needs.u16(versions.size);
      needs.u32(this.strings.add(name));
      needs.u32(ENTRY_BYTES);
      needs.u32(library === byLibrary.size - 1 ? 0 : ENTRY_BYTES * (1 + versions.size));
      [...versions].forEach(([version, index], position) => {
        needs.u32(elfHash(version));
        needs.u16(0);
        needs.u16(index);
        needs.u32(this.strings.add(version));
        needs.u32(position === versions.size - 1 ? 0 : ENTRY_BYTES);
      });
    });
    const indexChunk = this.addTable('.gnu.version', SectionType.SymbolVersions, 2, DynamicTag.SymbolVersions).fill(indexes.view());
    const needChunk = this.addTable('.gnu.version_r', SectionType.VersionNeeds, 4, DynamicTag.VersionNeeds).fill(needs.view());
    this.headers.push([indexChunk, 2, this.symbolChunk, 0], [needChunk, 0, this.stringChunk, byLibrary.size]);
    this.entries.push([DynamicTag.VersionNeedCount, byLibrary.size]);
  }
}

function elfHash(name: string): number {
  let hash = 0;
  for (let i = 0; i < name.length; i++) {
    hash = (hash << 4) + name.charCodeAt(i);
    hash = (hash ^ ((hash >>> 24) & 0xf0)) & 0x0fffffff;
  }
  return hash;
}
