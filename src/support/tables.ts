/**
 * Storage for the tables that serve a whole module. Their first size follows the input's, which changes only the speed.
 *
 * When a table grows, V8 throws away all optimised code that reads it, so tables start large enough for most inputs. They are cut
 * from large blocks, whose pages the system supplies only when they are touched, so room that is not used costs nothing.
 */
export type NumberArray = Int8Array | Uint8Array | Int16Array | Uint16Array | Int32Array | Uint32Array | Float32Array | Float64Array;

interface ArrayKind<T> {
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBuffer, byteOffset: number, length: number): T;
}

const MIN_ENTRIES = 1 << 6;
const MAX_ENTRIES = 1 << 15;
const INPUT_BYTES_PER_ENTRY = 256;
/** A block holds a few dozen tables. V8 collects garbage for each 64 MB of them, touched or not. */
const BLOCK_BYTES_PER_ENTRY = 512;
/** Keeps the same entry of neighbouring tables out of one cache set. */
const GAP_BYTES = 192;

let entries = MIN_ENTRIES;
let block = new ArrayBuffer(0);
let used = 0;

/** Sizes the tables that are made from now on for this much IR text. */
export function expectInput(bytes: number): void {
  entries = MIN_ENTRIES;
  while (entries < MAX_ENTRIES && entries * INPUT_BYTES_PER_ENTRY < bytes) entries *= 2;
}

/** A table of zeros. Its length is `scale` times a power of two, plus `extra`. */
export function newTable<T extends NumberArray>(kind: ArrayKind<T>, scale = 1, extra = 0): T {
  const length = entries * scale + extra;
  const bytes = ((length * kind.BYTES_PER_ELEMENT + 7) & ~7) + GAP_BYTES;
  if (used + bytes > block.byteLength) {
    block = new ArrayBuffer(Math.max(bytes, entries * BLOCK_BYTES_PER_ENTRY));
    used = 0;
  }
  used += bytes;
  return new kind(block, used - bytes, length);
}
