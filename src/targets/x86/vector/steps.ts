/** Plans of vector instructions, as trees. An instruction costs two, so that a constant can cost half of one. */
import { X86 } from '../generated/instructions.ts';

/** A value: an input, a constant, or an instruction on other values. */
export interface Step {
  readonly opcode: X86 | Source;
  readonly sources: readonly Step[];
  readonly immediate: number | undefined;
  readonly bytes: readonly number[] | undefined;
  readonly cost: number;
}

export const enum Source {
  First,
  Second,
  Constant,
}

export function step(opcode: X86 | Source, sources: readonly Step[], immediate?: number, own = 2): Step {
  const cost = sources.reduce((sum, source, index) => (sources.indexOf(source) === index ? sum + source.cost : sum), own);
  return { opcode, sources, immediate, bytes: undefined, cost };
}

export function constant(bytes: readonly number[]): Step {
  return { opcode: Source.Constant, sources: [], immediate: undefined, bytes, cost: 1 };
}

export const FIRST = step(Source.First, [], undefined, 0);
export const SECOND = step(Source.Second, [], undefined, 0);
export const ZERO = step(X86.V_SET0, [], undefined, 1);

export function cheapest(...choices: readonly (Step | undefined)[]): Step {
  return choices.reduce((best, choice) => (choice && (!best || choice.cost < best.cost) ? choice : best)) as Step;
}
