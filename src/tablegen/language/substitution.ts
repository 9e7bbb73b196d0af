/**
 * Substitutes values for variables. An operation is folded when it is made, and again only when an operand changes. That order is
 * visible: it decides what `-print-records` shows for a class, and how anonymous records are numbered.
 *
 * Each kind of node has a small function of its own, which V8 optimises early and seldom has to throw away.
 */
import { type Bindings, Role } from './bindings.ts';
import { asInteger, bitOf, truthOf } from './conversions.ts';
import { freeVariables } from './free-variables.ts';
import { newOperation } from './operation.ts';
import {
  type Aggregate,
  type Bits,
  indexOf,
  isVariableBit,
  itemsOf,
  Kind,
  maskOf,
  type Node,
  nameOf,
  type Operation,
  sourceOf,
  type Term,
  UNSET,
  type Variable,
  type VariableBit,
  withItems,
} from './terms.ts';

/** Gives the same term back if nothing changed. */
export function resolve(term: Term, bindings: Bindings): Term {
  return typeof term === 'object' && (term.mask & bindings.mask) !== 0 ? substitute(term, bindings) : term;
}

/** An argument that a class uses twice is one node in two places. The stamp saves doing its work twice. */
export function substitute(node: Node, bindings: Bindings): Term {
  const { kind } = node;
  if (kind === Kind.Variable) return lookUp(node as Variable, bindings);
  if (node.stamp === bindings.stamp) return node.result as Term;
  const step = STEPS[kind];
  const result = step(node as never, bindings);
  node.stamp = bindings.stamp;
  node.result = result;
  return result;
}

function findSlot(variable: Variable, { names }: Bindings): number {
  variable.b = names;
  variable.c = names.indexOf(nameOf(variable));
  return variable.c;
}

/** -1 if it has none. */
function slotOf(variable: Variable, bindings: Bindings): number {
  return variable.b === bindings.names ? variable.c : findSlot(variable, bindings);
}

function lookUp(variable: Variable, bindings: Bindings): Term {
  const slot = slotOf(variable, bindings);
  if (slot < 0) return variable;
  const value = bindings.values[slot];
  const isSettled = typeof value !== 'object' || ((value.mask & bindings.mask) === 0 && value !== UNSET);
  return isSettled && bindings.whole === undefined ? value : lookUpWithCare(variable, slot, bindings);
}

function lookUpWithCare(variable: Variable, slot: number, part: Bindings): Term {
  if (part.hidden?.includes(nameOf(variable))) return variable;
  const bindings = part.whole ?? part;
  const { values, role } = bindings;
  const value = values[slot];
  if (value === UNSET && role === Role.Fields) return variable;
  if ((maskOf(value) & bindings.mask) === 0 || (values.length === 1 && role !== Role.Fields)) return value;
  bindings.resolved ??= new Array(values.length);
  const { resolved } = bindings;
  if (resolved[slot] === undefined) {
    // Meanwhile the variable stands for itself, so the results from inside and outside may differ.
    resolved[slot] = null;
    bindings.renewStamp();
    resolved[slot] = substitute(value as Node, bindings);
    bindings.renewStamp();
  }
  return resolved[slot] ?? variable;
}

function inAnonymousName(name: Variable, bindings: Bindings): Term {
  const { renaming } = bindings.whole ?? bindings;
  if (renaming?.from === nameOf(name)) return renaming.to;
  return bindings.final ? nameOf(name) : name;
}

function inItems(aggregate: Aggregate, bindings: Bindings): Term {
  const items = itemsOf(aggregate);
  let changed: Term[] | undefined;
  for (let index = 0; index < items.length; index++) {
    const item = items[index];
    const resolved = resolve(item, bindings);
    if (resolved === item) continue;
    changed ??= items.slice();
    changed[index] = resolved;
  }
  return changed === undefined ? aggregate : withItems(aggregate, changed);
}

function inBits(bits: Bits, bindings: Bindings): Term {
  const items = itemsOf(bits);
  // A bit that refers to an unset bit of a field keeps the reference. Encodings depend on this.
  const keepsUnsetBits = bindings.role === Role.Fields && bindings.whole === undefined;
  const { mask } = bindings;
  let changed: Term[] | undefined;
  let source: Node | undefined;
  let resolvedSource: Term = UNSET;
  for (let index = 0; index < items.length; index++) {
    const bit = items[index];
    if (typeof bit !== 'object' || (bit.mask & mask) === 0) continue;
    let resolved: Term;
    if (isVariableBit(bit)) {
      if (sourceOf(bit) !== source) {
        source = sourceOf(bit);
        resolvedSource = substitute(source, bindings);
      }
      resolved = resolvedSource === source ? bit : bitOf(resolvedSource, indexOf(bit));
    } else resolved = bitOf(substitute(bit, bindings), 0);
    if (resolved === bit || (resolved === UNSET && keepsUnsetBits)) continue;
    changed ??= items.slice();
    changed[index] = resolved;
  }
  return changed === undefined ? bits : withItems(bits, changed);
}

function inVariableBit(bit: VariableBit, bindings: Bindings): Term {
  const source = substitute(sourceOf(bit), bindings);
  return source === sourceOf(bit) ? bit : bitOf(source, indexOf(bit));
}

/** The operation with these operands, folded if it can be. */
function refold(operation: Operation, a: Term, b: Term, c: Term, bindings: Bindings): Term {
  const { operator, type } = operation;
  const isSame = a === operation.a && b === operation.b && c === operation.c;
  if (isSame && (operator.mask & bindings.mask) === 0) return operation;
  return operator.fold(a, b, c, type, bindings) ?? (isSame ? operation : newOperation(operator, a, b, c, type));
}

function inStrict(operation: Operation, bindings: Bindings): Term {
  const { a, b, c } = operation;
  return refold(operation, resolve(a, bindings), resolve(b, bindings), resolve(c, bindings), bindings);
}

function inShortCircuit(operation: Operation, bindings: Bindings): Term {
  const a = resolve(operation.a, bindings);
  const { absorbing } = operation.operator;
  if (asInteger(a) === absorbing) return absorbing as number;
  return refold(operation, a, resolve(operation.b, bindings), operation.c, bindings);
}

function inChoice(operation: Operation, bindings: Bindings): Term {
  const { b, c } = operation;
  const condition = resolve(operation.a, bindings);
  const holds = truthOf(condition);
  if (holds !== undefined) return resolve(holds ? b : c, bindings);
  return refold(operation, condition, resolve(b, bindings), resolve(c, bindings), bindings);
}

function inInstance(operation: Operation, bindings: Bindings): Term {
  return inStrict(operation, bindings.final ? bindings.restricted(undefined, false) : bindings);
}

function inBinderAfresh(operation: Operation, bindings: Bindings): Term {
  const { names, mask } = operation.operator.binds;
  const inner = mask & bindings.mask ? bindings.restricted(names, bindings.final) : bindings;
  return refold(operation, resolve(operation.a, bindings), resolve(operation.b, bindings), resolve(operation.c, inner), bindings);
}

/** The last constant that a binder gave, and what its free variables stood for. */
interface Recollection {
  readonly variables: readonly Variable[];
  inputs: readonly Term[];
  result: Term | undefined;
}

const recollections = new WeakMap<Operation, Recollection>();

function inputOf(variable: Variable, bindings: Bindings): Term {
  const slot = slotOf(variable, bindings);
  return slot < 0 ? variable : bindings.values[slot];
}

/** Successive records mostly ask a loop for the same list. While a record is incomplete, no later definition can change a constant. */
function inBinder(operation: Operation, bindings: Bindings): Term {
  const isFirstUse = operation.stamp === 0;
  if (isFirstUse || bindings.role !== Role.Arguments || bindings.record === undefined || bindings.whole !== undefined) {
    return inBinderAfresh(operation, bindings);
  }
  let last = recollections.get(operation);
  if (last === undefined) {
    last = { variables: freeVariables(operation), inputs: [], result: undefined };
    recollections.set(operation, last);
  }
  const { variables, inputs } = last;
  let agreeing = 0;
  while (agreeing < inputs.length && inputOf(variables[agreeing], bindings) === inputs[agreeing]) agreeing++;
  if (last.result !== undefined && agreeing === variables.length) return last.result;
  const result = inBinderAfresh(operation, bindings);
  if (maskOf(result) !== 0) return result;
  const current: Term[] = variables.slice();
  for (let index = 0; index < current.length; index++) {
    const input = inputOf(variables[index], bindings);
    // It would depend on further variables.
    if (maskOf(input) & bindings.mask && slotOf(variables[index], bindings) >= 0) return result;
    current[index] = input;
  }
  last.inputs = current;
  last.result = result;
  return result;
}

/** By kind. Constants need none. */
const STEPS: ((node: never, bindings: Bindings) => Term)[] = [];
STEPS[Kind.List] = inItems;
STEPS[Kind.Bits] = inBits;
STEPS[Kind.Dag] = inItems;
STEPS[Kind.VariableBit] = inVariableBit;
STEPS[Kind.AnonymousName] = inAnonymousName;
STEPS[Kind.Strict] = inStrict;
STEPS[Kind.ShortCircuit] = inShortCircuit;
STEPS[Kind.Choice] = inChoice;
STEPS[Kind.Binder] = inBinder;
STEPS[Kind.Instance] = inInstance;
