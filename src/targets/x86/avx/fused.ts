/** Selects fused multiply-adds: those that the IR asks for, and a product and a sum that both allow contraction. */
import { InstFlag, isLeaf, Op } from '../../../mir/opcodes.ts';
import { type Inst, NO_INST, type Reg } from '../../../mir/operands.ts';
import { elementType, isVector, sizeInBits, sizeInBytes, Type } from '../../../mir/types.ts';
import { findFold, foldedOpcode } from '../folds.ts';
import { X86 } from '../generated/instructions.ts';
import { constantMemory, type Emitter } from '../select/emitter.ts';
import { longTwin } from './twins.ts';

/** By twice whether the product is negated, plus whether the addend is. Each family lists its forms in the same order. */
const FAMILIES = [X86.VFMADD213PSr, X86.VFMSUB213PSr, X86.VFNMADD213PSr, X86.VFNMSUB213PSr];
const TO_DOUBLE = X86.VFMADD213PDr - X86.VFMADD213PSr;
const TO_SCALAR = X86.VFMADD213SSr - X86.VFMADD213PSr;
/** 213 overwrites a factor, and 231 the addend. */
const TO_231 = X86.VFMADD231PSr - X86.VFMADD213PSr;

export function selectFused(emitter: Emitter, inst: Inst, opcode: Op): boolean {
  const { fn, selector } = emitter;
  const result = fn.reg(inst, 0);
  if (opcode === Op.G_FMA) {
    emitFused(emitter, result, [fn.reg(inst, 1), fn.reg(inst, 2), fn.reg(inst, 3)], 0);
    return true;
  }
  if (opcode > Op.G_FSUB || !(fn.flags(inst) & InstFlag.Contract) || fn.type(result) === Type.F80) return false;
  for (const index of [1, 2]) {
    const product = fn.definition(fn.reg(inst, index));
    if (fn.opcode(product) !== Op.G_FMUL || !(fn.flags(product) & InstFlag.Contract) || !selector.canFold(product)) continue;
    emitFused(emitter, result, [fn.reg(product, 1), fn.reg(product, 2), fn.reg(inst, 3 - index)], opcode === Op.G_FSUB ? index : 0);
    return true;
  }
  return false;
}

/** `sources` are the factors and the addend. `negations` indexes `FAMILIES`. */
function emitFused(emitter: Emitter, result: Reg, sources: readonly Reg[], negations: number): void {
  const { fn, addresses } = emitter;
  const type = fn.type(result);
  let family = negations;
  const plain = sources.map((source, index) => {
    if (fn.definingOpcode(source) !== Op.G_FNEG) return source;
    family ^= index < 2 ? 2 : 1;
    return fn.reg(fn.definition(source), 1);
  });
  // A negation that has other users still needs its source in a register.
  const loadOf = (value: Reg): Inst => (sources.includes(value) ? emitter.foldableLoad(value) : NO_INST);
  const isInMemory = (value: Reg): boolean => loadOf(value) !== NO_INST || isLeaf(fn.definingOpcode(value));
  const isSpare = (value: Reg): boolean => fn.useCount(value) === 1 && !isInMemory(value);

  const [first, second, addend] = plain;
  const [a, b] = isInMemory(first) || (isSpare(second) && !isSpare(first)) ? [second, first] : [first, second];
  const overwritesAddend = isSpare(addend) || (!isInMemory(addend) && !isSpare(a));
  const [old, other, last] = overwritesAddend ? [addend, a, b] : [a, b, addend];
  let opcode = FAMILIES[family] + (overwritesAddend ? TO_231 : 0) + (elementType(type) === Type.F64 ? TO_DOUBLE : 0);
  opcode = !isVector(type) ? opcode + TO_SCALAR : sizeInBits(type) === 256 ? longTwin(opcode) : opcode;

  const load = loadOf(last);
  const isPooled = addresses.matchPooled(last);
  if (load !== NO_INST || isPooled) opcode = foldedOpcode(findFold(opcode, 3, emitter.subtarget.folds));
  const builder = emitter.start(opcode, result).add(old).add(other);
  if (isPooled) emitter.addMemory(constantMemory(sizeInBytes(type)));
  else if (load !== NO_INST) emitter.addAccess(load);
  else builder.add(last);
}
