/** Directives that define symbols or describe them. */
import { SectionKind } from '../../../object/sections.ts';
import { TYPE_NAMES } from '../../formats/elf.ts';
import { Binding, type McSymbol, SymbolKind, Visibility } from '../../symbols.ts';
import { referenceTo } from '../expressions.ts';
import { Padding } from '../gaps.ts';
import { errorAt, type Place, Token } from '../lexer.ts';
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
    '.weakref': (place) => weakReference(context, place),
    '.symver': (place) => version(context, place),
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

export function assign({ parser, unit, target }: Omit<DirectiveContext, 'format'>, separator: string, place: Place, once = false): void {
  if (parser.lexer.text === '.') throw parser.lexer.error("use '.org' to move the current position");
  const symbol = parser.symbol();
  parser.lexer.expect(separator);
  if (once && symbol.isDefined) throw errorAt(place, `symbol '${symbol.name}' is already defined`);
  if (!target.parseAlias?.(symbol.name, parser)) unit.assign(symbol, parser.expression(), place);
}

/** The target is weak if nothing but the alias refers to it. */
function weakReference({ parser, unit }: DirectiveContext, place: Place): void {
  const alias = parser.symbol();
  parser.lexer.expect(',');
  const target = parser.symbol();
  unit.assign(alias, referenceTo(target), place);
  (alias.mc as McSymbol).temporary = true;
  unit.lastSteps.push(() => {
    if (target.mc && !target.isDefined && !target.isBound && !target.isUsed) target.mc.binding = Binding.Weak;
  });
}

/** `.symver name, name@VERSION`: a definition gets a second name, and any other symbol is renamed. */
function version({ parser, unit }: DirectiveContext, place: Place): void {
  const { lexer } = parser;
  const symbol = parser.symbol();
  lexer.expect(',');
  const { start } = lexer;
  const written = lexer.is(Token.String) ? parser.name() : lexer.takeUntil(() => lexer.text === ',');
  const [, stem, marks, ending] = /^([^@\s\0]+)(@{1,3})([^@\s\0]*)$/.exec(written) ?? [];
  if (!marks) throw lexer.error("expected a name with a version, such as 'open@GLIBC_2.2.5'", start);
  const removes = lexer.accept(',');
  if (removes) lexer.expect('remove');
  unit.lastSteps.push(() => {
    const mc = symbol.mc as McSymbol;
    if (!mc.isDefinition && marks === '@@') throw errorAt(place, `'${symbol.name}' must be defined here to be a default version`);
    const name = stem + (marks !== '@@@' ? marks : mc.isDefinition ? '@@' : '@') + ending;
    if (!mc.isDefinition || removes || marks === '@@@') {
      mc.name = name;
      return;
    }
    const alias = unit.scope.named(name, place);
    unit.assign(alias, referenceTo(symbol), place);
    Object.assign(alias.mc as McSymbol, { binding: mc.binding, visibility: mc.visibility });
  });
}

function setType({ parser }: DirectiveContext): void {
  const { lexer } = parser;
  const symbol = parser.symbol();
  const mc = symbol.mc as McSymbol;
  lexer.accept(',');
  if (!lexer.accept('@')) lexer.accept('%');
  const { start } = lexer;
  let name = parser.name();
  if (name === 'gnu_unique_object') {
    name = 'object';
    mc.binding = Binding.Weak;
    mc.isUnique = symbol.isBound = true;
  }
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
  if (symbol.isCommon && unit.commons.some((other) => other.symbol === symbol && other.size === size && other.alignment === alignment))
    return;
  symbol.isBound = true;
  unit.claim(symbol, place);
  symbol.isCommon = true;
  unit.commons.push({ symbol, size, alignment });
}
