/** The limits on a wave. All those of a group must fit on one compute unit at once, which bounds the registers of each. */
import type { AttributeSet } from '../../../ir/attributes.ts';

const MAX_GROUP_SIZE = 1024;
/** A compute unit has four vector units, and a wave has 64 lanes. */
const LANES_AT_ONCE = 4 * 64;
const REGISTER_FILE = 512;
const GRANULE = 8;
/** For each lane. A wave's scratch memory is counted in 13 bits of KiB. */
export const MAX_STACK_BYTES = ((2 ** 13 - 1) * 1024) / 64;

export function maxGroupSize(attributes: AttributeSet): number {
  const size = Number(/^\s*\d+\s*,\s*(\d+)\s*$/.exec(attributes.string('amdgpu-flat-work-group-size') ?? '')?.[1]);
  return size >= 1 && size <= MAX_GROUP_SIZE ? size : MAX_GROUP_SIZE;
}

/** How many vector and accumulator registers a function may use together. */
export function laneRegisterBudget(attributes: AttributeSet): number {
  return Math.floor(REGISTER_FILE / Math.ceil(maxGroupSize(attributes) / LANES_AT_ONCE) / GRANULE) * GRANULE;
}
