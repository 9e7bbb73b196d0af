/** NEON's intrinsics on vectors. Most are one instruction, and the others a few that give exactly its result. */
import { lanesOf } from '../../../codegen/calls/parts.ts';
import { floatFormat } from '../../../codegen/legalize/float-format.ts';
import type { Builder } from '../../../mir/builder.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Reg, smallImm } from '../../../mir/operands.ts';
import { elementBits, elementType, intType, isFloat, isVector, laneCount, sizeInBits, Type, vectorOfSize } from '../../../mir/types.ts';
import { instruction, shifted } from './instructions.ts';

/** `parts` are the groups of the row's pattern. */
type Translation = (builder: Builder, type: Type, args: readonly Reg[], parts: readonly string[]) => Reg | undefined;

/** These have their instruction's mnemonic as their name. */
const MNEMONICS =
  '[su](?:r?hadd|hsub|qadd|qsub|q?r?shl|maxp?|minp?|abd|mull|addlp|qxtn|dot)|sq(?:r?dmulh|abs|neg|xtun|rdml[as]h)|suqadd|usqadd|' +
  'urecpe|ursqrte|addp|pmull?|cls|abs|f(?:max|min)(?:nm)?p?|f(?:addp|abd|mulx|acg[et]|recp[se]|rsqrt[se]|cvt[anpmz][su]|cvtxn)';

const REDUCTIONS: Readonly<Record<string, Op>> = {
  uadd: Op.G_ADD,
  sadd: Op.G_ADD,
  umax: Op.G_UMAX,
  smax: Op.G_SMAX,
  umin: Op.G_UMIN,
  smin: Op.G_SMIN,
};

/** A narrow lane is extended to the result. */
const acrossLanes: Translation = (builder, type, [vector], [operation]) => {
  const source = builder.fn.type(vector);
  if (!isVector(source) || isFloat(source) || (type !== Type.S32 && type !== Type.S64)) return undefined;
  const lane = builder.define(Op.G_VECREDUCE, elementType(source));
  builder.add(smallImm(REDUCTIONS[operation])).add(vector);
  return builder.resize(operation.startsWith('s') ? Op.G_SEXT : Op.G_ZEXT, type, lane);
};

/** `addlp` of two lanes is one too. */
const longSum: Translation = (builder, type, [vector], [sign]) => {
  const source = builder.fn.type(vector);
  if (isFloat(source) || (type !== Type.S32 && type !== Type.S64)) return undefined;
  if (laneCount(source) === 2) {
    const [a, b] = lanesOf(builder, vector).map((lane) => builder.resize(sign === 's' ? Op.G_SEXT : Op.G_ZEXT, type, lane));
    return builder.binary(Op.G_ADD, a, b);
  }
  const pairs = instruction(builder, `${sign}addlp`, vectorOfSize(sizeInBits(source), intType(2 * elementBits(source))), vector);
  return pairs && acrossLanes(builder, type, [pairs], [`${sign}add`]);
};

/** By pairs of neighbours, which is the processor's order too. */
const acrossFloats: Translation = (builder, _, [vector], [operation]) => {
  const type = builder.fn.type(vector);
  let pairs: Reg | undefined = vector;
  for (let left = laneCount(type); left > 1; left /= 2) pairs = instruction(builder, `${operation}p`, type, pairs, pairs);
  return pairs && lanesOf(builder, pairs)[0];
};

/** A rounding shift keeps its carry, so saturating afterwards loses nothing. */
function narrowed(builder: Builder, type: Type, wide: Reg, amount: number, [kind, rounds, toUnsigned]: readonly string[]): Reg | undefined {
  if (amount > elementBits(type)) return undefined;
  const value = shifted(builder, `${kind === 'sq' ? 's' : 'u'}${rounds}shr`, [wide], amount);
  return instruction(builder, `${kind}xt${toUnsigned}n`, type, value);
}

const roundedHighHalves: Translation = (builder, type, [a, b], [operation]) => {
  const wide = instruction(builder, operation, builder.fn.type(a), a, b);
  return wide && narrowed(builder, type, wide, elementBits(type), ['', 'r', '']);
};

const doubledProduct: Translation = (builder, type, [a, b]) => {
  const product = instruction(builder, 'smull', type, a, b);
  return instruction(builder, 'sqadd', type, product, product);
};

const byLane: Translation = (builder, type, [a, b, index], [mnemonic]) => {
  const lane = builder.fn.constantValue(index);
  if (!(lane >= 0 && lane < laneCount(builder.fn.type(b)))) return undefined;
  return instruction(builder, mnemonic, type, a, builder.shuffle(b, b, new Array(laneCount(type)).fill(lane)));
};

/** Scaling by a power of two is exact. */
function scaled(builder: Builder, value: Reg | undefined, bits: Reg, sign: number): Reg | undefined {
  if (value === undefined) return undefined;
  const [type, exponent] = [builder.fn.type(value), builder.fn.constantValue(bits)];
  if (!isFloat(type) || !(exponent >= 1 && exponent <= elementBits(type))) return undefined;
  const { bias, fractionBits } = floatFormat(type);
  return builder.binary(Op.G_FMUL, value, builder.bigConstant(type, BigInt(bias + sign * exponent) << BigInt(fractionBits)));
}

/** One register of the table at a time. An index into an earlier one wraps past the end, and so keeps its byte. */
const lookUp: Translation = (builder, type, args, [kind, count]) => {
  const tables = args.slice(kind === 'x' ? 1 : 0, -1);
  if (tables.length !== Number(count)) return undefined;
  const indexes = args[args.length - 1];
  return tables.reduce<Reg | undefined>((found, table, at) => {
    if (at === 0 && kind === 'l') return instruction(builder, 'tbl', type, table, indexes);
    return instruction(builder, 'tbx', type, found, table, at === 0 ? indexes : builder.binaryConstant(Op.G_SUB, indexes, 16 * at));
  }, args[0]);
};

/** The pattern of each name, how many arguments it has if `buildIntrinsic` would not notice, and what it becomes. */
function rows(): (readonly [pattern: string, count: number | undefined, translate: Translation])[] {
  return [
    [`(${MNEMONICS})`, undefined, (builder, type, args, [mnemonic]) => instruction(builder, mnemonic, type, ...args)],
    ['([su](?:add|max|min))v', 1, acrossLanes],
    ['([su])addl[pv]', 1, longSum],
    ['(fadd|f(?:max|min)(?:nm)?)v', 1, acrossFloats],
    ['([su]q|)(r?)shr(u?)n', 2, (builder, type, [a, by], parts) => narrowed(builder, type, a, builder.fn.constantValue(by), parts)],
    ['r(add|sub)hn', 2, roundedHighHalves],
    ['sqdmull', 2, doubledProduct],
    ['(sqr?dmulh)\\.laneq?', 3, byLane],
    ['sqshlu', 2, (builder, type, [a, by]) => instruction(builder, 'uqshl', type, builder.binaryConstant(Op.G_SMAX, a, 0), by)],
    ['v(s[lr]i)', 3, (builder, _, [a, b, by], [mnemonic]) => shifted(builder, mnemonic, [a, b], builder.fn.constantValue(by))],
    ['vcvtfp2fx([su])', 2, (builder, type, [a, by], [sign]) => instruction(builder, `fcvtz${sign}`, type, scaled(builder, a, by, 1))],
    ['vcvtfx([su])2fp', 2, (builder, type, [a, by], [sign]) => scaled(builder, instruction(builder, `${sign}cvtf`, type, a), by, -1)],
    ['tb([lx])([1-4])', undefined, lookUp],
  ];
}

let translations: (readonly [RegExp, number | undefined, Translation])[] | undefined;

export function onVectors(builder: Builder, name: string, type: Type, args: readonly Reg[]): Reg | undefined {
  translations ??= rows().map(([pattern, count, translate]) => [new RegExp(`^${pattern}$`), count, translate]);
  for (const [pattern, count = args.length, translate] of translations) {
    const [match, ...parts] = pattern.exec(name) ?? [];
    const result = match && args.length === count ? translate(builder, type, args, parts) : undefined;
    if (result !== undefined) return result;
  }
  return undefined;
}
