/**
 * Legalizes operations on 256 bits by their halves. `G_UNMERGE_VALUES` takes a vector apart and `G_MERGE_VALUES` joins one; the first
 * looks through the second, so that a chain of such operations stays in halves.
 */
import type { Rewriter } from '../../../codegen/legalize/rewriter.ts';
import { Action, type Hook, replaced } from '../../../codegen/legalize/rules.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, isVirtual, NO_INST, type Reg } from '../../../mir/operands.ts';
import { elementType, isVector, laneCount, type Type, vectorOfSize } from '../../../mir/types.ts';
import { times } from '../../../support/arrays.ts';
import { Lane, lanesRead, type Mask } from '../vector/masks.ts';
import { shuffleLanes, sourceOf, withoutCasts } from '../vector/values.ts';

/** How far back to look for an instruction that has taken the same vector apart. */
const MAX_DISTANCE = 200;

/** The vector of 128 bits with the same lanes. */
export function halfOf(type: Type): Type {
  return vectorOfSize(128, elementType(type));
}

export function halves(rewriter: Rewriter, vector: Reg): Reg[] {
  return rewriter.unmerge(halfOf(rewriter.fn.type(vector)), 2, vector);
}

/** The high half is undefined. */
export function withLowHalf(rewriter: Rewriter, type: Type, low: Reg): Reg {
  return rewriter.merge(type, [low, rewriter.builder.undef(halfOf(type))]);
}

export const reuseHalves: Hook = (rewriter, inst) => {
  const { fn } = rewriter;
  const known = knownHalves(rewriter, fn.reg(inst, 2)) ?? earlierHalves(rewriter, inst);
  if (!known) return Action.Legal;
  for (const [index, half] of known.entries()) fn.forward(fn.reg(inst, index), half);
  return Action.Replaced;
};

function knownHalves(rewriter: Rewriter, vector: Reg): Reg[] | undefined {
  const { fn, builder } = rewriter;
  const type = halfOf(fn.type(vector));
  const count = laneCount(type);
  switch (fn.definingOpcode(vector)) {
    case Op.G_IMPLICIT_DEF:
      return times(2, () => builder.undef(type));
    case Op.G_CONSTANT_VECTOR: {
      const lanes = rewriter.constantLanes(vector) as bigint[];
      return times(2, (half) => builder.constantVector(type, lanes.slice(half * count, (half + 1) * count)));
    }
    case Op.G_MERGE_VALUES:
      return times(2, (half) => sourceOf(fn, vector, 1 + half));
    case Op.G_BITCAST:
      return halves(rewriter, sourceOf(fn, vector, 1)).map((half) => builder.bitcast(type, half));
    case Op.G_ZEXT:
    case Op.G_SEXT:
      return extendedHalves(rewriter, fn.definition(vector));
    default:
      return undefined;
  }
}

function earlierHalves({ fn }: Rewriter, unmerge: Inst): Reg[] | undefined {
  let inst = fn.instBefore(unmerge);
  for (let distance = 0; distance < MAX_DISTANCE && inst !== NO_INST; distance++, inst = fn.instBefore(inst)) {
    if (fn.opcode(inst) === Op.G_UNMERGE_VALUES && fn.reg(inst, 2) === fn.reg(unmerge, 2)) return [fn.reg(inst, 0), fn.reg(inst, 1)];
  }
  return undefined;
}

/** The halves of what a `G_ZEXT` or a `G_SEXT` gives. */
export function extendedHalves(rewriter: Rewriter, extension: Inst): Reg[] {
  const { fn, builder } = rewriter;
  const opcodes = fn.opcode(extension) === Op.G_ZEXT ? [Op.G_ZEXT_LOW, Op.G_ZEXT_HIGH] : [Op.G_SEXT_LOW, Op.G_SEXT_HIGH];
  return opcodes.map((opcode) => builder.cast(opcode, halfOf(rewriter.typeAt(extension, 0)), fn.resolve(fn.reg(extension, 1))));
}

/** For an operation that works lane by lane. */
export const byHalves: Hook = (rewriter, inst) => {
  const { fn, builder } = rewriter;
  const type = rewriter.typeAt(inst, 0);
  const sources = times(fn.operandCount(inst) - 1, (index) => {
    const source = fn.reg(inst, index + 1);
    return isVirtual(source) && isVector(fn.type(source)) ? halves(rewriter, source) : [source, source];
  });
  const parts = times(2, (half) => {
    const part = rewriter.emit(
      fn.opcode(inst),
      halfOf(type),
      sources.map((both) => both[half]),
    );
    fn.setFlags(builder.last, fn.flags(inst));
    return part;
  });
  return replaced(rewriter, inst, rewriter.merge(type, parts));
};

export const extractFromHalf: Hook = (rewriter, inst) => {
  const { fn } = rewriter;
  const count = laneCount(rewriter.typeAt(inst, 1)) / 2;
  const lane = fn.constantValue(fn.reg(inst, 2));
  const half = halves(rewriter, fn.reg(inst, 1))[lane < count ? 0 : 1];
  return replaced(rewriter, inst, rewriter.lane(half, lane % count, rewriter.typeAt(inst, 0)));
};

export const insertInHalf: Hook = (rewriter, inst) => {
  const { fn } = rewriter;
  const type = rewriter.typeAt(inst, 0);
  const count = laneCount(type) / 2;
  const lane = fn.constantValue(fn.reg(inst, 3));
  const parts = halves(rewriter, fn.reg(inst, 1));
  const half = lane < count ? 0 : 1;
  parts[half] = rewriter.withLane(parts[half], lane % count, fn.reg(inst, 2));
  return replaced(rewriter, inst, rewriter.merge(type, parts));
};

export function buildByHalves(rewriter: Rewriter, inst: Inst, hasAvx2: boolean): Action {
  const { fn, builder } = rewriter;
  const type = rewriter.typeAt(inst, 0);
  const count = laneCount(type);
  const lanes = times(count, (lane) => fn.reg(inst, lane + 1));
  if (hasAvx2 && lanes.every((lane) => lane === lanes[0])) {
    const first = withLowHalf(rewriter, type, rewriter.withLane(builder.undef(halfOf(type)), 0, lanes[0]));
    return replaced(rewriter, inst, rewriter.builder.shuffle(first, builder.undef(type), new Array(count).fill(0)));
  }
  const build = (part: Reg[]): Reg =>
    part.every((lane) => rewriter.isUndefined(lane)) ? builder.undef(halfOf(type)) : rewriter.buildVector(halfOf(type), part);
  const low = build(lanes.slice(0, count / 2));
  const repeats = lanes.every((lane, at) => lane === lanes[at % (count / 2)]);
  return replaced(rewriter, inst, rewriter.merge(type, [low, repeats ? low : build(lanes.slice(count / 2))]));
}

/** AVX2 can do any shuffle whole. Halves are better where only the low one is wanted, or the inputs are in halves already. */
export function legalizeShuffle(rewriter: Rewriter, inst: Inst, hasAvx2: boolean): Action {
  const { fn } = rewriter;
  const type = rewriter.typeAt(inst, 0);
  const count = laneCount(type) / 2;
  const inputOf = (lane: number): Reg => fn.reg(inst, lane < 2 * count ? 1 : 2);
  const lanes = shuffleLanes(fn, inst).map((lane) => (lane < 0 || rewriter.isUndefined(inputOf(lane)) ? Lane.Undefined : lane));
  const [low, high] = [lanes.slice(0, count), lanes.slice(count)];
  if (hasAvx2 && high.some((lane) => lane >= 0)) {
    const read = lanesRead(lanes);
    const areApart = read.every((lane) => fn.definingOpcode(withoutCasts(fn, inputOf(lane))) === Op.G_MERGE_VALUES);
    if (!areApart || read.length === 1 || halvesRead(low).length > 2 || halvesRead(high).length > 2) return Action.Legal;
  }
  const sources = [...halves(rewriter, fn.reg(inst, 1)), ...halves(rewriter, fn.reg(inst, 2))];
  const first = gatherHalf(rewriter, sources, low);
  const repeats = high.every((lane, at) => lane === low[at]);
  return replaced(rewriter, inst, rewriter.merge(type, [first, repeats ? first : gatherHalf(rewriter, sources, high)]));
}

/** For the mask of one half of a result. */
function halvesRead(lanes: Mask): number[] {
  return lanesRead(lanes.map((lane) => Math.floor(lane / lanes.length)));
}

/** Lanes count on through `sources`. */
function gatherHalf(rewriter: Rewriter, sources: readonly Reg[], lanes: Mask): Reg {
  const count = lanes.length;
  const fromPair = (a = 0, b = a): Reg => {
    const renumbered = lanes.map((lane) => {
      const source = Math.floor(lane / count);
      return source === a ? lane % count : source === b ? count + (lane % count) : Lane.Undefined;
    });
    return rewriter.builder.shuffle(sources[a], sources[b], renumbered);
  };
  const read = halvesRead(lanes);
  if (read.length <= 2) return fromPair(...read);
  const blend = times(count, (at) => (lanes[at] < 0 ? Lane.Undefined : lanes[at] < 2 * count ? at : count + at));
  return rewriter.builder.shuffle(fromPair(0, 1), fromPair(2, 3), blend);
}
