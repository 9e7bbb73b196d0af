/** Records and their keeper, as generators see them. A getter that finds the wrong thing throws an error located at the record. */
import { CompileError, type Location, type Note, type Source } from '../../support/diagnostics.ts';
import type { Variables } from './resolvers.ts';
import { Ancestry, type Field, Layout } from './shapes.ts';
import { BIT, type Type } from './types.ts';
import {
  asInt,
  BitsValue,
  BitValue,
  DagValue,
  DefValue,
  ListValue,
  StringValue,
  UNSET,
  unquoted,
  type Value,
  type VarValue,
} from './values.ts';

export interface IncludedSource extends Source {
  readonly includedFrom?: Location;
}

/** The `defm`s that made a record, outermost first. */
export interface Instantiation {
  readonly location: Location;
  readonly inner: Instantiation | undefined;
}

/** An `assert`, or without a condition a `dump`. */
export interface Check {
  readonly location: Location;
  readonly condition: Value | undefined;
  readonly message: Value;
}

export interface Parameter {
  /** Qualified by its owner: `Class:name` or `Multiclass::name`. */
  readonly name: string;
  readonly shortName: string;
  readonly type: Type;
  readonly variable: VarValue;
  readonly defaultValue: Value;
  readonly location: Location;
  isUsed: boolean;
}

const NONE: readonly never[] = [];

/** A class or a definition. */
export class TableRecord {
  /** Its place in the order of definition. */
  id = -1;
  layout: Layout;
  ancestry: Ancestry;
  /** In the order of `layout`. */
  values: Value[] = [];
  /** The indexes of all values that are not concrete, and perhaps more. Undefined if they are not known. */
  openFields: readonly number[] | undefined = undefined;
  parameters: readonly Parameter[] = NONE;
  /** Of a class or multiclass: the names that a use of it binds. */
  variables: Variables | undefined = undefined;
  nameVariable: VarValue | undefined = undefined;
  checks: readonly Check[] = NONE;
  instantiation: Instantiation | undefined = undefined;
  private ownReference: DefValue | undefined = undefined;

  constructor(
    readonly keeper: RecordKeeper,
    /** Symbolic inside a multiclass or loop. */
    public nameValue: Value,
    readonly location: Location,
    readonly kind: 'class' | 'multiclass' | 'def' | 'anonymous',
  ) {
    this.layout = keeper.emptyLayout;
    this.ancestry = keeper.emptyAncestry;
  }

  get name(): string {
    return unquoted(this.nameValue);
  }

  get isAnonymous(): boolean {
    return this.kind === 'anonymous';
  }

  /** Each class comes after its own superclasses. */
  get superclasses(): readonly TableRecord[] {
    return this.ancestry.all;
  }

  get directSuperclasses(): readonly TableRecord[] {
    return this.ancestry.direct;
  }

  get fields(): Field[] {
    return this.values.map((_, index) => this.layout.field(index));
  }

  get reference(): DefValue {
    this.ownReference ??= new DefValue(this, this.ancestry.type);
    return this.ownReference;
  }

  /** Where the record is written, and then each `defm` that instantiated it, from the inside out. */
  get locations(): Location[] {
    const outermostFirst: Location[] = [];
    for (let step = this.instantiation; step; step = step.inner) outermostFirst.push(step.location);
    return [this.location, ...outermostFirst.reverse()];
  }

  isSubclassOf(className: string): boolean {
    return this.ancestry.has(className);
  }

  /** An error at this record, with its chain of instantiations and includes. */
  error(message: string): CompileError {
    return errorAt(this.location, message, this.instantiationNotes());
  }

  instantiationNotes(): Note[] {
    return this.locations.slice(1).map((location) => ({ message: 'instantiated from here', location }));
  }

  has(field: string): boolean {
    return this.layout.indexOf(field) >= 0;
  }

  /** Undefined if there is no such field. */
  find(field: string): Value | undefined {
    const index = this.layout.indexOf(field);
    return index < 0 ? undefined : this.values[index];
  }

  value(field: string): Value {
    const value = this.find(field);
    if (!value) throw this.error(`'${this.name}' has no field '${field}'`);
    return value;
  }

  isUnset(field: string): boolean {
    return this.value(field) === UNSET;
  }

  /** A string or a code fragment. */
  string(field: string): string {
    return this.expect(field, this.value(field), StringValue, 'a string').value;
  }

  /** An `int`, a `bit` or fully known `bits`. */
  int(field: string): number {
    return this.toNumber(field, this.value(field));
  }

  bigint(field: string): bigint {
    const value = this.value(field);
    return asInt(value)?.exact ?? this.mismatch(field, value, 'an integer');
  }

  bit(field: string): boolean {
    const value = this.value(field);
    return this.expect(field, value.convertTo(BIT) ?? value, BitValue, 'a bit').value;
  }

  /** Least significant first: see `BitsValue`. */
  bits(field: string): readonly Value[] {
    return this.expect(field, this.value(field), BitsValue, 'bits').bits;
  }

  record(field: string): TableRecord {
    return this.expect(field, this.value(field), DefValue, 'a record').record;
  }

  dag(field: string): DagValue {
    return this.expect(field, this.value(field), DagValue, 'a dag');
  }

  list(field: string): readonly Value[] {
    return this.expect(field, this.value(field), ListValue, 'a list').elements;
  }

  records(field: string): TableRecord[] {
    return this.list(field).map((element) => this.expect(field, element, DefValue, 'a record').record);
  }

  strings(field: string): string[] {
    return this.list(field).map((element) => this.expect(field, element, StringValue, 'a string').value);
  }

  ints(field: string): number[] {
    return this.list(field).map((element) => this.toNumber(field, element));
  }

  dags(field: string): DagValue[] {
    return this.list(field).map((element) => this.expect(field, element, DagValue, 'a dag'));
  }

  // The optional getters give undefined for a field that is missing or `?`.

  optionalString(field: string): string | undefined {
    return this.isSet(field) ? this.string(field) : undefined;
  }

  optionalInt(field: string): number | undefined {
    return this.isSet(field) ? this.int(field) : undefined;
  }

  optionalBit(field: string): boolean | undefined {
    return this.isSet(field) ? this.bit(field) : undefined;
  }

  optionalRecord(field: string): TableRecord | undefined {
    return this.isSet(field) ? this.record(field) : undefined;
  }

  optionalDag(field: string): DagValue | undefined {
    return this.isSet(field) ? this.dag(field) : undefined;
  }

  optionalList(field: string): readonly Value[] | undefined {
    return this.isSet(field) ? this.list(field) : undefined;
  }

  private isSet(field: string): boolean {
    const value = this.find(field) ?? UNSET;
    return value instanceof BitsValue ? value.bits.some((bit) => bit !== UNSET) : value !== UNSET;
  }

  private toNumber(field: string, value: Value): number {
    const int = asInt(value) ?? this.mismatch(field, value, 'an integer');
    return int.wide === undefined ? int.value : this.mismatch(field, value, 'an integer of at most 53 bits');
  }

  private expect<T extends Value>(field: string, value: Value, kind: new (...args: never[]) => T, wanted: string): T {
    return value instanceof kind ? value : this.mismatch(field, value, wanted);
  }

  private mismatch(field: string, value: Value, wanted: string): never {
    throw this.error(`field '${field}' of '${this.name}' holds ${value} where ${wanted} is needed`);
  }
}

export class RecordKeeper {
  /** Both maps are in the order of definition. */
  readonly classes = new Map<string, TableRecord>();
  readonly defs = new Map<string, TableRecord>();
  /** Top-level `defvar`s and `defset`s. */
  readonly globals = new Map<string, Value>();
  /** The path of every included file. */
  readonly includedFiles = new Set<string>();

  readonly emptyLayout = new Layout();
  readonly emptyAncestry = new Ancestry();
  readonly recordTypes = new Map<string, Type>();
  anonymousCount = 0;

  constructor(readonly report: (text: string) => void = () => {}) {}

  def(name: string): TableRecord {
    const record = this.defs.get(name);
    if (!record) throw new CompileError(`no record is named '${name}'`);
    return record;
  }

  optionalDef(name: string): TableRecord | undefined {
    return this.defs.get(name);
  }

  /** The definitions that derive from a class. The order 'name' is llvm-tblgen's, in which R2 comes before R10. */
  derivedFrom(className: string, order: 'definition' | 'name' = 'definition'): TableRecord[] {
    if (!this.classes.has(className)) throw new CompileError(`no class is named '${className}'`);
    const found: TableRecord[] = [];
    for (const record of this.defs.values()) if (record.isSubclassOf(className)) found.push(record);
    return order === 'name' ? found.sort((a, b) => compareNumerically(a.name, b.name)) : found;
  }
}

/** An error that also lists the includes which led to its file. */
export function errorAt(location: Location, message: string, notes: readonly Note[] = []): CompileError {
  const includes: Note[] = [];
  for (let at = (location.source as IncludedSource).includedFrom; at; at = (at.source as IncludedSource).includedFrom) {
    includes.push({ message: 'included from here', location: at });
  }
  return new CompileError(message, location, [...notes, ...includes]);
}

/** Where both names have digits, the longer run of digits is the greater. */
function compareNumerically(a: string, b: string): number {
  for (let at = 0; at < a.length && at < b.length; at++) {
    const [endA, endB] = [endOfDigits(a, at), endOfDigits(b, at)];
    if (endA > at && endB > at && endA !== endB) return endA - endB;
    if (a[at] !== b[at]) return a.charCodeAt(at) - b.charCodeAt(at);
  }
  return a.length - b.length;
}

function endOfDigits(text: string, start: number): number {
  let end = start;
  while (text[end] >= '0' && text[end] <= '9') end++;
  return end;
}
