import type { MachineFunction } from '../function.ts';
import { type Block, type Inst, NO_BLOCK, NO_INST, type Reg } from '../operands.ts';
import { printInst } from '../printer.ts';
import { symbolName } from '../syntax.ts';

/** How far a function has come, and so what it promises. */
export const enum Stage {
  /** SSA form, with generic instructions of any type. */
  Generic,
  /** The selector accepts every instruction. */
  Legal,
  /** SSA form, with target instructions and register classes. */
  Selected,
  /** No virtual registers and no phis. */
  Allocated,
  /** Blocks are in their final order, and may fall through. */
  LaidOut,
}

/** What only the passes know. */
export interface VerifierRules {
  isLegal(inst: Inst): boolean;
  /** A register that always has a value, such as the stack pointer. */
  isReserved(reg: Reg): boolean;
}

/** A promise that a function breaks. */
export class VerifierError extends Error {
  constructor(
    fn: MachineFunction,
    readonly problem: string,
    block: Block,
    readonly inst: Inst = NO_INST,
  ) {
    const place = `${symbolName(fn.symbol.name)}${block === NO_BLOCK ? '' : `, bb.${block}`}`;
    super(`bad machine code in ${place}: ${problem}${inst === NO_INST ? '' : `\n  ${printInst(fn, inst)}`}`);
  }
}

export function badInst(fn: MachineFunction, inst: Inst, problem: string): VerifierError {
  return new VerifierError(fn, problem, fn.blockOf(inst), inst);
}
