/**
 * The types that AMDGPU keeps in registers, and the operations that its selector takes. A boolean is a mask with a bit for each
 * lane. Narrow integers are computed in 32 bits, and vectors lane by lane, except for the pairs that packed instructions take.
 */
import { Action, type Hook, LegalityRules, replaced } from '../../../codegen/legalize/rules.ts';
import { AtomicOperation, Op } from '../../../mir/opcodes.ts';
import { Type } from '../../../mir/types.ts';
import { times } from '../../../support/arrays.ts';
import { compareAndExchange, readModifyWrite } from './atomics.ts';
import { addBooleanRules } from './booleans.ts';
import { divideIntegers } from './division.ts';
import { addFloatRules } from './floats.ts';
import { addHalvingRules, halves, joinHalves } from './halves.ts';

const INTEGERS = [Type.S32, Type.S64];
const FLOATS = [Type.F16, Type.F32, Type.F64];
const PAIRS = [Type.V2F16, Type.V2F32];

export function gpuLegality(): LegalityRules {
  const rules = new LegalityRules({
    legalTypes: [Type.S1, ...INTEGERS, ...FLOATS, ...PAIRS],
    booleanType: Type.S1,
    wordType: Type.S64,
    longDouble: Type.F64,
  });
  rules.hasLibrary = rules.fastWordProducts = false;
  rules.selectsLanes = true;
  rules.maxHelperBits = 0;
  rules.maxInlineStores = Number.POSITIVE_INFINITY;
  rules.legal([Op.G_SELECT], [...INTEGERS, ...FLOATS, ...PAIRS]);
  rules.allowBitcasts([Type.S32], [Type.F16, Type.F32, Type.V2F16]);
  rules.allowBitcasts([Type.S64], [Type.F64, Type.V2F32]);
  addIntegerRules(rules);
  addHalvingRules(rules);
  addBooleanRules(rules);
  addFloatRules(rules, FLOATS);
  addPairRules(rules);
  return rules;
}

function addIntegerRules(rules: LegalityRules): void {
  rules.legal([Op.G_ADD, Op.G_SUB, Op.G_MUL, Op.G_ICMP], INTEGERS);
  rules.legal([Op.G_AND, Op.G_OR, Op.G_XOR, Op.G_SHL, Op.G_LSHR, Op.G_ASHR, Op.G_SEXT_INREG, Op.G_UMULH, Op.G_SMULH], [Type.S32]);
  rules.legal([Op.G_SMIN, Op.G_SMAX, Op.G_UMIN, Op.G_UMAX, Op.G_ABS, Op.G_FSHR, Op.G_ROTR, Op.G_BSWAP, Op.G_BITREVERSE], [Type.S32]);
  rules.legal([Op.G_CTPOP, Op.G_CTLZ, Op.G_CTTZ, Op.G_CTLZ_ZERO_UNDEF, Op.G_CTTZ_ZERO_UNDEF], [Type.S32]);
  rules.legal([Op.G_UADDSAT, Op.G_SADDSAT, Op.G_USUBSAT, Op.G_SSUBSAT], [Type.S32]);
  rules.set(divideIntegers, [Op.G_SDIV, Op.G_UDIV, Op.G_SREM, Op.G_UREM], INTEGERS);
  const basic = times(AtomicOperation.FAdd + 1, (operation) => operation);
  rules.allowAtomics([
    ...basic.filter((operation) => operation !== AtomicOperation.Nand),
    AtomicOperation.UIncWrap,
    AtomicOperation.UDecWrap,
  ]);
  rules.set(readModifyWrite, [Op.G_ATOMICRMW], [...INTEGERS, Type.F32, Type.F64]);
  rules.set(compareAndExchange, [Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS], INTEGERS);
}

function addPairRules(rules: LegalityRules): void {
  const lanewise = times(Op.G_FCANONICALIZE - Op.G_FADD + 1, (index) => Op.G_FADD + index);
  rules.set(Action.Scalarize, lanewise, PAIRS);
  rules.set(Action.Lower, [Op.G_FMULADD], PAIRS);
  rules.legal([Op.G_FADD, Op.G_FMUL, Op.G_FMA, Op.G_FNEG], PAIRS);
  rules.legal([Op.G_FMINNUM, Op.G_FMAXNUM, Op.G_BUILD_VECTOR], [Type.V2F16]);
  rules.set(addNegation, [Op.G_FSUB], [...PAIRS, Type.F64]);
  rules.set(extractLane, [Op.G_EXTRACT_VECTOR_ELT], PAIRS);
  rules.set(insertLane, [Op.G_INSERT_VECTOR_ELT], PAIRS);
  rules.set(buildPair, [Op.G_BUILD_VECTOR], [Type.V2F32]);
}

const addNegation: Hook = (rw, inst) => {
  const { fn, builder } = rw;
  return replaced(rw, inst, builder.binary(Op.G_FADD, fn.reg(inst, 1), builder.unary(Op.G_FNEG, fn.reg(inst, 2))));
};

const extractLane: Hook = (rw, inst) => {
  const { fn, builder } = rw;
  const pair = fn.reg(inst, 1);
  const lane = fn.constantValue(fn.reg(inst, 2));
  if (fn.type(pair) === Type.V2F32) return replaced(rw, inst, builder.bitcast(Type.F32, halves(rw, builder.bitcast(Type.S64, pair))[lane]));
  return replaced(rw, inst, builder.bitcast(Type.F16, rw.shift(Op.G_LSHR, builder.bitcast(Type.S32, pair), 16 * lane)));
};

const insertLane: Hook = (rw, inst) => {
  const { fn } = rw;
  const lanes = [0, 1].map((lane) => (lane === fn.constantValue(fn.reg(inst, 3)) ? fn.reg(inst, 2) : rw.lane(fn.reg(inst, 1), lane)));
  return replaced(rw, inst, rw.buildVector(rw.typeAt(inst, 0), lanes));
};

const buildPair: Hook = (rw, inst) => {
  const [low, high] = [1, 2].map((index) => rw.builder.bitcast(Type.S32, rw.fn.reg(inst, index)));
  return replaced(rw, inst, rw.builder.bitcast(Type.V2F32, joinHalves(rw, low, high)));
};
