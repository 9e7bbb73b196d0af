import { type NumberArray, newTable } from './tables.ts';

/** A copy of `array` with room for at least `length` elements. It at least doubles, so growth takes linear time. */
export function grown<T extends NumberArray>(array: T, length: number): T {
  const larger = new (array.constructor as new (length: number) => T)(Math.max(length, array.length * 2));
  larger.set(array);
  return larger;
}

/** `array` itself if it holds `length` elements, else a grown copy. */
export function withRoom<T extends NumberArray>(array: T, length: number): T {
  return length <= array.length ? array : grown(array, length);
}

/** What `make` gives for each index. Several times as quick as `Array.from`. */
export function times<T>(count: number, make: (index: number) => T): T[] {
  const items: T[] = [];
  for (let index = 0; index < count; index++) items.push(make(index));
  return items;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** A growable list of 32-bit integers that keeps its storage when cleared. */
export class IntList<T extends number = number> {
  length = 0;
  private items: Int32Array;

  /** Give a `capacity` to a list that does not serve a whole module. */
  constructor(capacity = 0) {
    this.items = capacity > 0 ? new Int32Array(capacity) : newTable(Int32Array);
  }

  get(index: number): T {
    return this.items[index] as T;
  }

  set(index: number, value: T): void {
    this.items[index] = value;
  }

  push(value: T): void {
    if (this.length === this.items.length) this.items = grown(this.items, 0);
    this.items[this.length++] = value;
  }

  pop(): T {
    return this.items[--this.length] as T;
  }

  last(): T {
    return this.items[this.length - 1] as T;
  }

  clear(): void {
    this.length = 0;
  }

  /** Makes the list `length` copies of `value`. */
  reset(length: number, value: T): void {
    if (length > this.items.length) this.items = new Int32Array(length * 2);
    this.items.fill(value, 0, length);
    this.length = length;
  }

  /** The items themselves, valid until the list next grows. */
  view(): Int32Array {
    return this.items.subarray(0, this.length);
  }
}

/** A map from small integers to integers that empties in constant time, by moving to a new epoch. */
export class EpochMap<T extends number = number> {
  /** For each key, the epoch in which it was set and then its value. */
  private entries = newTable(Int32Array, 8);
  private limit = this.entries.length >> 1;
  private epoch = 1;

  constructor(private readonly absent: T) {}

  get(key: number): T {
    return key < this.limit && this.entries[key << 1] === this.epoch ? (this.entries[(key << 1) + 1] as T) : this.absent;
  }

  set(key: number, value: T): void {
    if (key >= this.limit) this.grow(key);
    const { entries } = this;
    entries[key << 1] = this.epoch;
    entries[(key << 1) + 1] = value;
  }

  clear(): void {
    this.epoch++;
  }

  /** The first virtual register is far past a small table's end, and its neighbours come next. */
  private grow(key: number): void {
    this.entries = grown(this.entries, 2 * (key + 256));
    this.limit = this.entries.length >> 1;
  }
}

/** A list of integers for each small key, newest first: `for (let at = lists.first(key); at >= 0; at = lists.next(at)) lists.item(at)`. */
export class ListsByKey {
  private readonly heads = new IntList();
  private readonly items = new IntList();
  private readonly links = new IntList();

  /** How many items all the lists hold. */
  get size(): number {
    return this.items.length;
  }

  reset(keyCount: number): void {
    this.heads.reset(keyCount, -1);
    this.items.clear();
    this.links.clear();
  }

  add(key: number, item: number): void {
    this.links.push(this.heads.get(key));
    this.heads.set(key, this.items.length);
    this.items.push(item);
  }

  first(key: number): number {
    return this.heads.get(key);
  }

  next(at: number): number {
    return this.links.get(at);
  }

  item(at: number): number {
    return this.items.get(at);
  }
}
