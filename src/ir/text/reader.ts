/** Reads IR text: everything at the top level at once, and a function's body or a metadata node when it is asked for. */
import type { Source } from '../../support/diagnostics.ts';
import type { Body } from '../body.ts';
import type { IrFunction } from '../globals.ts';
import type { MetadataId, MetadataNode } from '../metadata.ts';
import { type DefaultLayout, Module, type ModuleReader } from '../module.ts';
import { BodyVerifier } from '../verify/body.ts';
import { verifyModule } from '../verify/module.ts';
import { BodyParser } from './body-parser.ts';
import { GlobalParser } from './global-parser.ts';
import { Parsers } from './parsers.ts';
import { Token } from './tokens.ts';

const BYTE_ORDER_MARK = [0xef, 0xbb, 0xbf];
const HEADER_WORDS = ['source_filename', 'target', 'module'];

export class TextReader implements ModuleReader {
  readonly module: Module;
  private readonly parsers: Parsers;
  private readonly globals: GlobalParser;
  private readonly bodies: BodyParser;
  private readonly verifier: BodyVerifier;

  constructor(source: Source) {
    this.module = new Module(source, this);
    this.parsers = new Parsers(this.module);
    this.globals = new GlobalParser(this.parsers);
    this.bodies = new BodyParser(this.parsers);
    this.verifier = new BodyVerifier(this.module, this.parsers.rules);
  }

  readModule(defaultLayout: DefaultLayout): Module {
    const { lexer, types, constants, rules } = this.parsers;
    lexer.seek(BYTE_ORDER_MARK.every((byte, index) => lexer.bytes[index] === byte) ? BYTE_ORDER_MARK.length : 0);
    while (HEADER_WORDS.includes(lexer.word())) this.parseEntity();
    const layout = defaultLayout(this.module.triple);
    if (this.module.layout.text === '') this.module.setLayout(layout, 0);
    while (lexer.token !== Token.End) {
      if (lexer.word() === 'target') throw lexer.error('the triple and the data layout must come before all definitions');
      this.parseEntity();
    }
    types.finish();
    constants.finish();
    this.globals.finish();
    verifyModule(this.module, rules);
    return this.module;
  }

  readBody(fn: IrFunction, body: Body): void {
    this.bodies.parse(fn, this.globals.parameterKeys.get(fn) ?? [], body);
    this.verifier.verify(body);
  }

  readNode(id: MetadataId): MetadataNode {
    return this.parsers.metadata.readNode(id);
  }

  private parseEntity(): void {
    const { parsers, globals, module } = this;
    const lexer = parsers.lexer;
    const word = lexer.word();
    if (word === 'define' || word === 'declare') globals.parseFunction(word === 'define');
    else if (lexer.token === Token.Global) globals.parseVariableOrAlias();
    else if (lexer.token === Token.MetadataNumber) parsers.metadata.skipDefinitions();
    else if (lexer.token === Token.Local) parsers.types.parseDefinition();
    else if (lexer.token === Token.Comdat) globals.parseComdat();
    else if (lexer.token === Token.MetadataName) this.parseNamedMetadata();
    else if (lexer.acceptWord('attributes')) parsers.attributes.parseGroup();
    else if (lexer.acceptWord('source_filename')) module.sourceFileName = this.parseAssignedString();
    else if (lexer.acceptWord('target')) this.parseTarget();
    else if (lexer.acceptWord('module')) {
      lexer.expectWord('asm');
      module.asmOffset ||= lexer.start;
      module.asm += `${lexer.expectString()}\n`;
    } else if (lexer.accept(Token.Caret)) this.skipSummaryEntry();
    else if (word === 'uselistorder' || word === 'uselistorder_bb') {
      while (!lexer.at(Token.LeftBrace) && !lexer.at(Token.End)) lexer.next();
      lexer.skipGroup();
    } else throw lexer.error('expected a definition or a declaration');
  }

  private parseAssignedString(): string {
    this.parsers.lexer.expect(Token.Equals);
    return this.parsers.lexer.expectString();
  }

  private parseTarget(): void {
    const lexer = this.parsers.lexer;
    const at = lexer.start;
    if (lexer.acceptWord('triple')) this.module.triple = this.parseAssignedString();
    else if (lexer.acceptWord('datalayout')) this.module.setLayout(this.parseAssignedString(), at);
    else throw lexer.error("expected 'triple' or 'datalayout'");
  }

  private parseNamedMetadata(): void {
    const { lexer, metadata } = this.parsers;
    const name = lexer.keyText(lexer.value);
    const nodes = this.module.metadata.named.get(name) ?? [];
    this.module.metadata.named.set(name, nodes);
    lexer.nextPastEquals();
    lexer.expect(Token.Bang);
    lexer.expect(Token.LeftBrace);
    if (lexer.token !== Token.RightBrace) {
      do nodes.push(metadata.parseReference());
      while (lexer.accept(Token.Comma));
    }
    lexer.expect(Token.RightBrace);
  }

  /** `^0 = kind: (...)`, which only link-time optimisation reads. */
  private skipSummaryEntry(): void {
    const lexer = this.parsers.lexer;
    lexer.expectUnsigned();
    lexer.expect(Token.Equals);
    lexer.next();
    if (lexer.token === Token.LeftParen) lexer.skipGroup();
    else lexer.expectUnsigned();
  }
}
