/** 64-bit operations that are done on 32-bit halves. Each half then has its own bank, and may fold away. */
import type { Rewriter } from '../../../codegen/legalize/rewriter.ts';
import { Action, type Hook, type LegalityRules, replaced } from '../../../codegen/legalize/rules.ts';
import type { Builder } from '../../../mir/builder.ts';
import { InstFlag, Op, Predicate } from '../../../mir/opcodes.ts';
import { NO_REG, type Reg } from '../../../mir/operands.ts';
import { Type } from '../../../mir/types.ts';

/** Half 0 or 1 of a 64-bit value, if that takes no instruction; else `NO_REG`. */
export function knownHalf(builder: Builder, value: Reg, index: number): Reg {
  const { fn } = builder;
  const inst = fn.definition(value);
  const opcode = fn.opcode(inst);
  if (opcode === Op.G_IMPLICIT_DEF) return builder.undef(Type.S32);
  if (opcode === Op.G_CONSTANT || opcode === Op.G_FCONSTANT) {
    const bits = fn.operand(inst, 1);
    return builder.constant(Type.S32, index === 0 ? fn.pool.lowWord(bits) : fn.pool.highWord(bits));
  }
  if (opcode === Op.G_CONSTANT_VECTOR) return builder.constant(Type.S32, fn.pool.lowWord(fn.operand(inst, 1 + index)));
  const isMerge = opcode === Op.G_MERGE_VALUES;
  if (!(isMerge || (opcode >= Op.G_ZEXT && opcode <= Op.G_ANYEXT)) || fn.type(fn.reg(inst, 1)) !== Type.S32) return NO_REG;
  if (isMerge || index === 0) return fn.reg(inst, 1 + index);
  return opcode === Op.G_SEXT ? NO_REG : opcode === Op.G_ZEXT ? builder.constant(Type.S32, 0) : builder.undef(Type.S32);
}

export function halves(rw: Rewriter, value: Reg): Reg[] {
  const { fn, builder } = rw;
  const low = knownHalf(builder, value, 0);
  const high = knownHalf(builder, value, 1);
  if (low === NO_REG) return rw.unmerge(Type.S32, 2, value);
  return [fn.resolve(low), high === NO_REG ? rw.shift(Op.G_ASHR, low, 31) : fn.resolve(high)];
}

export function joinHalves(rw: Rewriter, low: Reg, high: Reg): Reg {
  return rw.fn.constantValue(high) === 0 ? rw.builder.cast(Op.G_ZEXT, Type.S64, low) : rw.merge(Type.S64, [low, high]);
}

const combineBits: Hook = (rw, inst) => {
  const [a, b] = [1, 2].map((index) => halves(rw, rw.fn.reg(inst, index)));
  const [low, high] = [0, 1].map((index) => rw.folded(rw.fn.opcode(inst), a[index], b[index]));
  return replaced(rw, inst, joinHalves(rw, low, high));
};

/** An `or` with a small constant is often an offset, which an address can take whole. */
const addIfDisjoint: Hook = (rw, inst) => {
  const { fn } = rw;
  if (!(fn.flags(inst) & InstFlag.Disjoint) || fn.definingOpcode(fn.reg(inst, 2)) !== Op.G_CONSTANT) return combineBits(rw, inst);
  return replaced(rw, inst, rw.builder.binary(Op.G_ADD, fn.reg(inst, 1), fn.reg(inst, 2)));
};

const shiftFar: Hook = (rw, inst) => {
  const { fn, builder } = rw;
  const opcode = fn.opcode(inst);
  const amount = fn.constantValue(fn.reg(inst, 2)) - 32;
  if (!(amount >= 0 && amount < 32)) return Action.Legal;
  const [low, high] = halves(rw, fn.reg(inst, 1));
  const moved = rw.shift(opcode, opcode === Op.G_SHL ? low : high, amount);
  if (opcode === Op.G_SHL) return replaced(rw, inst, joinHalves(rw, builder.constant(Type.S32, 0), moved));
  return replaced(rw, inst, builder.cast(opcode === Op.G_ASHR ? Op.G_SEXT : Op.G_ZEXT, Type.S64, moved));
};

const countBits: Hook = (rw, inst) => {
  const { fn, builder } = rw;
  const opcode = fn.opcode(inst);
  const parts = halves(rw, fn.reg(inst, 1));
  const [first, second] = opcode === Op.G_CTLZ || opcode === Op.G_CTLZ_ZERO_UNDEF ? [parts[1], parts[0]] : parts;
  const [near, far] = [first, second].map((half) => builder.unary(opcode, half));
  const count =
    opcode === Op.G_CTPOP
      ? builder.binary(Op.G_ADD, near, far)
      : builder.select(rw.compareWith(Predicate.EQ, first, 0n), builder.binaryConstant(Op.G_ADD, far, 32), near);
  return replaced(rw, inst, builder.cast(Op.G_ZEXT, Type.S64, count));
};

const reverse: Hook = (rw, inst) => {
  const [low, high] = halves(rw, rw.fn.reg(inst, 1)).map((half) => rw.builder.unary(rw.fn.opcode(inst), half));
  return replaced(rw, inst, joinHalves(rw, high, low));
};

const onlyHalves: Hook = (rw, inst) => (rw.fn.operandCount(inst) === 3 ? Action.Legal : Action.Lower);

export function addHalvingRules(rules: LegalityRules): void {
  const wide = [Type.S64];
  rules.set(combineBits, [Op.G_AND, Op.G_XOR], wide);
  rules.set(addIfDisjoint, [Op.G_OR], wide);
  rules.set(shiftFar, [Op.G_SHL, Op.G_LSHR, Op.G_ASHR], wide);
  rules.set(countBits, [Op.G_CTPOP, Op.G_CTLZ, Op.G_CTTZ, Op.G_CTLZ_ZERO_UNDEF, Op.G_CTTZ_ZERO_UNDEF], wide);
  rules.set(reverse, [Op.G_BSWAP, Op.G_BITREVERSE], wide);
  rules.set(onlyHalves, [Op.G_MERGE_VALUES, Op.G_UNMERGE_VALUES], wide);
}
