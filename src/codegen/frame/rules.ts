import type { RegClass } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import type { FrameObject, Inst, Reg } from '../../mir/operands.ts';
import type { Context } from '../context.ts';

/** How a target lays out and addresses its frames, and moves registers. */
export interface FrameRules {
  /**
   * The registers that the allocator must leave alone in the current function. The same answer is the same array.
   * Asked once the function is selected, when only spill slots are still to come.
   */
  reservedRegisters(context: Context): readonly Reg[];
  /** Gives the frame objects their offsets. The methods below then describe that frame. */
  layOut(context: Context): void;
  emitPrologue(builder: Builder): void;
  /** At the builder's place, which is before `exit`, a return or a tail call. Starts with `Cfi.RememberState` if it has any CFI. */
  emitEpilogue(builder: Builder, exit: Inst): void;
  /** At the builder's place, which is after a call whose callee popped `bytes` of its arguments. */
  emitStackRestore(builder: Builder, bytes: number): void;
  /** Makes the address that has a frame object as operand `index` a real one. */
  resolveFrameOperand(builder: Builder, inst: Inst, index: number): void;
  /** Between registers of different widths, moves the narrower's bits. Like the next two, it keeps the flags. */
  emitCopy(builder: Builder, to: Reg, from: Reg): void;
  /** These two may leave frame objects as operands. */
  emitSpill(builder: Builder, reg: Reg, slot: FrameObject, regClass: RegClass): void;
  emitReload(builder: Builder, reg: Reg, slot: FrameObject, regClass: RegClass): void;
}
