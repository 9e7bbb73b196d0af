/** The names in assembly text: labels, variables, and symbols from elsewhere. */
import { NameTable } from '../../ir/text/names.ts';
import { SectionFlag } from '../../object/elf/constants.ts';
import { ByteWriter } from '../../support/byte-writer.ts';
import { type McSymbol, SymbolKind, type SymbolTable } from '../symbols.ts';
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
    /** A place that only this file knows has none until the object needs one. */
    public mc: McSymbol | undefined,
  ) {}

  get isDefined(): boolean {
    return this.piece !== undefined || this.value !== undefined || this.isCommon;
  }
}

export class Scope {
  /** By their numbers in `names`. A name that was only asked about has none. */
  readonly all: (AsmSymbol | undefined)[] = [];
  private readonly names = new NameTable();
  private readonly scratch = new ByteWriter();
  /** The last definition of each numeric label, and the one that forward references wait for. */
  readonly backward = new Map<number, AsmSymbol>();
  readonly forward = new Map<number, AsmSymbol>();

  constructor(
    readonly table: SymbolTable,
    /** Within a module: the symbol of that name in the code around the assembly, if there is one. */
    private readonly outside: ((name: string) => McSymbol | undefined) | undefined,
  ) {}

  find(name: string): AsmSymbol | undefined {
    return this.all[this.numberOf(name)];
  }

  /** From now on, its name means this symbol. */
  replace(symbol: AsmSymbol): void {
    this.all[this.numberOf(symbol.name)] = symbol;
  }

  named(name: string, place: Place): AsmSymbol {
    const number = this.numberOf(name);
    return this.all[number] ?? this.add(number, name, place);
  }

  /** The same, for a name that stands in the text of `place`. */
  writtenAt(start: number, end: number, place: Place): AsmSymbol {
    const number = this.withRoom(this.names.internBytes(place.lexer.bytes, start, end));
    return this.all[number] ?? this.add(number, place.lexer.input.slice(start, end), place);
  }

  numberOf(name: string): number {
    const { scratch } = this;
    scratch.length = 0;
    scratch.latin1(name);
    return this.withRoom(this.names.internBytes(scratch.buffer, 0, scratch.length));
  }

  private withRoom(number: number): number {
    if (number === this.all.length) this.all.push(undefined);
    return number;
  }

  private add(number: number, name: string, place: Place): AsmSymbol {
    const outside = this.outside?.(name);
    const isLabel = this.table.isMachO ? name[0] === 'L' : name[0] === '.' && name[1] === 'L';
    // A module places inline assembly at once, after which its labels could not be added.
    const symbol = new AsmSymbol(name, place, outside ?? (isLabel ? this.outside && this.temporary() : this.table.named(name)));
    symbol.isUsed = symbol.isReferenced = outside !== undefined;
    this.all[number] = symbol;
    return symbol;
  }

  nextNumbered(number: number, place: Place): AsmSymbol {
    const symbol = this.forward.get(number) ?? new AsmSymbol(`${number}f`, place, undefined);
    this.forward.set(number, symbol);
    return symbol;
  }

  /** Gives `mc` to a symbol that has none. A label's piece defines it, unless that is already placed. */
  addToObject(symbol: AsmSymbol): McSymbol {
    const { piece } = symbol;
    const mc = this.temporary();
    symbol.mc = mc;
    mc.isDefinition = piece !== undefined;
    piece?.labels.push(symbol);
    if (piece && piece.section.flags & SectionFlag.Tls) mc.kind = SymbolKind.ThreadLocal;
    return mc;
  }

  /** Not yet defined. */
  temporary(): McSymbol {
    const symbol = this.table.temporary();
    symbol.isDefinition = false;
    return symbol;
  }
}
