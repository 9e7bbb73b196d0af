/** The directives for choosing a section: those that every format has, and ELF's own. */
import { SectionFlag, type SectionType } from '../../../object/elf/constants.ts';
import type { SectionDeclaration } from '../../../object/elf/sections.ts';
import type { SectionGroup } from '../../../object/sections.ts';
import { type ElfFormat, FLAG_LETTERS, SECTION_TYPE_NAMES } from '../../formats/elf.ts';
import { errorAt, type Place, Token } from '../lexer.ts';
import type { Parser } from '../parser.ts';
import type { Piece } from '../piece.ts';
import { type Directive, type DirectiveContext, type Directives, named } from './directive.ts';

/** `readPiece` reads what names a section. */
export function switchingDirectives({ unit }: DirectiveContext, readPiece: (place: Place) => Piece): Directives {
  return {
    '.section': (place) => unit.switchTo(readPiece(place)),
    '.pushsection': (place) => {
      const piece = readPiece(place);
      unit.stack.push([unit.piece, unit.previous]);
      unit.switchTo(piece);
    },
    '.popsection': (place) => {
      const saved = unit.stack.pop();
      if (!saved) throw errorAt(place, "'.popsection' has no '.pushsection'");
      [unit.piece, unit.previous] = saved;
    },
    '.previous': (place) => {
      if (!unit.previous) throw errorAt(place, 'there is no previous section');
      unit.switchTo(unit.previous);
    },
  };
}

export function elfDirectives(context: DirectiveContext, format: ElfFormat): Directives {
  const { parser, unit } = context;
  const pieceOf = (declaration: SectionDeclaration, place: Place): Piece => {
    const section = format.declareSection(declaration);
    if (!section) throw errorAt(place, `section '${declaration.name}' already has another type or other flags`);
    return unit.pieceOf(section);
  };
  const standard =
    (name: string): Directive =>
    (place) =>
      unit.switchTo(pieceOf({ name }, place));

  return {
    ...Object.fromEntries(['.text', '.data', '.bss', '.rodata'].map((name) => [name, standard(name)])),
    ...switchingDirectives(context, (place) => pieceOf(parseDeclaration(context), place)),
    '.ident': (place) => {
      const flags = SectionFlag.Merge | SectionFlag.Strings;
      const out = pieceOf({ name: '.comment', flags, entrySize: 1 }, place).contents(place);
      out.latin1(`${out.length === 0 ? '\0' : ''}${parser.string()}\0`);
    },
    // Without the table that these ask for, a linker takes every address to matter.
    ...named('.addrsig .addrsig_sym', () => void parser.lexer.takeUntil()),
  };
}

/** `name[,"flags"[,@type[,entry size][,group[,comdat]][,unique,id]]]` */
function parseDeclaration({ parser, unit, target }: DirectiveContext): SectionDeclaration {
  const { lexer } = parser;
  const name = looseName(parser);
  if (!lexer.accept(',')) return { name };
  const { start } = lexer;
  let flags = SectionFlag.None;
  let group: SectionGroup | undefined;
  for (const letter of parser.string()) {
    const flag = FLAG_LETTERS.find((row) => row[1] === letter)?.[0];
    if (letter === '?') group = unit.piece.section.group;
    else if (flag === undefined) throw lexer.error(`the section flag '${letter}' is not supported`, start);
    else flags |= flag;
  }
  const type = lexer.accept(',') ? parseType(parser, target.backend.elf.unwindSectionType) : undefined;
  let entrySize = 0;
  if (flags & SectionFlag.Merge) {
    lexer.expect(',');
    entrySize = parser.integer(1, 2 ** 31);
  }
  let signature: string | undefined;
  if (flags & SectionFlag.Group) {
    lexer.expect(',');
    signature = looseName(parser);
  }
  let hasMore = lexer.accept(',');
  if (signature !== undefined) {
    group = { signature, deduplicate: hasMore && lexer.accept('comdat') };
    if (group.deduplicate) hasMore = lexer.accept(',');
  }
  if (!hasMore) return { name, flags, type, entrySize, group };
  lexer.expect('unique');
  lexer.expect(',');
  return { name, flags, type, entrySize, group, unique: parser.integer(0, 2 ** 32 - 1) };
}

/** It may hold any punctuation but a comma. */
function looseName(parser: Parser): string {
  const { lexer } = parser;
  if (lexer.is(Token.String) || lexer.atEnd || lexer.text === ',') return parser.name();
  const { start } = lexer;
  return lexer.takeUntil(() => lexer.text === ',' || lexer.text === '\0' || (lexer.start > start && lexer.start > lexer.previousEnd));
}

function parseType(parser: Parser, unwindType: number): number {
  const { lexer } = parser;
  if (!lexer.accept('@')) lexer.accept('%');
  const { start } = lexer;
  const name = parser.name();
  const type = name === 'unwind' ? unwindType : Object.keys(SECTION_TYPE_NAMES).find((key) => SECTION_TYPE_NAMES[Number(key)] === name);
  if (type === undefined) throw lexer.error(`the section type '${name}' is not supported`, start);
  return Number(type) as SectionType;
}
