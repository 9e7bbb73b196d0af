/** What variables stand for in one substitution. */
import type { TableRecord } from './record.ts';
import type { Layout } from './shapes.ts';
import { ALL_NAMES, blanks, nameOf, type Term, type Variable, WAITS_FOR_FINAL } from './terms.ts';

/** The names that a class, loop or operator binds. */
export class Variables {
  constructor(
    readonly names: readonly string[],
    readonly mask: number,
  ) {}

  with(variable: Variable): Variables {
    return new Variables(this.names.concat(nameOf(variable)), this.mask | variable.mask);
  }

  /** -1 if there is no such name. Of two equal names, the later counts. */
  indexOf(name: string): number {
    return this.names.lastIndexOf(name);
  }
}

export const NO_VARIABLES = new Variables([], 0);

export const enum Role {
  /** Template arguments and loop variables. */
  Arguments,
  /** The variables of an operator such as `!foreach`. */
  Items,
  /** A record's own fields, in its last resolution. One that is `?` stays a variable. */
  Fields,
}

let lastStamp = 0;

/** Values may refer to each other, as a default argument does to earlier arguments. Each is resolved when it is first needed. */
export class Bindings {
  /** A node with this stamp has been through this substitution already. */
  stamp = ++lastStamp;
  /** By slot. Null while the value is being resolved. */
  resolved: (Term | null | undefined)[] | undefined = undefined;
  /** Of a restricted form of other bindings: those, in which the values are resolved. */
  whole: Bindings | undefined = undefined;
  hidden: readonly string[] | undefined = undefined;
  /** The new name of an anonymous record whose own is taken. */
  renaming: { readonly from: string; readonly to: string } | undefined = undefined;

  constructor(
    readonly role: Role,
    readonly names: Variables | Layout,
    readonly values: Term[],
    /** Covers all the names. */
    readonly mask: number,
    /** The record being built. */
    public record: TableRecord | undefined,
    /** The record is complete: what is undefined now stays so. */
    readonly final: boolean,
  ) {}

  /** After this, no node's last result counts. */
  renewStamp(): void {
    this.stamp = ++lastStamp;
  }

  /** Gives a variable another value. */
  rebind(slot: number, value: Term): void {
    this.values[slot] = value;
    this.resolved = undefined;
    this.renewStamp();
  }

  /** Hides more names, and perhaps that the record is complete. */
  restricted(hidden: readonly string[] | undefined, final: boolean): Bindings {
    const part = new Bindings(this.role, this.names, this.values, final ? this.mask : this.mask & ~WAITS_FOR_FINAL, this.record, final);
    part.whole = this.whole ?? this;
    part.hidden = hidden && this.hidden ? [...this.hidden, ...hidden] : (hidden ?? this.hidden);
    return part;
  }
}

export function bind(variables: Variables, values: Term[], record: TableRecord | undefined): Bindings {
  return new Bindings(Role.Arguments, variables, values, variables.mask, record, false);
}

export function bindNothing(): Bindings {
  return bind(NO_VARIABLES, blanks(0), undefined);
}

/** The values are given later, by `rebind`. */
export function bindItems(variables: Variables, record: TableRecord | undefined): Bindings {
  return new Bindings(Role.Items, variables, blanks(variables.names.length), variables.mask, record, false);
}

export function bindFields(record: TableRecord): Bindings {
  return new Bindings(Role.Fields, record.layout, record.terms, ALL_NAMES | WAITS_FOR_FINAL, record, true);
}

/** Binds nothing, and settles anonymous names and the operators that were waiting for more definitions. */
export function bindFinally(): Bindings {
  return new Bindings(Role.Arguments, NO_VARIABLES, blanks(0), ALL_NAMES | WAITS_FOR_FINAL, undefined, true);
}
