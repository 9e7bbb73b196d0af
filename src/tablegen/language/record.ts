/** Records and their keeper, as generators see them. A getter that finds the wrong thing throws an error located at the record. */
import { CompileError, type Location, type Note } from '../../support/diagnostics.ts';
import { Constants } from './constants.ts';
import { convert } from './conversions.ts';
import { type Instantiation, instantiationNotes, type Origin } from './origins.ts';
import { Ancestry, type Field, Layout } from './shapes.ts';
import { unquoted } from './show.ts';
import { Sources } from './sources.ts';
import type { Template } from './template.ts';
import { type Def, NO_TERMS, newDef, type Term } from './terms.ts';
import { compareNumerically } from './text.ts';
import { BIT, type Type } from './types.ts';
import { asInt, BitsValue, DagValue, DefValue, ListValue, StringValue, UNSET, type Value, viewOf } from './values.ts';

/** An `assert`, or without a condition a `dump`. */
export interface Check extends Origin {
  readonly condition: Term | undefined;
  readonly message: Term;
}

export const NONE: readonly never[] = [];

/** A class or a definition. */
export class TableRecord {
  layout: Layout;
  ancestry: Ancestry;
  /** The fields' values, in the order of `layout`. */
  terms: Term[] = NO_TERMS;
  /** Covers the masks of `terms`. */
  mask = 0;
  /** Those yet to run. If there are none, `NONE` itself. */
  checks: readonly Check[] = NONE;
  instantiation: Instantiation | undefined = undefined;
  /** Made when it is first needed. */
  def: Def | undefined = undefined;

  constructor(
    keeper: RecordKeeper,
    /** Symbolic inside a multiclass or loop. */
    public nameTerm: Term,
    readonly position: number,
    readonly isAnonymous: boolean,
  ) {
    this.layout = keeper.emptyLayout;
    this.ancestry = keeper.emptyAncestry;
  }

  get keeper(): RecordKeeper {
    return this.layout.keeper;
  }

  get name(): string {
    return typeof this.nameTerm === 'string' ? this.nameTerm : unquoted(this.nameTerm);
  }

  get location(): Location {
    return this.keeper.sources.locationOf(this.position);
  }

  /** Each class comes after its own superclasses. */
  get superclasses(): readonly TableRecord[] {
    return this.ancestry.all;
  }

  get directSuperclasses(): readonly TableRecord[] {
    return this.ancestry.direct;
  }

  get fields(): Field[] {
    return this.terms.map((_, index) => this.layout.field(index));
  }

  get reference(): DefValue {
    return viewOf(this.asTerm()) as DefValue;
  }

  asTerm(): Def {
    return this.def ?? this.firstAsTerm();
  }

  private firstAsTerm(): Def {
    this.def = newDef(this, this.ancestry.type, ++this.keeper.referenceCount);
    return this.def;
  }

  isSubclassOf(className: string): boolean {
    return this.ancestry.has(className);
  }

  /** An error at this record, with its chain of instantiations and includes. */
  error(message: string): CompileError {
    return this.keeper.sources.error(this.position, message, this.instantiationNotes());
  }

  instantiationNotes(): Note[] {
    return instantiationNotes(this, this.keeper.sources);
  }

  has(field: string): boolean {
    return this.layout.indexOf(field) >= 0;
  }

  /** Undefined if there is no such field. */
  find(field: string): Value | undefined {
    const index = this.layout.indexOf(field);
    return index < 0 ? undefined : viewOf(this.terms[index]);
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

  /** Like `int`, but of any width. Bit 63 is the sign, unless a higher bit is set. */
  bigint(field: string): bigint {
    const value = this.value(field);
    return asInt(value)?.exact ?? this.mismatch(field, value, 'an integer');
  }

  bit(field: string): boolean {
    const value = this.value(field);
    const bit = convert(value.term, BIT);
    return typeof bit === 'boolean' ? bit : this.mismatch(field, value, 'a bit');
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
  /** The path of every included file. */
  readonly includedFiles = new Set<string>();

  /** The classes again, with their parameters. */
  readonly templates = new Map<string, Template>();
  readonly globalTerms = new Map<string, Term>();
  readonly sources = new Sources();
  readonly constants = new Constants();
  readonly emptyLayout = new Layout(this);
  readonly emptyAncestry = new Ancestry();
  readonly recordTypes = new Map<string, Type>();
  referenceCount = 0;
  private anonymousCount = 0;

  constructor(readonly report: (text: string) => void = () => {}) {}

  /** Top-level `defvar`s and `defset`s. */
  get globals(): Map<string, Value> {
    return new Map(Array.from(this.globalTerms, ([name, term]) => [name, viewOf(term)]));
  }

  newAnonymousName(): string {
    // Pasting would keep the pieces, which take twice the memory.
    return ['anonymous_', this.anonymousCount++].join('');
  }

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
