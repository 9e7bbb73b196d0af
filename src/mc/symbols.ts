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

  constructor(
    readonly id: SymbolId,
    /** One character for each byte. */
    readonly name: string,
  ) {}
}

export class SymbolTable {
  readonly all: McSymbol[] = [];
  private readonly byName = new Map<string, McSymbol>();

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
}
