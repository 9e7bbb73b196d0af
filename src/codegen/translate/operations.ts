/** The operations that only compute a value. Each may be an instruction or a constant expression, so both are called users here. */
import { ConstantKind } from '../../ir/constants.ts';
import { InstFlag as IrFlag, Opcode } from '../../ir/opcodes.ts';
import { type Type as IrType, TypeKind } from '../../ir/types.ts';
import type { Constant, Instruction, Value } from '../../ir/values.ts';
import type { Builder } from '../../mir/builder.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { InstFlag, Op, Predicate, swappedPredicate } from '../../mir/opcodes.ts';
import { NO_INST, NO_REG, type Reg } from '../../mir/operands.ts';
import { elementBits, elementType, isVector, laneCount, Type } from '../../mir/types.ts';
import { EpochMap, times } from '../../support/arrays.ts';
import { isPowerOfTwo, log2 } from '../../support/math.ts';
import { lanesOf, vectorOf } from '../calls/parts.ts';
import type { Context } from '../context.ts';
import { computeNarrow } from './narrowing.ts';
import type { Values } from './values.ts';

type User = Instruction | Constant;

/** From `Opcode.Add` to `Opcode.FPExt`. */
// biome-ignore format: a row for each group
const GENERIC_OPCODES = Uint8Array.of(
  Op.G_ADD, Op.G_SUB, Op.G_MUL, Op.G_UDIV, Op.G_SDIV, Op.G_UREM, Op.G_SREM, Op.G_SHL, Op.G_LSHR, Op.G_ASHR, Op.G_AND, Op.G_OR, Op.G_XOR,
  Op.G_FADD, Op.G_FSUB, Op.G_FMUL, Op.G_FDIV, Op.G_FREM, Op.G_FNEG, Op.G_FREEZE,
  Op.G_TRUNC, Op.G_ZEXT, Op.G_SEXT, Op.G_FPTOUI, Op.G_FPTOSI, Op.G_UITOFP, Op.G_SITOFP, Op.G_FPTRUNC, Op.G_FPEXT,
);

/** A larger offset from a symbol might be out of a relocation's reach. */
const MAX_SYMBOL_OFFSET = 1 << 24;
/** Offsets below this add up exactly, however many indices there are. */
const MAX_FOLDED_OFFSET = 2 ** 32;
const SHARED_OFFSETS = 4096;

export function machineFlags(flags: IrFlag): InstFlag {
  return (
    (flags & IrFlag.NoSignedWrap ? InstFlag.NoSignedWrap : 0) |
    (flags & IrFlag.NoUnsignedWrap ? InstFlag.NoUnsignedWrap : 0) |
    (flags & IrFlag.Exact ? InstFlag.Exact : 0) |
    (flags & IrFlag.Disjoint ? InstFlag.Disjoint : 0) |
    (flags & IrFlag.NonNegative ? InstFlag.NonNegative : 0) |
    (flags & IrFlag.NoNaNs ? InstFlag.NoNans : 0) |
    (flags & IrFlag.NoSignedZeros ? InstFlag.NoSignedZeros : 0) |
    (flags & IrFlag.AllowContraction ? InstFlag.Contract : 0)
  );
}

function isCommutative(opcode: Opcode): boolean {
  return opcode === Opcode.Add || opcode === Opcode.Mul || (opcode >= Opcode.And && opcode <= Opcode.FAdd) || opcode === Opcode.FMul;
}

export class Operations {
  private readonly builder: Builder;
  private readonly fn: MachineFunction;
  /** The function's small constants of pointer width, by value. */
  private readonly offsets = new EpochMap<Reg>(NO_REG);

  constructor(
    private readonly context: Context,
    private readonly values: Values,
  ) {
    this.builder = context.builder;
    this.fn = context.fn;
  }

  reset(): void {
    this.offsets.clear();
  }

  /** The result of a user that is no aggregate. */
  compute(user: User, opcode: Opcode): Reg {
    if (opcode === Opcode.GetElementPtr) return this.address(user);
    if (opcode >= Opcode.Add && opcode <= Opcode.FRem) return this.binary(user, opcode);
    if (opcode === Opcode.ICmp || opcode === Opcode.FCmp) return this.compare(user);
    const { builder } = this;
    const type = this.values.typeOf(user);
    const first = this.use(user, 0);
    if (opcode >= Opcode.FNeg && opcode <= Opcode.FPExt) {
      const narrow = opcode === Opcode.Trunc && isVector(type) ? computeNarrow(builder, type, first) : NO_REG;
      if (narrow !== NO_REG) return narrow;
      return this.flagged(user, builder.cast(GENERIC_OPCODES[opcode - Opcode.Add], type, first));
    }
    switch (opcode) {
      case Opcode.PtrToInt:
      case Opcode.IntToPtr:
        return this.resize(Op.G_ZEXT, type, first);
      case Opcode.AddrSpaceCast:
        return this.castAddress(user, type, first);
      case Opcode.BitCast:
        return builder.bitcast(type, first);
      case Opcode.Select:
        return this.flagged(user, builder.select(first, this.use(user, 1), this.use(user, 2)));
      case Opcode.ExtractElement:
        return this.extract(type, first, this.use(user, 1));
      case Opcode.InsertElement:
        return this.insert(first, this.use(user, 1), this.use(user, 2));
      case Opcode.ShuffleVector:
        return this.shuffle(user, type, first, this.use(user, 1));
      default:
        throw this.fn.error('this constant expression is not supported');
    }
  }

  /** Like `Builder.resize`, but a constant stays one. */
  resize(extension: Op, type: Type, value: Reg): Reg {
    const { fn, builder } = this;
    const from = fn.type(value);
    if (from === type) return value;
    if (fn.definingOpcode(value) !== Op.G_CONSTANT) return builder.resize(extension, type, value);
    const signed = fn.bigConstantValue(value);
    return builder.bigConstant(type, extension === Op.G_SEXT ? signed : BigInt.asUintN(elementBits(from), signed));
  }

  /** `value` times a number of bytes. */
  scale(value: Reg, bytes: number): Reg {
    if (bytes === 1) return value;
    const type = this.fn.type(value);
    const shift = bytes < 2 ** 31 && isPowerOfTwo(bytes) && log2(bytes) < elementBits(type);
    return this.builder.binary(shift ? Op.G_SHL : Op.G_MUL, value, this.number(type, shift ? log2(bytes) : bytes));
  }

  private castAddress(user: User, type: Type, address: Reg): Reg {
    const { hooks, body, module } = this.values;
    const [from, to] = [this.operand(user, 0), user].map((value) => module.types.addressSpace(module.types.scalar(body.type(value))));
    const { signedSpaces } = this.context.subtarget.translation;
    if (!hooks) return this.resize(signedSpaces?.includes(from) ? Op.G_SEXT : Op.G_ZEXT, type, address);
    const lanes = lanesOf(this.builder, address).map((lane) => hooks.castAddress(lane, elementType(type), from, to));
    return vectorOf(this.builder, lanes);
  }

  private operand(user: User, index: number): Value {
    const { body, module } = this.values;
    return user >= 0 ? body.operand(user as Instruction, index) : module.constants.expression(user as Constant).operands[index];
  }

  private use(user: User, index: number): Reg {
    return this.values.use(this.operand(user, index));
  }

  /** Gives the last instruction, which defines `result`, the flags of `user`. */
  private flagged(user: User, result: Reg): Reg {
    const flags = user >= 0 ? this.values.body.flags(user as Instruction) : IrFlag.None;
    if (flags !== IrFlag.None) this.fn.setFlags(this.builder.last, machineFlags(flags));
    return result;
  }

  private number(type: Type, value: number): Reg {
    if (value < 0 || value >= SHARED_OFFSETS || type !== this.context.subtarget.pointerType) return this.builder.constant(type, value);
    // Sizes come as floating-point numbers, which would slow down every other user of these methods.
    const small = value | 0;
    let reg = this.offsets.get(small);
    if (reg === NO_REG) {
      reg = this.builder.constant(type, small);
      this.offsets.set(small, reg);
    }
    return reg;
  }

  private binary(user: User, opcode: Opcode): Reg {
    const left = this.operand(user, 0);
    const right = this.operand(user, 1);
    const swap = left < 0 && right >= 0 && isCommutative(opcode);
    const a = this.values.use(swap ? right : left);
    const b = this.values.use(swap ? left : right);
    if (user < 0 && opcode === Opcode.Add) {
      const moved = this.movedSymbol(a, this.fn.constantValue(b));
      if (moved !== NO_REG) return moved;
    }
    return this.flagged(user, this.builder.binary(GENERIC_OPCODES[opcode - Opcode.Add], a, b));
  }

  private compare(user: User): Reg {
    const { values, builder } = this;
    const predicate: number =
      user >= 0 ? values.body.predicate(user as Instruction) : values.module.constants.expression(user as Constant).predicate;
    if (predicate === Predicate.FALSE || predicate === Predicate.TRUE) {
      return builder.constant(values.typeOf(user), predicate === Predicate.TRUE ? -1 : 0);
    }
    const left = this.operand(user, 0);
    const right = this.operand(user, 1);
    const swap = left < 0 && right >= 0;
    const a = values.use(swap ? right : left);
    const b = values.use(swap ? left : right);
    return this.flagged(user, builder.compare(swap ? swappedPredicate(predicate) : predicate, a, b));
  }

  /** `getelementptr`: the base, plus each scaled index, plus one constant. */
  private address(user: User): Reg {
    const { values, builder } = this;
    const { body, module } = values;
    const { types, layout } = module;
    const expression = user < 0 ? module.constants.expression(user as Constant) : undefined;
    const count = expression ? expression.operands.length : body.operandCount(user as Instruction);
    const type = values.typeOf(user);
    let stepped: IrType = expression ? expression.elementType : body.elementType(user as Instruction);
    let offset = 0;
    let variable = NO_REG;
    let base = this.use(user, 0);
    for (let i = 1; i < count; i++) {
      const index = this.operand(user, i);
      const known = index < 0 ? this.uniformInteger(index as Constant) : Number.NaN;
      if (i > 1 && types.kind(stepped) === TypeKind.Struct) {
        offset += layout.fieldOffset(stepped, known | 0);
        stepped = types.member(stepped, known | 0);
        continue;
      }
      if (i > 1) stepped = types.element(stepped);
      if (known === 0) continue;
      const stride = layout.allocSize(stepped);
      if (Math.abs(known * stride) < MAX_FOLDED_OFFSET) offset += known * stride;
      else if (stride !== 0) {
        if (variable !== NO_REG) base = builder.binary(Op.G_ADD, this.spread(type, base), variable);
        variable = this.scale(this.resize(Op.G_SEXT, type, this.spread(type, values.use(index))), stride);
      }
    }
    const moved = offset === 0 ? base : this.movedSymbol(base, offset);
    let address = this.spread(type, moved || base);
    if (variable !== NO_REG) address = builder.binary(Op.G_ADD, address, variable);
    return moved === NO_REG ? builder.binary(Op.G_ADD, address, this.number(type, offset)) : address;
  }

  /** The value of an integer, or of a vector that repeats one; else NaN. */
  private uniformInteger(constant: Constant): number {
    const { constants } = this.values.module;
    const kind = constants.kind(constant);
    if (kind === ConstantKind.Int) return constants.intValue(constant);
    return kind === ConstantKind.Splat || kind === ConstantKind.Zero ? this.values.integer(constants.element(constant, 0)) : Number.NaN;
  }

  /** A leaf for `address` plus `bytes`, if the first is a symbol and the sum is near it; else `NO_REG`. */
  private movedSymbol(address: Reg, bytes: number): Reg {
    const { fn } = this;
    const leaf = fn.definition(address);
    if (leaf === NO_INST) return this.values.hooks?.moveAddress(address, bytes) ?? NO_REG;
    if (fn.opcode(leaf) !== Op.G_GLOBAL_VALUE) return NO_REG;
    const symbol = fn.operand(leaf, 1);
    const offset = fn.pool.addressOffset(symbol) + bytes;
    if (!(Math.abs(offset) < MAX_SYMBOL_OFFSET)) return NO_REG;
    return this.builder.leaf(Op.G_GLOBAL_VALUE, fn.type(address), fn.pool.readdress(symbol, offset, fn.pool.addressVariant(symbol)));
  }

  /** Repeats a scalar in as many lanes as `shape` has. */
  private spread(shape: Type, value: Reg): Reg {
    return !isVector(shape) || isVector(this.fn.type(value)) ? value : vectorOf(this.builder, new Array(laneCount(shape)).fill(value));
  }

  /** `NO_REG` if it is a constant that is out of range. */
  private laneIndex(vector: Reg, index: Reg): Reg {
    const lane = this.resize(Op.G_ZEXT, this.context.subtarget.pointerType, index);
    const known = this.fn.constantValue(lane);
    return known < 0 || known >= laneCount(this.fn.type(vector)) ? NO_REG : lane;
  }

  private extract(type: Type, vector: Reg, index: Reg): Reg {
    if (!isVector(this.fn.type(vector))) return vector;
    const lane = this.laneIndex(vector, index);
    if (lane === NO_REG) return this.builder.undef(type);
    const result = this.builder.define(Op.G_EXTRACT_VECTOR_ELT, type);
    this.builder.add(vector).add(lane);
    return result;
  }

  private insert(vector: Reg, element: Reg, index: Reg): Reg {
    if (!isVector(this.fn.type(vector))) return element;
    const lane = this.laneIndex(vector, index);
    if (lane === NO_REG) return vector;
    const result = this.builder.define(Op.G_INSERT_VECTOR_ELT, this.fn.type(vector));
    this.builder.add(vector).add(element).add(lane);
    return result;
  }

  private shuffle(user: User, type: Type, a: Reg, b: Reg): Reg {
    const { values, builder } = this;
    const mask = times(laneCount(type), (i) => {
      if (user >= 0) return values.body.immediate(user as Instruction, i);
      const lane = values.integer(values.module.constants.element(this.operand(user, 2) as Constant, i));
      return lane >= 0 ? lane : -1;
    });
    const sourceLanes = laneCount(this.fn.type(a));
    if (sourceLanes === 1) {
      const lanes = mask.map((lane) => (lane === 1 ? b : a));
      return vectorOf(builder, lanes);
    }
    if (mask.length === 1) return this.extract(type, mask[0] < sourceLanes ? a : b, builder.constant(Type.S32, mask[0] % sourceLanes));
    return builder.shuffle(a, b, mask);
  }
}
