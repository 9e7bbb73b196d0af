/**
 * Writes a little-endian relocatable ELF file of either class. Add the symbols, locals first; lay out; add the relocations; finish.
 * The section table holds the groups, the sections in order of their ids, their relocations, and the symbol and string tables.
 */
import { ByteWriter } from '../../support/byte-writer.ts';
import { alignTo } from '../../support/math.ts';
import type { Section, SectionGroup } from '../sections.ts';
import { ElfBinding, ElfSymbolType, ElfVisibility, FileType, GROUP_COMDAT, SectionFlag, SectionIndex, SectionType } from './constants.ts';

export interface ElfHeader {
  readonly wordBytes: 4 | 8;
  readonly machine: number;
  readonly flags: number;
  readonly osAbi: number;
  readonly abiVersion: number;
  readonly explicitAddends: boolean;
}

/** Where a symbol is: in a section, or in one of the special places. */
export type ElfPlace = Section | SectionIndex.Undefined | SectionIndex.Absolute | SectionIndex.Common;

/** By the size of a word: the size of the file's header, and of an entry in the section table. */
const HEADER_BYTES = { 4: 52, 8: 64 };
const ENTRY_BYTES = { 4: 40, 8: 64 };
const LITTLE_ENDIAN = 1;
const VERSION = 1;
/** Linkers place contents by the header's alignment, so padding in the file need not follow a large one. */
const MAX_FILE_ALIGNMENT = 64;

export class ElfWriter {
  private readonly strings = new ByteWriter(4096);
  private readonly symbols = new ByteWriter(4096);
  /** Each symbol's full section index, if the file has too many sections for the symbol's own field. */
  private readonly extendedIndexes: ByteWriter | undefined;
  private symbolCount = 0;
  private localCount = 0;
  private readonly relocationBytes: number;
  /** By section, in the file. */
  private readonly contentOffsets: Uint32Array;
  private readonly nextRelocations: Uint32Array;
  /** The indexes of each group's members. */
  private readonly members = new Map<SectionGroup, number[]>();
  private readonly firstSection: number;
  private readonly table = new ByteWriter(4096);
  /** Where the contents laid out so far end. */
  private end = 0;
  private readonly out = new ByteWriter(0);

  constructor(
    private readonly header: ElfHeader,
    private readonly sections: readonly Section[],
  ) {
    for (const { group } of sections) if (group) this.members.set(group, []);
    this.firstSection = 1 + this.members.size;
    this.relocationBytes = header.wordBytes * (header.explicitAddends ? 3 : 2);
    this.contentOffsets = new Uint32Array(sections.length);
    this.nextRelocations = new Uint32Array(sections.length);
    this.extendedIndexes = this.firstSection + sections.length > SectionIndex.FirstReserved ? new ByteWriter() : undefined;
    this.strings.u8(0);
    this.addSymbol('', ElfBinding.Local, ElfSymbolType.None, ElfVisibility.Default, SectionIndex.Undefined, 0, 0);
  }

  /** Returns its index. */
  addSymbol(
    name: string,
    binding: ElfBinding,
    type: ElfSymbolType,
    visibility: ElfVisibility,
    place: ElfPlace,
    value: number,
    size: number,
  ): number {
    const out = this.symbols;
    const inSection = typeof place !== 'number';
    const index = inSection ? this.firstSection + place.id : place;
    const extended = inSection && index >= SectionIndex.FirstReserved;
    const indexField = extended ? SectionIndex.Extended : index;
    out.u32(this.addString(name));
    if (this.header.wordBytes === 4) {
      out.u32(value);
      out.u32(size);
    }
    out.u32((binding << 4) | type | (visibility << 8) | (indexField << 16));
    if (this.header.wordBytes === 8) {
      out.u64(value);
      out.u64(size);
    }
    this.extendedIndexes?.u32(extended ? index : 0);
    if (binding === ElfBinding.Local) this.localCount++;
    return this.symbolCount++;
  }

  /** `relocationCounts` is by section, and `signatures` has the symbol of each group. */
  layOut(relocationCounts: Int32Array, signatures: ReadonlyMap<SectionGroup, number>): void {
    const { wordBytes, explicitAddends } = this.header;
    const { sections, members } = this;
    const relocated = sections.filter((section) => relocationCounts[section.id] > 0);
    const firstRelocations = this.firstSection + sections.length;
    const symbolTable = firstRelocations + relocated.length;
    sections.forEach(({ group }, i) => void (group && members.get(group)?.push(this.firstSection + i)));
    relocated.forEach(({ group }, i) => void (group && members.get(group)?.push(firstRelocations + i)));

    this.end = HEADER_BYTES[wordBytes];
    this.table.fill(ENTRY_BYTES[wordBytes]);
    const groupName = members.size > 0 ? this.addString('.group') : 0;
    members.forEach((indexes, group) => {
      this.addEntry(groupName, SectionType.Group, SectionFlag.None, 4 + 4 * indexes.length, 4, 4, symbolTable, signatures.get(group));
    });

    // A section's name is the tail of the name of its relocations.
    const prefix = explicitAddends ? '.rela' : '.rel';
    const names = sections.map(({ id, name, type, flags, size, alignment, entrySize, link }) => {
      if (relocationCounts[id] > 0) this.strings.latin1(prefix);
      const index = this.addString(name);
      this.contentOffsets[id] = this.addEntry(index, type, flags, size, alignment, entrySize, link ? this.firstSection + link.id : 0);
      return index;
    });
    const type = explicitAddends ? SectionType.Rela : SectionType.Rel;
    for (const { id, flags } of relocated) {
      const size = relocationCounts[id] * this.relocationBytes;
      const ownFlags = SectionFlag.InfoLink | (flags & SectionFlag.Group);
      const name = names[id] - prefix.length;
      this.nextRelocations[id] = this.addEntry(
        name,
        type,
        ownFlags,
        size,
        wordBytes,
        this.relocationBytes,
        symbolTable,
        this.firstSection + id,
      );
    }

    const { symbols, strings, extendedIndexes } = this;
    const stringTable = symbolTable + 1;
    const [symbolsName, stringsName] = [this.addString('.symtab'), this.addString('.strtab')];
    const indexesName = extendedIndexes ? this.addString('.symtab_shndx') : 0;
    const parts = new Map<ByteWriter, number>();
    const symbolBytes = 8 + 2 * wordBytes;
    parts.set(
      symbols,
      this.addEntry(symbolsName, SectionType.SymbolTable, 0, symbols.length, wordBytes, symbolBytes, stringTable, this.localCount),
    );
    parts.set(strings, this.addEntry(stringsName, SectionType.StringTable, 0, strings.length, 1, 0));
    if (extendedIndexes) {
      parts.set(
        extendedIndexes,
        this.addEntry(indexesName, SectionType.SymbolSectionIndexes, 0, extendedIndexes.length, 4, 4, symbolTable),
      );
    }
    const tableOffset = alignTo(this.end, wordBytes);
    parts.set(this.table, tableOffset);

    const { out } = this;
    out.reserve(tableOffset + this.table.length);
    this.writeHeader(tableOffset, stringTable);
    members.forEach((indexes, group) => {
      out.u32(group.deduplicate ? GROUP_COMDAT : 0);
      for (const index of indexes) out.u32(index);
    });
    for (const [part, offset] of parts) out.buffer.set(part.view(), offset);
    out.length = tableOffset + this.table.length;
  }

  /** Without explicit addends, the caller puts the addend in the section's contents. */
  addRelocation(section: Section, offset: number, type: number, symbol: number, addendLow: number, addendHigh: number): void {
    const { out, header } = this;
    const at = this.nextRelocations[section.id];
    this.nextRelocations[section.id] = at + this.relocationBytes;
    out.patch32(at, offset);
    if (header.wordBytes === 8) {
      out.patch32(at + 8, type);
      out.patch32(at + 12, symbol);
    } else out.patch32(at + 4, (symbol << 8) | type);
    if (!header.explicitAddends) return;
    out.patch32(at + 2 * header.wordBytes, addendLow);
    if (header.wordBytes === 8) out.patch32(at + 20, addendHigh);
  }

  finish(): Uint8Array {
    const { out, contentOffsets } = this;
    for (const { id, contents } of this.sections) if (contents.length > 0) out.buffer.set(contents.view(), contentOffsets[id]);
    return out.view();
  }

  private writeHeader(tableOffset: number, stringTable: number): void {
    const { out, table, header } = this;
    const { wordBytes } = header;
    // Numbers that overflow the header's fields go in the size and the link of the table's first entry.
    const count = table.length / ENTRY_BYTES[wordBytes];
    const [countFits, indexFits] = [count < SectionIndex.FirstReserved, stringTable < SectionIndex.FirstReserved];
    if (!countFits) table.patch32(8 + 3 * wordBytes, count);
    if (!indexFits) table.patch32(8 + 4 * wordBytes, stringTable);

    out.latin1('\x7fELF');
    for (const byte of [wordBytes / 4, LITTLE_ENDIAN, VERSION, header.osAbi, header.abiVersion]) out.u8(byte);
    out.align(16);
    out.u16(FileType.Relocatable);
    out.u16(header.machine);
    out.u32(VERSION);
    out.fill(2 * wordBytes);
    out.integer(wordBytes, tableOffset);
    out.u32(header.flags);
    out.u16(HEADER_BYTES[wordBytes]);
    out.u32(0);
    out.u16(ENTRY_BYTES[wordBytes]);
    out.u16(countFits ? count : 0);
    out.u16(indexFits ? stringTable : SectionIndex.Extended);
  }

  /** Adds an entry to the section table, and returns the offset of its contents. */
  private addEntry(
    name: number,
    type: number,
    flags: number,
    size: number,
    alignment: number,
    entrySize: number,
    link = 0,
    info = 0,
  ): number {
    const { table } = this;
    const { wordBytes } = this.header;
    const offset = alignTo(this.end, Math.min(alignment, MAX_FILE_ALIGNMENT));
    if (type !== SectionType.NoBits) this.end = offset + size;
    table.u32(name);
    table.u32(type);
    table.integer(wordBytes, flags);
    table.integer(wordBytes, 0);
    table.integer(wordBytes, offset);
    table.integer(wordBytes, size);
    table.u32(link);
    table.u32(info);
    table.integer(wordBytes, alignment);
    table.integer(wordBytes, entrySize);
    return offset;
  }

  private addString(text: string): number {
    if (text === '') return 0;
    const at = this.strings.length;
    this.strings.latin1(text);
    this.strings.u8(0);
    return at;
  }
}
