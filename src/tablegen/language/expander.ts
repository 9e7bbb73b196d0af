/**
 * Decides what becomes of each record, loop and check that the parser finishes. Inside a loop or multiclass it is kept as a prototype.
 * A loop is unrolled as soon as its list is known, and at the top level a record becomes a definition.
 */
import type { Location } from '../../support/diagnostics.ts';
import { bind, copyRecord, define, locate, type Reference, resolveCheck, resolveRecord, runCheck } from './builder.ts';
import { Operation } from './operation.ts';
import { type Check, errorAt, type RecordKeeper, TableRecord } from './record.ts';
import { finalResolver, Substitution, Variables } from './resolvers.ts';
import type { Type } from './types.ts';
import { ListValue, type Value } from './values.ts';

/** A `foreach`, or one branch of an `if`: a loop with no variable over one element or none. */
export class Loop {
  readonly entries: Entry[] = [];

  constructor(
    readonly location: Location,
    readonly variable: string | undefined,
    readonly list: Value,
  ) {}
}

export type Entry = TableRecord | Loop | Check;

export interface Multiclass {
  readonly template: TableRecord;
  readonly entries: Entry[];
}

export interface DefSet {
  readonly location: Location;
  readonly elementType: Type;
  readonly members: Value[];
}

interface Expansion {
  /** Nothing will be substituted later, so each loop's list must be known. */
  readonly final: boolean;
  /** Where the results go. Without it they become definitions. */
  readonly into: Entry[] | undefined;
  /** The `defm` that asks for the expansion. */
  readonly site: Location | undefined;
}

export function forEachRecord(entries: readonly Entry[], action: (record: TableRecord) => void): void {
  for (const entry of entries) {
    if (entry instanceof TableRecord) action(entry);
    else if (entry instanceof Loop) forEachRecord(entry.entries, action);
  }
}

export class Expander {
  /** The constructs that the parser is inside. */
  multiclass: Multiclass | undefined = undefined;
  readonly loops: Loop[] = [];
  readonly defSets: DefSet[] = [];

  constructor(private readonly keeper: RecordKeeper) {}

  get atTopLevel(): boolean {
    return !this.multiclass && this.loops.length === 0;
  }

  add(entry: Entry): void {
    const loop = this.loops.at(-1);
    const into = this.multiclass?.entries;
    if (loop) loop.entries.push(entry);
    else if (entry instanceof Loop)
      this.unroll(entry, new Substitution(new Variables([]), [], undefined), { final: !into, into, site: undefined });
    else this.emit(entry, into);
  }

  /** Appends a multiclass's entries, with its arguments and `NAME` substituted. */
  instantiate({ entries }: Multiclass, { template, values, location }: Reference, name: Value, into: Entry[]): void {
    this.expand(entries.slice(), bind(template, [...values, name], undefined), { final: this.atTopLevel, into, site: location });
  }

  private emit(entry: TableRecord | Check, into: Entry[] | undefined): void {
    if (into) into.push(entry);
    else if (!(entry instanceof TableRecord)) runCheck(resolveCheck(entry, finalResolver()), this.keeper.report);
    else if (define(entry)) {
      for (const { elementType, members, location } of this.defSets) {
        if (!entry.reference.type.isA(elementType)) {
          throw errorAt(entry.location, `'${entry.name}' is not of type ${elementType}`, [{ message: 'as this defset needs', location }]);
        }
        members.push(entry.reference);
      }
    }
  }

  private expand(entries: readonly Entry[], substitution: Substitution, expansion: Expansion): void {
    for (const entry of entries) {
      try {
        substitution.record = undefined;
        if (entry instanceof Loop) this.unroll(entry, substitution, expansion);
        else if (entry instanceof TableRecord) {
          const record = copyRecord(entry);
          if (expansion.site) record.instantiation = { location: expansion.site, inner: record.instantiation };
          substitution.record = record;
          resolveRecord(record, substitution);
          this.emit(record, expansion.into);
        } else this.emit(resolveCheck(entry, substitution), expansion.into);
      } catch (error) {
        throw locate(error, entry.location, expansion.site && [{ message: 'instantiated from here', location: expansion.site }]);
      }
    }
  }

  private unroll(loop: Loop, substitution: Substitution, expansion: Expansion): void {
    let list = substitution.resolve(loop.list);
    // The number of records must be settled now, so a condition cannot wait for later definitions.
    if (expansion.final && list instanceof Operation && list.operator.chooses) {
      list = list.operator.apply([finalResolver().resolve(list.a), list.b, list.c], list.type);
    }
    if (!(list instanceof ListValue)) {
      if (expansion.final || !expansion.into) {
        const unknown = loop.variable === undefined && list instanceof Operation ? `condition ${list.a}` : `list ${list}`;
        throw errorAt(loop.location, `the ${unknown} cannot be resolved`);
      }
      const postponed = new Loop(loop.location, loop.variable, list);
      expansion.into.push(postponed);
      this.expand(loop.entries, substitution, { ...expansion, into: postponed.entries });
    } else if (loop.variable === undefined) {
      if (list.elements.length > 0) this.expand(loop.entries, substitution, expansion);
    } else {
      const variables = new Variables([...substitution.variables.names, loop.variable]);
      for (const element of list.elements) {
        this.expand(loop.entries, new Substitution(variables, [...substitution.values, element], undefined), expansion);
      }
    }
  }
}
