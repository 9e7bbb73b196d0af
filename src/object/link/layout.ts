/**
 * Joins chunks into output sections, and sections into segments: read-only data, code, data that is read-only once relocated, and data.
 * The file has no gaps. Each segment starts on a new page of memory, at the same offset in that page as in the file.
 */
import { CompileError } from '../../support/diagnostics.ts';
import { alignTo } from '../../support/math.ts';
import { SectionFlag, SectionType, SegmentFlag, SegmentType } from '../elf/constants.ts';
import { type Chunk, OutputSection, WORD_BYTES } from './model.ts';
import { FRAME_INDEX, FRAMES } from './unwinding.ts';

export const HEADER_BYTES = 64;
export const SEGMENT_ENTRY_BYTES = 56;
const MAX_FILE_BYTES = 2 ** 31;
const MAX_ADDRESS = 2 ** 47;

export interface Segment {
  readonly type: SegmentType;
  readonly flags: number;
  readonly fileOffset: number;
  readonly address: number;
  fileSize: number;
  memorySize: number;
  readonly alignment: number;
}

/** The order of sections. */
const enum Rank {
  Interpreter,
  Note,
  ReadOnly,
  Code,
  WritableCode,
  ThreadData,
  ThreadZeros,
  Relocated,
  Data,
  Zeros,
  NotLoaded,
}

const STEM = /^\.(text|rodata|data\.rel\.ro|data|bss\.rel\.ro|bss|gcc_except_table|(?:init|fini|preinit)_array)(?=\.|$)/;
const RELOCATED = /^\.((data|bss)\.rel\.ro|got|dynamic|(init|fini|preinit)_array)$/;
const KEPT_FLAGS = SectionFlag.Alloc | SectionFlag.Write | SectionFlag.Execute | SectionFlag.Tls;
const SEGMENTS_BY_NAME: ReadonlyMap<string, SegmentType> = new Map([
  ['.interp', SegmentType.Interpreter],
  ['.dynamic', SegmentType.Dynamic],
  [FRAME_INDEX, SegmentType.FrameIndex],
]);

export function outputName({ name, type, flags }: Chunk): string {
  if (flags & SectionFlag.Tls) return type === SectionType.NoBits ? '.tbss' : '.tdata';
  return STEM.exec(name)?.[0] ?? name;
}

function rankOf({ name, type, flags }: OutputSection): Rank {
  if (!(flags & SectionFlag.Alloc)) return Rank.NotLoaded;
  if (flags & SectionFlag.Tls) return type === SectionType.NoBits ? Rank.ThreadZeros : Rank.ThreadData;
  if (flags & SectionFlag.Execute) return flags & SectionFlag.Write ? Rank.WritableCode : Rank.Code;
  if (!(flags & SectionFlag.Write)) return name === '.interp' ? Rank.Interpreter : type === SectionType.Note ? Rank.Note : Rank.ReadOnly;
  if (RELOCATED.test(name)) return Rank.Relocated;
  return type === SectionType.NoBits ? Rank.Zeros : Rank.Data;
}

/** The last rank of the segment that holds `rank`. */
function segmentOf(rank: Rank): Rank {
  if (rank <= Rank.ReadOnly) return Rank.ReadOnly;
  if (rank >= Rank.ThreadData && rank <= Rank.Relocated) return Rank.Relocated;
  return rank === Rank.Data ? Rank.Zeros : rank;
}

function permissions({ flags }: OutputSection): number {
  return SegmentFlag.Read | (flags & SectionFlag.Write ? SegmentFlag.Write : 0) | (flags & SectionFlag.Execute ? SegmentFlag.Execute : 0);
}

/** Constructors with a number in their section's name come first, in its order. */
function priority({ name }: Chunk): number {
  return Number(/\.(\d+)$/.exec(name)?.[1] ?? 2 ** 32);
}

export class Layout {
  readonly sections: OutputSection[];
  readonly segments: Segment[] = [];
  /** The initial image of the thread-local variables. */
  threadSegment: Segment | undefined;
  /** Where the contents end. */
  fileSize = 0;

  constructor(
    chunks: readonly Chunk[],
    readonly base: number,
    private readonly pageSize: number,
  ) {
    this.sections = gather(chunks).sort((a, b) => rankOf(a) - rankOf(b));
    this.sections.forEach((section, index) => {
      section.index = index + 1;
    });
    const loaded = this.sections.filter(({ flags }) => flags & SectionFlag.Alloc);
    const groups = new Map<Rank, OutputSection[]>([[Rank.ReadOnly, []]]);
    for (const section of loaded) {
      const key = segmentOf(rankOf(section));
      if (!groups.get(key)?.push(section)) groups.set(key, [section]);
    }
    const described = loaded.filter(({ name, type }) => type === SectionType.Note || SEGMENTS_BY_NAME.has(name));
    const threadSections = loaded.filter(({ flags }) => flags & SectionFlag.Tls);
    // Each thread's copy keeps the alignments only if the image starts at the largest.
    for (const { alignment } of threadSections) threadSections[0].alignment = Math.max(threadSections[0].alignment, alignment);
    const count = 2 + groups.size + described.length + Number(threadSections.length > 0) + Number(groups.has(Rank.Relocated));
    const tableSize = count * SEGMENT_ENTRY_BYTES;
    this.fileSize = HEADER_BYTES + tableSize;

    const loads = this.placeSegments(groups);
    const parts = described.map((section) => cover(SEGMENTS_BY_NAME.get(section.name) ?? SegmentType.Note, [section]));
    const none = { flags: SegmentFlag.Read, fileOffset: 0, address: 0, fileSize: 0, memorySize: 0, alignment: WORD_BYTES };
    const table = { fileOffset: HEADER_BYTES, address: base + HEADER_BYTES, fileSize: tableSize, memorySize: tableSize };
    this.segments.push({ ...none, ...table, type: SegmentType.ProgramHeaders });
    if (parts[0]?.type === SegmentType.Interpreter) this.segments.push(...parts.splice(0, 1));
    this.segments.push(...loads.values(), ...parts, { ...none, type: SegmentType.Stack, flags: SegmentFlag.Read | SegmentFlag.Write });
    if (threadSections.length > 0) {
      this.threadSegment = cover(SegmentType.Tls, threadSections);
      this.segments.push(this.threadSegment);
    }
    const relocated = loads.get(Rank.Relocated);
    if (relocated) this.segments.push({ ...relocated, type: SegmentType.ReadOnlyAfterRelocation, flags: SegmentFlag.Read, alignment: 1 });

    for (const section of this.sections.slice(loaded.length)) {
      section.fileOffset = alignTo(this.fileSize, section.alignment);
      this.fileSize = section.fileOffset + section.size;
    }
    if (this.fileSize >= MAX_FILE_BYTES) throw new CompileError('the output would be larger than 2 GiB');
  }

  section(name: string): OutputSection | undefined {
    return this.sections.find((section) => section.name === name);
  }

  private placeSegments(groups: ReadonlyMap<Rank, readonly OutputSection[]>): Map<Rank, Segment> {
    const loads = new Map<Rank, Segment>();
    let end = this.base;
    for (const [rank, sections] of groups) {
      const alignment = sections.reduce((most, section) => Math.max(most, section.alignment), this.pageSize);
      const isFirst = rank === Rank.ReadOnly;
      const fileOffset = isFirst ? 0 : alignTo(this.fileSize, sections[0].alignment);
      const address = isFirst ? end : alignTo(end, alignment) + (fileOffset % alignment);
      if (!isFirst) this.fileSize = fileOffset;
      end = address + this.fileSize - fileOffset;
      for (const section of sections) {
        const own = rankOf(section);
        section.address = alignTo(end, section.alignment);
        section.fileOffset = fileOffset + section.address - address;
        // Only each thread's copy has these zeros.
        if (own === Rank.ThreadZeros) continue;
        end = section.address + section.size;
        if (own === Rank.Zeros) continue;
        this.fileSize = section.fileOffset + section.size;
        if (section.type === SectionType.NoBits) section.type = SectionType.ProgramBits;
      }
      // The loader protects only whole pages.
      if (rank === Rank.Relocated) end = alignTo(end, this.pageSize);
      if (end > MAX_ADDRESS) throw new CompileError('the program is larger than the address space');
      const flags = isFirst ? SegmentFlag.Read : permissions(sections[0]);
      const sizes = { fileSize: this.fileSize - fileOffset, memorySize: end - address };
      loads.set(rank, { type: SegmentType.Load, flags, fileOffset, address, alignment, ...sizes });
    }
    return loads;
  }
}

function gather(chunks: readonly Chunk[]): OutputSection[] {
  const sections = new Map<string, OutputSection>();
  for (const chunk of chunks) {
    const name = outputName(chunk);
    const flags = chunk.flags & KEPT_FLAGS;
    // Code must not become writable because data shares its section's name.
    const key = `${flags & SectionFlag.Execute ? flags : flags & ~SectionFlag.Write} ${name}`;
    const section = sections.get(key) ?? new OutputSection(name, chunk.type, flags);
    sections.set(key, section);
    if (section.type !== chunk.type || name === FRAMES) section.type = SectionType.ProgramBits;
    section.flags |= flags;
    section.chunks.push(chunk);
    chunk.output = section;
  }
  for (const section of sections.values()) {
    if (section.name.endsWith('_array')) section.chunks.sort((a, b) => priority(a) - priority(b));
    for (const chunk of section.chunks) {
      chunk.offset = alignTo(section.size, chunk.alignment);
      section.size = chunk.offset + chunk.size;
      section.alignment = Math.max(section.alignment, chunk.alignment);
    }
  }
  return [...sections.values()];
}

function cover(type: SegmentType, sections: readonly OutputSection[]): Segment {
  const { fileOffset, address, alignment } = sections[0];
  const sizeTo = (last: OutputSection | undefined): number => (last ? last.address + last.size - address : 0);
  const fileSize = sizeTo(sections.filter((section) => section.type !== SectionType.NoBits).at(-1));
  const flags = type === SegmentType.Dynamic ? permissions(sections[0]) : SegmentFlag.Read;
  return { type, flags, fileOffset, address, alignment, fileSize, memorySize: sizeTo(sections.at(-1)) };
}
