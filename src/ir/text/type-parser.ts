/** Parses types. A typed pointer such as `i8*` reads as `ptr`. */
import { EpochMap } from '../../support/arrays.ts';
import { Limit } from '../limits.ts';
import type { Module } from '../module.ts';
import { NO_TYPE, PTR, type Type, TypeKind, type TypeTable } from '../types.ts';
import type { TypeRules } from '../verify/type-rules.ts';
import type { Lexer } from './lexer.ts';
import { Token } from './tokens.ts';

export class TypeParser {
  private readonly types: TypeTable;
  private readonly named = new EpochMap(NO_TYPE);
  /** By key, the first use of each struct that is not yet defined. Undefined once the module has been read. */
  private pending: Map<number, number> | undefined = new Map();

  constructor(
    private readonly lexer: Lexer,
    private readonly module: Module,
    private readonly rules: TypeRules,
  ) {
    this.types = module.types;
  }

  parse(): Type {
    const lexer = this.lexer;
    if (lexer.token !== Token.Type) return this.parseNested(0);
    const type = lexer.value as Type;
    lexer.next();
    return lexer.token > Token.AddressSpace ? type : this.parseSuffixes(type, 0);
  }

  /** `%name = type ...` */
  parseDefinition(): void {
    const lexer = this.lexer;
    const { value: key, start } = lexer;
    if (this.named.get(key) !== NO_TYPE && !this.pending?.has(key)) throw lexer.error(`redefinition of the type '%${lexer.keyText(key)}'`);
    lexer.nextPastEquals();
    lexer.expectWord('type');
    const body = lexer.acceptWord('opaque') ? NO_TYPE : this.parse();
    const types = this.types;
    if (body === NO_TYPE || types.kind(body) === TypeKind.Struct) {
      const struct = this.lookUp(key, start);
      if (body !== NO_TYPE) types.setFields(struct, types.fields(body), types.isPacked(body));
      this.pending?.delete(key);
    } else if (this.named.get(key) === NO_TYPE) this.named.set(key, body);
    else throw lexer.error('only a struct type can be used before its definition', start);
  }

  /** After the last definition. */
  finish(): void {
    for (const [key, offset] of this.pending ?? []) throw this.lexer.error(`use of undefined type '%${this.lexer.keyText(key)}'`, offset);
    this.pending = undefined;
  }

  /** `addrspace(N)` if it is there, else `otherwise`. */
  parseAddressSpace(otherwise: number): number {
    const lexer = this.lexer;
    if (lexer.token !== Token.AddressSpace) return otherwise;
    const digit = lexer.nextPastDigit();
    return digit >= 0 ? digit : this.parseAnyAddressSpace();
  }

  private parseAnyAddressSpace(): number {
    const lexer = this.lexer;
    lexer.next();
    lexer.expect(Token.LeftParen);
    const at = lexer.start;
    const { allocaAddressSpace: A, globalsAddressSpace: G, programAddressSpace: P } = this.module.layout;
    const space = lexer.token === Token.String ? new Map(Object.entries({ A, G, P })).get(lexer.expectString()) : lexer.expectUnsigned();
    if (space === undefined) throw lexer.error('unknown address space', at);
    lexer.expect(Token.RightParen);
    return this.rules.addressSpace(space, at);
  }

  private parseNested(depth: number): Type {
    const lexer = this.lexer;
    const { token, value, start } = lexer;
    if (depth > Limit.Nesting) throw lexer.error(`types nest more than ${Limit.Nesting} deep`);
    let type: Type;
    if (token === Token.Local || token === Token.Type || token === Token.IntegerType) {
      type =
        token === Token.Local ? this.lookUp(value, start) : token === Token.Type ? (value as Type) : this.rules.integerType(value, start);
      lexer.next();
    } else type = this.parseComposite(depth + 1);
    return lexer.token > Token.AddressSpace ? type : this.parseSuffixes(type, depth);
  }

  private parseComposite(depth: number): Type {
    const { lexer, rules } = this;
    const { token, start } = lexer;
    if (token === Token.LeftBrace) return this.types.struct(this.parseFields(depth));
    if (token !== Token.LeftBracket && token !== Token.Less) {
      throw lexer.error(['target', 'x86_mmx', 'x86_amx'].includes(lexer.word()) ? 'this type is not supported' : 'expected a type');
    }
    lexer.next();
    let type: Type;
    if (token === Token.Less && lexer.token === Token.LeftBrace) type = this.types.struct(this.parseFields(depth), true);
    else {
      if (lexer.token === Token.Word && lexer.word() === 'vscale') throw lexer.error('scalable vectors are not supported');
      const count = lexer.expectUnsigned();
      lexer.expect(Token.Times);
      const element = this.parseNested(depth);
      type = token === Token.Less ? rules.vectorType(element, count, start) : this.types.array(rules.member(element, start), count);
    }
    lexer.expect(token === Token.Less ? Token.Greater : Token.RightBracket);
    return type;
  }

  private parseFields(depth: number): Type[] {
    const lexer = this.lexer;
    const fields: Type[] = [];
    lexer.next();
    while (lexer.token !== Token.RightBrace || fields.length > 0) {
      const at = lexer.start;
      fields.push(this.rules.member(this.parseNested(depth), at));
      if (!lexer.accept(Token.Comma)) break;
    }
    lexer.expect(Token.RightBrace);
    return fields;
  }

  private parseSuffixes(base: Type, depth: number): Type {
    const lexer = this.lexer;
    let type = base;
    while (lexer.token <= Token.AddressSpace) {
      if (lexer.token === Token.LeftParen) type = this.parseSignature(type, depth + 1);
      else {
        const space = this.parseAddressSpace(0);
        if (!lexer.accept(Token.Star) && type !== PTR) throw lexer.error("expected '*'");
        type = space === 0 ? PTR : this.types.pointer(space);
      }
    }
    return type;
  }

  private parseSignature(result: Type, depth: number): Type {
    const lexer = this.lexer;
    const at = lexer.start;
    const parameters: Type[] = [];
    let variadic = false;
    lexer.next();
    while (lexer.token !== Token.RightParen || parameters.length > 0) {
      variadic = lexer.token === Token.Word && lexer.acceptWord('...');
      if (variadic) break;
      parameters.push(this.parseNested(depth));
      if (!lexer.accept(Token.Comma)) break;
    }
    lexer.expect(Token.RightParen);
    return this.rules.functionType(result, parameters, variadic, at);
  }

  private lookUp(key: number, offset: number): Type {
    const type = this.named.get(key);
    return type !== NO_TYPE ? type : this.declare(key, offset);
  }

  private declare(key: number, offset: number): Type {
    const name = this.lexer.keyText(key);
    if (!this.pending) throw this.lexer.error(`use of undefined type '%${name}'`, offset);
    const type = this.types.namedStruct(name);
    this.named.set(key, type);
    this.pending.set(key, offset);
    return type;
  }
}
