/** Mach-O's directives for sections and symbols, for the assembly within a module. */
import { SectionKind } from '../../../object/sections.ts';
import { CompileError } from '../../../support/diagnostics.ts';
import { Binding, type McSymbol, Visibility } from '../../symbols.ts';
import { errorAt, type Place } from '../lexer.ts';
import type { Piece } from '../piece.ts';
import { type Directive, type DirectiveContext, type Directives, named } from './directive.ts';
import { switchingDirectives } from './sections.ts';

export function machODirectives(context: DirectiveContext): Directives {
  const { parser, unit, format } = context;
  const standard =
    (kind: SectionKind): Directive =>
    () =>
      unit.switchTo(unit.pieceOf(format.section({ kind, entrySize: 1 })));
  const describe =
    (change: Partial<Pick<McSymbol, 'binding' | 'visibility' | 'isRetained' | 'isInterior'>>): Directive =>
    () =>
      parser.list(() => {
        const symbol = parser.symbol();
        const mc = symbol.mc as McSymbol;
        if (mc.temporary) throw errorAt(symbol.place, `'${symbol.name}' is a local label`);
        if (change.visibility !== undefined && !symbol.isBound) mc.binding = Binding.Global;
        symbol.isBound ||= change.binding !== undefined || change.visibility !== undefined;
        Object.assign(mc, change);
      });

  function readPiece(place: Place): Piece {
    try {
      return unit.pieceOf(format.section({ kind: SectionKind.Data, name: parser.lexer.takeUntil() }));
    } catch (error) {
      throw error instanceof CompileError ? errorAt(place, error.message) : error;
    }
  }

  return {
    ...switchingDirectives(context, readPiece),
    '.text': standard(SectionKind.Text),
    '.data': standard(SectionKind.Data),
    '.bss': standard(SectionKind.ZeroFill),
    '.const': standard(SectionKind.ReadOnly),
    '.const_data': standard(SectionKind.Relocated),
    '.cstring': standard(SectionKind.MergeableStrings),
    '.private_extern': describe({ visibility: Visibility.Hidden }),
    ...named('.weak_definition .weak_reference', describe({ binding: Binding.Weak })),
    '.no_dead_strip': describe({ isRetained: true }),
    '.alt_entry': describe({ isInterior: true }),
    // The module says the first, and the second is only a hint for the linker.
    ...named('.subsections_via_symbols .loh', () => void parser.lexer.takeUntil()),
    ...named('.cfi_startproc .comm .lcomm .type .size .protected', (place) => {
      throw errorAt(place, 'this directive is not supported in Mach-O');
    }),
  };
}
