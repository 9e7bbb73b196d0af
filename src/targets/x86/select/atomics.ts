/** Selects atomic updates and fences. Locked instructions order everything, and only a store needs more than x86 gives anyway. */

import { MemoryFlag, memoryBytes, memoryFlags, memoryOrdering, Ordering } from '../../../mir/memory.ts';
import { AtomicOperation } from '../../../mir/opcodes.ts';
import { type Inst, type Reg, smallImmValue } from '../../../mir/operands.ts';
import { intType, isScalarInt, type Type } from '../../../mir/types.ts';
import { Condition } from '../conditions.ts';
import { X86 } from '../generated/instructions.ts';
import type { Conditions } from './conditions.ts';
import { accumulator, type ByWidth, type Emitter, fitsImmediate, forType } from './emitter.ts';

const EXCHANGE: ByWidth<X86> = [X86.XCHG8rm, X86.XCHG16rm, X86.XCHG32rm, X86.XCHG64rm];
const EXCHANGE_AND_ADD: ByWidth<X86> = [X86.LXADD8, X86.LXADD16, X86.LXADD32, X86.LXADD64];
const COMPARE_AND_EXCHANGE: ByWidth<X86> = [X86.LCMPXCHG8, X86.LCMPXCHG16, X86.LCMPXCHG32, X86.LCMPXCHG64];
const ADD: ByWidth<X86> = [X86.LOCK_ADD8mr, X86.LOCK_ADD16mr, X86.LOCK_ADD32mr, X86.LOCK_ADD64mr];
const ADD_IMMEDIATE: ByWidth<X86> = [X86.LOCK_ADD8mi, X86.LOCK_ADD16mi, X86.LOCK_ADD32mi, X86.LOCK_ADD64mi32];

function accessedType({ fn }: Emitter, inst: Inst): Type {
  return intType(memoryBytes(fn.memory(inst)) * 8);
}

function exchange(emitter: Emitter, forms: ByWidth<X86>, access: Inst, old: Reg, value: Reg): void {
  emitter.emit(forType(forms, accessedType(emitter, access)), old, value);
  emitter.addAccess(access);
}

/** Takes a sequentially consistent store of an integer. */
export function selectOrderedStore(emitter: Emitter, inst: Inst): boolean {
  const { fn } = emitter;
  const value = fn.reg(inst, 0);
  if (memoryOrdering(fn.memory(inst)) !== Ordering.SequentiallyConsistent || !isScalarInt(fn.type(value))) return false;
  exchange(emitter, EXCHANGE, inst, fn.newReg(fn.type(value)), value);
  return true;
}

export function selectAtomicUpdate(emitter: Emitter, inst: Inst): boolean {
  const { fn } = emitter;
  const old = fn.reg(inst, 0);
  const value = fn.reg(inst, 2);
  const operation: AtomicOperation = smallImmValue(fn.operand(inst, 3));
  if (operation === AtomicOperation.Xchg) exchange(emitter, EXCHANGE, inst, old, value);
  else if (operation !== AtomicOperation.Add) return false;
  else if (fn.useCount(old) > 0) exchange(emitter, EXCHANGE_AND_ADD, inst, old, value);
  else {
    const constant = fn.constantValue(value);
    emitter.start(forType(fitsImmediate(constant) ? ADD_IMMEDIATE : ADD, accessedType(emitter, inst)));
    emitter.addAccess(inst).add(fitsImmediate(constant) ? fn.pool.imm(constant) : value);
  }
  return true;
}

export function selectCompareExchange(emitter: Emitter, conditions: Conditions, inst: Inst): void {
  const { fn, builder } = emitter;
  const old = fn.reg(inst, 0);
  const success = fn.reg(inst, 1);
  builder.copy(accumulator(fn.type(old)), fn.reg(inst, 3));
  emitter.addresses.matchAccess(inst, fn.reg(inst, 2));
  emitter.start(forType(COMPARE_AND_EXCHANGE, accessedType(emitter, inst)));
  emitter.addMemory(fn.memory(inst)).add(fn.reg(inst, 4));
  builder.copy(old, accumulator(fn.type(old)));
  if (fn.useCount(success) > 0) conditions.materialize(success, Condition.E);
}

export function selectFence(emitter: Emitter, inst: Inst): void {
  const access = emitter.fn.memory(inst);
  const amongThreads = !(memoryFlags(access) & MemoryFlag.SingleThread);
  if (amongThreads && memoryOrdering(access) === Ordering.SequentiallyConsistent) emitter.start(X86.MFENCE);
}
