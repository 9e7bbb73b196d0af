/** What each bang operator computes. An error thrown here has no location: the caller knows which record or expression it belongs to. */
import { CompileError } from '../../support/diagnostics.ts';
import { coerce, type Fold, namesItself, Operator } from './operation.ts';
import { printRecord } from './print.ts';
import type { RecordKeeper, TableRecord } from './record.ts';
import { Substitution, Variables } from './resolvers.ts';
import { INT, STRING, type Type } from './types.ts';
import {
  asInt,
  DagValue,
  DefValue,
  FALSE,
  IntValue,
  intValue,
  ListValue,
  StringValue,
  TRUE,
  UNSET,
  type Value,
  VarValue,
  wideIntValue,
} from './values.ts';

const MAX_LIST_LENGTH = 1 << 22;

function fail(message: string): never {
  throw new CompileError(message);
}

function truth(holds: boolean): IntValue {
  return intValue(holds ? 1 : 0);
}

function checkLength(length: number): number {
  return length <= MAX_LIST_LENGTH ? length : fail(`a list of ${length} elements is longer than the limit of ${MAX_LIST_LENGTH}`);
}

// Integers

/** `quick` gives NaN, or any unsafe integer, where doubles cannot give the exact result. */
function arithmetic(name: string, quick: (a: number, b: number) => number, exact: (a: bigint, b: bigint) => bigint, absorbing?: number) {
  const fold: Fold = (left, right) => {
    const a = asInt(left);
    const b = a && asInt(right);
    if (!a || !b) return undefined;
    const result = a.wide === undefined && b.wide === undefined ? quick(a.value, b.value) : Number.NaN;
    return Number.isSafeInteger(result) ? intValue(result) : wideIntValue(exact(a.exact, b.exact));
  };
  return new Operator(name, 2, fold, { absorbing });
}

function both32(a: number, b: number): boolean {
  return (a | 0) === a && (b | 0) === b;
}

function shiftCount(count: bigint): bigint {
  return count >= 0n && count < 64n ? count : fail(`a shift by ${count} is outside 0 to 63`);
}

function divide(a: bigint, b: bigint): bigint {
  if (b === 0n) fail('division by zero');
  return a === -(2n ** 63n) && b === -1n ? fail('this division overflows 64 bits') : a / b;
}

const shiftRight = (a: number, b: number): number => (a >= 0 && b >= 0 && b < 64 ? Math.floor(a / 2 ** b) : Number.NaN);

// biome-ignore format: a table
export const ARITHMETIC = [
  arithmetic('add', (a, b) => a + b, (a, b) => a + b),
  arithmetic('sub', (a, b) => a - b, (a, b) => a - b),
  arithmetic('mul', (a, b) => a * b, (a, b) => a * b),
  arithmetic('div', (a, b) => (both32(a, b) ? Math.trunc(a / b) : Number.NaN), divide),
  arithmetic('and', (a, b) => (both32(a, b) ? a & b : Number.NaN), (a, b) => a & b, 0),
  arithmetic('or', (a, b) => (both32(a, b) ? a | b : Number.NaN), (a, b) => a | b, -1),
  arithmetic('xor', (a, b) => (both32(a, b) ? a ^ b : Number.NaN), (a, b) => a ^ b),
  arithmetic('shl', (a, b) => (b >= 0 && b < 64 ? a * 2 ** b : Number.NaN), (a, b) => a << shiftCount(b)),
  arithmetic('sra', shiftRight, (a, b) => a >> shiftCount(b)),
  arithmetic('srl', shiftRight, (a, b) => BigInt.asUintN(64, a) >> shiftCount(b)),
];

export const NOT = new Operator('not', 1, (value) => {
  const known = asInt(value);
  return known && truth(known.value === 0);
});

export const LOG_TWO = new Operator('logtwo', 1, (value) => {
  const known = asInt(value);
  if (known && known.value <= 0) fail(`!logtwo needs a positive number, not ${known}`);
  return known && intValue(known.exact.toString(2).length - 1);
});

/** Negative, zero or positive. Records are only equal or not. */
function compare(left: Value, right: Value): number | undefined {
  if (left instanceof StringValue) {
    if (!(right instanceof StringValue)) return undefined;
    return left.value === right.value ? 0 : left.value < right.value ? -1 : 1;
  }
  if (left instanceof DefValue) return right instanceof DefValue ? Number(left !== right) : undefined;
  const a = asInt(left);
  const b = a && asInt(right);
  if (!a || !b) return undefined;
  return a.wide === undefined ? a.value - b.value : Number(a.wide - b.exact);
}

function comparison(name: string, holds: (order: number) => boolean): Operator {
  return new Operator(name, 2, (left, right) => {
    const order = compare(left, right);
    return order === undefined ? undefined : holds(order) ? TRUE : FALSE;
  });
}

export const EQUALITIES = [comparison('eq', (order) => order === 0), comparison('ne', (order) => order !== 0)];
export const ORDERINGS = [
  comparison('lt', (order) => order < 0),
  comparison('le', (order) => order <= 0),
  comparison('gt', (order) => order > 0),
  comparison('ge', (order) => order >= 0),
];

// Choices

export const IF = new Operator(
  'if',
  3,
  (condition, yes, no) => {
    const known = asInt(condition);
    return known && (known.value === 0 ? no : yes);
  },
  { chooses: true },
);

function printCond(cases: Value): string {
  return `!cond(${(cases as ListValue).elements.map((part, index) => (index === 0 ? '' : index % 2 ? ': ' : ', ') + part).join('')})`;
}

/** Its operand is a list in which conditions and values alternate. */
export const COND = new Operator(
  'cond',
  1,
  (cases, _b, _c, type) => {
    const { elements } = cases as ListValue;
    for (let index = 0; index < elements.length; index += 2) {
      const known = asInt(elements[index]);
      if (!known) return undefined;
      if (known.value !== 0) return coerce(elements[index + 1], type);
    }
    return fail(`no condition is true in ${printCond(cases)}`);
  },
  { print: printCond },
);

export const INITIALIZED = new Operator('initialized', 1, (value) => (value.concrete ? truth(value !== UNSET) : undefined));

// Strings. Lengths and positions count the bytes of UTF-8.

/** One character for each byte. */
function bytesOf(text: string): string {
  return /[^\0-\x7f]/.test(text) ? Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join('') : text;
}

export const STRING_CONCAT = new Operator('strconcat', 2, (a, b) => {
  return a instanceof StringValue && b instanceof StringValue ? new StringValue(a.value + b.value, a.isCode || b.isCode) : undefined;
});

function changeCase(name: string, letters: RegExp, change: (text: string) => string): Operator {
  return new Operator(name, 1, (text) => (text instanceof StringValue ? new StringValue(text.value.replace(letters, change)) : undefined));
}

export const TO_LOWER = changeCase('tolower', /[A-Z]+/g, (text) => text.toLowerCase());
export const TO_UPPER = changeCase('toupper', /[a-z]+/g, (text) => text.toUpperCase());

function checkStart(start: IntValue, bytes: string): number {
  return start.value >= 0 && start.value <= bytes.length ? start.value : fail(`the position ${start} is outside 0 to ${bytes.length}`);
}

export const SUBSTR = new Operator('substr', 3, (text, start, length) => {
  if (!(text instanceof StringValue && start instanceof IntValue && length instanceof IntValue)) return undefined;
  if (length.value < 0) fail(`the length ${length} is negative`);
  const bytes = bytesOf(text.value);
  const part = bytes.slice(checkStart(start, bytes), start.value + length.value);
  if (bytes === text.value) return new StringValue(part, text.isCode);
  return new StringValue(new TextDecoder().decode(Uint8Array.from(part, (byte) => byte.charCodeAt(0))), text.isCode);
});

export const FIND = new Operator('find', 3, (text, wanted, start) => {
  if (!(text instanceof StringValue && wanted instanceof StringValue && start instanceof IntValue)) return undefined;
  const bytes = bytesOf(text.value);
  return intValue(bytes.indexOf(bytesOf(wanted.value), checkStart(start, bytes)));
});

export const SUBST = new Operator('subst', 3, (target, replacement, value) => {
  if (target instanceof DefValue && replacement instanceof DefValue && value instanceof DefValue)
    return value === target ? replacement : value;
  // llvm-tblgen treats three variables like three records, and does not wait for their values.
  if (target instanceof VarValue && replacement instanceof VarValue && value instanceof VarValue) {
    return value.name === target.name ? replacement : value;
  }
  if (!(target instanceof StringValue && replacement instanceof StringValue && value instanceof StringValue)) return undefined;
  if (target.value === '') fail('!subst cannot replace the empty string');
  return new StringValue(value.value.split(target.value).join(replacement.value));
});

export const INTERLEAVE = new Operator('interleave', 2, (list, separator) => {
  if (!(list instanceof ListValue && separator instanceof StringValue)) return undefined;
  const parts: string[] = [];
  let isCode = false;
  for (const element of list.elements) {
    const part = element instanceof StringValue ? element.value : asInt(element)?.toString();
    if (part === undefined) return undefined;
    isCode ||= parts.length > 0 && element instanceof StringValue && element.isCode;
    parts.push(part);
  }
  return new StringValue(parts.join(separator.value), isCode);
});

export const REPR = new Operator('repr', 1, (value) => {
  if (!value.concrete) return undefined;
  return new StringValue(value instanceof DefValue ? printRecord(value.record) : value.toString());
});

// biome-ignore format: a table
const CHARACTER_CLASSES: Readonly<Record<string, string>> = {
  alnum: 'A-Za-z0-9', alpha: 'A-Za-z', blank: ' \\t', cntrl: '\\0-\\x1f\\x7f', digit: '0-9', graph: '!-~', lower: 'a-z', print: ' -~',
  punct: '!-/:-@\\[-`{-~', space: ' \\t-\\r', upper: 'A-Z', xdigit: '0-9A-Fa-f',
};

/** From a POSIX extended expression, where a backslash only quotes, and is an ordinary character between brackets. */
function regularExpression(posix: string): RegExp {
  const invalid = (): never => fail(`"${posix}" is not a valid regular expression`);
  const translated = bytesOf(posix).replace(
    /\\([A-Za-z0])|\\.|\[(\^?)(\]?(?:\[:\w+:\]|[^\]])*)\]/gs,
    (whole, letter, negation, members) => {
      if (members === undefined) return letter ?? whole;
      const spelled = (members as string).replace(/\[:(\w+):\]|[\\\]]/g, (mark, name) =>
        name ? (CHARACTER_CLASSES[name] ?? invalid()) : `\\${mark}`,
      );
      return `[${negation}${spelled}]`;
    },
  );
  try {
    return new RegExp(translated, 's');
  } catch {
    return invalid();
  }
}

export const MATCH = new Operator('match', 2, (text, pattern) => {
  if (!(text instanceof StringValue && pattern instanceof StringValue)) return undefined;
  return regularExpression(pattern.value).test(bytesOf(text.value)) ? TRUE : FALSE;
});

// Lists

function sizeOf(value: Value): number | undefined {
  if (value instanceof ListValue) return value.elements.length;
  if (value instanceof DagValue) return value.args.length;
  return value instanceof StringValue ? bytesOf(value.value).length : undefined;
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
  const kept = list.elements.filter((element) => !unwanted.elements.some((other) => compare(element, other) === 0));
  return new ListValue(kept, list.elementType);
});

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

function sequence(start: bigint, end: bigint, step: bigint): ListValue {
  const elements = new Array<Value>(checkLength(Math.max(0, Math.ceil(Number(end - start) / Number(step)))));
  for (let index = 0, next = start; index < elements.length; index++, next += step) elements[index] = wideIntValue(next);
  return new ListValue(elements, INT);
}

/** Counts up or down, and includes both ends. */
export function closedRange({ exact: first }: IntValue, { exact: last }: IntValue): ListValue {
  return first <= last ? sequence(first, last + 1n, 1n) : sequence(first, last - 1n, -1n);
}

export const CLOSED_RANGE = new Operator(
  'closedrange',
  2,
  (first, last) => (first instanceof IntValue && last instanceof IntValue ? closedRange(first, last) : undefined),
  { print: (first, last) => `${first}...${last}` },
);

export const RANGE = new Operator('range', 3, (start, end, step) => {
  if (!(start instanceof IntValue && end instanceof IntValue && step instanceof IntValue)) return undefined;
  return step.value === 0 ? fail('the step of !range is 0') : sequence(start.exact, end.exact, step.exact);
});

// Operators that bind variables

function mapDag(dag: DagValue, map: (value: Value) => Value): DagValue {
  const operator = map(dag.operator);
  const args = dag.args.map((arg) => (arg instanceof DagValue ? mapDag(arg, map) : map(arg)));
  return new DagValue(operator, dag.operatorName, args, dag.names);
}

export function forEachOperator(name: string): Operator {
  const variables = new Variables([name]);
  const fold: Fold = (items, _b, body, type, { record }) => {
    const map = (item: Value): Value => new Substitution(variables, [item], record).resolve(body);
    if (items instanceof DagValue) return mapDag(items, map);
    return items instanceof ListValue && type.element ? new ListValue(items.elements.map(map), type.element) : undefined;
  };
  return new Operator('foreach', 3, fold, { binds: [name], print: (items, _b, body) => `!foreach(${name}, ${items}, ${body})` });
}

export function filterOperator(name: string): Operator {
  const variables = new Variables([name]);
  const fold: Fold = (list, _b, test, type, { record }) => {
    if (!(list instanceof ListValue && type.element)) return undefined;
    const kept: Value[] = [];
    for (const element of list.elements) {
      const verdict = asInt(new Substitution(variables, [element], record).resolve(test));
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

// Dags

export const DAG_CONCAT = new Operator('con', 2, (a, b) => {
  if (!(a instanceof DagValue && b instanceof DagValue)) return undefined;
  if (![a, b].every(({ operator }) => operator === UNSET || operator instanceof DefValue)) return undefined;
  if (a.operator !== b.operator && a.operator !== UNSET && b.operator !== UNSET) fail(`${a} and ${b} have different operators`);
  const operator = a.operator === UNSET ? b.operator : a.operator;
  return new DagValue(operator, a.operatorName ?? b.operatorName, a.args.concat(b.args), a.names.concat(b.names));
});

const nameIn = (value: Value): string | undefined => (value instanceof StringValue ? value.value : undefined);
const nameAsValue = (name: string | undefined): Value => (name === undefined ? UNSET : new StringValue(name));
const isName = (value: Value): boolean => value === UNSET || value instanceof StringValue;

export const MAKE_DAG = new Operator('dag', 3, (operator, args, names) => {
  const known = args instanceof ListValue ? args : names;
  if (!(known instanceof ListValue)) return undefined;
  const [values, labels] = [args, names].map((list) =>
    list === UNSET ? known.elements.map(() => UNSET) : list instanceof ListValue ? list.elements : undefined,
  );
  if (!values || !labels || values.length !== labels.length || !labels.every(isName)) return undefined;
  return new DagValue(operator, undefined, values, labels.map(nameIn));
});

export const GET_DAG_OPERATOR = new Operator('getdagop', 1, (dag, _b, _c, type) => {
  if (!(dag instanceof DagValue)) return undefined;
  return dag.operator.type.isA(type) ? dag.operator : fail(`the operator of ${dag} is not of type ${type}`);
});

export const SET_DAG_OPERATOR = new Operator('setdagop', 2, (dag, operator) =>
  dag instanceof DagValue && operator instanceof DefValue ? new DagValue(operator, undefined, dag.args, dag.names) : undefined,
);

export const GET_DAG_OPERATOR_NAME = new Operator('getdagopname', 1, (dag) =>
  dag instanceof DagValue ? nameAsValue(dag.operatorName) : undefined,
);

export const SET_DAG_OPERATOR_NAME = new Operator('setdagopname', 2, (dag, name) =>
  dag instanceof DagValue && isName(name) ? new DagValue(dag.operator, nameIn(name), dag.args, dag.names) : undefined,
);

/** An operator whose first operands are a dag and the index or name of an argument. */
function onArgument(
  name: string,
  arity: number,
  fold: (dag: DagValue, index: number, operand: Value, type: Type) => Value | undefined,
): Operator {
  return new Operator(name, arity, (dag, key, operand, type) => {
    if (!(dag instanceof DagValue && (key instanceof IntValue || key instanceof StringValue))) return undefined;
    const index = key instanceof IntValue ? key.value : dag.names.indexOf(key.value);
    return dag.args[index] ? fold(dag, index, operand, type) : fail(`${dag} has no argument ${key}`);
  });
}

function replaced<T>(items: readonly T[], index: number, item: T): T[] {
  return items.map((old, at) => (at === index ? item : old));
}

export function getDagArgumentOperator(type: Type): Operator {
  return onArgument(`getdagarg<${type}>`, 2, ({ args }, index) => (args[index].type.convertsTo(type) ? args[index] : UNSET));
}

export const GET_DAG_NAME = onArgument('getdagname', 2, (dag, index) => nameAsValue(dag.names[index]));

export const SET_DAG_ARGUMENT = onArgument(
  'setdagarg',
  3,
  (dag, index, value) => new DagValue(dag.operator, dag.operatorName, replaced(dag.args, index, value), dag.names),
);

export const SET_DAG_NAME = onArgument('setdagname', 3, (dag, index, name) =>
  isName(name) ? new DagValue(dag.operator, dag.operatorName, dag.args, replaced(dag.names, index, nameIn(name))) : undefined,
);

// Records

export function fieldOperator(field: string): Operator {
  const fold: Fold = (owner, _b, _c, _type, context) => {
    if (!(owner instanceof DefValue)) return undefined;
    if (owner.record === context.record) fail(`'${owner}' cannot read its own field '${field}' through its name`);
    const value = owner.record.find(field);
    return value?.mask === 0 ? value : undefined;
  };
  return new Operator(field, 1, fold, { print: (owner) => `${owner}.${field}` });
}

export function isAOperator(wanted: Type): Operator {
  return new Operator(`isa<${wanted}>`, 1, (value) => {
    if (value === UNSET) return undefined;
    if (value.type.convertsTo(wanted)) return truth(true);
    return wanted.kind !== 'record' || value.concrete ? truth(false) : undefined;
  });
}

export function existsOperator(wanted: Type, keeper: RecordKeeper): Operator {
  const fold: Fold = (name, _b, _c, _type, { record, final }) => {
    if (!(name instanceof StringValue)) return undefined;
    const found: TableRecord | undefined = keeper.defs.get(name.value) ?? (final && namesItself(name.value, record) ? record : undefined);
    return found ? truth(found.ancestry.type.isA(wanted)) : final ? truth(false) : undefined;
  };
  return new Operator(`exists<${wanted}>`, 1, fold, { waitsForFinal: true });
}

export function instancesOperator(wanted: Type, keeper: RecordKeeper): Operator {
  const fold: Fold = (pattern, _b, _c, _type, { record, final }) => {
    if ((record && !final) || !(pattern instanceof StringValue)) return undefined;
    const expression = regularExpression(pattern.value);
    const found = keeper.derivedFrom(wanted.toString(), 'name').filter((each) => expression.test(each.name));
    const references = found.map((each) => each.reference);
    return new ListValue(references, wanted);
  };
  return new Operator(`instances<${wanted}>`, 1, fold, { waitsForFinal: true });
}

export function concatenate(a: Value, b: Value): Value {
  return STRING_CONCAT.apply([a, b], STRING);
}
