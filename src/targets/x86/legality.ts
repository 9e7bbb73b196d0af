/** The types that x86 keeps in registers, and the scalar operations that its selector takes. */

import { accessByExchange } from '../../codegen/legalize/atomics.ts';
import { LegalityRules } from '../../codegen/legalize/rules.ts';
import type { FeatureSet } from '../../mc/features.ts';
import { AtomicOperation, Op } from '../../mir/opcodes.ts';
import { Type } from '../../mir/types.ts';
import { Feature } from './generated/features.ts';
import { addI386Rules } from './i386/legality.ts';
import { addPairExchange, loadAsVector } from './pair-atomics.ts';
import { Segment } from './registers.ts';
import { addVectorRules, VECTORS, WIDE_VECTORS } from './vector/legality.ts';
import { addX87Rules } from './x87/legality.ts';

const SSE_FLOATS = [Type.F32, Type.F64];

export function x86Legality(is64Bit: boolean, features: FeatureSet): LegalityRules {
  const wordType = is64Bit ? Type.S64 : Type.S32;
  const words = is64Bit ? [Type.S32, Type.S64] : [Type.S32];
  const integers = [Type.S8, Type.S16, ...words];
  const floats = [Type.F16, Type.BF16, ...SSE_FLOATS, Type.F80, Type.F128];
  const rules = new LegalityRules({
    legalTypes: [...integers, ...floats, ...VECTORS, ...(features.has(Feature.AVX) ? WIDE_VECTORS : [])],
    booleanType: Type.S8,
    wordType,
    longDouble: Type.F80,
  });

  rules.segmentSpaces = [Segment.GS, Segment.FS, Segment.SS];
  rules.legal([Op.G_ADD, Op.G_SUB, Op.G_AND, Op.G_OR, Op.G_XOR, Op.G_SHL, Op.G_LSHR, Op.G_ASHR, Op.G_ROTL, Op.G_ROTR], integers);
  rules.legal([Op.G_ICMP, Op.G_UADDO, Op.G_SADDO, Op.G_USUBO, Op.G_SSUBO], integers);
  rules.legal([Op.G_MUL, Op.G_UMULH, Op.G_SMULH, Op.G_UMULO, Op.G_SMULO, Op.G_SDIV, Op.G_UDIV, Op.G_SREM, Op.G_UREM], words);
  rules.legal([Op.G_SELECT, Op.G_BSWAP, Op.G_CTLZ_ZERO_UNDEF, Op.G_CTTZ_ZERO_UNDEF], words);
  rules.legal([Op.G_UADDE, Op.G_USUBE], [wordType]);
  if (features.has(Feature.POPCNT)) rules.legal([Op.G_CTPOP], words);
  if (features.has(Feature.LZCNT)) rules.legal([Op.G_CTLZ], words);
  if (features.has(Feature.BMI)) rules.legal([Op.G_CTTZ], words);

  rules.legal([Op.G_ATOMICRMW, Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS], integers);
  rules.allowAtomics([AtomicOperation.Xchg, AtomicOperation.Add]);
  if (is64Bit && features.has(Feature.CX16)) {
    addPairExchange(rules, Type.S128);
    rules.set(accessByExchange, [Op.G_STORE], [Type.S128]);
    rules.set(features.has(Feature.AVX) ? loadAsVector : accessByExchange, [Op.G_LOAD], [Type.S128]);
  }

  rules.legal([Op.G_FADD, Op.G_FSUB, Op.G_FMUL, Op.G_FDIV, Op.G_FSQRT, Op.G_FNEG, Op.G_FABS, Op.G_FCMP], SSE_FLOATS);
  rules.legal([Op.G_SELECT], [...SSE_FLOATS, Type.F16, Type.BF16, Type.F128]);
  const roundings = [Op.G_FFLOOR, Op.G_FCEIL, Op.G_INTRINSIC_TRUNC, Op.G_INTRINSIC_ROUNDEVEN, Op.G_FRINT, Op.G_FNEARBYINT];
  if (features.has(Feature.SSE41)) rules.legal(roundings, SSE_FLOATS);
  rules.legal([Op.G_FPEXT], [Type.F64], [Type.F32]);
  rules.legal([Op.G_FPTRUNC], [Type.F32], [Type.F64]);
  rules.legal([Op.G_FPTOSI], words, SSE_FLOATS);
  rules.legal([Op.G_SITOFP], SSE_FLOATS, words);

  rules.allowBitcasts([Type.S32], [Type.F16, Type.BF16, Type.F32]);
  rules.allowBitcasts([Type.F128], VECTORS);
  if (is64Bit) rules.allowBitcasts([Type.S64], [Type.F64]);
  addVectorRules(rules, features);
  addX87Rules(rules, words, is64Bit ? [Type.F80] : [...SSE_FLOATS, Type.F80]);
  if (!is64Bit) addI386Rules(rules, features);
  return rules;
}
