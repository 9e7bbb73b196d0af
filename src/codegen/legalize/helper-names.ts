/** The parts of library function names that stand for types. */
import { sizeInBits, Type } from '../../mir/types.ts';
import type { LegalityRules } from './rules.ts';

/** For 32, 64 and 128 bits. */
export function integerMode(type: Type): string {
  return sizeInBits(type) === 32 ? 'si' : sizeInBits(type) === 64 ? 'di' : 'ti';
}

/** For every format but `bf16`, which the runtime library does not know. */
export function floatMode(type: Type): string {
  return ['hf', '', 'sf', 'df', 'xf', 'tf'][type - Type.F16];
}

export function mathSuffix(rules: LegalityRules, type: Type): string {
  if (type === Type.F32) return 'f';
  if (type === Type.F64) return '';
  return type === rules.longDouble ? 'l' : 'f128';
}
