/**
 * What every rewrite works with. A rewrite builds new instructions before the old one and answers with the register
 * that replaces its first result. It may use any type and any opcode, since the walk goes on at the first new
 * instruction; but it may ask for pieces only of the old instruction's operands.
 */

import { Attr } from '../../ir/attributes.ts';
import { FrameKind } from '../../mir/frame.ts';
import { type Memory, memory } from '../../mir/memory.ts';
import { Op, type Predicate } from '../../mir/opcodes.ts';
import { type Inst, NO_REG, type Reg, smallImmValue } from '../../mir/operands.ts';
import { elementType, isVector, laneCount, sizeInBytes, Type, withElement } from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import { nextPowerOfTwo } from '../../support/math.ts';
import { HelperCalls } from '../calls/helpers.ts';
import type { Context } from '../context.ts';
import { stackAddressType } from '../target.ts';
import { Form } from './layout.ts';
import { Pieces } from './pieces.ts';
import { isConversion } from './rules.ts';

/** A rewrite's answer when no result is left to replace. */
export const DONE = NO_REG;
/** A rewrite's answer when the instruction stays. */
export const KEEP = -1 as Reg;

export interface StackSlot {
  readonly address: Reg;
  readonly access: Memory;
}

/** The operand whose type the rules are looked up by. */
export function mainOperand(opcode: number): number {
  switch (opcode) {
    case Op.G_ICMP:
    case Op.G_FCMP:
    case Op.G_VECREDUCE:
      return 2;
    case Op.G_SCMP:
    case Op.G_UCMP:
    case Op.G_IS_FPCLASS:
    case Op.G_EXTRACT_VECTOR_ELT:
    case Op.G_SIGN_MASK:
      return 1;
    default:
      return 0;
  }
}

export class Rewriter extends Pieces {
  private readonly helpers: HelperCalls;

  constructor(readonly context: Context) {
    super(context.fn, context.builder, context.subtarget.legality);
    this.helpers = new HelperCalls(context);
  }

  get pointerType(): Type {
    return this.context.subtarget.pointerType;
  }

  /** Whether the function may read the exception flags, so that no expansion may raise one in vain. */
  get isStrict(): boolean {
    return this.context.attributes.has(Attr.StrictFp);
  }

  typeAt(inst: Inst, index: number): Type {
    return this.fn.type(this.fn.reg(inst, index));
  }

  immAt(inst: Inst, index: number): number {
    return smallImmValue(this.fn.operand(inst, index));
  }

  mainType(inst: Inst): Type {
    const opcode = this.fn.opcode(inst);
    if (opcode === Op.G_UNMERGE_VALUES) return this.typeAt(inst, this.fn.defCount(inst));
    return this.typeAt(inst, mainOperand(opcode));
  }

  /** The second type that the rules are looked up by. */
  sourceType(inst: Inst): Type {
    return isConversion(this.fn.opcode(inst)) ? this.typeAt(inst, 1) : Type.None;
  }

  /** For a vector in vector registers, the type of each. Any other type is its own. */
  chunkType(type: Type): Type {
    const { form, piece } = this.layout(type);
    return form === Form.Chunks ? piece : type;
  }

  /** Whether the target does the operation on `type`, or on its chunks. */
  has(opcode: Op, type: Type): boolean {
    return this.rules.has(opcode, this.chunkType(type));
  }

  /** Makes `value` stand for a result. A boolean is extended if the result already has its legal type. */
  replace(result: Reg, value: Reg): void {
    const type = this.fn.type(result);
    this.fn.forward(result, this.builder.resize(isVector(type) ? Op.G_SEXT : Op.G_ZEXT, type, value));
  }

  /** `Builder.binary`, but nothing is built where a zero or undefined operand gives the answer. */
  folded(opcode: Op, a: Reg, b: Reg): Reg {
    const { fn } = this;
    const annihilates = opcode === Op.G_AND || opcode === Op.G_MUL || opcode === Op.G_UMULH;
    if (fn.constantValue(b) === 0) return annihilates ? b : a;
    if (fn.constantValue(a) === 0 && opcode !== Op.G_SUB) return opcode === Op.G_ADD || opcode === Op.G_OR || opcode === Op.G_XOR ? b : a;
    if (opcode === Op.G_AND && fn.constantValue(b) === -1) return a;
    return this.builder.binary(opcode, a, b);
  }

  shift(opcode: Op, a: Reg, amount: number): Reg {
    return amount === 0 || this.fn.constantValue(a) === 0 ? a : this.builder.binaryConstant(opcode, a, amount);
  }

  /** `Builder.binary`, with a constant of the same type on the right. */
  withBits(opcode: Op, a: Reg, value: bigint): Reg {
    return this.builder.binary(opcode, a, this.builder.bigConstant(this.fn.type(a), value));
  }

  compareWith(predicate: Predicate, a: Reg, value: bigint): Reg {
    return this.builder.compare(predicate, a, this.builder.bigConstant(this.fn.type(a), value));
  }

  not(a: Reg): Reg {
    return this.builder.binaryConstant(Op.G_XOR, a, -1);
  }

  negate(a: Reg): Reg {
    return this.builder.binary(Op.G_SUB, this.builder.constant(this.fn.type(a), 0), a);
  }

  /** `-a` where `sign` is -1, and `a` where it is 0. */
  applySign(a: Reg, sign: Reg): Reg {
    return this.builder.binary(Op.G_SUB, this.builder.binary(Op.G_XOR, a, sign), sign);
  }

  /** An instruction with one result and any number of sources. */
  emit(opcode: Op, type: Type, sources: readonly Reg[]): Reg {
    const result = this.builder.define(opcode, type);
    for (const source of sources) this.builder.add(source);
    return result;
  }

  /** An instruction whose results are a value and a boolean. */
  withFlag(opcode: Op, type: Type, ...sources: Reg[]): [value: Reg, flag: Reg] {
    const value = this.fn.newReg(type);
    const flag = this.fn.newReg(withElement(type, Type.S1));
    this.builder.start(opcode, 2).add(value).add(flag);
    for (const source of sources) this.builder.add(source);
    return [value, flag];
  }

  merge(type: Type, parts: readonly Reg[]): Reg {
    return parts.length === 1 ? parts[0] : this.emit(Op.G_MERGE_VALUES, type, parts);
  }

  unmerge(partType: Type, count: number, whole: Reg): Reg[] {
    if (count === 1) return [whole];
    const parts = times(count, () => this.fn.newReg(partType));
    this.builder.start(Op.G_UNMERGE_VALUES, count);
    for (const part of parts) this.builder.add(part);
    this.builder.add(whole);
    return parts;
  }

  /** A scalar is a vector of one lane, here and below. */
  lane(vector: Reg, index: number, type = elementType(this.fn.type(vector))): Reg {
    if (!isVector(this.fn.type(vector))) return vector;
    return this.emit(Op.G_EXTRACT_VECTOR_ELT, type, [vector, this.builder.constant(this.pointerType, index)]);
  }

  withLane(vector: Reg, index: number, value: Reg): Reg {
    return this.emit(Op.G_INSERT_VECTOR_ELT, this.fn.type(vector), [vector, value, this.builder.constant(this.pointerType, index)]);
  }

  buildVector(type: Type, lanes: readonly Reg[]): Reg {
    return isVector(type) ? this.emit(Op.G_BUILD_VECTOR, type, lanes) : lanes[0];
  }

  /** `count` lanes from `first` on. Those past the end are undefined. */
  slice(vector: Reg, first: number, count: number): Reg {
    const type = this.fn.type(vector);
    if (count === 1) return this.lane(vector, first);
    const lanes = times(count, (index) => (first + index < laneCount(type) ? first + index : -1));
    return this.builder.shuffle(vector, this.builder.undef(type), lanes);
  }

  /** A new stack object that holds a `type`. It is never so aligned that the frame would need realigning. */
  stackSlot(type: Type): StackSlot {
    const bytes = sizeInBytes(type);
    const alignment = Math.min(nextPowerOfTwo(bytes), 2 * sizeInBytes(this.rules.wordType));
    const object = this.fn.frame.add(FrameKind.Local, bytes, alignment);
    return { address: this.builder.frameIndex(stackAddressType(this.context.subtarget), object), access: memory(bytes, alignment) };
  }

  /** Calls the C or runtime library. `Type.None` is for no result. */
  call(name: string, result: Type, args: readonly Reg[]): Reg {
    if (!this.rules.hasLibrary) throw this.fn.error(`this operation needs the library function '${name}', which the target lacks`);
    return this.helpers.call(name, args, result === Type.None ? [] : [result])[0] ?? DONE;
  }
}
