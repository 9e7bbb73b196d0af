/** The ELF section for each kind of contents, by the names that linker scripts expect. */
import { DEFAULT_PRIORITY, Section, type SectionGroup, SectionKind, type SectionRequest } from '../sections.ts';
import { SectionFlag, SectionType } from './constants.ts';

type Convention = readonly [name: string, type: SectionType, flags: SectionFlag];

const WRITABLE = SectionFlag.Alloc | SectionFlag.Write;

const BY_KIND: Readonly<Record<SectionKind, Convention>> = {
  [SectionKind.Text]: ['.text', SectionType.ProgramBits, SectionFlag.Alloc | SectionFlag.Execute],
  [SectionKind.ReadOnly]: ['.rodata', SectionType.ProgramBits, SectionFlag.Alloc],
  [SectionKind.MergeableConstants]: ['.rodata.cst', SectionType.ProgramBits, SectionFlag.Alloc | SectionFlag.Merge],
  [SectionKind.MergeableStrings]: ['.rodata.str', SectionType.ProgramBits, SectionFlag.Alloc | SectionFlag.Merge | SectionFlag.Strings],
  [SectionKind.Relocated]: ['.data.rel.ro', SectionType.ProgramBits, WRITABLE],
  [SectionKind.Data]: ['.data', SectionType.ProgramBits, WRITABLE],
  [SectionKind.ZeroFill]: ['.bss', SectionType.NoBits, WRITABLE],
  [SectionKind.ThreadData]: ['.tdata', SectionType.ProgramBits, WRITABLE | SectionFlag.Tls],
  [SectionKind.ThreadZeroFill]: ['.tbss', SectionType.NoBits, WRITABLE | SectionFlag.Tls],
  [SectionKind.Constructors]: ['.init_array', SectionType.InitArray, WRITABLE],
  [SectionKind.Destructors]: ['.fini_array', SectionType.FiniArray, WRITABLE],
  [SectionKind.UnwindTable]: ['.eh_frame', SectionType.ProgramBits, SectionFlag.Alloc],
  [SectionKind.ExceptionTable]: ['.gcc_except_table', SectionType.ProgramBits, SectionFlag.Alloc],
  [SectionKind.Debug]: ['.', SectionType.ProgramBits, SectionFlag.None],
};

/** Assemblers give a section with one of these names, alone or before a dot, this type and at least these flags. */
const BY_NAME: readonly Convention[] = [
  ...Object.values(BY_KIND).filter(([, , flags]) => flags & (SectionFlag.Write | SectionFlag.Execute)),
  ['.preinit_array', SectionType.PreinitArray, WRITABLE],
  ['.note', SectionType.Note, SectionFlag.None],
];

/** An assembler has these before it reads a line, so a namesake with other flags must be marked as distinct. */
const PREDEFINED = [SectionKind.Text, SectionKind.ReadOnly, SectionKind.Data, SectionKind.ZeroFill].map((kind) => BY_KIND[kind]);

export class ElfSections {
  readonly all: Section[] = [];
  private readonly byGroup = new Map<SectionGroup | undefined, Map<string, Section[]>>();
  private uniqueIds = 0;

  constructor(private readonly unwindSectionType: number) {}

  get(request: SectionRequest): Section {
    const { kind, name, group, own, entrySize = 0 } = request;
    if (own && name) return this.intern(name, own.type, own.flags | (group ? SectionFlag.Group : 0), 0, group, own.link);
    const type = BY_KIND[kind][1];
    let flags = BY_KIND[kind][2];
    if (group) flags |= SectionFlag.Group;
    if (request.retain) flags |= SectionFlag.Retain;
    if (name === undefined || kind === SectionKind.Debug) {
      return this.intern(standardName(request), kind === SectionKind.UnwindTable ? this.unwindSectionType : type, flags, entrySize, group);
    }
    const implied = BY_NAME.find(([stem]) => name === stem || name.startsWith(`${stem}.`));
    return this.intern(name, implied?.[1] ?? SectionType.ProgramBits, flags | (implied?.[2] ?? 0), entrySize, group);
  }

  /** Its presence tells the linker that the stack need not be executable. */
  stackNote(): Section {
    return this.intern('.note.GNU-stack', SectionType.ProgramBits, SectionFlag.None, 0, undefined);
  }

  private intern(name: string, type: number, flags: number, entrySize: number, group: SectionGroup | undefined, link?: Section): Section {
    const byName = this.byGroup.get(group) ?? new Map<string, Section[]>();
    if (byName.size === 0) this.byGroup.set(group, byName);
    const namesakes = byName.get(name);
    const known = namesakes?.find(
      (other) => other.type === type && other.flags === flags && other.entrySize === entrySize && other.link === link,
    );
    if (known) return known;
    const section = new Section(
      this.all.length,
      name,
      type,
      flags,
      entrySize,
      group,
      (flags & SectionFlag.Execute) !== 0,
      type === SectionType.NoBits,
    );
    if (namesakes || (!group && PREDEFINED.some((usual) => usual[0] === name && usual[2] !== flags))) section.uniqueId = ++this.uniqueIds;
    section.link = link;
    byName.set(name, namesakes ? [...namesakes, section] : [section]);
    this.all.push(section);
    return section;
  }
}

function standardName({ kind, name, owner, category, entrySize, alignment, priority = DEFAULT_PRIORITY }: SectionRequest): string {
  let stem = BY_KIND[kind][0];
  if (kind === SectionKind.Debug) stem += name;
  else if (kind === SectionKind.MergeableConstants) stem += entrySize;
  else if (kind === SectionKind.MergeableStrings) stem += `${entrySize}.${alignment}`;
  if (priority !== DEFAULT_PRIORITY) stem += `.${priority}`;
  // The last dot keeps a category apart from the section of a function with that name.
  if (category) return `${stem}.${category}.${owner ?? ''}`;
  return owner === undefined ? stem : `${stem}.${owner}`;
}
