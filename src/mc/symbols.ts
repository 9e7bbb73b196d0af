import type { Section } from '../object/sections.ts';
import type { Id } from '../support/ids.ts';

export type SymbolId = Id<'Symbol'>;

export const enum Binding {
  Local,
  Global,
  Weak,
}

export const enum Visibility {
  Default,
  Hidden,
  Protected,
}

export const enum SymbolKind {
  Unknown,
  Function,
  Object,
  ThreadLocal,
  IndirectFunction,
}

/** From the most general way to reach a thread-local variable to the most direct. */
export const enum TlsModel {
  None,
  GeneralDynamic,
  LocalDynamic,
  InitialExec,
  LocalExec,
}

export class McSymbol {
  binding = Binding.Global;
  visibility = Visibility.Default;
  kind = SymbolKind.Unknown;
  /** The symbol resolves within the linked module, so code may address it directly. */
  dsoLocal = false;
  /** Calls go through the global offset table, not through a stub. */
  nonLazyBind = false;
  /** The model that code should use, given the relocation model. */
  tlsModel = TlsModel.None;
  /** What its address is known to be a multiple of. */
  alignment = 1;
  /** This module defines it, or will. An undefined weak symbol may be null. */
  isDefinition = false;
  /** Serves only this file, and stays out of its symbol table if it can. */
  temporary = false;
  /** A temporary that marks a place within some other symbol's code or data. */
  isLabel = false;
  /** It lies within what the symbol before it starts, and the linker must not cut there. */
  isInterior = false;
  /** The linker must keep it even if nothing refers to it. */
  isRetained = false;
  /** A weak definition of which the loader keeps one for the whole process. */
  isUnique = false;
  /** Belongs in the symbol table though it has no section. If it is a definition, it stands for the number in `offset`. */
  isListed = false;
  /** Where a streamer put it. Text leaves the offset and the size to the assembler. */
  section: Section | undefined = undefined;
  offset = 0;
  size = 0;

  constructor(
    readonly id: SymbolId,
    /** One character for each byte. */
    public name: string,
  ) {}
}

export class SymbolTable {
  readonly all: McSymbol[] = [];
  private readonly byName = new Map<string, McSymbol>();
  /** These start the names of labels and of private objects. No other name starts with either. */
  temporaryPrefix: string;
  private privatePrefix: string;
  /** Starts the symbol for each name of the source language. */
  readonly globalPrefix: string;

  constructor(readonly isMachO = false) {
    [this.temporaryPrefix, this.privatePrefix, this.globalPrefix] = isMachO ? ['L', 'l_', '_'] : ['.L', '.L', ''];
  }

  /** Lengthens the prefixes until `name` starts with neither. Call it before there is any temporary. */
  avoid(name: string): void {
    this.temporaryPrefix = avoiding(this.temporaryPrefix, name);
    this.privatePrefix = avoiding(this.privatePrefix, name);
  }

  at(id: SymbolId): McSymbol {
    return this.all[id];
  }

  /** The symbol of that name, which is undefined and global if it is new. */
  named(name: string): McSymbol {
    let symbol = this.byName.get(name);
    if (!symbol) {
      symbol = new McSymbol(this.all.length as SymbolId, name);
      this.all.push(symbol);
      this.byName.set(name, symbol);
    }
    return symbol;
  }

  /** A function or variable of the run-time library, by its name in C. */
  external(name: string): McSymbol {
    return this.named(this.globalPrefix + name);
  }

  find(name: string): McSymbol | undefined {
    return this.byName.get(name);
  }

  /** A new local symbol, whose name others may have too. */
  marker(name: string): McSymbol {
    const symbol = this.addTemporary(name);
    symbol.temporary = false;
    return symbol;
  }

  /** A new symbol for a place in this file. */
  temporary(): McSymbol {
    const symbol = this.addTemporary(`${this.temporaryPrefix}tmp${this.all.length}`);
    symbol.isLabel = true;
    return symbol;
  }

  /** A new symbol for code or data that stands alone, and that only this file knows. `stem` must be unique; by default it is made so. */
  privateObject(stem = `tmp${this.all.length}`): McSymbol {
    return this.addTemporary(this.privatePrefix + stem);
  }

  private addTemporary(name: string): McSymbol {
    const symbol = new McSymbol(this.all.length as SymbolId, name);
    symbol.binding = Binding.Local;
    symbol.temporary = symbol.dsoLocal = symbol.isDefinition = true;
    this.all.push(symbol);
    return symbol;
  }
}

function avoiding(prefix: string, name: string): string {
  return name.startsWith(prefix) ? prefix + '_'.repeat(name.slice(prefix.length).search(/[^_]|$/) + 1) : prefix;
}
