/** The ways in which DPP and ds_swizzle move values between lanes. */
import { Feature } from '../generated/features.ts';
import type { Gpu } from './gpu.ts';

export interface DppControl {
  readonly name: string;
  /** The control for the lowest value. */
  readonly first: number;
  /** The values that may follow the name. Both are `NO_VALUE` if none does. */
  readonly min: number;
  readonly max: number;
  readonly holds: (gpu: Gpu) => boolean;
}

export const NO_VALUE = -1;
const always = (): boolean => true;
const before10 = (gpu: Gpu): boolean => gpu.generation < 10;
const from10 = (gpu: Gpu): boolean => gpu.generation >= 10;

/** Controls below these are quad_perm. */
export const DPP_CONTROLS: readonly DppControl[] = [
  { name: 'row_shl', first: 0x101, min: 1, max: 15, holds: always },
  { name: 'row_shr', first: 0x111, min: 1, max: 15, holds: always },
  { name: 'row_ror', first: 0x121, min: 1, max: 15, holds: always },
  { name: 'wave_shl', first: 0x130, min: 1, max: 1, holds: before10 },
  { name: 'wave_rol', first: 0x134, min: 1, max: 1, holds: before10 },
  { name: 'wave_shr', first: 0x138, min: 1, max: 1, holds: before10 },
  { name: 'wave_ror', first: 0x13c, min: 1, max: 1, holds: before10 },
  { name: 'row_mirror', first: 0x140, min: NO_VALUE, max: NO_VALUE, holds: always },
  { name: 'row_half_mirror', first: 0x141, min: NO_VALUE, max: NO_VALUE, holds: always },
  { name: 'row_bcast', first: 0x142, min: 15, max: 15, holds: before10 },
  { name: 'row_bcast', first: 0x143, min: 31, max: 31, holds: before10 },
  { name: 'row_newbcast', first: 0x150, min: 0, max: 15, holds: (gpu) => gpu.features.has(Feature.GFX90A) },
  { name: 'row_share', first: 0x150, min: 0, max: 15, holds: from10 },
  { name: 'row_xmask', first: 0x160, min: 0, max: 15, holds: from10 },
];

/** The values of `count` fields of `width` bits, lowest first. */
export function lanesOf(packed: number, count: number, width: number): string {
  let text = `${packed & ((1 << width) - 1)}`;
  for (let index = 1; index < count; index++) text += `,${(packed >> (index * width)) & ((1 << width) - 1)}`;
  return text;
}

/** '' if the processor has no such control. */
export function dppControlText(control: number, gpu: Gpu): string {
  if (control < 0x100) return `quad_perm:[${lanesOf(control, 4, 2)}]`;
  for (const { name, first, min, max, holds } of DPP_CONTROLS)
    if (control >= first && control <= first + max - min && holds(gpu)) return min === NO_VALUE ? name : `${name}:${control - first + min}`;
  return '';
}

export const QUAD_SWIZZLE = 0x8000;
export const ALL_LANES = 31;

/** Lane n reads lane `((n & and) | or) ^ xor` of its 32. */
export function maskSwizzle(and: number, or: number, xor: number): number {
  return and | (or << 5) | (xor << 10);
}

export function swizzleText(pattern: number): string {
  if ((pattern & 0xff00) === QUAD_SWIZZLE) return `swizzle(QUAD_PERM,${lanesOf(pattern, 4, 2)})`;
  if (pattern & QUAD_SWIZZLE) return `${pattern}`;
  const [and, or, xor] = [pattern & ALL_LANES, (pattern >> 5) & ALL_LANES, pattern >> 10];
  const isPowerOfTwo = (value: number): boolean => value > 0 && (value & (value - 1)) === 0;
  if (and === ALL_LANES && or === 0 && isPowerOfTwo(xor)) return `swizzle(SWAP,${xor})`;
  if (and === ALL_LANES && or === 0 && xor > 0 && isPowerOfTwo(xor + 1)) return `swizzle(REVERSE,${xor + 1})`;
  const group = ALL_LANES + 1 - and;
  if (group > 1 && isPowerOfTwo(group) && or < group && xor === 0) return `swizzle(BROADCAST,${group},${or})`;
  // What each bit of a lane's number becomes, when it is clear and when it is set.
  const [clear, set] = [or ^ xor, (and | or) ^ xor];
  const letters = [4, 3, 2, 1, 0].map((bit) => '0pi1'[(((clear >> bit) & 1) << 1) | ((set >> bit) & 1)]).join('');
  // Several patterns have the same letters, which read back as the plainest of them.
  const plainest = maskSwizzle(clear ^ set, clear & set, clear & ~set);
  const text = `swizzle(BITMASK_PERM,"${letters}")`;
  return plainest === pattern || (plainest !== 0 && swizzleText(plainest) === text) ? text : `${pattern}`;
}
