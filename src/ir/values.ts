/** Values are integers. A function's arguments count from 0 and its instructions follow them; constants are negative. */
import type { Id } from '../support/ids.ts';

export type Argument = Id<'Argument'>;
/** An instruction, and the value it defines. */
export type Instruction = Id<'Instruction'>;
/** Belongs to the module. `~constant` is a dense index for tables. */
export type Constant = Id<'Constant'>;
export type Value = Argument | Instruction | Constant;

/** Blocks count from 0, the entry, in source order. */
export type BasicBlock = Id<'BasicBlock'>;

/** Stands where a constant is optional. It is not negative, so never pass it on as a value. */
export const NO_CONSTANT = 0 as Constant;

export function isConstant(value: Value): value is Constant {
  return value < 0;
}
