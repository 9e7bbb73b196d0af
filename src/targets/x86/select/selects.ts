/** Selects `G_SELECT`: a conditional move for integers; for floats a minimum, a mask, or a branch around a move. */

import { sameValue } from '../../../codegen/select/constants.ts';
import { inversePredicate, Op, Predicate, swappedPredicate } from '../../../mir/opcodes.ts';
import { type Inst, type Reg, smallImm, smallImmValue } from '../../../mir/operands.ts';
import { isScalarInt, Type } from '../../../mir/types.ts';
import { Condition } from '../conditions.ts';
import { Feature } from '../generated/features.ts';
import { X86 } from '../generated/instructions.ts';
import type { Conditions } from './conditions.ts';
import type { Emitter } from './emitter.ts';

/** The predicates of `cmpss`, by its immediate. */
const MASK_PREDICATES = [
  Predicate.OEQ,
  Predicate.OLT,
  Predicate.OLE,
  Predicate.UNO,
  Predicate.UNE,
  Predicate.FUGE,
  Predicate.FUGT,
  Predicate.ORD,
];

export function selectChoice(emitter: Emitter, conditions: Conditions, inst: Inst): void {
  const { fn, selector } = emitter;
  const result = fn.reg(inst, 0);
  const type = fn.type(result);
  if ((type === Type.F32 || type === Type.F64) && selectByFloatComparison(emitter, inst)) return;
  // Constants come before the comparison, where clearing a register may change the flags.
  const ifTrue = selector.inRegister(fn.reg(inst, 2));
  const ifFalse = selector.inRegister(fn.reg(inst, 3));
  const condition = conditions.test(fn.reg(inst, 1), inst);
  conditions.serveNextUser();
  const opcode = !isScalarInt(type) ? X86.CMOV_XMM : type === Type.S64 ? X86.CMOV64rr : X86.CMOV32rr;
  if (condition >= Condition.EqualAndOrdered) {
    const ifEqual = condition === Condition.EqualAndOrdered ? ifTrue : ifFalse;
    const otherwise = condition === Condition.EqualAndOrdered ? ifFalse : ifTrue;
    const ifOrdered = fn.newReg(type);
    move(emitter, opcode, ifOrdered, ifEqual, otherwise, Condition.NE);
    move(emitter, opcode, result, ifOrdered, otherwise, Condition.P);
  } else if (prefersToOverwrite(emitter, ifTrue, ifFalse)) move(emitter, opcode, result, ifTrue, ifFalse, condition ^ 1);
  else move(emitter, opcode, result, ifFalse, ifTrue, condition);
}

function move(emitter: Emitter, opcode: X86, result: Reg, old: Reg, replacement: Reg, condition: Condition): void {
  emitter.start(opcode, result).add(old).add(replacement).add(smallImm(condition));
}

/** The result takes over one source's register, which costs no copy if that source has no other use. */
function prefersToOverwrite({ fn }: Emitter, a: Reg, b: Reg): boolean {
  return fn.useCount(a) <= 1 && fn.useCount(b) > 1;
}

function selectByFloatComparison(emitter: Emitter, inst: Inst): boolean {
  const { fn, builder } = emitter;
  const result = fn.reg(inst, 0);
  const comparison = fn.definition(fn.reg(inst, 1));
  if (fn.opcode(comparison) !== Op.G_FCMP || fn.type(fn.reg(comparison, 2)) !== fn.type(result)) return false;
  const isDouble = fn.type(result) === Type.F64;
  let predicate: Predicate = smallImmValue(fn.operand(comparison, 1));
  let a = fn.reg(comparison, 2);
  let b = fn.reg(comparison, 3);
  let ifTrue = fn.reg(inst, 2);
  let ifFalse = fn.reg(inst, 3);
  if (predicate === Predicate.FUGE || predicate === Predicate.FULE)
    [predicate, ifTrue, ifFalse] = [inversePredicate(predicate), ifFalse, ifTrue];
  if (!MASK_PREDICATES.includes(predicate)) [predicate, a, b] = [swappedPredicate(predicate), b, a];
  if (predicate === Predicate.OLT && sameValue(fn, a, ifTrue) && sameValue(fn, b, ifFalse)) {
    emitter.emit(isDouble ? X86.MINSDrr : X86.MINSSrr, result, a, b);
    return true;
  }
  if (predicate === Predicate.OLT && sameValue(fn, b, ifTrue) && sameValue(fn, a, ifFalse)) {
    emitter.emit(isDouble ? X86.MAXSDrr : X86.MAXSSrr, result, b, a);
    return true;
  }
  if (!MASK_PREDICATES.includes(predicate)) return false;
  const mask = builder.binary(isDouble ? X86.CMPSDrri : X86.CMPSSrri, a, b);
  builder.add(smallImm(MASK_PREDICATES.indexOf(predicate)));
  if (emitter.subtarget.features.has(Feature.AVX)) {
    emitter.start(X86.VBLENDVPSrrr, result).add(ifFalse).add(ifTrue).add(mask);
    return true;
  }
  const kept = builder.binary(X86.ANDPSrr, ifTrue, mask);
  const others = builder.binary(X86.ANDNPSrr, mask, ifFalse);
  emitter.emit(X86.ORPSrr, result, others, kept);
  return true;
}
