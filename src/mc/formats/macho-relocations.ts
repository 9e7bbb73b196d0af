/**
 * Turns fixups into Mach-O relocations. Only distances within an atom are known here. Any other reference names an atom's symbol
 * and an offset from it, since a label has no entry in the symbol table. Debug sections hold addresses, and name only sections.
 */
import { RelocationBit, SectionAttribute } from '../../object/macho/constants.ts';
import type { MachOWriter } from '../../object/macho/writer.ts';
import type { Section } from '../../object/sections.ts';
import { FixupKind, type MachOTarget, type McBackend, NO_RELOCATION } from '../backend.ts';
import { type Fixups, NO_SYMBOL } from '../fixups.ts';
import { PLAIN } from '../inst.ts';
import { InexpressibleError } from '../streamer.ts';
import { Binding, type McSymbol, type SymbolTable } from '../symbols.ts';

/** An instruction's addend takes the place of the symbol, in a relocation of its own. */
const ADDEND_LIMIT = 1 << 23;
const LOG_INSTRUCTION_BYTES = 2;

export function isDebug(section: Section): boolean {
  return (section.flags & SectionAttribute.Debug) !== 0;
}

export class MachORelocator {
  constructor(
    private readonly symbols: SymbolTable,
    private readonly backend: McBackend,
    private readonly target: MachOTarget,
    private readonly sections: readonly Section[],
    /** By section, in order. */
    private readonly atoms: readonly (readonly McSymbol[])[],
    private readonly fixups: Fixups,
    private readonly writer: MachOWriter,
    /** Each symbol's index in the file. */
    private readonly indexes: Int32Array,
  ) {}

  run(): void {
    const { fixups } = this;
    for (let fixup = 0; fixup < fixups.length; fixup++) {
      const symbol = this.symbols.at(fixups.symbol(fixup));
      const section = this.sections[fixups.section(fixup)];
      const kind = fixups.kind(fixup);
      if (kind >= FixupKind.FirstTarget) this.instruction(fixup, section, symbol);
      else if (fixups.variant(fixup) !== PLAIN) this.distanceToEntry(fixup, section, symbol);
      else if (kind >= FixupKind.Relative8) this.distanceFromField(fixup, section, symbol);
      else if (fixups.base(fixup) !== NO_SYMBOL) this.difference(fixup, section, symbol, this.symbols.at(fixups.base(fixup)));
      else this.address(fixup, section, symbol);
    }
  }

  private instruction(fixup: number, section: Section, symbol: McSymbol): void {
    const { fixups, target } = this;
    const kind = fixups.kind(fixup);
    const variant = fixups.variant(fixup);
    const offset = fixups.offset(fixup);
    if (this.backend.isDistance(kind, variant) && this.movesWith(symbol, section, offset)) {
      fixups.fill(fixup, section, symbol.offset - offset, this.backend);
      return;
    }
    const listed = this.rebase(fixup, symbol);
    const type = target.relocationType(kind, variant);
    const addend = fixups.addendLow(fixup);
    if (type === NO_RELOCATION || (addend !== 0 && variant !== PLAIN) || addend < -ADDEND_LIMIT || addend >= ADDEND_LIMIT) {
      throw new InexpressibleError('Mach-O has no relocation for an address of this form, or so far from its symbol', section, offset);
    }
    this.add(fixup, type, LOG_INSTRUCTION_BYTES, this.external(listed) | (target.isPcRelative(kind) ? RelocationBit.PcRelative : 0));
    if (addend !== 0) this.add(fixup, target.addend, LOG_INSTRUCTION_BYTES, addend & (2 * ADDEND_LIMIT - 1));
  }

  /** Whether `symbol` stays at the same distance from a place in the code. Code branches only to the labels of its own function. */
  private movesWith(symbol: McSymbol, section: Section, offset: number): boolean {
    if (symbol.section !== section) return false;
    if (symbol.isLabel) return true;
    const isFixedInside = symbol.isInterior && symbol.binding !== Binding.Weak;
    return this.atomAt(section, offset) === (isFixedInside ? this.atomAt(section, symbol.offset) : symbol);
  }

  /** The linker ignores what the field holds. Assemblers leave there the distance to the start of its section. */
  private distanceToEntry(fixup: number, section: Section, symbol: McSymbol): void {
    const { fixups } = this;
    const kind = fixups.kind(fixup);
    this.add(fixup, this.target.relocationType(kind, fixups.variant(fixup)), kind & 3, this.external(symbol) | RelocationBit.PcRelative);
    fixups.fill(fixup, section, -fixups.offset(fixup), this.backend);
  }

  private distanceFromField(fixup: number, section: Section, symbol: McSymbol): void {
    const offset = this.fixups.offset(fixup);
    const atom = this.atomAt(section, offset);
    this.subtract(fixup, section, this.rebase(fixup, symbol), atom, atom.offset - offset);
  }

  /** Labels that are subtracted lie in one function or one table. */
  private difference(fixup: number, section: Section, symbol: McSymbol, base: McSymbol): void {
    if (!base.section) throw this.inexpressible(fixup, `cannot subtract '${base.name}', which has no place in this file`);
    if (symbol.section === base.section && symbol.isLabel && base.isLabel) {
      this.fixups.fill(fixup, section, symbol.offset - base.offset, this.backend);
      return;
    }
    const listedBase = base.isLabel ? this.atomAt(base.section, base.offset) : base;
    this.subtract(fixup, section, this.rebase(fixup, symbol), listedBase, listedBase.offset - base.offset);
  }

  private subtract(fixup: number, section: Section, symbol: McSymbol, base: McSymbol, bias: number): void {
    const logBytes = this.fixups.kind(fixup) & 3;
    if (symbol !== base) {
      if (logBytes < 2) throw this.inexpressible(fixup, 'in Mach-O the distance between two symbols takes 32 or 64 bits');
      this.add(fixup, this.target.unsigned, logBytes, this.external(symbol));
      this.add(fixup, this.target.subtractor, logBytes, this.external(base));
    }
    this.fixups.fill(fixup, section, bias, this.backend);
  }

  private address(fixup: number, section: Section, symbol: McSymbol): void {
    const { fixups, target } = this;
    if (fixups.kind(fixup) !== FixupKind.Data64) throw this.inexpressible(fixup, 'in Mach-O an address takes 64 bits');
    if (symbol.section && isDebug(section)) {
      this.add(fixup, target.unsigned, 3, symbol.section.id + 1);
      fixups.fill(fixup, section, this.writer.addresses[symbol.section.id] + symbol.offset, this.backend);
    } else {
      this.add(fixup, target.unsigned, 3, this.external(this.rebase(fixup, symbol)));
      fixups.fill(fixup, section, 0, this.backend);
    }
  }

  /** Makes a reference to a label one to its atom, which it returns. */
  private rebase(fixup: number, symbol: McSymbol): McSymbol {
    if (!symbol.isLabel || !symbol.section) return symbol;
    const atom = this.atomAt(symbol.section, symbol.offset + this.fixups.addendLow(fixup));
    this.fixups.addToAddend(fixup, symbol.offset - atom.offset);
    return atom;
  }

  private atomAt(section: Section, offset: number): McSymbol {
    const atoms = this.atoms[section.id];
    let low = 0;
    for (let high = atoms.length - 1; low < high; ) {
      const middle = (low + high + 1) >> 1;
      if (atoms[middle].offset <= offset) low = middle;
      else high = middle - 1;
    }
    return atoms[low];
  }

  private external(symbol: McSymbol): number {
    return this.indexes[symbol.id] | RelocationBit.External;
  }

  private add(fixup: number, type: number, logBytes: number, rest: number): void {
    const description = (type << RelocationBit.TypeShift) | (logBytes << RelocationBit.SizeShift) | rest;
    this.writer.addRelocation(this.sections[this.fixups.section(fixup)], this.fixups.offset(fixup), description);
  }

  private inexpressible(fixup: number, message: string): InexpressibleError {
    return new InexpressibleError(message, this.sections[this.fixups.section(fixup)], this.fixups.offset(fixup));
  }
}
