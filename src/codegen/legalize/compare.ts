/** Comparisons whose predicate the target lacks, and selections that it has no instruction for. */
import { inversePredicate, isSignedPredicate, Op, Predicate, swappedPredicate } from '../../mir/opcodes.ts';
import type { Inst, Reg } from '../../mir/operands.ts';
import { asInteger, elementType, isFloat, isVector, laneCount, sizeInBits } from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import { selectByBranch } from './control.ts';
import { signBit } from './pieces.ts';
import type { Rewriter } from './rewriter.ts';

/** Undefined if the target has the predicate. */
export function lowerPredicate(rw: Rewriter, inst: Inst): Reg | undefined {
  const { fn, builder, rules } = rw;
  const predicate: Predicate = rw.immAt(inst, 1);
  const a = fn.reg(inst, 2);
  const b = fn.reg(inst, 3);
  const type = fn.type(a);
  const chunk = rw.chunkType(type);
  if (rules.hasPredicate(chunk, predicate)) return undefined;
  const inverse = inversePredicate(predicate);
  if (rules.hasPredicate(chunk, swappedPredicate(predicate))) return builder.compare(swappedPredicate(predicate), b, a);
  if (rules.hasPredicate(chunk, inverse) || rules.hasPredicate(chunk, swappedPredicate(inverse)))
    return rw.not(builder.compare(inverse, a, b));
  if (!isFloat(type)) {
    const other = predicate + (isSignedPredicate(predicate) ? -1 : 1) * (Predicate.SGT - Predicate.UGT);
    return builder.compare(other, rw.withBits(Op.G_XOR, a, signBit(type)), rw.withBits(Op.G_XOR, b, signBit(type)));
  }
  if (predicate >= Predicate.UNO) return rw.not(builder.compare(inverse, a, b));
  const second = predicate === Predicate.ONE ? Predicate.OGT : Predicate.OGE;
  return builder.binary(Op.G_OR, builder.compare(Predicate.OLT, a, b), builder.compare(second, a, b));
}

/** `G_SELECT` of a scalar that is not an integer, or of a vector. */
export function lowerSelect(rw: Rewriter, inst: Inst): Reg {
  const { fn, builder } = rw;
  const [result, condition, a, b] = times(4, (index) => fn.reg(inst, index));
  const type = fn.type(result);
  const integer = asInteger(type);
  if (isVector(type)) {
    const lane = rw.negate(builder.resize(Op.G_ZEXT, elementType(integer), condition));
    const mask = rw.buildVector(integer, new Array(laneCount(type)).fill(lane));
    return blend(rw, mask, a, b);
  }
  const inRegister = sizeInBits(type) <= sizeInBits(rw.rules.wordType) || !rw.rules.isLegalType(type);
  if (!isFloat(type) || !inRegister) return selectByBranch(rw, inst, condition, a, b);
  return builder.bitcast(type, builder.select(condition, builder.bitcast(integer, a), builder.bitcast(integer, b)));
}

/** The bits of `a` where `mask` is set, and those of `b` elsewhere. */
export function blend(rw: Rewriter, mask: Reg, a: Reg, b: Reg): Reg {
  const { fn, builder } = rw;
  const type = fn.type(a);
  const bits = (value: Reg): Reg => builder.bitcast(fn.type(mask), value);
  if (rw.splatValue(b) === 0n) return builder.bitcast(type, builder.binary(Op.G_AND, bits(a), mask));
  if (rw.splatValue(a) === -1n) return builder.binary(Op.G_OR, b, mask);
  const rest = builder.binary(Op.G_AND, rw.not(mask), bits(b));
  return builder.bitcast(type, rw.splatValue(a) === 0n ? rest : builder.binary(Op.G_OR, builder.binary(Op.G_AND, bits(a), mask), rest));
}
