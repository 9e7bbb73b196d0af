/** Values, and the constants among them. A value is its type, its spelling, and where it may be used. */

import { byteString } from '../../support/byte-strings.ts';
import { checkArray } from '../../support/options.ts';
import { quoted } from '../spelling.ts';
import { BFLOAT, FLOAT, FP128, HALF, X86_FP80 } from '../types.ts';
import { demand, HERE, rules, types } from './context.ts';
import { utf8 } from './spelling.ts';
import { arrayType, i8, idOf, sizedId, type Type } from './types.ts';

export class Value {
  /** @internal */
  constructor(
    readonly type: Type,
    /** @internal How an operand names it. */
    readonly text: string,
    /** @internal The function or module that alone may use it. */
    readonly owner: object | undefined,
  ) {}

  /** As an operand, with its type. */
  toString(): string {
    return `${this.type} ${this.text}`;
  }
}

/** What is known before the program runs: a number, an aggregate of constants, or the address of a global. */
export class Constant extends Value {
  readonly isConstant = true;
}

/** @internal */
export function checkValue(value: Value): void {
  if (!(value instanceof Value))
    demand(false, `expected a value, not ${value === null ? 'null' : typeof value}; constInt and constFloat make constants of numbers`);
  demand(value.type.kind !== 'void', 'this instruction has no result to use');
  demand(!/^@"?llvm\./.test(value.text), 'an intrinsic has no address, and can only be called');
}

/** @internal */
export function checkConstant(value: Constant, type: Type): void {
  checkValue(value);
  demand(value instanceof Constant, `expected a constant, not ${value.text}`);
  rules.expect(value.type.id, type.id, HERE);
}

/** `value` must fit as either a signed or an unsigned number. For a vector type, every lane has it. */
export function constInt(type: Type, value: number | bigint | boolean): Constant {
  if (types.isVector(idOf(type))) return splat(type, constInt(type.element as Type, value));
  demand(type.kind === 'integer', `constInt needs an integer type, not '${type}'`);
  const isExact = typeof value === 'bigint' || typeof value === 'boolean' || Number.isSafeInteger(value);
  demand(isExact, `constInt needs a safe integer or a BigInt, not ${String(value)}`);
  const exact = BigInt(value);
  const signed = BigInt.asIntN(type.bits, exact);
  demand(signed === exact || BigInt.asUintN(type.bits, exact) === exact, `${value} does not fit in '${type}'`);
  return new Constant(type, type.bits === 1 ? String(signed !== 0n) : String(signed), undefined);
}

/** The nearest number of the type. For a vector type, every lane has it. */
export function constFloat(type: Type, value: number): Constant {
  if (types.isVector(idOf(type))) return splat(type, constFloat(type.element as Type, value));
  demand(type.kind === 'float', `constFloat needs a floating-point type, not '${type}'`);
  demand(typeof value === 'number', `constFloat needs a number, not ${typeof value}`);
  return new Constant(type, floatText(type, value), undefined);
}

/** Zero, a null pointer, or an aggregate of those. */
export function constNull(type: Type): Constant {
  if (types.isInteger(sizedId(type))) return constInt(type, 0);
  return new Constant(type, type.kind === 'pointer' ? 'null' : 'zeroinitializer', undefined);
}

export function poison(type: Type): Constant {
  sizedId(type);
  return new Constant(type, 'poison', undefined);
}

/** An array of `i8`. A string becomes UTF-8 with a zero byte after it; bytes stay as they are. */
export function constString(text: string | Uint8Array): Constant {
  const bytes = text instanceof Uint8Array ? text : utf8(typeof text === 'string' ? `${text}\0` : text);
  return new Constant(arrayType(i8, bytes.length), `c${quoted(byteString(bytes))}`, undefined);
}

/** A vector, array or struct with these members. */
export function constAggregate(type: Type, members: readonly Constant[]): Constant {
  const id = sizedId(type);
  demand(types.isAggregate(id) || types.isVector(id), `'${type}' has no members`);
  demand(checkArray(members, 'the members').length === type.count, `'${type}' has ${type.count} members, not ${members.length}`);
  const fields = type.members;
  let owner: object | undefined;
  for (const [index, member] of members.entries()) {
    checkConstant(member, type.element ?? fields[index]);
    owner ??= member.owner;
    demand(member.owner === undefined || member.owner === owner, 'these constants belong to different modules');
  }
  const list = members.join(', ');
  if (type.kind === 'struct') return new Constant(type, types.isPacked(id) ? `<{ ${list} }>` : `{ ${list} }`, owner);
  return new Constant(type, type.kind === 'vector' ? `<${list}>` : `[${list}]`, owner);
}

function splat(type: Type, lane: Constant): Constant {
  return constAggregate(type, new Array(type.count).fill(lane));
}

/** IR spells the types up to `double` as the double of the same value, and the wider ones by their bits. */
function floatText({ id }: Type, value: number): string {
  const near = id === FLOAT ? Math.fround(value) : id === HALF ? rounded(value, 11, 15) : id === BFLOAT ? rounded(value, 8, 127) : value;
  const bits = Number.isNaN(near) ? 0x7ff8n << 48n : new BigUint64Array(Float64Array.of(near).buffer)[0];
  if (id === X86_FP80 || id === FP128) {
    const [head, fraction] = widened(bits);
    if (id === X86_FP80) return `0xK${hex(head, 4)}${hex((head & 0x7fffn ? 1n << 63n : 0n) | (fraction << 11n), 16)}`;
    return `0xL${hex(BigInt.asUintN(64, fraction << 60n), 16)}${hex((head << 48n) | (fraction >> 4n), 16)}`;
  }
  if (!Number.isFinite(near) || Object.is(near, -0)) return `0x${hex(bits, 16)}`;
  return String(near).replace(/^-?\d+(?=e|$)/, '$&.0');
}

/** To nearest, ties to even, in a format with this many significant bits and this largest exponent. */
function rounded(value: number, precision: number, maxExponent: number): number {
  if (!Number.isFinite(value) || value === 0) return value;
  let exponent = 1 - maxExponent;
  while (exponent <= maxExponent && Math.abs(value) >= 2 ** (exponent + 1)) exponent++;
  // A sum with a number this large has no room for smaller digits, so the addition itself rounds.
  const shifter = 2 ** (exponent - precision + 53);
  const size = Math.abs(value) + shifter - shifter;
  return Math.sign(value) * (size < 2 ** (maxExponent + 1) ? size : Number.POSITIVE_INFINITY);
}

/** A double's sign with an exponent of 15 bits, and its 52 bits of fraction. */
function widened(bits: bigint): [head: bigint, fraction: bigint] {
  const sign = (bits >> 63n) << 15n;
  let exponent = (bits >> 52n) & 0x7ffn;
  let fraction = BigInt.asUintN(52, bits);
  if (exponent === 0x7ffn || (exponent === 0n && fraction === 0n)) return [sign | (exponent === 0n ? 0n : 0x7fffn), fraction];
  if (exponent === 0n) for (exponent = 1n; fraction >> 52n === 0n; exponent--) fraction <<= 1n;
  return [sign | (exponent - 1023n + 16383n), BigInt.asUintN(52, fraction)];
}

function hex(bits: bigint, digits: number): string {
  return bits.toString(16).toUpperCase().padStart(digits, '0');
}
