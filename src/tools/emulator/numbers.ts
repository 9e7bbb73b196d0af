/** Typed numbers as text, for arguments and results. */
import { CompileError } from '../../support/diagnostics.ts';
import { fromHalf, toHalf } from './floats.ts';

/** `x` prints in hexadecimal. */
export const NUMBER_TYPES = ['u8', 'i8', 'u16', 'i16', 'u32', 'i32', 'u64', 'i64', 'x32', 'x64', 'f16', 'f32', 'f64'] as const;
export type NumberType = (typeof NUMBER_TYPES)[number];

export function isNumberType(text: string): text is NumberType {
  return NUMBER_TYPES.includes(text as NumberType);
}

function parseFloatText(text: string): number {
  const infinite = /^([-+]?)inf(inity)?$/i.exec(text);
  if (infinite) return Number(`${infinite[1]}Infinity`);
  if (!/^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan)$/i.test(text)) throw new CompileError(`'${text}' is not a decimal number`);
  return Number(text);
}

function parseInteger(type: NumberType, text: string): bigint {
  const [, sign, digits] = /^([-+]?)(\d+|0x[\da-f]+)$/i.exec(text) ?? [];
  if (!digits) throw new CompileError(`'${text}' is not an integer`);
  const value = sign === '-' ? -BigInt(digits) : BigInt(digits);
  if (value !== (type[0] === 'i' ? BigInt.asIntN : BigInt.asUintN)(Number(type.slice(1)), value)) {
    throw new CompileError(`${text} does not fit in ${type}`);
  }
  return value;
}

/** The numbers' bytes, one after another. */
export function parseNumbers(type: NumberType, texts: readonly string[]): ArrayBufferView {
  if (type[0] === 'f') {
    const values = texts.map(parseFloatText);
    return type === 'f16'
      ? Uint16Array.from(values, (value) => toHalf(value))
      : (type === 'f32' ? Float32Array : Float64Array).from(values);
  }
  const wide = (text: string): Uint8Array => new Uint8Array(BigUint64Array.of(parseInteger(type, text)).buffer);
  return Uint8Array.from(texts.flatMap((text) => [...wide(text).subarray(0, Number(type.slice(1)) / 8)]));
}

/** The fewest digits that read back as the same number. */
function shortest(value: number, round: (value: number) => number): string {
  if (Object.is(value, -0)) return '-0';
  let digits = 1;
  while (Number.isFinite(value) && round(Number(value.toPrecision(digits))) !== value) digits++;
  return `${Number(value.toPrecision(digits))}`;
}

export function formatNumbers(type: NumberType, bytes: Uint8Array): string[] {
  const bits = Number(type.slice(1));
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  return Array.from({ length: (bytes.length * 8) / bits }, (_, index) => {
    const at = (index * bits) / 8;
    if (type === 'f16') return shortest(fromHalf(view.getUint16(at, true)), (value) => fromHalf(toHalf(value)));
    if (type === 'f32') return shortest(view.getFloat32(at, true), Math.fround);
    if (type === 'f64') return shortest(view.getFloat64(at, true), Number);
    const value = bytes.subarray(at, at + bits / 8).reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n);
    return type[0] === 'x' ? value.toString(16).padStart(bits / 4, '0') : `${type[0] === 'i' ? BigInt.asIntN(bits, value) : value}`;
  });
}
