import type { Reg, RegClass } from '../../mc/registers.ts';
import type { MachineFunction } from '../../mir/function.ts';
import type { FrameObject, Inst } from '../../mir/operands.ts';
import type { Context } from '../context.ts';

/**
 * For a processor that runs many threads as the lanes of one wave. A lane's registers live along the function's own graph,
 * and are allocated first. The wave's registers live along the path that the wave takes to serve all its lanes.
 */
export interface WaveRules {
  /** A bit for each bank whose registers are the lanes'. */
  readonly laneBanks: number;
  /** Two reserved registers that do not overlap. In the first round they stand for the wave's results and sources. */
  readonly standIns: readonly [Reg, Reg];
  /** What the second round must leave alone. */
  readonly reserved: readonly Reg[];
  /** Makes the pass that turns the lanes' graph into the wave's, and keeps the wave's values in SSA form. */
  createLinearizer(context: Context): { run(): void };
}

/** What the allocator asks of a target. */
export interface AllocationRules {
  readonly waves?: WaveRules;
  /** Hundreds of them: values that copies tie to one are placed first, and the frame finds the used ones itself. */
  readonly hasManyRegisters?: boolean;
  /** Whether moves go above a branch whenever they can, because a block on the edge costs more than a jump. */
  readonly hasCostlyBlocks?: boolean;
  /** Whether code has `REG_SEQUENCE` and `REG_SPLIT`. The units of a tuple must then have consecutive numbers. */
  readonly hasTuples?: boolean;
  /** The class that holds all that a register of `regClass` can hold on this subtarget. */
  widestClass(fn: MachineFunction, regClass: RegClass): RegClass;
  /** Exchanges the two sources of a `Commutable` instruction that has a tied result, and adjusts whatever else must change with them. */
  commute?(fn: MachineFunction, inst: Inst): void;
  /** Whether `inst` has a form that takes operand `index` from a spill slot of `regClass`, or leaves it there. */
  canFoldSlot?(fn: MachineFunction, inst: Inst, index: number, regClass: RegClass): boolean;
  /** Changes `inst` to that form. */
  foldSlot?(fn: MachineFunction, inst: Inst, index: number, slot: FrameObject): void;
}
