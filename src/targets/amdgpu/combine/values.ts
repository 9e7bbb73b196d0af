/**
 * Simplifies legal code in one forward walk: folds constants, looks through halves and casts, and gives equal values one register.
 * The expansions of the legalizer leave much of all three. It runs before banks are chosen, so it need not know about lanes.
 */
import { Extensions } from '../../../codegen/combine/extensions.ts';
import { Widths } from '../../../codegen/combine/widths.ts';
import type { Context } from '../../../codegen/context.ts';
import { sameValue } from '../../../codegen/select/constants.ts';
import type { Builder } from '../../../mir/builder.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { InstFlag, inversePredicate, Op } from '../../../mir/opcodes.ts';
import { type Inst, isVirtual, NO_INST, NO_REG, type Operand, type Reg, smallImmValue } from '../../../mir/operands.ts';
import { isScalarInt, sizeInBits, Type } from '../../../mir/types.ts';
import { EpochMap } from '../../../support/arrays.ts';
import { lowestBit } from '../../../support/math.ts';
import { Amdgpu } from '../generated/instructions.ts';
import { knownHalf } from '../legalize/halves.ts';

const HASH_BITS = 12;
/** How many earlier values with the same hash are looked at. */
const MAX_PROBES = 8;

function isPure(opcode: number): boolean {
  if (opcode >= Op.G_ADD && opcode <= Op.G_BUILD_VECTOR) return opcode !== Op.G_FREEZE;
  return opcode === Amdgpu.V_RCP_IFLAG_F32_e64 || opcode === Amdgpu.V_RCP_F32_e64 || opcode === Amdgpu.SCALAR_IF_UNIFORM;
}

export class Values {
  readonly widths: Widths;
  private readonly fn: MachineFunction;
  private readonly builder: Builder;
  private readonly extensions: Extensions;
  private readonly latest = new EpochMap(NO_INST);
  private readonly earlier = new EpochMap(NO_INST);
  private readonly zeros = new EpochMap<number>(0);

  constructor(private readonly context: Context) {
    this.fn = context.fn;
    this.builder = context.builder;
    this.widths = new Widths(context.fn);
    this.extensions = new Extensions(context.builder, this.widths);
  }

  reset(): void {
    this.widths.reset();
    this.latest.clear();
    this.zeros.clear();
  }

  /** How many low bits of an integer are known to be zero. */
  lowZeros(value: Reg): number {
    const { fn } = this;
    if (fn.definingOpcode(value) !== Op.G_CONSTANT) return this.zeros.get(value);
    return lowestBit(fn.pool.lowWord(fn.operand(fn.definition(value), 1)) | (1 << 30));
  }

  /** Erases `inst` if other registers have its results. Its sources must have been visited. */
  visit(inst: Inst): void {
    const { fn } = this;
    const result = fn.reg(inst, 0);
    if (!isVirtual(result) || fn.defCount(inst) === 0) return;
    if (isPure(fn.opcode(inst))) {
      const simpler = (isScalarInt(fn.type(result)) ? this.extensions.simplify(inst) : NO_REG) || this.simplify(inst);
      if (simpler !== NO_REG) fn.forward(result, simpler);
      if (simpler !== NO_REG || this.reuse(inst)) {
        fn.erase(inst);
        return;
      }
    }
    if (!isScalarInt(fn.type(result))) return;
    this.widths.note(inst);
    this.zeros.set(result, this.zerosOf(inst));
  }

  /** Visits the instruction that has just been built, and returns what stands for its result. */
  built(result: Reg): Reg {
    this.visit(this.fn.definition(result));
    return this.fn.resolve(result);
  }

  private zerosOf(inst: Inst): number {
    const { fn } = this;
    const a = fn.reg(inst, 1);
    const b = fn.reg(inst, 2);
    switch (fn.opcode(inst)) {
      case Op.G_ADD:
      case Op.G_SUB:
      case Op.G_OR:
        return Math.min(this.lowZeros(a), this.lowZeros(b));
      case Op.G_AND:
        return Math.max(this.lowZeros(a), this.lowZeros(b));
      case Op.G_MUL:
        return Math.min(this.lowZeros(a) + this.lowZeros(b), 30);
      case Op.G_SHL:
        return Math.min(this.lowZeros(a) + (fn.constantValue(b) & 31), 30);
      default:
        return 0;
    }
  }

  private simplify(inst: Inst): Reg {
    const { fn, builder } = this;
    const opcode = fn.opcode(inst);
    const a = fn.reg(inst, 1);
    if (opcode <= Op.G_ASHR) return this.simplifyBinary(inst, opcode);
    switch (opcode) {
      case Op.G_BITCAST:
        return this.simplifyCast(fn.type(fn.reg(inst, 0)), a);
      case Op.G_TRUNC:
        return knownHalf(builder, a, 0);
      case Op.G_ZEXT:
      case Op.G_SEXT: {
        const constant = fn.constantValue(a);
        return Number.isNaN(constant) ? NO_REG : builder.constant(Type.S64, opcode === Op.G_ZEXT ? constant >>> 0 : constant);
      }
      case Op.G_ABS:
        return this.widths.unsigned(a) < 32 ? a : NO_REG;
      case Op.G_MERGE_VALUES: {
        const split = fn.definition(a);
        const undoes = fn.opcode(split) === Op.G_UNMERGE_VALUES && fn.reg(split, 0) === a;
        return undoes && fn.reg(split, 1) === fn.reg(inst, 2) ? fn.reg(split, 2) : NO_REG;
      }
      case Op.G_UNMERGE_VALUES: {
        const high = knownHalf(builder, fn.reg(inst, 2), 1);
        if (high === NO_REG) return NO_REG;
        fn.forward(a, high);
        return knownHalf(builder, fn.reg(inst, 2), 0);
      }
      default:
        return NO_REG;
    }
  }

  private simplifyCast(type: Type, value: Reg): Reg {
    const { fn, builder } = this;
    const inst = fn.definition(value);
    switch (fn.opcode(inst)) {
      case Op.G_IMPLICIT_DEF:
        return builder.undef(type);
      case Op.G_CONSTANT:
      case Op.G_FCONSTANT:
        return type <= Type.F64 ? builder.bigConstant(type, fn.bigConstantValue(value)) : NO_REG;
      case Op.G_BITCAST: {
        const source = fn.reg(inst, 1);
        if (fn.type(source) === type) return source;
        return type === Type.F16 ? this.laneOfPair(value, 0) : NO_REG;
      }
      case Op.G_LSHR:
        return type === Type.F16 && fn.constantValue(fn.reg(inst, 2)) === 16 ? this.laneOfPair(fn.reg(inst, 1), 1) : NO_REG;
      default:
        return NO_REG;
    }
  }

  /** If `bits` are those of two halves that were put together. */
  private laneOfPair(bits: Reg, lane: number): Reg {
    const { fn } = this;
    const pair = fn.definingOpcode(bits) === Op.G_BITCAST ? fn.definition(fn.reg(fn.definition(bits), 1)) : NO_INST;
    return fn.opcode(pair) === Op.G_BUILD_VECTOR ? fn.reg(pair, 1 + lane) : NO_REG;
  }

  private simplifyBinary(inst: Inst, opcode: Op): Reg {
    const { fn, builder, widths } = this;
    const isCommutable = opcode === Op.G_ADD || opcode === Op.G_MUL || (opcode >= Op.G_AND && opcode <= Op.G_XOR);
    const swaps = isCommutable && fn.definingOpcode(fn.reg(inst, 1)) === Op.G_CONSTANT;
    const a = fn.reg(inst, swaps ? 2 : 1);
    const b = fn.reg(inst, swaps ? 1 : 2);
    fn.setOperand(inst, 1, a);
    fn.setOperand(inst, 2, b);
    const type = fn.type(a);
    const constant = fn.constantValue(b);
    if (opcode === Op.G_MUL && Math.max(widths.unsigned(a), widths.unsigned(b)) <= 24) fn.setFlags(inst, fn.flags(inst) | InstFlag.Narrow);
    if (Number.isNaN(constant)) return NO_REG;
    const source = fn.definition(a);
    if (fn.opcode(source) === Op.G_CONSTANT)
      return builder.bigConstant(type, fold(opcode, sizeInBits(type), fn.bigConstantValue(a), fn.bigConstantValue(b)));
    if (constant === 0) return opcode === Op.G_MUL || opcode === Op.G_AND ? b : a;
    if (constant === (opcode === Op.G_MUL ? 1 : opcode === Op.G_AND ? -1 : 0)) return a;
    if (opcode === Op.G_XOR && (fn.opcode(source) === Op.G_ICMP || fn.opcode(source) === Op.G_FCMP)) {
      const inverse = inversePredicate(smallImmValue(fn.operand(source, 1)));
      return this.built(builder.before(inst).compare(inverse, fn.reg(source, 2), fn.reg(source, 3)));
    }
    if (opcode === Op.G_ASHR && widths.unsigned(a) < sizeInBits(type)) fn.setOpcode(inst, Op.G_LSHR);
    if (fn.opcode(inst) === Op.G_LSHR && widths.unsigned(a) <= constant) return builder.constant(type, 0);
    // An offset that fits 32 bits can be computed there, and an address can take it as it is.
    const growth = opcode === Op.G_SHL ? constant : opcode === Op.G_MUL ? widths.unsigned(b) : Number.NaN;
    if (fn.opcode(source) !== Op.G_ZEXT || !(growth >= 0 && widths.unsigned(a) + growth <= 32)) return NO_REG;
    const narrow = this.built(builder.before(inst).binaryConstant(opcode, fn.reg(source, 1), constant));
    return this.built(builder.before(inst).cast(Op.G_ZEXT, type, narrow));
  }

  /** Forwards the results to those of an equal instruction that dominates `inst`, or remembers it. */
  private reuse(inst: Inst): boolean {
    const { fn, latest, earlier } = this;
    const { dominators } = this.context.flow;
    let hash = fn.opcode(inst);
    for (let i = fn.operandCount(inst) - 1; i >= fn.defCount(inst); i--) hash = Math.imul(hash ^ this.key(fn.operand(inst, i)), 0x9e3779b1);
    hash >>>= 32 - HASH_BITS;
    for (let other = latest.get(hash), probes = 0; other !== NO_INST && probes < MAX_PROBES; other = earlier.get(other), probes++) {
      if (!this.isSame(inst, other) || !dominators.dominates(fn.blockOf(other), fn.blockOf(inst))) continue;
      fn.setFlags(other, fn.flags(other) & fn.flags(inst));
      for (let i = 0; i < fn.defCount(inst); i++) fn.forward(fn.reg(inst, i), fn.reg(other, i));
      return true;
    }
    earlier.set(inst, latest.get(hash));
    latest.set(hash, inst);
    return false;
  }

  /** Equal constants need not be one register, so a constant stands as its low bits. */
  private key(operand: Operand): number {
    const { fn } = this;
    return this.isConstant(operand) ? fn.pool.lowWord(fn.operand(fn.definition(operand as Reg), 1)) : operand;
  }

  private isConstant(operand: Operand): boolean {
    const opcode = isVirtual(operand) ? this.fn.definingOpcode(operand as Reg) : 0;
    return opcode === Op.G_CONSTANT || opcode === Op.G_FCONSTANT;
  }

  private isSame(inst: Inst, other: Inst): boolean {
    const { fn } = this;
    if (fn.opcode(inst) !== fn.opcode(other) || fn.type(fn.reg(inst, 0)) !== fn.type(fn.reg(other, 0))) return false;
    for (let i = fn.operandCount(inst) - 1; i >= fn.defCount(inst); i--) {
      if (!sameValue(fn, fn.operand(inst, i), fn.operand(other, i))) return false;
    }
    return true;
  }
}

function fold(opcode: Op, bits: number, a: bigint, b: bigint): bigint {
  switch (opcode) {
    case Op.G_ADD:
      return a + b;
    case Op.G_SUB:
      return a - b;
    case Op.G_MUL:
      return a * b;
    case Op.G_AND:
      return a & b;
    case Op.G_OR:
      return a | b;
    case Op.G_XOR:
      return a ^ b;
    case Op.G_SHL:
      return a << (b & BigInt(bits - 1));
    default:
      return (opcode === Op.G_LSHR ? BigInt.asUintN(bits, a) : a) >> (b & BigInt(bits - 1));
  }
}
