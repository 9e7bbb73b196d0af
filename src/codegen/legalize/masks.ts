/**
 * Vectors of booleans, on a target with vector registers. Each is carried as a vector of lanes that hold 0 or -1, as wide
 * as the lanes that were compared, and changes width only where a use needs another.
 */
import { InstFlag, Op, Predicate } from '../../mir/opcodes.ts';
import { type Inst, type Reg, smallImm } from '../../mir/operands.ts';
import { asInteger, elementBits, elementType, intType, isVector, laneCount, Type, withElement } from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import { Form } from './layout.ts';
import type { Rewriter } from './rewriter.ts';
import { scalarize } from './vectors.ts';

/** A mask as a vector of `lane`. */
export function maskIn(rw: Rewriter, mask: Reg, lane: Type): Reg {
  const { fn, builder } = rw;
  const type = withElement(fn.type(mask), lane);
  const lanes = rw.constantLanes(mask);
  if (lanes || rw.isUndefined(mask)) return lanes ? builder.constantVector(type, lanes) : builder.constant(type, 0);
  const piece = rw.piece(mask);
  const result = builder.resize(Op.G_SEXT, type, piece);
  if (result !== piece) fn.setFlags(builder.last, InstFlag.NoSignedWrap);
  return result;
}

/** The lane in which some masks are best combined: that of the first to have one. */
export function commonLane(rw: Rewriter, masks: readonly Reg[]): Type {
  const known = masks.find((mask) => rw.hasPieces(mask));
  return elementType(known === undefined ? rw.layout(rw.fn.type(masks[0])).piece : rw.fn.type(rw.piece(known)));
}

function inCommonLanes(rw: Rewriter, ...masks: Reg[]): Reg[] {
  const lane = commonLane(rw, masks);
  return masks.map((mask) => maskIn(rw, mask, lane));
}

/** On single bits, arithmetic is logic. */
export function asLogic(opcode: Op): Op {
  if (opcode === Op.G_ADD || opcode === Op.G_SUB) return Op.G_XOR;
  if (opcode === Op.G_MUL || opcode === Op.G_UMIN || opcode === Op.G_SMAX) return Op.G_AND;
  return opcode === Op.G_UMAX || opcode === Op.G_SMIN ? Op.G_OR : opcode;
}

function compareLanes(rw: Rewriter, opcode: Op, predicate: Predicate, a: Reg, b: Reg): Reg {
  const result = rw.builder.define(opcode, asInteger(rw.fn.type(a)));
  rw.builder.add(smallImm(predicate)).add(a).add(b);
  return result;
}

/** For an instruction that has a mask among its operands. Undefined if it needs no special treatment. */
export function legalizeMasks(rw: Rewriter, inst: Inst): Reg | undefined {
  const { fn, builder } = rw;
  const opcode = asLogic(fn.opcode(inst));
  const [result, a, b, c] = times(4, (index) => fn.reg(inst, index));
  const type = fn.type(result);
  const mask = (lanes: Reg): Reg => rw.assemble(type, [lanes]);
  const carried = (reg: Reg): Reg => (rw.form(reg) === Form.Mask ? inCommonLanes(rw, reg)[0] : reg);
  switch (opcode) {
    case Op.G_AND:
    case Op.G_OR:
    case Op.G_XOR: {
      const [left, right] = inCommonLanes(rw, a, b);
      return mask(builder.binary(opcode, left, right));
    }
    case Op.G_ICMP:
    case Op.G_FCMP: {
      if (rw.form(b) === Form.Lanes) return scalarize(rw, inst);
      const [left, right] = rw.form(b) === Form.Mask ? inCommonLanes(rw, b, c) : [b, c];
      return mask(compareLanes(rw, opcode, rw.immAt(inst, 1), left, right));
    }
    case Op.G_SELECT:
    case Op.G_VSELECT: {
      if (rw.form(result) === Form.Lanes) return scalarize(rw, inst);
      const [left, right] = rw.form(result) === Form.Mask ? inCommonLanes(rw, b, c) : [b, c];
      const chosen = builder.select(opcode === Op.G_SELECT ? a : maskIn(rw, a, intType(elementBits(fn.type(left)))), left, right);
      return rw.form(result) === Form.Mask ? mask(chosen) : chosen;
    }
    case Op.G_FREEZE: {
      const frozen = builder.unary(opcode, carried(a));
      return rw.compareWith(Predicate.SLT, frozen, 0n);
    }
    case Op.G_TRUNC:
      return rw.compareWith(Predicate.EQ, builder.binaryConstant(Op.G_AND, a, 1), 1n);
    case Op.G_ZEXT:
    case Op.G_SEXT:
    case Op.G_ANYEXT: {
      if (rw.form(result) === Form.Lanes) return scalarize(rw, inst);
      const lanes = maskIn(rw, a, elementType(type));
      return opcode === Op.G_ZEXT ? builder.binaryConstant(Op.G_AND, lanes, 1) : lanes;
    }
    case Op.G_SITOFP:
    case Op.G_UITOFP:
      return builder.cast(Op.G_SITOFP, type, builder.cast(opcode === Op.G_SITOFP ? Op.G_SEXT : Op.G_ZEXT, withElement(type, Type.S32), a));
    case Op.G_FPTOSI:
    case Op.G_FPTOUI:
      return builder.cast(Op.G_TRUNC, type, builder.cast(Op.G_FPTOSI, withElement(type, Type.S32), a));
    case Op.G_EXTRACT_VECTOR_ELT: {
      const lanes = carried(a);
      return builder.cast(Op.G_TRUNC, type, rw.emit(opcode, elementType(fn.type(lanes)), [lanes, b]));
    }
    case Op.G_INSERT_VECTOR_ELT: {
      const lanes = carried(a);
      return mask(rw.emit(opcode, fn.type(lanes), [lanes, builder.cast(Op.G_SEXT, elementType(fn.type(lanes)), b), c]));
    }
    case Op.G_BUILD_VECTOR: {
      const { piece } = rw.layout(type);
      const lane = (index: number): Reg => builder.cast(Op.G_SEXT, elementType(piece), fn.reg(inst, index + 1));
      return mask(rw.buildVector(piece, times(laneCount(type), lane)));
    }
    case Op.G_SHUFFLE_VECTOR: {
      if (!isVector(type) || !isVector(fn.type(a))) return undefined;
      const [left, right] = inCommonLanes(rw, a, b);
      const lanes = times(laneCount(type), (index) => rw.immAt(inst, index + 3));
      return mask(rw.builder.shuffle(left, right, lanes));
    }
    default:
      return undefined;
  }
}

/** The integer with a bit for each lane of a mask. */
export function maskToInteger(rw: Rewriter, mask: Reg): Reg | undefined {
  const type = rw.fn.type(mask);
  const lane = [commonLane(rw, [mask]), Type.S8].find((candidate) => rw.has(Op.G_SIGN_MASK, withElement(type, candidate)));
  return lane === undefined ? undefined : rw.builder.cast(Op.G_SIGN_MASK, intType(laneCount(type)), maskIn(rw, mask, lane));
}

/** `G_SIGN_MASK` with a result of any width, or of a vector in chunks. Undefined if it has neither. */
export function splitSignMask(rw: Rewriter, inst: Inst): Reg | undefined {
  const { fn, builder } = rw;
  const type = rw.typeAt(inst, 0);
  const source = fn.reg(inst, 1);
  if (type === Type.S32 && rw.form(source) === Form.Legal) return undefined;
  const placed = rw.pieces(source).map((chunk, index) => {
    const bits = builder.resize(Op.G_ZEXT, type, builder.cast(Op.G_SIGN_MASK, Type.S32, chunk));
    return rw.shift(Op.G_SHL, bits, index * laneCount(fn.type(chunk)));
  });
  return placed.reduce((low, high) => builder.binary(Op.G_OR, low, high));
}
