/**
 * Meets each relocation. Before the layout, `scan` makes what it needs: an entry in the global offset table, a stub, a copy of a
 * library's variable, or a relocation for the loader. Afterwards, `apply` fills in its field. The loader binds everything at start-up
 * and never writes to code or constants, so there is no lazy binding and the table is read-only.
 */
import { CompileError, type Note } from '../../support/diagnostics.ts';
import { lowestBit } from '../../support/math.ts';
import { ElfBinding, ElfSymbolType, ElfVisibility, SectionFlag, SectionType } from '../elf/constants.ts';
import type { ElfRelocation } from '../elf/reader.ts';
import { TABLE_SYMBOL } from './boundaries.ts';
import type { Layout } from './layout.ts';
import { Chunk, EXECUTABLE, LinkSymbol, quoted, SymbolState, WORD_BYTES, WRITABLE } from './model.ts';
import type { LinkOptions } from './options.ts';
import type { Resolver } from './resolver.ts';
import { Base, type LinkRules, Referent, type RelocationRule, type SystemRules, WORD } from './rules.ts';

/** A word that depends on a symbol. The loader fills it in if it has a `type`, and otherwise the linker does. */
export interface Word {
  readonly chunk: Chunk;
  readonly offset: number;
  readonly type: number | undefined;
  /** What the loader looks up. */
  readonly symbol: LinkSymbol | undefined;
  /** The addend, once the layout is known. */
  value(): number | bigint;
}

const PAGE_BYTES = 4096;
const MAX_NAMED_SYMBOLS = 20;
const zero = (): number => 0;

export class References {
  readonly words: Word[] = [];
  /** A library that asks for distances from the thread pointer cannot always be loaded late. */
  usesThreadOffsets = false;
  private readonly table = new Chunk('.got', SectionType.ProgramBits, WRITABLE, WORD_BYTES);
  private readonly stubs = new Chunk('.plt', SectionType.ProgramBits, EXECUTABLE, 16);
  private readonly stubBytes: number[] = [];
  /** By referent: each symbol's offset in the table. */
  private readonly slots: Map<LinkSymbol | undefined, number>[] = [];
  /** The first use of each. */
  private readonly undefinedSymbols = new Map<LinkSymbol, readonly [Chunk, number]>();
  private usesTable = false;
  private threadStart = 0;
  private threadBlockOffset = 0;

  constructor(
    private readonly rules: LinkRules,
    private readonly options: LinkOptions,
    private readonly resolver: Resolver,
  ) {}

  /** Adds its own chunks to the resolver's. */
  scan(): void {
    const { chunks, globals } = this.resolver;
    for (const chunk of [...chunks]) for (const relocation of chunk.relocations) this.scanOne(chunk, relocation);
    if (this.undefinedSymbols.size > 0) throw this.undefinedError();
    if (this.table.size > 0 || this.usesTable || globals.has(TABLE_SYMBOL)) chunks.push(this.table);
    if (this.stubBytes.length > 0) chunks.push(this.stubs.fill(Uint8Array.from(this.stubBytes)));
  }

  place({ threadSegment }: Layout): void {
    if (!threadSegment) return;
    this.threadStart = threadSegment.address;
    this.threadBlockOffset = this.system.threadBlockOffset(threadSegment.memorySize, threadSegment.alignment);
  }

  /** `view` is the whole output, with the chunks' bytes in place. */
  apply(view: DataView): void {
    const start = (chunk: Chunk): number => (chunk.output?.fileOffset ?? 0) + chunk.offset;
    for (const chunk of this.resolver.chunks) {
      const at = start(chunk);
      for (const relocation of chunk.relocations) this.applyOne(view, at, chunk, relocation);
    }
    for (const word of this.words) if (word.type === undefined) WORD.write(view, start(word.chunk) + word.offset, Number(word.value()));
  }

  private get system(): SystemRules {
    const { system, name } = this.rules;
    if (!system) throw new CompileError(`${name} has no imported, indirect or thread-local symbols`);
    return system;
  }

  private ruleOf(chunk: Chunk, { type, offset }: ElfRelocation): RelocationRule {
    const rule = this.rules.relocations[type];
    if (!rule) throw chunk.error(offset, `relocation type ${type} is not supported`);
    return rule;
  }

  private scanOne(chunk: Chunk, relocation: ElfRelocation): void {
    const { offset } = relocation;
    const rule = this.ruleOf(chunk, relocation);
    const [, referent, , field] = rule;
    const symbol = chunk.symbols[relocation.symbol];
    if (offset < 0 || offset + field.bytes > chunk.bytes.length) throw chunk.error(offset, 'a relocation lies outside its section');
    if (referent === Referent.Nothing || !(chunk.flags & SectionFlag.Alloc)) return;
    if (symbol.state === SymbolState.Undefined && symbol.binding !== ElfBinding.Weak && !symbol.isPreemptible) {
      if (!this.undefinedSymbols.has(symbol)) this.undefinedSymbols.set(symbol, [chunk, offset]);
      return;
    }
    const problem = this.meet(chunk, relocation, rule, symbol);
    if (problem) throw chunk.error(offset, `${rule[0]} cannot refer to ${quoted(symbol.name)}: ${problem}`);
  }

  /** Gives the reason if it cannot. */
  private meet(chunk: Chunk, relocation: ElfRelocation, rule: RelocationRule, symbol: LinkSymbol): string | undefined {
    const [, referent, base] = rule;
    const isThreadLocal = symbol.chunk ? (symbol.chunk.flags & SectionFlag.Tls) !== 0 : symbol.type === ElfSymbolType.Tls;
    const wantsThreadLocal = referent === Referent.ThreadOffset || referent === Referent.ModuleOffset || referent > Referent.CalleeSlot;
    // The exception table of a discarded function may share a section with others. Nothing reads it.
    if (symbol.state === SymbolState.Discarded) return chunk.name.startsWith('.gcc_except_table') ? undefined : 'its section is discarded';
    if (isThreadLocal !== wantsThreadLocal) return isThreadLocal ? 'it is thread-local' : 'it is not thread-local';
    if (symbol.type === ElfSymbolType.IndirectFunction && !symbol.isPreemptible) {
      if (this.options.isStatic) return 'an indirect function needs the dynamic loader';
      this.addStub(symbol);
      symbol.isStubCanonical = true;
    }
    if (referent === Referent.Table || base === Base.Table) this.usesTable = true;
    if (referent >= Referent.AddressSlot) {
      if (this.rules.addendsInSlots && relocation.addend !== 0) return 'a table entry cannot have an addend';
      if (this.options.isStatic && referent > Referent.ThreadOffsetSlot) return 'this thread-local model needs the dynamic loader';
      this.slot(referent, symbol);
    } else if (wantsThreadLocal) {
      const isElsewhere = referent === Referent.ThreadOffset ? this.options.shared || !symbol.chunk : !symbol.chunk;
      if (isElsewhere) return 'only the loader knows where it is; compile with -fPIC';
    } else if (referent === Referent.Callee) {
      if (symbol.isPreemptible) this.addStub(symbol);
    } else if (referent === Referent.Address) return this.meetAddress(chunk, relocation, rule, symbol);
    return undefined;
  }

  private meetAddress(chunk: Chunk, { offset, addend }: ElfRelocation, rule: RelocationRule, symbol: LinkSymbol): string | undefined {
    const [, , base, field] = rule;
    const { shared, address } = this.options;
    if (base === Base.Zero && field === WORD && chunk.flags & SectionFlag.Write) {
      const word = this.addressWord(chunk, offset, symbol, addend, this.rules.loader.address);
      if (word.type !== undefined) this.words.push(word);
      return undefined;
    }
    const advice = shared ? 'compile with -fPIC' : 'compile with -fPIE, or link with -no-pie';
    if (symbol.isPreemptible && shared) return `another module may define it; ${advice}`;
    if (symbol.state === SymbolState.Imported) {
      if (symbol.type !== ElfSymbolType.Function) {
        if (!this.copy(symbol)) return 'it must stay in its library; compile with -fPIC';
      } else {
        this.addStub(symbol);
        symbol.isStubCanonical = true;
      }
    }
    if (address !== undefined || base === Base.OwnPage || symbol.moves === (base !== Base.Zero)) return undefined;
    return `the result depends on where the program is loaded; ${advice}`;
  }

  private addressWord(chunk: Chunk, offset: number, symbol: LinkSymbol, addend: number | bigint, type: number): Word {
    if (symbol.isPreemptible) return { chunk, offset, type, symbol, value: () => addend };
    const moves = symbol.moves && this.options.address === undefined;
    return {
      chunk,
      offset,
      type: moves ? this.rules.loader.relative : undefined,
      symbol: undefined,
      value: () => sum(symbol.address, addend),
    };
  }

  /** The entry's offset in the table. */
  private slot(referent: Referent, symbol: LinkSymbol): number {
    const key = referent === Referent.ModuleIndexSlot ? undefined : symbol;
    this.slots[referent] ??= new Map();
    let offset = this.slots[referent].get(key);
    if (offset === undefined) {
      offset = this.table.size;
      this.slots[referent].set(key, offset);
      this.addSlot(referent, symbol);
    }
    return offset;
  }

  private addSlot(referent: Referent, target: LinkSymbol): void {
    const { table, words } = this;
    const offset = table.size;
    table.size += referent >= Referent.ThreadIndexSlot ? 2 * WORD_BYTES : WORD_BYTES;
    if (referent === Referent.AddressSlot) {
      words.push(this.addressWord(table, offset, target, 0, this.rules.loader.slot));
      return;
    }
    const { loader } = this.system;
    const symbol = target.isPreemptible && referent !== Referent.ModuleIndexSlot ? target : undefined;
    const add = (type: number | undefined, value: () => number, at = offset) =>
      words.push({ chunk: table, offset: at, type, symbol, value });
    const inBlock = symbol ? zero : () => target.address - this.threadStart;
    if (referent === Referent.CalleeSlot) {
      if (symbol) add(loader.callee, zero);
      else add(loader.indirect, () => (target.chunk?.address ?? 0) + target.value);
    } else if (referent === Referent.DescriptorSlot) add(loader.descriptor, inBlock);
    else if (referent === Referent.ThreadOffsetSlot) {
      this.usesThreadOffsets = true;
      if (symbol || this.options.shared) add(loader.threadOffset, inBlock);
      else add(undefined, () => inBlock() + this.threadBlockOffset);
    } else {
      add(loader.module, zero);
      if (referent === Referent.ThreadIndexSlot) add(symbol && loader.moduleOffset, inBlock, offset + WORD_BYTES);
    }
  }

  private addStub(symbol: LinkSymbol): void {
    if (symbol.stub) return;
    const { stub } = this.system;
    const at = this.stubBytes.length;
    this.stubBytes.push(...stub.bytes);
    this.stubs.refer(stub, at, new LinkSymbol(symbol.name).define(this.table, this.slot(Referent.CalleeSlot, symbol)));
    symbol.stub = new LinkSymbol(symbol.name).define(this.stubs, at);
  }

  /** Moves a library's variable into the executable, whose code expects it nearby. The library follows, under each of its names. */
  private copy(symbol: LinkSymbol): boolean {
    const { library, value, size } = symbol;
    const original = library?.find(symbol.name)?.symbol;
    if (!library || !original?.section || size <= 0 || original.visibility !== ElfVisibility.Default) return false;
    const { section } = original;
    const alignment = Math.min(section.alignment, 2 ** lowestBit(value | PAGE_BYTES));
    const isConstant = !(section.flags & SectionFlag.Write) || section.name === '.data.rel.ro';
    const chunk = new Chunk(isConstant ? '.bss.rel.ro' : '.bss', SectionType.NoBits, WRITABLE, alignment);
    chunk.size = size;
    this.resolver.chunks.push(chunk);
    this.words.push({ chunk, offset: 0, type: this.system.loader.copy, symbol, value: zero });
    for (const [name, { symbol: other, version }] of library.exports) {
      if (other.section !== section || other.value !== value) continue;
      const alias = this.resolver.global(name);
      if (alias.state !== SymbolState.Undefined && alias.library !== library) continue;
      Object.assign(alias.define(chunk, 0), {
        library,
        version,
        type: other.type,
        size: other.size,
        isExported: true,
        isPreemptible: false,
      });
    }
    return symbol.chunk === chunk;
  }

  private applyOne(view: DataView, start: number, chunk: Chunk, relocation: ElfRelocation): void {
    const { offset, addend } = relocation;
    const [name, referent, base, field] = this.ruleOf(chunk, relocation);
    const symbol = chunk.symbols[relocation.symbol];
    const place = chunk.address + offset;
    if (symbol.state === SymbolState.Discarded) {
      // A pair of zeros would end a list of ranges.
      field.write(view, start + offset, chunk.name === '.debug_ranges' || chunk.name === '.debug_loc' ? 1 : 0);
      return;
    }
    const target = this.referentOf(referent, symbol);
    if (field === WORD && base === Base.Zero && typeof addend === 'bigint') {
      view.setBigInt64(start + offset, BigInt(target) + addend, true);
      return;
    }
    const value = this.fromBase(base, target + Number(addend), place);
    if (!Number.isSafeInteger(value) || !field.write(view, start + offset, value)) {
      throw chunk.error(offset, `${name} cannot reach ${quoted(symbol.name)}: ${value} is out of range or misaligned`);
    }
  }

  private referentOf(referent: Referent, symbol: LinkSymbol): number {
    switch (referent) {
      case Referent.Nothing:
      case Referent.Address:
        return symbol.address;
      case Referent.Callee:
        // A program tests a weak function before it calls it. The call only has to be in range, and to fault.
        return symbol.stub?.address ?? (symbol.state === SymbolState.Undefined ? (this.options.address ?? 0) : symbol.address);
      case Referent.Table:
        return this.table.address;
      case Referent.ThreadOffset:
        return symbol.address - this.threadStart + this.threadBlockOffset;
      case Referent.ModuleOffset:
        return symbol.address - this.threadStart;
      default:
        return this.table.address + (this.slots[referent]?.get(referent === Referent.ModuleIndexSlot ? undefined : symbol) ?? 0);
    }
  }

  private fromBase(base: Base, value: number, place: number): number {
    const page = (address: number): number => Math.floor(address / PAGE_BYTES) * PAGE_BYTES;
    if (base === Base.Zero) return value;
    if (base === Base.Place) return value - place;
    if (base === Base.Table) return value - this.table.address;
    if (base === Base.TablePage) return value - page(this.table.address);
    return base === Base.Page ? page(value) - page(place) : value - page(value);
  }

  private undefinedError(): CompileError {
    const { size } = this.undefinedSymbols;
    const uses = [...this.undefinedSymbols].slice(0, MAX_NAMED_SYMBOLS);
    const [first, ...rest] = uses.map(
      ([{ name }, [chunk, offset]]) => `undefined symbol ${quoted(name)}, used by ${chunk.describe(offset)}`,
    );
    const notes: Note[] = rest.map((message) => ({ message }));
    if (size > uses.length) notes.push({ message: `and ${size - uses.length} more undefined symbols` });
    return new CompileError(first, undefined, notes);
  }
}

function sum(address: number, addend: number | bigint): number | bigint {
  return typeof addend === 'bigint' ? BigInt(address) + addend : address + addend;
}
