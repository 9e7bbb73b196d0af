/** A pool of ranges of slots. A live range is a run of them, in rising order, that neither overlap nor touch. */

import { grown } from '../../support/arrays.ts';
import { newTable } from '../../support/tables.ts';

export class Segments {
  count = 0;
  private starts = newTable(Int32Array, 16);
  private ends = newTable(Int32Array, 16);

  clear(): void {
    this.count = 0;
  }

  start(segment: number): number {
    return this.starts[segment];
  }

  end(segment: number): number {
    return this.ends[segment];
  }

  /** Adds a range to the run that is being built from `first` on. */
  extend(first: number, start: number, end: number): void {
    if (this.count > first && this.ends[this.count - 1] === start) {
      this.ends[this.count - 1] = end;
      return;
    }
    if (this.count === this.starts.length) {
      this.starts = grown(this.starts, 0);
      this.ends = grown(this.ends, 0);
    }
    this.starts[this.count] = start;
    this.ends[this.count++] = end;
  }

  /** The first segment of a run that ends after `slot`; `limit` if none does. */
  search(first: number, limit: number, slot: number): number {
    let low = first;
    for (let high = limit; low < high; ) {
      const middle = (low + high) >> 1;
      if (this.ends[middle] <= slot) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  covers(first: number, limit: number, slot: number): boolean {
    const segment = this.search(first, limit, slot);
    return segment < limit && this.starts[segment] <= slot;
  }

  /** Adds the union of two runs, unless they overlap. */
  addUnion(first: number, limit: number, otherFirst: number, otherLimit: number): boolean {
    const base = this.count;
    let reached = 0;
    for (let a = first, b = otherFirst; a < limit || b < otherLimit; ) {
      const next = b === otherLimit || (a < limit && this.starts[a] < this.starts[b]) ? a++ : b++;
      if (this.starts[next] < reached) {
        this.count = base;
        return false;
      }
      reached = this.ends[next];
      this.extend(base, this.starts[next], reached);
    }
    return true;
  }
}
