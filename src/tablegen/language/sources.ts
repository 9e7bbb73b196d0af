/** Numbers the bytes of all the files that were read, so that a place in a description is one integer: a position. */
import { CompileError, type Location, type Note, type Source } from '../../support/diagnostics.ts';

export interface IncludedSource extends Source {
  readonly includedFrom?: Location;
}

export class Sources {
  private readonly files: IncludedSource[] = [];
  /** Of each file, and of the next to come. */
  private readonly starts = [0];

  /** Gives the position of the first byte. */
  add(source: IncludedSource): number {
    const start = this.starts[this.files.length];
    this.files.push(source);
    // The end of a file is a position too.
    this.starts.push(start + source.bytes.length + 1);
    return start;
  }

  locationOf(position: number): Location {
    const index = this.starts.findIndex((start) => start > position) - 1;
    return { source: this.files[index], offset: position - this.starts[index] };
  }

  note(position: number, message: string): Note {
    return { message, location: this.locationOf(position) };
  }

  error(position: number, message: string, notes: readonly Note[] = []): CompileError {
    return errorAt(this.locationOf(position), message, notes);
  }

  /** Gives a location to an error from folding, which has none. */
  locate(error: unknown, position: number, notes: readonly Note[] = []): unknown {
    return error instanceof CompileError && !error.location ? this.error(position, error.message, notes) : error;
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
