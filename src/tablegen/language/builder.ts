/** Builds one record: fields, inheritance, substitution, and the last resolution that makes it a definition. */
import { formatDiagnostic } from '../../support/diagnostics.ts';
import { type Bindings, bind, bindFields } from './bindings.ts';
import { bitOf, split, truthOf } from './conversions.ts';
import { coerce, fail } from './operation.ts';
import { attribute, instantiationNotes } from './origins.ts';
import { type Check, NONE, type RecordKeeper, TableRecord } from './record.ts';
import type { Field } from './shapes.ts';
import { show, unquoted } from './show.ts';
import { changed, resolve } from './substitution.ts';
import type { Template } from './template.ts';
import {
  blanks,
  isBits,
  isVariable,
  isVariableBit,
  itemsOf,
  joined,
  maskOf,
  NO_TERMS,
  nameOf,
  newBits,
  sourceOf,
  type Term,
  textOf,
  typeOf,
  UNSET,
} from './terms.ts';
import { bitsType, type Type } from './types.ts';

/** A class or multiclass with its template arguments. */
export interface Reference {
  readonly template: Template;
  readonly position: number;
  /** For each slot of the template, the argument or the default. */
  readonly values: Term[];
  /** How many arguments were given by position. */
  readonly positional: number;
  /** The slots of those given by name. */
  readonly named: readonly number[];
}

/** `let name{bits} = value` */
export interface Assignment {
  readonly name: string;
  readonly position: number;
  /** Least significant first. */
  readonly bits: readonly number[] | undefined;
  readonly value: Term;
}

/** Binds the template arguments, and `NAME`. */
export function bindReference({ template, values }: Reference, name: Term, record: TableRecord | undefined): Bindings {
  values[0] = name;
  return bind(template.variables, values, record);
}

/** What a field of this type holds after an assignment. A `bits` field always holds separate bits. */
export function stored(value: Term, type: Type): Term | undefined {
  const converted = coerce(value, type);
  return type.kind !== 'bits' || converted === undefined || isBits(converted) ? converted : split(converted, type.width);
}

function storedIn({ name, type }: Field, value: Term): Term {
  return stored(value, type) ?? fail(`field '${name}' of type ${type} cannot hold ${show(value)}, of type ${typeOf(value)}`);
}

function store(record: TableRecord, index: number, value: Term): void {
  const field = record.layout.field(index);
  const { type } = field;
  let term = typeOf(value) === type && type.kind !== 'bits' ? value : storedIn(field, value);
  if (typeof term === 'object') {
    if (term.mask === 0) term = record.layout.keeper.constants.intern(term);
    else record.mask |= term.mask;
  }
  record.terms[index] = term;
}

/** Declaring a field again unsets it, and keeps its first type. */
export function declareField(record: TableRecord, field: Field): void {
  if (!record.has(field.name)) {
    record.layout = record.layout.with(field);
    if (record.terms === NO_TERMS) record.terms = blanks(0);
    record.terms.push(UNSET);
  }
  store(record, record.layout.indexOf(field.name), UNSET);
}

export function assign(record: TableRecord, { name, position, bits, value }: Assignment): void {
  try {
    const index = record.layout.indexOf(name);
    if (index < 0) fail(`'${record.name}' has no field '${name}'`);
    if (!bits && isVariable(value) && nameOf(value) === name) fail(`'${name}' is assigned to itself`);
    store(record, index, bits ? withBits(name, record.terms[index], bits, value) : value);
  } catch (error) {
    throw record.keeper.sources.locate(error, position, record.instantiationNotes());
  }
}

function withBits(name: string, old: Term, indexes: readonly number[], value: Term): Term {
  if (!isBits(old)) fail(`field '${name}' is not of a bits type`);
  const source =
    coerce(value, bitsType(indexes.length)) ??
    fail(`${show(value)}, of type ${typeOf(value)}, does not fit ${indexes.length} bits of '${name}'`);
  if (new Set(indexes).size < indexes.length) fail(`a bit of '${name}' is set twice`);
  const bits = itemsOf(old).slice();
  for (let at = 0; at < indexes.length; at++) {
    if (indexes[at] >= bits.length) fail(`field '${name}' has no bit ${indexes[at]}`);
    bits[indexes[at]] = bitOf(source, at);
  }
  return newBits(bits);
}

export function resolveCheck(check: Check, bindings: Bindings): Check {
  const { position, instantiation } = check;
  const condition = check.condition === undefined ? undefined : resolve(check.condition, bindings);
  return { position, instantiation, condition, message: resolve(check.message, bindings) };
}

function resolveFields(record: TableRecord, bindings: Bindings): void {
  const { terms } = record;
  let unchanged = 0;
  record.mask = 0;
  for (let index = 0; index < terms.length; index++) {
    const term = terms[index];
    if (typeof term !== 'object') continue;
    const resolved = changed(term, bindings);
    if (resolved === undefined) unchanged |= term.mask;
    else store(record, index, resolved);
  }
  record.mask |= unchanged;
}

function resolveChecks(record: TableRecord, bindings: Bindings): void {
  record.checks = record.checks.map((check) => resolveCheck(check, bindings));
}

export function resolveRecord(record: TableRecord, bindings: Bindings): void {
  try {
    record.nameTerm = resolve(record.nameTerm, bindings);
    if (record.mask & bindings.mask) resolveFields(record, bindings);
    if (record.checks !== NONE) resolveChecks(record, bindings);
  } catch (error) {
    throw attribute(error, record, 'record', record.keeper.sources);
  }
}

export function copyFields(record: TableRecord, parent: TableRecord): void {
  record.mask |= parent.mask;
  if (record.terms === NO_TERMS) {
    record.layout = parent.layout;
    if (parent.terms !== NO_TERMS) record.terms = parent.terms.slice();
  } else mergeFields(record, parent);
  if (parent.checks !== NONE) record.checks = record.checks === NONE ? parent.checks : [...record.checks, ...parent.checks];
}

function mergeFields(record: TableRecord, { layout: inherited, terms }: TableRecord): void {
  const { layout, slots } = record.layout.merge(inherited);
  record.layout = layout;
  if (layout.size > record.terms.length) record.terms = joined(record.terms, blanks(layout.size - record.terms.length));
  for (let index = 0; index < slots.length; index++) {
    if (layout.field(slots[index]).type === inherited.field(index).type) record.terms[slots[index]] = terms[index];
    else store(record, slots[index], terms[index]);
  }
}

/** `name` is what the superclass's `NAME` stands for. */
export function inherit(record: TableRecord, reference: Reference, name: Term): void {
  const parent = reference.template.record;
  const { ancestry } = record;
  try {
    if (ancestry.has(parent.name)) fail(`'${record.name}' already derives from '${parent.name}'`);
    copyFields(record, parent);
  } catch (error) {
    throw record.keeper.sources.locate(error, reference.position, record.instantiationNotes());
  }
  resolveRecord(record, bindReference(reference, name, record));
  record.ancestry = ancestry.with(parent);
}

export function copyRecord(original: TableRecord): TableRecord {
  const copy = new TableRecord(original.keeper, original.nameTerm, original.position, original.isAnonymous);
  copyFields(copy, original);
  copy.ancestry = original.ancestry;
  return copy;
}

/** Fails on a false `assert`, and prints a `dump`. */
export function runCheck(check: Check, { report, sources }: RecordKeeper, record?: TableRecord): void {
  const { position, condition, message } = check;
  if (condition === undefined) {
    report(formatDiagnostic('note', unquoted(message), sources.locationOf(position)));
    return;
  }
  const holds = truthOf(condition);
  if (holds) return;
  const notes = record
    ? [sources.note(record.position, 'in this record'), ...record.instantiationNotes()]
    : instantiationNotes(check, sources);
  const problem = holds === false ? `assertion failed: ${unquoted(message)}` : `the condition ${show(condition)} is not a known integer`;
  throw sources.error(position, problem, notes);
}

export function register(record: TableRecord, name: string): void {
  const { keeper, checks } = record;
  keeper.defs.set(name, record);
  record.terms = record.layout.share(record.terms);
  if (checks === NONE) return;
  for (const check of checks) runCheck(check, keeper, record);
  record.checks = NONE;
}

/** A record's last resolution: its fields' references to each other, and to its name if it is anonymous. */
export function complete(record: TableRecord, renaming: Bindings['renaming']): void {
  if (record.mask === 0 && typeof record.nameTerm === 'string' && record.checks === NONE) return;
  const bindings = bindFields(record);
  bindings.renaming = renaming;
  resolveRecord(record, bindings);
}

/** Of a term that is no constant. Bits may go on referring to other fields: that is how an encoding names its operands. */
function unresolvedPart(record: TableRecord, term: Term): Term | undefined {
  if (!isBits(term)) return term;
  for (const bit of itemsOf(term)) {
    if (isVariableBit(bit)) {
      const source = sourceOf(bit);
      if (!isVariable(source) || !record.has(nameOf(source))) return source;
    } else if (maskOf(bit) !== 0 && !isVariable(bit)) return bit;
  }
  return undefined;
}

function checkResolved(record: TableRecord): void {
  const { terms, layout } = record;
  for (let index = 0; index < terms.length; index++) {
    if (maskOf(terms[index]) === 0 || layout.field(index).mayBeUnresolved) continue;
    const part = unresolvedPart(record, terms[index]);
    if (part !== undefined) throw record.error(`field '${layout.field(index).name}' of '${record.name}' cannot be resolved: ${show(part)}`);
  }
}

/** Completes a record and adds it to the keeper. False if it was dropped. */
export function define(record: TableRecord): boolean {
  const { keeper, name: written } = record;
  const earlier = keeper.defs.get(written);
  if (earlier && !record.isAnonymous) {
    const previous = keeper.sources.note(earlier.position, 'the first definition is here');
    throw keeper.sources.error(record.position, `'${written}' is already defined`, [...record.instantiationNotes(), previous]);
  }
  const { nameTerm } = record;
  complete(record, earlier && { from: written, to: keeper.newAnonymousName() });
  const name = textOf(record.nameTerm);
  if (name === undefined) throw record.error(`the name ${record.name} cannot be resolved`);
  if (record.mask !== 0) checkResolved(record);
  // An unnamed `defm` in a loop gives the same names on each round. llvm-tblgen keeps the first record, and says nothing.
  if (nameTerm !== record.nameTerm && keeper.defs.has(name)) {
    keeper.report(formatDiagnostic('warning', `'${name}' is already defined, so this record is dropped`, record.location));
    return false;
  }
  register(record, name);
  return true;
}
