/** Comparisons. A predicate is the set of relations that satisfy it, which the scalar unit's comparisons use too. */
import { F16, F32, F64, type Format } from '../floats.ts';
import { type LaneType, type Operation, wholeWave } from './lanes.ts';

const enum Relation {
  Less = 1,
  Equal = 2,
  Greater = 4,
  Unordered = 8,
}

/** Each at the index that is its set of relations. */
const PREDICATES = 'f lt eq le gt lg ge o u nge nlg ngt nle neq nlt tru'.split(' ');
const SYNONYMS: Record<string, string> = { ne: 'lg', t: 'o' };

export function relationsOf(predicate: string): number {
  return PREDICATES.indexOf(SYNONYMS[predicate] ?? predicate);
}

export function relation(a: number, b: number): Relation {
  return a < b ? Relation.Less : a > b ? Relation.Greater : a === b ? Relation.Equal : Relation.Unordered;
}

/** For `v_cmp_PREDICATE_TYPE`. */
export function comparison(predicate: string, type: string): Operation {
  if (predicate === 'class') return classTest(type === 'f16' ? F16 : type === 'f32' ? F32 : F64);
  const relations = relationsOf(predicate);
  if (type[0] === 'f') {
    return wholeWave('bit', [type as LaneType, type as LaneType], ({ lanes: { list, count }, sources, flags }) => {
      const a = sources[0].values;
      const b = sources[1].values;
      for (let k = 0; k < count; k++) flags[list[k]] = relations & relation(a[list[k]], b[list[k]]);
    });
  }
  // Flipping the sign bits turns an unsigned order into a signed one.
  const flip = type[0] === 'u' ? 1 << 31 : 0;
  const wide = type.endsWith('64');
  const laneType = wide ? 'b64' : (type as LaneType);
  return wholeWave('bit', [laneType, laneType], ({ lanes: { list, count }, sources, flags }) => {
    const a = sources[0];
    const b = sources[1];
    const lowFlip = wide ? 1 << 31 : flip;
    for (let k = 0; k < count; k++) {
      const i = list[k];
      const byHigh = wide && a.high[i] !== b.high[i];
      flags[i] = relations & (byHigh ? relation(a.high[i] ^ flip, b.high[i] ^ flip) : relation(a.low[i] ^ lowFlip, b.low[i] ^ lowFlip));
    }
  });
}

/** The classes count from signalling and quiet NaN, through negative infinity, normal, denormal and zero, back up to infinity. */
function classTest({ bits, precision, bias }: Format): Operation {
  const fractionBits = (precision - 1) % 32;
  return wholeWave('bit', [bits === 64 ? 'b64' : bits === 32 ? 'b32' : 'i16', 'b32'], ({ lanes: { list, count }, sources, flags }) => {
    const { low, high } = sources[0];
    for (let k = 0; k < count; k++) {
      const i = list[k];
      const top = bits === 64 ? high[i] : low[i];
      const exponent = (top >>> fractionBits) & (2 * bias + 1);
      const hasFraction = top << (32 - fractionBits) !== 0 || (bits === 64 && low[i] !== 0);
      const size = exponent === 0 ? Number(hasFraction) : exponent <= 2 * bias ? 2 : 3;
      const kind = size === 3 && hasFraction ? (top >>> (fractionBits - 1)) & 1 : top < 0 ? 5 - size : 6 + size;
      flags[i] = (sources[1].low[i] >>> kind) & 1;
    }
  });
}
