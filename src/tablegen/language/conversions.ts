/** Conversions between types that add no operator to a term. */
import { CompileError } from '../../support/diagnostics.ts';
import {
  blanks,
  type Integer,
  isBits,
  isInteger,
  isList,
  itemsOf,
  type List,
  newBits,
  newList,
  newVariableBit,
  type Term,
  typeOf,
  UNSET,
} from './terms.ts';
import { BIT, INT, type Type } from './types.ts';

/** Wraps to 64 bits. */
export function wrapped(value: bigint): Integer {
  const signed = BigInt.asIntN(64, value);
  const rounded = Number(signed);
  return Number.isSafeInteger(rounded) ? rounded : signed;
}

/** An `int`, a `bit` or fully known `bits`, as an integer. Bit 63 is the sign, unless a higher bit is set. */
export function asInteger(term: Term): Integer | undefined {
  return typeof term === 'number' ? term : otherAsInteger(term);
}

function otherAsInteger(term: Term): Integer | undefined {
  if (typeof term === 'boolean') return term ? 1 : 0;
  if (typeof term === 'object') return isBits(term) ? bitsAsInteger(itemsOf(term)) : undefined;
  return typeof term === 'bigint' ? term : undefined;
}

function bitsAsInteger(bits: readonly Term[]): Integer | undefined {
  let sum = 0;
  for (let index = bits.length; index-- > 0; ) {
    const bit = bits[index];
    if (typeof bit !== 'boolean') return undefined;
    sum = sum * 2 + (bit ? 1 : 0);
  }
  if (Number.isSafeInteger(sum)) return sum;
  const exact = bits.reduceRight<bigint>((high, bit) => high * 2n + (bit ? 1n : 0n), 0n);
  return exact >> 64n ? exact : wrapped(exact);
}

/** Refuses the value of `bits` that are too wide for an `int`. */
export function within64Bits(value: Integer): Integer {
  if (typeof value === 'number' || value === BigInt.asIntN(64, value)) return value;
  throw new CompileError(`bits with the value 0x${value.toString(16)} do not fit the 64 bits of an int`);
}

/** Whether a condition holds, if that is known. */
export function truthOf(term: Term): boolean | undefined {
  return typeof term === 'boolean' ? term : otherTruthOf(term);
}

function otherTruthOf(term: Term): boolean | undefined {
  const value = asInteger(term);
  return value === undefined ? undefined : value !== 0;
}

export function bitOf(term: Term, index: number): Term {
  if (typeof term === 'boolean') return term;
  if (typeof term !== 'object') return bitOfInteger(term as Integer, index);
  if (isBits(term)) return itemsOf(term)[index];
  return term === UNSET || term.type === BIT ? term : newVariableBit(term, index);
}

/** Above its 64 bits, even a negative integer has zeros. */
function bitOfInteger(value: Integer, index: number): boolean {
  if (typeof value === 'number' && index < 32) return ((value >> index) & 1) === 1;
  return index < 64 && (typeof value === 'number' ? (Math.floor(value / 2 ** index) & 1) === 1 : ((value >> BigInt(index)) & 1n) === 1n);
}

/** The term as separate bits. */
export function split(term: Term, width: number): Term {
  const bits = blanks(width);
  for (let index = 0; index < width; index++) bits[index] = bitOf(term, index);
  return newBits(bits);
}

export function convert(term: Term, type: Type): Term | undefined {
  const own = typeOf(term);
  if (own === type || term === UNSET) return term;
  if (isInteger(term)) return convertInteger(term, type);
  if (type === INT) {
    const value = otherAsInteger(term);
    return value === undefined ? undefined : within64Bits(value);
  }
  if (isBits(term)) return type === BIT && own.width === 1 ? itemsOf(term)[0] : undefined;
  if (isList(term)) return type.element && convertElements(term, type.element);
  if (own.isA(type)) return term;
  return own === BIT && type.width === 1 ? split(term, 1) : undefined;
}

function convertInteger(value: Integer, type: Type): Term | undefined {
  if (type === BIT) return value === 0 ? false : value === 1 ? true : undefined;
  if (type.kind !== 'bits') return undefined;
  const { width } = type;
  return width < 64 && (value >= 2 ** width || value < -(2 ** (width - 1))) ? undefined : split(value, width);
}

function convertElements(list: List, type: Type): Term | undefined {
  const elements = itemsOf(list).slice();
  let changed = false;
  for (let index = 0; index < elements.length; index++) {
    const converted = convert(elements[index], type);
    if (converted === undefined) return undefined;
    changed ||= converted !== elements[index];
    elements[index] = converted;
  }
  return changed ? newList(elements, type) : list;
}
