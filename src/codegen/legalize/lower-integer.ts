/** Integer operations in terms of simpler ones of the same type. Every expansion works lane by lane on vectors. */
import { Op, Predicate } from '../../mir/opcodes.ts';
import type { Inst, Reg } from '../../mir/operands.ts';
import { elementBits, intType, isVector, sizeInBits, Type, withElement } from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import { isPowerOfTwo, nextPowerOfTwo } from '../../support/math.ts';
import { vectorsOf } from './layout.ts';
import { lowMask, signBit } from './pieces.ts';
import { DONE, type Rewriter } from './rewriter.ts';

const MIN_MAX = [Predicate.SLT, Predicate.SGT, Predicate.ULT, Predicate.UGT];

/** Undefined for an operation that has no simpler form. */
export function lowerInteger(rw: Rewriter, inst: Inst): Reg | undefined {
  const { fn, builder } = rw;
  const opcode = fn.opcode(inst);
  const type = rw.typeAt(inst, 0);
  const a = fn.reg(inst, 1);
  const b = fn.reg(inst, 2);
  if (opcode >= Op.G_UADDO && opcode <= Op.G_USUBE) {
    const [value, flag] = lowerOverflow(rw, opcode, b, fn.reg(inst, 3), fn.reg(inst, 4));
    rw.replace(a, flag);
    return value;
  }
  if (opcode >= Op.G_UADDSAT && opcode <= Op.G_SSHLSAT) return saturate(rw, opcode, a, b);
  if (opcode >= Op.G_CTPOP && opcode <= Op.G_BITREVERSE) return lowerBits(rw, opcode, a);
  switch (opcode) {
    case Op.G_SMIN:
    case Op.G_SMAX:
    case Op.G_UMIN:
    case Op.G_UMAX:
      return builder.select(builder.compare(MIN_MAX[opcode - Op.G_SMIN], a, b), a, b);
    case Op.G_ABS:
      return rw.rules.isLegal(Op.G_SMAX, rw.chunkType(type)) ? builder.binary(Op.G_SMAX, a, rw.negate(a)) : rw.applySign(a, signs(rw, a));
    case Op.G_SCMP:
    case Op.G_UCMP: {
      const [less, greater] = opcode === Op.G_SCMP ? [Predicate.SLT, Predicate.SGT] : [Predicate.ULT, Predicate.UGT];
      const holds = (predicate: Predicate): Reg => builder.cast(Op.G_ZEXT, type, builder.compare(predicate, a, b));
      return builder.binary(Op.G_SUB, holds(greater), holds(less));
    }
    case Op.G_UMULH:
    case Op.G_SMULH:
      return multiplyHigh(rw, opcode === Op.G_SMULH, a, b);
    case Op.G_UAVGCEIL:
      return builder.binary(Op.G_SUB, builder.binary(Op.G_OR, a, b), rw.shift(Op.G_LSHR, builder.binary(Op.G_XOR, a, b), 1));
    case Op.G_ROTL:
    case Op.G_ROTR:
      return funnel(rw, opcode === Op.G_ROTL, a, a, b);
    case Op.G_FSHL:
    case Op.G_FSHR:
      return funnel(rw, opcode === Op.G_FSHL, a, b, fn.reg(inst, 3));
    case Op.G_SEXT_INREG: {
      const bits = rw.immAt(inst, 2);
      const low = intType(bits);
      if (!isVector(type) && rw.rules.isLegalType(low)) return builder.resize(Op.G_SEXT, type, builder.resize(Op.G_SEXT, low, a));
      const spare = elementBits(type) - bits;
      return rw.shift(Op.G_ASHR, rw.shift(Op.G_SHL, a, spare), spare);
    }
    case Op.G_ASSERT_SEXT:
    case Op.G_ASSERT_ZEXT:
      return a;
    case Op.G_MERGE_VALUES: {
      const bits = sizeInBits(fn.type(a));
      const placed = (index: number): Reg => rw.shift(Op.G_SHL, builder.cast(Op.G_ZEXT, type, fn.reg(inst, index + 1)), index * bits);
      return times(fn.operandCount(inst) - 1, placed).reduce((low, high) => builder.binary(Op.G_OR, low, high));
    }
    case Op.G_UNMERGE_VALUES: {
      const whole = fn.reg(inst, fn.defCount(inst));
      for (let index = 0; index < fn.defCount(inst); index++)
        rw.replace(fn.reg(inst, index), builder.cast(Op.G_TRUNC, type, rw.shift(Op.G_LSHR, whole, index * sizeInBits(type))));
      return DONE;
    }
    default:
      return undefined;
  }
}

/** -1 in each negative lane, and 0 in the others. */
export function signs(rw: Rewriter, a: Reg): Reg {
  return rw.shift(Op.G_ASHR, a, elementBits(rw.fn.type(a)) - 1);
}

function lowerOverflow(rw: Rewriter, opcode: Op, a: Reg, b: Reg, carry: Reg): [Reg, Reg] {
  const { builder } = rw;
  const type = rw.fn.type(a);
  const differs = (x: Reg, y: Reg): Reg => builder.binary(Op.G_XOR, x, y);
  const bothNegative = (x: Reg, y: Reg): Reg => rw.compareWith(Predicate.SLT, builder.binary(Op.G_AND, x, y), 0n);
  switch (opcode) {
    case Op.G_UADDO: {
      const sum = builder.binary(Op.G_ADD, a, b);
      return [sum, builder.compare(Predicate.ULT, sum, a)];
    }
    case Op.G_USUBO:
      return [builder.binary(Op.G_SUB, a, b), builder.compare(Predicate.ULT, a, b)];
    case Op.G_SADDO: {
      const sum = builder.binary(Op.G_ADD, a, b);
      return [sum, bothNegative(differs(sum, a), differs(sum, b))];
    }
    case Op.G_SSUBO: {
      const difference = builder.binary(Op.G_SUB, a, b);
      return [difference, bothNegative(differs(a, b), differs(a, difference))];
    }
    case Op.G_UADDE:
    case Op.G_USUBE: {
      const step = opcode === Op.G_UADDE ? Op.G_UADDO : Op.G_USUBO;
      const [partial, first] = rw.withFlag(step, type, a, b);
      const [value, second] = rw.withFlag(step, type, partial, builder.resize(Op.G_ZEXT, type, carry));
      return [value, builder.binary(Op.G_OR, first, second)];
    }
    default: {
      const signed = opcode === Op.G_SMULO;
      const low = builder.binary(Op.G_MUL, a, b);
      const high = builder.binary(signed ? Op.G_SMULH : Op.G_UMULH, a, b);
      return [low, builder.compare(Predicate.NE, high, signed ? signs(rw, low) : builder.constant(type, 0))];
    }
  }
}

function saturate(rw: Rewriter, opcode: Op, a: Reg, b: Reg): Reg {
  const { builder } = rw;
  const type = rw.fn.type(a);
  if (opcode === Op.G_USHLSAT || opcode === Op.G_SSHLSAT) {
    const signed = opcode === Op.G_SSHLSAT;
    const shifted = builder.binary(Op.G_SHL, a, b);
    const limit = signed ? rw.withBits(Op.G_XOR, signs(rw, a), signBit(type) - 1n) : builder.constant(type, -1);
    return builder.select(builder.compare(Predicate.EQ, builder.binary(signed ? Op.G_ASHR : Op.G_LSHR, shifted, b), a), shifted, limit);
  }
  const [value, overflows] = rw.withFlag(Op.G_UADDO + (opcode - Op.G_UADDSAT), type, a, b);
  const signed = opcode === Op.G_SADDSAT || opcode === Op.G_SSUBSAT;
  const limit = signed ? rw.withBits(Op.G_XOR, signs(rw, value), signBit(type)) : builder.constant(type, opcode === Op.G_UADDSAT ? -1 : 0);
  return builder.select(overflows, limit, value);
}

function multiplyHigh(rw: Rewriter, signed: boolean, a: Reg, b: Reg): Reg | undefined {
  const { builder } = rw;
  const type = rw.fn.type(a);
  const bits = elementBits(type);
  const add = (x: Reg, y: Reg): Reg => builder.binary(Op.G_ADD, x, y);
  if (signed && (type === rw.rules.wordType || (isVector(type) && rw.has(Op.G_UMULH, type)))) {
    const excess = add(builder.binary(Op.G_AND, signs(rw, a), b), builder.binary(Op.G_AND, signs(rw, b), a));
    return builder.binary(Op.G_SUB, builder.binary(Op.G_UMULH, a, b), excess);
  }
  if (type === rw.rules.wordType) {
    const low = (x: Reg): Reg => rw.withBits(Op.G_AND, x, lowMask(bits / 2));
    const high = (x: Reg): Reg => rw.shift(Op.G_LSHR, x, bits / 2);
    const [a0, a1, b0, b1] = [low(a), high(a), low(b), high(b)];
    const first = add(builder.binary(Op.G_MUL, a1, b0), high(builder.binary(Op.G_MUL, a0, b0)));
    const second = add(builder.binary(Op.G_MUL, a0, b1), low(first));
    return add(add(builder.binary(Op.G_MUL, a1, b1), high(first)), high(second));
  }
  const lane = intType(isVector(type) || bits > 32 ? 2 * bits : Math.max(32, nextPowerOfTwo(2 * bits)));
  if (isVector(type) && vectorsOf(rw.rules, lane).length === 0) return undefined;
  const extended = (x: Reg): Reg => builder.cast(signed ? Op.G_SEXT : Op.G_ZEXT, withElement(type, lane), x);
  return builder.cast(Op.G_TRUNC, type, rw.shift(Op.G_LSHR, builder.binary(Op.G_MUL, extended(a), extended(b)), bits));
}

function funnel(rw: Rewriter, left: boolean, high: Reg, low: Reg, amount: Reg): Reg {
  const { builder } = rw;
  const type = rw.fn.type(high);
  const bits = elementBits(type);
  const [same, opposite] = left ? [Op.G_ROTL, Op.G_ROTR] : [Op.G_ROTR, Op.G_ROTL];
  const known = bits === 1 ? 0n : rw.splatValue(amount);
  if (known !== undefined) {
    const by = Number(BigInt.asUintN(bits, known) % BigInt(bits));
    if (by === 0) return left ? high : low;
    const up = left ? by : bits - by;
    if (high === low && rw.rules.isLegal(Op.G_ROTL, type)) return builder.binaryConstant(Op.G_ROTL, high, up);
    if (high === low && rw.rules.isLegal(Op.G_ROTR, type)) return builder.binaryConstant(Op.G_ROTR, high, bits - up);
    return rw.folded(Op.G_OR, rw.shift(Op.G_SHL, high, up), rw.shift(Op.G_LSHR, low, bits - up));
  }
  if (high === low && rw.rules.isLegal(same, type)) return builder.binary(same, high, amount);
  if (high === low && rw.rules.isLegal(opposite, type)) return builder.binary(opposite, high, rw.negate(amount));
  const by = isPowerOfTwo(bits) ? builder.binaryConstant(Op.G_AND, amount, bits - 1) : builder.binaryConstant(Op.G_UREM, amount, bits);
  // The other side moves in two steps, since it must vanish for an amount of zero.
  const most = builder.constant(type, bits - 1);
  const rest = isPowerOfTwo(bits) ? builder.binary(Op.G_XOR, by, most) : builder.binary(Op.G_SUB, most, by);
  const upper = left ? builder.binary(Op.G_SHL, high, by) : rw.folded(Op.G_SHL, rw.shift(Op.G_SHL, high, 1), rest);
  const lower = left ? rw.folded(Op.G_LSHR, rw.shift(Op.G_LSHR, low, 1), rest) : builder.binary(Op.G_LSHR, low, by);
  return rw.folded(Op.G_OR, upper, lower);
}

/** For scalars and lanes of a power of two bytes. */
function lowerBits(rw: Rewriter, opcode: Op, a: Reg): Reg {
  const { builder } = rw;
  const type = rw.fn.type(a);
  const bits = elementBits(type);
  switch (opcode) {
    case Op.G_CTPOP:
      return countOnes(rw, a);
    case Op.G_CTLZ_ZERO_UNDEF:
      return builder.unary(Op.G_CTLZ, a);
    case Op.G_CTTZ_ZERO_UNDEF:
      return builder.unary(Op.G_CTTZ, a);
    case Op.G_BSWAP:
      return swapGroups(rw, a, 8, bits);
    case Op.G_BITREVERSE:
      return swapGroups(rw, bits > 8 ? builder.unary(Op.G_BSWAP, a) : a, 1, 8);
  }
  const partial = opcode === Op.G_CTLZ ? Op.G_CTLZ_ZERO_UNDEF : Op.G_CTTZ_ZERO_UNDEF;
  if (rw.rules.isLegal(partial, type)) {
    const count = builder.unary(partial, a);
    return builder.select(rw.compareWith(Predicate.EQ, a, 0n), builder.constant(type, bits), count);
  }
  if (opcode === Op.G_CTTZ) {
    if (rw.has(Op.G_BITREVERSE, type) && rw.has(Op.G_CTLZ, type)) return builder.unary(Op.G_CTLZ, builder.unary(Op.G_BITREVERSE, a));
    return builder.unary(Op.G_CTPOP, builder.binary(Op.G_AND, rw.not(a), builder.binaryConstant(Op.G_ADD, a, -1)));
  }
  let smeared = a;
  for (let step = 1; step < bits; step *= 2) smeared = builder.binary(Op.G_OR, smeared, rw.shift(Op.G_LSHR, smeared, step));
  return builder.unary(Op.G_CTPOP, rw.not(smeared));
}

/** Keeps every other group of `size` bits, from the lowest. */
function evenGroups(rw: Rewriter, a: Reg, size: number): Reg {
  return rw.withBits(Op.G_AND, a, lowMask(elementBits(rw.fn.type(a))) / ((1n << BigInt(size)) + 1n));
}

/** Exchanges neighbouring groups of bits, for each size from `first` and below `limit`. */
function swapGroups(rw: Rewriter, a: Reg, first: number, limit: number): Reg {
  let value = a;
  for (let size = first; size < limit; size *= 2) {
    if (2 * size === elementBits(rw.fn.type(a))) return rw.builder.binaryConstant(Op.G_ROTL, value, size);
    const lower = evenGroups(rw, rw.shift(Op.G_LSHR, value, size), size);
    value = rw.builder.binary(Op.G_OR, rw.shift(Op.G_SHL, evenGroups(rw, value, size), size), lower);
  }
  return value;
}

function countOnes(rw: Rewriter, a: Reg): Reg {
  const { builder } = rw;
  const type = rw.fn.type(a);
  const bits = elementBits(type);
  const pairs = builder.binary(Op.G_SUB, a, evenGroups(rw, rw.shift(Op.G_LSHR, a, 1), 1));
  const nibbles = builder.binary(Op.G_ADD, evenGroups(rw, pairs, 2), evenGroups(rw, rw.shift(Op.G_LSHR, pairs, 2), 2));
  let sums = evenGroups(rw, builder.binary(Op.G_ADD, nibbles, rw.shift(Op.G_LSHR, nibbles, 4)), 4);
  if (!isVector(type) && type !== Type.S8) sums = rw.withBits(Op.G_MUL, sums, lowMask(bits) / 255n);
  else for (let step = 8; step < bits; step *= 2) sums = builder.binary(Op.G_ADD, sums, rw.shift(Op.G_SHL, sums, step));
  return rw.shift(Op.G_LSHR, sums, bits - 8);
}
