/** Where a record, loop or check comes from, for errors: its own place, and the `defm`s that copied it. */
import { CompileError, type Location, type Note } from '../../support/diagnostics.ts';
import type { Sources } from './sources.ts';

/** A chain of `defm`s, outermost first. */
export interface Instantiation {
  readonly position: number;
  /** By `-dump-json`. llvm-tblgen leaves out a multiclass that another inherits, and a `defm` that reaches the record through a loop. */
  readonly isListed: boolean;
  readonly inner: Instantiation | undefined;
}

export interface Origin {
  readonly position: number;
  readonly instantiation: Instantiation | undefined;
}

/** The chain of a copy that is made at `site`. */
export function chained(site: Instantiation | undefined, inner: Instantiation | undefined): Instantiation | undefined {
  return site && inner ? { position: site.position, isListed: site.isListed, inner } : (site ?? inner);
}

/** From the inside out. */
export function instantiationsOf({ instantiation }: Origin): Instantiation[] {
  const steps: Instantiation[] = [];
  for (let step = instantiation; step; step = step.inner) steps.push(step);
  return steps.reverse();
}

export function instantiationNotes(origin: Origin, sources: Sources): Note[] {
  return instantiationsOf(origin).map(({ position }) => sources.note(position, 'instantiated from here'));
}

/** Lays an error at `origin`. One that has a location comes from a record that `Class<arguments>` made on its behalf. */
export function attribute(error: unknown, origin: Origin, what: 'record' | 'statement', sources: Sources): unknown {
  if (!(error instanceof CompileError)) return error;
  const chain = instantiationNotes(origin, sources);
  if (!error.location) return sources.error(origin.position, error.message, chain);
  const location = sources.locationOf(origin.position);
  const isHere = (other?: Location): boolean => other?.source === location.source && other.offset === location.offset;
  if (isHere(error.location) || error.notes.some((note) => isHere(note.location))) return error;
  return new CompileError(error.message, error.location, [...error.notes, { message: `needed by this ${what}`, location }, ...chain]);
}
