/**
 * The evaluator's values: immutable trees that stay symbolic until their variables are substituted. Generators see them through values.ts.
 *
 * A run is too short for V8 to learn many shapes of object. So an `int`, a `bit` and a `string` are JavaScript's own, and everything
 * else is a `Node`, which has one shape. A node's mask summarises the names in it, so a substitution skips trees that it cannot change.
 */
import type { Operator } from './operation.ts';
import type { TableRecord } from './record.ts';
import { BIT, bitsType, DAG, INT, STRING, type Type, UNTYPED } from './types.ts';

/** A `bigint` only where a `number` would not be exact. */
export type Integer = number | bigint;
/** Since 0, false and '' are terms, test for a missing one with `=== undefined`. */
export type Term = Integer | boolean | string | Node;

export const enum Kind {
  Unset,
  Code,
  Def,
  List,
  Bits,
  Dag,
  VariableBit,
  /** `anonymous_N`. It is a variable until its record is complete, because each copy that a loop or `defm` makes gets another number. */
  AnonymousName,
  Variable,
  // The rest are operations, by the way in which their operands are resolved.
  Strict,
  /** One value of the first operand decides the result alone. */
  ShortCircuit,
  /** The first operand picks one of the other two, and the other is never resolved. */
  Choice,
  /** Binds variables in its third operand. */
  Binder,
  /** Its operands are resolved as if the record were still incomplete. */
  Instance,
}

/** In a mask: an operator that is not folded. No substitution has this bit. */
export const UNFOLDED = 1;
/** In a mask: an operator that waits for its record's final resolution. */
export const WAITS_FOR_FINAL = 2;
/** The rest of a mask's bits stand for names. */
export const ALL_NAMES = 0x3ffffffc;
const ANONYMOUS_BIT = 4;
const PLAIN_NAME_BITS = 10;
const OWNER_BITS = 17;

/** Stands in a node for an operand or part that it does not have. */
export const ABSENT = 0;

export class Node<K extends Kind = Kind, A = unknown, B = unknown, C = unknown, O = unknown> {
  /** Of the last substitution in this node. In an interned constant, its hash. */
  stamp = 0;
  /** Of that substitution, or null if it is not kept. In a constant, the equal one that is interned. */
  result: Term | undefined | null = null;

  constructor(
    readonly kind: K,
    readonly type: Type,
    /** 0 in a constant, which is made of literals alone. `?` is a literal. */
    readonly mask: number,
    readonly operator: O,
    readonly a: A,
    public b: B,
    public c: C,
  ) {}
}

/** `[{ code }]`, which is a string that prints differently. */
export type Code = Node<Kind.Code, string>;
/** A reference to a record. There is one for each record. If `Class<arguments>` made that, its items are the arguments. */
export type Def = Node<Kind.Def, Term[], TableRecord>;
export type List = Node<Kind.List, Term[]>;
/** Least significant first. Each item is a boolean, `UNSET`, a `VariableBit`, or a symbolic term of type `bit`. */
export type Bits = Node<Kind.Bits, Term[]>;
/** The first item is the operator. Each item has a name, without its `$`, or `UNSET`. */
export type Dag = Node<Kind.Dag, Term[], Term[]>;
export type Aggregate = List | Bits | Dag;
/** One bit of a value that is not known, such as `rd{2}` in an encoding. */
export type VariableBit = Node<Kind.VariableBit, Node, number>;
/** A field, template argument or loop variable, by name. `b` is the table in which it was last looked up, and `c` its slot there. */
export type Variable = Node<Kind.Variable | Kind.AnonymousName, string, unknown, number>;
export type Operation = Node<Kind, Term, Term, Term, Operator>;

export function isList(term: Term): term is List {
  return typeof term === 'object' && term.kind === Kind.List;
}

export function isBits(term: Term): term is Bits {
  return typeof term === 'object' && term.kind === Kind.Bits;
}

export function isDag(term: Term): term is Dag {
  return typeof term === 'object' && term.kind === Kind.Dag;
}

export function isDef(term: Term): term is Def {
  return typeof term === 'object' && term.kind === Kind.Def;
}

export function isCode(term: Term): term is Code {
  return typeof term === 'object' && term.kind === Kind.Code;
}

export function isVariableBit(term: Term): term is VariableBit {
  return typeof term === 'object' && term.kind === Kind.VariableBit;
}

export function isVariable(term: Term): term is Variable {
  return typeof term === 'object' && (term.kind === Kind.Variable || term.kind === Kind.AnonymousName);
}

export function isOperation(term: Term): term is Operation {
  return typeof term === 'object' && term.kind >= Kind.Strict;
}

export function isInteger(term: Term): term is Integer {
  return typeof term === 'number' || typeof term === 'bigint';
}

export function itemsOf(aggregate: Aggregate): Term[] {
  return aggregate.a;
}

export function namesOf(dag: Dag): Term[] {
  return dag.b;
}

export function recordOf(def: Def): TableRecord {
  return def.b;
}

export function nameOf(variable: Variable): string {
  return variable.a;
}

export function sourceOf(bit: VariableBit): Node {
  return bit.a;
}

export function indexOf(bit: VariableBit): number {
  return bit.b;
}

export function elementTypeOf(list: List): Type {
  return list.type.element as Type;
}

/** The characters of a string or a code fragment. */
export function textOf(term: Term): string | undefined {
  return typeof term === 'string' ? term : isCode(term) ? term.a : undefined;
}

export function maskOf(term: Term): number {
  return typeof term === 'object' ? term.mask : 0;
}

export function typeOf(term: Term): Type {
  return typeof term === 'object' ? term.type : typeof term === 'string' ? STRING : typeof term === 'boolean' ? BIT : INT;
}

/** The template arguments of one class (`Class:argument`) are substituted together, so they share a bit. */
function maskOfName(name: string): number {
  const colon = name.indexOf(':');
  const hash = hashOfText(colon < 0 ? name : name.slice(0, colon));
  return (ANONYMOUS_BIT * 2) << (colon < 0 ? hash % PLAIN_NAME_BITS : PLAIN_NAME_BITS + (hash % OWNER_BITS));
}

export function hashOfText(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (hash * 31 + text.charCodeAt(at)) & 0xffffff;
  return hash;
}

function maskOfAll(terms: readonly Term[]): number {
  let mask = 0;
  for (let index = 0; index < terms.length; index++) mask |= maskOf(terms[index]);
  return mask;
}

/** Marks a constant that equals no other as interned. */
function unique<T extends Node>(node: T, hash: number): T {
  node.stamp = hash;
  node.result = node;
  return node;
}

// V8 throws away optimised code whenever a field first holds another sort of value, so these two show it both sorts at the start.
new Node(Kind.Unset, UNTYPED, 0, ABSENT, ABSENT, ABSENT, ABSENT).result = ABSENT;
/** `?` */
export const UNSET: Node = unique(new Node(Kind.Unset, UNTYPED, 0, undefined, undefined, undefined, undefined), 2);

export function newDef(record: TableRecord, type: Type, hash: number): Def {
  return unique(new Node(Kind.Def, type, 0, undefined, NO_TERMS, record, ABSENT), hash);
}

/** Has no record yet. Interning it finds the one that has, if there is one. */
export function newInstanceDef(type: Type, args: Term[]): Node<Kind.Def, Term[], TableRecord | undefined> {
  return new Node(Kind.Def, type, 0, undefined, args, undefined, ABSENT);
}

export function newText(text: string, asCode: boolean): Term {
  return asCode ? new Node(Kind.Code, STRING, 0, undefined, text, ABSENT, ABSENT) : text;
}

export function newList(items: Term[], elementType: Type): List {
  return new Node(Kind.List, elementType.listOf(), maskOfAll(items), undefined, items, ABSENT, ABSENT);
}

export function newBits(items: Term[]): Bits {
  return new Node(Kind.Bits, bitsType(items.length), maskOfAll(items), undefined, items, ABSENT, ABSENT);
}

export function newDag(items: Term[], names: Term[]): Dag {
  return new Node(Kind.Dag, DAG, maskOfAll(items), undefined, items, names, ABSENT);
}

/** Of the same kind and type, and with the same names. */
export function withItems<T extends Aggregate>(model: T, items: Term[]): T {
  const { kind } = model;
  return new Node(kind, model.type, maskOfAll(items), undefined, items, kind === Kind.Dag ? model.b : ABSENT, ABSENT) as T;
}

export function newVariable(name: string, type: Type): Variable {
  return new Node(Kind.Variable, type, maskOfName(name), undefined, name, ABSENT, ABSENT);
}

export function newAnonymousName(name: string): Variable {
  return new Node(Kind.AnonymousName, STRING, ANONYMOUS_BIT, undefined, name, ABSENT, ABSENT);
}

export function newVariableBit(source: Node, index: number): VariableBit {
  return new Node(Kind.VariableBit, BIT, source.mask | UNFOLDED, undefined, source, index, ABSENT);
}

const BLANKS: Term[] = [UNSET];
while (BLANKS.length < 256) BLANKS.push(UNSET);

/**
 * An array of `?`. Arrays of terms start as this or as a slice of another: V8 would give one that happens to hold only numbers
 * another shape, and one that was pushed to room for 16 more.
 */
export function blanks(length: number): Term[] {
  return length <= BLANKS.length ? BLANKS.slice(0, length) : new Array<Term>(length).fill(UNSET);
}

/** Never added to. */
export const NO_TERMS = blanks(0);

export function joined(first: readonly Term[], second: readonly Term[], skipped = 0): Term[] {
  const terms = blanks(first.length + second.length - skipped);
  let at = 0;
  for (; at < first.length; at++) terms[at] = first[at];
  for (let index = skipped; index < second.length; index++) terms[at++] = second[index];
  return terms;
}

export function appended(terms: readonly Term[], term: Term): Term[] {
  const last = blanks(1);
  last[0] = term;
  return joined(terms, last);
}

export function replaced(terms: readonly Term[], index: number, term: Term): Term[] {
  const copy = terms.slice();
  copy[index] = term;
  return copy;
}

export function areSame(one: readonly Term[], other: readonly Term[]): boolean {
  if (one.length !== other.length) return false;
  for (let index = 0; index < one.length; index++) if (one[index] !== other[index]) return false;
  return true;
}
