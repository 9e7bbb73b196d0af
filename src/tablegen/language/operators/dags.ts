/** Operators on dags. */
import { fail, Operator } from '../operation.ts';
import type { Type } from '../types.ts';
import { DagValue, DefValue, IntValue, ListValue, StringValue, UNSET, type Value } from '../values.ts';

function hasKnownOperator(dag: DagValue): boolean {
  return dag.operator === UNSET || dag.operator instanceof DefValue;
}

export const DAG_CONCAT = new Operator('con', 2, (a, b) => {
  if (!(a instanceof DagValue && b instanceof DagValue)) return undefined;
  if (!hasKnownOperator(a) || !hasKnownOperator(b)) return undefined;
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
