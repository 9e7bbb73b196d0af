/** The loads and stores of one register. Each has the same forms, as neighbouring opcodes. */
import { ACCESS_LOG_BYTES, PAIR_OPCODES } from './generated/accesses.ts';
import { A64 } from './generated/instructions.ts';

/** What to add to the first form's opcode. */
export const enum AddressForm {
  /** `data, base, #offset` */
  Scaled,
  Unscaled,
  /** `data, base, index, #index_op` */
  Indexed,
  IndexedByWord,
  /** `new base, data, base, #step` */
  PreIndexed,
  PostIndexed,
  Count,
}

export const enum PairForm {
  /** `data, data, base, #offset` */
  Offset,
  /** `new base, data, data, base, #step` */
  PreIndexed,
  PostIndexed,
}

/** By the logarithm of the size. */
export const GENERAL_STORES = [A64.STRBBui, A64.STRHHui, A64.STRWui, A64.STRXui];
export const GENERAL_LOADS = [A64.LDRBBui, A64.LDRHHui, A64.LDRWui, A64.LDRXui];
export const FLOAT_STORES = [A64.STRBui, A64.STRHui, A64.STRSui, A64.STRDui, A64.STRQui];
export const FLOAT_LOADS = [A64.LDRBui, A64.LDRHui, A64.LDRSui, A64.LDRDui, A64.LDRQui];

export function isAccess(opcode: number): boolean {
  return opcode >= A64.STRBBui && opcode <= A64.LDRSWpost;
}

export function addressForm(access: number): AddressForm {
  return (access - A64.STRBBui) % AddressForm.Count;
}

function family(access: number): number {
  return ((access - A64.STRBBui) / AddressForm.Count) | 0;
}

export function accessLogBytes(access: number): number {
  return ACCESS_LOG_BYTES[family(access)];
}

/** The instruction that does two such accesses, or 0. */
export function pairOpcode(access: number): number {
  return PAIR_OPCODES[family(access)];
}

export function fitsScaled(offset: number, logBytes: number): boolean {
  return offset >= 0 && offset < 4096 << logBytes && (offset & ((1 << logBytes) - 1)) === 0;
}

/** Also the range of a step. */
export function fitsUnscaled(offset: number): boolean {
  return offset >= -256 && offset < 256;
}

export function fitsPair(offset: number, logBytes: number): boolean {
  return offset >= -64 << logBytes && offset < 64 << logBytes && (offset & ((1 << logBytes) - 1)) === 0;
}
