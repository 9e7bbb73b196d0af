/** `.file` and `.loc`, from which the line table is made. Each section with rows is one sequence. */

import { LineTable, RowFlag, type SourceFile } from '../../../object/dwarf/lines.ts';
import { SectionKind } from '../../../object/sections.ts';
import { dataKind } from '../../fixups.ts';
import { ElfFormat } from '../../formats/elf.ts';
import { referenceTo } from '../expressions.ts';
import { errorAt, type Place, Token } from '../lexer.ts';
import type { Piece } from '../piece.ts';
import type { AsmSymbol } from '../symbols.ts';
import type { DirectiveContext, Directives } from './directive.ts';

interface Row {
  readonly place: Place;
  readonly file: number;
  readonly line: number;
  readonly column: number;
  readonly flags: RowFlag;
}

const MAX_FILES = 1 << 20;
const MAX_NUMBER = 2 ** 32 - 1;

export class Lines {
  /** File 0 asks for DWARF 5. */
  private readonly files: (SourceFile | undefined)[] = [];
  private readonly sequences = new Map<Piece, [AsmSymbol, Row][]>();
  /** Waits for the next instruction. */
  private pending: Row | undefined = undefined;
  private statement = RowFlag.Statement;

  constructor(
    private readonly context: DirectiveContext,
    /** The module has its own name and line table. */
    private readonly isInModule: boolean,
  ) {}

  directives(): Directives {
    return { '.file': (place) => this.file(place), '.loc': (place) => this.locate(place) };
  }

  beforeInstruction(): void {
    const { pending } = this;
    if (!pending) return;
    const { unit } = this.context;
    const rows = this.sequences.get(unit.piece) ?? [];
    rows.push([unit.here(pending.place), pending]);
    this.sequences.set(unit.piece, rows);
    this.pending = undefined;
  }

  write(): void {
    if (this.files.length === 0) return;
    const { unit, format, target } = this.context;
    const { pointerBytes } = target.backend;
    const [root, ...files] = this.files;
    const table = new LineTable(root ? 5 : 4, pointerBytes);
    table.root = root;
    for (const file of files) table.files.push(file ?? { directory: '', name: '<unknown>' });
    const addresses = [...this.sequences].map(([code, rows]) => {
      const field = table.beginSequence();
      const [[first]] = rows;
      const start = code.address(first);
      for (const [label, { file, line, column, flags }] of rows) table.row(code.address(label) - start, file, line, column, flags);
      table.endSequence(code.size - start);
      return { field, first };
    });
    const piece = unit.pieceOf(format.section({ kind: SectionKind.Debug, name: 'debug_line' }));
    const program = table.write(piece.bytes);
    for (const { field, first } of addresses) piece.addField(program + field, dataKind(pointerBytes), referenceTo(first), 0, first.place);
  }

  private file(place: Place): void {
    const { parser, format } = this.context;
    const { lexer } = parser;
    const path = (): string => parser.string().replaceAll('\0', '');
    if (lexer.is(Token.String)) {
      const name = path();
      if (!this.isInModule && format instanceof ElfFormat) format.sourceName = name;
      return;
    }
    if (this.isInModule) throw errorAt(place, "assembly in a module cannot add to the module's line table");
    const number = parser.integer(0, MAX_FILES);
    const first = path();
    const file = lexer.is(Token.String) ? { directory: first, name: path() } : { directory: '', name: first };
    while (lexer.accept('md5') || lexer.accept('source')) if (!lexer.atEnd) lexer.next();
    const earlier = this.files[number];
    if (earlier && earlier.name !== file.name) throw errorAt(place, `file ${number} already has another name`);
    this.files[number] = file;
  }

  /** GCC names the number of each row among those at one address. Debuggers do without it, so each is 0. */
  private view(place: Place): void {
    const { parser, unit } = this.context;
    if (parser.lexer.is(Token.Name)) unit.assign(parser.symbol(), 0n, place);
    else parser.integer(0, 0);
  }

  private locate(place: Place): void {
    const { parser } = this.context;
    const { lexer } = parser;
    const { start } = lexer;
    const file = parser.integer(0, MAX_FILES);
    if (!this.files[file]) throw lexer.error(`no '.file' has the number ${file}`, start);
    const line = parser.integer(0, MAX_NUMBER);
    const column = lexer.is(Token.Number) ? parser.integer(0, MAX_NUMBER) : 0;
    let flags = RowFlag.None;
    while (!lexer.atEnd) {
      if (lexer.accept('prologue_end')) flags = RowFlag.PrologueEnd;
      else if (lexer.accept('is_stmt')) this.statement = parser.integer(0, 1);
      else if (lexer.accept('view')) this.view(place);
      else if (lexer.accept('discriminator') || lexer.accept('isa')) parser.integer(0, MAX_NUMBER);
      else if (!lexer.accept('epilogue_begin') && !lexer.accept('basic_block')) throw lexer.error("unknown option of '.loc'");
    }
    this.beforeInstruction();
    this.pending = { place, file, line, column, flags: flags | this.statement };
  }
}
