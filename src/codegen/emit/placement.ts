/** Chooses the section and the alignment of each global, as llc does. */
import { Attr } from '../../ir/attributes.ts';
import { type Comdat, type Global, type GlobalVariable, type IrFunction, TlsModel, UnnamedAddress } from '../../ir/globals.ts';
import type { Module } from '../../ir/module.ts';
import type { ObjectFormat } from '../../mc/format.ts';
import { Binding } from '../../mc/symbols.ts';
import { type Section, type SectionGroup, SectionKind } from '../../object/sections.ts';
import type { CodegenOptions } from '../options.ts';
import { Contents, type DataWriter } from './data.ts';
import { type GlobalSymbols, symbolName } from './symbols.ts';

/** The attributes that `#pragma clang section` becomes. */
const SECTION_ATTRIBUTES: Readonly<Partial<Record<SectionKind, string>>> = {
  [SectionKind.ZeroFill]: 'bss-section',
  [SectionKind.Data]: 'data-section',
  [SectionKind.ReadOnly]: 'rodata-section',
  [SectionKind.Relocated]: 'relro-section',
};

/** A larger variable is aligned to this unless it says otherwise, which helps vector code. */
const VECTOR_BYTES = 16;

export class Placement {
  /** The globals that the linker must keep. */
  readonly retained = new Set<Global>();
  private readonly groups = new Map<Comdat, SectionGroup>();
  /** The sections that many globals share, by kind, entry size and alignment. */
  private readonly shared = new Map<number, Section>();

  constructor(
    private readonly module: Module,
    private readonly symbols: GlobalSymbols,
    private readonly data: DataWriter,
    private readonly format: ObjectFormat,
    private readonly options: CodegenOptions,
  ) {}

  ofFunction(fn: IrFunction): Section {
    const { attributes } = fn;
    const name = fn.section || attributes.string('implicit-section-name');
    const category = this.options.optLevel === 0 ? '' : attributes.has(Attr.Hot) ? 'hot' : attributes.has(Attr.Cold) ? 'unlikely' : '';
    const retain = this.retained.has(fn);
    const owner = this.owner(fn, this.options.functionSections || retain);
    if (!name && !category && owner === undefined) return this.sharedSection(SectionKind.Text);
    return this.format.section({ kind: SectionKind.Text, name, owner, category, group: this.group(fn), retain });
  }

  /** For a table that the linker should drop if it drops `fn`. */
  besideFunction(fn: IrFunction, kind: SectionKind): Section {
    const owner = this.owner(fn, this.options.functionSections);
    return owner === undefined ? this.sharedSection(kind) : this.format.section({ kind, owner, group: this.group(fn) });
  }

  ofPooledConstant(size: number, alignment: number): Section {
    return isMergeable(size, alignment)
      ? this.sharedSection(SectionKind.MergeableConstants, size)
      : this.sharedSection(SectionKind.ReadOnly);
  }

  ofVariable(variable: GlobalVariable, contents: Contents, size: number, alignment: number): Section {
    const { binding } = this.symbols.definition(variable);
    const { isMachO } = this.symbols.table;
    let kind = this.kindOf(variable, contents);
    // Mach-O's linkers replace weak definitions only in ordinary sections, and merge only what has no exported name.
    if (isMachO && binding === Binding.Weak && kind === SectionKind.ZeroFill) kind = SectionKind.Data;
    const mayMerge = variable.unnamedAddress === UnnamedAddress.Global && (!isMachO || binding === Binding.Local);
    const name = variable.section || variable.attributes?.string(SECTION_ATTRIBUTES[kind] ?? '');
    const retain = this.retained.has(variable);
    let entrySize = 0;
    if (!name && kind === SectionKind.ReadOnly && contents <= Contents.Numbers && mayMerge) {
      entrySize = this.data.characterSize(variable.initializer);
      if (entrySize > 0) kind = SectionKind.MergeableStrings;
      else if (isMergeable(size, alignment)) [kind, entrySize] = [SectionKind.MergeableConstants, size];
    }
    const owner = this.owner(variable, retain || (this.options.dataSections && entrySize === 0));
    if (!name && owner === undefined) return this.sharedSection(kind, entrySize, kind === SectionKind.MergeableStrings ? alignment : 1);
    return this.format.section({ kind, name, owner, group: this.group(variable), entrySize, alignment, retain });
  }

  alignmentOf({ valueType, alignment, section }: GlobalVariable): number {
    const { layout } = this.module;
    if (alignment !== 0) return section !== '' ? alignment : Math.max(alignment, layout.alignment(valueType));
    return Math.max(layout.preferredAlignment(valueType), layout.storeSize(valueType) > VECTOR_BYTES ? VECTOR_BYTES : 1);
  }

  group({ comdat, offset }: Global): SectionGroup | undefined {
    if (!comdat) return undefined;
    let group = this.groups.get(comdat);
    if (!group) {
      const { name, selection } = comdat;
      if (selection !== 'any' && selection !== 'nodeduplicate') {
        throw this.module.error(offset, `this object format has no COMDAT selection '${selection}'; use 'any' or 'nodeduplicate'`);
      }
      group = { signature: symbolName(name), deduplicate: selection === 'any' };
      this.groups.set(comdat, group);
    }
    return group;
  }

  private kindOf(variable: GlobalVariable, contents: Contents): SectionKind {
    const isZeroFill = contents === Contents.Zeros && !variable.isConstant && variable.section === '';
    if (variable.tlsModel !== TlsModel.None) return isZeroFill ? SectionKind.ThreadZeroFill : SectionKind.ThreadData;
    if (!variable.isConstant) return isZeroFill ? SectionKind.ZeroFill : SectionKind.Data;
    const isMovable = this.options.relocationModel === 'pic' || this.symbols.table.isMachO;
    return contents === Contents.Addresses && isMovable ? SectionKind.Relocated : SectionKind.ReadOnly;
  }

  private owner(global: Global, apart: boolean): string | undefined {
    return apart || global.comdat ? this.symbols.definition(global).name : undefined;
  }

  private sharedSection(kind: SectionKind, entrySize = 0, alignment = 1): Section {
    const key = (alignment * 64 + entrySize) * 64 + kind;
    let section = this.shared.get(key);
    if (!section) {
      section = this.format.section({ kind, entrySize, alignment });
      this.shared.set(key, section);
    }
    return section;
  }
}

/** A merged entry is aligned only to its size. */
function isMergeable(size: number, alignment: number): boolean {
  return (size === 4 || size === 8 || size === 16 || size === 32) && alignment <= size;
}
