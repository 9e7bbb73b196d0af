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

const STARTUP_CODE = ['.init', '.fini'].map((name): Convention => [name, SectionType.ProgramBits, BY_KIND[SectionKind.Text][2]]);
const STACK_NOTE = '.note.GNU-stack';

/** An assembler has these before it reads a line, so a namesake with other flags must be marked as distinct. */
const PREDEFINED = [SectionKind.Text, SectionKind.ReadOnly, SectionKind.Data, SectionKind.ZeroFill].map((kind) => BY_KIND[kind]);

/** A section as assembly text names it. */
export interface SectionDeclaration {
  readonly name: string;
  readonly type?: number;
  readonly flags?: number;
  readonly entrySize?: number;
  readonly group?: SectionGroup;
  /** Tells it from others of its name. */
  readonly unique?: number;
}

export class ElfSections {
  readonly all: Section[] = [];
  private readonly byGroup = new Map<string | undefined, Map<string, Section[]>>();
  /** Compiled code and its assembly may each have an object for one group. */
  private readonly groups = new Map<string, SectionGroup>();
  private readonly numbered = new Map<string, Section>();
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

  /** What the declaration leaves out follows from an earlier section of that name, or from the name. Undefined if the two disagree. */
  declare(declaration: SectionDeclaration): Section | undefined {
    const { name, group, entrySize = 0, unique } = declaration;
    const implied = [...BY_NAME, BY_KIND[SectionKind.ReadOnly], ...STARTUP_CODE].find(
      ([stem]) => name === stem || name.startsWith(`${stem}.`),
    );
    const type = name === '.eh_frame' ? this.unwindSectionType : (declaration.type ?? implied?.[1] ?? SectionType.ProgramBits);
    const flags = (declaration.flags ?? 0) | (implied?.[2] ?? 0) | (group ? SectionFlag.Group : 0);
    const key = unique === undefined ? '' : JSON.stringify([name, group?.signature, unique]);
    const earlier = unique === undefined ? this.byGroup.get(group?.signature)?.get(name)?.[0] : this.numbered.get(key);
    if (earlier) {
      const agrees =
        earlier.flags === flags && earlier.entrySize === entrySize && (declaration.type === undefined || earlier.type === type);
      return agrees || declaration.flags === undefined ? earlier : undefined;
    }
    if (unique === undefined) return this.intern(name, name === STACK_NOTE ? SectionType.ProgramBits : type, flags, entrySize, group);
    const section = this.create(name, type, flags, entrySize, group);
    this.numbered.set(key, section);
    return section;
  }

  /** Its presence tells the linker that the stack need not be executable. */
  stackNote(): Section {
    return this.intern(STACK_NOTE, SectionType.ProgramBits, SectionFlag.None, 0, undefined);
  }

  private intern(name: string, type: number, flags: number, entrySize: number, group: SectionGroup | undefined, link?: Section): Section {
    const byName = this.byGroup.get(group?.signature) ?? new Map<string, Section[]>();
    if (byName.size === 0) this.byGroup.set(group?.signature, byName);
    const namesakes = byName.get(name);
    const known = namesakes?.find(
      (other) => other.type === type && other.flags === flags && other.entrySize === entrySize && other.link === link,
    );
    if (known) return known;
    const section = this.create(name, type, flags, entrySize, group);
    if (namesakes || (!group && PREDEFINED.some((usual) => usual[0] === name && usual[2] !== flags))) section.uniqueId = ++this.uniqueIds;
    section.link = link;
    byName.set(name, namesakes ? [...namesakes, section] : [section]);
    return section;
  }

  private create(name: string, type: number, flags: number, entrySize: number, group: SectionGroup | undefined): Section {
    if (group && !this.groups.has(group.signature)) this.groups.set(group.signature, group);
    const shared = group && this.groups.get(group.signature);
    const isCode = (flags & SectionFlag.Execute) !== 0;
    const section = new Section(this.all.length, name, type, flags, entrySize, shared, isCode, type === SectionType.NoBits);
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
