/** How a value of each type is carried in a subtarget's registers. A piece's type may need the same treatment in its turn. */
import {
  asInteger,
  elementType,
  intType,
  isFloat,
  isScalarInt,
  isVector,
  laneCount,
  sizeInBits,
  Type,
  withElement,
} from '../../mir/types.ts';
import { nextPowerOfTwo } from '../../support/math.ts';
import type { LegalityRules } from './rules.ts';

export const enum Form {
  Legal,
  /** An integer in the low bits of a wider one. A boolean is always 0 or 1 there. */
  Widened,
  /** An integer of several words, lowest first. */
  Limbs,
  /** A floating-point number as the integer of its bits. */
  Soft,
  /** A vector in vector registers. The last may end with lanes that hold anything. */
  Chunks,
  /** A vector as a scalar for each lane. */
  Lanes,
  /** A vector of booleans as one of integers, each 0 or -1. Each value has its own lane width; `piece` is a default. */
  Mask,
}

export interface Layout {
  readonly form: Form;
  readonly piece: Type;
  readonly count: number;
}

export function layoutOf(rules: LegalityRules, type: Type): Layout {
  if (type === Type.None || rules.isLegalType(type)) return { form: Form.Legal, piece: type, count: 1 };
  if (isVector(type)) return vectorLayout(rules, type);
  if (isFloat(type)) return { form: Form.Soft, piece: asInteger(type), count: 1 };
  const bits = sizeInBits(type);
  const wider = type === Type.S1 ? rules.booleanType : widerIntegers(rules, type)[0];
  if (wider !== undefined) return { form: Form.Widened, piece: wider, count: 1 };
  const wordBits = sizeInBits(rules.wordType);
  const count = Math.ceil(bits / wordBits);
  if (bits % wordBits === 0) return { form: Form.Limbs, piece: rules.wordType, count };
  return { form: Form.Widened, piece: intType(count * wordBits), count: 1 };
}

/** The legal integers that are wider than `type`, narrowest first. */
export function widerIntegers(rules: LegalityRules, type: Type): Type[] {
  return rules.legalTypes.filter((legal) => isScalarInt(legal) && sizeInBits(legal) > sizeInBits(type));
}

/** The legal vectors of `element`, smallest first. */
export function vectorsOf(rules: LegalityRules, element: Type): Type[] {
  return rules.legalTypes.filter((legal) => isVector(legal) && elementType(legal) === element);
}

function vectorLayout(rules: LegalityRules, type: Type): Layout {
  const lanes = laneCount(type);
  const element = elementType(type);
  if (element === Type.S1 && rules.isLegalType(Type.V16S8)) {
    const bits = Math.max(8, Math.min(32, sizeInBits(Type.V16S8) / nextPowerOfTwo(lanes)));
    return { form: Form.Mask, piece: withElement(type, intType(bits)), count: 1 };
  }
  const registers = vectorsOf(rules, element);
  if (registers.length === 0) return { form: Form.Lanes, piece: element, count: lanes };
  const piece = registers.find((register) => laneCount(register) >= lanes) ?? registers[registers.length - 1];
  return { form: Form.Chunks, piece, count: Math.ceil(lanes / laneCount(piece)) };
}
