/** What an instruction knows about the memory that it touches, packed into one integer. */
import { Ordering } from '../ir/opcodes.ts';
import type { Id } from '../support/ids.ts';
import { log2, lowestBit } from '../support/math.ts';

export { Ordering };

export type Memory = Id<'Memory'>;
export const NO_MEMORY = 0 as Memory;

export const enum MemoryFlag {
  None = 0,
  Volatile = 1 << 1,
  /** The memory is readable and holds the same value throughout the function. */
  Invariant = 1 << 2,
  /** Atomic only with respect to signal handlers. */
  SingleThread = 1 << 3,
  /** Atomic only with respect to the threads of one work-group, or of one device. */
  Group = 1 << 30,
  Device = 1 << 31,
}

const enum Field {
  Present = 1,
  Flags = 0xe | (3 << 30),
  OrderingShift = 4,
  AlignmentShift = 7,
  BytesShift = 11,
  SpaceShift = 21,
}

export const MAX_ADDRESS_SPACE = 511;
const MAX_BYTES = 1023;
const MAX_LOG_ALIGNMENT = 15;

/** `bytes` is how much is read or written: 0 where that is not fixed, or too much for any legal type. */
export function memory(bytes: number, alignment: number, flags = MemoryFlag.None, ordering = Ordering.NotAtomic, space = 0): Memory {
  return (Field.Present |
    flags |
    (ordering << Field.OrderingShift) |
    (log2(Math.min(alignment, 1 << MAX_LOG_ALIGNMENT)) << Field.AlignmentShift) |
    ((bytes > MAX_BYTES ? 0 : bytes) << Field.BytesShift) |
    (space << Field.SpaceShift)) as Memory;
}

export function memoryBytes(access: Memory): number {
  return (access >> Field.BytesShift) & MAX_BYTES;
}

export function memoryAlignment(access: Memory): number {
  return 1 << ((access >> Field.AlignmentShift) & MAX_LOG_ALIGNMENT);
}

export function memoryFlags(access: Memory): MemoryFlag {
  return access & Field.Flags;
}

export function memoryOrdering(access: Memory): Ordering {
  return (access >> Field.OrderingShift) & 7;
}

export function addressSpace(access: Memory): number {
  return (access >> Field.SpaceShift) & MAX_ADDRESS_SPACE;
}

/** Neither volatile nor atomic, so it may be split, merged, narrowed or dropped. */
export function isPlainAccess(access: Memory): boolean {
  return (access & (MemoryFlag.Volatile | (7 << Field.OrderingShift))) === 0;
}

/** The access to `bytes` bytes at `offset` within `access`. */
export function memoryPart(access: Memory, offset: number, bytes: number): Memory {
  const alignment = 1 << lowestBit(memoryAlignment(access) | offset);
  return memory(bytes, alignment, memoryFlags(access), memoryOrdering(access), addressSpace(access));
}

export function acquires(access: Memory): boolean {
  return memoryOrdering(access) === Ordering.Acquire || memoryOrdering(access) >= Ordering.AcquireRelease;
}

export function releases(access: Memory): boolean {
  return memoryOrdering(access) >= Ordering.Release;
}
