/**
 * C computes in `int`, so a vectorised loop widens its lanes, computes, and truncates. Some of those sequences are one operation on
 * the narrow lanes. They are found here, since the legalizer will have split the wide vectors by the time it meets the truncation.
 */
import type { Builder } from '../../mir/builder.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { NO_REG, type Reg } from '../../mir/operands.ts';
import { elementBits, laneCount, type Type } from '../../mir/types.ts';
import { splatConstant } from '../select/constants.ts';

/** The truncation of the vector `wide` to `type`, computed on narrow lanes; or `NO_REG`. */
export function computeNarrow(builder: Builder, type: Type, wide: Reg): Reg {
  const { fn } = builder;
  const opcode = fn.definingOpcode(wide);
  const bits = elementBits(type);
  if ((opcode !== Op.G_LSHR && opcode !== Op.G_ASHR) || bits > 32 || elementBits(fn.type(wide)) < 2 * bits) return NO_REG;
  const [shifted, amount] = sources(fn, wide);
  if ((bits === 8 || bits === 16) && splatConstant(fn, amount) === 1) return average(builder, type, shifted);
  // Two products of 32 bits are one instruction as they are.
  const gains = bits === 16 || (bits === 32 && laneCount(type) >= 4);
  return gains && splatConstant(fn, amount) === bits ? highProduct(builder, type, shifted) : NO_REG;
}

function sources(fn: MachineFunction, value: Reg): Reg[] {
  return [fn.reg(fn.definition(value), 1), fn.reg(fn.definition(value), 2)];
}

/** The value of `type` that `extension` would turn into `wide`, or `NO_REG`. */
function unextended(builder: Builder, extension: Op, type: Type, wide: Reg): Reg {
  const { fn } = builder;
  if (fn.definingOpcode(wide) === extension) {
    const narrow = fn.reg(fn.definition(wide), 1);
    return fn.type(narrow) === type ? narrow : NO_REG;
  }
  const constant = splatConstant(fn, wide);
  const count = 2 ** elementBits(type);
  const least = extension === Op.G_SEXT ? -count / 2 : 0;
  return constant >= least && constant < least + count ? builder.constant(type, constant) : NO_REG;
}

/** `sum` must be of two unsigned values and 1, in any order. */
function average(builder: Builder, type: Type, sum: Reg): Reg {
  const { fn } = builder;
  const addends = (value: Reg): Reg[] => (fn.definingOpcode(value) === Op.G_ADD ? sources(fn, value) : [value]);
  const terms = addends(sum).flatMap(addends);
  const others = terms.filter((term) => splatConstant(fn, term) !== 1);
  if (terms.length !== 3 || others.length !== 2) return NO_REG;
  const [a, b] = others.map((term) => unextended(builder, Op.G_ZEXT, type, term));
  return a && b ? builder.binary(Op.G_UAVGCEIL, a, b) : NO_REG;
}

function highProduct(builder: Builder, type: Type, product: Reg): Reg {
  const { fn } = builder;
  if (fn.definingOpcode(product) !== Op.G_MUL) return NO_REG;
  const factors = sources(fn, product);
  const isSigned = fn.definingOpcode(factors[0]) === Op.G_SEXT;
  const [a, b] = factors.map((factor) => unextended(builder, isSigned ? Op.G_SEXT : Op.G_ZEXT, type, factor));
  return a && b ? builder.binary(isSigned ? Op.G_SMULH : Op.G_UMULH, a, b) : NO_REG;
}
