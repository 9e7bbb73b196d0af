/** Selects branches, calls and returns. */

import { JumpTableKind } from '../../../codegen/emit/output.ts';
import { MemoryFlag } from '../../../mir/memory.ts';
import { type Inst, isVirtual, NO_INST, NO_REG, type Reg, smallImm, smallImmValue } from '../../../mir/operands.ts';
import { sizeInBytes } from '../../../mir/types.ts';
import { Condition } from '../conditions.ts';
import { X86 } from '../generated/instructions.ts';
import { X86Variant } from '../mc/relocations.ts';
import type { Conditions } from './conditions.ts';
import { constantMemory, type Emitter } from './emitter.ts';

const MAX_POPPED_BYTES = 0xffff;

export function selectBranch(emitter: Emitter, conditions: Conditions, inst: Inst): void {
  const { fn } = emitter;
  const condition = conditions.test(fn.reg(inst, 0), inst);
  let target = fn.operand(inst, 1);
  if (condition < Condition.EqualAndOrdered) {
    emitter.emit(X86.JCC, NO_REG, target, smallImm(condition));
    return;
  }
  if (condition === Condition.EqualAndOrdered) {
    const otherwise = fn.instAfter(inst);
    const ifEqual = target;
    target = fn.operand(otherwise, 0);
    fn.setOperand(otherwise, 0, ifEqual);
  }
  emitter.emit(X86.JCC, NO_REG, target, smallImm(Condition.NE));
  emitter.emit(X86.JCC, NO_REG, target, smallImm(Condition.P));
}

export function selectTableJump(emitter: Emitter, inst: Inst): void {
  const { fn, addresses, is64Bit } = emitter;
  const index = fn.reg(inst, 0);
  const table = fn.operand(inst, 1);
  if (emitter.subtarget.emission.jumpTableKind === JumpTableKind.Absolute) {
    const bytes = sizeInBytes(emitter.pointerType);
    addresses.at(NO_REG, 0).plusSymbol(table, X86Variant.PLAIN).plusIndex(index, bytes);
    emitter.start(is64Bit ? X86.JMP64m : X86.JMP32m);
    emitter.addMemory(constantMemory(bytes));
    return;
  }
  const start = emitter.newPointer();
  const distance = emitter.newPointer();
  addresses.atSymbol(table, X86Variant.PLAIN);
  emitter.lea(start);
  addresses.at(start, 0).plusIndex(index, 4);
  emitter.start(is64Bit ? X86.MOVSX64rm32 : X86.MOV32rm, distance);
  emitter.addMemory(constantMemory(4));
  const target = emitter.builder.binary(is64Bit ? X86.ADD64rr : X86.ADD32rr, distance, start);
  emitter.emit(is64Bit ? X86.JMP64r : X86.JMP32r, NO_REG, target);
}

export function selectCall(emitter: Emitter, inst: Inst, isTail: boolean): void {
  const { fn, addresses, is64Bit } = emitter;
  const callee = fn.operand(inst, 0);
  const inMemory = isTail ? (is64Bit ? X86.TAILJMPm64 : X86.TAILJMPm) : is64Bit ? X86.CALL64m : X86.CALL32m;
  if (isVirtual(callee)) {
    // A tail call's epilogue may restore the registers of the address.
    const load = isTail ? NO_INST : emitter.foldableLoad(callee as Reg);
    if (load === NO_INST) fn.setOpcode(inst, isTail ? (is64Bit ? X86.TAILJMPr64 : X86.TAILJMPr) : is64Bit ? X86.CALL64r : X86.CALL32r);
    else {
      emitter.start(inMemory);
      emitter.addAccess(load);
      addCallOperands(emitter, inst);
    }
    return;
  }
  const { dsoLocal, nonLazyBind } = fn.symbolOf(callee);
  if (!dsoLocal && fn.pool.addressOffset(callee) !== 0) throw fn.error('cannot call at an offset from a symbol of another module', inst);
  const needsGot = addresses.needsGot(callee);
  if (needsGot && isTail && !is64Bit) {
    const target = emitter.newPointer();
    addresses.atGotEntry(callee);
    emitter.loadPointer(target, MemoryFlag.Invariant);
    emitter.start(X86.TAILJMPr).add(target);
    addCallOperands(emitter, inst);
  } else if (needsGot && nonLazyBind) {
    addresses.atGotEntry(callee);
    emitter.start(inMemory);
    emitter.addMemory(constantMemory(sizeInBytes(emitter.pointerType)));
    addCallOperands(emitter, inst);
  } else {
    fn.setOpcode(inst, isTail ? (is64Bit ? X86.TAILJMPd64 : X86.TAILJMPd) : is64Bit ? X86.CALL64pcrel32 : X86.CALLpcrel32);
    if (needsGot) fn.setOperand(inst, 0, fn.pool.readdress(callee, 0, X86Variant.PLT));
    if (needsGot && !is64Bit) addresses.got.passTo(inst);
  }
}

function addCallOperands({ fn, builder }: Emitter, call: Inst): void {
  for (let i = 1; i < fn.operandCount(call); i++) builder.add(fn.operand(call, i));
  fn.setFlags(builder.last, fn.flags(call));
}

export function selectReturn({ fn, is64Bit }: Emitter, inst: Inst): void {
  const bytes = smallImmValue(fn.operand(inst, 0));
  if (bytes > MAX_POPPED_BYTES) throw fn.error(`a function cannot remove more than ${MAX_POPPED_BYTES} bytes of arguments`, inst);
  fn.setOpcode(inst, bytes === 0 ? (is64Bit ? X86.RET64 : X86.RET32) : is64Bit ? X86.RETI64 : X86.RETI32);
}
