/** What all built modules share: one table of types, so that equal types are one object, and the readers' rules over it. */
import { CompileError } from '../../support/diagnostics.ts';
import { ConstantPool } from '../constants.ts';
import { DataLayout } from '../data-layout.ts';
import { TypeTable } from '../types.ts';
import { TypeRules } from '../verify/type-rules.ts';

/** The rules locate errors in a file. A misuse of the builder has none: the stack trace shows the call. */
export const HERE = 0;

export const types = new TypeTable();
export const rules = new TypeRules({
  types,
  constants: new ConstantPool(types),
  layout: new DataLayout(types, ''),
  error: (_, message) => new CompileError(message),
});

export function demand(condition: unknown, message: string): asserts condition {
  if (!condition) throw new CompileError(message);
}

export function wholeNumber(value: number, what: string): number {
  demand(Number.isSafeInteger(value) && value >= 0, `${what} is a whole number, not ${String(value)}`);
  return value;
}

/** The index of `word`, which callers in plain JavaScript may have got wrong. */
export function oneOf(words: readonly string[], word: string, what: string): number {
  const index = word === '' ? -1 : words.indexOf(word);
  if (index < 0) throw new CompileError(`'${String(word)}' is not ${what}; the choices are ${words.filter(Boolean).join(', ')}`);
  return index;
}

/** `, align 8`, or nothing. */
export function alignmentText(bytes: number | undefined): string {
  return bytes === undefined ? '' : `, align ${rules.alignment(wholeNumber(bytes, 'an alignment'), HERE)}`;
}
