/** How Arm's conventions cut a value into units that each fit a register. The rules, quirks included, are those of llc. */

import { fillingVector, type Split, splitIntoWords } from '../../codegen/calls/assignment.ts';
import { AbiFlag, type AbiValue } from '../../codegen/calls/signature.ts';
import { asInteger, elementBits, elementType, isFloat, isVector, sizeInBits, Type } from '../../mir/types.ts';

/** The kind of register that a unit asks for. */
export const enum Unit {
  Word,
  Single,
  Double,
  Quad,
}

export interface Units {
  readonly unit: Unit;
  readonly count: number;
  /** A piece has at most 32 bits, or is an `f64`. So a unit may have several. */
  readonly split: Split;
}

const NEON_LANES = [Type.S8, Type.S16, Type.S32, Type.S64, Type.F32, Type.F64];

export function unitBytes(unit: Unit): number {
  return unit === Unit.Word ? 4 : 2 << unit;
}

/** Without `inVfp`, floats keep their units but are cut for core registers. */
export function splitIntoUnits({ type, flags }: AbiValue, hasNeon: boolean, inVfp: boolean): Units {
  const element = elementType(type);
  const isLoneLong = type === Type.S64 && (flags & AbiFlag.OneLane) !== 0;
  const vector = !hasNeon ? undefined : isLoneLong ? type : isVector(type) ? fillingVector(type, NEON_LANES) : undefined;
  const whole = vector ?? type;
  const bits = sizeInBits(whole);
  const inWords = (): Split => ({ whole, piece: elementType(whole) === Type.F32 ? Type.F32 : Type.S32, count: bits / 32 });
  if (vector !== undefined || element === Type.F64) {
    const unit = vector === undefined || bits === 64 ? Unit.Double : Unit.Quad;
    return { unit, count: bits / 8 / unitBytes(unit), split: inVfp && element === Type.F64 ? splitIntoWords(whole, Type.S32) : inWords() };
  }
  const isSingle = isFloat(type) && elementBits(type) <= 32;
  const split = splitIntoWords(isSingle ? type : asInteger(type), Type.S32);
  return { unit: isSingle ? Unit.Single : Unit.Word, count: split.count, split };
}
