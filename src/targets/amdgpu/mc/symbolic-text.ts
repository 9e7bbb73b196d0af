/** Prints the operands that are neither registers nor constants. */
import { OperandKind } from './forms.ts';
import type { Gpu } from './gpu.ts';
import * as symbolic from './symbolic.ts';
import { extract, nameOf, type Part } from './symbolic.ts';

export function hex(value: number): string {
  return `0x${(value >>> 0).toString(16)}`;
}

export function signedHex(value: number): string {
  return value < 0 ? `-${hex(-value)}` : hex(value);
}

/** '' if nothing can be written for the value. */
export function symbolicText(kind: OperandKind, value: number, gpu: Gpu): string {
  const bits = value & 0xffff;
  // biome-ignore format: a table
  switch (kind) {
    case OperandKind.Label: case OperandKind.Optional16: return `${value}`;
    case OperandKind.Number16: case OperandKind.Probe: return value >= -16 && value <= 64 ? `${value}` : hex(bits);
    case OperandKind.ScalarOffset: return signedHex(value);
    case OperandKind.Hwreg: return hwregText(bits, gpu);
    case OperandKind.Message: return messageText(bits, gpu);
    case OperandKind.Counters: return limitsText(symbolic.counters(gpu), bits);
    case OperandKind.Dependencies: return bits & ~maskOf(symbolic.dependencies()) ? hex(bits) : limitsText(symbolic.dependencies(), bits);
    case OperandKind.Delay: return delayText(bits);
    case OperandKind.IndexMode: return bits > 15 ? '' : `gpr_idx(${symbolic.INDEX_MODES.filter((_, bit) => (bits >> bit) & 1)})`;
    case OperandKind.Attribute: return value >> 2 > 32 ? '' : `attr${value >> 2}.${'xyzw'[value & 3]}`;
    case OperandKind.Parameter: return symbolic.PARAMETERS[value] ?? '';
    case OperandKind.ExportTarget: return nameOf(symbolic.exportTargets(), value, gpu);
    default: return hex(bits);
  }
}

export function maskOf(parts: readonly Part[]): number {
  return parts.reduce((all, { mask }) => all | mask, 0);
}

function hwregText(bits: number, gpu: Gpu): string {
  const [id, offset, width] = [bits & 63, (bits >> 6) & 31, (bits >> 11) + 1];
  return `hwreg(${nameOf(symbolic.hardwareRegisters(), id, gpu) || id}${offset === 0 && width === 32 ? '' : `, ${offset}, ${width}`})`;
}

function messageText(bits: number, gpu: Gpu): string {
  const [id, operation, stream] = gpu.generation >= 11 ? [bits & 0xff, 0, 0] : [bits & 15, (bits >> 4) & 7, (bits >> 8) & 3];
  const name = nameOf(symbolic.messages(), id, gpu);
  const operations = symbolic.messageOperations(id, gpu);
  const operationName = nameOf(operations, operation, gpu);
  const hasStream = operationName !== '' && id !== symbolic.Message.System && operation !== 0;
  if (name !== '' && (operations.length > 0 ? operationName !== '' : operation === 0) && (hasStream || stream === 0))
    return `sendmsg(${name}${operationName && `, ${operationName}`}${hasStream ? `, ${stream}` : ''})`;
  return bits === (id | (operation << 4) | (stream << 8)) ? `sendmsg(${id}, ${operation}, ${stream})` : `${bits}`;
}

/** A part at its highest value waits for nothing, and is left out unless all are. */
function limitsText(parts: readonly Part[], bits: number): string {
  const waiting = parts.filter(({ mask }) => (bits & mask) !== mask);
  return (waiting.length > 0 ? waiting : parts).map(({ name, mask }) => `${name}(${extract(bits, mask)})`).join(' ');
}

function delayText(bits: number): string {
  const parts = symbolic.delays();
  const given = parts.filter(({ mask }) => bits & mask).map(({ name, mask, values }) => ({ name, value: values?.[extract(bits, mask)] }));
  if (bits === 0) return '0';
  if (bits & ~maskOf(parts) || given.some(({ value }) => value === undefined)) return hex(bits);
  return given.map(({ name, value }) => `${name}(${value})`).join(' | ');
}

export function formatText(format: number, gpu: Gpu): string {
  if (gpu.generation >= 10) {
    const name = nameOf(symbolic.unifiedFormats(), format, gpu);
    return name === '' ? `${format}` : `[${name}]`;
  }
  const data = (format & 15) === 1 ? [] : [nameOf(symbolic.dataFormats(), format & 15, gpu)];
  return `[${[...data, ...(format >> 4 === 0 ? [] : [nameOf(symbolic.numberFormats(), format >> 4, gpu)])]}]`;
}

/** Only disassembly has names for the parts of a version. */
export function versionText(bits: number): string {
  const named = Object.entries(symbolic.VERSION_NAMES);
  const version = named.find(([, value]) => value === (bits & 0xff))?.[0] ?? `${bits & 0xff}`;
  const flags = named.filter(([, value]) => value > 0xff && bits & value).map(([name]) => name);
  if (bits & 0x1f00) return hex(bits);
  return flags.reduce((text, flag, index) => `${index > 0 ? `(${text})` : text}|${flag}`, version);
}
