/** Interns the words and names of a text as small integers, by hash, without making strings. */

import { grown } from '../../support/arrays.ts';
import { byteString } from '../../support/byte-strings.ts';
import { newTable } from '../../support/tables.ts';

const MAX_SLOT = 0x3fffffff;

export function hashStep(hash: number, byte: number): number {
  return ((hash << 5) - hash + byte) | 0;
}

export class NameTable {
  count = 0;
  /** Open addressing, two words a slot: the hash, and the name plus 1. */
  private slots = newTable(Int32Array, 4);
  /** Name i is the bytes of `pool` from `starts[i]` up to `starts[i + 1]`. */
  private starts = newTable(Int32Array);
  private pool = newTable(Uint8Array, 32);

  /** `hash` is `hashStep` over the bytes, from 0. */
  intern(bytes: Uint8Array, start: number, end: number, hash: number): number {
    const { slots, starts, pool } = this;
    const mask = slots.length - 2;
    // The step comes first: optimised code is thrown away when it meets an operation that had never run.
    for (let slot = firstSlot(hash) - 2; ; ) {
      slot = (slot + 2) & mask;
      const name = slots[slot + 1] - 1;
      if (name < 0) return this.add(slot, bytes, start, end, hash);
      if (slots[slot] !== hash) continue;
      let known = starts[name];
      if (starts[name + 1] - known !== end - start) continue;
      let at = start;
      while (at < end && bytes[at] === pool[known++]) at++;
      if (at === end) return name;
    }
  }

  internBytes(bytes: Uint8Array, start: number, end: number): number {
    let hash = 0;
    for (let at = start; at < end; at++) hash = hashStep(hash, bytes[at]);
    return this.intern(bytes, start, end, hash);
  }

  text(name: number): string {
    return byteString(this.pool.subarray(this.starts[name], this.starts[name + 1]));
  }

  private add(slot: number, bytes: Uint8Array, start: number, end: number, hash: number): number {
    const name = this.count++;
    let to = this.starts[name];
    if (this.count === this.starts.length) this.starts = grown(this.starts, 0);
    if (to + end - start > this.pool.length) this.pool = grown(this.pool, to + end - start);
    const pool = this.pool;
    for (let at = start; at < end; at++) pool[to++] = bytes[at];
    this.starts[name + 1] = to;
    this.slots[slot] = hash;
    this.slots[slot + 1] = name + 1;
    if (this.count * 4 > this.slots.length) this.rehash();
    return name;
  }

  private rehash(): void {
    const old = this.slots;
    const slots = new Int32Array(old.length * 4);
    const mask = slots.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = firstSlot(old[from]) & mask;
      while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
    this.slots = slots;
  }
}

function firstSlot(hash: number): number {
  const mixed = Math.imul(hash, 0x9e3779b1);
  return (mixed ^ (mixed >> 15)) & MAX_SLOT;
}
