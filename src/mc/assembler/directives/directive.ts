import type { ObjectFormat } from '../../format.ts';
import type { Place } from '../lexer.ts';
import type { Parser } from '../parser.ts';
import type { AsmTarget } from '../target.ts';
import type { Unit } from '../unit.ts';

/** Reads what follows the directive's name, which is at `place`. */
export type Directive = (place: Place) => void;
export type Directives = Readonly<Record<string, Directive>>;

export interface DirectiveContext {
  readonly parser: Parser;
  readonly unit: Unit;
  readonly target: AsmTarget;
  readonly format: ObjectFormat;
}

export const MAX_ALIGNMENT_POWER = 30;

export function parseAlignment(parser: Parser): number {
  const { lexer } = parser;
  const { start } = lexer;
  const alignment = parser.integer(0, 2 ** MAX_ALIGNMENT_POWER) || 1;
  if (alignment & (alignment - 1)) throw lexer.error('an alignment must be a power of two', start);
  return alignment;
}

/** One directive under each of `names`, which are separated by spaces. */
export function named(names: string, directive: Directive): Directives {
  return Object.fromEntries(names.split(' ').map((name) => [name, directive]));
}
