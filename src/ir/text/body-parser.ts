/**
 * Parses a function's body into a `Body`. It checks that each operand has the type written before it, and leaves the rest to the
 * verifier. Each common instruction has a small method of its own, so that the JIT compiles each early and once.
 */
import { type Body, memoryDetail } from '../body.ts';
import type { IrFunction } from '../globals.ts';
import {
  ATOMIC_OPERATION_NAMES,
  InstFlag,
  isBinary,
  isCast,
  isTerminator,
  Opcode,
  ORDERING_NAMES,
  Ordering,
  SyncScope,
} from '../opcodes.ts';
import { I1, I32, LABEL, type Type, TypeKind, type TypeTable, VOID } from '../types.ts';
import type { Constant, Value } from '../values.ts';
import type { TypeRules } from '../verify/type-rules.ts';
import { CallParser } from './call-parser.ts';
import { parseFlags, parsePredicate } from './constant-parser.ts';
import type { Lexer } from './lexer.ts';
import { NO_KEY } from './locals.ts';
import { OperandParser } from './operand-parser.ts';
import type { Parsers } from './parsers.ts';
import { Token } from './tokens.ts';
import type { TypeParser } from './type-parser.ts';

const FUNCLET_INSTRUCTIONS = ['catchswitch', 'catchpad', 'catchret', 'cleanuppad', 'cleanupret'];

export class BodyParser {
  private readonly lexer: Lexer;
  private readonly rules: TypeRules;
  private readonly types: TypeTable;
  private readonly typeParser: TypeParser;
  private readonly operands: OperandParser;
  private readonly calls: CallParser;

  constructor(private readonly parsers: Parsers) {
    this.lexer = parsers.lexer;
    this.rules = parsers.rules;
    this.types = parsers.module.types;
    this.typeParser = parsers.types;
    this.operands = new OperandParser(parsers);
    this.calls = new CallParser(parsers, this.operands);
  }

  parse(fn: IrFunction, parameterKeys: readonly number[], body: Body): void {
    const { lexer, operands } = this;
    const locals = operands.locals;
    this.parsers.constants.currentFunction = fn;
    operands.body = body;
    body.names = locals;
    locals.reset();
    for (let i = 0; i < parameterKeys.length; i++) locals.defineValue(parameterKeys[i], i as Value, fn.offset);
    lexer.seek(fn.bodyOffset + 1);
    do this.parseBlock(body);
    while (lexer.token !== Token.RightBrace && !this.skipUseListOrders());
    locals.resolve(body);
  }

  private parseBlock(body: Body): void {
    const { lexer, operands } = this;
    operands.locals.defineBlock(lexer.token === Token.Label ? lexer.value : NO_KEY, body.blockCount, lexer.start);
    lexer.accept(Token.Label);
    while (!isTerminator(this.parseInstruction()));
    body.endBlock();
  }

  /** They end a body, and only say in which order LLVM lists a value's uses. */
  private skipUseListOrders(): boolean {
    return this.lexer.token === Token.Word && this.lexer.word() === 'uselistorder';
  }

  private parseInstruction(): Opcode {
    const lexer = this.lexer;
    this.operands.begin();
    let tail = InstFlag.None;
    if (lexer.token === Token.Tail) tail = lexer.expect(Token.Tail);
    const opcode: Opcode = lexer.value;
    if (lexer.token !== Token.Opcode || (tail !== InstFlag.None && opcode !== Opcode.Call)) throw this.notAnInstruction();
    lexer.next();
    if (opcode === Opcode.Load) this.parseLoad();
    else if (opcode === Opcode.Br) this.parseBranch();
    else if (opcode === Opcode.GetElementPtr) this.parseGetElementPtr();
    else if (opcode === Opcode.Store) this.parseStore();
    else if (opcode === Opcode.Call) this.calls.parse(opcode, tail);
    else if (opcode === Opcode.ICmp || opcode === Opcode.FCmp || isBinary(opcode)) this.parseBinary(opcode);
    else if (isCast(opcode)) this.parseCast(opcode);
    else if (opcode === Opcode.Phi) this.parsePhi();
    else this.parseUncommon(opcode);
    return opcode;
  }

  private notAnInstruction(): Error {
    const lexer = this.lexer;
    if (FUNCLET_INSTRUCTIONS.includes(lexer.word())) return lexer.error('Windows exception handling is not supported');
    if (lexer.token === Token.Word) return lexer.error(`unknown instruction '${lexer.word()}'`);
    const ended = lexer.token === Token.RightBrace || lexer.token === Token.Label;
    return lexer.error(ended ? 'expected an instruction: a block must end with a terminator' : 'expected an instruction');
  }

  private parseLoad(): void {
    const { lexer, operands } = this;
    const atomic = lexer.accept(Token.Atomic);
    const flags = parseFlags(lexer);
    const type = this.typeParser.parse();
    operands.parseTypedAfterComma();
    operands.finish(Opcode.Load, type, flags, this.parseAccess(type, atomic));
  }

  private parseStore(): void {
    const { lexer, operands } = this;
    const atomic = lexer.accept(Token.Atomic);
    const flags = parseFlags(lexer);
    const type = operands.parseTyped();
    operands.parseTypedAfterComma();
    operands.finish(Opcode.Store, VOID, flags, this.parseAccess(type, atomic));
  }

  /** The ordering and alignment of a load or store. */
  private parseAccess(type: Type, atomic: boolean): number {
    const operands = this.operands;
    const scope = atomic ? this.parseSyncScope() : SyncScope.System;
    const ordering = atomic ? this.parseOrdering() : Ordering.NotAtomic;
    operands.parseTrailer();
    return memoryDetail(operands.alignment || this.defaultAlignment(type, atomic), ordering, scope, 0);
  }

  private defaultAlignment(type: Type, atomic: boolean): number {
    if (atomic) throw this.lexer.error('an atomic load or store needs an alignment', this.operands.offset);
    this.rules.sized(type, this.operands.offset);
    return this.parsers.module.layout.alignment(type);
  }

  private parseBranch(): void {
    const { lexer, operands } = this;
    const conditional = lexer.token !== Token.Type || lexer.value !== LABEL;
    if (conditional) {
      operands.parseTyped();
      lexer.expect(Token.Comma);
      operands.parseSuccessor();
      lexer.expect(Token.Comma);
    }
    operands.parseSuccessor();
    operands.finish(conditional ? Opcode.CondBr : Opcode.Br, VOID, InstFlag.None);
  }

  private parseGetElementPtr(): void {
    const { operands, rules } = this;
    const at = operands.offset;
    const flags = parseFlags(this.lexer);
    const element = this.typeParser.parse();
    rules.sized(element, at);
    let type = rules.addressType(operands.parseTypedAfterComma(), I32, at);
    for (let container = element, first = true; operands.hasMore(); first = false) {
      type = rules.addressType(type, operands.parseTyped(), at);
      if (!first) container = rules.indexedType(container, operands.lastOperand, at);
    }
    operands.finish(Opcode.GetElementPtr, type, flags, 0, element);
  }

  /** Arithmetic and comparisons. */
  private parseBinary(opcode: Opcode): void {
    const { lexer, operands } = this;
    const compares = opcode >= Opcode.ICmp;
    const flags = parseFlags(lexer);
    const predicate = compares ? parsePredicate(lexer, opcode) : 0;
    const type = operands.parseTyped();
    lexer.expect(Token.Comma);
    operands.parse(type);
    operands.finish(opcode, compares ? this.types.withShapeOf(type, I1) : type, flags, predicate);
  }

  private parseCast(opcode: Opcode): void {
    const flags = parseFlags(this.lexer);
    this.operands.parseTyped();
    this.lexer.expect(Token.To);
    this.operands.finish(opcode, this.typeParser.parse(), flags);
  }

  private parsePhi(): void {
    const { lexer, operands } = this;
    const body = operands.body;
    const flags = parseFlags(lexer);
    const type = this.typeParser.parse();
    for (let more = lexer.token === Token.LeftBracket; more; more = operands.hasMore()) {
      lexer.expect(Token.LeftBracket);
      operands.parse(type);
      lexer.expect(Token.Comma);
      const offset = lexer.start;
      operands.locals.useBlock(~body.immediateTotal, lexer.expect(Token.Local), offset);
      body.addImmediate(0);
      lexer.expect(Token.RightBracket);
    }
    operands.finish(Opcode.Phi, type, flags);
  }

  private parseUncommon(opcode: Opcode): void {
    const { lexer, operands } = this;
    let type = VOID;
    let flags = InstFlag.None;
    switch (opcode) {
      case Opcode.Alloca:
        this.parseAlloca();
        return;
      case Opcode.Invoke:
      case Opcode.CallBr:
        this.calls.parse(opcode, InstFlag.None);
        return;
      case Opcode.Fence:
      case Opcode.CmpXchg:
      case Opcode.AtomicRmw:
        this.parseAtomic(opcode);
        return;
      case Opcode.Ret: {
        const returned = this.typeParser.parse();
        if (returned !== VOID) operands.parse(returned);
        break;
      }
      case Opcode.Switch:
        this.parseSwitch();
        break;
      case Opcode.IndirectBr:
        operands.parseTyped();
        lexer.expect(Token.Comma);
        operands.parseSuccessorList();
        break;
      case Opcode.Resume:
        operands.parseTyped();
        break;
      case Opcode.Unreachable:
        break;
      case Opcode.Select:
        flags = parseFlags(lexer);
        operands.parseTyped();
        type = operands.parseTypedAfterComma();
        operands.parseTypedAfterComma();
        break;
      case Opcode.FNeg:
      case Opcode.Freeze:
        flags = parseFlags(lexer);
        type = operands.parseTyped();
        break;
      case Opcode.VaArg:
        operands.parseTyped();
        lexer.expect(Token.Comma);
        type = this.typeParser.parse();
        break;
      case Opcode.LandingPad:
        type = this.typeParser.parse();
        if (lexer.acceptWord('cleanup')) flags = InstFlag.Cleanup;
        this.parseClauses();
        break;
      case Opcode.ExtractValue:
      case Opcode.InsertValue:
        type = this.parseMemberAccess(opcode);
        break;
      default:
        type = this.parseLaneAccess(opcode);
    }
    operands.finish(opcode, type, flags);
  }

  private parseAlloca(): void {
    const { lexer, operands } = this;
    const { layout, constants } = this.parsers.module;
    let flags = InstFlag.None;
    while (lexer.token === Token.Attribute) {
      const index = lexer.acceptOneOf(['inalloca', 'swifterror']);
      if (index < 0) break;
      flags |= index === 0 ? InstFlag.InAlloca : InstFlag.SwiftError;
    }
    const type = this.typeParser.parse();
    this.rules.sized(type, operands.offset);
    if (operands.hasMore()) operands.parseTyped();
    else operands.body.addOperand(constants.int(I32, 1));
    operands.parseTrailer();
    const detail = memoryDetail(operands.alignment || layout.preferredAlignment(type), Ordering.NotAtomic, SyncScope.System, 0);
    operands.finish(Opcode.Alloca, this.types.pointer(Math.max(operands.addressSpace, 0)), flags, detail, type);
  }

  private parseSwitch(): void {
    const { lexer, operands } = this;
    operands.parseTyped();
    lexer.expect(Token.Comma);
    operands.parseSuccessor();
    lexer.expect(Token.LeftBracket);
    while (!lexer.accept(Token.RightBracket)) {
      operands.parseTyped();
      lexer.expect(Token.Comma);
      operands.parseSuccessor();
    }
  }

  private parseClauses(): void {
    const lexer = this.lexer;
    for (let word = lexer.word(); word === 'catch' || word === 'filter'; word = lexer.word()) {
      const at = lexer.start;
      lexer.next();
      const isArray = this.types.kind(this.operands.parseTyped()) === TypeKind.Array;
      if (isArray !== (word === 'filter')) throw lexer.error('catch takes a pointer, and filter an array', at);
    }
  }

  /** `extractvalue` and `insertvalue`. Gives the result's type. */
  private parseMemberAccess(opcode: Opcode): Type {
    const { lexer, operands, rules } = this;
    const aggregate = operands.parseTyped();
    const inserted = opcode === Opcode.InsertValue ? operands.parseTypedAfterComma() : VOID;
    let member = aggregate;
    lexer.expect(Token.Comma);
    do {
      const index = lexer.expectUnsigned();
      member = rules.extractedType(member, index, operands.offset);
      operands.body.addImmediate(index);
    } while (operands.hasMore());
    if (opcode === Opcode.ExtractValue) return member;
    rules.expect(inserted, member, operands.offset);
    return aggregate;
  }

  /** `extractelement`, `insertelement` and `shufflevector`. Gives the result's type. */
  private parseLaneAccess(opcode: Opcode): Type {
    const { operands, rules } = this;
    const at = operands.offset;
    const vector = operands.parseTyped();
    const second = operands.parseTypedAfterComma();
    if (opcode === Opcode.ExtractElement) return rules.laneType(vector, second, at);
    if (opcode === Opcode.InsertElement) {
      rules.expect(second, rules.laneType(vector, operands.parseTypedAfterComma(), at), at);
      return vector;
    }
    this.lexer.expect(Token.Comma);
    const mask: Constant = this.parsers.constants.parseTyped();
    const type = rules.shuffleType(vector, second, mask, at);
    for (let lane = 0; lane < this.types.count(type); lane++) operands.body.addImmediate(rules.shuffleLane(vector, mask, lane, at));
    return type;
  }

  private parseAtomic(opcode: Opcode): void {
    const { lexer, operands } = this;
    if (opcode === Opcode.Fence) {
      const scope = this.parseSyncScope();
      operands.finish(opcode, VOID, InstFlag.None, memoryDetail(1, this.parseOrdering(), scope, 0));
      return;
    }
    const exchanges = opcode === Opcode.CmpXchg;
    const flags = (exchanges && lexer.acceptWord('weak') ? InstFlag.Weak : InstFlag.None) | parseFlags(lexer);
    const operation = exchanges ? 0 : lexer.acceptOneOf(ATOMIC_OPERATION_NAMES);
    if (operation < 0) throw lexer.error('expected an atomic operation');
    operands.parseTyped();
    const type = operands.parseTypedAfterComma();
    if (exchanges) operands.parseTypedAfterComma();
    const scope = this.parseSyncScope();
    const ordering = this.parseOrdering();
    const extra = exchanges ? this.parseOrdering() : operation;
    operands.parseTrailer();
    this.rules.sized(type, operands.offset);
    const detail = memoryDetail(operands.alignment || this.parsers.module.layout.storeSize(type) || 1, ordering, scope, extra);
    operands.finish(opcode, exchanges ? this.types.struct([type, I1]) : type, flags, detail);
  }

  private parseSyncScope(): SyncScope {
    const lexer = this.lexer;
    if (!lexer.acceptWord('syncscope')) return SyncScope.System;
    lexer.expect(Token.LeftParen);
    const name = lexer.expectString();
    lexer.expect(Token.RightParen);
    return this.parsers.module.syncScope(name, this.operands.offset);
  }

  private parseOrdering(): Ordering {
    const ordering = this.lexer.acceptOneOf(ORDERING_NAMES);
    if (ordering < 0) throw this.lexer.error('expected a memory ordering');
    return ordering;
  }
}
