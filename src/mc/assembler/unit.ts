/** What the statements build: the pieces, the symbols, and the place where the next byte goes. */
import { SectionFlag } from '../../object/elf/constants.ts';
import type { Section } from '../../object/sections.ts';
import { dataKind } from '../fixups.ts';
import { Binding, SymbolKind } from '../symbols.ts';
import type { Expression } from './expressions.ts';
import { errorAt, type Place } from './lexer.ts';
import { Piece } from './piece.ts';
import { AsmSymbol, type Scope } from './symbols.ts';

export class Unit {
  /** Those that are placed when the file ends. */
  readonly pieces = new Map<Section, Piece>();
  /** Inline assembly has a piece of its own for its function's section. */
  inline: Piece | undefined = undefined;
  piece: Piece;
  previous: Piece | undefined = undefined;
  /** What `.pushsection` saved. */
  readonly stack: [current: Piece, previous: Piece | undefined][] = [];
  /** By a section's own piece, and then by number: the pieces that follow it. */
  private readonly subsections = new Map<Piece, Map<number, Piece>>();
  /** What must wait until every symbol is known. */
  readonly lastSteps: (() => void)[] = [];
  readonly sizes: { readonly symbol: AsmSymbol; readonly size: Expression; readonly place: Place }[] = [];
  readonly commons: { readonly symbol: AsmSymbol; readonly size: number; readonly alignment: number }[] = [];

  constructor(
    readonly scope: Scope,
    first: Section,
  ) {
    this.piece = this.pieceOf(first);
  }

  newPiece(section: Section): Piece {
    return new Piece(section, this.scope.table.temporary());
  }

  pieceOf(section: Section): Piece {
    if (section === this.inline?.section) return this.inline;
    const piece = this.pieces.get(section) ?? this.newPiece(section);
    this.pieces.set(section, piece);
    return piece;
  }

  subsectionOf(section: Section, number: number): Piece {
    if (number === 0) return this.pieceOf(section);
    const first = this.pieces.get(section) ?? this.newPiece(section);
    const others = this.subsections.get(first) ?? new Map<number, Piece>();
    const piece = others.get(number) ?? this.newPiece(section);
    this.pieces.set(section, first);
    this.subsections.set(first, others.set(number, piece));
    return piece;
  }

  piecesInOrder(): Piece[] {
    return [...this.pieces.values()].flatMap((first) => [
      first,
      ...[...(this.subsections.get(first) ?? [])].sort(([a], [b]) => a - b).map(([, piece]) => piece),
    ]);
  }

  switchTo(piece: Piece): void {
    this.previous = this.piece;
    this.piece = piece;
  }

  /** A label with no name. */
  here(place: Place, piece = this.piece): AsmSymbol {
    return this.position(new AsmSymbol('.', place, undefined), piece);
  }

  startOfSection(place: Place): AsmSymbol {
    if (this.piece === this.inline) throw errorAt(place, "inline assembly cannot know its section's start");
    return Object.assign(this.here(place), { offset: 0, gap: 0 });
  }

  defineLabel(symbol: AsmSymbol, place: Place, piece = this.piece): void {
    this.claim(symbol, place);
    this.position(symbol, piece);
    if (!symbol.mc) return;
    piece.labels.push(symbol);
    if (piece.section.flags & SectionFlag.Tls) symbol.mc.kind = SymbolKind.ThreadLocal;
  }

  defineNumbered(number: number, place: Place): void {
    const { scope } = this;
    const symbol = scope.nextNumbered(number, place);
    scope.forward.delete(number);
    scope.backward.set(number, symbol);
    this.defineLabel(symbol, place);
  }

  /** A section's name stands for its start, unless the file says something else of that name. */
  defineSectionNames(): void {
    for (const [{ name }, piece] of this.pieces) {
      const symbol = this.scope.find(name);
      if (!symbol?.mc || symbol.isDefined || symbol.isBound) continue;
      this.claim(symbol, symbol.place);
      symbol.piece = piece;
      symbol.mc.temporary = true;
      piece.labels.unshift(symbol);
    }
  }

  /** Earlier uses of a variable keep its earlier value. */
  assign(symbol: AsmSymbol, value: Expression, place: Place): void {
    if (symbol.value === undefined) {
      this.claim(symbol, place);
      symbol.value = value;
      return;
    }
    const successor = new AsmSymbol(symbol.name, place, symbol.mc);
    successor.value = value;
    successor.isBound = symbol.isBound;
    successor.isReferenced = symbol.isReferenced;
    symbol.mc = undefined;
    this.scope.replace(successor);
  }

  /** Makes sure that this is the symbol's only definition. */
  claim(symbol: AsmSymbol, place: Place): void {
    const { mc } = symbol;
    if (symbol.isDefined || mc?.isDefinition) throw errorAt(place, `symbol '${symbol.name}' is already defined`);
    symbol.place = place;
    if (!mc) return;
    mc.isDefinition = true;
    if (!symbol.isBound) mc.binding = Binding.Local;
  }

  /** `size` is 1, 2, 4 or 8. */
  emitValue(size: number, value: Expression, place: Place, piece = this.piece): void {
    if (value === 0n && piece.section.isZeroFill) {
      piece.fill(size, 0, place);
      return;
    }
    const out = piece.contents(place);
    if (typeof value !== 'bigint') {
      piece.addField(out.length, dataKind(size), value, 0, place);
      out.integer(size, 0);
    } else if (size === 8) {
      out.u32(Number(BigInt.asIntN(32, value)));
      out.u32(Number(value >> 32n));
    } else {
      const number = Number(value);
      const half = (1 << (size * 8 - 2)) * 2;
      if (number < -half || number >= 2 * half) throw errorAt(place, `${value} does not fit in ${size * 8} bits`);
      out.integer(size, number | 0);
    }
  }

  private position(symbol: AsmSymbol, piece: Piece): AsmSymbol {
    symbol.piece = piece;
    symbol.offset = piece.offset;
    symbol.gap = piece.gaps.length;
    return symbol;
  }
}
