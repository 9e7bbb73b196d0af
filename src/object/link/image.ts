/** Writes the linked file: the headers, each chunk's bytes, and the symbols and section table that debuggers read. */
import { ByteWriter } from '../../support/byte-writer.ts';
import { CompileError } from '../../support/diagnostics.ts';
import { alignTo } from '../../support/math.ts';
import { type FileType, SectionFlag, SectionIndex, SectionType } from '../elf/constants.ts';
import { HEADER_BYTES, type Layout, SEGMENT_ENTRY_BYTES } from './layout.ts';
import { Chunk, type LinkSymbol, OutputSection, WORD_BYTES } from './model.ts';
import { isLocal, StringTable, SYMBOL_BYTES, writeSymbols } from './symbol-table.ts';

export interface ImageHeader {
  readonly type: FileType;
  readonly machine: number;
  readonly flags: number;
  readonly osAbi: number;
  readonly abiVersion: number;
  readonly entry: number;
}

const SECTION_ENTRY_BYTES = 64;
/** The magic number, 64 bits, little-endian, version 1. */
const IDENTITY = '\x7fELF\x02\x01\x01';

export function writeImage(header: ImageHeader, layout: Layout, symbols: readonly LinkSymbol[]): Uint8Array {
  const sections = [...layout.sections];
  let end = layout.fileSize;
  const append = (name: string, type: SectionType, alignment: number, bytes: Uint8Array): OutputSection => {
    const section = new OutputSection(name, type, SectionFlag.None);
    section.chunks.push(new Chunk(name, type, SectionFlag.None, alignment).fill(bytes));
    Object.assign(section, { alignment, size: bytes.length, fileOffset: alignTo(end, alignment), index: sections.push(section) });
    end = section.fileOffset + section.size;
    return section;
  };
  const strings = new StringTable();
  const locals = symbols.filter(isLocal);
  const ordered = locals.concat(symbols.filter((symbol) => !isLocal(symbol)));
  const symbolTable = append('.symtab', SectionType.SymbolTable, WORD_BYTES, writeSymbols(ordered, strings, layout));
  for (const { name } of sections) strings.add(name);
  strings.add('.strtab');
  const link = append('.strtab', SectionType.StringTable, 1, strings.view());
  Object.assign(symbolTable, { link, info: locals.length + 1, entrySize: SYMBOL_BYTES });
  if (link.index >= SectionIndex.FirstReserved) throw new CompileError('the output would have more than 65,000 sections');

  const tableOffset = alignTo(end, WORD_BYTES);
  const out = new ByteWriter(tableOffset + SECTION_ENTRY_BYTES * (sections.length + 1));
  out.latin1(IDENTITY);
  out.u8(header.osAbi);
  out.u8(header.abiVersion);
  out.align(16);
  out.u16(header.type);
  out.u16(header.machine);
  out.u32(1);
  for (const word of [header.entry, HEADER_BYTES, tableOffset]) out.u64(word);
  out.u32(header.flags);
  for (const half of [HEADER_BYTES, SEGMENT_ENTRY_BYTES, layout.segments.length, SECTION_ENTRY_BYTES, link.index + 1, link.index])
    out.u16(half);
  for (const { type, flags, fileOffset, address, fileSize, memorySize, alignment } of layout.segments) {
    out.u32(type);
    out.u32(flags);
    for (const word of [fileOffset, address, address, fileSize, memorySize, alignment]) out.u64(word);
  }
  out.length = tableOffset + SECTION_ENTRY_BYTES;
  for (const section of sections) {
    for (const { bytes, offset } of section.chunks) if (bytes.length > 0) out.buffer.set(bytes, section.fileOffset + offset);
    out.u32(strings.add(section.name));
    out.u32(section.type);
    for (const word of [section.flags, section.address, section.fileOffset, section.size]) out.u64(word);
    out.u32(section.link?.index ?? 0);
    out.u32(section.info);
    out.u64(section.alignment);
    out.u64(section.entrySize);
  }
  return out.view();
}
