import type { Module } from '../module.ts';
import { TypeRules } from '../verify/type-rules.ts';
import { AttributeParser } from './attribute-parser.ts';
import { ConstantParser } from './constant-parser.ts';
import { Lexer } from './lexer.ts';
import { MetadataParser } from './metadata-parser.ts';
import { TypeParser } from './type-parser.ts';

/** The parts of the grammar that globals and function bodies share, over one lexer. */
export class Parsers {
  readonly lexer: Lexer;
  readonly rules: TypeRules;
  readonly types: TypeParser;
  readonly constants: ConstantParser;
  readonly attributes: AttributeParser;
  readonly metadata: MetadataParser;

  constructor(readonly module: Module) {
    this.lexer = new Lexer(module.source);
    this.rules = new TypeRules(module);
    this.types = new TypeParser(this.lexer, module, this.rules);
    this.constants = new ConstantParser(this.lexer, module, this.rules, this.types);
    this.attributes = new AttributeParser(this.lexer, module.attributes, this.rules, this.types);
    this.metadata = new MetadataParser(this.lexer, this.constants);
  }
}
