/** What 32-bit mode does with 64-bit integers, which fit no general register: it takes them through XMM registers and the x87 stack. */

import { powerOfTwo } from '../../../codegen/legalize/float-format.ts';
import type { Rewriter } from '../../../codegen/legalize/rewriter.ts';
import { Action, type Hook, type LegalityRules, replaced } from '../../../codegen/legalize/rules.ts';
import type { FeatureSet } from '../../../mc/features.ts';
import { memoryOrdering, Ordering } from '../../../mir/memory.ts';
import { InstFlag, Op } from '../../../mir/opcodes.ts';
import type { Inst, Reg } from '../../../mir/operands.ts';
import { Type } from '../../../mir/types.ts';
import { Feature } from '../generated/features.ts';
import { X86 } from '../generated/instructions.ts';
import { addAccess, addPairExchange } from '../pair-atomics.ts';
import { StackTemporary } from '../x87/temporary.ts';

/** The high word of the double 2^52, whose low word then counts in ones. */
const TWO_TO_52 = 0x43300000;

export function addI386Rules(rules: LegalityRules, features: FeatureSet): void {
  const floats = [Type.F32, Type.F64, Type.F80];
  rules.legal([Op.G_FSHL, Op.G_FSHR], [Type.S32]);
  rules.set(castThroughVector, [Op.G_BITCAST], [Type.F64], [Type.S64]);
  rules.set(castThroughVector, [Op.G_BITCAST], [Type.S64], [Type.F64]);
  rules.set(fromUnsignedWord, [Op.G_UITOFP], floats, [Type.S32]);
  rules.set(toUnsignedWord, [Op.G_FPTOUI], [Type.S32], [Type.F32, Type.F64]);
  rules.set(fromLong, [Op.G_SITOFP], floats, [Type.S64]);
  rules.set((rewriter, inst) => toLong(rewriter, inst, features.has(Feature.SSE3)), [Op.G_FPTOSI], [Type.S64], floats);
  if (!features.has(Feature.CX8)) return;
  addPairExchange(rules, Type.S64);
  rules.set(moveAtomically, [Op.G_LOAD, Op.G_STORE], [Type.S64]);
}

/** A vector whose low half is the 64-bit integer. */
function inVector(rewriter: Rewriter, value: Reg): Reg {
  const unused = rewriter.builder.undef(Type.S32);
  return rewriter.buildVector(Type.V4S32, [...rewriter.unmerge(Type.S32, 2, value), unused, unused]);
}

function outOfVector(rewriter: Rewriter, vector: Reg): Reg {
  return rewriter.merge(Type.S64, [rewriter.lane(vector, 0), rewriter.lane(vector, 1)]);
}

const castThroughVector: Hook = (rewriter, inst) => {
  const { fn, builder } = rewriter;
  const source = fn.reg(inst, 1);
  if (rewriter.isUndefined(source) || rewriter.constantLanes(source)) return Action.Lower;
  if (fn.type(source) === Type.S64)
    return replaced(rewriter, inst, rewriter.lane(builder.bitcast(Type.V2F64, inVector(rewriter, source)), 0));
  const vector = rewriter.buildVector(Type.V2F64, [source, builder.undef(Type.F64)]);
  return replaced(rewriter, inst, outOfVector(rewriter, builder.bitcast(Type.V4S32, vector)));
};

/** A double holds the word exactly, so that any other format rounds once. */
const fromUnsignedWord: Hook = (rewriter, inst) => {
  const { fn, builder } = rewriter;
  const type = rewriter.typeAt(inst, 0);
  const source = fn.reg(inst, 1);
  if (fn.flags(inst) & InstFlag.NonNegative) return replaced(rewriter, inst, builder.cast(Op.G_SITOFP, type, source));
  const biased = builder.bitcast(Type.F64, rewriter.merge(Type.S64, [source, builder.constant(Type.S32, TWO_TO_52)]));
  // When rounding down, the difference of equal numbers is minus zero.
  const exact = builder.unary(Op.G_FABS, rewriter.withBits(Op.G_FSUB, biased, BigInt(TWO_TO_52) << 32n));
  return replaced(rewriter, inst, type === Type.F64 ? exact : builder.cast(type === Type.F32 ? Op.G_FPTRUNC : Op.G_FPEXT, type, exact));
};

/** The signed conversion gives only the top bit for 2^31 and above. The other bits then come from the value less 2^31. */
const toUnsignedWord: Hook = (rewriter, inst) => {
  if (rewriter.isStrict) return Action.Lower;
  const { fn, builder } = rewriter;
  const source = fn.reg(inst, 1);
  const convert = (value: Reg): Reg => builder.cast(fn.type(source) === Type.F32 ? X86.CVTTSS2SIrr : X86.CVTTSD2SIrr, Type.S32, value);
  const small = convert(source);
  const large = convert(builder.binary(Op.G_FSUB, source, powerOfTwo(rewriter, fn.type(source), 31)));
  return replaced(rewriter, inst, builder.binary(Op.G_OR, small, builder.binary(Op.G_AND, large, rewriter.shift(Op.G_ASHR, small, 31))));
};

const fromLong: Hook = (rewriter, inst) => {
  const { fn, builder } = rewriter;
  const type = rewriter.typeAt(inst, 0);
  const temporary = new StackTemporary(builder);
  // One store, since a load cannot take its bytes from two that are still under way.
  const vector = inVector(rewriter, fn.reg(inst, 1));
  temporary.access(X86.MOVPQI2QImr, 8).add(vector);
  temporary.access(X86.ILD_F64m, 8);
  return replaced(rewriter, inst, temporary.pop(type, rewriter.pointerType));
};

function toLong(rewriter: Rewriter, inst: Inst, hasSse3: boolean): Action {
  const temporary = new StackTemporary(rewriter.builder);
  temporary.push(rewriter.fn.reg(inst, 1), rewriter.pointerType);
  temporary.popTruncated(Type.S64, hasSse3);
  return replaced(rewriter, inst, temporary.load(Type.S64, rewriter.pointerType));
}

/** An aligned access of eight bytes is atomic, in whichever register. */
const moveAtomically: Hook = (rewriter, inst) => {
  const { fn, builder } = rewriter;
  const ordering = memoryOrdering(fn.memory(inst));
  if (ordering === Ordering.NotAtomic) return Action.Lower;
  if (fn.opcode(inst) === Op.G_LOAD) {
    const loaded = builder.define(X86.MOVQI2PQIrm, Type.V4S32);
    addAccess(rewriter, inst, fn.reg(inst, 1));
    return replaced(rewriter, inst, outOfVector(rewriter, loaded));
  }
  const stored = inVector(rewriter, fn.reg(inst, 0));
  builder.start(X86.MOVPQI2QImr, 0);
  addAccess(rewriter, inst, fn.reg(inst, 1));
  builder.add(stored);
  if (ordering === Ordering.SequentiallyConsistent) builder.start(X86.MFENCE, 0);
  return Action.Replaced;
};
