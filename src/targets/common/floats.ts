/** The number that an immediate of Arm's processors stands for: a sign, three bits of exponent and four of fraction. */
export function decodeFloat(bits: number): number {
  return (bits & 0x80 ? -1 : 1) * (1 + (bits & 15) / 16) * 2 ** ((((bits >> 4) & 7) ^ 4) - 3);
}
