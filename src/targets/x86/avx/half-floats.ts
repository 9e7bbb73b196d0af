/** F16C's conversions between `half` and `float`, which work on the low words of an XMM register. */
import { lanesOf } from '../../../codegen/calls/parts.ts';
import { type Hook, type LegalityRules, replaced } from '../../../codegen/legalize/rules.ts';
import type { Builder } from '../../../mir/builder.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Reg, smallImm } from '../../../mir/operands.ts';
import { Type } from '../../../mir/types.ts';
import { X86 } from '../generated/instructions.ts';

const CURRENT_ROUNDING = 4;

export function addHalfFloatRules(rules: LegalityRules): void {
  rules.set(extendHalf, [Op.G_FPEXT], [Type.F32], [Type.F16]);
  rules.set(truncateToHalf, [Op.G_FPTRUNC], [Type.F16], [Type.F32]);
}

/** The other lanes are zero, so that converting them raises no exception. */
function inLowLane(builder: Builder, type: Type, bits: Reg): Reg {
  return builder.cast(X86.MOVDI2PDIrr, type, builder.resize(Op.G_ZEXT, Type.S32, bits));
}

const extendHalf: Hook = (rewriter, inst) => {
  const { fn, builder } = rewriter;
  const words = inLowLane(builder, Type.V8S16, builder.bitcast(Type.S16, fn.reg(inst, 1)));
  return replaced(rewriter, inst, lanesOf(builder, builder.cast(X86.VCVTPH2PSrr, Type.V4F32, words))[0]);
};

const truncateToHalf: Hook = (rewriter, inst) => {
  const { fn, builder } = rewriter;
  const words = builder.cast(X86.VCVTPS2PHrri, Type.V8S16, inLowLane(builder, Type.V4F32, builder.bitcast(Type.S32, fn.reg(inst, 1))));
  builder.add(smallImm(CURRENT_ROUNDING));
  return replaced(rewriter, inst, builder.bitcast(Type.F16, lanesOf(builder, words)[0]));
};
