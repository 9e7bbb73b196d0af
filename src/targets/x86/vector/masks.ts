/** Shuffle masks. Entry `i` says which lane of two concatenated inputs goes to lane `i` of the result. */
import { times } from '../../../support/arrays.ts';

export type Mask = readonly number[];

export const enum Lane {
  Undefined = -1,
  Zero = -2,
}

export const VECTOR_BYTES = 16;

/** The same shuffle, with an entry for each byte. */
export function inBytes(mask: Mask, length = VECTOR_BYTES): Mask {
  const size = length / mask.length;
  if (size === 1) return mask;
  return times(length, (at) => {
    const lane = mask[Math.floor(at / size)];
    return lane < 0 ? lane : lane * size + (at % size);
  });
}

/** The same shuffle in lanes of `size` bytes, or undefined if it takes such lanes apart. */
export function inLanes(bytes: Mask, size: number): Mask | undefined {
  const lanes = new Array<number>(bytes.length / size).fill(Lane.Undefined);
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === Lane.Undefined) continue;
    if (byte >= 0 && byte % size !== at % size) return undefined;
    const lane = byte < 0 ? byte : Math.floor(byte / size);
    const index = Math.floor(at / size);
    if (lanes[index] !== Lane.Undefined && lanes[index] !== lane) return undefined;
    lanes[index] = lane;
  }
  return lanes;
}

/** Whether every defined entry is what `actual` gives for its place. */
export function agrees(mask: Mask, actual: (index: number) => number): boolean {
  for (let index = 0; index < mask.length; index++) if (mask[index] !== Lane.Undefined && mask[index] !== actual(index)) return false;
  return true;
}

/** The distinct lanes that the mask reads. */
export function lanesRead(mask: Mask): number[] {
  const lanes: number[] = [];
  for (let at = 0; at < mask.length; at++) if (mask[at] >= 0 && !lanes.includes(mask[at])) lanes.push(mask[at]);
  return lanes;
}

/** The immediate that picks four of four lanes. An undefined lane stays where it is. */
export function selector(lanes: Mask): number {
  return lanes.reduce((bits, lane, index) => bits | (((lane < 0 ? index : lane) & 3) << (2 * index)), 0);
}

/** The entries that `wanted` accepts, with `others` for the rest that are defined. */
export function only(mask: Mask, wanted: (lane: number, at: number) => boolean, others: Lane = Lane.Undefined): Mask {
  return mask.map((lane, at) => (lane === Lane.Undefined || wanted(lane, at) ? lane : others));
}
