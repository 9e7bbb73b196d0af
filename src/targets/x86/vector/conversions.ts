/** Conversions of unsigned lanes, which the hardware lacks. */
import { powerOfTwo } from '../../../codegen/legalize/float-format.ts';
import { Action, type Hook, replaced } from '../../../codegen/legalize/rules.ts';
import { Op } from '../../../mir/opcodes.ts';
import type { Reg } from '../../../mir/operands.ts';

/** The bits of the doubles 2^52 and 2^84, whose low words then count in ones and in units of 2^32. */
const TWO_TO_52 = 0x433n << 52n;
const TWO_TO_84 = 0x453n << 52n;

/** Each word becomes the low word of a double. Taking the powers away is exact, so only the sum rounds. */
export const fromQuadwords: Hook = (rewriter, inst) => {
  const { fn, builder } = rewriter;
  const type = rewriter.typeAt(inst, 0);
  const source = fn.reg(inst, 1);
  const low = rewriter.withBits(Op.G_OR, rewriter.withBits(Op.G_AND, source, 0xffffffffn), TWO_TO_52);
  const high = rewriter.withBits(Op.G_OR, rewriter.shift(Op.G_LSHR, source, 32), TWO_TO_84);
  const exactHigh = rewriter.withBits(Op.G_FSUB, builder.bitcast(type, high), TWO_TO_84 | (1n << 20n));
  // When rounding down, the difference of equal numbers is minus zero.
  return replaced(rewriter, inst, builder.unary(Op.G_FABS, builder.binary(Op.G_FADD, exactHigh, builder.bitcast(type, low))));
};

/** x86's signed conversion gives only the top bit for 2^31 and above. The other bits then come from the value less 2^31. */
export const toUnsignedDwords: Hook = (rewriter, inst) => {
  if (rewriter.isStrict) return Action.Lower;
  const { fn, builder } = rewriter;
  const source = fn.reg(inst, 1);
  const convert = (value: Reg): Reg => builder.cast(Op.G_FPTOSI, rewriter.typeAt(inst, 0), value);
  const small = convert(source);
  const large = convert(builder.binary(Op.G_FSUB, source, powerOfTwo(rewriter, fn.type(source), 31)));
  return replaced(rewriter, inst, builder.binary(Op.G_OR, small, builder.binary(Op.G_AND, large, rewriter.shift(Op.G_ASHR, small, 31))));
};
