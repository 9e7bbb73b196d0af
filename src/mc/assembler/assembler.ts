/**
 * Reads assembly: a whole file, or the assembly within a module that is being compiled. A bad statement is noted in `errors`, and
 * reading goes on with the next.
 *
 * Statements add to a piece for each section. Pieces are laid out on their own and then placed in the object, all at the end but
 * for inline assembly's, which goes into its function at once.
 */
import type { Section } from '../../object/sections.ts';
import { SectionKind } from '../../object/sections.ts';
import { CompileError, type Note, type Source } from '../../support/diagnostics.ts';
import type { ObjectFormat } from '../format.ts';
import { ElfFormat } from '../formats/elf.ts';
import type { ObjectStreamer } from '../object-streamer.ts';
import type { InexpressibleError } from '../streamer.ts';
import type { McSymbol, SymbolTable } from '../symbols.ts';
import { dataDirectives } from './directives/data.ts';
import type { Directive } from './directives/directive.ts';
import { Frames } from './directives/frames.ts';
import { Lines } from './directives/lines.ts';
import { machODirectives } from './directives/macho.ts';
import { relocationDirectives } from './directives/relocations.ts';
import { elfDirectives } from './directives/sections.ts';
import { assign, symbolDirectives } from './directives/symbols.ts';
import { InstructionEncoder } from './encoding.ts';
import { Input } from './input.ts';
import { layOut } from './layout.ts';
import { errorAt, Lexer, type Place, Token } from './lexer.ts';
import type { Listing } from './listing.ts';
import { Parser } from './parser.ts';
import { Placer } from './placement.ts';
import { RecentInstructions } from './recent.ts';
import { Scope } from './symbols.ts';
import type { AsmTarget } from './target.ts';
import { Unit } from './unit.ts';

export interface Host {
  readonly symbols: SymbolTable;
  readonly format: ObjectFormat;
  readonly streamer: ObjectStreamer;
  /** For `.include` and `.incbin`. */
  findFile(name: string): Source | undefined;
  /** Present if the assembly is part of a module: the module's symbol of that name, if it has one. */
  readonly moduleSymbol?: (name: string) => McSymbol | undefined;
  readonly listing?: Listing;
}

export class Assembler {
  readonly errors: CompileError[] = [];
  readonly warnings: Note[] = [];
  private readonly unit: Unit;
  private readonly parser: Parser;
  private readonly input: Input;
  private readonly encoder: InstructionEncoder;
  private readonly placer: Placer;
  private readonly frames: Frames;
  private readonly lines: Lines;
  private readonly recent: RecentInstructions | undefined;
  /** The first kind decides what is read, and so has no place in a listing. */
  private readonly controls: ReadonlyMap<string, Directive>;
  private readonly directives: ReadonlyMap<string, Directive>;

  constructor(
    private readonly target: AsmTarget,
    private readonly host: Host,
  ) {
    const { format, moduleSymbol } = host;
    const unit = new Unit(new Scope(host.symbols, moduleSymbol), format.section({ kind: SectionKind.Text }));
    const parser = new Parser(new Lexer('', '', target.commentMarker), unit, target);
    const context = { parser, unit, target, format };
    this.unit = unit;
    this.parser = parser;
    this.input = new Input(parser, unit.scope, target.commentMarker, host.findFile);
    this.encoder = new InstructionEncoder(target.backend);
    this.placer = new Placer(unit, target, host.streamer, this.attempt);
    this.frames = new Frames(context);
    this.lines = new Lines(context, moduleSymbol !== undefined);
    this.recent = target.isRepeatable && !host.listing ? new RecentInstructions(target.commentMarker, unit.scope) : undefined;
    this.controls = new Map(Object.entries(this.input.directives(this.warnings)));
    const groups = [
      dataDirectives(context, this.input),
      symbolDirectives(context),
      this.frames.directives(),
      format instanceof ElfFormat ? { ...elfDirectives(context, format), ...relocationDirectives(context) } : machODirectives(context),
      this.lines.directives(),
      target.attach?.({ ...context, listing: host.listing, isInModule: moduleSymbol !== undefined, forget: () => this.recent?.forget() }) ??
        {},
    ];
    this.directives = new Map(groups.flatMap((group) => Object.entries(group)));
  }

  /** `text` has one character for each byte. */
  read(name: string, text: string, bytes?: Uint8Array): void {
    const { parser, input } = this;
    parser.lexer = new Lexer(name, text, this.target.commentMarker, undefined, bytes);
    const statement = (): void => this.statement();
    do {
      while (!parser.lexer.is(Token.EndOfInput)) {
        if (parser.lexer.atEnd) parser.lexer.next();
        else if (!this.attempt(statement)) parser.lexer.takeUntil();
      }
    } while (input.resume());
    this.attempt(() => input.checkClosed());
  }

  /** Assembles `text` at the streamer's position, which is within a function in `section`. */
  readInline(name: string, text: string, section: Section): void {
    const { unit } = this;
    const piece = unit.newPiece(section);
    unit.inline = unit.piece = piece;
    unit.previous = undefined;
    unit.stack.length = 0;
    this.read(name, text);
    this.attempt(() => this.target.flush?.());
    unit.inline = undefined;
    if (unit.piece !== piece) this.errors.push(new CompileError("inline assembly must end in its function's section"));
    if (this.errors.length === 0) this.attempt(() => layOut([piece], this.attempt));
    if (this.errors.length === 0) this.attempt(() => this.placer.place(piece));
  }

  /** Checks what can be checked without a layout. */
  close(): void {
    this.attempt(() => this.target.flush?.());
    this.attempt(() => this.frames.checkClosed());
    for (const [number, { place }] of this.unit.scope.forward) this.errors.push(errorAt(place, `there is no label '${number}' after this`));
  }

  /** Puts all that is left in the object, outside any function. */
  finish(): void {
    const { unit, attempt, errors } = this;
    this.close();
    // Within a module, a piece need not start its section.
    if (!this.host.moduleSymbol) unit.defineSectionNames();
    for (const step of unit.lastSteps) attempt(step);
    if (errors.length === 0) attempt(() => layOut(unit.piecesInOrder(), attempt));
    if (errors.length > 0) return;
    attempt(() => this.frames.write());
    attempt(() => this.lines.write());
    for (const piece of unit.piecesInOrder()) {
      this.host.streamer.switchSection(piece.section);
      if (!attempt(() => this.placer.place(piece))) return;
    }
    this.placer.finishSymbols();
  }

  /** Undefined if the field is not the assembly's. */
  locate(error: InexpressibleError): CompileError | undefined {
    return this.placer.locate(error);
  }

  private readonly attempt = (step: () => void): boolean => {
    try {
      step();
      return true;
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      this.errors.push(error);
      return false;
    }
  };

  private statement(): void {
    const { lexer } = this.parser;
    const place = lexer.place();
    const next = lexer.peek();
    if (this.input.isSkipping) {
      if (next === ':') lexer.accept(lexer.next() && ':');
      else if (!this.input.conditional(lexer.next().toLowerCase(), place)) lexer.takeUntil();
      return;
    }
    // Even where '#' starts no other comment, a line may begin with it.
    if (lexer.text === '#') {
      lexer.seek(lexer.endOfLine(lexer.start));
      return;
    }
    if (next === ':' || lexer.text === '$') {
      this.label(place);
      return;
    }
    if (next === '=' && lexer.text === '.') {
      lexer.accept(lexer.next() && '=');
      this.directive('.org', place);
    } else if (next === '=') {
      assign({ parser: this.parser, unit: this.unit, target: this.target }, '=', place);
      this.echo(place, '');
    } else if (!lexer.is(Token.Name) && lexer.text !== '{') throw lexer.expected('an instruction, a directive or a label');
    else if (this.input.expandMacro(place)) return;
    else if (lexer.text[0] === '.') this.directive(lexer.next(), place);
    else this.instruction(place);
    if (!lexer.atEnd) throw lexer.expected('the end of the line');
  }

  private label(place: Place): void {
    const { parser, unit } = this;
    const { lexer } = parser;
    const label = lexer.is(Token.Number) && /^\d{1,15}$/.test(lexer.text) ? Number(lexer.next()) : parser.label(place);
    lexer.expect(':');
    if (typeof label === 'number') unit.defineNumbered(label, place);
    else unit.defineLabel(label, place);
    this.echo(place, '');
  }

  private directive(written: string, place: Place): void {
    const known = this.directives.get(written);
    const name = known ? written : written.toLowerCase();
    const directive = known ?? this.directives.get(name);
    const control = directive ? undefined : this.controls.get(name);
    if (directive) {
      directive(place);
      this.echo(place, '\t');
    } else if (control) {
      // A macro may hide an instruction.
      if (name === '.macro') this.recent?.forget();
      control(place);
    } else if (!this.input.conditional(name, place)) {
      this.recent?.forget();
      if (!this.target.parseDirective(name, this.parser)) throw errorAt(place, `unknown directive '${name}'`);
    }
  }

  private instruction(place: Place): void {
    const { parser, recent } = this;
    const { piece } = this.unit;
    this.lines.beforeInstruction();
    const start = piece.contents(place).length;
    if (recent?.replay(parser.lexer, piece)) {
      this.target.noteRepeated?.(start, place);
      return;
    }
    parser.mentions.clear();
    const instructions = this.target.parseStatement(parser);
    for (let index = 0; index < instructions.length; index++) {
      this.encoder.append(instructions[index], place, piece);
      this.host.listing?.instruction(instructions[index], place);
    }
    if (parser.lexer.atEnd) recent?.keep(piece, parser.mentions);
  }

  private echo({ lexer, offset }: Place, indent: string): void {
    this.host.listing?.line(indent + lexer.input.slice(offset, lexer.previousEnd));
  }
}
