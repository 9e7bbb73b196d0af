/** A rule as the importer gives it: checks and actions that still name their records, so that they can be encoded or printed. */
import type { MatchOp } from '../../../codegen/select/match-table.ts';
import type { Op } from '../../../mir/opcodes.ts';
import type { Type } from '../../../mir/types.ts';
import type { TableRecord } from '../../language/index.ts';

/** A record stands for its number: that of an instruction, register, class, intrinsic, or fragment of code. */
export type Argument = number | TableRecord | readonly TableRecord[];

export interface Step {
  readonly op: MatchOp;
  /** As `MatchOp` lists them, but a `SwitchOpcode` ends with the one opcode that the rule needs. */
  readonly args: readonly Argument[];
}

export interface Rule {
  readonly pattern: TableRecord;
  /** The source tree, with its fragments written out, and the result. */
  readonly text: string;
  readonly opcode: Op;
  /** The types that the root's first operand may have. */
  readonly types: readonly Type[];
  readonly checks: readonly Step[];
  readonly actions: readonly Step[];
  readonly complexity: number;
}

/** What a name in the source stands for. A `constant` has the slot of its defining instruction too. */
export type Binding =
  | { readonly kind: 'register' | 'immediate'; readonly slot: number; readonly index: number }
  | { readonly kind: 'constant'; readonly slot: number; readonly index: number; readonly leafSlot: number }
  | { readonly kind: 'complex'; readonly at: number; readonly count: number };

export function step(op: MatchOp, ...args: Argument[]): Step {
  return { op, args };
}

export function stepKey({ op, args }: Step): string {
  return [op, ...args.flat().map((argument) => (typeof argument === 'number' ? argument : argument.name))].join(' ');
}
