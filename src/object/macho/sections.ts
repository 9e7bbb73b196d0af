/** The Mach-O section for each kind of contents. A name is 'segment,section'. Linkers split sections at symbols, so none has an owner. */
import { CompileError } from '../../support/diagnostics.ts';
import { Section, SectionKind, type SectionRequest } from '../sections.ts';
import { MAX_SECTIONS, SectionAttribute, MachOSectionType as Type } from './constants.ts';

type Convention = readonly [name: string, type: Type, attributes?: SectionAttribute];

const READ_ONLY: Convention = ['__TEXT,__const', Type.Regular];
const BY_KIND: Readonly<Record<SectionKind, Convention>> = {
  [SectionKind.Text]: ['__TEXT,__text', Type.Regular, SectionAttribute.PureInstructions],
  [SectionKind.ReadOnly]: READ_ONLY,
  [SectionKind.MergeableConstants]: READ_ONLY,
  [SectionKind.MergeableStrings]: ['__TEXT,__cstring', Type.Strings],
  [SectionKind.Relocated]: ['__DATA,__const', Type.Regular],
  [SectionKind.Data]: ['__DATA,__data', Type.Regular],
  [SectionKind.ZeroFill]: ['__DATA,__bss', Type.ZeroFill],
  [SectionKind.ThreadData]: ['__DATA,__thread_data', Type.ThreadData],
  [SectionKind.ThreadZeroFill]: ['__DATA,__thread_bss', Type.ThreadZeroFill],
  [SectionKind.Constructors]: ['__DATA,__mod_init_func', Type.Initializers],
  [SectionKind.Destructors]: ['__DATA,__mod_term_func', Type.Terminators],
  [SectionKind.UnwindTable]: [
    '__TEXT,__eh_frame',
    Type.Coalesced,
    SectionAttribute.NoTableOfContents | SectionAttribute.StripStaticSymbols | SectionAttribute.LiveSupport,
  ],
  [SectionKind.ExceptionTable]: ['__TEXT,__gcc_except_tab', Type.Regular],
  [SectionKind.Debug]: ['__DWARF,__', Type.Regular, SectionAttribute.Debug],
};
const LITERALS: Readonly<Record<number, Convention>> = {
  4: ['__TEXT,__literal4', Type.Literals4],
  8: ['__TEXT,__literal8', Type.Literals8],
  16: ['__TEXT,__literal16', Type.Literals16],
};
const THREAD_VARIABLES: Convention = ['__DATA,__thread_vars', Type.ThreadVariables];
const COMPACT_UNWIND: Convention = ['__LD,__compact_unwind', Type.Regular, SectionAttribute.Debug];
/** Assemblers know these names, and give them their usual types. */
const STANDARD: readonly Convention[] = [
  ...Object.values(BY_KIND),
  ...Object.values(LITERALS),
  THREAD_VARIABLES,
  COMPACT_UNWIND,
  ['__DATA,__common', Type.ZeroFill],
];

const TYPES = new Map([
  ['regular', Type.Regular],
  ['zerofill', Type.ZeroFill],
  ['cstring_literals', Type.Strings],
  ['4byte_literals', Type.Literals4],
  ['8byte_literals', Type.Literals8],
  ['16byte_literals', Type.Literals16],
  ['literal_pointers', Type.LiteralPointers],
  ['mod_init_funcs', Type.Initializers],
  ['mod_term_funcs', Type.Terminators],
  ['coalesced', Type.Coalesced],
  ['interposing', Type.Interposing],
  ['thread_local_regular', Type.ThreadData],
  ['thread_local_zerofill', Type.ThreadZeroFill],
  ['thread_local_variables', Type.ThreadVariables],
]);
const ATTRIBUTES = new Map([
  ['pure_instructions', SectionAttribute.PureInstructions],
  ['no_toc', SectionAttribute.NoTableOfContents],
  ['strip_static_syms', SectionAttribute.StripStaticSymbols],
  ['no_dead_strip', SectionAttribute.NoDeadStrip],
  ['live_support', SectionAttribute.LiveSupport],
  ['debug', SectionAttribute.Debug],
]);

/** Linkers do not keep a greater alignment of a string that they merge. */
const MAX_STRING_ALIGNMENT = 16;
/** The sections that the file itself may yet need. */
const RESERVED_SECTIONS = 24;

export class MachOSections {
  readonly all: Section[] = [];
  private readonly byName = new Map<string, Section>();

  /** Throws a `CompileError` without a location if the request names a section that cannot be. */
  get({ kind, name, entrySize = 0, alignment = 1 }: SectionRequest): Section {
    const usual = BY_KIND[kind];
    if (kind === SectionKind.Debug) return this.intern([usual[0] + name, usual[1], usual[2]]);
    if (name !== undefined) return this.named(name, kind);
    if (kind === SectionKind.MergeableConstants) return this.intern(LITERALS[entrySize] ?? usual);
    return this.intern(kind === SectionKind.MergeableStrings && (entrySize > 1 || alignment > MAX_STRING_ALIGNMENT) ? READ_ONLY : usual);
  }

  threadVariables(): Section {
    return this.intern(THREAD_VARIABLES);
  }

  compactUnwind(): Section {
    return this.intern(COMPACT_UNWIND);
  }

  private named(specifier: string, kind: SectionKind): Section {
    if (kind === SectionKind.ThreadData || kind === SectionKind.ThreadZeroFill) {
      throw new CompileError('in Mach-O a thread-local variable cannot choose its section');
    }
    const [segment, section, typeName, attributeNames, ...rest] = specifier.split(',').map((part) => part.trim());
    const name = `${segment},${section}`;
    if (section === undefined || rest.length > 0 || !/^[A-Z_][\w.$]{0,15},[\w.$]{1,16}$/i.test(name)) {
      throw new CompileError(
        `Mach-O section '${specifier}' is not 'segment,section[,type[,attributes]]' with names of up to 16 letters, digits or '_'`,
      );
    }
    const type = typeName === undefined ? Type.Regular : lookUp(TYPES, typeName);
    let attributes = kind === SectionKind.Text ? SectionAttribute.PureInstructions : SectionAttribute.None;
    for (const attribute of attributeNames?.split('+') ?? []) attributes |= lookUp(ATTRIBUTES, attribute.trim());
    if (!this.byName.has(name) && this.all.length >= MAX_SECTIONS - RESERVED_SECTIONS) {
      throw new CompileError(`a Mach-O file cannot have more than ${MAX_SECTIONS - RESERVED_SECTIONS} named sections`);
    }
    const found = this.intern(STANDARD.find((usual) => usual[0] === name) ?? [name, type, attributes]);
    if ((type !== Type.Regular && type !== found.type) || attributes & ~found.flags) {
      throw new CompileError(`section '${name}' already has another type or other attributes`);
    }
    return found;
  }

  private intern([name, type, attributes = SectionAttribute.None]: Convention): Section {
    let section = this.byName.get(name);
    if (!section) {
      const isCode = (attributes & SectionAttribute.PureInstructions) !== 0;
      section = new Section(
        this.all.length,
        name,
        type,
        attributes,
        0,
        undefined,
        isCode,
        type === Type.ZeroFill || type === Type.ThreadZeroFill,
      );
      this.byName.set(name, section);
      this.all.push(section);
    }
    return section;
  }
}

function lookUp<Value>(values: ReadonlyMap<string, Value>, name: string): Value {
  const value = values.get(name);
  if (value === undefined) throw new CompileError(`unsupported type or attribute '${name}' of a Mach-O section`);
  return value;
}

/** What follows `.section`. */
export function sectionSpecifier({ name, type, flags }: Section): string {
  if (type === Type.Regular && flags === SectionAttribute.None) return name;
  const [typeName] = [...TYPES].find(([, value]) => value === type) ?? [];
  const attributes = [...ATTRIBUTES].flatMap(([attribute, bit]) => (flags & bit ? [attribute] : [])).join('+');
  return `${name},${typeName}${attributes && `,${attributes}`}`;
}
