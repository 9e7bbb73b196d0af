/**
 * Notes where each metadata node is written, and parses one when it is asked for. The id of a numbered node is twice its key, and that
 * of a node written in place is twice its offset plus 1.
 */
import { EpochMap } from '../../support/arrays.ts';
import { DWARF_LANGUAGES, type MetadataId, MetadataNode, type MetadataOperand, NO_METADATA } from '../metadata.ts';
import type { ConstantParser } from './constant-parser.ts';
import type { Lexer } from './lexer.ts';
import { Token } from './tokens.ts';

const EMISSION_KINDS = ['NoDebug', 'FullDebug', 'LineTablesOnly', 'DebugDirectivesOnly'];

export class MetadataParser {
  /** By key, where the text after `!0` starts; 0 if there is no such node. */
  private readonly offsets = new EpochMap<number>(0);
  private readonly fieldNames = new Map<number, string>();

  constructor(
    private readonly lexer: Lexer,
    private readonly constantParser: ConstantParser,
  ) {}

  /** Every `!0 = ...` from here on. */
  skipDefinitions(): void {
    const { lexer, offsets } = this;
    while (lexer.token === Token.MetadataNumber) {
      if (offsets.get(lexer.value) !== 0) throw lexer.error(`redefinition of '!${lexer.keyText(lexer.value)}'`);
      offsets.set(lexer.value, lexer.end);
      lexer.seek(lexer.groupEnd(lexer.end));
    }
  }

  /** `!0`, or a node written in place. */
  parseReference(): MetadataId {
    const lexer = this.lexer;
    if (lexer.token !== Token.Bang && lexer.token !== Token.MetadataName) return (lexer.expect(Token.MetadataNumber) * 2) as MetadataId;
    const id = lexer.start * 2 + 1;
    lexer.skipGroup();
    return id as MetadataId;
  }

  parseOperand(): MetadataOperand {
    const lexer = this.lexer;
    if (lexer.accept(Token.Null)) return undefined;
    if (lexer.token === Token.Bang) {
      const start = lexer.start;
      lexer.next();
      if (lexer.at(Token.String)) return lexer.expectString();
      lexer.seek(start);
    } else if (lexer.token !== Token.MetadataNumber && lexer.token !== Token.MetadataName) return this.constantParser.parseTyped();
    return { node: this.parseReference() };
  }

  /** Leaves the lexer anywhere. */
  readNode(id: MetadataId): MetadataNode {
    const lexer = this.lexer;
    const node = new MetadataNode();
    const offset = id === NO_METADATA ? 0 : (id & 1) !== 0 ? id >> 1 : this.offsets.get(id >> 1);
    if (offset === 0) return node;
    lexer.seek(offset);
    if ((id & 1) === 0) lexer.expect(Token.Equals);
    lexer.acceptWord('distinct');
    if (lexer.token === Token.MetadataName) this.parseFields(node);
    else {
      lexer.expect(Token.Bang);
      lexer.expect(Token.LeftBrace);
      while (lexer.token !== Token.RightBrace) {
        if (node.operands.length > 0) lexer.expect(Token.Comma);
        node.operands.push(this.parseOperand());
      }
    }
    return node;
  }

  private name(key: number): string {
    let name = this.fieldNames.get(key);
    if (name === undefined) {
      name = this.lexer.keyText(key);
      this.fieldNames.set(key, name);
    }
    return name;
  }

  private parseFields(node: MetadataNode): void {
    const lexer = this.lexer;
    node.kind = this.name(lexer.expect(Token.MetadataName));
    lexer.expect(Token.LeftParen);
    while (lexer.token === Token.Label) {
      this.parseField(node, this.name(lexer.expect(Token.Label)));
      if (!lexer.accept(Token.Comma)) break;
    }
  }

  private parseField(node: MetadataNode, field: string): void {
    const lexer = this.lexer;
    if (field === 'line') node.line = this.parseLine();
    else if (field === 'column') node.column = this.parseLine();
    else if (field === 'scope') node.scope = this.parseOptionalReference();
    else if (field === 'inlinedAt') node.inlinedAt = this.parseOptionalReference();
    else if (field === 'file' || field === 'unit') node[field] = this.parseOptionalReference();
    else if (field === 'scopeLine') node.scopeLine = this.parseLine();
    else if (field === 'name' || field === 'filename') node.name = lexer.expectString();
    else if (field === 'linkageName' || field === 'directory' || field === 'producer') node[field] = lexer.expectString();
    else {
      const number = lexer.token === Token.Integer ? lexer.value : undefined;
      if (field === 'language') node.language = number ?? DWARF_LANGUAGES.get(lexer.word().replace('DW_LANG_', '')) ?? 0;
      else if (field === 'emissionKind') node.emissionKind = number ?? EMISSION_KINDS.indexOf(lexer.word());
      while (lexer.token !== Token.Comma && lexer.token !== Token.RightParen && lexer.token !== Token.End) {
        if (lexer.token === Token.LeftParen || lexer.token === Token.LeftBrace) lexer.skipGroup();
        else lexer.next();
      }
    }
  }

  private parseLine(): number {
    return Math.min(this.lexer.expectUnsigned(), 0x7fffffff);
  }

  private parseOptionalReference(): MetadataId {
    return this.lexer.accept(Token.Null) ? NO_METADATA : this.parseReference();
  }
}
