/**
 * Substitutes values for variables. An operation is folded when it is made, and again only when an operand changes. That order is
 * visible: it decides what `-print-records` shows for a class, and how anonymous records are numbered.
 *
 * Each kind of node has a small function of its own, which V8 optimises early and seldom has to throw away. These give
 * undefined if nothing changed, because comparing two terms of any sort costs a call even in optimised code.
 */
import { type Bindings, Role } from './bindings.ts';
import { bitOf, truthOf } from './conversions.ts';
import { freeVariables } from './free-variables.ts';
import { isDecided, newOperation } from './operation.ts';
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

export function resolve(term: Term, bindings: Bindings): Term {
  return changed(term, bindings) ?? term;
}

/** Like `resolve`, but undefined if the term stays as it is. */
export function changed(term: Term, bindings: Bindings): Term | undefined {
  return typeof term === 'object' && (term.mask & bindings.mask) !== 0 ? substitute(term, bindings) : undefined;
}

/**
 * An argument that a class uses twice is one node in two places. A node that has once been met twice under one stamp keeps its results
 * from then on. Others do not, since that would keep much garbage alive.
 */
function substitute(node: Node, bindings: Bindings): Term | undefined {
  const { kind } = node;
  if (kind === Kind.Variable) return lookUp(node as Variable, bindings);
  const isRepeat = node.stamp === bindings.stamp;
  if (isRepeat && node.result !== null) return node.result;
  const step = STEPS[kind];
  const result = kind === Kind.Strict ? inStrict(node as Operation, bindings) : step(node as never, bindings);
  node.stamp = bindings.stamp;
  if (isRepeat || node.result !== null) node.result = result;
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

function lookUp(variable: Variable, bindings: Bindings): Term | undefined {
  const slot = slotOf(variable, bindings);
  if (slot < 0) return undefined;
  const value = bindings.values[slot];
  const isSettled = typeof value !== 'object' || ((value.mask & bindings.mask) === 0 && value.kind !== Kind.Unset);
  return isSettled && bindings.whole === undefined ? value : lookUpWithCare(variable, slot, bindings);
}

function lookUpWithCare(variable: Variable, slot: number, part: Bindings): Term | undefined {
  if (part.hidden?.includes(nameOf(variable))) return undefined;
  const bindings = part.whole ?? part;
  const { values, role } = bindings;
  let value: Term | null | undefined = values[slot];
  if (value === UNSET && role === Role.Fields) return undefined;
  if ((maskOf(value) & bindings.mask) !== 0 && (values.length > 1 || role === Role.Fields)) value = resolveSlot(slot, bindings);
  return value === null || value === variable ? undefined : value;
}

function resolveSlot(slot: number, bindings: Bindings): Term | null | undefined {
  bindings.resolved ??= new Array(bindings.values.length);
  const { resolved } = bindings;
  if (resolved[slot] === undefined) {
    // Meanwhile the variable stands for itself, so the results from inside and outside may differ.
    resolved[slot] = null;
    bindings.renewStamp();
    resolved[slot] = resolve(bindings.values[slot], bindings);
    bindings.renewStamp();
  }
  return resolved[slot];
}

function inAnonymousName(name: Variable, bindings: Bindings): Term | undefined {
  const { renaming } = bindings.whole ?? bindings;
  if (renaming?.from === nameOf(name)) return renaming.to;
  return bindings.final ? nameOf(name) : undefined;
}

function inItems(aggregate: Aggregate, bindings: Bindings): Term | undefined {
  const items = itemsOf(aggregate);
  let copy: Term[] | undefined;
  for (let index = 0; index < items.length; index++) {
    const item = changed(items[index], bindings);
    if (item === undefined) continue;
    copy ??= items.slice();
    copy[index] = item;
  }
  return copy && withItems(aggregate, copy);
}

function inBits(bits: Bits, bindings: Bindings): Term | undefined {
  const items = itemsOf(bits);
  // A bit that refers to an unset bit of a field keeps the reference. Encodings depend on this.
  const keepsUnsetBits = bindings.role === Role.Fields && bindings.whole === undefined;
  const { mask } = bindings;
  let copy: Term[] | undefined;
  let source: Node = UNSET;
  let newSource: Term | undefined;
  for (let index = 0; index < items.length; index++) {
    const bit = items[index];
    if (typeof bit !== 'object' || (bit.mask & mask) === 0) continue;
    const from = isVariableBit(bit) ? sourceOf(bit) : bit;
    if (from !== source) {
      source = from;
      newSource = substitute(from, bindings);
    }
    if (newSource === undefined) continue;
    const resolved = bitOf(newSource, isVariableBit(bit) ? indexOf(bit) : 0);
    if (typeof resolved === 'object' && (resolved === bit || (resolved === UNSET && keepsUnsetBits))) continue;
    copy ??= items.slice();
    copy[index] = resolved;
  }
  return copy && withItems(bits, copy);
}

function inVariableBit(bit: VariableBit, bindings: Bindings): Term | undefined {
  const source = substitute(sourceOf(bit), bindings);
  return source === undefined ? undefined : bitOf(source, indexOf(bit));
}

/** The operation with those operands that have changed, folded if it can be. */
function refold(old: Operation, newA: Term | undefined, newB: Term | undefined, newC: Term | undefined, bindings: Bindings) {
  const { operator, type } = old;
  const isSame = newA === undefined && newB === undefined && newC === undefined;
  if (isSame && (operator.mask & bindings.mask) === 0) return undefined;
  const a = newA ?? old.a;
  const b = newB ?? old.b;
  const c = newC ?? old.c;
  return operator.fold(a, b, c, type, bindings) ?? (isSame ? undefined : newOperation(operator, a, b, c, type));
}

function inStrict(operation: Operation, bindings: Bindings): Term | undefined {
  const { a, b, c } = operation;
  return refold(operation, changed(a, bindings), changed(b, bindings), changed(c, bindings), bindings);
}

function inShortCircuit(operation: Operation, bindings: Bindings): Term | undefined {
  const a = changed(operation.a, bindings);
  const { operator } = operation;
  if (isDecided(operator, a ?? operation.a)) return operator.absorbing;
  return refold(operation, a, changed(operation.b, bindings), undefined, bindings);
}

function inChoice(operation: Operation, bindings: Bindings): Term | undefined {
  const { b, c } = operation;
  const condition = changed(operation.a, bindings);
  const holds = condition === undefined ? undefined : truthOf(condition);
  if (holds !== undefined) return resolve(holds ? b : c, bindings);
  return refold(operation, condition, changed(b, bindings), changed(c, bindings), bindings);
}

function inInstance(operation: Operation, bindings: Bindings): Term | undefined {
  return inStrict(operation, bindings.final ? bindings.restricted(undefined, false) : bindings);
}

function inBinderAfresh(operation: Operation, bindings: Bindings): Term | undefined {
  const { names, mask } = operation.operator.binds;
  const inner = mask & bindings.mask ? bindings.restricted(names, bindings.final) : bindings;
  return refold(operation, changed(operation.a, bindings), changed(operation.b, bindings), changed(operation.c, inner), bindings);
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
function inBinder(operation: Operation, bindings: Bindings): Term | undefined {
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
  if (result === undefined || maskOf(result) !== 0) return result;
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

/** By kind, but for constants and the two commonest kinds. */
const STEPS: ((node: never, bindings: Bindings) => Term | undefined)[] = [];
STEPS[Kind.List] = inItems;
STEPS[Kind.Bits] = inBits;
STEPS[Kind.Dag] = inItems;
STEPS[Kind.VariableBit] = inVariableBit;
STEPS[Kind.AnonymousName] = inAnonymousName;
STEPS[Kind.ShortCircuit] = inShortCircuit;
STEPS[Kind.Choice] = inChoice;
STEPS[Kind.Binder] = inBinder;
STEPS[Kind.Instance] = inInstance;
