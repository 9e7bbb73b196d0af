/** Operands that both of Arm's architectures encode alike. */

/** By number. */
export const SHIFTS = ['lsl', 'lsr', 'asr', 'ror'];
/** What a barrier orders, by number. */
export const BARRIER_NAMES = '#0 oshld oshst osh #4 nshld nshst nsh #8 ishld ishst ish #12 ld st sy';

/** The number that a floating-point immediate stands for: a sign, three bits of exponent and four of fraction. */
export function decodeFloat(bits: number): number {
  return (bits & 0x80 ? -1 : 1) * (1 + (bits & 15) / 16) * 2 ** ((((bits >> 4) & 7) ^ 4) - 3);
}
