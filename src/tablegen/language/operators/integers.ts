/** Arithmetic on 64-bit integers, comparisons and choices. */
import { asInteger, truthOf, within64Bits, wrapped } from '../conversions.ts';
import { coerce, type Fold, fail, Operator } from '../operation.ts';
import { show } from '../show.ts';
import { type Integer, isDef, itemsOf, Kind, type List, maskOf, type Term, textOf, UNSET } from '../terms.ts';
import { compareText } from '../text.ts';

export function truth(holds: boolean): number {
  return holds ? 1 : 0;
}

function exactly(exact: (a: bigint, b: bigint) => bigint, a: Integer, b: Integer): Integer {
  return wrapped(exact(BigInt(within64Bits(a)), BigInt(within64Bits(b))));
}

/** `quick` gives NaN, or any unsafe integer, where doubles cannot give the exact result. */
function arithmetic(name: string, quick: (a: number, b: number) => number, exact: (a: bigint, b: bigint) => bigint, absorbing?: number) {
  const fold: Fold = (left, right) => {
    const a = asInteger(left);
    if (a === undefined) return undefined;
    const b = asInteger(right);
    if (b === undefined) return undefined;
    const result = typeof a === 'number' && typeof b === 'number' ? quick(a, b) : Number.NaN;
    return (result | 0) === result || Number.isSafeInteger(result) ? result : exactly(exact, a, b);
  };
  return new Operator(name, 2, fold, absorbing === undefined ? {} : { kind: Kind.ShortCircuit, absorbing });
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
  const holds = truthOf(value);
  return holds === undefined ? undefined : truth(!holds);
});

export const LOG_TWO = new Operator('logtwo', 1, (value) => {
  const known = asInteger(value);
  if (known === undefined) return undefined;
  return known > 0 ? known.toString(2).length - 1 : fail(`!logtwo needs a positive number, not ${known}`);
});

/** Rounded if it is large, and never wrapped. */
export function difference(a: Integer, b: Integer): number {
  return typeof a === 'number' && typeof b === 'number' ? a - b : Number(BigInt(a) - BigInt(b));
}

function order(left: Term, right: Term): number | undefined {
  const a = asInteger(left);
  if (a !== undefined) {
    const b = asInteger(right);
    return b === undefined ? undefined : difference(a, b);
  }
  const first = textOf(left);
  const second = textOf(right);
  return first === undefined || second === undefined ? undefined : compareText(first, second);
}

/** Undefined if it is not known. */
export function areEqual(left: Term, right: Term): boolean | undefined {
  if (typeof left === 'number' ? typeof right === 'number' : typeof left === 'string' && typeof right === 'string') return left === right;
  if (isDef(left)) return isDef(right) ? left === right : undefined;
  const known = order(left, right);
  return known === undefined ? undefined : known === 0;
}

export const EQUALITIES = [
  new Operator('eq', 2, areEqual),
  new Operator('ne', 2, (left, right) => {
    const equal = areEqual(left, right);
    return equal === undefined ? undefined : !equal;
  }),
];

function ordering(name: string, ifLess: boolean, ifEqual: boolean): Operator {
  return new Operator(name, 2, (left, right) => {
    const known = order(left, right);
    return known === undefined ? undefined : known === 0 ? ifEqual : known < 0 === ifLess;
  });
}

export const ORDERINGS = [
  ordering('lt', true, false),
  ordering('le', true, true),
  ordering('gt', false, false),
  ordering('ge', false, true),
];

const choose: Fold = (condition, yes, no) => {
  const holds = truthOf(condition);
  return holds === undefined ? undefined : holds ? yes : no;
};

export const IF = new Operator('if', 3, choose, { kind: Kind.Choice });

function printCond(cases: Term): string {
  const parts = itemsOf(cases as List).map((part, index) => (index === 0 ? '' : index % 2 ? ': ' : ', ') + show(part));
  return `!cond(${parts.join('')})`;
}

/** Its operand is a list in which conditions and values alternate. */
export const COND = new Operator(
  'cond',
  1,
  (cases, _b, _c, type) => {
    const parts = itemsOf(cases as List);
    for (let index = 0; index < parts.length; index += 2) {
      const holds = truthOf(parts[index]);
      if (holds === undefined) return undefined;
      if (holds) return coerce(parts[index + 1], type);
    }
    return fail(`no condition is true in ${printCond(cases)}`);
  },
  { print: printCond },
);

export const INITIALIZED = new Operator('initialized', 1, (value) => (maskOf(value) === 0 ? truth(value !== UNSET) : undefined));
