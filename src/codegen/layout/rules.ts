import type { MachineFunction } from '../../mir/function.ts';
import type { Inst } from '../../mir/operands.ts';

/** What block layout asks of a target. A conditional branch is a `Branch` that is no `Barrier`, with one block operand. */
export interface BranchRules {
  /** The unconditional branch, whose one operand is its target. */
  readonly jumpOpcode: number;
  /** In bytes: the boundary that hot loops start on, and the most padding that is worth it. */
  readonly loopAlignment: number;
  readonly maxLoopPadding: number;
  /** Makes a conditional branch jump exactly when it did not. */
  invert(fn: MachineFunction, branch: Inst): void;
  /** Runs last, on a target whose assemblers do not lengthen a branch that is out of range. */
  reachFarTargets?(fn: MachineFunction): void;
}
