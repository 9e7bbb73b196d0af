/**
 * Decides what each name means. Objects come first: a strong definition beats a common one, which beats a weak one, and the first of
 * each COMDAT group stays. A name that is left goes to the first library that has it, wherever that library stood among the inputs.
 */
import { CompileError } from '../../support/diagnostics.ts';
import { ElfBinding, ElfSymbolType, ElfVisibility, FileType, SectionFlag, SectionIndex, SectionType } from '../elf/constants.ts';
import type { ElfFile, ElfSection, ElfSymbol } from '../elf/reader.ts';
import { type Library, SharedLibrary } from './libraries.ts';
import { Chunk, LinkSymbol, quoted, SymbolState, WORD_BYTES, WRITABLE } from './model.ts';
import type { LinkRules } from './rules.ts';

export interface LibraryInput {
  /** Undefined if there is no such library. */
  open(): Library | undefined;
  /** It is opened, and recorded in the output, only if a symbol calls for it. */
  readonly asNeeded: boolean;
}

/** Start-up code that only the C compiler's own start files would run. */
const OLD_STARTUP = /^\.(init|fini|[cd]tors(\.\d+)?)$/;

export class Resolver {
  readonly objects = new Set<ElfFile>();
  readonly chunks: Chunk[] = [];
  readonly globals = new Map<string, LinkSymbol>();
  readonly locals: LinkSymbol[] = [];
  private readonly groups = new Set<string>();
  /** Grows while it is walked. */
  private readonly wanted: LinkSymbol[] = [];
  private readonly used = new Set<SharedLibrary>();

  constructor(private readonly rules: LinkRules) {}

  global(name: string): LinkSymbol {
    let symbol = this.globals.get(name);
    if (!symbol) {
      symbol = new LinkSymbol(name);
      this.globals.set(name, symbol);
    }
    return symbol;
  }

  /** A reference that must be met. */
  require(name: string): LinkSymbol {
    const symbol = this.global(name);
    if (symbol.state === SymbolState.Undefined && symbol.binding === ElfBinding.Weak) {
      symbol.binding = ElfBinding.Global;
      this.wanted.push(symbol);
    }
    return symbol;
  }

  addObject(file: ElfFile): void {
    if (this.objects.has(file)) return;
    this.checkObject(file);
    this.objects.add(file);
    const own = file.symbols();
    const dropped = this.repeatedSections(file, own);
    // Debug sections refer to one another, so one that cannot be read takes the others with it.
    const keepsDebug = file.sections.every(({ flags }) => !(flags & SectionFlag.Compressed));
    const chunks = file.sections.map((section) => (dropped.has(section) ? undefined : this.addSection(file, section, keepsDebug)));
    const symbols = own.map((symbol) => this.addSymbol(file, symbol, symbol.section && chunks[symbol.section.index]));
    for (const chunk of chunks) if (chunk) chunk.symbols = symbols;
    for (const table of file.relocationTables()) {
      const chunk = chunks[table.info];
      if (!chunk) continue;
      if (table.type !== SectionType.Rela || file.sectionAt(table.link).type !== SectionType.SymbolTable) {
        throw chunk.error(-1, 'its relocations have no addends or no symbols');
      }
      chunk.relocations = chunk.relocations.concat(file.relocations(table));
    }
  }

  /** Looks in the libraries for all that is undefined, except what `isOwn`. Gives the shared ones that the output needs, in order. */
  search(inputs: readonly LibraryInput[], isOwn: (name: string) => boolean): SharedLibrary[] {
    const opened: (Library | undefined)[] = [];
    const open = (index: number): Library | undefined => {
      if (!(index in opened)) opened[index] = inputs[index].open();
      return opened[index];
    };
    const named = inputs.flatMap(({ asNeeded }, index) => (asNeeded ? [] : (open(index) ?? [])));
    for (const library of named) {
      if (!(library instanceof SharedLibrary)) continue;
      this.checkMachine(library.file);
      this.used.add(library);
      for (const { name, binding } of library.imports.values()) {
        if (binding === ElfBinding.Weak || (this.globals.get(name)?.state ?? SymbolState.Undefined) !== SymbolState.Undefined) continue;
        const supplier = named.find((other) => (other instanceof SharedLibrary ? other.find(name) : other.memberDefining(name)));
        if (supplier && !(supplier instanceof SharedLibrary)) this.take(supplier, this.global(name));
      }
    }
    for (const symbol of this.wanted) {
      if (symbol.state !== SymbolState.Undefined || isOwn(symbol.name)) continue;
      for (let index = 0; index < inputs.length && symbol.state === SymbolState.Undefined; index++) this.take(open(index), symbol);
    }
    const needed = opened.filter((library): library is SharedLibrary => library instanceof SharedLibrary && this.used.has(library));
    // A weak reference brings in nothing, but takes what is there.
    for (const symbol of this.globals.values()) {
      if (symbol.state === SymbolState.Common) this.allocateCommon(symbol);
      for (const library of needed) if (symbol.state === SymbolState.Undefined && !isOwn(symbol.name)) this.take(library, symbol);
    }
    return needed;
  }

  private take(library: Library | undefined, symbol: LinkSymbol): void {
    if (!(library instanceof SharedLibrary)) {
      const member = library?.memberDefining(symbol.name);
      if (member) this.addObject(member);
      return;
    }
    const found = symbol.visibility === ElfVisibility.Default && library.find(symbol.name);
    if (!found) return;
    const { name, type, value, size } = found.symbol;
    Object.assign(symbol, { state: SymbolState.Imported, library, version: found.version, name, value, size });
    symbol.type = type === ElfSymbolType.IndirectFunction ? ElfSymbolType.Function : type;
    this.used.add(library);
  }

  private checkMachine({ machine, wordBytes, source }: ElfFile): void {
    if (machine !== this.rules.machine || wordBytes !== WORD_BYTES)
      throw new CompileError(`'${source.name}' is not for ${this.rules.name}`);
  }

  private checkObject(file: ElfFile): void {
    const { name } = file.source;
    if (file.type !== FileType.Relocatable) throw new CompileError(`'${name}' is not an object file`);
    this.checkMachine(file);
    const [first = file] = this.objects;
    if (first.flags !== file.flags || first.abiVersion !== file.abiVersion) {
      throw new CompileError(`'${name}' and '${first.source.name}' are for different processors or ABI versions`);
    }
  }

  /** The members of groups that an earlier object has supplied. */
  private repeatedSections(file: ElfFile, symbols: readonly ElfSymbol[]): Set<ElfSection> {
    const repeated = new Set<ElfSection>();
    for (const { signature, deduplicate, members } of file.groups()) {
      const name = symbols[signature]?.name || symbols[signature]?.section?.name;
      if (!deduplicate || name === undefined) continue;
      if (this.groups.has(name)) for (const member of members) repeated.add(member);
      this.groups.add(name);
    }
    for (const section of file.sections) {
      if (section.flags & SectionFlag.LinkOrder && repeated.has(file.sections[section.link])) repeated.add(section);
    }
    return repeated;
  }

  private addSection({ source }: ElfFile, section: ElfSection, keepsDebug: boolean): Chunk | undefined {
    const { name, type, flags, alignment, size } = section;
    if (name === '.note.GNU-stack' && flags & SectionFlag.Execute) {
      throw new CompileError(`'${source.name}' needs an executable stack, which is not supported`);
    }
    if (OLD_STARTUP.test(name) && size > 0) throw new CompileError(`'${source.name}' has a ${name} section; only .init_array is supported`);
    // One object's properties are not the whole program's.
    if (flags & SectionFlag.Exclude || name === '.note.gnu.property') return undefined;
    if (!(flags & SectionFlag.Alloc) && !(keepsDebug && name.startsWith('.debug_'))) return undefined;
    const chunk = new Chunk(name, type, flags, alignment, source.name).fill(section.bytes);
    chunk.size = size;
    this.chunks.push(chunk);
    return chunk;
  }

  private addSymbol(file: ElfFile, own: ElfSymbol, chunk: Chunk | undefined): LinkSymbol {
    const { name, binding } = own;
    const state = stateOf(file, own, chunk);
    if (binding === ElfBinding.Local) {
      const symbol = new LinkSymbol(name || (own.section?.name ?? ''));
      assign(symbol, file, own, state === SymbolState.Undefined ? SymbolState.Absolute : state, chunk);
      if (chunk && name && own.type !== ElfSymbolType.Section && !name.startsWith('.L')) this.locals.push(symbol);
      return symbol;
    }
    const symbol = this.global(name);
    if (own.visibility !== ElfVisibility.Default && !symbol.isHidden) symbol.visibility = own.visibility;
    if (state === SymbolState.Undefined || state === SymbolState.Discarded) {
      if (symbol.state === SymbolState.Undefined && symbol.type === ElfSymbolType.None) symbol.type = own.type;
      return binding === ElfBinding.Weak ? symbol : this.require(name);
    }
    const [old, claim] = [strength(symbol.state, symbol.binding), strength(state, binding)];
    if (claim > old) assign(symbol, file, own, state, chunk);
    else if (claim === old && claim === Strength.Strong) {
      throw new CompileError(`symbol ${quoted(name)} is defined in both ${symbol.file} and ${file.source.name}`);
    } else if (claim === old && claim === Strength.Common) {
      symbol.size = Math.max(symbol.size, own.size);
      symbol.value = Math.max(symbol.value, own.value);
    }
    return symbol;
  }

  private allocateCommon(symbol: LinkSymbol): void {
    const chunk = new Chunk('.bss', SectionType.NoBits, WRITABLE, Math.max(symbol.value, 1), symbol.file);
    chunk.size = Math.max(symbol.size, 0);
    this.chunks.push(chunk);
    symbol.define(chunk, 0);
  }
}

const enum Strength {
  None,
  Weak,
  Common,
  Strong,
}

function strength(state: SymbolState, binding: ElfBinding): Strength {
  if (state === SymbolState.Undefined || state === SymbolState.Imported) return Strength.None;
  if (state === SymbolState.Common) return Strength.Common;
  return binding === ElfBinding.Global ? Strength.Strong : Strength.Weak;
}

function stateOf(file: ElfFile, { name, section, sectionIndex }: ElfSymbol, chunk: Chunk | undefined): SymbolState {
  if (section) return chunk ? SymbolState.Defined : SymbolState.Discarded;
  if (sectionIndex === SectionIndex.Undefined) return SymbolState.Undefined;
  if (sectionIndex === SectionIndex.Absolute) return SymbolState.Absolute;
  if (sectionIndex === SectionIndex.Common) return SymbolState.Common;
  throw new CompileError(`symbol ${quoted(name)} in ${file.source.name} is in a kind of memory that the linker cannot allocate`);
}

function assign(symbol: LinkSymbol, file: ElfFile, own: ElfSymbol, state: SymbolState, chunk: Chunk | undefined): void {
  symbol.state = state;
  symbol.chunk = chunk;
  symbol.value = own.value;
  symbol.size = own.size;
  symbol.type = own.type;
  symbol.binding = own.binding === ElfBinding.Unique ? ElfBinding.Weak : own.binding;
  symbol.file = file.source.name;
  symbol.library = undefined;
  symbol.version = undefined;
}
