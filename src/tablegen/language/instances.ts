/**
 * `Class<arguments>` as a value: an anonymous record, made once no argument has a free variable. Descriptions use these as functions,
 * so they are looked up very often. Uses that are written alike and have equal arguments share one record.
 */
import type { Location } from '../../support/diagnostics.ts';
import { bind, copyFields, nameVariable, register, resolveRecord } from './builder.ts';
import { AnonymousName, type Fold, Operator } from './operation.ts';
import { errorAt, TableRecord } from './record.ts';
import { FieldResolver, mentions } from './resolvers.ts';
import { DagValue, DefValue, IntValue, ListValue, StringValue, type Value } from './values.ts';

const MAX_DEPTH = 500;
const HASH_MASK = 0x3fffffff;

interface Instance {
  readonly args: ListValue;
  readonly record: TableRecord;
  readonly sameHash: Instance | undefined;
}

export class Instances {
  /** By class and named arguments, and then by the hash of the arguments. */
  private readonly tables = new Map<string, Map<number, Instance>>();
  private depth = 0;

  /** Its operand is the list of arguments. `slots` gives each one's parameter, and those from `positional` on were given by name. */
  operator(template: TableRecord, slots: readonly number[], positional: number, location: Location): Operator {
    const form = positional === slots.length ? template.name : `${template.name} ${slots}`;
    const table = this.tables.get(form) ?? new Map<number, Instance>();
    this.tables.set(form, table);
    const fold: Fold = (operand) => {
      const args = operand as ListValue;
      if (mentions(args)) return undefined;
      const hash = hashOf(args);
      for (let known = table.get(hash); known; known = known.sameHash) if (equal(known.args, args)) return known.record.reference;
      const record = this.instantiate(template, slots, args.elements, location);
      table.set(hash, { args, record, sameHash: table.get(hash) });
      return record.reference;
    };
    const print = (args: Value): string => {
      const label = (index: number): string => (index < positional ? `${index}` : `"${template.parameters[slots[index]].name}"`);
      return `${template.name}<${(args as ListValue).elements.map((arg, index) => `${label(index)}: ${arg}`).join(', ')}>`;
    };
    return new Operator(template.name, 1, fold, { print, defers: true });
  }

  private instantiate(template: TableRecord, slots: readonly number[], args: readonly Value[], location: Location): TableRecord {
    if (++this.depth > MAX_DEPTH) throw errorAt(location, `'${template.name}' is instantiated recursively, more than ${MAX_DEPTH} deep`);
    const record = new TableRecord(template.keeper, new AnonymousName(template.keeper), location, 'anonymous');
    const values = template.parameters.map((parameter) => parameter.defaultValue);
    for (let index = 0; index < slots.length; index++) values[slots[index]] = args[index];
    // `NAME` gets no value here.
    values.push(nameVariable(template));
    copyFields(record, template);
    resolveRecord(record, bind(template, values, record));
    record.ancestry = record.ancestry.with(template);
    resolveRecord(record, new FieldResolver(record, undefined));
    register(record);
    this.depth--;
    return record;
  }
}

function hashOfText(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) & HASH_MASK;
  return hash;
}

function hashOfAll(values: readonly Value[]): number {
  let hash = values.length;
  for (let index = 0; index < values.length; index++) hash = (Math.imul(hash, 0x1000193) + hashOf(values[index])) & HASH_MASK;
  return hash;
}

function hashOf(value: Value): number {
  if (value instanceof DefValue) return value.record.id;
  if (value instanceof IntValue) return (value.value ^ (value.value / 2 ** 30)) & HASH_MASK;
  if (value instanceof ListValue) {
    value.hash ||= hashOfAll(value.elements);
    return value.hash;
  }
  if (value instanceof DagValue) return hashOf(value.operator) ^ hashOfAll(value.args);
  return hashOfText(value instanceof StringValue ? value.value : value.toString());
}

function allEqual(a: readonly Value[], b: readonly Value[]): boolean {
  if (a.length !== b.length) return false;
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index] && !equal(a[index], b[index])) return false;
  return true;
}

function equal(a: Value, b: Value): boolean {
  if (a.type !== b.type) return false;
  if (a instanceof ListValue) return b instanceof ListValue && allEqual(a.elements, b.elements);
  if (a instanceof StringValue) return b instanceof StringValue && a.value === b.value && a.isCode === b.isCode;
  if (!(a instanceof DagValue)) return a.toString() === b.toString();
  if (!(b instanceof DagValue) || a.operatorName !== b.operatorName || !equal(a.operator, b.operator)) return false;
  return allEqual(a.args, b.args) && a.names.every((name, index) => name === b.names[index]);
}
