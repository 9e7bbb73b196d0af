/** Arithmetic on 64-bit integers, comparisons and choices. */
import { coerce, type Fold, fail, Operator } from '../operation.ts';
import {
  asInt,
  DefValue,
  FALSE,
  type IntValue,
  intValue,
  type ListValue,
  StringValue,
  TRUE,
  UNSET,
  type Value,
  wideIntValue,
} from '../values.ts';

export function truth(holds: boolean): IntValue {
  return intValue(holds ? 1 : 0);
}

/** `quick` gives NaN, or any unsafe integer, where doubles cannot give the exact result. */
function arithmetic(name: string, quick: (a: number, b: number) => number, exact: (a: bigint, b: bigint) => bigint, absorbing?: number) {
  const fold: Fold = (left, right) => {
    const a = asInt(left);
    const b = a && asInt(right);
    if (!a || !b) return undefined;
    const result = a.wide === undefined && b.wide === undefined ? quick(a.value, b.value) : Number.NaN;
    return Number.isSafeInteger(result) ? intValue(result) : wideIntValue(exact(a.exact, b.exact));
  };
  return new Operator(name, 2, fold, { absorbing });
}

function both32(a: number, b: number): boolean {
  return (a | 0) === a && (b | 0) === b;
}

function shiftCount(count: bigint): bigint {
  return count >= 0n && count < 64n ? count : fail(`a shift by ${count} is outside 0 to 63`);
}

function divide(a: bigint, b: bigint): bigint {
  if (b === 0n) fail('division by zero');
  return a === -(2n ** 63n) && b === -1n ? fail('this division overflows 64 bits') : a / b;
}

const shiftRight = (a: number, b: number): number => (a >= 0 && b >= 0 && b < 64 ? Math.floor(a / 2 ** b) : Number.NaN);

// biome-ignore format: a table
export const ARITHMETIC = [
  arithmetic('add', (a, b) => a + b, (a, b) => a + b),
  arithmetic('sub', (a, b) => a - b, (a, b) => a - b),
  arithmetic('mul', (a, b) => a * b, (a, b) => a * b),
  arithmetic('div', (a, b) => (both32(a, b) ? Math.trunc(a / b) : Number.NaN), divide),
  arithmetic('and', (a, b) => (both32(a, b) ? a & b : Number.NaN), (a, b) => a & b, 0),
  arithmetic('or', (a, b) => (both32(a, b) ? a | b : Number.NaN), (a, b) => a | b, -1),
  arithmetic('xor', (a, b) => (both32(a, b) ? a ^ b : Number.NaN), (a, b) => a ^ b),
  arithmetic('shl', (a, b) => (b >= 0 && b < 64 ? a * 2 ** b : Number.NaN), (a, b) => a << shiftCount(b)),
  arithmetic('sra', shiftRight, (a, b) => a >> shiftCount(b)),
  arithmetic('srl', shiftRight, (a, b) => BigInt.asUintN(64, a) >> shiftCount(b)),
];

export const NOT = new Operator('not', 1, (value) => {
  const known = asInt(value);
  return known && truth(known.value === 0);
});

export const LOG_TWO = new Operator('logtwo', 1, (value) => {
  const known = asInt(value);
  if (known && known.value <= 0) fail(`!logtwo needs a positive number, not ${known}`);
  return known && intValue(known.exact.toString(2).length - 1);
});

/** Rounded if it is large, and never wrapped. */
export function difference(a: IntValue, b: IntValue): number {
  return a.wide === undefined && b.wide === undefined ? a.value - b.value : Number(a.exact - b.exact);
}

/** Negative, zero or positive. Records are only equal or not. */
export function compare(left: Value, right: Value): number | undefined {
  if (left instanceof DefValue) return right instanceof DefValue ? Number(left !== right) : undefined;
  if (left instanceof StringValue) {
    if (!(right instanceof StringValue)) return undefined;
    return left.value === right.value ? 0 : left.value < right.value ? -1 : 1;
  }
  const a = asInt(left);
  const b = a && asInt(right);
  return a && b && difference(a, b);
}

function comparison(name: string, holds: (order: number) => boolean): Operator {
  return new Operator(name, 2, (left, right) => {
    const order = compare(left, right);
    return order === undefined ? undefined : holds(order) ? TRUE : FALSE;
  });
}

export const EQUALITIES = [comparison('eq', (order) => order === 0), comparison('ne', (order) => order !== 0)];
export const ORDERINGS = [
  comparison('lt', (order) => order < 0),
  comparison('le', (order) => order <= 0),
  comparison('gt', (order) => order > 0),
  comparison('ge', (order) => order >= 0),
];

export const IF = new Operator(
  'if',
  3,
  (condition, yes, no) => {
    const known = asInt(condition);
    return known && (known.value === 0 ? no : yes);
  },
  { chooses: true },
);

function printCond(cases: Value): string {
  return `!cond(${(cases as ListValue).elements.map((part, index) => (index === 0 ? '' : index % 2 ? ': ' : ', ') + part).join('')})`;
}

/** Its operand is a list in which conditions and values alternate. */
export const COND = new Operator(
  'cond',
  1,
  (cases, _b, _c, type) => {
    const { elements } = cases as ListValue;
    for (let index = 0; index < elements.length; index += 2) {
      const known = asInt(elements[index]);
      if (!known) return undefined;
      if (known.value !== 0) return coerce(elements[index + 1], type);
    }
    return fail(`no condition is true in ${printCond(cases)}`);
  },
  { print: printCond },
);

export const INITIALIZED = new Operator('initialized', 1, (value) => (value.concrete ? truth(value !== UNSET) : undefined));
