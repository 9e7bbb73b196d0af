/** The names in assembly text: labels, variables, and symbols from elsewhere. */
import type { McSymbol, SymbolTable } from '../symbols.ts';
import type { Expression } from './expressions.ts';
import type { Place } from './lexer.ts';
import type { Piece } from './piece.ts';

export class AsmSymbol {
  /** A label is `offset` fixed bytes and `gap` gaps into its piece. */
  piece: Piece | undefined = undefined;
  offset = 0;
  gap = 0;
  /** What a variable stands for. */
  value: Expression | undefined = undefined;
  /** A directive has given its binding. */
  isBound = false;
  isCommon = false;
  /** An expression names it, or it belongs to the code around the assembly. */
  isUsed = false;
  /** The object refers to it, so it must be defined even if it is only a variable. */
  isReferenced = false;

  constructor(
    readonly name: string,
    /** Its definition, or else its first mention. */
    public place: Place,
    /** A place with no name of its own needs none. */
    public mc: McSymbol | undefined,
  ) {}

  get isDefined(): boolean {
    return this.piece !== undefined || this.value !== undefined || this.isCommon;
  }
}

export class Scope {
  readonly byName = new Map<string, AsmSymbol>();
  /** The last definition of each numeric label, and the one that forward references wait for. */
  readonly backward = new Map<number, AsmSymbol>();
  readonly forward = new Map<number, AsmSymbol>();

  constructor(
    readonly table: SymbolTable,
    /** The symbol of that name in the code around the assembly, if there is one. */
    private readonly outside: (name: string) => McSymbol | undefined,
  ) {}

  named(name: string, place: Place): AsmSymbol {
    let symbol = this.byName.get(name);
    if (!symbol) {
      const outside = this.outside(name);
      symbol = new AsmSymbol(
        name,
        place,
        outside ?? (name.startsWith(this.table.isMachO ? 'L' : '.L') ? this.temporary() : this.table.named(name)),
      );
      symbol.isUsed = outside !== undefined;
      this.byName.set(name, symbol);
    }
    return symbol;
  }

  nextNumbered(number: number, place: Place): AsmSymbol {
    const symbol = this.forward.get(number) ?? new AsmSymbol(`${number}f`, place, undefined);
    this.forward.set(number, symbol);
    return symbol;
  }

  /** Not yet defined. */
  temporary(): McSymbol {
    const symbol = this.table.temporary();
    symbol.isDefinition = false;
    return symbol;
  }
}
