/** What a calling convention is asked about: the values of a call, with aggregates taken apart into their leaves. */
import { CallingConvention } from '../../ir/calling-conventions.ts';
import { sizeInBytes, type Type } from '../../mir/types.ts';
import { alignTo, nextPowerOfTwo } from '../../support/math.ts';

export const enum AbiFlag {
  None = 0,
  SignExt = 1 << 0,
  ZeroExt = 1 << 1,
  InReg = 1 << 2,
  /** The value is the address of `blockBytes` bytes, and the callee gets a copy of them. */
  ByVal = 1 << 3,
  StructRet = 1 << 4,
  Nest = 1 << 5,
  /** It matches the `...` of the callee. */
  Variadic = 1 << 6,
  /** A leaf of an argument that is an array, or a struct. */
  InArray = 1 << 7,
  InStruct = 1 << 8,
  /** It was a vector of one lane, which machine IR does not tell from a scalar. */
  OneLane = 1 << 9,
  /** With `StructRet`: the signature has no such argument, but its results do not fit in registers. */
  Hidden = 1 << 10,
  /** With `InArray`: the array's own elements are integers, and not pointers or aggregates. */
  InIntegerArray = 1 << 11,
  /** With `ByVal`: no `align` is given, and `alignment` is that of the block's type. */
  DefaultAlignment = 1 << 12,
}

export interface AbiValue {
  readonly type: Type;
  readonly flags: AbiFlag;
  /** The argument that it belongs to; the leaves of one argument are neighbours. 0 for a result, -1 if `Hidden`. */
  readonly argument: number;
  /** Where it lies when its argument is in memory. */
  readonly offset: number;
  /** The alignment of its argument's type, or of a `ByVal` block. */
  readonly alignment: number;
  /** From `alignstack`, or 0. */
  readonly stackAlignment: number;
  readonly blockBytes: number;
}

export interface Signature {
  readonly convention: CallingConvention;
  readonly variadic: boolean;
  readonly arguments: readonly AbiValue[];
  readonly results: readonly AbiValue[];
  /** The memory that the results take if they do not fit in registers. */
  readonly resultBytes: number;
  readonly resultAlignment: number;
}

/** A value that stands alone and has its natural alignment. */
export function plainValue(type: Type, flags: AbiFlag, argument: number, offset = 0): AbiValue {
  return { type, flags, argument, offset, alignment: naturalAlignment(type), stackAlignment: 0, blockBytes: 0 };
}

/** Whether a value is no leaf of an aggregate, and no vector of one lane. */
export function isWholeArgument(value: AbiValue): boolean {
  return !(value.flags & (AbiFlag.InArray | AbiFlag.InStruct | AbiFlag.OneLane));
}

/** The leaves of each argument. */
export function leavesByArgument(values: readonly AbiValue[]): AbiValue[][] {
  const groups: AbiValue[][] = [];
  for (let start = 0, end = 1; start < values.length; start = end++) {
    while (end < values.length && values[end].argument === values[start].argument) end++;
    groups.push(values.slice(start, end));
  }
  return groups;
}

export function naturalAlignment(type: Type): number {
  return Math.min(nextPowerOfTwo(sizeInBytes(type)), 16);
}

/** The signature of a function that takes `values` and returns a struct of `resultTypes`. */
export function plainSignature(values: readonly AbiValue[], resultTypes: readonly Type[], convention = CallingConvention.C): Signature {
  let resultBytes = 0;
  const results = resultTypes.map((type) => {
    const offset = alignTo(resultBytes, naturalAlignment(type));
    resultBytes = offset + alignTo(sizeInBytes(type), naturalAlignment(type));
    return plainValue(type, AbiFlag.None, 0, offset);
  });
  const resultAlignment = Math.max(1, ...results.map((result) => result.alignment));
  return { convention, variadic: false, arguments: values, results, resultBytes, resultAlignment };
}
