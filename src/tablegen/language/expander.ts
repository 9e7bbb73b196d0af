/**
 * Decides what becomes of each record, loop and check that the parser finishes. Inside a loop or multiclass it is kept as a prototype.
 * A loop is unrolled as soon as its list is known, and at the top level a record becomes a definition.
 */
import { type Bindings, bind, bindFinally, bindNothing, NO_VARIABLES, type Variables } from './bindings.ts';
import { bindReference, copyRecord, define, type Reference, resolveCheck, resolveRecord, runCheck } from './builder.ts';
import { fail } from './operation.ts';
import { attribute, chained, type Instantiation } from './origins.ts';
import { type Check, type RecordKeeper, TableRecord } from './record.ts';
import { show } from './show.ts';
import { resolve } from './substitution.ts';
import type { Template } from './template.ts';
import { appended, isList, isOperation, itemsOf, Kind, type Term, UNSET, type Variable } from './terms.ts';
import type { Type } from './types.ts';

/** A `foreach`, or one branch of an `if`: a loop with no variable over one element or none. */
export class Loop {
  readonly entries: Entry[] = [];
  private outer: Variables | undefined = undefined;
  private inner = NO_VARIABLES;

  constructor(
    readonly position: number,
    readonly variable: Variable | undefined,
    readonly list: Term,
    readonly instantiation: Instantiation | undefined = undefined,
  ) {}

  /** `outer` and the loop's own. Variables remember their slots for as long as this stays the same object. */
  variablesWithin(outer: Variables): Variables {
    if (outer !== this.outer) this.inner = outer.with(this.variable as Variable);
    this.outer = outer;
    return this.inner;
  }
}

export type Entry = TableRecord | Loop | Check;

export interface Multiclass {
  readonly template: Template;
  readonly entries: Entry[];
}

export interface DefSet {
  readonly position: number;
  readonly elementType: Type;
  readonly members: Term[];
}

interface Expansion {
  /** Nothing will be substituted later, so each loop's list must be known. */
  readonly final: boolean;
  /** Where the results go. Without it they become definitions, and the expansion is final. */
  readonly into: Entry[] | undefined;
  /** The `defm` that asks for the expansion. */
  readonly site: Instantiation | undefined;
}

function withinLoop(expansion: Expansion): Expansion {
  const { final, into, site } = expansion;
  return site?.isListed ? { final, into, site: { position: site.position, isListed: false, inner: undefined } } : expansion;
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

  isAtTopLevel(): boolean {
    return this.multiclass === undefined && this.loops.length === 0;
  }

  add(entry: Entry): void {
    const { loops } = this;
    const into = this.multiclass?.entries;
    if (loops.length > 0) loops[loops.length - 1].entries.push(entry);
    else if (entry instanceof Loop) this.unroll(entry, bindNothing(), { final: !into, into, site: undefined });
    else this.emit(entry, into);
  }

  /** Appends a multiclass's entries, with its arguments and `NAME` substituted. */
  instantiate({ entries }: Multiclass, reference: Reference, name: Term, into: Entry[]): void {
    const isInherited = into === this.multiclass?.entries;
    const site = { position: reference.position, isListed: !isInherited, inner: undefined };
    this.expand(entries, bindReference(reference, name, undefined), { final: this.isAtTopLevel(), into, site });
  }

  private emit(entry: TableRecord | Check, into: Entry[] | undefined): void {
    if (into) into.push(entry);
    else if (!(entry instanceof TableRecord)) runCheck(this.resolvedCheck(entry, bindFinally()), this.keeper);
    else if (define(entry) && this.defSets.length > 0) this.addToSets(entry);
  }

  private addToSets(record: TableRecord): void {
    const { sources } = this.keeper;
    for (const { elementType, members, position } of this.defSets) {
      if (!record.asTerm().type.isA(elementType)) {
        const notes = [...record.instantiationNotes(), sources.note(position, 'as this defset needs')];
        throw sources.error(record.position, `'${record.name}' is not of type ${elementType}`, notes);
      }
      members.push(record.asTerm());
    }
  }

  private expand(entries: readonly Entry[], bindings: Bindings, expansion: Expansion): void {
    const { site, into } = expansion;
    // A multiclass that inherits from itself adds to the entries that are being read.
    for (let index = 0, count = entries.length; index < count; index++) {
      const entry = entries[index];
      bindings.record = undefined;
      bindings.renewStamp();
      if (entry instanceof TableRecord) {
        const record = copyRecord(entry);
        record.instantiation = chained(site, entry.instantiation);
        bindings.record = record;
        resolveRecord(record, bindings);
        this.emit(record, into);
      } else if (entry instanceof Loop) this.unroll(entry, bindings, withinLoop(expansion));
      else this.emit(this.resolvedCheck({ ...entry, instantiation: chained(site, entry.instantiation) }, bindings), into);
    }
  }

  private resolvedCheck(check: Check, bindings: Bindings): Check {
    try {
      return resolveCheck(check, bindings);
    } catch (error) {
      throw attribute(error, check, 'statement', this.keeper.sources);
    }
  }

  /** It may stay unknown only if the loop can be kept for later. */
  private resolvedList(loop: Loop, bindings: Bindings, { final, site }: Expansion): Term {
    try {
      let list = resolve(loop.list, bindings);
      if (!final || isList(list)) return list;
      // The number of records must be settled now, so a condition cannot wait for later definitions.
      if (isOperation(list) && list.kind === Kind.Choice)
        list = list.operator.apply(list.type, resolve(list.a, bindFinally()), list.b, list.c);
      if (isList(list)) return list;
      const unknown = loop.variable === undefined && isOperation(list) ? `condition ${show(list.a)}` : `list ${show(list)}`;
      return fail(`the ${unknown} cannot be resolved`);
    } catch (error) {
      const origin = { position: loop.position, instantiation: chained(site, loop.instantiation) };
      throw attribute(error, origin, 'statement', this.keeper.sources);
    }
  }

  private unroll(loop: Loop, bindings: Bindings, expansion: Expansion): void {
    const { variable, entries } = loop;
    const list = this.resolvedList(loop, bindings, expansion);
    if (!isList(list)) this.postpone(loop, list, bindings, expansion);
    else if (variable === undefined) {
      if (itemsOf(list).length > 0) this.expand(entries, bindings, expansion);
    } else {
      const elements = itemsOf(list);
      const inner = bind(loop.variablesWithin(bindings.names as Variables), appended(bindings.values, UNSET), undefined);
      for (let index = 0; index < elements.length; index++) {
        inner.rebind(bindings.values.length, elements[index]);
        this.expand(entries, inner, expansion);
      }
    }
  }

  private postpone({ position, variable, entries, instantiation }: Loop, list: Term, bindings: Bindings, expansion: Expansion): void {
    const { final, into, site } = expansion;
    const postponed = new Loop(position, variable, list, chained(site, instantiation));
    (into as Entry[]).push(postponed);
    this.expand(entries, bindings, { final, into: postponed.entries, site });
  }
}
