/** Operators on lists, and those that bind variables. */
import { toByteString } from '../../../support/byte-strings.ts';
import { type Context, type Fold, fail, Operator } from '../operation.ts';
import { Substitution, Variables } from '../resolvers.ts';
import { INT } from '../types.ts';
import { asInt, DagValue, DefValue, IntValue, intValue, ListValue, StringValue, UNSET, type Value, wideIntValue } from '../values.ts';
import { compare, difference, truth } from './integers.ts';

const MAX_LIST_LENGTH = 1 << 22;

function checkLength(length: number): number {
  return length <= MAX_LIST_LENGTH ? length : fail(`a list of ${length} elements is longer than the limit of ${MAX_LIST_LENGTH}`);
}

function sizeOf(value: Value): number | undefined {
  if (value instanceof ListValue) return value.elements.length;
  if (value instanceof DagValue) return value.args.length;
  return value instanceof StringValue ? toByteString(value.value).length : undefined;
}

export const SIZE = new Operator('size', 1, (value) => {
  const size = sizeOf(value);
  return size === undefined ? undefined : intValue(size);
});

export const EMPTY = new Operator('empty', 1, (value) => {
  const size = sizeOf(value);
  return size === undefined ? undefined : truth(size === 0);
});

export const HEAD = new Operator('head', 1, (list) =>
  list instanceof ListValue ? (list.elements[0] ?? fail('!head of an empty list')) : undefined,
);

export const TAIL = new Operator('tail', 1, (list) => {
  if (!(list instanceof ListValue)) return undefined;
  return list.elements.length > 0 ? new ListValue(list.elements.slice(1), list.elementType) : fail('!tail of an empty list');
});

export const LIST_CONCAT = new Operator('listconcat', 2, (a, b) => {
  if (!(a instanceof ListValue && b instanceof ListValue)) return undefined;
  checkLength(a.elements.length + b.elements.length);
  return new ListValue(a.elements.concat(b.elements), a.elementType);
});

export const LIST_SPLAT = new Operator('listsplat', 2, (value, count) => {
  if (value === UNSET || !(count instanceof IntValue)) return undefined;
  if (count.value < 0) fail(`the count ${count} is negative`);
  return new ListValue(new Array<Value>(checkLength(count.value)).fill(value), value.type);
});

export const LIST_REMOVE = new Operator('listremove', 2, (list, unwanted) => {
  if (!(list instanceof ListValue && unwanted instanceof ListValue)) return undefined;
  if (list.elements.length === 0) return list;
  const kept = list.elements.filter((element) => !contains(unwanted.elements, element));
  return new ListValue(kept, list.elementType);
});

function contains(values: readonly Value[], wanted: Value): boolean {
  return wanted instanceof DefValue ? values.includes(wanted) : values.some((value) => compare(wanted, value) === 0);
}

export const LIST_FLATTEN = new Operator('listflatten', 1, (list) => {
  if (!(list instanceof ListValue)) return undefined;
  const { elements, elementType } = list;
  if (!elementType.element) return list;
  if (!elements.every((inner) => inner instanceof ListValue)) return undefined;
  const flat = elements.flatMap((inner) => inner.elements);
  return new ListValue(flat, elementType.element);
});

// An index out of range is no error yet: the element may never be used.
const printIndexing = (list: Value, index: Value): string => `${list}[${index}]`;

export const LIST_ELEMENT = new Operator(
  'element',
  2,
  (list, index) => (list instanceof ListValue && index instanceof IntValue ? list.elements[index.value] : undefined),
  { print: printIndexing },
);

export const LIST_SLICE = new Operator(
  'slice',
  2,
  (list, indexes) => {
    if (!(list instanceof ListValue && indexes instanceof ListValue)) return undefined;
    const picked = indexes.elements.map((index) => (index instanceof IntValue ? list.elements[index.value] : undefined));
    return picked.every((element) => element !== undefined) ? new ListValue(picked, list.elementType) : undefined;
  },
  { print: printIndexing },
);

function sequence(start: IntValue, count: number, step: IntValue): ListValue {
  const elements = new Array<Value>(checkLength(Math.max(0, count)));
  const isNarrow = Number.isSafeInteger(Math.abs(start.value) + Math.abs(step.value) * elements.length);
  for (let index = 0; index < elements.length; index++) {
    elements[index] = isNarrow ? intValue(start.value + step.value * index) : wideIntValue(start.exact + step.exact * BigInt(index));
  }
  return new ListValue(elements, INT);
}

/** Counts up or down, and includes both ends. */
export function closedRange(first: IntValue, last: IntValue): ListValue {
  const distance = difference(last, first);
  return sequence(first, Math.abs(distance) + 1, intValue(distance < 0 ? -1 : 1));
}

export const CLOSED_RANGE = new Operator(
  'closedrange',
  2,
  (first, last) => (first instanceof IntValue && last instanceof IntValue ? closedRange(first, last) : undefined),
  { print: (first, last) => `${first}...${last}` },
);

export const RANGE = new Operator('range', 3, (start, end, step) => {
  if (!(start instanceof IntValue && end instanceof IntValue && step instanceof IntValue)) return undefined;
  return step.value === 0 ? fail('the step of !range is 0') : sequence(start, Math.ceil(difference(end, start) / step.value), step);
});

/** The function that gives `body` with the one variable bound to an item. */
function binder(variables: Variables, body: Value, { record }: Context): (item: Value) => Value {
  const bound = [UNSET];
  const substitution = new Substitution(variables, bound, record);
  if ((body.mask & variables.mask) === 0) return () => body;
  return (item) => {
    bound[0] = item;
    return body.substitute(substitution);
  };
}

function mapDag(dag: DagValue, map: (value: Value) => Value): DagValue {
  const operator = map(dag.operator);
  const args = dag.args.map((arg) => (arg instanceof DagValue ? mapDag(arg, map) : map(arg)));
  return new DagValue(operator, dag.operatorName, args, dag.names);
}

export function forEachOperator(name: string): Operator {
  const variables = new Variables([name]);
  const fold: Fold = (items, _b, body, type, context) => {
    const map = binder(variables, body, context);
    if (items instanceof DagValue) return mapDag(items, map);
    return items instanceof ListValue && type.element ? new ListValue(items.elements.map(map), type.element) : undefined;
  };
  return new Operator('foreach', 3, fold, { binds: [name], print: (items, _b, body) => `!foreach(${name}, ${items}, ${body})` });
}

export function filterOperator(name: string): Operator {
  const variables = new Variables([name]);
  const fold: Fold = (list, _b, test, type, context) => {
    if (!(list instanceof ListValue && type.element)) return undefined;
    const judge = binder(variables, test, context);
    const kept: Value[] = [];
    for (const element of list.elements) {
      const verdict = asInt(judge(element));
      if (!verdict) return undefined;
      if (verdict.value !== 0) kept.push(element);
    }
    return new ListValue(kept, type.element);
  };
  return new Operator('filter', 3, fold, { binds: [name], print: (list, _b, test) => `!filter(${name}, ${list}, ${test})` });
}

export function foldLeftOperator(total: string, item: string): Operator {
  const variables = new Variables([total, item]);
  const fold: Fold = (start, list, body, _type, { record }) => {
    if (!(list instanceof ListValue)) return undefined;
    return list.elements.reduce((sum, element) => new Substitution(variables, [sum, element], record).resolve(body), start);
  };
  const print = (start: Value, list: Value, body: Value): string => `!foldl(${start}, ${list}, ${total}, ${item}, ${body})`;
  return new Operator('foldl', 3, fold, { binds: variables.names, print });
}
