/**
 * Integer division, which the processor lacks (Rodeheffer, "Software Integer Division"). A floating-point reciprocal, scaled to
 * be a little too small, estimates 2^bits / divisor. Newton's method refines that, until the quotient is at most 2 too small.
 */
import { signs } from '../../../codegen/legalize/lower-integer.ts';
import type { Rewriter } from '../../../codegen/legalize/rewriter.ts';
import { type Hook, replaced } from '../../../codegen/legalize/rules.ts';
import { Op, Predicate } from '../../../mir/opcodes.ts';
import type { Reg } from '../../../mir/operands.ts';
import { Type } from '../../../mir/types.ts';
import { compute } from '../build.ts';
import { Amdgpu } from '../generated/instructions.ts';
import { fused, number } from './floats.ts';
import { halves, joinHalves } from './halves.ts';

function toWord({ builder }: Rewriter, value: Reg): Reg {
  return compute(builder, Amdgpu.SCALAR_IF_UNIFORM, Type.S32, builder.cast(Op.G_FPTOUI, Type.S32, value));
}

function estimate32(rw: Rewriter, divisor: Reg): Reg {
  const { builder } = rw;
  const reciprocal = compute(builder, Amdgpu.V_RCP_IFLAG_F32_e64, Type.F32, builder.cast(Op.G_UITOFP, Type.F32, divisor));
  return toWord(rw, builder.binary(Op.G_FMUL, reciprocal, number(builder, Type.F32, 2 ** 32 - 2 ** 9)));
}

function estimate64(rw: Rewriter, divisor: Reg): Reg {
  const { builder } = rw;
  const constant = (value: number): Reg => number(builder, Type.F32, value);
  const [low, high] = halves(rw, divisor).map((half) => builder.cast(Op.G_UITOFP, Type.F32, half));
  const reciprocal = compute(builder, Amdgpu.V_RCP_F32_e64, Type.F32, fused(rw, high, constant(2 ** 32), low));
  const scaled = builder.binary(Op.G_FMUL, reciprocal, constant(2 ** 64 - 2 ** 42));
  const upper = builder.unary(Op.G_INTRINSIC_TRUNC, builder.binary(Op.G_FMUL, scaled, constant(2 ** -32)));
  return joinHalves(rw, toWord(rw, fused(rw, upper, constant(-(2 ** 32)), scaled)), toWord(rw, upper));
}

/** Builds both results, so that a division and a remainder of the same operands turn out the same. */
function divideMagnitudes(rw: Rewriter, a: Reg, b: Reg, isSigned = false): [quotient: Reg, remainder: Reg] {
  const { builder } = rw;
  const isWide = rw.fn.type(b) === Type.S64;
  const divisor = isSigned ? builder.unary(Op.G_ABS, b) : b;
  if (isWide && rw.fn.definingOpcode(a) === Op.G_ZEXT) return divideWord(rw, halves(rw, a)[0], divisor);
  let inverse = isWide ? estimate64(rw, divisor) : estimate32(rw, divisor);
  // These two come late, so that they can fill the estimate's wait states.
  const negated = rw.negate(divisor);
  const dividend = isSigned ? builder.unary(Op.G_ABS, a) : a;
  for (let round = isWide ? 2 : 1; round > 0; round--) {
    inverse = builder.binary(Op.G_ADD, inverse, builder.binary(Op.G_UMULH, inverse, builder.binary(Op.G_MUL, negated, inverse)));
  }
  let quotient = builder.binary(Op.G_UMULH, dividend, inverse);
  let remainder = builder.binary(Op.G_SUB, dividend, builder.binary(Op.G_MUL, quotient, divisor));
  for (let round = 0; round < 2; round++) {
    const [raised, lowered] = [builder.offset(quotient, 1), builder.binary(Op.G_SUB, remainder, divisor)];
    const isShort = builder.compare(Predicate.UGE, remainder, divisor);
    quotient = builder.select(isShort, raised, quotient);
    // If the divisor does not fit, the difference wraps round to something larger.
    remainder = isWide ? builder.select(isShort, lowered, remainder) : builder.binary(Op.G_UMIN, lowered, remainder);
  }
  return [quotient, remainder];
}

/** A divisor of more than a word goes into a word zero times. */
function divideWord(rw: Rewriter, dividend: Reg, divisor: Reg): [quotient: Reg, remainder: Reg] {
  const { builder } = rw;
  const [low, high] = halves(rw, divisor);
  const [quotient, remainder] = divideMagnitudes(rw, dividend, low);
  const choose = (small: Reg, large: Reg): Reg =>
    builder.cast(
      Op.G_ZEXT,
      Type.S64,
      rw.fn.constantValue(high) === 0 ? small : builder.select(rw.compareWith(Predicate.EQ, high, 0n), small, large),
    );
  return [choose(quotient, builder.constant(Type.S32, 0)), choose(remainder, dividend)];
}

export const divideIntegers: Hook = (rw, inst) => {
  const { fn, builder } = rw;
  const opcode = fn.opcode(inst);
  const [a, b] = [fn.reg(inst, 1), fn.reg(inst, 2)];
  if (opcode === Op.G_UDIV || opcode === Op.G_UREM) return replaced(rw, inst, divideMagnitudes(rw, a, b)[opcode === Op.G_UDIV ? 0 : 1]);
  const [quotient, remainder] = divideMagnitudes(rw, a, b, true);
  if (opcode === Op.G_SREM) return replaced(rw, inst, rw.applySign(remainder, signs(rw, a)));
  return replaced(rw, inst, rw.applySign(quotient, signs(rw, builder.binary(Op.G_XOR, a, b))));
};
