/** Parses attributes into interned sets, and keeps the numbered groups. */
import { attributeNamed, KEPT_ATTRIBUTES, memoryAttribute, TYPED_ATTRIBUTES } from '../attribute-names.ts';
import { AttributeSet, type AttributeTable } from '../attributes.ts';
import { CallingConvention } from '../calling-conventions.ts';
import type { TypeRules } from '../verify/type-rules.ts';
import type { Lexer } from './lexer.ts';
import { Token } from './tokens.ts';
import type { TypeParser } from './type-parser.ts';

export class AttributeParser {
  private readonly groups = new Map<number, AttributeSet>();
  /** The sets of one attribute: by index into `KEPT_ATTRIBUTES`, and by alignment. */
  private readonly plain: (AttributeSet | undefined)[] = KEPT_ATTRIBUTES.map(() => undefined);
  private readonly aligned = new Map<number, AttributeSet>();

  constructor(
    private readonly lexer: Lexer,
    private readonly table: AttributeTable,
    private readonly rules: TypeRules,
    private readonly typeParser: TypeParser,
  ) {}

  /** The attributes from here on, if any. It stops at a group. */
  parse(): AttributeSet {
    const lexer = this.lexer;
    let set = this.table.empty;
    for (;;) {
      if (lexer.token === Token.Hint) this.skipWordAndArguments();
      else if (lexer.token > Token.Hint || lexer.token === Token.String) set = this.table.union(set, this.parseInterned());
      else return set;
    }
  }

  /** The attributes after a call's arguments, groups included. */
  parseWithGroups(): AttributeSet {
    const lexer = this.lexer;
    let set = this.parse();
    while (lexer.token === Token.AttributeGroup) {
      set = this.table.union(set, this.group(lexer.value, lexer.start));
      lexer.next();
      set = this.table.union(set, this.parse());
    }
    return set;
  }

  /** `#0 = { ... }` */
  parseGroup(): void {
    const lexer = this.lexer;
    const number = lexer.expect(Token.AttributeGroup);
    lexer.expect(Token.Equals);
    lexer.expect(Token.LeftBrace);
    const set = new AttributeSet();
    set.addAll(this.groups.get(number) ?? this.table.empty);
    while (!lexer.accept(Token.RightBrace)) {
      if (lexer.token === Token.Hint) this.skipWordAndArguments();
      else set.addAll(this.parseOne());
    }
    this.groups.set(number, this.table.intern(set));
  }

  group(number: number, offset: number): AttributeSet {
    const group = this.groups.get(number);
    if (group === undefined) throw this.lexer.error(`use of undefined attribute group '#${number}'`, offset);
    return group;
  }

  parseCallingConvention(): CallingConvention {
    const lexer = this.lexer;
    if (lexer.token === Token.CallingConvention) return lexer.expect(Token.CallingConvention);
    const numbered = lexer.token === Token.Word ? /^cc(\d{0,4})$/.exec(lexer.word()) : null;
    if (!numbered) return CallingConvention.C;
    lexer.next();
    return numbered[1] ? Number(numbered[1]) : lexer.expect(Token.Integer);
  }

  /** The number after `align`. */
  parseAlignment(): number {
    const lexer = this.lexer;
    lexer.accept(Token.Equals);
    const parenthesised = lexer.accept(Token.LeftParen);
    const at = lexer.start;
    const alignment = this.rules.alignment(lexer.expectUnsigned(), at);
    if (parenthesised) lexer.expect(Token.RightParen);
    return alignment;
  }

  private skipWordAndArguments(): void {
    this.lexer.next();
    if (this.lexer.token === Token.LeftParen) this.lexer.skipGroup();
  }

  private parseInterned(): AttributeSet {
    const { lexer, table } = this;
    const { token, value } = lexer;
    if (token === Token.Align) {
      lexer.next();
      const alignment = this.parseAlignment();
      return this.aligned.get(alignment) ?? this.addAligned(alignment);
    }
    const known = token === Token.Attribute ? this.plain[value] : undefined;
    if (known !== undefined) {
      this.skipWordAndArguments();
      return known;
    }
    const set = table.intern(this.parseOne());
    if (token === Token.Attribute && !TYPED_ATTRIBUTES.includes(KEPT_ATTRIBUTES[value])) this.plain[value] = set;
    return set;
  }

  private addAligned(alignment: number): AttributeSet {
    const set = new AttributeSet();
    set.alignment = alignment;
    const interned = this.table.intern(set);
    this.aligned.set(alignment, interned);
    return interned;
  }

  /** One attribute that is no hint, as a new set. */
  private parseOne(): AttributeSet {
    const lexer = this.lexer;
    const token = lexer.token;
    if (token === Token.Memory) return this.parseMemory();
    const word = lexer.word();
    const set = token === Token.Attribute ? attributeNamed(word) : new AttributeSet();
    if (token === Token.String) {
      const key = lexer.expectString();
      set.addString(key, lexer.accept(Token.Equals) ? lexer.expectString() : '');
    } else if (token === Token.Align || token === Token.AlignStack) {
      lexer.next();
      set[token === Token.Align ? 'alignment' : 'stackAlignment'] = this.parseAlignment();
    } else if (TYPED_ATTRIBUTES.includes(word)) {
      lexer.next();
      lexer.expect(Token.LeftParen);
      set.type = this.typeParser.parse();
      lexer.expect(Token.RightParen);
    } else if (token === Token.Attribute) this.skipWordAndArguments();
    else throw lexer.error(word ? `the attribute '${word}' is unknown or not supported` : 'expected an attribute');
    return set;
  }

  private parseMemory(): AttributeSet {
    const lexer = this.lexer;
    let effects = 0;
    lexer.next();
    lexer.expect(Token.LeftParen);
    do {
      lexer.accept(Token.Label);
      const effect = lexer.acceptOneOf(['none', 'read', 'write', 'readwrite']);
      if (effect < 0) throw lexer.error('expected none, read, write or readwrite');
      effects |= effect;
    } while (lexer.accept(Token.Comma));
    lexer.expect(Token.RightParen);
    return memoryAttribute((effects & 1) !== 0, (effects & 2) !== 0);
  }
}
