/** The vector operations that x86's selector takes, and the shifts that it first has rewritten into others. */

import type { Rewriter } from '../../../codegen/legalize/rewriter.ts';
import { Action, type Hook, type LegalityRules, replaced } from '../../../codegen/legalize/rules.ts';
import { splatConstant } from '../../../codegen/select/constants.ts';
import type { FeatureSet } from '../../../mc/features.ts';
import { Op, Predicate } from '../../../mir/opcodes.ts';
import type { Reg } from '../../../mir/operands.ts';
import { elementBits, laneCount, sizeInBits, Type, vectorOfSize } from '../../../mir/types.ts';
import { times } from '../../../support/arrays.ts';
import { Feature } from '../generated/features.ts';
import { fromQuadwords, toUnsignedDwords } from './conversions.ts';
import { sourceOf, splatLane } from './values.ts';

const INTEGERS = [Type.V16S8, Type.V8S16, Type.V4S32, Type.V2S64];
const FLOATS = [Type.V4F32, Type.V2F64];
export const VECTORS = [...INTEGERS, ...FLOATS];
/** In the same order. */
export const WIDE_VECTORS = [Type.V32S8, Type.V16S16, Type.V8S32, Type.V4S64, Type.V8F32, Type.V4F64];

export function addVectorRules(rules: LegalityRules, features: FeatureSet): void {
  const [bytes, words, dwords, qwords] = INTEGERS;
  rules.partialVectorBytes = [4, 8];
  rules.legal([Op.G_EXTRACT_VECTOR_ELT, Op.G_INSERT_VECTOR_ELT, Op.G_BUILD_VECTOR, Op.G_SHUFFLE_VECTOR, Op.G_VSELECT], VECTORS);

  rules.legal([Op.G_ADD, Op.G_SUB, Op.G_MUL, Op.G_AND, Op.G_OR, Op.G_XOR, Op.G_ICMP, Op.G_SIGN_MASK], INTEGERS);
  rules.limitPredicates(INTEGERS, [Predicate.EQ, Predicate.SGT]);
  rules.set(legalizeShift, [Op.G_SHL, Op.G_LSHR, Op.G_ASHR], INTEGERS);
  rules.legal([Op.G_UMULH, Op.G_SMULH], [words, dwords]);
  rules.legal([Op.G_UADDSAT, Op.G_SADDSAT, Op.G_USUBSAT, Op.G_SSUBSAT, Op.G_UMIN, Op.G_UMAX, Op.G_ABS], [bytes, words]);
  rules.legal([Op.G_UAVGCEIL], [bytes, words]);
  rules.legal([Op.G_SMIN, Op.G_SMAX], [words]);
  if (!features.has(Feature.SSE41)) rules.set(keepClamp, [Op.G_SMIN, Op.G_SMAX, Op.G_UMIN], [dwords]);
  rules.legal([Op.G_TRUNC_CONCAT], [bytes], [words]);
  rules.legal([Op.G_TRUNC_CONCAT], [words], [dwords]);
  rules.legal([Op.G_TRUNC_CONCAT], [dwords], [qwords]);

  rules.legal([Op.G_FADD, Op.G_FSUB, Op.G_FMUL, Op.G_FDIV, Op.G_FSQRT, Op.G_FCMP], FLOATS);
  const { OEQ, OLT, OLE, UNO, UNE, FUGE, FUGT, ORD } = Predicate;
  rules.limitPredicates(FLOATS, [OEQ, OLT, OLE, UNO, UNE, FUGE, FUGT, ORD]);
  rules.legal([Op.G_SITOFP], [Type.V4F32], [dwords]);
  rules.legal([Op.G_FPTOSI], [dwords], [Type.V4F32]);
  rules.set(fromQuadwords, [Op.G_UITOFP], [Type.V2F64], [qwords]);
  rules.set(toUnsignedDwords, [Op.G_FPTOUI], [dwords], [Type.V4F32]);
  rules.legal([Op.G_SITOFP_LOW], [Type.V2F64], [dwords]);
  rules.legal([Op.G_FPTOSI_LOW], [dwords], [Type.V2F64]);
  rules.legal([Op.G_FPEXT_LOW], [Type.V2F64], [Type.V4F32]);
  rules.legal([Op.G_FPTRUNC_LOW], [Type.V4F32], [Type.V2F64]);

  if (features.has(Feature.SSSE3)) {
    rules.legal([Op.G_ABS], [dwords]);
    addByteShuffleRules(rules, INTEGERS);
  }
  if (features.has(Feature.SSE41)) {
    rules.legal([Op.G_SMIN, Op.G_SMAX, Op.G_UMIN, Op.G_UMAX], [bytes, words, dwords]);
    rules.legal([Op.G_FFLOOR, Op.G_FCEIL, Op.G_INTRINSIC_TRUNC, Op.G_INTRINSIC_ROUNDEVEN, Op.G_FRINT, Op.G_FNEARBYINT], FLOATS);
    for (let index = 1; index < INTEGERS.length; index++) rules.legal([Op.G_SEXT_LOW], [INTEGERS[index]], [INTEGERS[index - 1]]);
  }
}

/** What `pshufb` does, for integer vectors of one size, from bytes on. */
export function addByteShuffleRules(rules: LegalityRules, integers: readonly Type[]): void {
  rules.legal([Op.G_CTPOP], integers);
  rules.set(permuteBytes, [Op.G_BSWAP, Op.G_ROTL, Op.G_ROTR], integers.slice(1));
}

/** A byte swap, or a rotation by whole bytes. */
const permuteBytes: Hook = (rewriter, inst) => {
  const { fn, builder } = rewriter;
  const opcode = fn.opcode(inst);
  const type = rewriter.typeAt(inst, 0);
  const last = elementBits(type) / 8 - 1;
  const amount = opcode === Op.G_BSWAP ? 0 : splatConstant(fn, fn.reg(inst, 2));
  if (amount % 8 !== 0) return Action.Lower;
  const down = (opcode === Op.G_ROTR ? amount : -amount) >> 3;
  const bytes = builder.bitcast(vectorOfSize(sizeInBits(type), Type.S8), fn.reg(inst, 1));
  const lanes = times(sizeInBits(type) / 8, (at) => (opcode === Op.G_BSWAP ? at ^ last : (at & ~last) | ((at + down) & last)));
  return replaced(rewriter, inst, builder.bitcast(type, builder.shuffle(bytes, bytes, lanes)));
};

/** Before SSE4.1, a constant bound on doublewords is kept for the selector, since a truncation that follows may saturate for free. */
const keepClamp: Hook = (rewriter, inst) => {
  const { fn } = rewriter;
  const [value, bound] = [fn.reg(inst, 1), fn.reg(inst, 2)];
  if (Number.isNaN(splatConstant(fn, bound))) return Action.Lower;
  if (fn.opcode(inst) !== Op.G_UMIN) return Action.Legal;
  const isNonNegative = fn.definingOpcode(value) === Op.G_SMAX && splatConstant(fn, sourceOf(fn, value, 2)) >= 0;
  return isNonNegative && splatConstant(fn, bound) >= 0
    ? replaced(rewriter, inst, rewriter.builder.binary(Op.G_SMIN, value, bound))
    : Action.Lower;
};

/** The hardware shifts all lanes by one amount, has no shifts of bytes, and no arithmetic shift of quadwords. */
export const legalizeShift: Hook = (rewriter, inst) => {
  const { fn } = rewriter;
  const opcode = fn.opcode(inst);
  const [value, amount] = [fn.reg(inst, 1), fn.reg(inst, 2)];
  const type = fn.type(value);
  const bits = elementBits(type);
  if (rewriter.isUndefined(amount)) return replaced(rewriter, inst, value);
  const constant = splatConstant(fn, amount);
  const isUniform = !Number.isNaN(constant) || splatLane(fn, amount) >= 0;
  if (opcode === Op.G_ASHR && (bits === 8 || bits === 64)) return replaced(rewriter, inst, signedShift(rewriter, value, amount));
  if (bits === 8 && !Number.isNaN(constant)) return replaced(rewriter, inst, byteShift(rewriter, opcode, value, constant & 7));
  if (bits !== 8 && isUniform) return Action.Legal;

  const amounts = rewriter.constantLanes(amount)?.map((lane) => lane & BigInt(bits - 1));
  if (amounts && opcode === Op.G_SHL && bits !== 64) {
    const powers = amounts.map((lane) => 1n << lane);
    return replaced(rewriter, inst, rewriter.builder.binary(Op.G_MUL, value, rewriter.builder.constantVector(type, powers)));
  }
  const byLanes = amounts ? new Set(amounts).size <= 4 : laneCount(type) <= 4;
  return replaced(
    rewriter,
    inst,
    byLanes ? shiftEachLane(rewriter, opcode, value, amount, amounts) : shiftBitByBit(rewriter, opcode, value, amount),
  );
};

function signedShift(rewriter: Rewriter, value: Reg, amount: Reg): Reg {
  const { fn, builder } = rewriter;
  const type = fn.type(value);
  const top = elementBits(type) - 1;
  if (splatConstant(fn, amount) === top) {
    if (top === 7) return builder.cast(Op.G_SEXT, type, builder.compare(Predicate.SGT, builder.constant(type, 0), value));
    const signs = builder.binaryConstant(Op.G_ASHR, builder.bitcast(vectorOfSize(sizeInBits(type), Type.S32), value), 31);
    return builder.bitcast(
      type,
      rewriter.builder.shuffle(
        signs,
        signs,
        times(2 * laneCount(type), (lane) => lane | 1),
      ),
    );
  }
  // Flipping and then subtracting the shifted sign bit extends it.
  const sign = 1n << BigInt(top);
  const amounts = rewriter.constantLanes(amount)?.map((lane) => sign >> (lane & BigInt(top)));
  const shiftedSign = amounts ? builder.constantVector(type, amounts) : builder.binary(Op.G_LSHR, builder.bigConstant(type, sign), amount);
  return rewriter.applySign(builder.binary(Op.G_LSHR, value, amount), shiftedSign);
}

function byteShift({ fn, builder }: Rewriter, opcode: Op, value: Reg, amount: number): Reg {
  if (opcode === Op.G_SHL && amount === 1) return builder.binary(Op.G_ADD, value, value);
  const type = fn.type(value);
  const words = builder.binaryConstant(opcode, builder.bitcast(vectorOfSize(sizeInBits(type), Type.S16), value), amount);
  return builder.binaryConstant(Op.G_AND, builder.bitcast(type, words), opcode === Op.G_SHL ? 0xff << amount : 0xff >> amount);
}

/** Shifts the whole vector by each distinct amount, and takes each lane from the right result. */
function shiftEachLane(rewriter: Rewriter, opcode: Op, value: Reg, amount: Reg, amounts: readonly bigint[] | undefined): Reg {
  const { fn, builder } = rewriter;
  const type = fn.type(value);
  const count = laneCount(type);
  const firstAlike = times(count, (lane) => amounts?.indexOf(amounts[lane]) ?? lane);
  let result = builder.undef(type);
  for (const lane of new Set(firstAlike)) {
    const uniform = amounts
      ? builder.bigConstant(type, amounts[lane])
      : rewriter.builder.shuffle(amount, amount, new Array(count).fill(lane));
    const lanes = firstAlike.map((alike, at) => (alike === lane ? count + at : alike < lane ? at : -1));
    result = rewriter.builder.shuffle(result, builder.binary(opcode, value, uniform), lanes);
  }
  return result;
}

/** For each bit of the amounts, shifts the lanes in which it is set. */
function shiftBitByBit({ fn, builder }: Rewriter, opcode: Op, value: Reg, amount: Reg): Reg {
  const type = fn.type(value);
  let result = value;
  for (let bit = 1; bit < elementBits(type); bit *= 2) {
    const isClear = builder.compare(Predicate.EQ, builder.binaryConstant(Op.G_AND, amount, bit), builder.constant(type, 0));
    result = builder.select(isClear, result, builder.binaryConstant(opcode, result, bit));
  }
  return result;
}
