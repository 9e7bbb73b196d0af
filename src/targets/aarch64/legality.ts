/** The types that AArch64 keeps in registers, and the operations that its selector takes. */
import { accessByExchange } from '../../codegen/legalize/atomics.ts';
import { Action, type Hook, LegalityRules, replaced } from '../../codegen/legalize/rules.ts';
import { AtomicOperation, Op, Predicate } from '../../mir/opcodes.ts';
import { asInteger, elementBits, sizeInBits, Type } from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import { log2 } from '../../support/math.ts';
import { FLOAT_PREDICATES } from '../common/arm/predicates.ts';
import { A64 } from './generated/instructions.ts';

const INTEGERS = [Type.S32, Type.S64];
const FLOATS = [Type.F32, Type.F64];
const BYTE_VECTORS = [Type.V8S8, Type.V16S8];
const NARROW_VECTORS = [...BYTE_VECTORS, Type.V4S16, Type.V8S16, Type.V2S32, Type.V4S32];
const INTEGER_VECTORS = [...NARROW_VECTORS, Type.V2S64];
const FLOAT_VECTORS = [Type.V2F32, Type.V4F32, Type.V2F64];
const VECTORS = [...INTEGER_VECTORS, ...FLOAT_VECTORS];
const ARITHMETIC = [Op.G_ADD, Op.G_SUB, Op.G_AND, Op.G_OR, Op.G_XOR, Op.G_SHL, Op.G_LSHR, Op.G_ASHR, Op.G_ICMP];
const TO_INTEGER = [Op.G_FPTOSI, Op.G_FPTOUI, Op.G_FPTOSI_SAT, Op.G_FPTOUI_SAT];
const FROM_INTEGER = [Op.G_SITOFP, Op.G_UITOFP];

export function a64Legality(isApple: boolean): LegalityRules {
  const rules = new LegalityRules({
    legalTypes: [...INTEGERS, Type.F16, Type.BF16, ...FLOATS, Type.F128, ...VECTORS],
    booleanType: Type.S32,
    wordType: Type.S64,
    longDouble: isApple ? Type.F64 : Type.F128,
  });
  addIntegerRules(rules);
  addFloatRules(rules);
  addVectorRules(rules);
  return rules;
}

function addIntegerRules(rules: LegalityRules): void {
  rules.legal([...ARITHMETIC, Op.G_ROTR, Op.G_SEXT_INREG, Op.G_SELECT], INTEGERS);
  rules.legal([Op.G_MUL, Op.G_UMULH, Op.G_SMULH, Op.G_SDIV, Op.G_UDIV, Op.G_UADDO, Op.G_SADDO, Op.G_USUBO, Op.G_SSUBO], INTEGERS);
  rules.legal([Op.G_BSWAP, Op.G_BITREVERSE, Op.G_CTPOP, Op.G_CTLZ, Op.G_CTTZ, Op.G_CTLZ_ZERO_UNDEF, Op.G_CTTZ_ZERO_UNDEF], INTEGERS);
  rules.legal([Op.G_UADDE, Op.G_USUBE], [Type.S64]);
  rules.set(keepConstantFunnel, [Op.G_FSHL, Op.G_FSHR], INTEGERS);

  rules.legal([Op.G_ATOMICRMW, Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS], INTEGERS);
  rules.allowAtomics(times(AtomicOperation.UMin + 1, (operation) => operation));
  rules.maxAtomicBits = 128;
  rules.set(exchangePair, [Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS], [Type.S128]);
  // Only a successful exclusive store shows that two words were read at once, so even a load exchanges.
  rules.set(accessByExchange, [Op.G_LOAD, Op.G_STORE], [Type.S128]);
}

function addFloatRules(rules: LegalityRules): void {
  const types = [...FLOATS, ...FLOAT_VECTORS];
  rules.legal([Op.G_FADD, Op.G_FSUB, Op.G_FMUL, Op.G_FDIV, Op.G_FSQRT, Op.G_FMA, Op.G_FNEG, Op.G_FABS, Op.G_FCMP], types);
  rules.legal([Op.G_FMINNUM, Op.G_FMAXNUM, Op.G_FMINIMUM, Op.G_FMAXIMUM, Op.G_FRINT, Op.G_FNEARBYINT], types);
  rules.legal([Op.G_FFLOOR, Op.G_FCEIL, Op.G_INTRINSIC_TRUNC, Op.G_INTRINSIC_ROUND, Op.G_INTRINSIC_ROUNDEVEN], types);
  rules.limitPredicates(FLOATS, FLOAT_PREDICATES);
  rules.limitPredicates(FLOAT_VECTORS, [Predicate.OEQ, Predicate.OGT, Predicate.OGE]);
  rules.legal([Op.G_SELECT], [...FLOATS, Type.F16, Type.BF16]);

  rules.legal([Op.G_FPEXT], FLOATS, [Type.F16, Type.F32]);
  rules.legal([Op.G_FPTRUNC], [Type.F16, Type.F32], FLOATS);
  rules.legal(TO_INTEGER, INTEGERS, FLOATS);
  rules.legal(FROM_INTEGER, FLOATS, INTEGERS);
  const halves = VECTORS.filter((type) => sizeInBits(type) === 64);
  rules.allowBitcasts([Type.S32], [Type.F16, Type.BF16, Type.F32]);
  rules.allowBitcasts([Type.S64], [Type.F64, ...halves]);
  rules.allowBitcasts([Type.F64], halves);
}

function addVectorRules(rules: LegalityRules): void {
  const wholes = VECTORS.filter((type) => sizeInBits(type) === 128);
  rules.partialVectorBytes = [1, 2, 4, 8];
  rules.allowBitcasts([Type.F128], wholes);
  rules.legal([Op.G_EXTRACT_VECTOR_ELT, Op.G_INSERT_VECTOR_ELT, Op.G_SHUFFLE_VECTOR, Op.G_VSELECT], VECTORS);
  rules.legal([Op.G_MERGE_VALUES, Op.G_UNMERGE_VALUES], wholes);

  rules.legal([...ARITHMETIC, Op.G_ABS, Op.G_UADDSAT, Op.G_SADDSAT, Op.G_USUBSAT, Op.G_SSUBSAT], INTEGER_VECTORS);
  rules.limitPredicates(INTEGER_VECTORS, [Predicate.EQ, Predicate.SGT, Predicate.SGE, Predicate.UGT, Predicate.UGE]);
  rules.legal([Op.G_MUL, Op.G_SMIN, Op.G_SMAX, Op.G_UMIN, Op.G_UMAX, Op.G_CTLZ, Op.G_CTLZ_ZERO_UNDEF], NARROW_VECTORS);
  rules.legal([Op.G_UMULH, Op.G_SMULH], [Type.V16S8, Type.V8S16, Type.V4S32]);
  rules.legal([Op.G_UAVGCEIL], [...BYTE_VECTORS, Type.V4S16, Type.V8S16]);
  rules.legal([Op.G_CTPOP, Op.G_BITREVERSE], BYTE_VECTORS);
  rules.legal([Op.G_BSWAP], INTEGER_VECTORS.slice(BYTE_VECTORS.length));
  rules.set(reduceAcrossLanes, [Op.G_VECREDUCE], [...BYTE_VECTORS, Type.V4S16, Type.V8S16, Type.V4S32]);

  for (let index = 0; index < NARROW_VECTORS.length; index += 2) {
    const [half, whole, low, wide = low] = INTEGER_VECTORS.slice(index);
    rules.legal([Op.G_ZEXT, Op.G_SEXT], [wide], [half]);
    rules.legal([Op.G_TRUNC], [half], [wide]);
    rules.legal([Op.G_ZEXT_LOW, Op.G_SEXT_LOW, Op.G_ZEXT_HIGH, Op.G_SEXT_HIGH], [wide], [whole]);
    if (low !== wide) rules.legal([Op.G_ZEXT_LOW, Op.G_SEXT_LOW], [low], [half]);
  }
  for (const type of FLOAT_VECTORS) {
    rules.legal(TO_INTEGER, [asInteger(type)], [type]);
    rules.legal(FROM_INTEGER, [type], [asInteger(type)]);
  }
  rules.legal([Op.G_FPEXT], [Type.V2F64], [Type.V2F32]);
  rules.legal([Op.G_FPTRUNC], [Type.V2F32], [Type.V2F64]);
  rules.legal([Op.G_FPEXT_LOW], [Type.V2F64], [Type.V4F32]);
  rules.legal([Op.G_FPTRUNC_LOW], [Type.V4F32], [Type.V2F64]);
}

const keepConstantFunnel: Hook = ({ fn }, inst) => (fn.definingOpcode(fn.reg(inst, 3)) === Op.G_CONSTANT ? Action.Legal : Action.Lower);

const ACROSS_LANES: Partial<Record<Op, A64>> = {
  [Op.G_ADD]: A64.ADDVv8i8,
  [Op.G_SMAX]: A64.SMAXVv8i8,
  [Op.G_UMAX]: A64.UMAXVv8i8,
  [Op.G_SMIN]: A64.SMINVv8i8,
  [Op.G_UMIN]: A64.UMINVv8i8,
};

const reduceAcrossLanes: Hook = (rewriter, inst) => {
  const first = ACROSS_LANES[rewriter.immAt(inst, 1) as Op];
  const type = rewriter.typeAt(inst, 2);
  if (first === undefined) return Action.Lower;
  const arrangement = 2 * log2(elementBits(type) / 8) + Number(sizeInBits(type) === 128 && elementBits(type) < 32);
  return replaced(rewriter, inst, rewriter.lane(rewriter.builder.cast(first + arrangement, type, rewriter.fn.reg(inst, 2)), 0));
};

const exchangePair: Hook = (rewriter, inst) => {
  const { fn, builder } = rewriter;
  const expected = fn.reg(inst, 3);
  const sources = [fn.reg(inst, 2), ...rewriter.pieces(expected), ...rewriter.pieces(fn.reg(inst, 4))];
  const halves = [fn.newReg(Type.S64), fn.newReg(Type.S64)];
  builder.start(A64.ATOMIC_EXCHANGE_PAIR, 2);
  for (const operand of [...halves, ...sources]) builder.add(operand);
  fn.setMemory(builder.last, fn.memory(inst));
  const old = rewriter.merge(Type.S128, halves);
  rewriter.replace(fn.reg(inst, 1), builder.compare(Predicate.EQ, old, expected));
  return replaced(rewriter, inst, old);
};
