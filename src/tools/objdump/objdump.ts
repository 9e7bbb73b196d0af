/**
 * Lists the code and the relocations of ELF files, as llvm-objdump does. Labels cut a section into runs, and each run is decoded from
 * its own start, so that data in one cannot put the next out of step.
 */
import { Decoded, type Disassembler } from '../../mc/assembler/disassembly.ts';
import { CHUNK_BYTES } from '../../mc/assembler/text-writer.ts';
import { ElfSymbolType, SectionFlag } from '../../object/elf/constants.ts';
import { ElfFile, type ElfSection } from '../../object/elf/reader.ts';
import { archiveMembers, isArchive } from '../../object/link/libraries.ts';
import { toByteString } from '../../support/byte-strings.ts';
import type { Source } from '../../support/diagnostics.ts';
import { findDisassembler } from '../../targets/assemblers.ts';
import { countUpTo, type Label, Labels, printable } from './labels.ts';
import { LineWriter } from './lines.ts';
import { Columns, type Machine, machineOf } from './machines.ts';
import { relocationsBySection, type ShownRelocation } from './relocations.ts';

export interface ObjdumpOptions {
  /** Which sections to disassemble. */
  readonly disassemble: 'none' | 'code' | 'all';
  /** Among the instructions, or as tables if nothing is disassembled. */
  readonly relocations?: boolean;
  /** If any are named, only these are listed. */
  readonly sections?: readonly string[];
  readonly symbols?: readonly string[];
  readonly startAddress?: number;
  readonly stopAddress?: number;
  readonly showZeros?: boolean;
  readonly hideBytes?: boolean;
  readonly hideAddresses?: boolean;
  readonly intelSyntax?: boolean;
  /** These replace or add to what the file says. */
  readonly triple?: string;
  readonly cpu?: string;
  readonly features?: string;
}

const FEWEST_SKIPPED_ZEROS = 8;

/** Hands the text to `write` in pieces, each valid only during the call. Gives warnings. */
export function objdump(source: Source, options: ObjdumpOptions, write: (bytes: Uint8Array) => void): string[] {
  const unseen = { sections: new Set(options.sections?.map(toByteString)), symbols: new Set(options.symbols?.map(toByteString)) };
  const wanted = { sections: new Set(unseen.sections), symbols: new Set(unseen.symbols) };
  const disassemblers = new Map<string, Disassembler>();
  for (const file of isArchive(source.bytes) ? archiveMembers(source) : [new ElfFile(source)]) {
    const machine = machineOf(file);
    let disassembler: Disassembler | undefined;
    if (options.disassemble !== 'none') {
      const [triple, cpu] = [options.triple ?? machine.triple, options.cpu ?? machine.cpu?.(file) ?? ''];
      const features = options.features ?? '';
      disassembler = disassemblers.get(`${triple} ${cpu}`) ?? findDisassembler(triple, cpu, features, options.intelSyntax ? 1 : 0);
      disassemblers.set(`${triple} ${cpu}`, disassembler);
    }
    new Lister(file, machine, options, { wanted, unseen }, write, disassembler?.commentMarker ?? '').list(disassembler);
  }
  return [
    ...[...unseen.sections].map((name) => `'${source.name}' has no section '${name}'`),
    ...[...unseen.symbols].map((name) => `'${source.name}' has no symbol '${name}' to disassemble`),
  ];
}

interface Names {
  readonly sections: Set<string>;
  readonly symbols: Set<string>;
}

class Lister {
  private readonly lines: LineWriter;
  private readonly labels: Labels;
  /** Those of the current section in order, and the first that is not yet shown. */
  private relocations: readonly ShownRelocation[] = [];
  private nextRelocation = 0;

  constructor(
    private readonly file: ElfFile,
    private readonly machine: Machine,
    private readonly options: ObjdumpOptions,
    private readonly names: { readonly wanted: Names; readonly unseen: Names },
    private readonly write: (bytes: Uint8Array) => void,
    commentMarker: string,
  ) {
    const { columns } = machine;
    const { wordBytes } = file;
    this.lines = new LineWriter({
      columns,
      commentMarker,
      wordBytes,
      showsBytes: !options.hideBytes,
      showsAddresses: !options.hideAddresses,
    });
    this.labels = new Labels(file, machine);
  }

  list(disassembler: Disassembler | undefined): void {
    const { file, machine, options, lines } = this;
    const { wanted, unseen } = this.names;
    const relocations = options.relocations ? relocationsBySection(file) : new Map<ElfSection, ShownRelocation[]>();
    lines.endLine();
    lines.line(`${printable(toByteString(file.source.name))}:\tfile format elf${8 * file.wordBytes}-${machine.format}`);
    for (const section of file.sections) {
      if (wanted.sections.size > 0 && !wanted.sections.has(section.name)) continue;
      unseen.sections.delete(section.name);
      const own = relocations.get(section);
      if (!disassembler) {
        if (own) this.relocationTable(section, own);
      } else if (
        section.bytes.length > 0 &&
        (section.flags & SectionFlag.Execute || options.disassemble === 'all' || wanted.sections.size > 0)
      ) {
        this.relocations = own?.sort((a, b) => a.address - b.address) ?? [];
        this.section(section, disassembler);
      }
    }
    lines.flush(this.write);
  }

  private relocationTable(section: ElfSection, relocations: readonly ShownRelocation[]): void {
    const { lines } = this;
    lines.endLine();
    lines.line(`RELOCATION RECORDS FOR [${printable(section.name)}]:`);
    lines.line(`${'OFFSET'.padEnd(2 * this.file.wordBytes)} ${'TYPE'.padEnd(24)} VALUE`);
    for (const { address, type, value } of relocations) lines.line(`${lines.wideAddress(address)} ${type.padEnd(24)} ${value}`);
  }

  private section(section: ElfSection, disassembler: Disassembler): void {
    const { lines, options } = this;
    const { wanted, unseen } = this.names;
    const labels = this.labels.of(section);
    const limit = Math.min(section.address + section.bytes.length, options.stopAddress ?? Number.POSITIVE_INFINITY);
    let hasTitle = false;
    for (let first = 0, next = 0; first < labels.length; first = next) {
      const { address } = labels[first];
      next = countUpTo(labels, address);
      const here = labels.slice(first, next);
      const shown: Label[] = wanted.symbols.size > 0 ? here.filter(({ name }) => wanted.symbols.has(name)) : here.slice(-1);
      const start = Math.max(address, options.startAddress ?? address);
      const end = Math.min(labels[next]?.address ?? limit, limit);
      if (address < section.address || start >= end || shown.length === 0) continue;
      if (!hasTitle) {
        lines.endLine();
        lines.line(`Disassembly of section ${printable(section.name)}:`);
        hasTitle = true;
      }
      lines.endLine();
      for (const { name } of shown) {
        lines.label(address, name);
        unseen.symbols.delete(name);
      }
      const isData =
        section.flags & SectionFlag.Execute && options.disassemble !== 'all' && shown.every(({ type }) => type === ElfSymbolType.Object);
      if (isData) lines.dump(start, section.bytes.subarray(start - section.address, end - section.address));
      else this.run(section, start - section.address, end - section.address, disassembler);
    }
  }

  private run(section: ElfSection, start: number, end: number, disassembler: Disassembler): void {
    const { lines, relocations, labels } = this;
    const { bytes, address: base } = section;
    const mappings = labels.mappings[section.index];
    const skipsZeros = !this.options.showZeros;
    let nextMapping = countUpTo(mappings, base + start);
    this.nextRelocation = countUpTo(relocations, base + start - 1);
    for (let at = start; at < end; ) {
      const address = base + at;
      while (nextMapping < mappings.length && mappings[nextMapping].address <= address) nextMapping++;
      const letter = nextMapping === 0 ? '' : mappings[nextMapping - 1].letter;
      const zeros = bytes[at] === 0 && skipsZeros && letter !== 'd' ? this.zerosToSkip(section, at, end) : 0;
      if (zeros > 0) {
        lines.line('\t\t...');
        at += zeros;
      } else if (letter === 'd')
        at += lines.datum(address, bytes, at, Math.min(end, (mappings[nextMapping]?.address ?? Number.POSITIVE_INFINITY) - base));
      else if (letter === 't') {
        const decoded = thumb(bytes, at);
        lines.instruction(address, bytes, at, decoded, undefined, 2);
        at += decoded.size;
      } else at += lines.repeat(address, bytes, at) || this.instruction(section, at, disassembler);
      while (this.nextRelocation < relocations.length && relocations[this.nextRelocation].address < base + at)
        lines.relocation(relocations[this.nextRelocation++]);
      if (lines.out.length > CHUNK_BYTES) lines.flush(this.write);
    }
  }

  /** Gives its size. */
  private instruction(section: ElfSection, at: number, disassembler: Disassembler): number {
    const { lines } = this;
    const { bytes } = section;
    const address = section.address + at;
    const start = lines.out.length;
    const known = disassembler.decode(bytes, at, address);
    const decoded = known ?? this.unknown(bytes, at, disassembler);
    const { size, target } = decoded;
    const place = target === undefined ? undefined : this.labels.nearest(target, section);
    lines.instruction(address, bytes, at, decoded, place, this.machine.columns === Columns.Bytes ? 1 : 4);
    if (known && target === undefined) lines.remember(address, bytes, at, size, start);
    return size;
  }

  /** Whole words, since an instruction may start with a zero, and none that a relocation patches. */
  private zerosToSkip({ bytes, address }: ElfSection, at: number, end: number): number {
    const limit = Math.min(end, (this.relocations[this.nextRelocation]?.address ?? Number.POSITIVE_INFINITY) - address);
    let count = 0;
    while (at + count < limit && bytes[at + count] === 0) count++;
    return count < FEWEST_SKIPPED_ZEROS ? 0 : count & ~3;
  }

  private unknown(bytes: Uint8Array, at: number, { unitBytes = 1 }: Disassembler): Decoded {
    const size = Math.min(unitBytes, bytes.length - at);
    if (this.machine.columns !== Columns.Comment) return new Decoded(size, ['<unknown>']);
    const digits = Array.from(bytes.subarray(at, at + size), (byte) => byte.toString(16).padStart(2, '0'));
    return new Decoded(size, size === 4 ? ['.long 0x', ...digits.reverse()] : ['.byte 0x', digits.join(', 0x')]);
  }
}

/** Thumb is not described, but the top five bits give an instruction's length. */
function thumb(bytes: Uint8Array, at: number): Decoded {
  return new Decoded(Math.min(bytes[at + 1] >= 0xe8 ? 4 : 2, bytes.length - at), ['<unknown>']);
}
