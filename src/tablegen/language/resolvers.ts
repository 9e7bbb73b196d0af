/** The ways in which variables get their values. */
import type { TableRecord } from './record.ts';
import { EVERYTHING, maskOfName, Resolver, UNSET, type Value, WAITS_FOR_FINAL } from './values.ts';

/** The names that a `Substitution` binds. A class or loop makes this once, for all its uses. */
export class Variables {
  readonly slots = new Map<string, number>();
  readonly mask: number = 0;

  /** Of two equal names, the later counts. */
  constructor(readonly names: readonly string[]) {
    for (const [slot, name] of names.entries()) {
      this.slots.set(name, slot);
      this.mask |= maskOfName(name);
    }
  }
}

/** Values may refer to each other, as a default argument does to earlier arguments. Each is resolved when it is first needed. */
export class Substitution extends Resolver {
  /** Null while the value is being resolved. */
  private resolved: (Value | null | undefined)[] | undefined = undefined;

  constructor(
    readonly variables: Variables,
    readonly values: readonly Value[],
    record: TableRecord | undefined,
  ) {
    super(record);
    this.mask = variables.mask;
  }

  lookUp(name: string): Value | undefined {
    const slot = this.variables.slots.get(name);
    if (slot === undefined) return undefined;
    const value = this.values[slot];
    if ((value.mask & this.mask) === 0 || this.values.length === 1) return value;
    this.resolved ??= new Array(this.values.length);
    if (this.resolved[slot] === undefined) {
      this.resolved[slot] = null;
      this.resolved[slot] = value.substitute(this);
    }
    return this.resolved[slot] ?? undefined;
  }
}

/** A record's last resolution: its fields' references to each other, and to its name if it is anonymous. */
export class FieldResolver extends Resolver {
  private readonly resolved: (Value | null | undefined)[];

  constructor(
    private readonly owner: TableRecord,
    private readonly renaming: { readonly from: string; readonly to: Value } | undefined,
  ) {
    super(owner);
    this.mask = EVERYTHING;
    this.final = true;
    this.keepsUnsetBits = true;
    this.resolved = [];
  }

  lookUp(name: string): Value | undefined {
    const index = this.owner.layout.indexOf(name);
    if (index < 0) return name === this.renaming?.from ? this.renaming.to : undefined;
    const value = this.owner.values[index];
    if (value.mask === 0) return value === UNSET ? undefined : value;
    if (this.resolved[index] === undefined) {
      this.resolved[index] = null;
      this.resolved[index] = value.substitute(this);
    }
    return this.resolved[index] ?? undefined;
  }
}

/** Hides the variables that an operator such as `!foreach` binds. */
export class Shadow extends Resolver {
  constructor(
    private readonly outer: Resolver,
    private readonly hidden: readonly string[],
    final: boolean,
  ) {
    super(outer.record);
    this.final = final;
    this.mask = final ? outer.mask : outer.mask & ~WAITS_FOR_FINAL;
  }

  lookUp(name: string): Value | undefined {
    return this.hidden.includes(name) ? undefined : this.outer.lookUp(name);
  }
}

class Search extends Resolver {
  found = false;

  constructor(private readonly wanted: string | undefined) {
    super(undefined);
    this.mask = wanted === undefined ? EVERYTHING & ~WAITS_FOR_FINAL : maskOfName(wanted);
  }

  lookUp(name: string): undefined {
    if (this.wanted !== undefined && name !== this.wanted) return;
    this.found = true;
    this.mask = 0;
  }
}

/** Whether the variable, or with no name any variable, is free in the value. */
export function mentions(value: Value, name?: string): boolean {
  if (value.mask <= WAITS_FOR_FINAL) return false;
  const search = new Search(name);
  search.resolve(value);
  return search.found;
}

/** Binds nothing, and settles the operators that were waiting for more definitions. */
export function finalResolver(): Resolver {
  const resolver = new Substitution(new Variables([]), [], undefined);
  resolver.final = true;
  resolver.mask = WAITS_FOR_FINAL;
  return resolver;
}
