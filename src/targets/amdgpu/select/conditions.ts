/**
 * Conditions. A boolean is a mask whose bits mean something only for the lanes that were active where it was made.
 * A scalar branch or selection needs SCC, so it repeats a scalar comparison, or else tests the mask against EXEC.
 */
import { Op, Predicate } from '../../../mir/opcodes.ts';
import { type Inst, NO_INST, type Reg, smallImm, smallImmValue } from '../../../mir/operands.ts';
import { sizeInBits, Type } from '../../../mir/types.ts';
import { emit } from '../build.ts';
import { Amdgpu } from '../generated/instructions.ts';
import { EXEC } from '../registers.ts';
import type { Emitter } from './emitter.ts';

/** From `Predicate.EQ` on. */
// biome-ignore format: a row for each group
const SCALAR_COMPARISONS = [
  Amdgpu.S_CMP_EQ_U32, Amdgpu.S_CMP_LG_U32,
  Amdgpu.S_CMP_GT_U32, Amdgpu.S_CMP_GE_U32, Amdgpu.S_CMP_LT_U32, Amdgpu.S_CMP_LE_U32,
  Amdgpu.S_CMP_GT_I32, Amdgpu.S_CMP_GE_I32, Amdgpu.S_CMP_LT_I32, Amdgpu.S_CMP_LE_I32,
];

/** Sets SCC by `compare`, if the scalar unit can. */
function compareScalars(emitter: Emitter, compare: Inst): boolean {
  const { fn } = emitter;
  const predicate: Predicate = smallImmValue(fn.operand(compare, 1));
  const a = fn.reg(compare, 2);
  const b = fn.reg(compare, 3);
  const isWide = fn.type(a) === Type.S64;
  if (emitter.inLanes(a) || emitter.inLanes(b) || (isWide && predicate > Predicate.NE)) return false;
  const wide = predicate === Predicate.EQ ? Amdgpu.S_CMP_EQ_U64 : Amdgpu.S_CMP_LG_U64;
  emit(emitter.builder, isWide ? wide : SCALAR_COMPARISONS[predicate - Predicate.EQ], a, b);
  return true;
}

/** `condition` is uniform. */
function setScc(emitter: Emitter, condition: Reg): void {
  const compare = emitter.defining(condition, Op.G_ICMP);
  if (compare === NO_INST || !compareScalars(emitter, compare))
    emitter.emit(Amdgpu.S_AND_B64, emitter.newReg(Type.S1, false), EXEC, condition);
}

/** With a small constant, the vector unit makes the mask in one instruction. */
export function selectScalarComparison(emitter: Emitter, inst: Inst): boolean {
  const { fn } = emitter;
  const constant = fn.constantValue(fn.reg(inst, 3));
  if ((constant >= -16 && constant <= 64) || !compareScalars(emitter, inst)) return false;
  emitter.emit(Amdgpu.S_CSELECT_B64, fn.reg(inst, 0), smallImm(-1), smallImm(0));
  return true;
}

export function selectUniformBranch(emitter: Emitter, inst: Inst): void {
  const { fn } = emitter;
  setScc(emitter, fn.reg(inst, 0));
  emit(emitter.builder, Amdgpu.S_CBRANCH_SCC1, fn.operand(inst, 1));
}

export function selectChoice(emitter: Emitter, inst: Inst): void {
  const { fn } = emitter;
  const result = fn.reg(inst, 0);
  const condition = fn.reg(inst, 1);
  const a = fn.reg(inst, 2);
  const b = fn.reg(inst, 3);
  const isWide = sizeInBits(fn.type(result)) > 32;
  if (!emitter.inLanes(result)) {
    const first = emitter.ahead(a);
    const second = emitter.ahead(b);
    setScc(emitter, condition);
    emitter.emit(isWide ? Amdgpu.S_CSELECT_B64 : Amdgpu.S_CSELECT_B32, result, first, second);
  } else if (!isWide) emitter.emit(Amdgpu.V_CNDMASK_B32_e64, result, b, a, condition);
  else {
    const choose = (index: number): Reg =>
      emitter.emit(Amdgpu.V_CNDMASK_B32_e64, emitter.newReg(Type.S32, true), emitter.half(b, index), emitter.half(a, index), condition);
    emitter.join(result, choose(0), choose(1));
  }
}
