/** Operations that move lanes about: shuffles, joining and cutting vectors, and reductions. */
import { Op, Predicate } from '../../mir/opcodes.ts';
import { type Inst, NO_REG, type Reg, smallImm } from '../../mir/operands.ts';
import { elementType, intType, isVector, laneCount, Type } from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import { Form } from './layout.ts';
import { asLogic } from './masks.ts';
import { DONE, type Rewriter } from './rewriter.ts';

/** Where a lane of a result comes from. An undefined lane has no vector. */
interface Source {
  readonly vector: Reg;
  readonly lane: number;
}

const UNDEFINED: Source = { vector: NO_REG, lane: -1 };

function shuffleSources(rw: Rewriter, inst: Inst): Source[] {
  const { fn } = rw;
  const width = laneCount(rw.typeAt(inst, 1));
  return times(fn.operandCount(inst) - 3, (index) => {
    const lane = rw.immAt(inst, index + 3);
    const vector = fn.reg(inst, lane < width ? 1 : 2);
    return lane < 0 || rw.isUndefined(vector) ? UNDEFINED : { vector, lane: lane % width };
  });
}

/** The one vector that already has every source in its place. */
function identity(rw: Rewriter, type: Type, sources: readonly Source[]): Reg | undefined {
  const first = sources.find((source) => source !== UNDEFINED);
  if (!first) return rw.builder.undef(type);
  const inPlace = sources.every((source, index) => source === UNDEFINED || (source.vector === first.vector && source.lane === index));
  return inPlace && rw.fn.type(first.vector) === type ? first.vector : undefined;
}

function gatherLanes(rw: Rewriter, type: Type, sources: readonly Source[]): Reg {
  const lanes = sources.map((source) => (source === UNDEFINED ? rw.builder.undef(elementType(type)) : rw.lane(source.vector, source.lane)));
  return rw.buildVector(type, lanes);
}

/** One register of a result, from any number of others of its type. */
function gatherChunk(rw: Rewriter, type: Type, sources: readonly Source[]): Reg {
  const same = identity(rw, type, sources);
  if (same !== undefined) return same;
  const [a, b = rw.builder.undef(type), ...others] = new Set(sources.filter((source) => source !== UNDEFINED).map(({ vector }) => vector));
  const lanes = sources.map(({ vector, lane }) => (vector === a ? lane : vector === b ? lane + sources.length : -1));
  const both = rw.builder.shuffle(a, b, lanes);
  if (others.length === 0) return both;
  const remaining = sources.map((source, index) => (lanes[index] < 0 ? source : { vector: both, lane: index }));
  return gatherChunk(rw, type, remaining);
}

/** A vector of any type, from lanes of the old instruction's operands. */
function gather(rw: Rewriter, type: Type, from: Type, sources: readonly Source[]): Reg {
  const same = identity(rw, type, sources);
  if (same !== undefined) return same;
  const { form, piece, count } = rw.layout(type);
  const sourcePiece = rw.chunkType(from);
  if (!isVector(piece) || form === Form.Mask || !isVector(from)) return gatherLanes(rw, type, sources);
  const width = laneCount(piece);
  const sourceWidth = laneCount(sourcePiece);
  // Between registers of two sizes, the shuffle happens in the larger.
  const work = width > sourceWidth ? piece : sourcePiece;
  const ratio = laneCount(work) / Math.min(width, sourceWidth);
  const resizes = width > sourceWidth ? Op.G_MERGE_VALUES : Op.G_UNMERGE_VALUES;
  if (!rw.rules.has(Op.G_SHUFFLE_VECTOR, work) || (ratio > 1 && !rw.rules.has(resizes, work))) {
    const moves = ratio === 1 && sources.every((source, index) => source === UNDEFINED || source.lane % width === index % width);
    if (!moves || count === 1) return gatherLanes(rw, type, sources);
  }
  const grown = new Map<Reg, Reg>();
  const inChunk = (source: Source = UNDEFINED): Source => {
    if (source === UNDEFINED) return source;
    const chunk = rw.form(source.vector) === Form.Legal ? source.vector : rw.piece(source.vector, Math.floor(source.lane / sourceWidth));
    if (work !== sourcePiece && !grown.has(chunk))
      grown.set(chunk, rw.merge(work, [chunk, ...times(ratio - 1, () => rw.builder.undef(sourcePiece))]));
    return { vector: grown.get(chunk) ?? chunk, lane: source.lane % sourceWidth };
  };
  const chunks = times(count, (index) => {
    const wanted = times(laneCount(work), (at) => (at < width ? inChunk(sources[index * width + at]) : UNDEFINED));
    const chunk = gatherChunk(rw, work, wanted);
    return work === piece ? chunk : rw.unmerge(piece, ratio, chunk)[0];
  });
  return rw.assemble(type, chunks);
}

/** Undefined for a shuffle within one legal type that does move lanes. */
export function prepareShuffle(rw: Rewriter, inst: Inst): Reg | undefined {
  const type = rw.typeAt(inst, 0);
  const from = rw.typeAt(inst, 1);
  const sources = shuffleSources(rw, inst);
  if (type === from && isVector(type) && rw.rules.isLegalType(type)) return identity(rw, type, sources);
  return gather(rw, type, from, sources);
}

export function lowerShuffle(rw: Rewriter, inst: Inst): Reg {
  return gatherLanes(rw, rw.typeAt(inst, 0), shuffleSources(rw, inst));
}

export function lowerConcatenation(rw: Rewriter, inst: Inst): Reg {
  const type = rw.typeAt(inst, 0);
  const part = rw.typeAt(inst, 1);
  const width = laneCount(part);
  const source = (index: number): Source => ({ vector: rw.fn.reg(inst, 1 + Math.floor(index / width)), lane: index % width });
  return gather(rw, type, part, times(laneCount(type), source));
}

export function lowerVectorUnmerge(rw: Rewriter, inst: Inst): Reg {
  const { fn } = rw;
  const vector = fn.reg(inst, fn.defCount(inst));
  const type = rw.typeAt(inst, 0);
  const width = laneCount(type);
  for (let index = 0; index < fn.defCount(inst); index++) {
    const sources = times(width, (at) => ({ vector, lane: index * width + at }));
    rw.replace(fn.reg(inst, index), gather(rw, type, fn.type(vector), sources));
  }
  return DONE;
}

/** Combines the two halves of the vector, and reduces that in its turn. */
export function lowerReduction(rw: Rewriter, inst: Inst): Reg {
  const { fn, builder } = rw;
  const opcode: Op = rw.immAt(inst, 1);
  const vector = fn.reg(inst, 2);
  const type = fn.type(vector);
  const count = laneCount(type);
  const combine = (a: Reg, b: Reg): Reg => {
    const result = builder.binary(opcode, a, b);
    fn.setFlags(builder.last, fn.flags(inst));
    return result;
  };
  const ordered = fn.operandCount(inst) > 3;
  if (rw.form(vector) === Form.Mask) return reduceMask(rw, asLogic(opcode), builder.bitcast(intType(count), vector));
  if (ordered || count < 4 || !rw.has(opcode, type)) {
    const lanes = times(count, (index) => rw.lane(vector, index));
    return (ordered ? [fn.reg(inst, 3), ...lanes] : lanes).reduce(combine);
  }
  const half = count >> 1;
  const halves = combine(rw.slice(vector, 0, half), rw.slice(vector, half, half));
  const result = builder.define(Op.G_VECREDUCE, elementType(type));
  builder.add(smallImm(opcode)).add(halves);
  fn.setFlags(builder.last, fn.flags(inst));
  return count % 2 === 0 ? result : combine(result, rw.lane(vector, count - 1));
}

function reduceMask(rw: Rewriter, opcode: Op, bits: Reg): Reg {
  if (opcode === Op.G_XOR) return rw.builder.cast(Op.G_TRUNC, Type.S1, rw.builder.unary(Op.G_CTPOP, bits));
  return opcode === Op.G_AND ? rw.compareWith(Predicate.EQ, bits, -1n) : rw.compareWith(Predicate.NE, bits, 0n);
}
