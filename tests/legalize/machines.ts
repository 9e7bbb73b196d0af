/** Imaginary targets that between them take the legalizer down each of its paths. */
import { Action, LegalityRules } from '../../src/codegen/legalize/rules.ts';
import { AtomicOperation, Op, Predicate } from '../../src/mir/opcodes.ts';
import { asInteger, isFloat, Type } from '../../src/mir/types.ts';

const BASIC = [Op.G_ADD, Op.G_SUB, Op.G_MUL, Op.G_AND, Op.G_OR, Op.G_XOR, Op.G_SHL, Op.G_LSHR, Op.G_ASHR, Op.G_ICMP];
const ARITHMETIC = [Op.G_FADD, Op.G_FSUB, Op.G_FMUL, Op.G_FDIV, Op.G_FCMP];
const LANE_MOVES = [Op.G_EXTRACT_VECTOR_ELT, Op.G_INSERT_VECTOR_ELT];
const FLOATS = [Type.F32, Type.F64];
const SHORT_VECTORS = [Type.V8S8, Type.V4S16, Type.V2S32, Type.V2F32];
const VECTORS = [Type.V16S8, Type.V8S16, Type.V4S32, Type.V2S64, Type.V4F32, Type.V2F64];

function machine(integers: Type[], others: Type[], booleanType: Type, wordType: Type): LegalityRules {
  const rules = new LegalityRules({ legalTypes: [...integers, ...others], booleanType, wordType, longDouble: Type.F128 });
  const words = [Type.S32, wordType];
  rules.legal([...BASIC, Op.G_SELECT, Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS], words);
  rules.legal(ARITHMETIC, FLOATS);
  rules.legal([Op.G_FPEXT, Op.G_FPTRUNC], FLOATS, FLOATS);
  rules.legal([Op.G_FPTOSI], words, FLOATS);
  rules.legal([Op.G_SITOFP], FLOATS, words);
  return rules;
}

function allowBitcasts(rules: LegalityRules, ones: Type[], others: Type[]): void {
  rules.legal([Op.G_BITCAST], ones, others);
  rules.legal([Op.G_BITCAST], others, ones);
}

function addVectors(rules: LegalityRules, vectors: Type[]): void {
  const integers = vectors.filter((type) => !isFloat(type));
  rules.legal([...LANE_MOVES, Op.G_SHUFFLE_VECTOR], vectors);
  rules.legal(BASIC, integers);
  rules.legal(ARITHMETIC, vectors.filter(isFloat));
  for (const type of vectors.filter(isFloat)) {
    rules.legal([Op.G_SITOFP], [type], [asInteger(type)]);
    rules.legal([Op.G_FPTOSI], [asInteger(type)], [type]);
  }
}

function withFlags(wordType: Type): LegalityRules {
  const integers = [Type.S8, Type.S16, Type.S32, ...(wordType === Type.S64 ? [wordType] : [])];
  const rules = machine(integers, [Type.F16, Type.BF16, ...FLOATS, Type.F80, Type.F128, ...VECTORS], Type.S8, wordType);
  rules.legal([Op.G_ADD, Op.G_SUB, Op.G_AND, Op.G_OR, Op.G_XOR, Op.G_SHL, Op.G_LSHR, Op.G_ASHR, Op.G_ROTL, Op.G_ICMP], integers);
  rules.legal([Op.G_UADDO, Op.G_USUBO, Op.G_SADDO, Op.G_ATOMICRMW, Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS], integers);
  rules.legal([Op.G_UMULH, Op.G_UADDE, Op.G_USUBE, Op.G_SDIV, Op.G_UDIV, Op.G_CTLZ_ZERO_UNDEF, Op.G_CTTZ_ZERO_UNDEF], [wordType]);
  rules.allowAtomics([AtomicOperation.Add]);
  allowBitcasts(rules, [Type.S32], [Type.F16, Type.BF16, Type.F32]);
  allowBitcasts(rules, [Type.F128], VECTORS);
  addVectors(rules, VECTORS);
  rules.set(Action.Lower, [Op.G_MUL, Op.G_SHL, Op.G_LSHR, Op.G_ASHR], [Type.V16S8]);
  rules.set(() => Action.Scalarize, [Op.G_ICMP, Op.G_MUL], [Type.V2S64]);
  rules.limitPredicates([Type.V16S8, Type.V8S16, Type.V4S32], [Predicate.EQ, Predicate.SGT]);
  rules.limitPredicates([Type.V4F32, Type.V2F64], [Predicate.OEQ, Predicate.OLT, Predicate.OLE, Predicate.UNO]);
  rules.legal([Op.G_SIGN_MASK], [Type.V16S8, Type.V4S32]);
  rules.legal([Op.G_FPEXT_LOW, Op.G_SITOFP_LOW], [Type.V2F64], [Type.V4F32, Type.V4S32]);
  rules.legal([Op.G_FPTRUNC_LOW, Op.G_FPTOSI_LOW], [Type.V4F32, Type.V4S32], [Type.V2F64]);
  rules.partialVectorBytes = [4, 8];
  return rules;
}

function withTwoVectorSizes(): LegalityRules {
  const vectors = [...SHORT_VECTORS, ...VECTORS];
  const words = [Type.S32, Type.S64];
  const rules = machine(words, [Type.F16, ...FLOATS, Type.F128, ...vectors, Type.V8F16], Type.S32, Type.S64);
  rules.legal([Op.G_SDIV, Op.G_UDIV, Op.G_ROTR, Op.G_CTLZ, Op.G_BITREVERSE, Op.G_SEXT_INREG, Op.G_ATOMICRMW], words);
  rules.allowAtomics([AtomicOperation.Add, AtomicOperation.Max]);
  addVectors(rules, vectors);
  rules.limitPredicates([Type.V2F32, Type.V4F32, Type.V2F64], [Predicate.OEQ, Predicate.OGT, Predicate.OGE]);
  rules.legal([Op.G_BUILD_VECTOR, Op.G_VSELECT, Op.G_SELECT], vectors);
  rules.legal([Op.G_MERGE_VALUES, Op.G_UNMERGE_VALUES, Op.G_UDIV], [Type.V16S8, Type.V8S16, Type.V4S32]);
  rules.legal([Op.G_ZEXT, Op.G_SEXT], [Type.V8S16], [Type.V8S8]);
  rules.legal([Op.G_TRUNC_CONCAT], [Type.V16S8], [Type.V8S16]);
  rules.legal([Op.G_ZEXT_LOW, Op.G_ZEXT_HIGH, Op.G_SEXT_LOW, Op.G_SEXT_HIGH], [Type.V4S32], [Type.V8S16]);
  allowBitcasts(rules, [Type.S64], [Type.F64, ...SHORT_VECTORS]);
  return rules;
}

function withoutRuntime(): LegalityRules {
  const rules = machine([Type.S1, Type.S32, Type.S64], [...FLOATS, Type.V2S16], Type.S1, Type.S32);
  rules.legal([Op.G_MERGE_VALUES, Op.G_UNMERGE_VALUES], [Type.S64]);
  rules.legal([Op.G_AND, Op.G_OR, Op.G_XOR], [Type.S1]);
  rules.legal([Op.G_ADD, Op.G_MUL], [Type.V2S16]);
  allowBitcasts(rules, [Type.S32], [Type.F32, Type.V2S16]);
  allowBitcasts(rules, [Type.S64], [Type.F64]);
  rules.maxHelperBits = 0;
  rules.fastUnalignedAccess = false;
  return rules;
}

export const MACHINES: Record<string, () => LegalityRules> = {
  '64-bit words, bytes and flags': () => withFlags(Type.S64),
  '32-bit words, bytes and flags': () => withFlags(Type.S32),
  'two vector sizes': withTwoVectorSizes,
  'one integer type and no division': () => machine([Type.S32], FLOATS, Type.S32, Type.S32),
  'register pairs and no runtime library': withoutRuntime,
};
