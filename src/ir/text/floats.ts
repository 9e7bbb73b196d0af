/** The bit patterns of floating-point literals. */
import { BFLOAT, DOUBLE, FLOAT, FP128, HALF, PPC_FP128, type Type, X86_FP80 } from '../types.ts';

/** The letter after `0x` that gives a type's bits directly. */
const PREFIXES = new Map([
  ['H', HALF],
  ['R', BFLOAT],
  ['K', X86_FP80],
  ['L', FP128],
  ['M', PPC_FP128],
]);

/** Undefined if the text is no literal of this type, or the type cannot hold its value exactly. */
export function parseFloatBits(text: string, type: Type): bigint | undefined {
  const hex = /^0x([HRKLM]?)([0-9a-fA-F]+)$/.exec(text);
  if (hex?.[1]) {
    const digits = hex[2];
    if (PREFIXES.get(hex[1]) !== type) return undefined;
    if (type === HALF || type === BFLOAT) return digits.length <= 4 ? BigInt(`0x${digits}`) : undefined;
    if (type === X86_FP80) return digits.length === 20 ? BigInt(`0x${digits}`) : undefined;
    // The low half comes first.
    return digits.length === 32 ? BigInt(`0x${digits.slice(16)}${digits.slice(0, 16)}`) : undefined;
  }
  if (hex ? hex[2].length > 16 : !/^[-+]?\d+\.\d*([eE][-+]?\d+)?$/.test(text)) return undefined;
  const double = hex ? BigInt(text) : new BigUint64Array(Float64Array.of(Number(text)).buffer)[0];
  if (type === DOUBLE) return double;
  if (type === FLOAT) return narrow(double, 8, 23);
  return type === HALF ? narrow(double, 5, 10) : type === BFLOAT ? narrow(double, 8, 7) : undefined;
}

function narrow(double: bigint, exponentBits: number, fractionBits: number): bigint | undefined {
  const sign = (double >> 63n) << BigInt(exponentBits + fractionBits);
  if (BigInt.asUintN(63, double) === 0n) return sign;
  const infinite = (1 << exponentBits) - 1;
  const wideExponent = Number((double >> 52n) & 0x7ffn);
  let exponent = wideExponent === 0x7ff ? infinite : wideExponent - 1023 + (infinite >> 1);
  if (exponent >= infinite && wideExponent !== 0x7ff) return undefined;
  let fraction = BigInt.asUintN(52, double);
  let dropped = 52 - fractionBits;
  if (exponent <= 0) {
    fraction |= 1n << 52n;
    dropped += 1 - exponent;
    exponent = 0;
  }
  if (BigInt.asUintN(dropped, fraction) !== 0n) return undefined;
  return sign | (BigInt(exponent) << BigInt(fractionBits)) | (fraction >> BigInt(dropped));
}
