/** Operators on dags. A dag's operator is its first item, so its arguments count from 1 here. */
import { fail, Operator } from '../operation.ts';
import { show } from '../show.ts';
import {
  blanks,
  type Dag,
  isDag,
  isDef,
  isInteger,
  isList,
  itemsOf,
  joined,
  namesOf,
  newDag,
  replaced,
  type Term,
  textOf,
  typeOf,
  UNSET,
  withItems,
} from '../terms.ts';
import type { Type } from '../types.ts';
import { checkLength } from './lists.ts';

function isKnownOperator(operator: Term): boolean {
  return operator === UNSET || isDef(operator);
}

export const DAG_CONCAT = new Operator('con', 2, (a, b) => {
  if (!isDag(a) || !isDag(b)) return undefined;
  const first = itemsOf(a)[0];
  const second = itemsOf(b)[0];
  if (!isKnownOperator(first) || !isKnownOperator(second)) return undefined;
  if (first !== second && first !== UNSET && second !== UNSET) fail(`${show(a)} and ${show(b)} have different operators`);
  checkLength(itemsOf(a).length - 1 + itemsOf(b).length - 1);
  const items = joined(itemsOf(a), itemsOf(b), 1);
  const names = joined(namesOf(a), namesOf(b), 1);
  if (first === UNSET) items[0] = second;
  if (names[0] === UNSET) names[0] = namesOf(b)[0];
  return newDag(items, names);
});

/** A plain string or `?`. Undefined if the term is neither. */
function asName(term: Term): Term | undefined {
  return term === UNSET ? term : textOf(term);
}

export const MAKE_DAG = new Operator('dag', 3, (operator, args, labels) => {
  const known = isList(args) ? args : labels;
  if (!isList(known)) return undefined;
  const { length } = itemsOf(known);
  const [items, names] = [args, labels].map((list) =>
    list === UNSET ? blanks(length + 1) : isList(list) ? joined(blanks(1), itemsOf(list)) : undefined,
  );
  if (!items || !names || items.length !== names.length) return undefined;
  for (let index = 1; index <= length; index++) {
    const name = asName(names[index]);
    if (name === undefined) return undefined;
    names[index] = name;
  }
  items[0] = operator;
  return newDag(items, names);
});

export const GET_DAG_OPERATOR = new Operator('getdagop', 1, (dag, _b, _c, type) => {
  if (!isDag(dag)) return undefined;
  const [operator] = itemsOf(dag);
  return typeOf(operator).isA(type) ? operator : fail(`the operator of ${show(dag)} is not of type ${type}`);
});

export const SET_DAG_OPERATOR = new Operator('setdagop', 2, (dag, operator) =>
  isDag(dag) && isDef(operator) ? newDag(replaced(itemsOf(dag), 0, operator), replaced(namesOf(dag), 0, UNSET)) : undefined,
);

function withName(dag: Dag, index: number, label: Term): Term | undefined {
  const name = asName(label);
  return name === undefined ? undefined : newDag(itemsOf(dag), replaced(namesOf(dag), index, name));
}

export const GET_DAG_OPERATOR_NAME = new Operator('getdagopname', 1, (dag) => (isDag(dag) ? namesOf(dag)[0] : undefined));
export const SET_DAG_OPERATOR_NAME = new Operator('setdagopname', 2, (dag, name) => (isDag(dag) ? withName(dag, 0, name) : undefined));

/** An operator whose first operands are a dag and the index or name of an argument. */
function onArgument(name: string, arity: number, fold: (dag: Dag, index: number, operand: Term) => Term | undefined): Operator {
  return new Operator(name, arity, (dag, key, operand) => {
    const label = textOf(key);
    if (!isDag(dag) || (label === undefined && !isInteger(key))) return undefined;
    const index = label === undefined ? Number(key) + 1 : namesOf(dag).indexOf(label, 1);
    return index > 0 && index < itemsOf(dag).length ? fold(dag, index, operand) : fail(`${show(dag)} has no argument ${show(key)}`);
  });
}

export function getDagArgumentOperator(type: Type): Operator {
  return onArgument(`getdagarg<${type}>`, 2, (dag, index) => (typeOf(itemsOf(dag)[index]).convertsTo(type) ? itemsOf(dag)[index] : UNSET));
}

export const GET_DAG_NAME = onArgument('getdagname', 2, (dag, index) => namesOf(dag)[index]);
export const SET_DAG_ARGUMENT = onArgument('setdagarg', 3, (dag, index, value) => withItems(dag, replaced(itemsOf(dag), index, value)));
export const SET_DAG_NAME = onArgument('setdagname', 3, withName);
