/** The loops and branches that some expansions need. Each leaves the builder before `inst`, which is now in a later block. */
import { Op } from '../../mir/opcodes.ts';
import type { Inst, Reg } from '../../mir/operands.ts';
import type { Rewriter } from './rewriter.ts';

export interface Iteration {
  /** The state for the next time round, and the loop's results. */
  readonly next: readonly Reg[];
  readonly again: Reg;
}

/** Runs `body` at least once. `repeats` is how likely it is to run again. */
export function buildLoop(
  rw: Rewriter,
  inst: Inst,
  initial: readonly Reg[],
  repeats: number,
  body: (state: Reg[]) => Iteration,
): readonly Reg[] {
  const { fn, builder } = rw;
  const head = fn.blockOf(inst);
  const tail = fn.splitBlockBefore(inst);
  const loop = fn.newBlock();
  fn.graph.placeAfter(head, loop);
  builder.atEnd(head).branch(loop);
  builder.atEnd(loop);
  const state = initial.map((value) => builder.unary(Op.PHI, value));
  const { next, again } = body(state);
  for (const [index, phi] of state.entries()) fn.addOperand(fn.definition(phi), next[index]);
  builder.branchIf(again, loop, tail, repeats);
  builder.before(inst);
  return next;
}

/** Runs one of two pieces of code, and gives its result. `likelihood` is that of the first. */
export function buildEither(rw: Rewriter, inst: Inst, condition: Reg, likelihood: number, ifTrue: () => Reg, ifFalse: () => Reg): Reg {
  const { fn, builder } = rw;
  const head = fn.blockOf(inst);
  const tail = fn.splitBlockBefore(inst);
  const [first, second] = [fn.newBlock(), fn.newBlock()];
  fn.graph.placeAfter(head, first);
  fn.graph.placeAfter(first, second);
  builder.atEnd(head).branchIf(condition, first, second, likelihood);
  const [one, other] = [ifTrue, ifFalse].map((build, index) => {
    builder.atEnd(index === 0 ? first : second);
    const result = build();
    builder.branch(tail);
    return result;
  });
  return builder.before(inst).binary(Op.PHI, one, other);
}

export function selectByBranch(rw: Rewriter, inst: Inst, condition: Reg, ifTrue: Reg, ifFalse: Reg): Reg {
  const { fn, builder } = rw;
  const head = fn.blockOf(inst);
  const tail = fn.splitBlockBefore(inst);
  const otherwise = fn.newBlock();
  fn.graph.placeAfter(head, otherwise);
  builder.atEnd(head).branchIf(condition, tail, otherwise);
  builder.atEnd(otherwise).branch(tail);
  builder.before(inst);
  return builder.binary(Op.PHI, ifTrue, ifFalse);
}
