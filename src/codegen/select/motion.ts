/** Whether an instruction can move down its block. Every scan is bounded, which keeps selection linear. */
import { Trait } from '../../mc/instructions.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { isPlainAccess } from '../../mir/memory.ts';
import { type Inst, isVirtual, NO_INST, wholeReg } from '../../mir/operands.ts';

/** How many instructions one may move past. */
export const MAX_DISTANCE = 24;

/** Whether `load` reads the same value at `place`, later in its block. */
export function canDelayLoad(fn: MachineFunction, load: Inst, place: Inst): boolean {
  if (!isPlainAccess(fn.memory(load))) return false;
  let between = fn.instAfter(load);
  for (let distance = 0; distance < MAX_DISTANCE && between !== NO_INST; distance++, between = fn.instAfter(between)) {
    if (between === place) return true;
    if (fn.traits(between) & (Trait.MayStore | Trait.SideEffects | Trait.Call)) return false;
  }
  return false;
}

/** Whether `inst`, which touches no memory, can move down to `place`: nothing between them reads its results but `reader`. */
export function canSink(fn: MachineFunction, inst: Inst, place: Inst, reader: Inst): boolean {
  if (fn.blockOf(inst) !== fn.blockOf(place)) return false;
  let between = fn.instAfter(inst);
  for (let distance = 0; distance < MAX_DISTANCE && between !== NO_INST; distance++, between = fn.instAfter(between)) {
    if (between === place) return true;
    if (fn.traits(between) & Trait.Call || (between !== reader && readsResultOf(fn, between, inst))) return false;
  }
  return false;
}

/** The nearest instruction before `place` that touches memory or has side effects, or `NO_INST`. */
export function accessBefore(fn: MachineFunction, place: Inst): Inst {
  let inst = fn.instBefore(place);
  for (let distance = 0; distance < MAX_DISTANCE && inst !== NO_INST; distance++, inst = fn.instBefore(inst)) {
    if (fn.traits(inst) & (Trait.MayLoad | Trait.MayStore | Trait.SideEffects | Trait.Call)) return inst;
  }
  return NO_INST;
}

export function readsResultOf(fn: MachineFunction, reader: Inst, inst: Inst): boolean {
  for (let i = fn.operandCount(reader) - 1; i >= fn.defCount(reader); i--) {
    const operand = fn.operand(reader, i);
    if (isVirtual(operand) && fn.definition(wholeReg(operand)) === inst) return true;
  }
  return false;
}
