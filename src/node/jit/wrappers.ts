/**
 * The JavaScript side of a call: checks the arguments, fills the slots, enters the glue and reads the result. Each signature gets its own
 * code, so that V8 sees one type at each place and can inline it. The text of that code holds nothing from the user's module.
 */
import { isTypedArray } from 'node:util/types';
import { isWide, MAX_PARAMETERS, type Scalar, type Signature } from './signature.ts';

export type NativeArgument = number | bigint | boolean | null | (ArrayBufferView & ArrayLike<number | bigint>);
export type NativeResult = number | bigint | boolean | undefined;
export type NativeFunction = (...args: NativeArgument[]) => NativeResult;

/** A native function as its wrapper sees it. */
export interface Callee {
  readonly name: string;
  /** Zero once its code is gone. */
  address: number;
}

export type Glue = (...arrays: unknown[]) => void;
export type WrapperFactory = (callee: Callee) => NativeFunction;

/** Native code cannot call back into JavaScript, so one set of slots serves every call on this thread. */
export const SLOTS = new Float64Array(1 + MAX_PARAMETERS);

const BITS = { i8: 8, i16: 16, i32: 32 };

/** Tests that `value` has the type of the parameter, and that it fits, as a signed or an unsigned number. */
function checks({ type }: Scalar, value: string): [hasType: string, fits: string] {
  const isAddress = `(BigInt.asIntN(64, ${value}) === ${value} || BigInt.asUintN(64, ${value}) === ${value})`;
  switch (type) {
    case 'i1':
      return [`typeof ${value} === 'boolean'`, 'true'];
    case 'i64':
      return [`typeof ${value} === 'bigint'`, isAddress];
    case 'ptr':
      return [
        `isTypedArray(${value}) || ${value} === null || typeof ${value} === 'bigint'`,
        `typeof ${value} !== 'bigint' || ${isAddress}`,
      ];
    case 'i8':
    case 'i16':
    case 'i32':
      return [
        `typeof ${value} === 'number'`,
        `Number.isInteger(${value}) && ${value} >= ${-(2 ** (BITS[type] - 1))} && ${value} < ${2 ** BITS[type]}`,
      ];
    default:
      return [`typeof ${value} === 'number'`, 'true'];
  }
}

function store(scalar: Scalar, value: string, slot: number): string {
  if (scalar.type === 'ptr') return `signed[${slot}] = typeof ${value} === 'bigint' ? ${value} : 0n;`;
  return isWide(scalar) ? `signed[${slot}] = ${value};` : `numbers[${slot}] = +${value};`;
}

function resultText({ type }: Scalar): string {
  return { void: 'undefined', i1: 'numbers[0] !== 0', i64: 'signed[0]', ptr: 'unsigned[0]' }[type as string] ?? 'numbers[0]';
}

function describe(value: unknown): string {
  if (typeof value !== 'object') return typeof value;
  return value === null ? 'null' : Object.prototype.toString.call(value).slice('[object '.length, -1);
}

/** `loadGlue` is called once, at the first call of a function with this signature. */
export function wrapperFactory({ parameters, result }: Signature, loadGlue: () => Glue): WrapperFactory {
  const expected = ({ type }: Scalar): string =>
    ({ i1: 'a boolean', i64: 'a BigInt', ptr: 'a typed array, a BigInt or null' })[type as string] ?? 'a number';
  const errors = {
    disposed: ({ name }: Callee) => new Error(`${name}() cannot be called: its module has been disposed of`),
    count: ({ name }: Callee, count: number) =>
      new TypeError(`${name}() takes ${parameters.length} argument${parameters.length === 1 ? '' : 's'}, but got ${count}`),
    type: ({ name }: Callee, i: number, value: unknown) =>
      new TypeError(
        `argument ${i + 1} of ${name}() is ${parameters[i].type} and takes ${expected(parameters[i])}, but got ${describe(value)}`,
      ),
    range: ({ name }: Callee, i: number, value: number | bigint) =>
      new RangeError(`argument ${i + 1} of ${name}() is ${parameters[i].type}, which cannot hold ${value}`),
  };
  const names = parameters.map((_, i) => `a${i}`);
  const passing = parameters.map((parameter, i) => {
    const [hasType, fits] = checks(parameter, names[i]);
    return `
      if (!(${hasType})) throw errors.type(callee, ${i}, ${names[i]});
      if (!(${fits})) throw errors.range(callee, ${i}, ${names[i]});
      ${store(parameter, names[i], i + 1)}`;
  });
  const text = `'use strict';
    let glue;
    return (callee) => function (${names}) {
      if (callee.address === 0) throw errors.disposed(callee);
      if (arguments.length !== ${names.length}) throw errors.count(callee, arguments.length);
      glue ??= loadGlue();${passing.join('')}
      numbers[0] = callee.address;
      glue(${names.filter((_, i) => parameters[i].type === 'ptr')});
      return ${resultText(result)};
    };`;
  const { buffer } = SLOTS;
  const scope = { errors, loadGlue, isTypedArray, numbers: SLOTS, signed: new BigInt64Array(buffer), unsigned: new BigUint64Array(buffer) };
  return new Function(...Object.keys(scope), text)(...Object.values(scope));
}
