export function alignTo(value: number, alignment: number): number {
  return Math.ceil(value / alignment) * alignment;
}

/** For values below 2^32. */
export function isPowerOfTwo(value: number): boolean {
  return value > 0 && (value & (value - 1)) === 0;
}

/** Rounds down. For values below 2^32. */
export function log2(value: number): number {
  return 31 - Math.clz32(value);
}

/** Unlike `**`, gives V8 a small integer where it can: one double in a field slows all the code that reads that field. */
export function powerOfTwo(exponent: number): number {
  return exponent < 31 ? 1 << exponent : 2 ** exponent;
}

export function nextPowerOfTwo(value: number): number {
  return value <= 1 ? 1 : powerOfTwo(32 - Math.clz32(value - 1));
}

/** The index of the lowest set bit of a non-zero 32-bit word. */
export function lowestBit(word: number): number {
  return 31 - Math.clz32(word & -word);
}

/** The number of set bits in a 32-bit word. */
export function bitCount(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
