/** The operations on 256 bits that the selector takes. What it lacks, as AVX without AVX2 lacks those on integers, is done by halves. */

import { type Hook, type LegalityRules, replaced } from '../../../codegen/legalize/rules.ts';
import type { FeatureSet } from '../../../mc/features.ts';
import { Op, Predicate } from '../../../mir/opcodes.ts';
import { laneCount, Type } from '../../../mir/types.ts';
import { times } from '../../../support/arrays.ts';
import { Feature } from '../generated/features.ts';
import { fromQuadwords, toUnsignedDwords } from '../vector/conversions.ts';
import { addByteShuffleRules, legalizeShift, VECTORS, WIDE_VECTORS } from '../vector/legality.ts';
import { addHalfFloatRules } from './half-floats.ts';
import {
  buildByHalves,
  byHalves,
  extendedHalves,
  extractFromHalf,
  halfOf,
  halves,
  insertInHalf,
  legalizeShuffle,
  reuseHalves,
  withLowHalf,
} from './halves.ts';

const INTEGERS = WIDE_VECTORS.slice(0, 4);
const FLOATS = WIDE_VECTORS.slice(4);
const ALL_FLOATS = [...VECTORS.slice(4), ...FLOATS];

export function addAvxRules(rules: LegalityRules, features: FeatureSet): void {
  const hasAvx2 = features.has(Feature.AVX2);
  rules.partialVectorBytes = [4, 8, 16];
  rules.legal([Op.G_MERGE_VALUES, Op.G_VSELECT], WIDE_VECTORS);
  rules.set(reuseHalves, [Op.G_UNMERGE_VALUES], WIDE_VECTORS);
  rules.set(extractFromHalf, [Op.G_EXTRACT_VECTOR_ELT], WIDE_VECTORS);
  rules.set(insertInHalf, [Op.G_INSERT_VECTOR_ELT], WIDE_VECTORS);
  rules.set((rewriter, inst) => buildByHalves(rewriter, inst, hasAvx2), [Op.G_BUILD_VECTOR], WIDE_VECTORS);
  rules.set((rewriter, inst) => legalizeShuffle(rewriter, inst, hasAvx2), [Op.G_SHUFFLE_VECTOR], WIDE_VECTORS);
  addIntegerRules(rules, hasAvx2);
  addResizingRules(rules, hasAvx2);
  addFloatRules(rules);
  if (features.has(Feature.F16C)) addHalfFloatRules(rules);
  if (features.has(Feature.FMA)) rules.legal([Op.G_FMA], [Type.F32, Type.F64, ...ALL_FLOATS]);
}

function addIntegerRules(rules: LegalityRules, hasAvx2: boolean): void {
  const [bytes, words, dwords, qwords] = INTEGERS;
  const inAvx2 = (opcodes: readonly Op[], types: readonly Type[]): void =>
    hasAvx2 ? rules.legal(opcodes, types) : rules.set(byHalves, opcodes, types);
  rules.legal([Op.G_AND, Op.G_OR, Op.G_XOR], INTEGERS);
  inAvx2([Op.G_ADD, Op.G_SUB, Op.G_MUL, Op.G_ICMP], INTEGERS);
  rules.limitPredicates([qwords], [Predicate.EQ, Predicate.SGT]);
  rules.limitPredicates([bytes, words, dwords, ...VECTORS.slice(0, 3)], [Predicate.EQ, Predicate.SGT, Predicate.ULE]);
  inAvx2([Op.G_UMULH, Op.G_SMULH], [words, dwords]);
  inAvx2([Op.G_UADDSAT, Op.G_SADDSAT, Op.G_USUBSAT, Op.G_SSUBSAT, Op.G_UAVGCEIL], [bytes, words]);
  inAvx2([Op.G_SMIN, Op.G_SMAX, Op.G_UMIN, Op.G_UMAX, Op.G_ABS], [bytes, words, dwords]);

  rules.legal([Op.G_SIGN_MASK], hasAvx2 ? INTEGERS : [words, dwords, qwords]);
  if (!hasAvx2) rules.set(signsByHalves, [Op.G_SIGN_MASK], [bytes]);

  rules.set(hasAvx2 ? legalizeShift : byHalves, [Op.G_SHL, Op.G_LSHR, Op.G_ASHR], INTEGERS);
  if (!hasAvx2) return;
  addByteShuffleRules(rules, INTEGERS);
  // These take an amount for each lane.
  rules.legal([Op.G_SHL, Op.G_LSHR], [Type.V4S32, Type.V2S64, dwords, qwords]);
  rules.legal([Op.G_ASHR], [Type.V4S32, dwords]);
}

function addResizingRules(rules: LegalityRules, hasAvx2: boolean): void {
  for (let index = 1; index < INTEGERS.length; index++) {
    const [wide, narrowLanes] = [INTEGERS[index], INTEGERS[index - 1]];
    const half = halfOf(narrowLanes);
    rules.legal([Op.G_ZEXT_LOW], [halfOf(wide)], [half]);
    rules.set(extendHighLanes, [Op.G_SEXT_HIGH], [halfOf(wide)], [half]);
    rules.set(convertHalf(Op.G_ZEXT, 0), [Op.G_ZEXT_LOW], [wide], [narrowLanes]);
    rules.set(convertHalf(Op.G_ZEXT, 1), [Op.G_ZEXT_HIGH], [wide], [narrowLanes]);
    rules.set(convertHalf(Op.G_SEXT, 0), [Op.G_SEXT_LOW], [wide], [narrowLanes]);
    rules.set(convertHalf(Op.G_SEXT, 1), [Op.G_SEXT_HIGH], [wide], [narrowLanes]);
    rules.set(truncateHalves, [Op.G_TRUNC], [half], [wide]);
    if (hasAvx2) {
      rules.legal([Op.G_ZEXT, Op.G_SEXT], [wide], [half]);
      rules.legal([Op.G_TRUNC_CONCAT], [narrowLanes], [wide]);
    } else {
      rules.set(extendByHalves, [Op.G_ZEXT, Op.G_SEXT], [wide], [half]);
      rules.set(truncateHalves, [Op.G_TRUNC_CONCAT], [narrowLanes], [wide]);
    }
  }
}

function addFloatRules(rules: LegalityRules): void {
  rules.legal([Op.G_FADD, Op.G_FSUB, Op.G_FMUL, Op.G_FDIV, Op.G_FSQRT, Op.G_FCMP], FLOATS);
  rules.legal([Op.G_FFLOOR, Op.G_FCEIL, Op.G_INTRINSIC_TRUNC, Op.G_INTRINSIC_ROUNDEVEN, Op.G_FRINT, Op.G_FNEARBYINT], FLOATS);
  rules.legal([Op.G_FNEG], ALL_FLOATS);
  rules.limitPredicates(
    ALL_FLOATS,
    times(Predicate.UNE, (index) => Predicate.OEQ + index),
  );

  rules.set(fromQuadwords, [Op.G_UITOFP], [Type.V4F64], [Type.V4S64]);
  rules.set(toUnsignedDwords, [Op.G_FPTOUI], [Type.V4S32], [Type.V4F64]);
  rules.set(toUnsignedDwords, [Op.G_FPTOUI], [Type.V8S32], [Type.V8F32]);
  rules.legal([Op.G_SITOFP], [Type.V8F32], [Type.V8S32]);
  rules.legal([Op.G_FPTOSI], [Type.V8S32], [Type.V8F32]);
  for (const [opcode, low, half, whole] of [
    [Op.G_SITOFP, Op.G_SITOFP_LOW, Type.V4S32, Type.V8S32],
    [Op.G_FPEXT, Op.G_FPEXT_LOW, Type.V4F32, Type.V8F32],
  ] as const) {
    rules.legal([opcode], [Type.V4F64], [half]);
    rules.set(convertHalf(opcode, 0), [low], [Type.V4F64], [whole]);
  }
  for (const [opcode, low, half, whole] of [
    [Op.G_FPTOSI, Op.G_FPTOSI_LOW, Type.V4S32, Type.V8S32],
    [Op.G_FPTRUNC, Op.G_FPTRUNC_LOW, Type.V4F32, Type.V8F32],
  ] as const) {
    rules.legal([opcode], [half], [Type.V4F64]);
    const intoLowHalf: Hook = (rewriter, inst) =>
      replaced(rewriter, inst, withLowHalf(rewriter, whole, rewriter.builder.cast(opcode, half, rewriter.fn.reg(inst, 1))));
    rules.set(intoLowHalf, [low], [whole], [Type.V4F64]);
  }
}

/** Widens the lanes of one half of the source. */
function convertHalf(opcode: Op, half: number): Hook {
  return (rewriter, inst) => {
    const source = halves(rewriter, rewriter.fn.reg(inst, 1))[half];
    return replaced(rewriter, inst, rewriter.builder.cast(opcode, rewriter.typeAt(inst, 0), source));
  };
}

/** Moves them down first, so that the extension can join with a further one. */
const extendHighLanes: Hook = (rewriter, inst) => {
  const source = rewriter.fn.reg(inst, 1);
  const count = laneCount(rewriter.fn.type(source));
  return replaced(rewriter, inst, rewriter.builder.cast(Op.G_SEXT_LOW, rewriter.typeAt(inst, 0), rewriter.slice(source, count / 2, count)));
};

const extendByHalves: Hook = (rewriter, inst) =>
  replaced(rewriter, inst, rewriter.merge(rewriter.typeAt(inst, 0), extendedHalves(rewriter, inst)));

/** Each source becomes 128 bits of the result. */
const truncateHalves: Hook = (rewriter, inst) => {
  const { fn, builder } = rewriter;
  const type = rewriter.typeAt(inst, 0);
  const sources = fn.opcode(inst) === Op.G_TRUNC ? [fn.reg(inst, 1)] : [fn.reg(inst, 1), fn.reg(inst, 2)];
  const parts = sources.map((source) => {
    const part = rewriter.emit(Op.G_TRUNC_CONCAT, halfOf(type), halves(rewriter, source));
    fn.setFlags(builder.last, fn.flags(inst));
    return part;
  });
  return replaced(rewriter, inst, rewriter.merge(type, parts));
};

const signsByHalves: Hook = (rewriter, inst) => {
  const { fn, builder } = rewriter;
  const [low, high] = halves(rewriter, fn.reg(inst, 1)).map((half) => builder.cast(Op.G_SIGN_MASK, Type.S32, half));
  return replaced(rewriter, inst, builder.binary(Op.G_OR, low, rewriter.shift(Op.G_SHL, high, 16)));
};
