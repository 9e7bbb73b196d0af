/** Builds one record: fields, inheritance, substitution, and the last resolution that makes it a definition. */
import { CompileError, formatDiagnostic, type Location, type Note } from '../../support/diagnostics.ts';
import { AnonymousName, coerce } from './operation.ts';
import { type Check, errorAt, TableRecord } from './record.ts';
import { FieldResolver, Substitution, Variables } from './resolvers.ts';
import type { Field } from './shapes.ts';
import { bitsType, STRING, type Type } from './types.ts';
import { asInt, BitsValue, FALSE, type Resolver, StringValue, TRUE, UNSET, unquoted, type Value, VarBitValue, VarValue } from './values.ts';

/** A class or multiclass with its template arguments. */
export interface Reference {
  readonly template: TableRecord;
  readonly location: Location;
  /** For each parameter, the argument or the default. */
  readonly values: readonly Value[];
}

/** `let name{bits} = value` */
export interface Assignment {
  readonly name: string;
  readonly location: Location;
  /** Least significant first. */
  readonly bits: readonly number[] | undefined;
  readonly value: Value;
}

const NO_FIELDS: readonly number[] = [];

/** Gives a location to an error from folding, which has none. */
export function locate(error: unknown, location: Location, notes?: readonly Note[]): unknown {
  return error instanceof CompileError && !error.location ? errorAt(location, error.message, notes) : error;
}

export function qualified(template: TableRecord, name: string): string {
  return `${template.name}${template.kind === 'multiclass' ? '::' : ':'}${name}`;
}

/** What `NAME` stands for in a class or multiclass. */
export function nameVariable(template: TableRecord): VarValue {
  template.nameVariable ??= new VarValue(qualified(template, 'NAME'), STRING);
  return template.nameVariable;
}

/** Binds the parameters, and then `NAME`. */
export function bind(template: TableRecord, values: readonly Value[], record: TableRecord | undefined): Substitution {
  if (template.variables?.names.length !== template.parameters.length + 1) {
    template.variables = new Variables([...template.parameters.map((each) => each.name), nameVariable(template).name]);
  }
  return new Substitution(template.variables, values, record);
}

/** What a field of this type holds after an assignment. A `bits` field always holds separate bits. */
export function stored(value: Value, type: Type): Value | undefined {
  const converted = value.type === type ? value : coerce(value, type);
  if (type.kind !== 'bits' || !converted || converted instanceof BitsValue) return converted;
  const bits = new Array<Value>(type.width);
  for (let index = 0; index < bits.length; index++) bits[index] = converted.bit(index);
  return new BitsValue(bits);
}

function store(record: TableRecord, index: number, value: Value): void {
  const { name, type } = record.layout.field(index);
  const converted = stored(value, type);
  if (!converted) throw new CompileError(`field '${name}' of type ${type} cannot hold ${value}, of type ${value.type}`);
  record.values[index] = converted;
}

/** Declaring a field again unsets it, and keeps its first type. */
export function declareField(record: TableRecord, field: Field): void {
  if (!record.has(field.name)) record.layout = record.layout.with(field);
  store(record, record.layout.indexOf(field.name), UNSET);
}

export function assign(record: TableRecord, { name, location, bits, value }: Assignment): void {
  const index = record.layout.indexOf(name);
  if (index < 0) throw errorAt(location, `'${record.name}' has no field '${name}'`);
  if (!bits && value instanceof VarValue && value.name === name) throw errorAt(location, `'${name}' is assigned to itself`);
  try {
    store(record, index, bits ? withBits(name, record.values[index], bits, value) : value);
    if (!record.values[index].concrete) record.openFields = undefined;
  } catch (error) {
    throw locate(error, location);
  }
}

function withBits(name: string, old: Value, positions: readonly number[], value: Value): Value {
  if (!(old instanceof BitsValue)) throw new CompileError(`field '${name}' is not of a bits type`);
  const source = coerce(value, bitsType(positions.length));
  if (!source) throw new CompileError(`${value}, of type ${value.type}, does not fit ${positions.length} bits of '${name}'`);
  if (new Set(positions).size < positions.length) throw new CompileError(`a bit of '${name}' is set twice`);
  const bits = old.bits.slice();
  for (const [index, position] of positions.entries()) {
    if (position >= bits.length) throw new CompileError(`field '${name}' has no bit ${position}`);
    bits[position] = source.bit(index);
  }
  return new BitsValue(bits);
}

export function resolveCheck({ location, condition, message }: Check, resolver: Resolver): Check {
  return { location, condition: condition && resolver.resolve(condition), message: resolver.resolve(message) };
}

export function resolveRecord(record: TableRecord, resolver: Resolver): void {
  const { values } = record;
  const { mask } = resolver;
  const candidates = record.openFields;
  const open: number[] = [];
  try {
    record.nameValue = resolver.resolve(record.nameValue);
    for (let at = 0, count = (candidates ?? values).length; at < count; at++) {
      const index = candidates ? candidates[at] : at;
      const value = values[index];
      if (value === FALSE || value === TRUE || value === UNSET || value.mask === 0) continue;
      const resolved = value.mask & mask ? value.substitute(resolver) : value;
      if (resolved !== value) store(record, index, resolved);
      if (values[index].mask !== 0) open.push(index);
    }
    record.openFields = open.length === 0 ? NO_FIELDS : open;
    if (record.checks.length > 0) record.checks = record.checks.map((check) => resolveCheck(check, resolver));
  } catch (error) {
    throw attribute(error, record);
  }
}

/** An error that has a location comes from a record that `Class<arguments>` made on this record's behalf. */
function attribute(error: unknown, record: TableRecord): unknown {
  const { location } = record;
  if (!(error instanceof CompileError && error.location)) return locate(error, location, record.instantiationNotes());
  if (error.location === location || error.notes.some((note) => note.location === location)) return error;
  const notes = [...error.notes, { message: 'needed by this record', location }, ...record.instantiationNotes()];
  return new CompileError(error.message, error.location, notes);
}

export function copyFields(record: TableRecord, parent: TableRecord): void {
  if (record.values.length === 0) {
    record.layout = parent.layout;
    record.values = parent.values.slice();
    record.openFields = parent.openFields;
  } else {
    const { layout, slots } = record.layout.merge(parent.layout);
    record.layout = layout;
    record.openFields = undefined;
    // Growing one by one would leave the array half as large again.
    if (layout.size > record.values.length) record.values = record.values.concat(new Array(layout.size - record.values.length).fill(UNSET));
    for (let index = 0; index < slots.length; index++) {
      if (layout.field(slots[index]).type === parent.layout.field(index).type) record.values[slots[index]] = parent.values[index];
      else store(record, slots[index], parent.values[index]);
    }
  }
  if (parent.checks.length > 0) record.checks = [...record.checks, ...parent.checks];
}

export function inherit(record: TableRecord, { template, location, values }: Reference): void {
  if (record.kind === 'class' && (template === record || template.isSubclassOf(record.name)))
    throw errorAt(location, `'${record.name}' cannot derive from itself`);
  if (record.isSubclassOf(template.name)) throw errorAt(location, `'${record.name}' already derives from '${template.name}'`);
  try {
    copyFields(record, template);
  } catch (error) {
    throw locate(error, location);
  }
  const name = record.kind === 'class' ? nameVariable(record) : record.nameValue;
  resolveRecord(record, bind(template, [...values, name], record));
  record.ancestry = record.ancestry.with(template);
}

export function copyRecord(original: TableRecord): TableRecord {
  const copy = new TableRecord(original.keeper, original.nameValue, original.location, original.kind);
  copy.layout = original.layout;
  copy.ancestry = original.ancestry;
  copy.values = original.values.slice();
  copy.openFields = original.openFields;
  copy.checks = original.checks;
  copy.instantiation = original.instantiation;
  return copy;
}

/** Fails on a false `assert`, and prints a `dump`. */
export function runCheck({ location, condition, message }: Check, report: (text: string) => void, record?: TableRecord): void {
  if (!condition) {
    report(formatDiagnostic('note', unquoted(message), location));
    return;
  }
  const verdict = asInt(condition);
  if (verdict && verdict.value !== 0) return;
  const notes = record ? [{ message: 'in this record', location: record.location }, ...record.instantiationNotes()] : [];
  throw errorAt(location, verdict ? `assertion failed: ${unquoted(message)}` : `the condition ${condition} is not a known integer`, notes);
}

export function register(record: TableRecord): void {
  const { defs, report } = record.keeper;
  record.id = defs.size;
  defs.set(record.name, record);
  for (const check of record.checks) runCheck(check, report, record);
}

/** Bits may go on referring to other fields: that is how an encoding names its operands. */
function isResolved(record: TableRecord, value: Value): boolean {
  if (!(value instanceof BitsValue)) return false;
  return value.bits.every((bit) => {
    if (bit instanceof VarBitValue) return bit.source instanceof VarValue && record.has(bit.source.name);
    return bit.concrete || bit instanceof VarValue;
  });
}

/** Completes a record and adds it to the keeper. False if it was dropped. */
export function define(record: TableRecord): boolean {
  const { keeper, nameValue, values } = record;
  const isTaken = keeper.defs.has(record.name);
  if (isTaken && !record.isAnonymous) {
    const previous = { message: 'the first definition is here', location: keeper.def(record.name).location };
    throw errorAt(record.location, `'${record.name}' is already defined`, [...record.instantiationNotes(), previous]);
  }
  const renaming = isTaken ? { from: record.name, to: new StringValue(new AnonymousName(keeper).name) } : undefined;
  resolveRecord(record, new FieldResolver(record, renaming));
  if (!(record.nameValue instanceof StringValue)) throw record.error(`the name ${record.name} cannot be resolved`);
  for (const index of record.openFields ?? NO_FIELDS) {
    if (record.layout.field(index).mayBeUnresolved || isResolved(record, values[index])) continue;
    throw record.error(`field '${record.layout.field(index).name}' of '${record.name}' cannot be resolved: ${values[index]}`);
  }
  // An unnamed `defm` in a loop gives the same names on each round. llvm-tblgen keeps the first record, and says nothing.
  if (nameValue !== record.nameValue && keeper.defs.has(record.name)) {
    keeper.report(formatDiagnostic('warning', `'${record.name}' is already defined, so this record is dropped`, record.location));
    return false;
  }
  register(record);
  return true;
}
