/** What each atomic operation makes of the value in memory. Values are the unsigned bits of 32 or 64. */
import { F64, fromDouble, fromHalf, fromSingle, Rounding, roundTo, toHalf, toSingle } from '../floats.ts';
import { wordOf } from '../integers.ts';
import { packHalves } from '../vector/integer-operations.ts';

/** `second` is the value to compare with, or the bits to set. */
export type Update = (old: bigint, data: bigint, second: bigint) => bigint;

const BFLOAT = { ...F64, precision: 8, bias: 127, largest: fromSingle(0x7f7f0000) };

const INTEGER: Record<string, Update> = {
  swap: (_, data) => data,
  cmpswap: (old, data, expected) => (old === expected ? data : old),
  add: (old, data) => old + data,
  sub: (old, data) => old - data,
  rsub: (old, data) => data - old,
  and: (old, data) => old & data,
  or: (old, data) => old | data,
  xor: (old, data) => old ^ data,
  mskor: (old, mask, set) => (old & ~mask) | set,
  inc: (old, limit) => (old >= limit ? 0n : old + 1n),
  dec: (old, limit) => (old === 0n || old > limit ? limit : old - 1n),
};

function floatUpdate(name: string, bits: number): Update | undefined {
  const value = (raw: bigint): number => (bits === 32 ? fromSingle(wordOf(raw, 0)) : fromDouble(wordOf(raw, 0), wordOf(raw, 1)));
  const raw = (sum: number): bigint => (bits === 32 ? BigInt(toSingle(sum)) : new BigInt64Array(Float64Array.of(sum).buffer)[0]);
  const extreme = (pick: (a: number, b: number) => number): Update => {
    return (old, data) => {
      const [a, b] = [value(old), value(data)];
      return Number.isNaN(b) || (!Number.isNaN(a) && Object.is(pick(a, b), a)) ? old : data;
    };
  };
  if (name === 'add') return (old, data) => raw(value(old) + value(data));
  if (name === 'cmpswap') return (old, data, expected) => (value(old) === value(expected) ? data : old);
  return name === 'min' ? extreme(Math.min) : name === 'max' ? extreme(Math.max) : undefined;
}

function packedSum(add: (a: number, b: number) => number): Update {
  return (old, data) => BigInt(packHalves(add(wordOf(old, 0), wordOf(data, 0)), add(wordOf(old, 0) >> 16, wordOf(data, 0) >> 16)));
}

/** `name` is as the global instructions spell it, and `type` is such as `u32` or `f64`. */
export function atomicUpdate(name: string, type: string): Update | undefined {
  if (type === 'f16') return packedSum((a, b) => toHalf(fromHalf(a) + fromHalf(b)));
  if (type === 'bf16')
    return packedSum((a, b) => toSingle(roundTo(fromSingle(a << 16) + fromSingle(b << 16), BFLOAT, Rounding.Nearest)) >> 16);
  const bits = Number(type.slice(1));
  if (type[0] === 'f') return floatUpdate(name, bits);
  if (!/^[su]m(in|ax)$/.test(name)) return INTEGER[name];
  const read = name[0] === 's' ? BigInt.asIntN : BigInt.asUintN;
  return (old, data) => (read(bits, data) < read(bits, old) === name.endsWith('min') ? data : old);
}
