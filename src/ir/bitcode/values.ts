/**
 * Bitcode numbers its values in one sequence: globals, the module's constants, then a function's arguments, constants and results.
 * This table maps those numbers to our values, and reads the blocks of constants. A constant may refer to a later one, so those
 * with operands wait as closures until their block has been read.
 */
import { IntList } from '../../support/arrays.ts';
import { ConstantKind, type ConstantPool } from '../constants.ts';
import { GlobalKind, type IrFunction } from '../globals.ts';
import { Limit } from '../limits.ts';
import type { Module } from '../module.ts';
import { InstFlag, isCast, Opcode, Predicate } from '../opcodes.ts';
import { HALF, I32, NO_TYPE, TOKEN, type Type, TypeKind, type TypeTable, X86_FP80 } from '../types.ts';
import { type Constant, NO_CONSTANT, type Value } from '../values.ts';
import type { TypeRules } from '../verify/type-rules.ts';
import { decodeFlags, readBinaryOpcode, readCastOpcode, skipRange } from './codes.ts';
import type { Stream } from './stream.ts';

const enum Code {
  SetType = 1,
  Zero = 2,
  Undef = 3,
  Integer = 4,
  WideInteger = 5,
  Float = 6,
  Aggregate = 7,
  String = 8,
  TerminatedString = 9,
  Binary = 10,
  Cast = 11,
  PlainGep = 12,
  Select = 13,
  ExtractElement = 14,
  InsertElement = 15,
  Shuffle = 16,
  Compare = 17,
  TypedShuffle = 19,
  InBoundsGep = 20,
  BlockAddress = 21,
  Data = 22,
  IndexRangeGep = 24,
  Unary = 25,
  Poison = 26,
  DsoLocalEquivalent = 27,
  NoCfi = 29,
  InlineAsm = 30,
  RangeGep = 31,
  Gep = 32,
}

interface Waiting {
  readonly type: Type;
  readonly operands: readonly number[];
  readonly offset: number;
  readonly make: (operands: Constant[]) => Constant;
}

/** The sign is in the lowest bit, and minus zero stands for the least number. */
function unrotate(word: bigint): bigint {
  return (word & 1n) === 0n ? word >> 1n : word === 1n ? -(1n << 63n) : -(word >> 1n);
}

export class ValueTable {
  readonly values = new IntList<Value>();
  /** How many values belong to the module. */
  globalCount = 0;
  private currentFunction: IrFunction | undefined = undefined;
  private moduleConstants = 0;
  private readonly waiting = new Map<number, Waiting>();
  /** How many operations a constant holds, a shared one counting each time. Text cannot share, but bitcode could grow them exponentially. */
  private readonly operations = new Map<Constant, number>();
  private readonly types: TypeTable;
  private readonly constants: ConstantPool;

  constructor(
    private readonly stream: Stream,
    module: Module,
    private readonly rules: TypeRules,
    private readonly typeTable: readonly Type[],
  ) {
    this.types = module.types;
    this.constants = module.constants;
  }

  finishModule(): void {
    this.finishConstants();
    this.globalCount = this.values.length;
    this.moduleConstants = this.constants.size;
  }

  beginFunction(fn: IrFunction): void {
    this.currentFunction = fn;
    this.values.length = this.globalCount;
    this.waiting.clear();
  }

  finishConstants(): void {
    for (const [id, { offset }] of this.waiting) this.constant(id, offset);
  }

  constant(id: number, offset: number, depth = 0): Constant {
    const waiting = this.waiting.get(id);
    if (waiting) {
      if (depth > Limit.Nesting) throw this.stream.error(`constants nest more than ${Limit.Nesting} deep`, offset);
      const operands = waiting.operands.map((operand) => this.constant(operand, waiting.offset, depth + 1));
      const made = waiting.make(operands);
      this.rules.expect(this.constants.type(made), waiting.type, waiting.offset);
      this.countOperations(made, operands, waiting.offset);
      this.values.set(id, made);
      this.waiting.delete(id);
    }
    const constant = id >= 0 && id < this.values.length ? (this.values.get(id) as Constant) : NO_CONSTANT;
    if (constant >= 0 || this.constants.kind(constant) === ConstantKind.InlineAsm) throw this.stream.damaged('expected a constant', offset);
    return constant;
  }

  readConstants(): void {
    const stream = this.stream;
    let type = I32;
    while (stream.nextRecord()) {
      if (stream.code !== Code.SetType) this.values.push(this.readConstant(type));
      else {
        type = stream.pick(this.typeTable);
        if (type !== TOKEN && (type < HALF || this.types.kind(type) === TypeKind.Function))
          throw stream.damaged('no constant has this type');
      }
    }
  }

  private countOperations(constant: Constant, operands: readonly Constant[], offset: number): void {
    const isExpression = this.constants.kind(constant) === ConstantKind.Expression;
    if (!isExpression && !this.types.isVector(this.constants.type(constant))) return;
    const count = operands.reduce((sum, operand) => sum + (this.operations.get(operand) ?? 0), isExpression ? 1 : 0);
    if (isExpression && count > Limit.Nesting)
      throw this.stream.error(`a constant expression has more than ${Limit.Nesting} operations`, offset);
    if (count > 0) this.operations.set(constant, count);
  }

  private readConstant(type: Type): Constant {
    const { stream, constants, types } = this;
    const code: Code = stream.code;
    if (code === Code.Zero) return constants.zero(type);
    if (code === Code.Undef) return constants.undef(type);
    if (code === Code.Poison) return constants.poison(type);
    if (code >= Code.Integer && code <= Code.Float) {
      const scalar = types.scalar(type);
      if (code === Code.Float ? !types.isFloat(scalar) : !types.isInteger(scalar)) throw stream.damaged('a number has the wrong type');
      const number = code === Code.Float ? this.readFloat(scalar) : this.readInteger(scalar);
      return scalar === type ? number : constants.splat(type, number);
    }
    if (code === Code.String || code === Code.TerminatedString || code === Code.Data)
      return this.readData(type, code === Code.TerminatedString);
    if (code === Code.InlineAsm) return this.readInlineAsm();
    this.readWithOperands(code, type, stream.offset);
    return NO_CONSTANT;
  }

  private readInteger(type: Type): Constant {
    const { stream, constants } = this;
    const rotated = stream.wide();
    if (stream.remaining === 0 && rotated !== 1 && rotated <= Number.MAX_SAFE_INTEGER && this.types.bits(type) <= 64) {
      return constants.int(type, rotated % 2 === 0 ? rotated / 2 : (1 - rotated) / 2);
    }
    stream.index = 0;
    if (stream.remaining > Limit.IntegerBits / 64) throw stream.damaged('a number is too long');
    let value = 0n;
    for (let shift = 0n; stream.remaining > 0; shift += 64n) value |= BigInt.asUintN(64, unrotate(stream.big())) << shift;
    return constants.bigInt(type, value);
  }

  private readFloat(type: Type): Constant {
    const stream = this.stream;
    const width = this.types.bits(type);
    const first = stream.big();
    const bits = width <= 64 ? first : type === X86_FP80 ? (first << 16n) | (stream.big() & 0xffffn) : first | (stream.big() << 64n);
    return this.constants.float(type, BigInt.asUintN(width, bits));
  }

  private readData(type: Type, terminated: boolean): Constant {
    const { stream, constants, types } = this;
    const isSequence = types.kind(type) === TypeKind.Array || types.isVector(type);
    const element = isSequence ? types.element(type) : type;
    const size = types.bits(element) / 8;
    if (!isSequence || ![1, 2, 4, 8].includes(size) || types.count(type) !== stream.length + (terminated ? 1 : 0)) {
      throw stream.damaged('data does not fit its type');
    }
    const bytes = new Uint8Array(types.count(type) * size);
    for (let at = 0; stream.remaining > 0; at += size) stream.copyBytes(bytes, at, size);
    if (!types.isVector(type)) return constants.makeData(type, bytes);
    const array = constants.makeData(types.array(element, types.count(type)), bytes);
    return constants.aggregate(
      type,
      Array.from({ length: types.count(type) }, (_, lane) => constants.element(array, lane)),
    );
  }

  private readInlineAsm(): Constant {
    const stream = this.stream;
    stream.next();
    const flags = stream.next();
    const [sideEffects, alignStack, intelDialect, canUnwind] = [1, 2, 4, 8].map((bit) => (flags & bit) !== 0);
    const template = stream.string(stream.next());
    return this.constants.makeInlineAsm({
      template,
      constraints: stream.string(stream.next()),
      sideEffects,
      alignStack,
      intelDialect,
      canUnwind,
    });
  }

  private wait(type: Type, operands: readonly number[], make: Waiting['make']): void {
    this.waiting.set(this.values.length, { type, operands, offset: this.stream.offset, make });
  }

  private waitForExpression(
    type: Type,
    opcode: Opcode,
    ids: readonly number[],
    flags = InstFlag.None,
    predicate = Predicate.FALSE,
    element = NO_TYPE,
  ): void {
    const at = this.stream.offset;
    this.wait(type, ids, (operands) => {
      const result = this.rules.expressionType(opcode, operands, predicate, isCast(opcode) ? type : element, at);
      return this.constants.makeExpression(result, opcode, operands, flags, predicate, element);
    });
  }

  /** The number of a value that comes after its type. */
  private afterType(): number {
    this.stream.next();
    return this.stream.next();
  }

  private readWithOperands(code: Code, type: Type, at: number): void {
    const { stream, types } = this;
    const rest = (): number[] => Array.from({ length: stream.remaining }, () => stream.next());
    if (code === Code.Aggregate) this.wait(type, rest(), (elements) => this.rules.aggregate(type, elements, at));
    else if (code === Code.Cast) this.waitForExpression(type, readCastOpcode(stream), [this.afterType()]);
    else if (code === Code.Binary) {
      const opcode = readBinaryOpcode(stream, types.isFloat(types.scalar(type)));
      this.waitForExpression(type, opcode, [stream.next(), stream.next()], decodeFlags(opcode, stream.optional()));
    } else if (code === Code.Compare) {
      const opcode = types.isFloat(types.scalar(stream.pick(this.typeTable))) ? Opcode.FCmp : Opcode.ICmp;
      this.waitForExpression(type, opcode, [stream.next(), stream.next()], InstFlag.None, stream.below(Predicate.SLE + 1));
    } else if (code === Code.Unary) this.waitForExpression(type, Opcode.FNeg, [this.afterType()]);
    else if (code === Code.Select) this.waitForExpression(type, Opcode.Select, rest());
    else if (code === Code.ExtractElement) this.waitForExpression(type, Opcode.ExtractElement, [this.afterType(), this.afterType()]);
    else if (code === Code.InsertElement)
      this.waitForExpression(type, Opcode.InsertElement, [stream.next(), stream.next(), this.afterType()]);
    else if (code === Code.Shuffle || code === Code.TypedShuffle) this.waitForExpression(type, Opcode.ShuffleVector, rest().slice(-3));
    else if (code === Code.BlockAddress) {
      const owner = this.afterType();
      const label = String(stream.next());
      this.wait(type, [owner], ([address]) => this.makeBlockAddress(address, label, at));
    } else if (code === Code.DsoLocalEquivalent || code === Code.NoCfi) {
      const kind = code === Code.NoCfi ? ConstantKind.NoCfi : ConstantKind.DsoLocalEquivalent;
      this.wait(type, [this.afterType()], ([address]) => this.constants.wrapGlobal(kind, this.expectGlobal(address, at)));
    } else if ([Code.PlainGep, Code.InBoundsGep, Code.IndexRangeGep, Code.RangeGep, Code.Gep].includes(code)) this.readGep(code, type);
    else throw stream.error('this file has a constant that is not supported');
  }

  private readGep(code: Code, type: Type): void {
    const stream = this.stream;
    const element = stream.pick(this.typeTable);
    let flags = code === Code.PlainGep ? 0 : code === Code.InBoundsGep ? 1 : stream.next();
    if (code === Code.IndexRangeGep) flags &= 1;
    if (code === Code.RangeGep) skipRange(stream, stream.next());
    const operands: number[] = [];
    while (stream.remaining > 0) operands.push(this.afterType());
    this.waitForExpression(type, Opcode.GetElementPtr, operands, decodeFlags(Opcode.GetElementPtr, flags), Predicate.FALSE, element);
  }

  private expectGlobal(address: Constant, at: number): Constant {
    if (this.constants.kind(address) !== ConstantKind.Global) throw this.stream.damaged('expected a global', at);
    return address;
  }

  private makeBlockAddress(owner: Constant, label: string, at: number): Constant {
    const { constants, currentFunction } = this;
    const fn = constants.global(this.expectGlobal(owner, at));
    if (fn.kind !== GlobalKind.Function || fn.isDeclaration) throw this.stream.error('blockaddress needs a defined function', at);
    const constant = constants.makeBlockAddress(owner, label);
    // The other function may have been compiled already, without a symbol for the block.
    if (currentFunction && currentFunction !== fn && ~constant >= this.moduleConstants) {
      throw this.stream.error("the address of another function's block is not supported here", at);
    }
    constants.bindBlockAddress(constant, fn, label);
    return constant;
  }
}
