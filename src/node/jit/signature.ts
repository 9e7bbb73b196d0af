/** A function's parameters and result, in the terms that the glue and its JavaScript side share. */
import { Attr, type AttributeSet } from '../../ir/attributes.ts';
import type { IrFunction } from '../../ir/globals.ts';
import type { Module } from '../../ir/module.ts';
import type { Type } from '../../ir/types.ts';

const TYPES = ['void', 'i1', 'i8', 'i16', 'i32', 'i64', 'float', 'double', 'ptr'] as const;
/** Each makes a parameter travel otherwise than its type alone would. */
const SPECIAL_PASSING = [
  Attr.InReg,
  Attr.ByVal,
  Attr.ByRef,
  Attr.StructRet,
  Attr.InAlloca,
  Attr.Preallocated,
  Attr.Nest,
  Attr.SwiftSelf,
  Attr.SwiftAsync,
  Attr.SwiftError,
];
export const MAX_PARAMETERS = 255;

export interface Scalar {
  readonly type: (typeof TYPES)[number];
  readonly extension?: 'zeroext' | 'signext';
}

export interface Signature {
  readonly result: Scalar;
  readonly parameters: readonly Scalar[];
  readonly convention: number;
}

/** Gives the reason instead if JavaScript cannot call the function. */
export function signatureOf({ types }: Module, fn: IrFunction): Signature | string {
  const scalarOf = (own: Type, attributes: AttributeSet): Scalar | string => {
    const text = types.format(own);
    const type = TYPES.find((name) => name === text);
    if (!type) return `JavaScript has no value for ${text}; pass it through a pointer`;
    if (SPECIAL_PASSING.some((attribute) => attributes.has(attribute))) return 'it has a parameter such as byval or sret';
    return { type, extension: attributes.has(Attr.ZeroExt) ? 'zeroext' : attributes.has(Attr.SignExt) ? 'signext' : undefined };
  };
  if (types.isVariadic(fn.valueType)) return 'it is variadic';
  const scalars = [
    scalarOf(types.returnType(fn.valueType), fn.returnAttributes),
    ...types.parameters(fn.valueType).map((type, index) => scalarOf(type, fn.parameterAttributes[index])),
  ];
  const [result, ...parameters] = scalars as Scalar[];
  if (parameters.length > MAX_PARAMETERS) return `it has more than ${MAX_PARAMETERS} parameters`;
  return scalars.find((scalar) => typeof scalar === 'string') ?? { result, parameters, convention: fn.callingConvention };
}

/** Such a value fills its slot as an integer. The others fill it as a double. */
export function isWide({ type }: Scalar): boolean {
  return type === 'i64' || type === 'ptr';
}
