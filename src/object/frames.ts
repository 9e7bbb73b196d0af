/** Call frame information: how to find a function's caller from any of its instructions. Registers are DWARF numbers. */

export const enum Cfi {
  /** The frame's address is `register + offset`. */
  DefCfa,
  /** (offset) */
  DefCfaOffset,
  /** (register) */
  DefCfaRegister,
  /** The caller's `register` is saved at the frame's address plus `offset`. */
  Offset,
  /** `register` is as it was on entry. */
  Restore,
  RememberState,
  RestoreState,
}

export interface CfiInstruction {
  readonly operation: Cfi;
  readonly register: number;
  readonly offset: number;
}

export interface FrameConventions {
  /** Code offsets are multiples of the first, and the offsets of saved registers of the second (negative if the stack grows down). */
  readonly codeAlignment: number;
  readonly dataAlignment: number;
  readonly returnAddressRegister: number;
  /** What holds at a function's first instruction. */
  readonly initialState: readonly CfiInstruction[];
}
