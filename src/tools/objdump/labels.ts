/** Gives names to addresses, from a file's symbols and the stubs of its procedure linkage table. The choice is llvm-objdump's. */
import { ElfSymbolType, FileType } from '../../object/elf/constants.ts';
import type { ElfFile, ElfSection, ElfSymbol } from '../../object/elf/reader.ts';
import type { Machine } from './machines.ts';

export interface Label {
  readonly address: number;
  readonly name: string;
  readonly type: ElfSymbolType;
}

/** From `address` on, the section holds what the letter says: `d` for data, `t` for Thumb code. */
export interface Mapping {
  readonly address: number;
  readonly letter: string;
}

/** Control characters would reach the user's terminal as commands. */
export function printable(name: string): string {
  return name.replace(/[^ -~\x80-\xff]/g, '?');
}

/** How many of the sorted items lie at or before the address. */
export function countUpTo(items: readonly { readonly address: number }[], address: number): number {
  let low = 0;
  for (let high = items.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (items[middle].address <= address) low = middle + 1;
    else high = middle;
  }
  return low;
}

function inOrder(a: Label, b: Label): number {
  return a.address - b.address || (a.name < b.name ? -1 : a.name > b.name ? 1 : a.type - b.type);
}

export class Labels {
  /** By the index of a section, and sorted. Those of the null section lie in none. */
  private readonly labels: Label[][];
  readonly mappings: Mapping[][];
  private readonly sections: readonly ElfSection[];

  constructor(
    private readonly file: ElfFile,
    private readonly machine: Machine,
  ) {
    this.labels = file.sections.map(() => []);
    this.mappings = file.sections.map(() => []);
    this.sections = [...file.sections].sort((a, b) => a.address - b.address || a.size - b.size);
    const own = file.symbols();
    const symbols = own.some(({ section }) => section) ? own : file.dynamicSymbols().filter(({ section }) => section);
    const hasMappings = machine.hasMappingSymbols && symbols.some(({ name }) => isMappingName(name));
    for (const symbol of symbols) if (symbol.name !== '' && symbol.type !== ElfSymbolType.Section) this.add(symbol, !hasMappings);
    if (machine.hasThumb && !hasMappings) this.mapUnnamedCode(symbols);
    this.addStubs();
    for (const labels of this.labels) labels.sort(inOrder);
    for (const mappings of this.mappings) mappings.sort((a, b) => a.address - b.address);
  }

  /** The first is at the section's start: the section's own name, unless a symbol is there. */
  of(section: ElfSection): readonly Label[] {
    const labels = this.labels[section.index];
    if (labels[0]?.address !== section.address) {
      const own = { address: section.address, name: printable(section.name), type: ElfSymbolType.Function };
      labels.splice(countUpTo(labels, section.address), 0, own);
    }
    return labels;
  }

  /** The last label up to the address. In an object, an address counts from `from`'s start. */
  nearest(address: number, from: ElfSection): Label | undefined {
    const label = this.file.type === FileType.Relocatable ? this.before(address, from.index) : this.beforeAnywhere(address);
    return label ?? this.before(address, 0);
  }

  private before(address: number, section: number): Label | undefined {
    const labels = this.labels[section];
    const count = countUpTo(labels, address);
    return count === 0 ? undefined : labels[count - 1];
  }

  /** Several sections may start at one address. */
  private beforeAnywhere(address: number): Label | undefined {
    const { sections } = this;
    const last = countUpTo(sections, address) - 1;
    for (let at = last; at >= 0 && sections[at].address === sections[last].address; at--) {
      const label = this.before(address, sections[at].index);
      if (label) return label;
    }
    return undefined;
  }

  private add({ name, value, type, section }: ElfSymbol, mapsFunctions: boolean): void {
    const index = section?.index ?? 0;
    const isFunction = this.machine.hasThumb && (type === ElfSymbolType.Function || type === ElfSymbolType.IndirectFunction);
    const isThumb = isFunction && value % 2 === 1;
    const address = (section && this.file.type === FileType.Relocatable ? section.address : 0) + value - (isThumb ? 1 : 0);
    if (this.machine.hasMappingSymbols && isMappingName(name)) this.mappings[index].push({ address, letter: name[1] });
    else this.labels[index].push({ address, name: printable(name), type });
    if (isFunction && mapsFunctions) this.mappings[index].push({ address, letter: isThumb ? 't' : 'a' });
  }

  /**
   * A stripped file names few of its functions. If it has any Thumb code, the code without a name is taken for that too, but in the sections that
   * linkers and C libraries fill with A32.
   */
  private mapUnnamedCode(symbols: readonly ElfSymbol[]): void {
    const functions = symbols.filter(({ type, section }) => type === ElfSymbolType.Function && section);
    if (this.file.entry % 2 === 0 && functions.every(({ value }) => value % 2 === 0)) return;
    const ends = this.file.sections.map(({ name, address }) => (/^\.(i?plt|init|fini)$/.test(name) ? undefined : [address]));
    for (const { value, size, section } of functions) if (value % 2 === 0 && size > 0) ends[section?.index ?? 0]?.push(value + size);
    // Of two at one address the later counts, so these go first.
    for (const [index, addresses = []] of ends.entries())
      this.mappings[index] = [...addresses.map((address) => ({ address, letter: 't' })), ...this.mappings[index]];
  }

  private addStubs(): void {
    const { file, machine } = this;
    const sections = file.sections.filter(({ name }) => /^\.plt(\.got|\.sec)?$/.test(name));
    if (!machine.stubs || sections.length === 0 || file.type === FileType.Relocatable) return;
    const symbols = file.dynamicSymbols();
    const slots = new Map<number, string | undefined>();
    for (const table of file.relocationTables().filter(({ name }) => /^\.rela?\.(plt|dyn)$/.test(name)))
      for (const { offset, symbol } of file.relocations(table)) slots.set(offset, symbols[symbol]?.name);
    for (const section of sections) {
      for (const [address, slot] of machine.stubs(section, file)) {
        const name = slots.get(slot);
        if (name) this.labels[section.index].push({ address, name: `${printable(name)}@plt`, type: ElfSymbolType.None });
      }
    }
  }
}

function isMappingName(name: string): boolean {
  return name[0] === '$' && /^\$[adtx](\.|$)/.test(name);
}
