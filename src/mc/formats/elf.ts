/** ELF as a streamer sees it: its directives, and the way from symbols and fixups to its tables. */
import {
  ElfBinding,
  ElfSymbolType,
  ElfVisibility,
  OS_ABI_GNU,
  SectionFlag,
  SectionIndex,
  SectionType,
} from '../../object/elf/constants.ts';
import { ElfSections, type SectionDeclaration } from '../../object/elf/sections.ts';
import { ElfWriter } from '../../object/elf/writer.ts';
import { PointerEncoding } from '../../object/frames.ts';
import { type Section, type SectionGroup, SectionKind, type SectionRequest } from '../../object/sections.ts';
import { FixupKind, type McBackend, NO_RELOCATION } from '../backend.ts';
import { type Fixups, NO_SYMBOL, relativeKind } from '../fixups.ts';
import type { Assembly, Frame, ObjectFormat } from '../format.ts';
import { PLAIN } from '../inst.ts';
import { quoteName, quoteString } from '../quoting.ts';
import { InexpressibleError } from '../streamer.ts';
import { Binding, type McSymbol, type SymbolId, SymbolKind, type SymbolTable } from '../symbols.ts';
import { EhFrame } from './eh-frame.ts';

/** By `Binding`, `Visibility` and `SymbolKind`. */
const BINDINGS = [ElfBinding.Local, ElfBinding.Global, ElfBinding.Weak];
const VISIBILITIES = [ElfVisibility.Default, ElfVisibility.Hidden, ElfVisibility.Protected];
const VISIBILITY_DIRECTIVES = ['', '.hidden', '.protected'];
const TYPES = [ElfSymbolType.None, ElfSymbolType.Function, ElfSymbolType.Object, ElfSymbolType.Tls, ElfSymbolType.IndirectFunction];
export const TYPE_NAMES = ['', 'function', 'object', 'tls_object', 'gnu_indirect_function'];

export const FLAG_LETTERS: readonly (readonly [SectionFlag, string])[] = [
  [SectionFlag.Alloc, 'a'],
  [SectionFlag.Exclude, 'e'],
  [SectionFlag.Write, 'w'],
  [SectionFlag.Execute, 'x'],
  [SectionFlag.Merge, 'M'],
  [SectionFlag.Strings, 'S'],
  [SectionFlag.Tls, 'T'],
  [SectionFlag.Group, 'G'],
  [SectionFlag.Retain, 'R'],
];
export const SECTION_TYPE_NAMES: Readonly<Record<number, string>> = {
  [SectionType.ProgramBits]: 'progbits',
  [SectionType.Note]: 'note',
  [SectionType.NoBits]: 'nobits',
  [SectionType.InitArray]: 'init_array',
  [SectionType.FiniArray]: 'fini_array',
  [SectionType.PreinitArray]: 'preinit_array',
};

/** Stands in a table of symbol indexes for one that is needed and not yet known. */
const NEEDED = -1;

export class ElfFormat implements ObjectFormat {
  readonly sections: readonly Section[];
  readonly tableEncoding = PointerEncoding.Relative;
  readonly maxCommonAlignment = Number.POSITIVE_INFINITY;
  private readonly table: ElfSections;
  private frames: EhFrame | undefined = undefined;

  constructor(
    private readonly symbols: SymbolTable,
    private readonly backend: McBackend,
    /** '' if unknown. */
    public sourceName: string,
  ) {
    this.table = new ElfSections(backend.elf.unwindSectionType);
    this.sections = this.table.all;
  }

  section(request: SectionRequest): Section {
    return this.table.get(request);
  }

  /** Undefined if it contradicts an earlier section. */
  declareSection(declaration: SectionDeclaration): Section | undefined {
    return this.table.declare(declaration);
  }

  firstLines(): string {
    return this.sourceName === '' ? '' : `\t.file\t${quoteString(this.sourceName)}\n`;
  }

  lastLines(): string {
    return this.sectionLines(this.table.stackNote());
  }

  sectionLines({ name, type, flags, entrySize, group, uniqueId }: Section): string {
    if (!group && uniqueId === 0 && (name === '.text' || name === '.data' || name === '.bss')) return `\t${name}\n`;
    const letters = FLAG_LETTERS.map(([flag, letter]) => (flags & flag ? letter : '')).join('');
    let line = `\t.section\t${quoteName(name)},"${letters}",${this.backend.dialect.typePrefix}${SECTION_TYPE_NAMES[type]}`;
    if (flags & SectionFlag.Merge) line += `,${entrySize}`;
    if (group) line += `,${quoteName(group.signature)}${group.deduplicate ? ',comdat' : ''}`;
    return uniqueId === 0 ? `${line}\n` : `${line},unique,${uniqueId}\n`;
  }

  symbolLines(symbol: McSymbol, name: string): string {
    const { binding, visibility, kind, isDefinition } = symbol;
    if (symbol.temporary && kind !== SymbolKind.IndirectFunction) return '';
    let lines = binding === Binding.Weak ? `\t.weak\t${name}\n` : binding === Binding.Global && isDefinition ? `\t.globl\t${name}\n` : '';
    if (VISIBILITY_DIRECTIVES[visibility]) lines += `\t${VISIBILITY_DIRECTIVES[visibility]}\t${name}\n`;
    return isDefinition && TYPE_NAMES[kind] ? `${lines}\t.type\t${name},${this.backend.dialect.typePrefix}${TYPE_NAMES[kind]}\n` : lines;
  }

  sizeLines(name: string, size: string): string {
    return `\t.size\t${name}, ${size}\n`;
  }

  commonLines(symbol: McSymbol, name: string, size: number, alignment: number): string {
    return `${this.symbolLines(symbol, name)}\t.comm\t${name},${size},${alignment}\n`;
  }

  addFrame(frame: Frame, fixups: Fixups): void {
    this.frames ??= new EhFrame(this.section({ kind: SectionKind.UnwindTable }), this.backend.frames, 4, PLAIN);
    this.frames.add(frame, fixups);
  }

  write({ fixups, commons }: Assembly): Uint8Array {
    for (let fixup = 0; fixup < fixups.length; fixup++) this.resolve(fixups, fixup);
    this.table.stackNote();
    const { sections } = this;
    const { all } = this.symbols;
    const { elf, pointerBytes } = this.backend;
    const extended =
      sections.some(({ flags }) => flags & SectionFlag.Retain) ||
      all.some(({ kind, isUnique }) => kind === SymbolKind.IndirectFunction || isUnique);
    const { machine, flags, abiVersion, explicitAddends } = elf;
    const osAbi = elf.osAbi || (extended ? OS_ABI_GNU : 0);
    const writer = new ElfWriter({ wordBytes: pointerBytes, machine, flags, osAbi, abiVersion, explicitAddends }, sections);

    // Sections' own symbols are numbered after the others.
    const indexes = new Int32Array(all.length + sections.length);
    const relocationCounts = new Int32Array(sections.length);
    this.chooseSymbols(fixups, indexes, relocationCounts);
    for (const symbol of all)
      if (!symbol.temporary && (symbol.section || symbol.isListed || commons.has(symbol))) indexes[symbol.id] = NEEDED;

    const addLocal = (name: string, type: ElfSymbolType, place: Section | SectionIndex.Absolute): number =>
      writer.addSymbol(name, ElfBinding.Local, type, ElfVisibility.Default, place, 0, 0);
    if (this.sourceName !== '') addLocal(this.sourceName, ElfSymbolType.File, SectionIndex.Absolute);
    const signatures = new Map<SectionGroup, number>();
    const namedGroups = new Map<SectionGroup, McSymbol>();
    for (const section of sections) {
      if (indexes[all.length + section.id] === NEEDED) indexes[all.length + section.id] = addLocal('', ElfSymbolType.Section, section);
      const { group } = section;
      if (!group || signatures.has(group)) continue;
      const symbol = this.symbols.find(group.signature);
      if (symbol && indexes[symbol.id] === NEEDED) namedGroups.set(group, symbol);
      else signatures.set(group, addLocal(group.signature, ElfSymbolType.None, section));
    }
    this.addSymbols(writer, indexes, commons, true);
    this.addSymbols(writer, indexes, commons, false);
    for (const [group, symbol] of namedGroups) signatures.set(group, indexes[symbol.id]);
    writer.layOut(relocationCounts, signatures);
    this.addRelocations(writer, fixups, indexes);
    return writer.finish();
  }

  /** Fills the field if no linker can change its value, and otherwise leaves it as a plain reference to one symbol. */
  private resolve(fixups: Fixups, fixup: number): void {
    const { backend } = this;
    if (fixups.kind(fixup) === FixupKind.Named) return;
    const symbol = this.symbols.at(fixups.symbol(fixup));
    const section = this.sections[fixups.section(fixup)];
    const offset = fixups.offset(fixup);
    if (fixups.base(fixup) !== NO_SYMBOL) {
      const base = this.symbols.at(fixups.base(fixup));
      if (base.section && base.section === symbol.section && isFixed(symbol) && isFixed(base)) {
        fixups.fill(fixup, section, symbol.offset - base.offset, backend);
        return;
      }
      if (base.section !== section)
        throw new InexpressibleError(`cannot subtract '${base.name}', which is in another section`, section, offset);
      fixups.setKind(fixup, relativeKind(fixups.kind(fixup)));
      fixups.addToAddend(fixup, offset - base.offset);
    }
    if (symbol.section !== section || symbol.binding !== Binding.Local || !isFixed(symbol)) return;
    const kind = fixups.kind(fixup);
    const variant = fixups.variant(fixup);
    const isShared = kind < FixupKind.FirstTarget && variant === PLAIN;
    if (isShared ? kind >= FixupKind.Relative8 : backend.isDistance(kind, variant))
      fixups.fill(fixup, section, symbol.offset - offset, backend);
  }

  /** Makes references to local symbols refer to their sections where that means the same, and marks what relocations need. */
  private chooseSymbols(fixups: Fixups, indexes: Int32Array, relocationCounts: Int32Array): void {
    const { all } = this.symbols;
    const { explicitAddends } = this.backend.elf;
    for (let fixup = 0; fixup < fixups.length; fixup++) {
      let id = fixups.symbol(fixup);
      if (id === NO_SYMBOL) continue;
      const { binding, section, kind, offset } = all[id];
      if (binding === Binding.Local && section && kind !== SymbolKind.IndirectFunction && kind !== SymbolKind.ThreadLocal) {
        // In a section that the linker merges, the offset says which entry is meant, so it must not include an addend.
        const isAmbiguous = (section.flags & SectionFlag.Merge) !== 0 && fixups.addendLow(fixup) !== 0;
        const hasRoom = explicitAddends || fixups.kind(fixup) < FixupKind.FirstTarget;
        if (fixups.variant(fixup) === PLAIN && hasRoom && !isAmbiguous && fixups.kind(fixup) !== FixupKind.Named) {
          id = (all.length + section.id) as SymbolId;
          fixups.setSymbol(fixup, id);
          fixups.addToAddend(fixup, offset);
        }
      }
      indexes[id] = NEEDED;
      relocationCounts[fixups.section(fixup)]++;
    }
  }

  private addSymbols(writer: ElfWriter, indexes: Int32Array, commons: ReadonlyMap<McSymbol, number>, locals: boolean): void {
    const { all } = this.symbols;
    for (let id = 0; id < all.length; id++) {
      const symbol = all[id];
      if (indexes[id] !== NEEDED || (symbol.binding === Binding.Local) !== locals) continue;
      const { name, section, kind } = symbol;
      const isNumber = symbol.isListed && symbol.isDefinition;
      if (locals && !section && !isNumber) throw new Error(`local symbol '${name}' is used but not defined`);
      const commonAlignment = section ? undefined : commons.get(symbol);
      const place = section ?? (commonAlignment ? SectionIndex.Common : isNumber ? SectionIndex.Absolute : SectionIndex.Undefined);
      const type = place !== SectionIndex.Undefined || kind === SymbolKind.ThreadLocal ? TYPES[kind] : ElfSymbolType.None;
      const value = commonAlignment ?? symbol.offset;
      const binding = symbol.isUnique && !locals ? ElfBinding.Unique : BINDINGS[symbol.binding];
      indexes[id] = writer.addSymbol(name, binding, type, VISIBILITIES[symbol.visibility], place, value, symbol.size);
    }
  }

  private addRelocations(writer: ElfWriter, fixups: Fixups, indexes: Int32Array): void {
    const { backend } = this;
    for (let fixup = 0; fixup < fixups.length; fixup++) {
      const id = fixups.symbol(fixup);
      if (id === NO_SYMBOL) continue;
      const section = this.sections[fixups.section(fixup)];
      const offset = fixups.offset(fixup);
      const isNamed = fixups.kind(fixup) === FixupKind.Named;
      const type = isNamed ? fixups.variant(fixup) : backend.elf.relocationType(fixups.kind(fixup), fixups.variant(fixup));
      if (
        type === NO_RELOCATION ||
        !(backend.elf.explicitAddends || isNamed || fixups.storeAddend(fixup, section.contents.buffer, backend))
      ) {
        throw new InexpressibleError('this target has no relocation for an address of this size and form', section, offset);
      }
      writer.addRelocation(section, offset, type, indexes[id], fixups.addendLow(fixup), fixups.addendHigh(fixup));
    }
  }
}

/** Whether the symbol stands for its own place, and not for one that the linker or the loader picks. */
function isFixed(symbol: McSymbol): boolean {
  return symbol.binding !== Binding.Weak && symbol.kind !== SymbolKind.IndirectFunction;
}
