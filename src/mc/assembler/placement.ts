/** Hands what has been laid out to the object: each piece's bytes, labels and open fields, and then what is known of the symbols. */
import { SectionFlag } from '../../object/elf/constants.ts';
import type { CompileError } from '../../support/diagnostics.ts';
import { FixupKind } from '../backend.ts';
import { Fixups, NO_SYMBOL } from '../fixups.ts';
import { PLAIN } from '../inst.ts';
import type { ObjectStreamer } from '../object-streamer.ts';
import type { InexpressibleError } from '../streamer.ts';
import { Binding, type McSymbol, SymbolKind } from '../symbols.ts';
import { evaluate, isConstant, isPlainReference, type Reference } from './expressions.ts';
import { laidOutValue } from './gaps.ts';
import { finalContents } from './layout.ts';
import { errorAt } from './lexer.ts';
import type { Field, NamedRelocation, Piece } from './piece.ts';
import type { AsmSymbol } from './symbols.ts';
import type { AsmTarget } from './target.ts';
import type { Unit } from './unit.ts';

export class Placer {
  private readonly placed: Piece[] = [];
  /** Only for its way of storing a number in a field. */
  private readonly constants = new Fixups();

  constructor(
    private readonly unit: Unit,
    private readonly target: AsmTarget,
    private readonly streamer: ObjectStreamer,
    private readonly attempt: (step: () => void) => boolean,
  ) {}

  /** The streamer must be in the piece's section. */
  place(piece: Piece): void {
    const { streamer } = this;
    this.placed.push(piece);
    if (piece.alignment > 1) streamer.align(piece.alignment, piece.alignment);
    streamer.define(piece.anchor.id);
    const contents = piece.section.isZeroFill ? undefined : finalContents(piece);
    if (contents) this.resolveFields(piece, contents);
    for (const relocation of piece.relocations) this.attempt(() => this.relocate(piece, relocation));
    this.defineLabels(piece);
    if (contents) streamer.bytes(contents);
    else streamer.zeros(piece.size);
  }

  /** Once every piece is placed. */
  finishSymbols(): void {
    const { unit, streamer, attempt } = this;
    for (const { symbol, size, alignment } of unit.commons) streamer.common(symbol.mc as McSymbol, size, alignment);
    for (const { symbol, size, place } of unit.sizes)
      attempt(() => streamer.setSize(symbol.mc as McSymbol, Number(laidOutValue(size, place))));
    for (const symbol of unit.scope.all) {
      if (!symbol?.mc) continue;
      const { mc } = symbol;
      if (symbol.value !== undefined) attempt(() => this.exportVariable(symbol, mc));
      else if (mc.isDefinition) continue;
      else if (mc.binding !== Binding.Local) mc.isListed = symbol.isBound && mc.binding === Binding.Global;
      else if (symbol.isReferenced) attempt(() => this.undefinedSymbol(symbol));
    }
  }

  /** Finds the statement that the object's writer complained of. */
  locate({ message, section, offset }: InexpressibleError): CompileError | undefined {
    for (const piece of this.placed.filter((candidate) => candidate.section === section)) {
      const field = piece.fields.find((candidate) => piece.anchor.offset + piece.address(candidate) === offset);
      if (field) return errorAt(field.place, message);
    }
    return undefined;
  }

  private undefinedSymbol({ name, place }: AsmSymbol): never {
    throw errorAt(place, `local symbol '${name}' is not defined`);
  }

  private defineLabels(piece: Piece): void {
    for (const label of piece.labels) this.streamer.define((label.mc as McSymbol).id, piece.address(label));
    piece.isPlaced = true;
  }

  private resolveFields(piece: Piece, contents: Uint8Array): void {
    const { fields } = piece;
    let next = 0;
    const resolveRest = (): void => {
      while (next < fields.length) {
        const field = fields[next++];
        if (!isPlainReference(field.expression)) this.resolve(piece, field, contents);
        else if (!this.fillNearby(piece, field, field.expression, contents)) this.refer(piece, field, field.expression, 0n, undefined);
      }
    };
    while (next < fields.length) this.attempt(resolveRest);
  }

  /** Most fields of a target's own kinds are distances to labels of the same piece, of which the object need not hear. */
  private fillNearby(piece: Piece, field: Field, { symbol, variant }: Reference, contents: Uint8Array): boolean {
    const { kind, bias, place } = field;
    const { backend } = this.target;
    if (symbol.mc || symbol.piece !== piece || kind < FixupKind.FirstTarget || !backend.isDistance(kind, variant)) return false;
    const at = piece.address(field);
    if (backend.applyFixup(kind, contents, at, piece.address(symbol) + bias - at)) return true;
    throw errorAt(place, 'a distance between two addresses does not fit in its field');
  }

  private resolve(piece: Piece, field: Field, contents: Uint8Array): void {
    const { kind, place } = field;
    const { backend } = this.target;
    const at = piece.address(field);
    const value = evaluate(field.expression, place);
    const isData = kind < FixupKind.Relative8;
    if (value && isConstant(value)) {
      if (!isData && (kind < FixupKind.FirstTarget || backend.isDistance(kind, PLAIN)))
        throw errorAt(place, 'expected a label, not a fixed address');
      const fixup = this.constants.add(0, at, kind, PLAIN, NO_SYMBOL, 0);
      this.constants.setWideAddend(fixup, value.constant + BigInt(field.bias));
      if (!this.constants.storeAddend(fixup, contents, backend)) throw errorAt(place, `${value.constant} does not fit in its field`);
      return;
    }
    const base = value?.subtracted[0];
    if (value?.added.length !== 1 || value.subtracted.length > (isData ? 1 : 0) || (base && base.variant !== PLAIN))
      throw errorAt(place, 'no relocation can express this');
    this.refer(piece, field, value.added[0], value.constant, base?.symbol);
  }

  private refer(piece: Piece, field: Field, { symbol, variant }: Reference, constant: bigint, base: AsmSymbol | undefined): void {
    const { kind } = field;
    const anchor = variant === PLAIN ? this.anchorOf(symbol) : undefined;
    const baseAnchor = base && this.anchorOf(base);
    const offset = field.bias + (anchor ? anchor.address(symbol) : 0) - (baseAnchor ? baseAnchor.address(base) : 0);
    const target = anchor ? anchor.anchor : this.objectSymbol(symbol);
    if (this.target.isThreadLocal(variant)) target.kind = SymbolKind.ThreadLocal;
    const addend = constant === 0n ? offset : constant + BigInt(offset);
    this.streamer.fieldAhead(
      piece.address(field),
      kind,
      variant,
      target,
      addend,
      baseAnchor ? baseAnchor.anchor : base && this.objectSymbol(base),
    );
  }

  private relocate(piece: Piece, { position, type, value: expression, place }: NamedRelocation): void {
    const where = evaluate(position, place, true);
    const label = where?.added.length === 1 && where.subtracted.length === 0 ? where.added[0].symbol : undefined;
    const at = label?.piece === piece ? piece.address(label) + Number(where?.constant) : -1;
    if (at < 0 || at > piece.size) throw errorAt(place, 'expected a place in this section');
    const value = evaluate(expression, place);
    if (!value || value.added.length > 1 || value.subtracted.length > 0 || value.added.some(({ variant }) => variant !== PLAIN))
      throw errorAt(place, 'expected a symbol, a number, or their sum');
    if (value.constant !== 0n && type !== PLAIN && !this.target.backend.elf.explicitAddends)
      throw errorAt(place, "on this target, a relocation's addend goes in the bytes that it patches");
    // A listed definition without a section stands for the number 0.
    const symbol = isConstant(value)
      ? Object.assign(this.unit.scope.table.temporary(), { isListed: true })
      : this.objectSymbol(value.added[0].symbol);
    this.streamer.fieldAhead(at, FixupKind.Named, type, symbol, value.constant);
  }

  /** The label's piece, if an offset from its start can stand for the label. A linker moves the entries of a section that it merges. */
  private anchorOf({ mc, piece }: AsmSymbol): Piece | undefined {
    return !mc && piece?.isMeasured && !(piece.section.flags & (SectionFlag.Merge | SectionFlag.Tls)) ? piece : undefined;
  }

  private objectSymbol(symbol: AsmSymbol): McSymbol {
    const { piece } = symbol;
    symbol.isReferenced = true;
    if (symbol.mc) return symbol.mc;
    if (symbol.value !== undefined) throw errorAt(symbol.place, `'${symbol.name}' is redefined, so no relocation can name it`);
    const mc = this.unit.scope.addToObject(symbol);
    if (piece?.isPlaced) this.streamer.alias(mc, piece.anchor, piece.address(symbol));
    return mc;
  }

  private exportVariable(variable: AsmSymbol, mc: McSymbol): void {
    if (mc.temporary && !variable.isReferenced) return;
    const value = evaluate(variable.value ?? 0n, variable.place, true);
    if (value && isConstant(value) && Number.isSafeInteger(Number(value.constant))) {
      mc.offset = Number(value.constant);
      mc.isListed = true;
      return;
    }
    const { symbol, variant } =
      value?.added.length === 1 && value.subtracted.length === 0 ? value.added[0] : { symbol: undefined, variant: 0 };
    if (value && symbol && variant === PLAIN && !symbol.isCommon && (symbol.piece || symbol.mc?.isDefinition)) {
      const target = this.objectSymbol(symbol);
      if (mc.kind === SymbolKind.Unknown) mc.kind = target.kind;
      this.streamer.alias(mc, target, Number(value.constant));
    } else if (mc.binding !== Binding.Local || variable.isReferenced) {
      throw errorAt(variable.place, `'${variable.name}' must be a number of up to 53 bits, or a place in this file`);
    }
  }
}
