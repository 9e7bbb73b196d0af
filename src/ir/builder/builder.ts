/** Appends instructions to a function. Each call checks its operands by the rules of the IR readers, and throws a `CompileError`. */
import { checkArray } from '../../support/options.ts';
import { FLOAT_PREDICATE_NAMES, INTEGER_PREDICATE_NAMES, OPCODE_NAMES, Opcode, Predicate } from '../opcodes.ts';
import { I1, I32 } from '../types.ts';
import { demand, HERE, oneOf, rules, types, wholeNumber } from './context.ts';
import type { Instruction } from './function.ts';
import { MemoryBuilder } from './memory.ts';
import { idOf, type Type, typeOf, vectorType } from './types.ts';
import type { Value } from './values.ts';

const WRAPPING = ['nsw', 'nuw'] as const;
const EXACT = ['exact'] as const;
const FAST_MATH = ['fast', 'nnan', 'ninf', 'nsz', 'arcp', 'contract', 'afn', 'reassoc'] as const;

export type WrapFlag = (typeof WRAPPING)[number];
export type FastMathFlag = (typeof FAST_MATH)[number];
export type IntegerPredicate = 'eq' | 'ne' | 'ugt' | 'uge' | 'ult' | 'ule' | 'sgt' | 'sge' | 'slt' | 'sle';
export type FloatPredicate = `${'o' | 'u'}${'eq' | 'gt' | 'ge' | 'lt' | 'le' | 'ne'}` | 'ord' | 'uno' | 'true' | 'false';

export class IRBuilder extends MemoryBuilder {
  createAdd(left: Value, right: Value, name?: string, flags: readonly WrapFlag[] = []): Instruction {
    return this.binary(Opcode.Add, left, right, name, flagsText(WRAPPING, flags));
  }

  createSub(left: Value, right: Value, name?: string, flags: readonly WrapFlag[] = []): Instruction {
    return this.binary(Opcode.Sub, left, right, name, flagsText(WRAPPING, flags));
  }

  createMul(left: Value, right: Value, name?: string, flags: readonly WrapFlag[] = []): Instruction {
    return this.binary(Opcode.Mul, left, right, name, flagsText(WRAPPING, flags));
  }

  createShl(left: Value, right: Value, name?: string, flags: readonly WrapFlag[] = []): Instruction {
    return this.binary(Opcode.Shl, left, right, name, flagsText(WRAPPING, flags));
  }

  createUDiv(left: Value, right: Value, name?: string, flags: readonly 'exact'[] = []): Instruction {
    return this.binary(Opcode.UDiv, left, right, name, flagsText(EXACT, flags));
  }

  createSDiv(left: Value, right: Value, name?: string, flags: readonly 'exact'[] = []): Instruction {
    return this.binary(Opcode.SDiv, left, right, name, flagsText(EXACT, flags));
  }

  createLShr(left: Value, right: Value, name?: string, flags: readonly 'exact'[] = []): Instruction {
    return this.binary(Opcode.LShr, left, right, name, flagsText(EXACT, flags));
  }

  createAShr(left: Value, right: Value, name?: string, flags: readonly 'exact'[] = []): Instruction {
    return this.binary(Opcode.AShr, left, right, name, flagsText(EXACT, flags));
  }

  createURem(left: Value, right: Value, name?: string): Instruction {
    return this.binary(Opcode.URem, left, right, name, '');
  }

  createSRem(left: Value, right: Value, name?: string): Instruction {
    return this.binary(Opcode.SRem, left, right, name, '');
  }

  createAnd(left: Value, right: Value, name?: string): Instruction {
    return this.binary(Opcode.And, left, right, name, '');
  }

  createOr(left: Value, right: Value, name?: string): Instruction {
    return this.binary(Opcode.Or, left, right, name, '');
  }

  createXor(left: Value, right: Value, name?: string): Instruction {
    return this.binary(Opcode.Xor, left, right, name, '');
  }

  createFAdd(left: Value, right: Value, name?: string, flags: readonly FastMathFlag[] = []): Instruction {
    return this.binary(Opcode.FAdd, left, right, name, flagsText(FAST_MATH, flags));
  }

  createFSub(left: Value, right: Value, name?: string, flags: readonly FastMathFlag[] = []): Instruction {
    return this.binary(Opcode.FSub, left, right, name, flagsText(FAST_MATH, flags));
  }

  createFMul(left: Value, right: Value, name?: string, flags: readonly FastMathFlag[] = []): Instruction {
    return this.binary(Opcode.FMul, left, right, name, flagsText(FAST_MATH, flags));
  }

  createFDiv(left: Value, right: Value, name?: string, flags: readonly FastMathFlag[] = []): Instruction {
    return this.binary(Opcode.FDiv, left, right, name, flagsText(FAST_MATH, flags));
  }

  createFRem(left: Value, right: Value, name?: string, flags: readonly FastMathFlag[] = []): Instruction {
    return this.binary(Opcode.FRem, left, right, name, flagsText(FAST_MATH, flags));
  }

  createFNeg(value: Value, name?: string): Instruction {
    rules.binary(Opcode.FNeg, this.use(value).type.id, value.type.id, HERE);
    return this.add(value.type, `fneg ${value}`, name);
  }

  createFreeze(value: Value, name?: string): Instruction {
    return this.add(this.use(value).type, `freeze ${value}`, name);
  }

  createICmp(predicate: IntegerPredicate, left: Value, right: Value, name?: string): Instruction {
    const code = Predicate.EQ + oneOf(INTEGER_PREDICATE_NAMES, predicate, 'a predicate of icmp');
    return this.compare(Opcode.ICmp, code, predicate, left, right, name);
  }

  createFCmp(predicate: FloatPredicate, left: Value, right: Value, name?: string): Instruction {
    return this.compare(Opcode.FCmp, oneOf(FLOAT_PREDICATE_NAMES, predicate, 'a predicate of fcmp'), predicate, left, right, name);
  }

  createSelect(condition: Value, ifTrue: Value, ifFalse: Value, name?: string): Instruction {
    rules.select(this.use(condition).type.id, this.use(ifTrue).type.id, this.use(ifFalse).type.id, HERE);
    return this.add(ifTrue.type, `select ${condition}, ${ifTrue}, ${ifFalse}`, name);
  }

  // As in LLVM, a cast to the value's own type gives the value itself.

  createTrunc(value: Value, type: Type, name?: string): Value {
    return this.cast(Opcode.Trunc, value, type, name);
  }

  createZExt(value: Value, type: Type, name?: string): Value {
    return this.cast(Opcode.ZExt, value, type, name);
  }

  createSExt(value: Value, type: Type, name?: string): Value {
    return this.cast(Opcode.SExt, value, type, name);
  }

  createFPToUI(value: Value, type: Type, name?: string): Value {
    return this.cast(Opcode.FPToUI, value, type, name);
  }

  createFPToSI(value: Value, type: Type, name?: string): Value {
    return this.cast(Opcode.FPToSI, value, type, name);
  }

  createUIToFP(value: Value, type: Type, name?: string): Value {
    return this.cast(Opcode.UIToFP, value, type, name);
  }

  createSIToFP(value: Value, type: Type, name?: string): Value {
    return this.cast(Opcode.SIToFP, value, type, name);
  }

  createFPTrunc(value: Value, type: Type, name?: string): Value {
    return this.cast(Opcode.FPTrunc, value, type, name);
  }

  createFPExt(value: Value, type: Type, name?: string): Value {
    return this.cast(Opcode.FPExt, value, type, name);
  }

  createPtrToInt(value: Value, type: Type, name?: string): Value {
    return this.cast(Opcode.PtrToInt, value, type, name);
  }

  createIntToPtr(value: Value, type: Type, name?: string): Value {
    return this.cast(Opcode.IntToPtr, value, type, name);
  }

  createBitCast(value: Value, type: Type, name?: string): Value {
    return this.cast(Opcode.BitCast, value, type, name);
  }

  createAddrSpaceCast(value: Value, type: Type, name?: string): Value {
    return this.cast(Opcode.AddrSpaceCast, value, type, name);
  }

  createExtractElement(vector: Value, index: Value, name?: string): Instruction {
    const lane = rules.laneType(this.use(vector).type.id, this.use(index).type.id, HERE);
    return this.add(typeOf(lane), `extractelement ${vector}, ${index}`, name);
  }

  createInsertElement(vector: Value, element: Value, index: Value, name?: string): Instruction {
    const lane = rules.laneType(this.use(vector).type.id, this.use(index).type.id, HERE);
    return this.add(vector.type, `insertelement ${vector}, ${this.use(element, typeOf(lane))}, ${index}`, name);
  }

  /** `mask` counts the lanes of `left` and then those of `right`. -1 leaves a lane undefined. */
  createShuffleVector(left: Value, right: Value, mask: readonly number[], name?: string): Instruction {
    const lane = rules.laneType(this.use(left).type.id, I32, HERE);
    const exists = (index: number): boolean => Number.isInteger(index) && index >= -1 && index < 2 * left.type.count;
    demand(checkArray(mask, 'the mask').every(exists), 'a shuffle mask selects a lane that does not exist');
    const lanes = mask.map((index) => `i32 ${index < 0 ? 'poison' : index}`).join(', ');
    const operands = `${left}, ${this.use(right, left.type)}, <${mask.length} x i32> <${lanes}>`;
    return this.add(vectorType(typeOf(lane), mask.length), `shufflevector ${operands}`, name);
  }

  createExtractValue(aggregate: Value, indices: readonly number[], name?: string): Instruction {
    return this.add(this.memberType(aggregate, indices), `extractvalue ${aggregate}, ${indices.join(', ')}`, name);
  }

  createInsertValue(aggregate: Value, member: Value, indices: readonly number[], name?: string): Instruction {
    this.use(member, this.memberType(aggregate, indices));
    return this.add(aggregate.type, `insertvalue ${aggregate}, ${member}, ${indices.join(', ')}`, name);
  }

  private binary(opcode: Opcode, left: Value, right: Value, name: string | undefined, flags: string): Instruction {
    rules.binary(opcode, this.use(left).type.id, this.use(right).type.id, HERE);
    return this.add(left.type, `${OPCODE_NAMES[opcode]} ${flags}${left}, ${right.text}`, name);
  }

  private compare(opcode: Opcode, predicate: Predicate, word: string, left: Value, right: Value, name: string | undefined): Instruction {
    rules.compare(opcode, predicate, this.use(left).type.id, this.use(right).type.id, HERE);
    return this.add(typeOf(types.withShapeOf(left.type.id, I1)), `${OPCODE_NAMES[opcode]} ${word} ${left}, ${right.text}`, name);
  }

  private cast(opcode: Opcode, value: Value, type: Type, name: string | undefined): Value {
    if (this.use(value).type === type) return value;
    rules.cast(opcode, value.type.id, idOf(type), HERE);
    return this.add(type, `${OPCODE_NAMES[opcode]} ${value} to ${type}`, name);
  }

  private memberType(aggregate: Value, indices: readonly number[]): Type {
    demand(checkArray(indices, 'the indices').length > 0, 'expected a list of one index or more');
    let type = this.use(aggregate).type.id;
    for (const index of indices) type = rules.extractedType(type, wholeNumber(index, 'an index'), HERE);
    return typeOf(type);
  }
}

function flagsText(allowed: readonly string[], flags: readonly string[]): string {
  return [...new Set(checkArray(flags, 'the flags'))]
    .map((flag) => `${allowed[oneOf(allowed, flag, 'a flag of this instruction')]} `)
    .join('');
}
