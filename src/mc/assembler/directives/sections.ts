/** The directives for choosing a section: those that every format has, and ELF's own. */
import { SectionFlag } from '../../../object/elf/constants.ts';
import type { SectionDeclaration } from '../../../object/elf/sections.ts';
import type { SectionGroup } from '../../../object/sections.ts';
import { type ElfFormat, FLAG_LETTERS, SECTION_TYPE_NAMES } from '../../formats/elf.ts';
import { errorAt, type Place, Token } from '../lexer.ts';
import type { Parser } from '../parser.ts';
import type { Piece } from '../piece.ts';
import type { AsmSymbol } from '../symbols.ts';
import { type Directive, type DirectiveContext, type Directives, named } from './directive.ts';

interface Declaration extends SectionDeclaration {
  readonly subsection?: number;
  /** The linker keeps and orders the section with this symbol's. */
  readonly linked?: AsmSymbol;
}

const SECTION_TYPES = new Map(Object.entries(SECTION_TYPE_NAMES).map(([type, name]) => [name, Number(type)]));
/** The flags that only assembly gives. `l` is for x86-64's large data. */
const MORE_FLAGS: Readonly<Record<string, number>> = { o: SectionFlag.LinkOrder, l: 0x10000000 };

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
  const linkedIds = new Map<AsmSymbol, number>();
  const pieceOf = (declaration: Declaration, place: Place): Piece => {
    const { linked, subsection = 0 } = declaration;
    // Each symbol that orders a section has a section of its own.
    if (linked && !linkedIds.has(linked)) linkedIds.set(linked, -1 - linkedIds.size);
    const section = format.declareSection(linked ? { unique: linkedIds.get(linked), ...declaration } : declaration);
    if (!section) throw errorAt(place, `section '${declaration.name}' already has another type or other flags`);
    if (linked) {
      unit.lastSteps.push(() => {
        section.link = linked.piece?.section ?? linked.mc?.section;
        if (!section.link) throw errorAt(place, `'${linked.name}' must be a label of this file`);
      });
    }
    return unit.subsectionOf(section, subsection);
  };
  const standard =
    (name: string): Directive =>
    (place) =>
      unit.switchTo(pieceOf({ name, subsection: parseSubsection(parser) }, place));

  return {
    ...Object.fromEntries(['.text', '.data', '.bss', '.rodata'].map((name) => [name, standard(name)])),
    ...switchingDirectives(context, (place) => pieceOf(parseDeclaration(context), place)),
    '.subsection': () => unit.switchTo(unit.subsectionOf(unit.piece.section, parseSubsection(parser))),
    '.ident': (place) => {
      const flags = SectionFlag.Merge | SectionFlag.Strings;
      const out = pieceOf({ name: '.comment', flags, entrySize: 1 }, place).contents(place);
      out.latin1(`${out.length === 0 ? '\0' : ''}${parser.string()}\0`);
    },
    // Without the table that these ask for, a linker takes every address to matter.
    ...named('.addrsig .addrsig_sym', () => void parser.lexer.takeUntil()),
  };
}

function parseSubsection(parser: Parser): number {
  return parser.lexer.atEnd ? 0 : parser.integer(0, 2 ** 31 - 1);
}

/** `name[,subsection][,"flags"[,@type[,entry size][,linked symbol][,group[,comdat]][,unique,id]]]` */
function parseDeclaration({ parser, unit, target }: DirectiveContext): Declaration {
  const { lexer } = parser;
  const name = looseName(parser);
  if (!lexer.accept(',')) return { name };
  const subsection = lexer.is(Token.String) ? 0 : parseSubsection(parser);
  if (!lexer.is(Token.String) && !lexer.accept(',')) return { name, subsection };
  const { start } = lexer;
  let flags = SectionFlag.None;
  let group: SectionGroup | undefined;
  for (const letter of parser.string()) {
    const flag = FLAG_LETTERS.find((row) => row[1] === letter)?.[0] ?? MORE_FLAGS[letter];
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
  let linked: AsmSymbol | undefined;
  if (flags & SectionFlag.LinkOrder) {
    lexer.expect(',');
    linked = parser.symbol();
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
  const declaration = { name, flags, type, entrySize, group, linked, subsection };
  if (!hasMore) return declaration;
  lexer.expect('unique');
  lexer.expect(',');
  return { ...declaration, unique: parser.integer(0, 2 ** 32 - 1) };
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
  if (lexer.is(Token.Number)) return parser.integer(0, 2 ** 32 - 1);
  const name = parser.name();
  const type = name === 'unwind' ? unwindType : SECTION_TYPES.get(name);
  if (type === undefined) throw lexer.error(`the section type '${name}' is not supported`, start);
  return type;
}
