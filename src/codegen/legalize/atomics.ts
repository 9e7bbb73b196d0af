/** Atomic accesses that are not one instruction: on integers of the same size, as compare-exchange loops, or by libatomic. */
import { addressSpace, memory, memoryAlignment, memoryBytes, memoryFlags, memoryOrdering, Ordering } from '../../mir/memory.ts';
import { AtomicOperation, Op, Predicate } from '../../mir/opcodes.ts';
import { type Inst, type Reg, smallImm } from '../../mir/operands.ts';
import { intType, isScalarInt, sizeInBits, sizeInBytes, Type } from '../../mir/types.ts';
import { buildLoop } from './control.ts';
import { Form } from './layout.ts';
import { High } from './pieces.ts';
import { DONE, type Rewriter } from './rewriter.ts';
import { Action, type Hook, replaced } from './rules.ts';
import { extend, narrowed } from './widen.ts';

/** C's `memory_order` for each `Ordering`. */
const C_ORDERS = [0, 0, 0, 2, 3, 4, 5];

/** The operations that are one generic instruction. */
const SIMPLE: Partial<Record<AtomicOperation, Op>> = {
  [AtomicOperation.Add]: Op.G_ADD,
  [AtomicOperation.Sub]: Op.G_SUB,
  [AtomicOperation.And]: Op.G_AND,
  [AtomicOperation.Or]: Op.G_OR,
  [AtomicOperation.Xor]: Op.G_XOR,
  [AtomicOperation.Max]: Op.G_SMAX,
  [AtomicOperation.Min]: Op.G_SMIN,
  [AtomicOperation.UMax]: Op.G_UMAX,
  [AtomicOperation.UMin]: Op.G_UMIN,
  [AtomicOperation.FAdd]: Op.G_FADD,
  [AtomicOperation.FSub]: Op.G_FSUB,
  [AtomicOperation.FMax]: Op.G_FMAXNUM,
  [AtomicOperation.FMin]: Op.G_FMINNUM,
  [AtomicOperation.FMaximum]: Op.G_FMAXIMUM,
  [AtomicOperation.FMinimum]: Op.G_FMINIMUM,
  [AtomicOperation.USubSat]: Op.G_USUBSAT,
};

/** Undefined for an aligned access to an integer that the target's rules then decide about. */
export function prepareAtomic(rw: Rewriter, inst: Inst): Reg | undefined {
  const { fn, builder, rules } = rw;
  const opcode = fn.opcode(inst);
  const access = fn.memory(inst);
  const type = rw.typeAt(inst, 0);
  const native = 8 * memoryBytes(access) <= rules.maxAtomicBits && memoryAlignment(access) >= memoryBytes(access);
  if (opcode === Op.G_ATOMICRMW) return prepareUpdate(rw, inst, native);
  if (!native) return callLibatomic(rw, inst);
  if (opcode === Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS) return rw.layout(type).form === Form.Widened ? widenExchange(rw, inst) : undefined;
  if (isScalarInt(type)) return undefined;
  const integer = intType(sizeInBits(type));
  if (opcode !== Op.G_STORE) return builder.bitcast(type, builder.load(integer, fn.reg(inst, 1), access));
  builder.store(builder.bitcast(integer, fn.reg(inst, 0)), fn.reg(inst, 1), access);
  return DONE;
}

function widenExchange(rw: Rewriter, inst: Inst): Reg {
  const { fn } = rw;
  const type = rw.typeAt(inst, 0);
  const { piece } = rw.layout(type);
  const expected = extend(rw, fn.reg(inst, 3), piece, High.Zero);
  const [old, success] = rw.withFlag(fn.opcode(inst), piece, fn.reg(inst, 2), expected, extend(rw, fn.reg(inst, 4), piece, High.Any));
  fn.setMemory(rw.builder.last, fn.memory(inst));
  rw.replace(fn.reg(inst, 1), success);
  return narrowed(rw, type, old, High.Any);
}

function prepareUpdate(rw: Rewriter, inst: Inst, native: boolean): Reg | undefined {
  const { fn, builder, rules } = rw;
  const value = fn.reg(inst, 2);
  const type = fn.type(value);
  const operation: AtomicOperation = rw.immAt(inst, 3);
  const update = (by: AtomicOperation, operand: Reg): Reg => {
    const old = rw.emit(Op.G_ATOMICRMW, fn.type(operand), [fn.reg(inst, 1), operand]);
    builder.add(smallImm(by));
    fn.setMemory(builder.last, fn.memory(inst));
    return old;
  };
  if (!native) return exchangeLoop(rw, inst);
  if (operation === AtomicOperation.Xchg && !isScalarInt(type))
    return builder.bitcast(type, update(operation, builder.bitcast(intType(sizeInBits(type)), value)));
  if (!rules.hasAtomic(operation)) {
    const adds = operation === AtomicOperation.Sub && rules.hasAtomic(AtomicOperation.Add);
    return adds ? update(AtomicOperation.Add, rw.negate(value)) : exchangeLoop(rw, inst);
  }
  const { form, piece } = rw.layout(type);
  if (form !== Form.Widened) return undefined;
  const signed = operation === AtomicOperation.Max || operation === AtomicOperation.Min;
  return narrowed(rw, type, update(operation, extend(rw, value, piece, signed ? High.Sign : High.Zero)), High.Any);
}

/** The first load is only a guess, which the exchange checks, so it need not be atomic. */
export function exchangeLoop(rw: Rewriter, inst: Inst): Reg {
  const { fn, builder } = rw;
  const address = fn.reg(inst, 1);
  const value = fn.reg(inst, 2);
  const type = fn.type(value);
  const integer = intType(sizeInBits(type));
  const access = fn.memory(inst);
  const plain = memory(sizeInBytes(type), memoryAlignment(access), memoryFlags(access), Ordering.NotAtomic, addressSpace(access));
  const [old] = buildLoop(rw, inst, [builder.load(integer, address, plain)], 0.1, ([expected]) => {
    const updated = builder.bitcast(integer, applyUpdate(rw, rw.immAt(inst, 3), builder.bitcast(type, expected), value));
    const [found, success] = rw.withFlag(Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS, integer, address, expected, updated);
    fn.setMemory(builder.last, access);
    return { next: [found], again: rw.not(success) };
  });
  return builder.bitcast(type, old);
}

function applyUpdate(rw: Rewriter, operation: AtomicOperation, old: Reg, value: Reg): Reg {
  const { builder } = rw;
  const simple = SIMPLE[operation];
  if (simple !== undefined) return builder.binary(simple, old, value);
  switch (operation) {
    case AtomicOperation.Nand:
      return rw.not(builder.binary(Op.G_AND, old, value));
    case AtomicOperation.UIncWrap: {
      const next = builder.binaryConstant(Op.G_ADD, old, 1);
      return builder.select(builder.compare(Predicate.ULT, old, value), next, builder.constant(rw.fn.type(old), 0));
    }
    case AtomicOperation.UDecWrap:
      // Zero wraps to the largest number, so one minimum covers both cases.
      return builder.binary(Op.G_UMIN, builder.binaryConstant(Op.G_ADD, old, -1), value);
    case AtomicOperation.USubCond:
      return builder.select(builder.compare(Predicate.UGE, old, value), builder.binary(Op.G_SUB, old, value), old);
    default:
      return value;
  }
}

/** By the functions that take any size and alignment, with their values in memory. */
export function callLibatomic(rw: Rewriter, inst: Inst): Reg {
  const { fn, builder } = rw;
  const opcode = fn.opcode(inst);
  const space = addressSpace(fn.memory(inst));
  if (rw.rules.segmentSpaces.includes(space))
    throw fn.error(`this atomic access needs libatomic, which cannot reach address space ${space}`, inst);
  const type = rw.typeAt(inst, 0);
  const ordering = memoryOrdering(fn.memory(inst));
  const order = (of: Ordering): Reg => builder.constant(Type.S32, C_ORDERS[of]);
  const size = builder.constant(rw.pointerType, sizeInBytes(type));
  const { address, access } = rw.stackSlot(type);
  if (opcode === Op.G_STORE) {
    builder.store(fn.reg(inst, 0), address, access);
    return rw.call('__atomic_store', Type.None, [size, fn.reg(inst, 1), address, order(ordering)]);
  }
  if (opcode === Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS) {
    const desired = rw.stackSlot(type);
    builder.store(fn.reg(inst, 3), address, access);
    builder.store(fn.reg(inst, 4), desired.address, desired.access);
    const failure = ordering === Ordering.Release ? Ordering.Monotonic : ordering === Ordering.AcquireRelease ? Ordering.Acquire : ordering;
    const args = [size, fn.reg(inst, 2), address, desired.address, order(ordering), order(failure)];
    rw.replace(fn.reg(inst, 1), rw.call('__atomic_compare_exchange', Type.S1, args));
  } else rw.call('__atomic_load', Type.None, [size, fn.reg(inst, 1), address, order(ordering)]);
  return builder.load(type, address, access);
}

/** For a type that the target can exchange atomically, but not load or store. */
export const accessByExchange: Hook = (rw, inst) => {
  const { fn, builder } = rw;
  const access = fn.memory(inst);
  const type = rw.typeAt(inst, 0);
  if (memoryOrdering(access) === Ordering.NotAtomic) return Action.Lower;
  if (fn.opcode(inst) === Op.G_STORE) {
    rw.emit(Op.G_ATOMICRMW, type, [fn.reg(inst, 1), fn.reg(inst, 0)]);
    builder.add(smallImm(AtomicOperation.Xchg));
    fn.setMemory(builder.last, access);
    return Action.Replaced;
  }
  const zero = builder.constant(type, 0);
  const [old] = rw.withFlag(Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS, type, fn.reg(inst, 1), zero, zero);
  fn.setMemory(builder.last, access);
  return replaced(rw, inst, old);
};
