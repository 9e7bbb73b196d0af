/** `.reloc PLACE, TYPE[, VALUE]`, which asks ELF for a relocation by name. */
import { namesByType, RELOCATIONS_BY_MACHINE } from '../../../object/elf/relocation-names.ts';
import { PLAIN, type Variant } from '../../inst.ts';
import { combine, type Expression, referenceTo } from '../expressions.ts';
import { errorAt, type Place } from '../lexer.ts';
import type { DirectiveContext, Directives } from './directive.ts';

export function relocationDirectives({ parser, unit, target }: DirectiveContext): Directives {
  const { elf } = target.backend;
  let types: Map<string, Variant> | undefined;
  const readType = (): Variant => {
    const { lexer } = parser;
    types ??= new Map([...namesByType(RELOCATIONS_BY_MACHINE[elf.machine])].map(([type, name]) => [name, type]));
    const type = lexer.text === 'BFD_RELOC_NONE' ? PLAIN : types.get(lexer.text);
    if (type === undefined) throw lexer.expected("the name of one of this target's relocations");
    lexer.next();
    return type;
  };
  const readPosition = (place: Place): Expression => {
    const position = parser.expression();
    return typeof position === 'bigint' ? combine('+', referenceTo(unit.startOfSection(place)), position, place) : position;
  };
  return {
    '.reloc': (place) => {
      const position = readPosition(place);
      parser.lexer.expect(',');
      const type = readType();
      const value = parser.lexer.accept(',') ? parser.expression() : 0n;
      if (unit.piece.section.isZeroFill) throw errorAt(place, 'a section of zeros can have no relocation');
      unit.piece.relocations.push({ position, type, value, place });
    },
  };
}
