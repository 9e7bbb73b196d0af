/**
 * Mach-O as a streamer sees it: its directives, its unwind tables and its symbols.
 * The linker cuts sections into atoms at their symbols, and moves or drops each atom alone. Only labels do not start one.
 */
import { PointerEncoding } from '../../object/frames.ts';
import { COMMON_ALIGNMENT_SHIFT, MAX_COMMON_LOG_ALIGNMENT, NameFlag, NameType } from '../../object/macho/constants.ts';
import { MachOSections, sectionSpecifier } from '../../object/macho/sections.ts';
import { MachOWriter } from '../../object/macho/writer.ts';
import { type Section, SectionKind, type SectionRequest } from '../../object/sections.ts';
import { IntList } from '../../support/arrays.ts';
import { FixupKind, type MachOTarget, type McBackend } from '../backend.ts';
import { type Fixups, NO_SYMBOL } from '../fixups.ts';
import type { Assembly, Frame, ObjectFormat } from '../format.ts';
import { PLAIN } from '../inst.ts';
import { Binding, type McSymbol, type SymbolTable, Visibility } from '../symbols.ts';
import { EhFrame } from './eh-frame.ts';
import { isDebug, MachORelocator } from './macho-relocations.ts';

const POINTER_BYTES = 8;
const HAS_EXCEPTION_TABLE = 1 << 30;
/** A program's compact unwind table has room for three personality routines, so it is kept for the system's own. */
const COMPACT_PERSONALITIES = ['___gxx_personality_v0', '___objc_personality_v0'];

export class MachOFormat implements ObjectFormat {
  readonly sections: readonly Section[];
  readonly tableEncoding = PointerEncoding.RelativeWord;
  readonly maxCommonAlignment = 2 ** MAX_COMMON_LOG_ALIGNMENT;
  private readonly table = new MachOSections();
  /** The frames that the compact form cannot describe. */
  private readonly dwarfFrames: Frame[] = [];

  constructor(
    private readonly symbols: SymbolTable,
    private readonly backend: McBackend,
    private readonly target: MachOTarget,
  ) {
    this.sections = this.table.all;
  }

  section(request: SectionRequest): Section {
    return this.table.get(request);
  }

  threadDescriptors(): Section {
    return this.table.threadVariables();
  }

  firstLines(): string {
    const { name, version } = this.target.build;
    return `\t.build_version ${name}, ${version.join(', ')}\n`;
  }

  lastLines(): string {
    return '\t.subsections_via_symbols\n';
  }

  sectionLines(section: Section): string {
    return `\t.section\t${sectionSpecifier(section)}\n`;
  }

  symbolLines(symbol: McSymbol, name: string): string {
    const { binding, isDefinition } = symbol;
    if (!isDefinition) return binding === Binding.Weak ? `\t.weak_reference\t${name}\n` : '';
    let lines = binding === Binding.Local ? '' : `\t.globl\t${name}\n`;
    if (isHidden(symbol)) lines += `\t.private_extern\t${name}\n`;
    if (binding === Binding.Weak) lines += `\t.weak_definition\t${name}\n`;
    if (symbol.isInterior) lines += `\t.alt_entry\t${name}\n`;
    return symbol.isRetained ? `${lines}\t.no_dead_strip\t${name}\n` : lines;
  }

  sizeLines(): string {
    return '';
  }

  commonLines(symbol: McSymbol, name: string, size: number, alignment: number): string {
    return `${this.symbolLines(symbol, name)}\t.comm\t${name},${size},${Math.log2(alignment)}\n`;
  }

  /** Every function gets a compact entry, which may only say that the linker should look in `__eh_frame`. */
  addFrame(frame: Frame, fixups: Fixups): void {
    const { base, offset, size, handlers, changes } = frame;
    const { id, contents: out } = this.table.compactUnwind();
    const { dwarfEncoding } = this.target;
    this.sections[id].alignment = POINTER_BYTES;
    const isForeign = handlers && changes.length > 0 && !COMPACT_PERSONALITIES.includes(handlers.personality.name);
    const encoding = isForeign ? dwarfEncoding : this.target.compactEncoding(changes);
    const listed = encoding === dwarfEncoding ? undefined : handlers;
    fixups.add(id, out.length, FixupKind.Data64, PLAIN, base, offset);
    out.u64(0);
    out.u32(size);
    out.u32(listed ? encoding | HAS_EXCEPTION_TABLE : encoding);
    if (listed) {
      fixups.add(id, out.length, FixupKind.Data64, PLAIN, listed.personality.id, 0);
      fixups.add(id, out.length + POINTER_BYTES, FixupKind.Data64, PLAIN, listed.table.id, 0);
    }
    out.fill(2 * POINTER_BYTES);
    if (encoding !== dwarfEncoding) return;
    const copy = new IntList(64);
    for (const value of changes.view()) copy.push(value);
    this.dwarfFrames.push({ ...frame, changes: copy });
  }

  write({ fixups, commons, aliases }: Assembly): Uint8Array {
    if (this.dwarfFrames.length > 0) this.writeDwarfFrames(fixups);
    const atoms = this.findAtoms(aliases);
    const writer = new MachOWriter(this.target, this.sections);
    const indexes = this.addSymbols(writer, fixups, commons, aliases);
    new MachORelocator(this.symbols, this.backend, this.target, this.sections, atoms, fixups, writer, indexes).run();
    return writer.finish();
  }

  /** Apple's linker expects a function's record to follow the common one that it uses. */
  private writeDwarfFrames(fixups: Fixups): void {
    const section = this.section({ kind: SectionKind.UnwindTable });
    const table = new EhFrame(section, { ...this.backend.frames, codeAlignment: 1 }, POINTER_BYTES, this.target.gotVariant);
    const personality = ({ handlers }: Frame): string => handlers?.personality.name ?? '';
    for (const frame of this.dwarfFrames.sort((a, b) => compare(personality(a), personality(b)))) table.add(frame, fixups);
  }

  /** For each section, the symbols that start its atoms, in order. A section that starts with none is given one. */
  private findAtoms(aliases: ReadonlySet<McSymbol>): McSymbol[][] {
    const atoms = this.sections.map((): McSymbol[] => []);
    for (const symbol of this.symbols.all) {
      if (symbol.section && !symbol.isLabel && !symbol.isInterior && !aliases.has(symbol)) atoms[symbol.section.id].push(symbol);
    }
    for (const section of this.sections) {
      const [first] = atoms[section.id].sort((a, b) => a.offset - b.offset);
      if (first?.offset === 0 || section.size === 0 || isDebug(section)) continue;
      const start = this.symbols.privateObject();
      start.section = section;
      atoms[section.id].unshift(start);
    }
    return atoms;
  }

  /** Returns the index in the file of each symbol that it lists. */
  private addSymbols(writer: MachOWriter, fixups: Fixups, commons: Assembly['commons'], aliases: Assembly['aliases']): Int32Array {
    const { all } = this.symbols;
    const isUsed = new Uint8Array(all.length);
    for (let fixup = 0; fixup < fixups.length; fixup++) if (fixups.symbol(fixup) !== NO_SYMBOL) isUsed[fixups.symbol(fixup)] = 1;
    const listed = all.filter((symbol) => (symbol.section ? !symbol.isLabel : isUsed[symbol.id] === 1 || commons.has(symbol)));
    const exported = listed.filter(({ binding }) => binding !== Binding.Local).sort((a, b) => compare(a.name, b.name));
    const indexes = new Int32Array(all.length);
    const add = (symbol: McSymbol): void => {
      const { name, binding, section, isDefinition } = symbol;
      if (binding === Binding.Local && !section) throw new Error(`local symbol '${name}' is used but not defined`);
      const type = binding === Binding.Local ? 0 : NameType.External | (isHidden(symbol) ? NameType.PrivateExternal : 0);
      let flags = binding !== Binding.Weak ? NameFlag.None : isDefinition ? NameFlag.WeakDefinition : NameFlag.WeakReference;
      // Assemblers also keep an alias that has an offset.
      if ((symbol.isRetained && isDefinition) || (symbol.isInterior && aliases.has(symbol))) flags |= NameFlag.NoDeadStrip;
      if (symbol.isInterior) flags |= NameFlag.AlternateEntry;
      const commonAlignment = commons.get(symbol);
      if (commonAlignment) flags |= Math.log2(commonAlignment) << COMMON_ALIGNMENT_SHIFT;
      indexes[symbol.id] = writer.addSymbol(name, type, flags, section, commonAlignment ? symbol.size : symbol.offset);
    };
    for (const symbol of listed) if (symbol.binding === Binding.Local) add(symbol);
    for (const symbol of exported) if (symbol.section) add(symbol);
    for (const symbol of exported) if (!symbol.section) add(symbol);
    return indexes;
  }
}

function isHidden({ visibility, binding, isDefinition }: McSymbol): boolean {
  return visibility === Visibility.Hidden && binding !== Binding.Local && isDefinition;
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
