/** The arithmetic that patterns express badly: fields of bits, long products, and products with constants. */

import { extendInLoad, findPartner } from '../../../codegen/select/operands.ts';
import type { Selector } from '../../../codegen/select/selector.ts';
import type { Reg } from '../../../mc/registers.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, NO_INST, smallImm, smallImmValue } from '../../../mir/operands.ts';
import { Type } from '../../../mir/types.ts';
import { bitCount, isPowerOfTwo, log2, lowestBit } from '../../../support/math.ts';
import { Arm } from '../generated/instructions.ts';
import { isModifiedImmediate, Shift, shiftBy } from '../mc/immediates.ts';
import { always } from '../moves.ts';

function emitField({ builder }: Selector, opcode: Arm, result: Reg, source: Reg, lowest: number, width: number): void {
  builder.start(opcode, 1).add(result).add(source);
  always(builder.add(smallImm(lowest)).add(smallImm(width)));
}

/** The amount of the right shift that only the root reads `value` from, if that leaves `width` of the old bits; else 0. */
function fieldStart({ fn }: Selector, value: Reg, width: number): number {
  const inst = fn.definition(value);
  if ((fn.opcode(inst) !== Op.G_LSHR && fn.opcode(inst) !== Op.G_ASHR) || fn.useCount(value) !== 1) return 0;
  const amount = fn.constantValue(fn.reg(inst, 2));
  return amount > 0 && amount + width <= 32 ? amount : 0;
}

/** Takes a `G_AND` that keeps or clears one run of bits, where an immediate does no better. */
export function selectMask(selector: Selector, inst: Inst): boolean {
  const { fn } = selector;
  const source = fn.reg(inst, 1);
  const mask = fn.constantValue(fn.reg(inst, 2));
  if (!mask || mask === -1) return false;
  const isImmediate = isModifiedImmediate(mask) || isModifiedImmediate(~mask) || mask === 0xffff;
  if ((mask & (mask + 1)) === 0) {
    const width = bitCount(mask);
    const lowest = fieldStart(selector, source, width);
    if (lowest === 0 && isImmediate) return false;
    emitField(selector, Arm.UBFX, fn.reg(inst, 0), lowest === 0 ? source : fn.reg(fn.definition(source), 1), lowest, width);
    return true;
  }
  const cleared = ~mask >>> lowestBit(~mask);
  if (isImmediate || (cleared & (cleared + 1)) !== 0) return false;
  emitField(selector, Arm.BFC, fn.reg(inst, 0), source, lowestBit(~mask), bitCount(cleared));
  return true;
}

/** Takes a `G_SEXT_INREG`, unless a pattern has an instruction for its width. */
export function selectSignedField(selector: Selector, inst: Inst): boolean {
  const { fn } = selector;
  const source = fn.reg(inst, 1);
  const width = smallImmValue(fn.operand(inst, 2));
  if (extendInLoad(fn, fn.reg(inst, 0), source, width)) return true;
  const lowest = fieldStart(selector, source, width);
  if (lowest === 0 && (width === 8 || width === 16)) return false;
  emitField(selector, Arm.SBFX, fn.reg(inst, 0), lowest === 0 ? source : fn.reg(fn.definition(source), 1), lowest, width);
  return true;
}

/** Takes a product with a power of two, or with one more or less than that. */
export function selectShiftedProduct({ fn, builder }: Selector, inst: Inst): boolean {
  const result = fn.reg(inst, 0);
  const source = fn.reg(inst, 1);
  const factor = fn.constantValue(fn.reg(inst, 2));
  if (!(factor > 1)) return false;
  if (isPowerOfTwo(factor)) always(builder.emit(Arm.LSLi, result, source, smallImm(log2(factor))));
  else if (isPowerOfTwo(factor - 1) || isPowerOfTwo(factor + 1)) {
    builder.start(isPowerOfTwo(factor - 1) ? Arm.ADDrsi : Arm.RSBrsi, 1).add(result);
    builder.add(source).add(source);
    always(builder.add(smallImm(shiftBy(Shift.LSL, log2(isPowerOfTwo(factor - 1) ? factor : factor + 1)))));
  } else return false;
  return true;
}

/** Selects the high half of a product, and the low half with it if that is computed just before. */
export function selectLongProduct(selector: Selector, inst: Inst, isSigned: boolean): void {
  const { fn, builder } = selector;
  const partner = findPartner(fn, inst, Op.G_MUL);
  if (partner !== NO_INST) builder.before(partner);
  if (partner === NO_INST && isSigned) builder.start(Arm.SMMUL, 1);
  else builder.start(isSigned ? Arm.SMULL : Arm.UMULL, 2).add(partner === NO_INST ? fn.newReg(Type.S32) : fn.reg(partner, 0));
  always(builder.add(fn.reg(inst, 0)).add(fn.reg(inst, 1)).add(fn.reg(inst, 2)));
  if (partner !== NO_INST) selector.erase(partner);
}
