/** Parses constants, and keeps the addresses of globals, which may be used before they are defined. */
import { EpochMap } from '../../support/arrays.ts';
import { ConstantKind, type ConstantPool } from '../constants.ts';
import { GlobalKind, type IrFunction } from '../globals.ts';
import { Limit } from '../limits.ts';
import type { Module } from '../module.ts';
import { InstFlag, isCast, Opcode, Predicate } from '../opcodes.ts';
import { HALF, I1, I8, NO_TYPE, TOKEN, type Type, TypeKind, type TypeTable } from '../types.ts';
import { type Constant, NO_CONSTANT } from '../values.ts';
import type { TypeRules } from '../verify/type-rules.ts';
import { parseFloatBits } from './floats.ts';
import type { Lexer } from './lexer.ts';
import { Token } from './tokens.ts';
import type { TypeParser } from './type-parser.ts';

interface PendingBlockAddress {
  readonly constant: Constant;
  readonly owner: Constant;
  readonly label: string;
  readonly offset: number;
}

export function parseFlags(lexer: Lexer): InstFlag {
  let flags = InstFlag.None;
  for (; lexer.token === Token.Flag; lexer.next()) flags |= lexer.value;
  return flags;
}

export function parsePredicate(lexer: Lexer, opcode: Opcode): Predicate {
  let predicate = 255;
  if (lexer.token === Token.Predicate) predicate = opcode === Opcode.ICmp ? lexer.value & 255 : lexer.value >> 8;
  else if (lexer.token === Token.Boolean && opcode === Opcode.FCmp) predicate = lexer.value === 0 ? Predicate.FALSE : Predicate.TRUE;
  if (predicate === 255) throw lexer.error('expected a predicate');
  lexer.next();
  return predicate;
}

export class ConstantParser {
  /** The function whose body is being read. */
  currentFunction: IrFunction | undefined = undefined;
  private readonly types: TypeTable;
  private readonly constants: ConstantPool;
  private readonly addresses = new EpochMap(NO_CONSTANT);
  /** By key, the first use of each global that is not yet defined. Undefined once the module has been read. */
  private pending: Map<number, number> | undefined = new Map();
  private readonly blockAddresses: PendingBlockAddress[] = [];
  /** The constants from here on were made after the module was read. */
  private moduleConstants = 0;

  constructor(
    private readonly lexer: Lexer,
    module: Module,
    private readonly rules: TypeRules,
    private readonly typeParser: TypeParser,
  ) {
    this.types = module.types;
    this.constants = module.constants;
  }

  /** `NO_CONSTANT` if the global has been neither used nor defined. */
  knownAddress(key: number): Constant {
    return this.addresses.get(key);
  }

  /** The address for a global that is being defined. */
  define(key: number, addressSpace: number, offset: number): Constant {
    const type = this.types.pointer(addressSpace);
    const used = this.pending?.get(key);
    if (used !== undefined) {
      this.pending?.delete(key);
      this.rules.expect(type, this.constants.type(this.addresses.get(key)), used);
    } else if (this.addresses.get(key) !== NO_CONSTANT) throw this.lexer.error(`redefinition of '@${this.lexer.keyText(key)}'`, offset);
    else this.addresses.set(key, this.constants.makeGlobal(type));
    return this.addresses.get(key);
  }

  /** After the last definition. */
  finish(): void {
    for (const [key, offset] of this.pending ?? []) throw this.lexer.error(`use of undefined value '@${this.lexer.keyText(key)}'`, offset);
    this.pending = undefined;
    this.moduleConstants = this.constants.size;
    for (const address of this.blockAddresses) this.bindBlockAddress(address);
  }

  parseTyped(depth = 0): Constant {
    return this.parse(this.typeParser.parse(), depth);
  }

  parse(type: Type, depth: number): Constant {
    const { lexer, constants, types } = this;
    const token = lexer.token;
    let constant: Constant;
    if (token === Token.Integer && types.isInteger(type)) constant = constants.int(type, lexer.value);
    else if (token === Token.Null && types.isPointer(type)) constant = constants.zero(type);
    else if (token === Token.Boolean && type === I1) constant = constants.int(type, lexer.value);
    else if (token === Token.Global) {
      constant = this.addresses.get(lexer.value);
      if (constant === NO_CONSTANT) constant = this.useBeforeDefinition(type);
      this.rules.expect(constants.type(constant), type, lexer.start);
    } else return this.parseUncommon(type, depth + 1);
    lexer.next();
    return constant;
  }

  /** A constant that says its own type: an expression, as the target of an alias may be. */
  parseExpression(depth: number): Constant {
    const { lexer, rules } = this;
    const at = lexer.start;
    const opcode: Opcode = lexer.expect(Token.Opcode);
    const flags = parseFlags(lexer);
    if (lexer.token === Token.Word && lexer.acceptWord('inrange')) lexer.skipGroup();
    const predicate = opcode === Opcode.ICmp || opcode === Opcode.FCmp ? parsePredicate(lexer, opcode) : Predicate.FALSE;
    lexer.expect(Token.LeftParen);
    let second = NO_TYPE;
    if (opcode === Opcode.GetElementPtr) {
      second = this.typeParser.parse();
      lexer.expect(Token.Comma);
    }
    const operands: Constant[] = [];
    do {
      if (lexer.token === Token.Word) lexer.acceptWord('inrange');
      operands.push(this.parseTyped(depth));
    } while (lexer.accept(Token.Comma));
    if (isCast(opcode)) {
      lexer.expect(Token.To);
      second = this.typeParser.parse();
    }
    lexer.expect(Token.RightParen);
    const type = rules.expressionType(opcode, operands, predicate, second, at);
    return this.constants.makeExpression(type, opcode, operands, flags, predicate, isCast(opcode) ? NO_TYPE : second);
  }

  private useBeforeDefinition(type: Type): Constant {
    const lexer = this.lexer;
    if (!this.pending) throw lexer.error(`use of undefined value '@${lexer.keyText(lexer.value)}'`);
    if (!this.types.isPointer(type)) throw this.rules.error(lexer.start, 'the address of a global cannot have the type %', type);
    const address = this.constants.makeGlobal(type);
    this.addresses.set(lexer.value, address);
    this.pending.set(lexer.value, lexer.start);
    return address;
  }

  private parseUncommon(type: Type, depth: number): Constant {
    const { lexer, constants, rules } = this;
    const { token, start } = lexer;
    if (depth > Limit.Nesting) throw lexer.error(`constants nest more than ${Limit.Nesting} deep`);
    if (type !== TOKEN && (type < HALF || this.types.kind(type) === TypeKind.Function))
      throw rules.error(start, 'no constant has the type %', type);
    let constant: Constant;
    if (token === Token.Undef || token === Token.Poison || token === Token.ZeroInitializer) {
      lexer.next();
      return token === Token.Undef ? constants.undef(type) : token === Token.Poison ? constants.poison(type) : constants.zero(type);
    }
    if (token === Token.Opcode) constant = this.parseExpression(depth);
    else if (token === Token.LeftBracket || token === Token.LeftBrace || token === Token.Less) constant = this.parseAggregate(type, depth);
    else constant = token === Token.Word ? this.parseWord(type, depth) : this.parseNumber(type);
    rules.expect(constants.type(constant), type, start);
    return constant;
  }

  private parseNumber(type: Type): Constant {
    const { lexer, constants, types } = this;
    const text = lexer.text();
    let constant = NO_CONSTANT;
    if (types.isFloat(type)) {
      const bits = parseFloatBits(text, type);
      if (bits !== undefined) constant = constants.float(type, bits);
    } else if (types.isInteger(type) && text.length <= Limit.IntegerBits) {
      if (/^-?\d+$/.test(text)) constant = constants.bigInt(type, BigInt(text));
      else if (/^[su]0x[0-9a-fA-F]+$/.test(text)) {
        const value = BigInt(text.slice(1));
        constant = constants.bigInt(type, text[0] === 's' ? BigInt.asIntN(value.toString(2).length, value) : value);
      }
    }
    if (constant === NO_CONSTANT) throw this.rules.error(lexer.start, 'expected a value of type %', type);
    lexer.next();
    return constant;
  }

  private parseWord(type: Type, depth: number): Constant {
    const { lexer, constants, types, rules } = this;
    const at = lexer.start;
    if (lexer.acceptWord('c')) {
      const bytes = lexer.expectBytes();
      return constants.makeData(types.array(I8, bytes.length), bytes);
    }
    if (lexer.acceptWord('none')) return constants.zero(TOKEN);
    if (lexer.acceptWord('blockaddress')) return this.parseBlockAddress(type, at);
    if (lexer.acceptWord('splat')) {
      lexer.expect(Token.LeftParen);
      const element = this.parseTyped(depth);
      lexer.expect(Token.RightParen);
      return constants.splat(rules.vectorType(constants.type(element), types.lanes(type) || 1, at), element);
    }
    const wrapper = lexer.acceptOneOf(['dso_local_equivalent', 'no_cfi']);
    if (wrapper >= 0)
      return constants.wrapGlobal(wrapper === 0 ? ConstantKind.DsoLocalEquivalent : ConstantKind.NoCfi, this.parseGlobal(type));
    if (lexer.word() === 'ptrauth') throw lexer.error('signed pointers are not supported');
    return this.parseNumber(type);
  }

  private parseGlobal(type: Type): Constant {
    if (this.lexer.token !== Token.Global) this.lexer.expect(Token.Global);
    return this.parse(type, 0);
  }

  private parseBlockAddress(type: Type, offset: number): Constant {
    const lexer = this.lexer;
    lexer.expect(Token.LeftParen);
    const owner = this.parseGlobal(type);
    lexer.expect(Token.Comma);
    const label = String(lexer.expect(Token.Local));
    lexer.expect(Token.RightParen);
    const address = { constant: this.constants.makeBlockAddress(owner, label), owner, label, offset };
    if (this.pending) this.blockAddresses.push(address);
    else if (~address.constant >= this.moduleConstants) {
      // The other function may have been compiled already, without a symbol for the block.
      if (owner !== this.currentFunction?.address)
        throw lexer.error("the address of another function's block is not supported here", offset);
      this.bindBlockAddress(address);
    }
    return address.constant;
  }

  private bindBlockAddress({ constant, owner, label, offset }: PendingBlockAddress): void {
    const fn = this.constants.global(owner);
    if (fn.kind !== GlobalKind.Function || fn.isDeclaration) throw this.lexer.error('blockaddress needs a defined function', offset);
    this.constants.bindBlockAddress(constant, fn, label);
  }

  private parseAggregate(type: Type, depth: number): Constant {
    const { lexer, types } = this;
    const { token, start } = lexer;
    lexer.next();
    const packed = token === Token.Less && lexer.accept(Token.LeftBrace);
    const kind = packed || token === Token.LeftBrace ? TypeKind.Struct : token === Token.Less ? TypeKind.Vector : TypeKind.Array;
    if (types.kind(type) !== kind || (kind === TypeKind.Struct && types.isPacked(type) !== packed)) {
      throw this.rules.error(start, 'expected a value of type %', type);
    }
    const close = kind === TypeKind.Struct ? Token.RightBrace : kind === TypeKind.Vector ? Token.Greater : Token.RightBracket;
    const elements: Constant[] = [];
    if (lexer.token !== close) {
      do elements.push(this.parseTyped(depth));
      while (lexer.accept(Token.Comma));
    }
    lexer.expect(close);
    if (packed) lexer.expect(Token.Greater);
    return this.rules.aggregate(type, elements, start);
  }
}
