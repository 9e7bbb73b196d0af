/** Selects atomic accesses and fences: single instructions with LSE, and otherwise loops that emission expands. */
import { acquires, type Memory, MemoryFlag, memoryBytes, memoryFlags, memoryOrdering, Ordering, releases } from '../../../mir/memory.ts';
import { AtomicOperation, Op } from '../../../mir/opcodes.ts';
import { type Inst, NO_REG, type Reg, smallImm, smallImmValue } from '../../../mir/operands.ts';
import { log2 } from '../../../support/math.ts';
import { Condition } from '../../common/arm/conditions.ts';
import { Feature } from '../generated/features.ts';
import { A64 } from '../generated/instructions.ts';
import type { Conditions } from './conditions.ts';
import type { Emitter } from './emitter.ts';

const INNER_SHAREABLE = 11;
const INNER_SHAREABLE_LOADS = 9;
// biome-ignore format: a table
/** By operation. `Sub` adds the negated operand, `And` clears the inverted one, and `Nand` has no instruction. */
const UPDATES = [A64.SWPB, A64.LDADDB, A64.LDADDB, A64.LDCLRB, 0, A64.LDSETB, A64.LDEORB, A64.LDSMAXB, A64.LDSMINB, A64.LDUMAXB, A64.LDUMINB];

/** The form of an LSE instruction for the size and ordering of an access. */
function sizedAndOrdered(first: number, access: Memory): number {
  return first + log2(memoryBytes(access)) + 4 * Number(acquires(access)) + 8 * Number(releases(access));
}

/** Takes a load that acquires, or a store that releases. */
export function selectOrderedAccess(emitter: Emitter, inst: Inst, opcode: Op): void {
  const { fn, builder } = emitter;
  const access = fn.memory(inst);
  const value = fn.reg(inst, 0);
  const logBytes = log2(memoryBytes(access));
  const loaded = opcode === Op.G_SEXTLOAD ? fn.newReg(fn.type(value)) : value;
  if (opcode === Op.G_STORE) emitter.start(A64.STLRB + logBytes).add(value);
  else emitter.start(A64.LDARB + logBytes, loaded);
  fn.setMemory(builder.add(fn.reg(inst, 1)).last, access);
  if (loaded !== value) emitter.emit(Op.G_SEXT_INREG, value, loaded, smallImm(8 << logBytes));
}

export function selectAtomicUpdate(emitter: Emitter, inst: Inst): void {
  const { fn, builder } = emitter;
  const access = fn.memory(inst);
  const old = fn.reg(inst, 0);
  const address = fn.reg(inst, 1);
  const operation: AtomicOperation = smallImmValue(fn.operand(inst, 3));
  let value: Reg = fn.reg(inst, 2);
  if (emitter.subtarget.features.has(Feature.LSE) && operation !== AtomicOperation.Nand) {
    if (operation === AtomicOperation.Sub) value = builder.binary(Op.G_SUB, builder.constant(fn.type(value), 0), value);
    if (operation === AtomicOperation.And) value = builder.binaryConstant(Op.G_XOR, value, -1);
    emitter.emit(sizedAndOrdered(UPDATES[operation], access), old, value, address);
  } else {
    const updated = fn.newReg(fn.type(old));
    builder.start(A64.ATOMIC_UPDATE, 2).add(old).add(updated).add(address).add(value).add(smallImm(operation));
  }
  fn.setMemory(builder.last, access);
}

export function selectCompareExchange(emitter: Emitter, conditions: Conditions, inst: Inst): void {
  const { fn, builder } = emitter;
  const access = fn.memory(inst);
  const [old, success, address, expected, value] = [0, 1, 2, 3, 4].map((index) => fn.reg(inst, index));
  const hasLse = emitter.subtarget.features.has(Feature.LSE);
  if (hasLse) emitter.emit(sizedAndOrdered(A64.CASB, access), old, expected, value, address);
  else emitter.emit(A64.ATOMIC_EXCHANGE, old, address, expected, value);
  fn.setMemory(builder.last, access);
  if (fn.useCount(success) === 0) return;
  if (hasLse) emitter.sum(A64.CMPWrr, A64.CMNWrr, NO_REG, old, expected);
  conditions.materialize(success, Condition.EQ);
}

export function selectFence(emitter: Emitter, inst: Inst): void {
  const access = emitter.fn.memory(inst);
  if (memoryFlags(access) & MemoryFlag.SingleThread) emitter.start(A64.COMPILER_FENCE);
  else emitter.start(A64.DMB).add(smallImm(memoryOrdering(access) === Ordering.Acquire ? INNER_SHAREABLE_LOADS : INNER_SHAREABLE));
}
