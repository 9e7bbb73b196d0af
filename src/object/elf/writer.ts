/**
 * Writes a little-endian relocatable ELF file of either class. Add the symbols, locals first, then the relocations, then finish.
 * The section table holds the groups, the sections in order of their ids, their relocations, and the symbol and string tables.
 */
import { ByteWriter } from '../../support/byte-writer.ts';
import { alignTo } from '../../support/math.ts';
import type { Section, SectionGroup } from '../sections.ts';
import { ElfBinding, ElfSymbolType, ElfVisibility, SectionFlag, SectionIndex, SectionType } from './constants.ts';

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

interface TableEntry {
  readonly name: number;
  readonly type: number;
  readonly flags: number;
  readonly contents: ByteWriter | undefined;
  readonly size: number;
  link: number;
  info: number;
  readonly alignment: number;
  readonly entrySize: number;
  offset: number;
}

const RELOCATABLE = 1;
const GROUP_COMDAT = 1;
/** Linkers place contents by the header's alignment, so padding in the file need not follow a large one. */
const MAX_FILE_ALIGNMENT = 64;

export class ElfWriter {
  private readonly strings = new ByteWriter(4096);
  private readonly symbols = new ByteWriter(4096);
  /** Each symbol's full section index, if the file has too many sections for the symbol's own field. */
  private readonly extendedIndexes: ByteWriter | undefined;
  private symbolCount = 0;
  private localCount = 0;
  private readonly relocations: (ByteWriter | undefined)[];
  /** The indexes of each group's members. */
  private readonly members = new Map<SectionGroup, number[]>();
  private readonly firstSection: number;
  private readonly table: TableEntry[] = [];

  constructor(
    private readonly header: ElfHeader,
    private readonly sections: readonly Section[],
  ) {
    for (const { group } of sections) if (group) this.members.set(group, []);
    this.firstSection = 1 + this.members.size;
    this.relocations = new Array(sections.length).fill(undefined);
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

  /** Without explicit addends, the caller puts the addend in the section's contents. */
  addRelocation(section: Section, offset: number, type: number, symbol: number, addendLow: number, addendHigh: number): void {
    const out = this.relocations[section.id] ?? this.startRelocations(section);
    const wide = this.header.wordBytes === 8;
    const at = out.length;
    out.reserve(24);
    out.patch32(at, offset);
    if (wide) {
      out.patch32(at + 8, type);
      out.patch32(at + 12, symbol);
    } else out.patch32(at + 4, (symbol << 8) | type);
    out.length += wide ? 16 : 8;
    if (!this.header.explicitAddends) return;
    out.u32(addendLow);
    if (wide) out.u32(addendHigh);
  }

  /** `signatures` has the symbol of each group. */
  finish(signatures: ReadonlyMap<SectionGroup, number>): Uint8Array {
    const { wordBytes, explicitAddends } = this.header;
    const relocated = this.sections.filter((section) => this.relocations[section.id]);
    const firstRelocations = this.firstSection + this.sections.length;
    const symbolTable = firstRelocations + relocated.length;
    for (const { group, id } of this.sections) if (group) this.members.get(group)?.push(this.firstSection + id);
    relocated.forEach(({ group }, i) => void (group && this.members.get(group)?.push(firstRelocations + i)));

    this.addEntry(0, 0, SectionFlag.None, undefined, 0, 0);
    const groupName = this.members.size > 0 ? this.addString('.group') : 0;
    for (const [group, members] of this.members) {
      const contents = new ByteWriter(4 + 4 * members.length);
      contents.u32(group.deduplicate ? GROUP_COMDAT : 0);
      for (const member of members) contents.u32(member);
      this.addEntry(groupName, SectionType.Group, SectionFlag.None, contents, 4, 4, symbolTable, signatures.get(group));
    }

    // A section's name is the tail of the name of its relocations.
    const prefix = explicitAddends ? '.rela' : '.rel';
    const names = this.sections.map((section) => this.addString(prefix + section.name));
    for (const section of this.sections) {
      const { id, type, flags, alignment, entrySize } = section;
      const contents = section.isZeroFill ? undefined : section.contents;
      this.table.push({
        name: names[id] + prefix.length,
        type,
        flags,
        contents,
        size: section.size,
        link: 0,
        info: 0,
        alignment,
        entrySize,
        offset: 0,
      });
    }
    for (const { id, flags } of relocated) {
      const [type, words] = explicitAddends ? [SectionType.Rela, 3] : [SectionType.Rel, 2];
      const ownFlags = SectionFlag.InfoLink | (flags & SectionFlag.Group);
      this.addEntry(names[id], type, ownFlags, this.relocations[id], wordBytes, words * wordBytes, symbolTable, this.firstSection + id);
    }

    const [symbolsName, symbolBytes] = [this.addString('.symtab'), 8 + 2 * wordBytes];
    const indexesName = this.extendedIndexes ? this.addString('.symtab_shndx') : 0;
    const stringTable = symbolTable + 1;
    this.addEntry(
      symbolsName,
      SectionType.SymbolTable,
      SectionFlag.None,
      this.symbols,
      wordBytes,
      symbolBytes,
      stringTable,
      this.localCount,
    );
    this.addEntry(this.addString('.strtab'), SectionType.StringTable, SectionFlag.None, this.strings, 1, 0);
    if (this.extendedIndexes)
      this.addEntry(indexesName, SectionType.SymbolSectionIndexes, SectionFlag.None, this.extendedIndexes, 4, 4, symbolTable);
    return this.writeFile(stringTable);
  }

  private writeFile(stringTable: number): Uint8Array {
    const { table, header } = this;
    const { wordBytes } = header;
    const [headerBytes, entryBytes] = wordBytes === 8 ? [64, 64] : [52, 40];
    let end = headerBytes;
    for (const entry of table) {
      if (entry.type === 0) continue;
      entry.offset = alignTo(end, Math.min(entry.alignment, MAX_FILE_ALIGNMENT));
      if (entry.contents) end = entry.offset + entry.size;
    }
    const tableOffset = alignTo(end, wordBytes);
    // Counts that overflow the header's fields go in the table's first entry.
    const countFits = table.length < SectionIndex.FirstReserved;
    const indexFits = stringTable < SectionIndex.FirstReserved;
    table[0] = { ...table[0], size: countFits ? 0 : table.length, link: indexFits ? 0 : stringTable };

    const out = new ByteWriter(tableOffset + table.length * entryBytes);
    out.latin1('\x7fELF');
    for (const byte of [wordBytes / 4, 1, 1, header.osAbi, header.abiVersion]) out.u8(byte);
    out.align(16);
    out.u16(RELOCATABLE);
    out.u16(header.machine);
    out.u32(1);
    out.fill(2 * wordBytes);
    out.integer(wordBytes, tableOffset);
    out.u32(header.flags);
    for (const half of [headerBytes, 0, 0, entryBytes, countFits ? table.length : 0, indexFits ? stringTable : SectionIndex.Extended])
      out.u16(half);

    out.length = tableOffset;
    for (const entry of table) {
      if (entry.contents) out.buffer.set(entry.contents.view(), entry.offset);
      out.u32(entry.name);
      out.u32(entry.type);
      out.integer(wordBytes, entry.flags);
      out.integer(wordBytes, 0);
      out.integer(wordBytes, entry.offset);
      out.integer(wordBytes, entry.size);
      out.u32(entry.link);
      out.u32(entry.info);
      out.integer(wordBytes, entry.alignment);
      out.integer(wordBytes, entry.entrySize);
    }
    return out.view();
  }

  private addEntry(
    name: number,
    type: number,
    flags: number,
    contents: ByteWriter | undefined,
    alignment: number,
    entrySize: number,
    link = 0,
    info = 0,
  ): void {
    this.table.push({ name, type, flags, contents, size: contents?.length ?? 0, link, info, alignment, entrySize, offset: 0 });
  }

  private startRelocations(section: Section): ByteWriter {
    const out = new ByteWriter(48);
    this.relocations[section.id] = out;
    return out;
  }

  private addString(text: string): number {
    if (text === '') return 0;
    const at = this.strings.length;
    this.strings.latin1(text);
    this.strings.u8(0);
    return at;
  }
}
