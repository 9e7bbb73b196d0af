/** Turns a number as it was written into an operand's inline constant or literal. */
import { Code, inlineCode, isNarrow, isWide, literalCode } from '../codes.ts';
import { Accept, NumberFormat } from '../forms.ts';
import { Kind, type Written } from './written.ts';

export const UNFIT = -2;

/**
 * The bits of the nearest number with so many bits of exponent and fraction. NaN if the value is too large, or so small that it would
 * lose more than ordinary rounding does.
 */
function narrowFloat(value: number, exponentBits: number, fractionBits: number): number {
  const bias = (1 << (exponentBits - 1)) - 1;
  const size = Math.abs(value);
  let exponent = Math.max(Math.floor(Math.log2(size)), 1 - bias);
  if (2 ** exponent > size && exponent > 1 - bias) exponent--;
  const exact = size / 2 ** (exponent - fractionBits);
  const rounded = exact % 1 === 0.5 ? 2 * Math.round(exact / 2) : Math.round(exact);
  const bits = (exponent + bias - 1) * 2 ** fractionBits + rounded;
  if (bits >= (2 * bias + 1) * 2 ** fractionBits || (rounded < 2 ** fractionBits && rounded !== exact)) return Number.NaN;
  return value < 0 || Object.is(value, -0) ? bits + 2 ** (exponentBits + fractionBits) : bits;
}

function floatBits(value: number, format: NumberFormat): number {
  if (format === NumberFormat.F16 || format === NumberFormat.V2F16) return narrowFloat(value, 5, 10);
  if (format !== NumberFormat.Bf16 && format !== NumberFormat.V2Bf16) return narrowFloat(value, 8, 23);
  // The constant for 1 / 2π is rounded down in this format.
  return value === 0.15915494 ? 0x3e22 : narrowFloat(value, 8, 7);
}

export class ConstantEncoder {
  /** The bits of the last constant, if it was a literal. */
  literal = 0;
  private readonly double = new DataView(new ArrayBuffer(8));

  /** Returns its code, or `UNFIT`. `applied` are the modifiers that are worked into the number. */
  encode(written: Written, format: NumberFormat, applied: Accept): number {
    if (written.kind === Kind.Float) {
      const size = applied & Accept.Abs ? Math.abs(written.value) : written.value;
      return this.float(applied & Accept.Neg ? -size : size, format);
    }
    const { value, low, high } = written;
    if (isWide(format)) {
      if (applied & (Accept.Abs | Accept.Neg)) return UNFIT;
      const inline = inlineCode(low, high, format);
      if (inline !== Code.Literal) return inline;
    }
    const half = isNarrow(format) ? 0x8000 : 0x80000000;
    if (value < -half || value >= 2 * half) return UNFIT;
    const bits = ((applied & Accept.Abs ? low & ~half : low) ^ (applied & Accept.Neg ? half : 0)) & (2 * half - 1);
    this.literal = bits;
    return literalCode(format === NumberFormat.I16 && applied === Accept.None ? low : bits, format);
  }

  private float(value: number, format: NumberFormat): number {
    if (!isWide(format)) {
      const bits = floatBits(value, format);
      this.literal = bits | 0;
      return Number.isNaN(bits) ? UNFIT : literalCode(bits, format);
    }
    this.double.setFloat64(0, value);
    this.literal = this.double.getInt32(0);
    const inline = inlineCode(this.double.getInt32(4), this.literal, format);
    if (inline !== Code.Literal) return inline;
    // As in LLVM, the low half of a double is dropped.
    return format === NumberFormat.F64 ? literalCode(this.literal, format) : UNFIT;
  }
}
