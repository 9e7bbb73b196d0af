/**
 * Operand codes: one numbering of registers and constants for all encodings and generations. It is that of a nine-bit source
 * before GFX11, which exchanges M0 and null, with the accumulation registers added.
 */
import { NumberFormat } from './forms.ts';

export const enum Code {
  Off = -1,
  FlatScratch = 102,
  XnackMask = 104,
  Vcc = 106,
  Ttmp = 108,
  M0 = 124,
  Null = 125,
  Exec = 126,
  /** 0 to 64 follow, and then -1 to -16. */
  Zero = 128,
  MinusOne = 193,
  SharedBase = 235,
  ExitingWave = 239,
  /** 0.5, -0.5, 1, -1, 2, -2, 4, -4 and 1 / 2π. */
  Half = 240,
  InverseTwoPi = 248,
  Vccz = 251,
  Scc = 253,
  LdsDirect = 254,
  Literal = 255,
  Vgpr = 256,
  Agpr = 512,
  Limit = 768,
}

export const OFF = Code.Off;

const F16 = [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118];
const BF16 = [0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000, 0xc000, 0x4080, 0xc080, 0x3e22];
const F32 = [0x3f000000, -0x41000000, 0x3f800000, -0x40800000, 0x40000000, -0x40000000, 0x40800000, -0x3f800000, 0x3e22f983];
const F64_HIGH = [0x3fe00000, -0x40200000, 0x3ff00000, -0x40100000, 0x40000000, -0x40000000, 0x40100000, -0x3ff00000, 0x3fc45f30];
const INVERSE_TWO_PI_LOW = 0x6dc9c882;
/** By `NumberFormat`. Integers of 16 bits get the patterns of single precision. */
const FLOATS: readonly (readonly number[])[] = [F32, F64_HIGH, F64_HIGH, F32, F16, BF16, F32, F16, BF16];

export function isWide(format: NumberFormat): boolean {
  return format === NumberFormat.I64 || format === NumberFormat.F64;
}

export function isNarrow(format: NumberFormat): boolean {
  return format >= NumberFormat.I16 && format <= NumberFormat.Bf16;
}

export function isInline(code: number): boolean {
  return (code >= Code.Zero && code < Code.MinusOne + 16) || (code >= Code.Half && code <= Code.InverseTwoPi);
}

/** The code of the inline constant with these bits, or `Code.Literal`. Only 64-bit formats read `high`. */
export function inlineCode(low: number, high: number, format: NumberFormat): number {
  const integer = isNarrow(format) ? (low << 16) >> 16 : low | 0;
  if (integer >= -16 && integer <= 64 && (!isWide(format) || high === integer >> 31))
    return integer >= 0 ? Code.Zero + integer : Code.MinusOne - 1 - integer;
  if (format === NumberFormat.I16) return Code.Literal;
  const index = FLOATS[format].indexOf(isWide(format) ? high | 0 : isNarrow(format) ? low & 0xffff : low | 0);
  if (index < 0 || (isWide(format) && low !== (index === 8 ? INVERSE_TWO_PI_LOW : 0))) return Code.Literal;
  return Code.Half + index;
}

/** The inline constant that LLVM puts in the place of this literal, or `Code.Literal`. */
export function literalCode(literal: number, format: NumberFormat): number {
  if (format === NumberFormat.F64) return inlineCode(0, literal, format);
  return inlineCode(literal, 0, format === NumberFormat.I16 ? NumberFormat.B32 : format);
}

export function inlineInteger(code: number): number {
  return code < Code.MinusOne ? code - Code.Zero : Code.MinusOne - 1 - code;
}

/** The bits of an inline constant, as two signed words. */
export function inlineConstant(code: number, format: NumberFormat): { readonly low: number; readonly high: number } {
  if (code < Code.Half) return { low: inlineInteger(code), high: inlineInteger(code) >> 31 };
  const bits = FLOATS[format][code - Code.Half];
  return isWide(format) ? { low: code === Code.InverseTwoPi ? INVERSE_TWO_PI_LOW : 0, high: bits } : { low: bits, high: 0 };
}
