/** Operators on lists, and those that bind variables. */
import { toByteString } from '../../../support/byte-strings.ts';
import { type Bindings, bindItems, NO_VARIABLES } from '../bindings.ts';
import { truthOf, wrapped } from '../conversions.ts';
import { type Fold, fail, Operator } from '../operation.ts';
import { show } from '../show.ts';
import { resolve } from '../substitution.ts';
import {
  blanks,
  type Dag,
  type Integer,
  isDag,
  isInteger,
  isList,
  itemsOf,
  joined,
  Kind,
  type List,
  nameOf,
  newList,
  type Term,
  textOf,
  typeOf,
  UNSET,
  type Variable,
  withItems,
} from '../terms.ts';
import { INT } from '../types.ts';
import { areEqual, difference, truth } from './integers.ts';

const MAX_LIST_LENGTH = 0x400000;

export function checkLength(length: number): number {
  return length <= MAX_LIST_LENGTH ? length : fail(`a list or dag of ${length} elements is longer than the limit of ${MAX_LIST_LENGTH}`);
}

function sizeOf(value: Term): number | undefined {
  if (isList(value)) return itemsOf(value).length;
  if (isDag(value)) return itemsOf(value).length - 1;
  const text = textOf(value);
  return text === undefined ? undefined : toByteString(text).length;
}

export const SIZE = new Operator('size', 1, sizeOf);

export const EMPTY = new Operator('empty', 1, (value) => {
  const size = sizeOf(value);
  return size === undefined ? undefined : truth(size === 0);
});

export const HEAD = new Operator('head', 1, (list) => (isList(list) ? (itemsOf(list)[0] ?? fail('!head of an empty list')) : undefined));

export const TAIL = new Operator('tail', 1, (list) => {
  if (!isList(list)) return undefined;
  return itemsOf(list).length > 0 ? withItems(list, itemsOf(list).slice(1)) : fail('!tail of an empty list');
});

export const LIST_CONCAT = new Operator('listconcat', 2, (a, b) => {
  if (!isList(a) || !isList(b)) return undefined;
  if (itemsOf(b).length === 0) return a;
  checkLength(itemsOf(a).length + itemsOf(b).length);
  return withItems(a, joined(itemsOf(a), itemsOf(b)));
});

export const LIST_SPLAT = new Operator('listsplat', 2, (value, count) => {
  if (value === UNSET || !isInteger(count)) return undefined;
  if (count < 0) fail(`the count ${count} is negative`);
  return newList(blanks(checkLength(Number(count))).fill(value), typeOf(value));
});

export const LIST_REMOVE = new Operator('listremove', 2, (list, unwanted) => {
  if (!isList(list) || !isList(unwanted)) return undefined;
  return itemsOf(list).length === 0 ? list : without(list, itemsOf(unwanted));
});

function without(list: List, unwanted: readonly Term[]): List {
  const kept = blanks(0);
  for (const element of itemsOf(list)) if (!contains(unwanted, element)) kept.push(element);
  return withItems(list, kept.slice());
}

function contains(terms: readonly Term[], wanted: Term): boolean {
  for (let index = 0; index < terms.length; index++) if (areEqual(wanted, terms[index])) return true;
  return false;
}

export const LIST_FLATTEN = new Operator('listflatten', 1, (list) => {
  if (!isList(list)) return undefined;
  const innerType = list.type.element?.element;
  if (!innerType) return list;
  const flat = blanks(0);
  for (const inner of itemsOf(list)) {
    if (!isList(inner)) return undefined;
    checkLength(flat.length + itemsOf(inner).length);
    for (const element of itemsOf(inner)) flat.push(element);
  }
  return newList(flat.slice(), innerType);
});

/** An index out of range is no error yet: the element may never be used. */
function elementAt(list: Term, index: Term): Term | undefined {
  return isList(list) && typeof index === 'number' && index >= 0 && index < itemsOf(list).length ? itemsOf(list)[index] : undefined;
}

function slice(list: Term, indexes: Term): Term | undefined {
  if (!isList(list) || !isList(indexes)) return undefined;
  const picked = itemsOf(indexes).slice();
  for (let at = 0; at < picked.length; at++) {
    const element = elementAt(list, picked[at]);
    if (element === undefined) return undefined;
    picked[at] = element;
  }
  return withItems(list, picked);
}

const printIndexing = (list: Term, index: Term): string => `${show(list)}[${show(index)}]`;

export const LIST_ELEMENT = new Operator('element', 2, elementAt, { print: printIndexing });
export const LIST_SLICE = new Operator('slice', 2, slice, { print: printIndexing });

function sequence(start: Integer, count: number, step: Integer): List {
  const elements = blanks(checkLength(Math.max(0, count)));
  if (typeof start === 'number' && typeof step === 'number' && Number.isSafeInteger(Math.abs(start) + Math.abs(step) * elements.length)) {
    for (let index = 0; index < elements.length; index++) elements[index] = start + step * index;
  } else for (let index = 0; index < elements.length; index++) elements[index] = wrapped(BigInt(start) + BigInt(step) * BigInt(index));
  return newList(elements, INT);
}

/** Counts up or down, and includes both ends. */
export function closedRange(first: Integer, last: Integer): List {
  const distance = difference(last, first);
  return sequence(first, Math.abs(distance) + 1, distance < 0 ? -1 : 1);
}

export const CLOSED_RANGE = new Operator(
  'closedrange',
  2,
  (first, last) => (isInteger(first) && isInteger(last) ? closedRange(first, last) : undefined),
  { print: (first, last) => `${show(first)}...${show(last)}` },
);

export const RANGE = new Operator('range', 3, (start, end, step) => {
  if (!isInteger(start) || !isInteger(end) || !isInteger(step)) return undefined;
  if (step === 0) fail('the step of !range is 0');
  const last = BigInt(end) - (step > 0 ? 1n : -1n);
  return sequence(start, Number((last - BigInt(start) + BigInt(step)) / BigInt(step)), step);
});

/** `body` with the first variable bound to `item`. */
function evaluate(body: Term, bindings: Bindings, item: Term): Term {
  bindings.rebind(0, item);
  return resolve(body, bindings);
}

function mapDag(dag: Dag, body: Term, bindings: Bindings): Dag {
  const items = itemsOf(dag).slice();
  for (let index = 0; index < items.length; index++) {
    const item = items[index];
    items[index] = index > 0 && isDag(item) ? mapDag(item, body, bindings) : evaluate(body, bindings, item);
  }
  return withItems(dag, items);
}

export function forEachOperator(variable: Variable): Operator {
  const binds = NO_VARIABLES.with(variable);
  const fold: Fold = (items, _b, body, { element }, { record }) => {
    if (isDag(items)) return mapDag(items, body, bindItems(binds, record));
    if (!isList(items) || !element) return undefined;
    const bindings = bindItems(binds, record);
    const results = itemsOf(items).slice();
    for (let index = 0; index < results.length; index++) results[index] = evaluate(body, bindings, results[index]);
    return newList(results, element);
  };
  const print = (items: Term, _b: Term, body: Term): string => `!foreach(${nameOf(variable)}, ${show(items)}, ${show(body)})`;
  return new Operator('foreach', 3, fold, { kind: Kind.Binder, binds, print });
}

export function filterOperator(variable: Variable): Operator {
  const binds = NO_VARIABLES.with(variable);
  const fold: Fold = (list, _b, test, { element }, { record }) => {
    if (!isList(list) || !element) return undefined;
    const bindings = bindItems(binds, record);
    const kept = itemsOf(list).slice();
    let count = 0;
    for (let index = 0; index < kept.length; index++) {
      const holds = truthOf(evaluate(test, bindings, kept[index]));
      if (holds === undefined) return undefined;
      if (holds) kept[count++] = kept[index];
    }
    return newList(kept.slice(0, count), element);
  };
  const print = (list: Term, _b: Term, test: Term): string => `!filter(${nameOf(variable)}, ${show(list)}, ${show(test)})`;
  return new Operator('filter', 3, fold, { kind: Kind.Binder, binds, print });
}

export function foldLeftOperator(total: Variable, item: Variable): Operator {
  const binds = NO_VARIABLES.with(total).with(item);
  const fold: Fold = (start, list, body, _type, { record }) => {
    if (!isList(list)) return undefined;
    const bindings = bindItems(binds, record);
    const elements = itemsOf(list);
    let sum = start;
    for (let index = 0; index < elements.length; index++) {
      bindings.rebind(1, elements[index]);
      sum = evaluate(body, bindings, sum);
    }
    return sum;
  };
  const print = (start: Term, list: Term, body: Term): string =>
    `!foldl(${show(start)}, ${show(list)}, ${nameOf(total)}, ${nameOf(item)}, ${show(body)})`;
  return new Operator('foldl', 3, fold, { kind: Kind.Binder, binds, print });
}
