/**
 * Finds the form of an instruction that has memory in place of one of its registers. That form's operands are the register
 * form's, with an address at `operand`, and without the source that was tied to it.
 */
import { FIRST_TARGET_OPCODE } from '../../mc/instructions.ts';
import type { Id } from '../../support/ids.ts';
import { type FoldAccess, FoldBits } from './fold-layout.ts';
import { FOLDS } from './generated/folds.ts';

export type Fold = Id<'Fold'>;
export const NO_FOLD = 0 as Fold;

export type FoldTable = typeof FOLDS;

/** For a tied pair, `operand` is the result. */
export function findFold(opcode: number, operand: number, { starts, links }: FoldTable = FOLDS): Fold {
  const row = opcode - FIRST_TARGET_OPCODE;
  for (let at = starts[row]; at < starts[row + 1]; at++) {
    if (((links[at] >> FoldBits.Operand) & 15) === operand) return links[at] as Fold;
  }
  return NO_FOLD;
}

export function foldedOpcode(fold: Fold): number {
  return fold & 0xffff;
}

export function foldAccess(fold: Fold): FoldAccess {
  return (fold >> FoldBits.Access) & 15;
}

export function foldBytes(fold: Fold): number {
  return 1 << ((fold >> FoldBits.Bytes) & 15);
}

export function foldAlignment(fold: Fold): number {
  return 1 << (fold >> FoldBits.Alignment);
}
