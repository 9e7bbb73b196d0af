/** Translates the intrinsics of <arm_neon.h>. One on scalars, or on vectors of one lane, is done in the lanes of a short vector. */
import { lanesOf, vectorOf } from '../../../codegen/calls/parts.ts';
import type { FeatureSet } from '../../../mc/features.ts';
import type { Builder } from '../../../mir/builder.ts';
import { Op } from '../../../mir/opcodes.ts';
import type { Reg } from '../../../mir/operands.ts';
import { isFloat, isVector, sizeInBits, Type, vectorType } from '../../../mir/types.ts';
import { Feature } from '../generated/features.ts';
import { named } from './instructions.ts';
import { accessStructures, STRUCTURE_ACCESS } from './structures.ts';
import { onVectors } from './vectors.ts';

const EXTENSIONS: readonly (readonly [RegExp, Feature, string])[] = [
  [/^(aes|pmull64)/, Feature.AES, 'aes'],
  [/^sha(1|256)/, Feature.SHA2, 'sha2'],
  [/^[su]dot/, Feature.DotProd, 'dotprod'],
  [/^sqrdml/, Feature.RDM, 'rdm'],
];

/** By the letter in `fcvt`'s name. Converting itself rounds toward zero. */
const ROUNDINGS: Readonly<Record<string, Op>> = { a: Op.G_INTRINSIC_ROUND, n: Op.G_INTRINSIC_ROUNDEVEN, p: Op.G_FCEIL, m: Op.G_FFLOOR };
const ENDS_IN_IMMEDIATE = /shru?n$|^v/;

export function neonIntrinsic(
  builder: Builder,
  features: FeatureSet,
  fullName: string,
  args: readonly Reg[],
  resultTypes: readonly Type[],
): Reg[] | undefined {
  const [, name] = /^aarch64\.(?:neon(?:\.scalar)?|sisd|crypto)\.(.+?)(?:s\.scalar)?$/.exec(fullName) ?? [];
  if (!name || args.length === 0) return undefined;
  if (STRUCTURE_ACCESS.test(name)) return accessStructures(builder, name, args, resultTypes);
  for (const [pattern, feature, attribute] of EXTENSIONS)
    if (pattern.test(name) && !features.has(feature)) throw builder.fn.error(`llvm.${fullName} needs the feature '+${attribute}'`);
  if (resultTypes.length !== 1) return undefined;
  const result = translate(builder, name, resultTypes[0], args);
  return result === undefined ? undefined : [result];
}

function translate(builder: Builder, name: string, type: Type, args: readonly Reg[]): Reg | undefined {
  const { fn } = builder;
  const inFloatRegisters = (): Reg[] =>
    args.map((arg) =>
      fn.type(arg) === Type.S32 ? builder.bitcast(Type.F32, arg) : fn.type(arg) === Type.S64 ? builder.bitcast(Type.F64, arg) : arg,
    );
  if (name === 'sha1h') return fn.type(args[0]) === Type.S32 ? builder.binaryConstant(Op.G_ROTR, args[0], 2) : undefined;
  if (/^(aes|sha\d)/.test(name)) return named(builder, name.toUpperCase(), type, inFloatRegisters());
  if (name === 'pmull64') return named(builder, 'PMULLv1i128', type, inFloatRegisters());
  if (name === 'frecpx') return named(builder, `FRECPXf${sizeInBits(type)}`, type, args);
  if (isVector(type) || isVector(fn.type(args[0]))) return onVectors(builder, name, type, args);

  const [, rounding, sign] = /^fcvt([anpmz])([su])$/.exec(name) ?? [];
  if (rounding && args.length === 1 && isFloat(fn.type(args[0])) && !isFloat(type)) {
    const whole = rounding === 'z' ? args[0] : builder.unary(ROUNDINGS[rounding], args[0]);
    return builder.cast(sign === 's' ? Op.G_FPTOSI_SAT : Op.G_FPTOUI_SAT, type, whole);
  }
  // Both lanes get the value, so that the second raises no flag of its own.
  const immediateAt = ENDS_IN_IMMEDIATE.test(name) ? args.length - 1 : -1;
  const vectors = args.map((arg, at) => (at === immediateAt ? arg : vectorOf(builder, [arg, arg])));
  const result = onVectors(builder, name, vectorType(2, type), vectors);
  return result && lanesOf(builder, result)[0];
}
