/**
 * Which types may be formed, and which operand types each operation takes. Text, bitcode and the builder, instructions and constant
 * expressions all go by these rules. Each method throws an error located at the source offset `at`.
 */
import { grown } from '../../support/arrays.ts';
import type { CompileError } from '../../support/diagnostics.ts';
import { ConstantKind, type ConstantPool } from '../constants.ts';
import { Limit } from '../limits.ts';
import type { Module } from '../module.ts';
import { ATOMIC_OPERATION_NAMES, AtomicOperation, isBinary, isCast, OPCODE_NAMES, Opcode, Ordering, Predicate } from '../opcodes.ts';
import { HALF, I1, I32, LABEL, METADATA, NO_TYPE, PTR, TOKEN, type Type, TypeKind, type TypeTable, VOID } from '../types.ts';
import type { Constant, Value } from '../values.ts';

const BAD_ORDERING = 'this instruction cannot have this memory ordering';

function allowsOrdering(opcode: Opcode, ordering: Ordering): boolean {
  if (opcode !== Opcode.Load && opcode !== Opcode.Store) return ordering >= Ordering.Monotonic;
  return ordering !== Ordering.AcquireRelease && ordering !== (opcode === Opcode.Load ? Ordering.Release : Ordering.Acquire);
}

export class TypeRules {
  private readonly types: TypeTable;
  private readonly constants: ConstantPool;
  /** By type, once it is known to have a size: how deep it nests, from 1, and how many scalars it holds. */
  private depths = new Int32Array(256);
  private scalarCounts = new Float64Array(256);

  constructor(private readonly module: Pick<Module, 'types' | 'constants' | 'layout' | 'error'>) {
    this.types = module.types;
    this.constants = module.constants;
  }

  /** `message` has a `%` where each type goes. */
  error(at: number, message: string, ...types: Type[]): CompileError {
    let next = 0;
    return this.module.error(
      at,
      message.replace(/%/g, () => `'${this.types.format(types[next++])}'`),
    );
  }

  expect(actual: Type, expected: Type, at: number): void {
    if (actual !== expected) throw this.error(at, 'expected a value of type %, not %', expected, actual);
  }

  pointer(type: Type, at: number): void {
    if (type !== PTR && !this.types.isPointer(type)) throw this.error(at, 'expected a pointer, not %', type);
  }

  integerType(bits: number, at: number): Type {
    if (bits < 1 || bits > Limit.IntegerBits) throw this.error(at, `an integer type has 1 to ${Limit.IntegerBits} bits`);
    return this.types.integer(bits);
  }

  addressSpace(space: number, at: number): number {
    if (space > Limit.AddressSpace) throw this.error(at, 'an address space has at most 24 bits');
    return space;
  }

  vectorType(element: Type, count: number, at: number): Type {
    const kind = this.types.kind(element);
    if (kind < TypeKind.Half || kind > TypeKind.Pointer) throw this.error(at, 'a vector cannot hold %', element);
    if (count < 1 || count > Limit.Elements) throw this.error(at, `a vector has 1 to ${Limit.Elements} elements`);
    return this.types.vector(element, count);
  }

  /** Checks a field of a struct or the element of an array. */
  member(type: Type, at: number): Type {
    if (type < HALF || this.types.kind(type) === TypeKind.Function) throw this.error(at, 'an array or struct cannot hold %', type);
    return type;
  }

  functionType(result: Type, parameters: readonly Type[], variadic: boolean, at: number): Type {
    const types = this.types;
    if (result === LABEL || result === METADATA || types.kind(result) === TypeKind.Function) {
      throw this.error(at, 'a function cannot return %', result);
    }
    for (const type of parameters) {
      if (type <= LABEL || types.kind(type) === TypeKind.Function) throw this.error(at, 'a function cannot take %', type);
    }
    return types.function(result, parameters, variadic);
  }

  alignment(bytes: number, at: number): number {
    if (bytes === Limit.Alignment || (bytes > 0 && bytes < Limit.Alignment && (bytes & (bytes - 1)) === 0)) return bytes;
    throw this.error(at, 'an alignment is a power of two, up to 2^32');
  }

  /** Checks that the data layout can measure the type. */
  sized(type: Type, at: number): void {
    if (type >= this.depths.length || this.depths[type] === 0) this.examine(type, 1, at);
  }

  /** Checks the type of a variable or stack object. */
  object(type: Type, at: number): void {
    this.sized(type, at);
    if (this.module.layout.allocSize(type) > Limit.ObjectSize) throw this.error(at, '% is larger than 2^48 bytes', type);
  }

  /** Checks the type of an argument or result. */
  value(type: Type, at: number): void {
    if (type === TOKEN) return;
    this.sized(type, at);
    if (this.scalarCounts[type] > Limit.Elements)
      throw this.error(at, `% has more than ${Limit.Elements} elements to hold as one value`, type);
  }

  binary(opcode: Opcode, left: Type, right: Type, at: number): void {
    this.expect(right, left, at);
    const scalar = this.types.scalar(left);
    if (opcode >= Opcode.FAdd ? this.types.isFloat(scalar) : this.types.isInteger(scalar)) return;
    throw this.error(at, `${OPCODE_NAMES[opcode]} does not apply to %`, left);
  }

  compare(opcode: Opcode, predicate: Predicate, left: Type, right: Type, at: number): void {
    this.expect(right, left, at);
    const types = this.types;
    const scalar = types.scalar(left);
    const valid =
      opcode === Opcode.FCmp
        ? types.isFloat(scalar) && predicate <= Predicate.TRUE
        : (types.isInteger(scalar) || types.isPointer(scalar)) && predicate >= Predicate.EQ && predicate <= Predicate.SLE;
    if (!valid) throw this.error(at, `this ${OPCODE_NAMES[opcode]} does not apply to %`, left);
  }

  select(condition: Type, ifTrue: Type, ifFalse: Type, at: number): void {
    this.expect(ifFalse, ifTrue, at);
    if (condition !== I1) this.expect(condition, this.types.withShapeOf(ifTrue, I1), at);
  }

  cast(opcode: Opcode, from: Type, to: Type, at: number): void {
    if (!this.isValidCast(opcode, from, to)) throw this.error(at, `${OPCODE_NAMES[opcode]} cannot turn % into %`, from, to);
  }

  /** Checks what all atomic accesses have in common. */
  atomic(opcode: Opcode, type: Type, ordering: Ordering, at: number): void {
    this.sized(type, at);
    const bits = this.module.layout.sizeInBits(type);
    if (this.types.isAggregate(type) || bits < 8 || (bits & (bits - 1)) !== 0)
      throw this.error(at, '% cannot be accessed atomically', type);
    if (!allowsOrdering(opcode, ordering)) throw this.error(at, BAD_ORDERING);
  }

  atomicOperation(operation: AtomicOperation, type: Type, at: number): void {
    const { types } = this;
    const name = ATOMIC_OPERATION_NAMES[operation];
    if (operation === AtomicOperation.Xchg || (name[0] === 'f' ? types.isFloat(types.scalar(type)) : types.isInteger(type))) return;
    throw this.error(at, `atomicrmw ${name} does not apply to %`, type);
  }

  /** Checks the rest of a `cmpxchg`. */
  exchange(expected: Type, replacement: Type, failure: Ordering, at: number): void {
    this.expect(replacement, expected, at);
    if (!this.types.isInteger(expected) && !this.types.isPointer(expected)) throw this.error(at, 'cmpxchg does not apply to %', expected);
    if (failure < Ordering.Monotonic || !allowsOrdering(Opcode.Load, failure)) throw this.error(at, BAD_ORDERING);
  }

  fence(ordering: Ordering, at: number): void {
    if (ordering < Ordering.Acquire) throw this.error(at, 'a fence is acquire, release, acq_rel or seq_cst');
  }

  /** Checks the number of a call's arguments. */
  argumentCount(signature: Type, count: number, at: number): void {
    const fixed = this.types.count(signature);
    if (count < fixed || (count > fixed && !this.types.isVariadic(signature))) {
      throw this.error(at, `a call of % cannot have ${count} arguments`, signature);
    }
  }

  /** The type of a `getelementptr` so far, given one more index. */
  addressType(address: Type, index: Type, at: number): Type {
    const types = this.types;
    if (!types.isPointer(types.scalar(address))) throw this.error(at, 'getelementptr needs a pointer, not %', address);
    if (types.isInteger(index)) return address;
    if (!types.isInteger(types.scalar(index))) throw this.error(at, 'an index is an integer, not %', index);
    if (!types.isVector(address)) return types.withShapeOf(index, address);
    if (types.lanes(address) !== types.lanes(index)) throw this.error(at, '% and % differ in length', address, index);
    return address;
  }

  /** What an index of `getelementptr`, other than the first, selects in `container`. */
  indexedType(container: Type, index: Value, at: number): Type {
    const { types, constants } = this;
    const kind = types.kind(container);
    if (kind === TypeKind.Array || kind === TypeKind.Vector) return types.element(container);
    if (kind !== TypeKind.Struct) throw this.error(at, '% cannot be indexed', container);
    let field = index as Constant;
    if (field < 0 && constants.type(field) !== I32 && (constants.kind(field) === ConstantKind.Splat || constants.isZero(field))) {
      if (types.isVector(constants.type(field))) field = constants.element(field, 0);
    }
    if (field >= 0 || constants.type(field) !== I32 || !constants.isSmallInt(field)) {
      throw this.error(at, 'an index into % must be a constant i32', container);
    }
    return this.extractedType(container, constants.intValue(field), at);
  }

  extractedType(aggregate: Type, index: number, at: number): Type {
    const types = this.types;
    if (!types.isAggregate(aggregate) || index < 0 || index >= types.count(aggregate))
      throw this.error(at, `% has no member ${index}`, aggregate);
    return types.member(aggregate, index);
  }

  /** The element type, for `extractelement` and `insertelement`. */
  laneType(vector: Type, index: Type, at: number): Type {
    if (!this.types.isVector(vector)) throw this.error(at, 'expected a vector, not %', vector);
    if (!this.types.isInteger(index)) throw this.error(at, 'an index is an integer, not %', index);
    return this.types.element(vector);
  }

  shuffleType(left: Type, right: Type, mask: Value, at: number): Type {
    const types = this.types;
    this.expect(right, left, at);
    const element = this.laneType(left, I32, at);
    const maskType = mask < 0 ? this.constants.type(mask as Constant) : VOID;
    if (!types.isVector(maskType) || types.element(maskType) !== I32 || this.constants.kind(mask as Constant) === ConstantKind.Expression) {
      throw this.error(at, 'a shuffle mask is a constant vector of i32');
    }
    return types.withShapeOf(maskType, element);
  }

  /** One lane of a mask that `shuffleType` accepted, or -1 if it is undefined. */
  shuffleLane(source: Type, mask: Constant, lane: number, at: number): number {
    const element = this.constants.element(mask, lane);
    if (this.constants.isUndefined(element)) return -1;
    const index = this.constants.isSmallInt(element) ? this.constants.intValue(element) : -1;
    if (index < 0 || index >= 2 * this.types.count(source)) throw this.error(at, 'a shuffle mask selects a lane that does not exist');
    return index;
  }

  aggregate(type: Type, elements: readonly Constant[], at: number): Constant {
    const types = this.types;
    this.sized(type, at);
    if (!types.isAggregate(type) && !types.isVector(type)) throw this.error(at, '% has no members', type);
    if (elements.length !== types.count(type)) throw this.error(at, `% has ${types.count(type)} members, not ${elements.length}`, type);
    for (let i = 0; i < elements.length; i++) this.expect(this.constants.type(elements[i]), types.member(type, i), at);
    return this.constants.aggregate(type, elements);
  }

  /** The type of a constant expression. `second` is the target of a cast, or the element type of `getelementptr`. */
  expressionType(opcode: Opcode, operands: readonly Constant[], predicate: Predicate, second: Type, at: number): Type {
    if (opcode === Opcode.GetElementPtr && operands.length > 0) return this.constantAddressType(operands, second, at);
    const given = operands.map((operand) => this.constants.type(operand));
    const [first, other = NO_TYPE, third = NO_TYPE] = given;
    const ternary = opcode === Opcode.Select || opcode === Opcode.InsertElement || opcode === Opcode.ShuffleVector;
    const count = ternary ? 3 : isCast(opcode) || opcode === Opcode.FNeg || opcode === Opcode.GetElementPtr ? 1 : 2;
    if (given.length !== count) throw this.error(at, `${OPCODE_NAMES[opcode]} takes ${count} operands`);
    if (isCast(opcode)) {
      this.cast(opcode, first, second, at);
      return second;
    }
    if (isBinary(opcode) || opcode === Opcode.FNeg) {
      this.binary(opcode, first, given[count - 1], at);
      return first;
    }
    switch (opcode) {
      case Opcode.ICmp:
      case Opcode.FCmp:
        this.compare(opcode, predicate, first, other, at);
        return this.types.withShapeOf(first, I1);
      case Opcode.Select:
        this.select(first, other, third, at);
        return other;
      case Opcode.ExtractElement:
        return this.laneType(first, other, at);
      case Opcode.InsertElement:
        this.expect(other, this.laneType(first, third, at), at);
        return first;
      case Opcode.ShuffleVector: {
        const type = this.shuffleType(first, other, operands[2], at);
        for (let lane = 0; lane < this.types.count(type); lane++) this.shuffleLane(first, operands[2], lane, at);
        return type;
      }
      default:
        throw this.error(at, `${OPCODE_NAMES[opcode]} is not supported in a constant expression`);
    }
  }

  private constantAddressType(operands: readonly Constant[], element: Type, at: number): Type {
    this.sized(element, at);
    let type = this.addressType(this.constants.type(operands[0]), I32, at);
    for (let i = 1, container = element; i < operands.length; i++) {
      if (i > 1) container = this.indexedType(container, operands[i], at);
      type = this.addressType(type, this.constants.type(operands[i]), at);
    }
    return type;
  }

  private isValidCast(opcode: Opcode, fromType: Type, toType: Type): boolean {
    const types = this.types;
    const from = types.scalar(fromType);
    const to = types.scalar(toType);
    if (opcode === Opcode.BitCast) {
      const fromLanes = types.lanes(fromType) || 1;
      const toLanes = types.lanes(toType) || 1;
      if (types.isPointer(from)) return from === to && fromLanes === toLanes;
      return types.bits(from) > 0 && types.bits(from) * fromLanes === types.bits(to) * toLanes;
    }
    if (types.lanes(fromType) !== types.lanes(toType)) return false;
    switch (opcode) {
      case Opcode.Trunc:
        return types.isInteger(from) && types.isInteger(to) && types.bits(from) > types.bits(to);
      case Opcode.ZExt:
      case Opcode.SExt:
        return types.isInteger(from) && types.isInteger(to) && types.bits(from) < types.bits(to);
      case Opcode.FPTrunc:
        return types.isFloat(from) && types.isFloat(to) && types.bits(from) > types.bits(to);
      case Opcode.FPExt:
        return types.isFloat(from) && types.isFloat(to) && types.bits(from) < types.bits(to);
      case Opcode.FPToUI:
      case Opcode.FPToSI:
        return types.isFloat(from) && types.isInteger(to);
      case Opcode.UIToFP:
      case Opcode.SIToFP:
        return types.isInteger(from) && types.isFloat(to);
      case Opcode.PtrToInt:
        return types.isPointer(from) && types.isInteger(to);
      case Opcode.IntToPtr:
        return types.isInteger(from) && types.isPointer(to);
      default:
        return types.isPointer(from) && types.isPointer(to) && from !== to;
    }
  }

  private examine(type: Type, level: number, at: number): void {
    const types = this.types;
    if (types.size > this.depths.length) {
      this.depths = grown(this.depths, types.size);
      this.scalarCounts = grown(this.scalarCounts, types.size);
    }
    if (level + this.depths[type] > Limit.Nesting)
      throw this.error(at, `% contains itself, or lies more than ${Limit.Nesting} types deep`, type);
    if (this.depths[type] !== 0) return;
    const kind = types.kind(type);
    if (type < HALF || kind === TypeKind.Function || types.isOpaque(type)) throw this.error(at, '% has no size', type);
    let depth = 0;
    let scalars = 0;
    for (const member of kind === TypeKind.Array ? [types.element(type)] : types.fields(type)) {
      this.examine(member, level + 1, at);
      depth = Math.max(depth, this.depths[member]);
      scalars += this.scalarCounts[member] * (kind === TypeKind.Array ? types.count(type) : 1);
    }
    if (!Number.isSafeInteger(this.module.layout.allocSize(type))) throw this.error(at, '% is larger than 2^53 bytes', type);
    this.depths[type] = depth + 1;
    this.scalarCounts[type] = Math.max(scalars, 1);
  }
}
