import type { RegClass } from '../../mc/registers.ts';
import type { MachineFunction } from '../../mir/function.ts';
import type { FrameObject, Inst } from '../../mir/operands.ts';

/** What the allocator asks of a target. */
export interface AllocationRules {
  /** The class that holds all that a register of `regClass` can hold on this subtarget. */
  widestClass(fn: MachineFunction, regClass: RegClass): RegClass;
  /** Exchanges the two sources of a `Commutable` instruction, and adjusts whatever else must change with them. */
  commute(fn: MachineFunction, inst: Inst): void;
  /** Whether `inst` has a form that takes operand `index` from a spill slot of `regClass`, or leaves it there. */
  canFoldSlot(fn: MachineFunction, inst: Inst, index: number, regClass: RegClass): boolean;
  /** Changes `inst` to that form. */
  foldSlot(fn: MachineFunction, inst: Inst, index: number, slot: FrameObject): void;
}
