/**
 * What records have in common. A large target has 100,000 records but only a few thousand different lists of fields and superclasses,
 * so a record holds just its values and points to a shared `Layout` and `Ancestry`. Adding to one gives another, and is cached.
 */
import type { RecordKeeper, TableRecord } from './record.ts';
import { areSame, NO_TERMS, type Term } from './terms.ts';
import { recordType, type Type } from './types.ts';

export interface Field {
  readonly name: string;
  readonly type: Type;
  /** Declared with `field`: it may stay unresolved. */
  readonly mayBeUnresolved: boolean;
}

interface Merge {
  readonly layout: Layout;
  /** Where each of the other layout's fields is in `layout`. */
  readonly slots: readonly number[];
}

export class Layout {
  private readonly extensions = new Map<string, Layout[]>();
  private lastShared = NO_TERMS;
  private merges: Map<Layout, Merge> | undefined = undefined;

  /** A layout shares its tables with its first extension, so entries from `size` on are not its own. */
  constructor(
    readonly keeper: RecordKeeper,
    private readonly fields: Field[] = [],
    private readonly indexes = new Map<string, number>(),
    readonly size = 0,
  ) {}

  field(index: number): Field {
    return this.fields[index];
  }

  /** -1 if there is no such field. */
  indexOf(name: string): number {
    const index = this.indexes.get(name);
    return index !== undefined && index < this.size ? index : -1;
  }

  /** For a complete record's values. They are often those of the last record with this layout. */
  share(terms: Term[]): Term[] {
    if (!areSame(terms, this.lastShared)) this.lastShared = terms;
    return this.lastShared;
  }

  /** Appends the fields of `other` that this layout lacks. */
  merge(other: Layout): Merge {
    this.merges ??= new Map();
    let merge = this.merges.get(other);
    if (!merge) {
      const added = other.fields.slice(0, other.size);
      const layout = added.reduce<Layout>((sum, field) => (this.indexOf(field.name) < 0 ? sum.with(field) : sum), this);
      merge = { layout, slots: added.map((field) => layout.indexOf(field.name)) };
      this.merges.set(other, merge);
    }
    return merge;
  }

  with(field: Field): Layout {
    const { size } = this;
    const known = this.extensions.get(field.name) ?? [];
    for (const layout of known) {
      const last = layout.fields[size];
      if (last.type === field.type && last.mayBeUnresolved === field.mayBeUnresolved) return layout;
    }
    const shares = this.fields.length === size;
    const fields = shares ? this.fields : this.fields.slice(0, size);
    const indexes = shares ? this.indexes : new Map(fields.map((each, index) => [each.name, index]));
    fields.push(field);
    indexes.set(field.name, size);
    const layout = new Layout(this.keeper, fields, indexes, size + 1);
    this.extensions.set(field.name, [...known, layout]);
    return layout;
  }
}

export class Ancestry {
  private extensions: Map<TableRecord, Ancestry> | undefined = undefined;
  private closure: TableRecord[] | undefined = undefined;
  private names: Set<string> | undefined = undefined;
  private ownType: Type | undefined = undefined;

  constructor(readonly direct: readonly TableRecord[] = []) {}

  /** Each class comes after its own superclasses. */
  get all(): readonly TableRecord[] {
    this.closure ??= this.direct.flatMap((parent) => [...parent.superclasses, parent]);
    return this.closure;
  }

  get type(): Type {
    this.ownType ??= recordType(this.direct);
    return this.ownType;
  }

  has(className: string): boolean {
    this.names ??= new Set(this.all.map((each) => each.name));
    return this.names.has(className);
  }

  /** For when a class that was declared ahead, and may have subclasses already, gains superclasses. */
  forgetIndirectClasses(): void {
    this.closure = undefined;
    this.names = undefined;
    for (const extended of this.extensions?.values() ?? []) extended.forgetIndirectClasses();
  }

  with(parent: TableRecord): Ancestry {
    this.extensions ??= new Map();
    let extended = this.extensions.get(parent);
    if (!extended) {
      extended = new Ancestry(this.direct.concat(parent));
      this.extensions.set(parent, extended);
    }
    return extended;
  }
}
