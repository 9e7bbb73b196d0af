/**
 * Writes a 64-bit little-endian Mach-O object. Its sections share one unnamed segment, with those of zeros last.
 * Add the symbols in the order local, defined, undefined; add the relocations; finish.
 */
import { IntList } from '../../support/arrays.ts';
import { ByteWriter } from '../../support/byte-writer.ts';
import { alignTo } from '../../support/math.ts';
import type { Section } from '../sections.ts';
import { type NameFlag, NameType, SectionAttribute } from './constants.ts';
import type { BuildVersion } from './platforms.ts';

export interface MachOHeader {
  readonly cpuType: number;
  readonly cpuSubtype: number;
  readonly build: BuildVersion;
}

const enum Command {
  Symbols = 0x02,
  SymbolGroups = 0x0b,
  Segment = 0x19,
  BuildVersion = 0x32,
}

const BYTES = { header: 32, segment: 72, section: 80, buildVersion: 24, symbols: 24, symbolGroups: 80, name: 16, relocation: 8 };
const MAGIC = 0xfeedfacf;
const OBJECT_FILE = 1;
const COMMAND_COUNT = 4;
const SUBSECTIONS_VIA_SYMBOLS = 0x2000;
const ALL_PERMISSIONS = 7;

export class MachOWriter {
  /** By section. */
  readonly addresses: number[];
  private readonly relocations: IntList[];
  /** Where the sections with contents end, and where all do. */
  private readonly storedBytes: number;
  private readonly totalBytes: number;
  private readonly strings = new ByteWriter(4096);
  private readonly symbols = new ByteWriter(4096);
  /** How many symbols are local, defined and undefined. */
  private readonly groupSizes = [0, 0, 0];
  private symbolCount = 0;
  private readonly out = new ByteWriter(0);

  constructor(
    private readonly header: MachOHeader,
    private readonly sections: readonly Section[],
  ) {
    this.addresses = sections.map(() => 0);
    this.relocations = sections.map(() => new IntList(64));
    this.storedBytes = this.place(0, false);
    this.totalBytes = this.place(this.storedBytes, true);
    this.strings.u8(0);
  }

  /** `value` is an offset in `section`, or without one the size of a common symbol. Returns its index. */
  addSymbol(name: string, type: NameType, flags: NameFlag, section: Section | undefined, value: number): number {
    const { symbols, strings } = this;
    symbols.u32(strings.length);
    strings.latin1(name);
    strings.u8(0);
    symbols.u8(section ? type | NameType.InSection : type);
    symbols.u8(section ? section.id + 1 : 0);
    symbols.u16(flags);
    symbols.u64(section ? this.addresses[section.id] + value : value);
    this.groupSizes[type & NameType.External ? (section ? 1 : 2) : 0]++;
    return this.symbolCount++;
  }

  /** The file lists a section's relocations last to first, so the one that modifies another is added after it. */
  addRelocation(section: Section, offset: number, description: number): void {
    this.relocations[section.id].push(description);
    this.relocations[section.id].push(offset);
  }

  finish(): Uint8Array {
    const { out, sections, symbols, strings, header } = this;
    const segmentBytes = BYTES.segment + sections.length * BYTES.section;
    const commandBytes = segmentBytes + BYTES.buildVersion + BYTES.symbols + BYTES.symbolGroups;
    const contents = BYTES.header + commandBytes;
    const firstRelocation = alignTo(contents + this.storedBytes, 8);
    const symbolTable = this.relocations.reduce((end, { length }) => end + 4 * length, firstRelocation);
    strings.align(8);
    out.reserve(symbolTable + symbols.length + strings.length);

    this.words(MAGIC, header.cpuType, header.cpuSubtype, OBJECT_FILE, COMMAND_COUNT, commandBytes, SUBSECTIONS_VIA_SYMBOLS, 0);
    this.words(Command.Segment, segmentBytes);
    this.name('');
    for (const value of [0, this.totalBytes, contents, this.storedBytes]) out.u64(value);
    this.words(ALL_PERMISSIONS, ALL_PERMISSIONS, sections.length, 0);
    this.writeSectionHeaders(contents, firstRelocation);
    const [major, minor, patch] = header.build.version;
    this.words(Command.BuildVersion, BYTES.buildVersion, header.build.platform, (major << 16) | (minor << 8) | patch, 0, 0);
    this.words(Command.Symbols, BYTES.symbols, symbolTable, this.symbolCount, symbolTable + symbols.length, strings.length);
    const [locals, defined, missing] = this.groupSizes;
    this.words(Command.SymbolGroups, BYTES.symbolGroups, 0, locals, locals, defined, locals + defined, missing);

    for (const { id, contents: bytes } of sections) if (bytes.length > 0) out.buffer.set(bytes.view(), contents + this.addresses[id]);
    out.length = firstRelocation;
    for (const list of this.relocations) for (let i = list.length - 1; i >= 0; i--) out.u32(list.get(i));
    out.bytes(symbols.view());
    out.bytes(strings.view());
    return out.view();
  }

  private place(start: number, zeroFill: boolean): number {
    let end = start;
    for (const { id, alignment, size, isZeroFill } of this.sections) {
      if (isZeroFill !== zeroFill) continue;
      this.addresses[id] = alignTo(end, alignment);
      end = this.addresses[id] + size;
    }
    return end;
  }

  private writeSectionHeaders(contents: number, firstRelocation: number): void {
    let relocations = firstRelocation;
    for (const { id, name, size, alignment, type, flags, isCode, isZeroFill } of this.sections) {
      const count = this.relocations[id].length / 2;
      for (const part of name.split(',').reverse()) this.name(part);
      this.out.u64(this.addresses[id]);
      this.out.u64(size);
      this.words(isZeroFill ? 0 : contents + this.addresses[id], Math.log2(alignment), count > 0 ? relocations : 0, count);
      this.words(type | flags | (isCode && size > 0 ? SectionAttribute.SomeInstructions : 0), 0, 0, 0);
      relocations += count * BYTES.relocation;
    }
  }

  private words(...values: number[]): void {
    for (const value of values) this.out.u32(value);
  }

  private name(name: string): void {
    this.out.latin1(name.padEnd(BYTES.name, '\0'));
  }
}
