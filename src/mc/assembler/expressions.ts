/**
 * Expressions over 64-bit integers and symbols. Evaluating one gives a constant plus and minus some symbols.
 * Two labels of one piece cancel as soon as the distance between them is known.
 */
import { PLAIN, type Variant } from '../inst.ts';
import { quoteName } from '../quoting.ts';
import { Binding } from '../symbols.ts';
import { errorAt, type Place } from './lexer.ts';
import type { AsmSymbol } from './symbols.ts';

export interface Reference {
  readonly symbol: AsmSymbol;
  readonly variant: Variant;
  /** As it was written, without the variant. */
  readonly spelling: string;
}

export interface Operation {
  readonly operator: string;
  readonly left: Expression;
  readonly right: Expression;
}

export type Expression = bigint | Reference | Operation;

export interface Value {
  readonly constant: bigint;
  readonly added: readonly Reference[];
  readonly subtracted: readonly Reference[];
}

/** How many operations and variables one evaluation may visit. */
const MAX_STEPS = 2000;
const NONE: readonly Reference[] = [];

const truth = (holds: boolean): bigint => (holds ? -1n : 0n);

function calculate(operator: string, a: bigint, b: bigint, place: Place): bigint {
  if (b === 0n && (operator === '/' || operator === '%')) throw errorAt(place, 'division by zero');
  // biome-ignore format: a table
  switch (operator) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return a / b;
    case '%': return a % b;
    case '&': return a & b;
    case '|': return a | b;
    case '^': return a ^ b;
    case '!': return a | ~b;
    case '<<': return b < 0n || b > 63n ? 0n : a << b;
    case '>>': return b < 0n ? 0n : BigInt.asUintN(64, a) >> b;
    case '==': return truth(a === b);
    case '<': return truth(a < b);
    case '<=': return truth(a <= b);
    case '>': return truth(a > b);
    case '>=': return truth(a >= b);
    case '&&': return -truth(a !== 0n && b !== 0n);
    case '||': return -truth(a !== 0n || b !== 0n);
    default: return truth(a !== b);
  }
}

export function combine(operator: string, left: Expression, right: Expression, place: Place): Expression {
  if (typeof left !== 'bigint' || typeof right !== 'bigint') return { operator, left, right };
  return BigInt.asIntN(64, calculate(operator, left, right, place));
}

export function isConstant({ added, subtracted }: Value): boolean {
  return added.length === 0 && subtracted.length === 0;
}

/** Just a symbol, and not one that stands for an expression. */
export function isPlainReference(expression: Expression): expression is Reference & { symbol: { value: undefined } } {
  return typeof expression !== 'bigint' && 'symbol' in expression && expression.symbol.value === undefined;
}

/** Undefined if it is more than a sum of symbols, as far as is known. With `throughExported`, even a global variable stands for its value. */
export function evaluate(expression: Expression, place: Place, throughExported = false): Value | undefined {
  if (isPlainReference(expression)) return { constant: 0n, added: [expression], subtracted: NONE };
  let steps = 0;
  const visit = (node: Expression): Value | undefined => {
    if (typeof node === 'bigint') return { constant: node, added: NONE, subtracted: NONE };
    if (++steps > MAX_STEPS) throw errorAt(place, `this expression is defined by itself, or has more than ${MAX_STEPS} parts`);
    if ('symbol' in node) return visitReference(node);
    const left = visit(node.left);
    const right = visit(node.right);
    if (!left || !right) return undefined;
    if (node.operator === '+') return sum(left, right.constant, right.added, right.subtracted);
    if (node.operator === '-') return sum(left, -right.constant, right.subtracted, right.added);
    return isConstant(left) && isConstant(right) ? visit(combine(node.operator, left.constant, right.constant, place)) : undefined;
  };
  const visitReference = (node: Reference): Value | undefined => {
    const { symbol, variant } = node;
    const itself = { constant: 0n, added: [node], subtracted: NONE };
    if (symbol.value === undefined) return itself;
    const value = visit(symbol.value);
    if (!value || isConstant(value)) return variant === PLAIN ? value : undefined;
    // The linker may give an exported name another definition.
    if (!throughExported && symbol.mc && symbol.mc.binding !== Binding.Local) return itself;
    if (variant === PLAIN) return value;
    const isRenaming = value.added.length === 1 && value.subtracted.length === 0 && value.constant === 0n;
    return isRenaming ? { ...value, added: [{ ...value.added[0], variant }] } : itself;
  };
  return visit(expression);
}

/** Undefined unless it is known to be a number. */
export function constantOf(expression: Expression, place: Place): bigint | undefined {
  if (typeof expression === 'bigint') return expression;
  const value = evaluate(expression, place, true);
  return value && isConstant(value) ? value.constant : undefined;
}

function sum(left: Value, addend: bigint, moreAdded: readonly Reference[], moreSubtracted: readonly Reference[]): Value {
  let added = joined(left.added, moreAdded);
  let subtracted = joined(left.subtracted, moreSubtracted);
  let constant = left.constant + addend;
  for (let at = 0; at < subtracted.length; at++) {
    const base = subtracted[at];
    for (let index = 0; index < added.length && base.variant === PLAIN; index++) {
      const { symbol, variant } = added[index];
      const distance = variant === PLAIN ? symbol.piece?.distance(base.symbol, symbol) : undefined;
      if (distance === undefined) continue;
      constant += BigInt(distance);
      added = without(added, index);
      subtracted = without(subtracted, at--);
      break;
    }
  }
  return { constant: BigInt.asIntN(64, constant), added, subtracted };
}

function joined(first: readonly Reference[], second: readonly Reference[]): readonly Reference[] {
  return first.length === 0 ? second : second.length === 0 ? first : [...first, ...second];
}

function without(terms: readonly Reference[], index: number): readonly Reference[] {
  return terms.length === 1 ? NONE : terms.filter((_, other) => other !== index);
}

export function formatExpression(expression: Expression, suffix: (variant: Variant) => string): string {
  const format = (node: Expression, isNested: boolean): string => {
    if (typeof node === 'bigint') return isNested && node < 0n ? `(${node})` : `${node}`;
    if ('symbol' in node) return node.spelling + suffix(node.variant);
    const text = format(node.left, true) + node.operator + format(node.right, true);
    return isNested ? `(${text})` : text;
  };
  return format(expression, false);
}

export function referenceTo(symbol: AsmSymbol): Reference {
  return { symbol, variant: PLAIN, spelling: quoteName(symbol.name) };
}
