import type { MachineFunction } from '../function.ts';
import { type Block, type Inst, NO_BLOCK, NO_INST } from '../operands.ts';
import { printInst } from '../printer.ts';
import { symbolName } from '../syntax.ts';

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
