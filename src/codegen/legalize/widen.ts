/**
 * Computes an integer operation in a wider type: that which carries an illegal type, or one that has the operation.
 * Each widened value remembers whether its high bits are already zeros or signs, so that most extensions cost nothing.
 */
import { isSignedPredicate, Op, type Predicate } from '../../mir/opcodes.ts';
import { type Inst, type Reg, smallImm } from '../../mir/operands.ts';
import { elementBits, Type } from '../../mir/types.ts';
import { Form } from './layout.ts';
import { High, lowMask } from './pieces.ts';
import type { Rewriter } from './rewriter.ts';

const EXTENSIONS = [Op.G_ANYEXT, Op.G_ZEXT, Op.G_SEXT];

/** An operand in the type `wide`, with the high bits that are wanted. */
export function extend(rw: Rewriter, reg: Reg, wide: Type, wanted: High): Reg {
  const { fn, builder } = rw;
  const bits = elementBits(fn.type(reg));
  const opcode = fn.definingOpcode(reg);
  const lanes = opcode === Op.G_CONSTANT || opcode === Op.G_CONSTANT_VECTOR ? rw.constantLanes(reg) : undefined;
  if (lanes) return builder.constantVector(wide, wanted === High.Zero ? lanes.map((lane) => BigInt.asUintN(bits, lane)) : lanes);
  if (rw.form(reg) !== Form.Widened) return builder.resize(EXTENSIONS[wanted], wide, reg);
  const piece = rw.piece(reg);
  if (wanted === High.Any || rw.high(reg) & wanted) return builder.resize(EXTENSIONS[wanted], wide, piece);
  if (bits === 1) return rw.negate(builder.resize(Op.G_ZEXT, wide, piece));
  const value = builder.resize(Op.G_ANYEXT, wide, piece);
  if (wanted === High.Zero) return rw.withBits(Op.G_AND, value, lowMask(bits));
  return builder.binary(Op.G_SEXT_INREG, value, smallImm(bits));
}

/** The low bits of `value` as a `type`, given what its other bits hold. */
export function narrowed(rw: Rewriter, type: Type, value: Reg, high: High): Reg {
  const { form, piece } = rw.layout(type);
  if (form !== Form.Widened) return rw.builder.resize(Op.G_ANYEXT, type, value);
  const result = rw.fn.newReg(type);
  const carried = rw.builder.resize(high === High.Any ? Op.G_ANYEXT : high & High.Zero ? Op.G_ZEXT : Op.G_SEXT, piece, value);
  if (type === Type.S1 && !(high & High.Zero)) rw.setPiece(result, rw.builder.binaryConstant(Op.G_AND, carried, 1), High.Zero);
  else rw.setPiece(result, carried, high);
  return result;
}

function knownHigh(rw: Rewriter, reg: Reg): High {
  return rw.form(reg) === Form.Widened ? rw.high(reg) : High.Any;
}

/** An operand whose high bits are those that `knownHigh` tells. */
function asItIs(rw: Rewriter, reg: Reg, wide: Type): Reg {
  return rw.form(reg) === Form.Widened ? rw.piece(reg) : extend(rw, reg, wide, High.Any);
}

/** A truncation or extension, of which at least one side is widened. */
export function widenCast(rw: Rewriter, inst: Inst): Reg {
  const { fn } = rw;
  const opcode = fn.opcode(inst);
  const type = rw.typeAt(inst, 0);
  const source = fn.reg(inst, 1);
  if (opcode === Op.G_TRUNC) {
    const carried = rw.form(source) === Form.Widened ? rw.piece(source) : source;
    return narrowed(rw, type, carried, assertedHigh(rw, carried, elementBits(type)));
  }
  const { form, piece } = rw.layout(type);
  const high = opcode === Op.G_ZEXT ? High.Zero : opcode === Op.G_SEXT ? High.Sign : High.Any;
  if (form !== Form.Widened) return extend(rw, source, type, high);
  return narrowed(rw, type, extend(rw, source, piece, high), high === High.Zero ? High.Zero | High.Sign : high);
}

/** What the calling convention has promised about the bits of `reg` above the low `bits`. */
function assertedHigh(rw: Rewriter, reg: Reg, bits: number): High {
  const definition = rw.fn.definition(reg);
  const opcode = rw.fn.opcode(definition);
  if ((opcode !== Op.G_ASSERT_ZEXT && opcode !== Op.G_ASSERT_SEXT) || rw.immAt(definition, 2) > bits) return High.Any;
  return opcode === Op.G_ASSERT_ZEXT ? High.Zero : High.Sign;
}

/** Undefined for an operation that is better lowered at its own width. */
export function widenInteger(rw: Rewriter, inst: Inst, wide: Type): Reg | undefined {
  const { fn, builder } = rw;
  const opcode = fn.opcode(inst);
  const type = rw.typeAt(inst, 0);
  const a = fn.reg(inst, 1);
  const b = fn.reg(inst, 2);
  switch (opcode) {
    case Op.G_AND:
    case Op.G_OR:
    case Op.G_XOR: {
      const both = knownHigh(rw, a) & knownHigh(rw, b);
      const high = opcode === Op.G_AND ? both | ((knownHigh(rw, a) | knownHigh(rw, b)) & High.Zero) : both;
      return narrowed(rw, type, builder.binary(opcode, asItIs(rw, a, wide), asItIs(rw, b, wide)), high);
    }
    case Op.G_SELECT: {
      const c = fn.reg(inst, 3);
      return narrowed(rw, type, builder.select(a, asItIs(rw, b, wide), asItIs(rw, c, wide)), knownHigh(rw, b) & knownHigh(rw, c));
    }
    case Op.G_FREEZE:
      return narrowed(rw, type, builder.unary(opcode, asItIs(rw, a, wide)), type === Type.S1 ? High.Zero : High.Any);
    case Op.G_ICMP:
      return widenCompare(rw, rw.immAt(inst, 1), b, fn.reg(inst, 3), wide);
    case Op.G_ADD:
    case Op.G_SUB:
    case Op.G_MUL:
      return widenBinary(rw, inst, wide, High.Any, High.Any);
    case Op.G_SHL:
      return widenBinary(rw, inst, wide, High.Any, High.Zero);
    case Op.G_ASHR:
      return widenBinary(rw, inst, wide, High.Sign, High.Zero);
    case Op.G_LSHR:
    case Op.G_UDIV:
    case Op.G_UREM:
    case Op.G_UMIN:
    case Op.G_UMAX:
    case Op.G_USUBSAT:
      return widenBinary(rw, inst, wide, High.Zero, High.Zero);
    case Op.G_SDIV:
    case Op.G_SREM:
    case Op.G_SMIN:
    case Op.G_SMAX:
      return widenBinary(rw, inst, wide, High.Sign, High.Sign);
    default:
      return widenUnary(rw, opcode, a, wide);
  }
}

/** The result's high bits are like those of the left operand. */
function widenBinary(rw: Rewriter, inst: Inst, wide: Type, left: High, right: High): Reg {
  const { fn } = rw;
  const value = rw.builder.binary(fn.opcode(inst), extend(rw, fn.reg(inst, 1), wide, left), extend(rw, fn.reg(inst, 2), wide, right));
  return narrowed(rw, rw.typeAt(inst, 0), value, left);
}

/** Sign extension keeps the unsigned order too, so it serves whenever the operands already have it. */
function widenCompare(rw: Rewriter, predicate: Predicate, a: Reg, b: Reg, wide: Type): Reg {
  const known = knownHigh(rw, a) & knownHigh(rw, b);
  const high = isSignedPredicate(predicate) || known === High.Sign ? High.Sign : High.Zero;
  return rw.builder.compare(predicate, extend(rw, a, wide, high), extend(rw, b, wide, high));
}

function widenUnary(rw: Rewriter, opcode: Op, a: Reg, wide: Type): Reg | undefined {
  if (opcode < Op.G_ABS || opcode > Op.G_BITREVERSE) return undefined;
  const { builder } = rw;
  const type = rw.fn.type(a);
  const bits = elementBits(type);
  const spare = elementBits(wide) - bits;
  const value = extend(rw, a, wide, opcode === Op.G_ABS ? High.Sign : opcode === Op.G_CTPOP ? High.Zero : High.Any);
  const compute = (): Reg => {
    switch (opcode) {
      case Op.G_CTLZ:
        return builder.unary(Op.G_CTLZ_ZERO_UNDEF, rw.withBits(Op.G_OR, rw.shift(Op.G_SHL, value, spare), 1n << BigInt(spare - 1)));
      case Op.G_CTLZ_ZERO_UNDEF:
        return builder.unary(opcode, rw.shift(Op.G_SHL, value, spare));
      case Op.G_CTTZ:
        return builder.unary(Op.G_CTTZ_ZERO_UNDEF, rw.withBits(Op.G_OR, value, 1n << BigInt(bits)));
      case Op.G_BSWAP:
      case Op.G_BITREVERSE:
        return rw.shift(Op.G_LSHR, builder.unary(opcode, value), spare);
      default:
        return builder.unary(opcode, value);
    }
  };
  return narrowed(rw, type, compute(), opcode === Op.G_CTTZ_ZERO_UNDEF || opcode === Op.G_CTLZ_ZERO_UNDEF ? High.Any : High.Zero);
}
