/** The AVX and AVX2 intrinsics that treat the halves of their vectors apart. Without their feature, each becomes two of its 128-bit counterpart. */
import type { TranslationRules } from '../../codegen/translate/rules.ts';
import type { Builder } from '../../mir/builder.ts';
import { Op } from '../../mir/opcodes.ts';
import type { Reg } from '../../mir/operands.ts';
import { elementType, isVector, laneCount, sizeInBits, Type, vectorType } from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';

/** What follows the name's first part, and the counterpart's name. */
const COUNTERPARTS: readonly (readonly [RegExp, string])[] = [
  [/^((?:min|max|rcp|rsqrt|movmsk)\.ps)\.256$/, 'sse.$1'],
  [/^((?:min|max|movmsk)\.pd)\.256$/, 'sse2.$1'],
  [/^(cvtt?)\.ps2dq\.256$/, 'sse2.$1ps2dq'],
  [/^(pmovmskb|packsswb|packssdw|packuswb)$/, 'sse2.$1.128'],
  [/^(pavg\.[bw]|pmadd\.wd|psad\.bw|pmulhu?\.w|ps(?:ll|rl|ra)i?\.[wdq])$/, 'sse2.$1'],
  [/^((?:addsub|hadd|hsub)\.p[sd])\.256$/, 'sse3.$1'],
  [/^(ph(?:add|sub)\.\w+|psign\.\w|pmadd\.ub\.sw|pmul\.hr\.sw|pshuf\.b)$/, 'ssse3.$1.128'],
  [/^(pblendvb|packusdw)$/, 'sse41.$1'],
  [/^(round\.p[sd])\.256$/, 'sse41.$1'],
  [/^(blendv|dp)\.(p[sd])\.256$/, 'sse41.$1$2'],
  [/^(aes\w+)\.256$/, 'aesni.$1'],
  [/^qdq\.256$/, 'pclmulqdq'],
];

/** The name of the intrinsic that does the same to 128 bits. */
export function counterpartOf(name: string): string | undefined {
  const row = COUNTERPARTS.find(([pattern]) => pattern.test(name));
  return row && `x86.${name.replace(...row)}`;
}

function shuffle(builder: Builder, a: Reg, b: Reg, first: number, count: number): Reg {
  const lanes = times(count, (lane) => first + lane);
  return builder.shuffle(a, b, lanes);
}

/** Undefined for any other intrinsic. Arguments of fewer than 256 bits, such as a shift's count, go to both halves. */
export function byHalves(
  builder: Builder,
  name: string,
  args: readonly Reg[],
  resultTypes: readonly Type[],
  translate: TranslationRules['intrinsic'],
): Reg[] | undefined {
  // Without AVX there are no high halves to clear.
  if (name === 'vzeroupper' || name === 'vzeroall') return [];
  const { fn } = builder;
  const counterpart = counterpartOf(name);
  if (!counterpart || resultTypes.length !== 1 || args.length === 0) return undefined;
  const [type] = resultTypes;
  const isMask = name.includes('movmsk');
  if (isMask ? type !== Type.S32 : !isVector(type) || sizeInBits(type) !== 256) return undefined;
  const halfType = isMask ? type : vectorType(laneCount(type) / 2, elementType(type));
  const [low, high] = [0, 1].map((half) => {
    const sources = args.map((arg) => {
      const lanes = laneCount(fn.type(arg)) / 2;
      return isVector(fn.type(arg)) && sizeInBits(fn.type(arg)) === 256 ? shuffle(builder, arg, arg, half * lanes, lanes) : arg;
    });
    return translate(builder, counterpart, sources, [halfType])?.[0];
  });
  if (low === undefined || high === undefined) return undefined;
  if (!isMask) return [shuffle(builder, low, high, 0, laneCount(type))];
  return [builder.binary(Op.G_OR, builder.binaryConstant(Op.G_SHL, high, laneCount(fn.type(args[0])) / 2), low)];
}
