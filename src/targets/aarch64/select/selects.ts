/** Selects `G_SELECT` of scalars. A conditional select can increment, invert or negate its second source. */
import { Op, Predicate } from '../../../mir/opcodes.ts';
import { type Inst, NO_INST, NO_REG, type Reg, smallImm, smallImmValue } from '../../../mir/operands.ts';
import { isFloat, Type } from '../../../mir/types.ts';
import type { Condition } from '../../common/arm/conditions.ts';
import { A64 } from '../generated/instructions.ts';
import { Shift } from '../mc/operands.ts';
import { generalView, XZR } from '../registers.ts';
import type { Conditions } from './conditions.ts';
import type { Emitter } from './emitter.ts';

export function selectChoice(emitter: Emitter, conditions: Conditions, inst: Inst): void {
  const { fn } = emitter;
  const result = fn.reg(inst, 0);
  const a = fn.reg(inst, 2);
  const b = fn.reg(inst, 3);
  if (maskBySign(emitter, result, fn.reg(inst, 1), a, b)) return;
  const condition = conditions.test(fn.reg(inst, 1), inst);
  if (isFloat(fn.type(result))) choose(emitter, fn.type(result) === Type.F64 ? A64.FCSELDrrr : A64.FCSELSrrr, result, a, b, condition);
  else if (!chooseModified(emitter, result, a, b, condition) && !chooseModified(emitter, result, b, a, condition ^ 1)) {
    choose(emitter, A64.CSELWr + Number(emitter.is64(result)), result, emitter.orZero(a), emitter.orZero(b), condition);
  }
}

/** `x < 0 ? a : 0` is `a` masked with copies of the sign of `x`. */
function maskBySign(emitter: Emitter, result: Reg, boolean: Reg, a: Reg, b: Reg): boolean {
  const { fn } = emitter;
  const comparison = fn.definition(boolean);
  if (fn.constantValue(b) !== 0 || fn.opcode(comparison) !== Op.G_ICMP) return false;
  const x = fn.reg(comparison, 2);
  const isSign = smallImmValue(fn.operand(comparison, 1)) === Predicate.SLT && fn.constantValue(fn.reg(comparison, 3)) === 0;
  if (!isSign || fn.type(x) !== fn.type(result) || fn.definingOpcode(a) === Op.G_CONSTANT) return false;
  emitter.emit(emitter.is64(x) ? A64.ANDXrs : A64.ANDWrs, result, a, x);
  emitter.builder.add(smallImm(Shift.Arithmetic + (emitter.is64(x) ? 63 : 31)));
  return true;
}

function choose(emitter: Emitter, opcode: number, result: Reg, a: Reg, b: Reg, condition: Condition): void {
  emitter.emit(opcode, result, a, b, smallImm(condition));
}

function chooseModified(emitter: Emitter, result: Reg, a: Reg, b: Reg, condition: Condition): boolean {
  const { fn } = emitter;
  const is64 = emitter.is64(result);
  const first = fn.constantValue(a);
  const second = fn.constantValue(b);
  if (first === 0 && Math.abs(second) === 1) {
    emitter.start(second === 1 ? (is64 ? A64.CSETX : A64.CSETW) : is64 ? A64.CSETMX : A64.CSETMW, result).add(smallImm(condition ^ 1));
    return true;
  }
  if (second === 0) return false;
  const negation = emitter.foldable(b, Op.G_SUB);
  let opcode = second === -1 ? A64.CSINVWr : A64.CSINCWr;
  let source = emitter.beforeConstant(b, Op.G_ADD, 1);
  if (Math.abs(second) === 1) source = generalView(XZR, is64);
  else if (second === first + 1 && Math.abs(second) < 2 ** 31) source = a;
  else if (negation !== NO_INST && fn.constantValue(fn.reg(negation, 1)) === 0) {
    opcode = A64.CSNEGWr;
    source = fn.reg(negation, 2);
  } else if (source === NO_REG) {
    opcode = A64.CSINVWr;
    source = emitter.beforeConstant(b, Op.G_XOR, -1);
  }
  if (source !== NO_REG) choose(emitter, opcode + Number(is64), result, emitter.orZero(a), source, condition);
  return source !== NO_REG;
}
