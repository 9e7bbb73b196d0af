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
  /** Where a streamer put it. Text leaves the offset and the size to the assembler. */
  section: Section | undefined = undefined;
  offset = 0;
  size = 0;

  constructor(
    readonly id: SymbolId,
    /** One character for each byte. */
    readonly name: string,
  ) {}
}

export class SymbolTable {
  readonly all: McSymbol[] = [];
  private readonly byName = new Map<string, McSymbol>();
  /** Starts the names of temporary symbols and labels. No other name starts with it. */
  temporaryPrefix = '.L';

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

  find(name: string): McSymbol | undefined {
    return this.byName.get(name);
  }

  /** A new symbol for a place in this file. `stem` must be unique; by default it is made so. */
  temporary(stem = `tmp${this.all.length}`): McSymbol {
    const symbol = new McSymbol(this.all.length as SymbolId, this.temporaryPrefix + stem);
    symbol.binding = Binding.Local;
    symbol.temporary = symbol.dsoLocal = symbol.isDefinition = true;
    this.all.push(symbol);
    return symbol;
  }
}
