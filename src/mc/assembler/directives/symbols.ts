/** Directives that define symbols or describe them. */
import { SectionKind } from '../../../object/sections.ts';
import { TYPE_NAMES } from '../../formats/elf.ts';
import { Binding, type McSymbol, SymbolKind, Visibility } from '../../symbols.ts';
import { Padding } from '../gaps.ts';
import { errorAt, type Place } from '../lexer.ts';
import { MAX_ZERO_FILL } from '../piece.ts';
import type { AsmSymbol } from '../symbols.ts';
import { type Directive, type DirectiveContext, type Directives, named, parseAlignment } from './directive.ts';

/** By `SymbolKind`. */
const TYPE_CONSTANTS = ['STT_NOTYPE', 'STT_FUNC', 'STT_OBJECT', 'STT_TLS', 'STT_GNU_IFUNC'];

export function symbolDirectives(context: DirectiveContext): Directives {
  const { parser, unit } = context;
  const each =
    (change: (mc: McSymbol, symbol: AsmSymbol) => void): Directive =>
    () =>
      parser.list(() => {
        const symbol = parser.symbol();
        change(symbol.mc as McSymbol, symbol);
      });
  const bind = (binding: Binding): Directive =>
    each((mc, symbol) => {
      if (mc.temporary && binding !== Binding.Local)
        throw errorAt(symbol.place, `'${symbol.name}' is a local label, and cannot be exported`);
      if (binding !== Binding.Global || !symbol.isBound || mc.binding !== Binding.Weak) mc.binding = binding;
      symbol.isBound = true;
    });
  const show = (visibility: Visibility): Directive =>
    each((mc) => {
      mc.visibility = visibility;
    });

  return {
    ...named('.globl .global', bind(Binding.Global)),
    '.weak': bind(Binding.Weak),
    '.local': bind(Binding.Local),
    ...named('.hidden .internal', show(Visibility.Hidden)),
    '.protected': show(Visibility.Protected),
    '.extern': each(() => {}),
    ...named('.set .equ', (place) => assign(context, ',', place)),
    '.equiv': (place) => assign(context, ',', place, true),
    '.type': () => setType(context),
    '.size': (place) => {
      const symbol = parser.symbol();
      parser.lexer.expect(',');
      unit.sizes.push({ symbol, size: parser.expression(), place });
    },
    '.comm': (place) => common(context, false, place),
    '.lcomm': (place) => common(context, true, place),
  };
}

export function assign({ parser, unit }: Pick<DirectiveContext, 'parser' | 'unit'>, separator: string, place: Place, once = false): void {
  if (parser.lexer.text === '.') throw parser.lexer.error("use '.org' to move the current position");
  const symbol = parser.symbol();
  parser.lexer.expect(separator);
  if (once && symbol.isDefined) throw errorAt(place, `symbol '${symbol.name}' is already defined`);
  unit.assign(symbol, parser.expression(), place);
}

function setType({ parser }: DirectiveContext): void {
  const { lexer } = parser;
  const mc = parser.symbol().mc as McSymbol;
  lexer.accept(',');
  if (!lexer.accept('@')) lexer.accept('%');
  const { start } = lexer;
  const name = parser.name();
  const kind = name === 'notype' ? SymbolKind.Unknown : Math.max(TYPE_NAMES.indexOf(name), TYPE_CONSTANTS.indexOf(name));
  if (kind < 0) throw lexer.error(`the symbol type '${name}' is not supported`, start);
  if (mc.kind !== SymbolKind.ThreadLocal) mc.kind = kind;
}

function common({ parser, unit, format }: DirectiveContext, isLocal: boolean, place: Place): void {
  const symbol = parser.symbol();
  const mc = symbol.mc as McSymbol;
  parser.lexer.expect(',');
  const size = parser.integer(0, MAX_ZERO_FILL);
  const alignment = parser.lexer.accept(',') ? parseAlignment(parser) : 1;
  mc.kind ||= SymbolKind.Object;
  if (isLocal || mc.binding === Binding.Local) {
    const piece = unit.pieceOf(format.section({ kind: SectionKind.ZeroFill }));
    piece.alignment = Math.max(piece.alignment, alignment);
    piece.addGap(new Padding(place, alignment, alignment, 0));
    unit.defineLabel(symbol, place, piece);
    piece.fill(size, 0, place);
    mc.size = size;
    return;
  }
  symbol.isBound = true;
  unit.claim(symbol, place);
  symbol.isCommon = true;
  unit.commons.push({ symbol, size, alignment });
}
