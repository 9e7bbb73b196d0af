/** Conversions of vectors. They stay in vector registers by doubling or halving the lane width a step at a time. */
import { InstFlag, Op } from '../../mir/opcodes.ts';
import type { Inst, Reg } from '../../mir/operands.ts';
import { asInteger, elementBits, elementType, intType, laneCount, sizeInBits, Type, withElement } from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import { saturatingToInteger } from './float-conversions.ts';
import { powerOfTwo } from './float-format.ts';
import { Form } from './layout.ts';
import { signs } from './lower-integer.ts';
import type { Rewriter } from './rewriter.ts';
import { scalarize, splitVector } from './vectors.ts';

/** For a conversion that is not legal as it is. `declined` tells that the target's hook has just passed it on. */
export function convertVector(rw: Rewriter, inst: Inst, declined: boolean): Reg {
  const { fn } = rw;
  const opcode = fn.opcode(inst);
  if (opcode >= Op.G_ZEXT_LOW) return lowerStep(rw, inst);
  const to = rw.layout(rw.typeAt(inst, 0));
  const from = rw.layout(rw.typeAt(inst, 1));
  const inRegisters = (form: Form): boolean => form === Form.Legal || form === Form.Chunks;
  if (declined || !inRegisters(to.form) || !inRegisters(from.form)) return scalarize(rw, inst);
  if (laneCount(to.piece) === laneCount(from.piece) && rw.rules.has(opcode, to.piece, from.piece)) return splitVector(rw, inst);
  const a = fn.reg(inst, 1);
  return (opcode <= Op.G_ANYEXT ? resizeLanes(rw, inst, a) : convertLanes(rw, inst, a)) ?? scalarize(rw, inst);
}

function withBits(type: Type, bits: number): Type {
  return withElement(type, intType(bits));
}

function sameChunkSize(rw: Rewriter, a: Type, b: Type): boolean {
  return sizeInBits(rw.chunkType(a)) === sizeInBits(rw.chunkType(b));
}

function resizeLanes(rw: Rewriter, inst: Inst, a: Reg): Reg | undefined {
  const { fn, builder } = rw;
  const opcode = fn.opcode(inst);
  const type = rw.typeAt(inst, 0);
  const from = fn.type(a);
  const flags = fn.flags(inst);
  const flagged = (result: Reg, more = InstFlag.None): Reg => {
    fn.setFlags(builder.last, flags | more);
    return result;
  };
  const step = withBits(from, opcode === Op.G_TRUNC ? elementBits(from) / 2 : elementBits(from) * 2);
  if (step !== type) {
    // What fits the last type as an unsigned number fits any wider one as a signed number too.
    const fitsStep = flags & InstFlag.NoUnsignedWrap && elementBits(step) > elementBits(type) ? InstFlag.NoSignedWrap : InstFlag.None;
    return flagged(builder.cast(opcode, type, flagged(builder.cast(opcode, step, a), fitsStep)));
  }
  if (opcode === Op.G_ANYEXT) return builder.cast(Op.G_ZEXT, type, a);
  if (!sameChunkSize(rw, type, from)) return undefined;
  const { piece, count } = rw.layout(type);
  const chunks = rw.pieces(a);
  const low = opcode === Op.G_ZEXT ? Op.G_ZEXT_LOW : Op.G_SEXT_LOW;
  const chunk = (index: number): Reg =>
    opcode === Op.G_TRUNC
      ? flagged(rw.emit(Op.G_TRUNC_CONCAT, piece, [chunks[2 * index], chunks[2 * index + 1] ?? chunks[2 * index]]))
      : builder.cast(low + (index & 1), piece, chunks[index >> 1]);
  return rw.assemble(type, times(count, chunk));
}

function convertLanes(rw: Rewriter, inst: Inst, a: Reg): Reg | undefined {
  const { fn, builder, rules } = rw;
  const opcode = fn.opcode(inst);
  const type = rw.typeAt(inst, 0);
  const from = fn.type(a);
  const has = (operation: Op, to: Type, source: Type): boolean => rules.has(operation, rw.chunkType(to), rw.chunkType(source));
  switch (opcode) {
    case Op.G_FPEXT:
      return byHalves(rw, Op.G_FPEXT_LOW, type, a);
    case Op.G_FPTRUNC:
      return byHalves(rw, Op.G_FPTRUNC_LOW, type, a);
    case Op.G_FPTOSI_SAT:
    case Op.G_FPTOUI_SAT:
      return saturatingToInteger(rw, opcode === Op.G_FPTOSI_SAT, type, a);
    case Op.G_FPTOSI:
    case Op.G_FPTOUI: {
      const wide = elementBits(type) < 32 ? withBits(type, 32) : asInteger(from);
      if (elementBits(type) < 32 || (elementBits(type) < elementBits(from) && has(Op.G_FPTOSI, wide, from))) {
        const result = builder.cast(Op.G_TRUNC, type, builder.cast(Op.G_FPTOSI, wide, a));
        // A number out of range has no defined result.
        fn.setFlags(builder.last, opcode === Op.G_FPTOSI ? InstFlag.NoSignedWrap : InstFlag.NoUnsignedWrap);
        return result;
      }
      return opcode === Op.G_FPTOSI ? byHalves(rw, Op.G_FPTOSI_LOW, type, a) : bySourceChunks(rw, opcode, type, a);
    }
    default: {
      const wide = elementBits(from) < 32 ? withBits(from, 32) : asInteger(type);
      if (elementBits(from) < 32 || (elementBits(from) < elementBits(type) && has(Op.G_SITOFP, type, wide)))
        return builder.cast(Op.G_SITOFP, type, builder.cast(opcode === Op.G_SITOFP ? Op.G_SEXT : Op.G_ZEXT, wide, a));
      if (opcode === Op.G_SITOFP) return byHalves(rw, Op.G_SITOFP_LOW, type, a);
      if (fn.flags(inst) & InstFlag.NonNegative) return builder.cast(Op.G_SITOFP, type, a);
      if (elementBits(from) !== 32 || elementBits(type) < 32) return undefined;
      // Each half converts exactly, so only the sum rounds.
      const high = builder.binary(Op.G_FMUL, builder.cast(Op.G_SITOFP, type, rw.shift(Op.G_LSHR, a, 16)), powerOfTwo(rw, type, 16));
      return builder.binary(Op.G_FADD, high, builder.cast(Op.G_SITOFP, type, builder.binaryConstant(Op.G_AND, a, 0xffff)));
    }
  }
}

/** If the target converts each register of the source into a smaller one. */
function bySourceChunks(rw: Rewriter, opcode: Op, type: Type, a: Reg): Reg | undefined {
  const { piece, count } = rw.layout(rw.fn.type(a));
  const part = withElement(piece, elementType(type));
  if (count * laneCount(piece) !== laneCount(type) || !rw.rules.has(opcode, part, piece)) return undefined;
  return rw.merge(
    type,
    rw.pieces(a).map((chunk) => rw.builder.cast(opcode, part, chunk)),
  );
}

/** By an instruction that reads or writes the low half of a register, if the target has it. */
function byHalves(rw: Rewriter, opcode: Op, type: Type, a: Reg): Reg | undefined {
  const { builder } = rw;
  const { piece, count } = rw.layout(type);
  const source = rw.chunkType(rw.fn.type(a));
  if (!rw.rules.has(opcode, piece, source)) return undefined;
  const chunks = rw.pieces(a);
  const width = laneCount(piece);
  if (width < laneCount(source)) {
    const half = (index: number): Reg => rw.slice(chunks[index >> 1], (index & 1) * width, 2 * width);
    const widened = times(count, (index) => builder.cast(opcode, piece, half(index)));
    return rw.assemble(type, widened);
  }
  const halves = chunks.map((chunk) => builder.cast(opcode, piece, chunk));
  const lanes = times(width, (index) => (index < width / 2 ? index : index + width / 2));
  const joined = times(count, (index) => rw.builder.shuffle(halves[2 * index], halves[2 * index + 1] ?? builder.undef(piece), lanes));
  return rw.assemble(type, joined);
}

/** An extension interleaves lanes with their high halves, and a truncation picks every other half. */
function lowerStep(rw: Rewriter, inst: Inst): Reg {
  const { fn, builder } = rw;
  const opcode = fn.opcode(inst);
  const type = rw.typeAt(inst, 0);
  const a = fn.reg(inst, 1);
  if (opcode === Op.G_TRUNC_CONCAT) {
    const evens = times(laneCount(type), (index) => 2 * index);
    return rw.builder.shuffle(builder.bitcast(type, a), builder.bitcast(type, fn.reg(inst, 2)), evens);
  }
  const count = laneCount(fn.type(a));
  const first = opcode === Op.G_ZEXT_HIGH || opcode === Op.G_SEXT_HIGH ? count / 2 : 0;
  const lanes = times(count, (index) => first + (index >> 1) + (index & 1) * count);
  const interleaved = (high: Reg): Reg => builder.bitcast(type, rw.builder.shuffle(a, high, lanes));
  if (opcode <= Op.G_ZEXT_HIGH) return interleaved(builder.constant(fn.type(a), 0));
  return elementBits(type) === sizeInBits(Type.S64)
    ? interleaved(signs(rw, a))
    : rw.shift(Op.G_ASHR, interleaved(a), elementBits(type) / 2);
}
