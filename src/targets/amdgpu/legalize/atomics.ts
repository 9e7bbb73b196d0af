/** Atomic operations that are not one instruction: on less than a word, on private memory, and some on floating-point numbers. */
import { exchangeLoop } from '../../../codegen/legalize/atomics.ts';
import { buildEither, buildLoop } from '../../../codegen/legalize/control.ts';
import type { Rewriter } from '../../../codegen/legalize/rewriter.ts';
import { Action, type Hook, replaced } from '../../../codegen/legalize/rules.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { addressSpace, MemoryFlag, memory, memoryBytes, memoryFlags, memoryOrdering, Ordering } from '../../../mir/memory.ts';
import { InstFlag, Op, Predicate } from '../../../mir/opcodes.ts';
import type { Inst, Reg } from '../../../mir/operands.ts';
import { intType, isFloat, Type } from '../../../mir/types.ts';
import { times } from '../../../support/arrays.ts';
import { addressIndex, isInWindow, Space, spaceOf } from '../spaces.ts';

export const readModifyWrite: Hook = (rw, inst) => {
  const { fn, builder } = rw;
  const access = fn.memory(inst);
  const space = spaceOf(fn, inst);
  if (memoryBytes(access) < 4) {
    const value = builder.cast(Op.G_TRUNC, intType(8 * memoryBytes(access)), fn.reg(inst, 2));
    fn.setOperand(inst, 2, value);
    return replaced(rw, inst, builder.cast(Op.G_ANYEXT, Type.S32, exchangeLoop(rw, inst)));
  }
  // The host's memory need not support floating-point atomics.
  const reachesHost = space !== Space.Local && !(memoryFlags(access) & (MemoryFlag.Device | MemoryFlag.Group | MemoryFlag.SingleThread));
  if (space === Space.Private || (isFloat(rw.typeAt(inst, 0)) && reachesHost)) return Action.Lower;
  return mayBeDropped(fn, inst) ? replaced(rw, inst, apartFromPrivate(rw, inst)) : Action.Legal;
};

export const compareAndExchange: Hook = (rw, inst) => {
  const { fn, builder } = rw;
  const access = fn.memory(inst);
  const [address, expected, value] = [2, 3, 4].map((index) => fn.reg(inst, index));
  let old: Reg;
  if (spaceOf(fn, inst) === Space.Private) {
    const plain = memory(memoryBytes(access), memoryBytes(access), memoryFlags(access), Ordering.NotAtomic, Space.Private);
    old = builder.load(fn.type(value), address, plain, memoryBytes(access) < 4 ? Op.G_ZEXTLOAD : Op.G_LOAD);
    builder.store(builder.select(builder.compare(Predicate.EQ, old, expected), value, old), address, plain);
  } else if (memoryBytes(access) < 4) old = exchangeWithinWord(rw, inst, address, expected, value);
  else if (mayBeDropped(fn, inst)) old = apartFromPrivate(rw, inst);
  else return Action.Legal;
  rw.replace(fn.reg(inst, 1), builder.compare(Predicate.EQ, old, expected));
  return replaced(rw, inst, old);
};

/** The hardware does not carry out a 64-bit atomic operation whose flat address is of private memory. */
function mayBeDropped(fn: MachineFunction, inst: Inst): boolean {
  return spaceOf(fn, inst) === Space.Flat && memoryBytes(fn.memory(inst)) === 8 && !(fn.flags(inst) & InstFlag.NotPrivate);
}

/** Repeats `inst` once for the lanes that address private memory and once for the others. Gives the old value. */
function apartFromPrivate(rw: Rewriter, inst: Inst): Reg {
  const { fn, builder } = rw;
  const access = fn.memory(inst);
  const index = addressIndex(fn.opcode(inst));
  const address = fn.reg(inst, index);
  const repeat = (space: Space): Reg => {
    const place = space === Space.Flat ? address : builder.cast(Op.G_TRUNC, Type.S32, address);
    const results = times(index, (result) => fn.newReg(rw.typeAt(inst, result)));
    builder.start(fn.opcode(inst), index);
    for (const operand of [...results, place]) builder.add(operand);
    for (let source = index + 1; source < fn.operandCount(inst); source++) builder.add(fn.operand(inst, source));
    fn.setMemory(builder.last, memory(8, 8, memoryFlags(access), memoryOrdering(access), space));
    if (space === Space.Flat) fn.setFlags(builder.last, InstFlag.NotPrivate);
    return results[0];
  };
  const isPrivate = isInWindow(builder, address, Space.Private);
  return buildEither(
    rw,
    inst,
    isPrivate,
    0.01,
    () => repeat(Space.Private),
    () => repeat(Space.Flat),
  );
}

/** Tries again while it is only the rest of the word that differs. `expected` is zero-extended, and so is the answer. */
function exchangeWithinWord(rw: Rewriter, inst: Inst, address: Reg, expected: Reg, value: Reg): Reg {
  const { fn, builder } = rw;
  const narrow = fn.memory(inst);
  const lowBits = 2 ** (8 * memoryBytes(narrow)) - 1;
  const word = builder.binaryConstant(Op.G_AND, address, -4);
  const shift = rw.shift(Op.G_SHL, builder.binaryConstant(Op.G_AND, builder.resize(Op.G_ZEXT, Type.S32, address), 3), 3);
  const [wanted, placed, ours] = [expected, builder.binaryConstant(Op.G_AND, value, lowBits), builder.constant(Type.S32, lowBits)].map(
    (bits) => builder.binary(Op.G_SHL, bits, shift),
  );
  const guess = builder.load(Type.S32, word, memory(4, 4, memoryFlags(narrow), Ordering.NotAtomic, addressSpace(narrow)));
  const [last] = buildLoop(rw, inst, [guess], 0.1, ([before]) => {
    const rest = builder.binary(Op.G_AND, before, rw.not(ours));
    const [from, to] = [wanted, placed].map((bits) => builder.binary(Op.G_OR, rest, bits));
    const [found, success] = rw.withFlag(Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS, Type.S32, word, from, to);
    fn.setMemory(builder.last, memory(4, 4, memoryFlags(narrow), memoryOrdering(narrow), addressSpace(narrow)));
    const isAsExpected = builder.compare(Predicate.EQ, builder.binary(Op.G_AND, found, ours), wanted);
    return { next: [found], again: builder.binary(Op.G_AND, rw.not(success), isAsExpected) };
  });
  return builder.binaryConstant(Op.G_AND, builder.binary(Op.G_LSHR, last, shift), lowBits);
}
