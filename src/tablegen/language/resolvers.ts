/** The ways in which variables get their values. */
import type { TableRecord } from './record.ts';
import { ALL_NAMES, ListValue, maskOfName, Resolver, UNSET, type Value, VarValue, WAITS_FOR_FINAL } from './values.ts';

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
  mask: number;
  final = false;
  readonly keepsUnsetBits = false;
  /** Null while the value is being resolved. */
  private resolved: (Value | null | undefined)[] | undefined = undefined;

  constructor(
    readonly variables: Variables,
    readonly values: readonly Value[],
    public record: TableRecord | undefined,
  ) {
    super();
    this.mask = variables.mask;
  }

  lookUp(name: string): Value | undefined {
    const { names } = this.variables;
    if (names.length === 1) return names[0] === name ? this.values[0] : undefined;
    const slot = this.variables.slots.get(name);
    if (slot === undefined) return undefined;
    const value = this.values[slot];
    if ((value.mask & this.mask) === 0) return value;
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
  readonly mask = ALL_NAMES | WAITS_FOR_FINAL;
  readonly final = true;
  readonly keepsUnsetBits = true;
  private resolved: (Value | null | undefined)[] | undefined = undefined;

  constructor(
    readonly record: TableRecord,
    private readonly renaming: { readonly from: string; readonly to: Value } | undefined,
  ) {
    super();
  }

  lookUp(name: string): Value | undefined {
    const index = this.record.layout.indexOf(name);
    if (index < 0) return name === this.renaming?.from ? this.renaming.to : undefined;
    const value = this.record.values[index];
    if (value.mask === 0) return value === UNSET ? undefined : value;
    this.resolved ??= new Array(this.record.values.length);
    if (this.resolved[index] === undefined) {
      this.resolved[index] = null;
      this.resolved[index] = value.substitute(this);
    }
    return this.resolved[index] ?? undefined;
  }
}

/** Hides the variables that an operator such as `!foreach` binds. */
export class Shadow extends Resolver {
  readonly mask: number;
  readonly record: TableRecord | undefined;
  readonly keepsUnsetBits = false;

  constructor(
    private readonly outer: Resolver,
    private readonly hidden: readonly string[],
    readonly final: boolean,
  ) {
    super();
    this.record = outer.record;
    this.mask = final ? outer.mask : outer.mask & ~WAITS_FOR_FINAL;
  }

  lookUp(name: string): Value | undefined {
    return this.hidden.includes(name) ? undefined : this.outer.lookUp(name);
  }
}

/** Passes on another resolver's answers, and notes them. Whatever gets the same answers again has the same result. */
export class Witness extends Resolver {
  readonly mask: number;
  readonly record: TableRecord | undefined;
  readonly final = false;
  readonly keepsUnsetBits = false;
  private readonly names: string[] = [];
  private readonly answers: (Value | undefined)[] = [];

  constructor(private readonly outer: Resolver) {
    super();
    this.mask = outer.mask;
    this.record = outer.record;
  }

  lookUp(name: string): Value | undefined {
    const known = this.names.indexOf(name);
    if (known >= 0) return this.answers[known];
    const answer = this.outer.lookUp(name);
    this.names.push(name);
    this.answers.push(answer);
    return answer;
  }

  agreesWith(other: Resolver): boolean {
    return other.mask === this.mask && this.names.every((name, index) => other.lookUp(name) === this.answers[index]);
  }
}

class Search extends Resolver {
  mask: number;
  readonly record = undefined;
  readonly final = false;
  readonly keepsUnsetBits = false;
  found = false;

  constructor(private readonly wanted: string | undefined) {
    super();
    this.mask = wanted === undefined ? ALL_NAMES : maskOfName(wanted);
  }

  lookUp(name: string): undefined {
    if (this.wanted !== undefined && name !== this.wanted) return;
    this.found = true;
    this.mask = 0;
  }
}

/** Whether the variable, or with no name any variable, is free in the value. */
export function mentions(value: Value, name?: string): boolean {
  if ((value.mask & ALL_NAMES) === 0) return false;
  if (name === undefined && value instanceof ListValue)
    return value.elements.some((element) => element instanceof VarValue || mentions(element));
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
