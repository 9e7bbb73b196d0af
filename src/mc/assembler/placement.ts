/** Hands what has been laid out to the object: each piece's bytes, labels and open fields, and then what is known of the symbols. */
import type { CompileError } from '../../support/diagnostics.ts';
import { FixupKind } from '../backend.ts';
import { Fixups, NO_SYMBOL } from '../fixups.ts';
import { PLAIN } from '../inst.ts';
import type { ObjectStreamer } from '../object-streamer.ts';
import type { InexpressibleError } from '../streamer.ts';
import { Binding, type McSymbol, SymbolKind } from '../symbols.ts';
import { evaluate, isConstant } from './expressions.ts';
import { laidOutValue } from './gaps.ts';
import { finalContents } from './layout.ts';
import { errorAt } from './lexer.ts';
import type { Field, Piece } from './piece.ts';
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
    if (contents) for (const field of piece.fields) this.attempt(() => this.resolve(piece, field, contents));
    for (const label of piece.labels) streamer.define((label.mc as McSymbol).id, piece.address(label));
    if (contents) streamer.bytes(contents);
    else streamer.zeros(piece.size);
  }

  /** Once every piece is placed. */
  finishSymbols(): void {
    const { unit, streamer, attempt } = this;
    for (const { symbol, size, alignment } of unit.commons) streamer.common(symbol.mc as McSymbol, size, alignment);
    for (const { symbol, size, place } of unit.sizes)
      attempt(() => streamer.setSize(symbol.mc as McSymbol, Number(laidOutValue(size, place))));
    for (const symbol of unit.scope.byName.values()) {
      const mc = symbol.mc as McSymbol;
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
    const { variant } = value.added[0];
    const [symbol, offset] = this.objectSymbol(value.added[0].symbol);
    const [baseSymbol, baseOffset] = base ? this.objectSymbol(base.symbol) : [undefined, 0];
    if (this.target.isThreadLocal(variant)) symbol.kind = SymbolKind.ThreadLocal;
    this.streamer.fieldAhead(at, kind, variant, symbol, value.constant + BigInt(field.bias + offset - baseOffset), baseSymbol);
  }

  /** A label that has no symbol of its own is an offset from the start of its piece. */
  private objectSymbol(symbol: AsmSymbol): [McSymbol, number] {
    const { piece } = symbol;
    symbol.isReferenced = true;
    if (!symbol.mc && piece?.isMeasured) return [piece.anchor, piece.address(symbol)];
    if (!symbol.mc) {
      if (symbol.value !== undefined) throw errorAt(symbol.place, `'${symbol.name}' is redefined, so no relocation can name it`);
      symbol.mc = this.unit.scope.temporary();
      symbol.mc.isDefinition = piece !== undefined;
      piece?.labels.push(symbol);
    }
    return [symbol.mc, 0];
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
      const [target, offset] = this.objectSymbol(symbol);
      if (mc.kind === SymbolKind.Unknown) mc.kind = target.kind;
      this.streamer.alias(mc, target, offset + Number(value.constant));
    } else if (mc.binding !== Binding.Local || variable.isReferenced) {
      throw errorAt(variable.place, `'${variable.name}' must be a number of up to 53 bits, or a place in this file`);
    }
  }
}
