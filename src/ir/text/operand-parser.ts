/** Parses what instructions of all kinds are made of: operands, labels, and the alignment and metadata that may follow. */
import type { Body } from '../body.ts';
import { type MetadataId, NO_METADATA } from '../metadata.ts';
import { ATTACHED_FLAGS, InstFlag, type Opcode } from '../opcodes.ts';
import { LABEL, NO_TYPE, type Type, VOID } from '../types.ts';
import type { Value } from '../values.ts';
import type { ConstantParser } from './constant-parser.ts';
import type { Lexer } from './lexer.ts';
import { Locals, NO_KEY } from './locals.ts';
import type { Parsers } from './parsers.ts';
import { Token } from './tokens.ts';
import type { TypeParser } from './type-parser.ts';

export class OperandParser {
  body!: Body;
  readonly locals: Locals;
  /** The instruction at hand: where it starts, and the name of its result. */
  offset = 0;
  key = NO_KEY;
  /** The operand added last; 0 if it is defined later. */
  lastOperand = 0 as Value;
  /** What `parseTrailer` found: 0 and -1 if nothing. */
  alignment = 0;
  addressSpace = -1;
  private debugLocation = NO_METADATA;
  private profile = NO_METADATA;
  private attachedFlags = InstFlag.None;
  private readonly lexer: Lexer;
  private readonly types: TypeParser;
  private readonly constants: ConstantParser;
  private readonly debugKey: number;
  private readonly profileKey: number;
  private readonly flagsByKey: Map<number, InstFlag>;

  constructor(private readonly parsers: Parsers) {
    const lexer = parsers.lexer;
    this.lexer = lexer;
    this.types = parsers.types;
    this.constants = parsers.constants;
    this.locals = new Locals(lexer, parsers.rules);
    this.debugKey = lexer.keyOf('dbg');
    this.profileKey = lexer.keyOf('prof');
    this.flagsByKey = new Map(Array.from(ATTACHED_FLAGS, ([name, flag]) => [lexer.keyOf(name), flag]));
  }

  /** Adds an operand of a known type. */
  parse(type: Type): void {
    const lexer = this.lexer;
    if (lexer.token === Token.Local) {
      this.lastOperand = this.locals.use(this.body, type, lexer.value, lexer.start);
      lexer.next();
    } else this.lastOperand = this.constants.parse(type, 0);
    this.body.addOperand(this.lastOperand);
  }

  /** Adds an operand that is written with its type, and gives the type. */
  parseTyped(): Type {
    const type = this.types.parse();
    this.parse(type);
    return type;
  }

  parseTypedAfterComma(): Type {
    this.lexer.expect(Token.Comma);
    return this.parseTyped();
  }

  /** Adds an edge for `label %name`. */
  parseSuccessor(): void {
    const { lexer, body } = this;
    if (lexer.token !== Token.Type || lexer.value !== LABEL) throw lexer.error("expected 'label'");
    lexer.next();
    const offset = lexer.start;
    this.locals.useBlock(body.cfg.edgeCount, lexer.expect(Token.Local), offset);
    body.cfg.addEdge(0);
  }

  /** `[label %a, label %b]` */
  parseSuccessorList(): void {
    const lexer = this.lexer;
    lexer.expect(Token.LeftBracket);
    if (lexer.token !== Token.RightBracket) {
      do this.parseSuccessor();
      while (lexer.accept(Token.Comma));
    }
    lexer.expect(Token.RightBracket);
  }

  /** Moves past a comma if another operand follows it. If the trailer does, reads that. */
  hasMore(): boolean {
    const lexer = this.lexer;
    if (!lexer.accept(Token.Comma)) return false;
    if (lexer.token !== Token.MetadataName && lexer.token !== Token.Align && lexer.token !== Token.AddressSpace) return true;
    this.parseTrailerItem();
    this.parseTrailer();
    return false;
  }

  /** Reads any `, align 8`, `, addrspace(5)` and `, !name !0`. */
  parseTrailer(): void {
    const lexer = this.lexer;
    for (;;) {
      if (lexer.token === Token.CommaAlign) {
        this.alignment = this.parsers.rules.alignment(lexer.value, lexer.start);
        lexer.next();
      } else if (lexer.accept(Token.Comma)) this.parseTrailerItem();
      else return;
    }
  }

  /** Reads the trailer, and adds the instruction. */
  finish(opcode: Opcode, type: Type, flags: InstFlag, detail = 0, secondType = NO_TYPE): void {
    const body = this.body;
    if (this.lexer.token === Token.Comma || this.lexer.token === Token.CommaAlign) this.parseTrailer();
    const inst = body.add(opcode, type, flags | this.attachedFlags, detail, secondType, this.offset);
    body.setDebugLocation(inst, this.debugLocation);
    body.setProfile(inst, this.profile);
    if (type !== VOID) this.locals.defineValue(this.key, inst, this.offset);
    else if (this.key !== NO_KEY) throw this.lexer.error('an instruction without a result cannot have a name', this.offset);
  }

  /** Reads the name of the result, if there is one. */
  begin(): void {
    const lexer = this.lexer;
    this.offset = lexer.start;
    this.key = NO_KEY;
    this.alignment = 0;
    this.addressSpace = -1;
    this.debugLocation = this.profile = NO_METADATA;
    this.attachedFlags = InstFlag.None;
    if (lexer.token !== Token.Local) return;
    this.key = lexer.value;
    lexer.nextPastEquals();
  }

  private parseTrailerItem(): void {
    const { lexer, parsers } = this;
    if (lexer.token === Token.MetadataName) {
      const key = lexer.expect(Token.MetadataName);
      const node: MetadataId = parsers.metadata.parseReference();
      if (key === this.debugKey) this.debugLocation = node;
      else if (key === this.profileKey) this.profile = node;
      else this.attachedFlags |= this.flagsByKey.get(key) ?? InstFlag.None;
    } else if (lexer.accept(Token.Align)) this.alignment = parsers.attributes.parseAlignment();
    else if (lexer.token === Token.AddressSpace) this.addressSpace = this.types.parseAddressSpace(0);
    else throw lexer.error("expected 'align' or metadata");
  }
}
