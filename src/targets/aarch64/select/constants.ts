/** Selects constants. Each takes one instruction or pseudo-instruction, which the allocator can repeat instead of spilling. */
import { constantBytes } from '../../../codegen/select/constants.ts';
import { type Inst, type Reg, smallImm } from '../../../mir/operands.ts';
import { log2 } from '../../../support/math.ts';
import { A64 } from '../generated/instructions.ts';
import { encodeFloatImmediate, NO_ENCODING } from '../mc/operands.ts';
import type { Emitter } from './emitter.ts';

export function selectIntegerConstant(emitter: Emitter, inst: Inst): void {
  const { fn } = emitter;
  const value = fn.pool.immValue(fn.operand(inst, 1));
  const is64 = emitter.is64(fn.reg(inst, 0));
  fn.setOpcode(inst, value >= 0 && value <= 0xffff ? (is64 ? A64.MOVXi : A64.MOVWi) : is64 ? A64.CONSTANTX : A64.CONSTANTW);
}

/** Takes a `G_FCONSTANT` or a `G_CONSTANT_VECTOR`. */
export function selectVectorConstant(emitter: Emitter, inst: Inst): void {
  const { fn } = emitter;
  const result = fn.reg(inst, 0);
  const bytes = constantBytes(fn, inst);
  if (moveBytes(emitter, result, bytes) || moveFloat(emitter, result, bytes)) return;
  emitter.start(A64.LOAD_POOLED16 + log2(bytes.length) - 1, result).add(fn.pool.constant(bytes, bytes.length));
}

function repeatsEvery(bytes: Uint8Array, period: number): boolean {
  return bytes.length >= period && bytes.every((byte, at) => byte === bytes[at % period]);
}

/** By `movi` or `mvni`: whole bytes of ones and zeros, or lanes that have one other byte. */
function moveBytes(emitter: Emitter, result: Reg, bytes: Uint8Array): boolean {
  const isWhole = Number(bytes.length === 16);
  if (bytes.every((byte, at) => (byte === 0 || byte === 0xff) && byte === bytes[at % 8])) {
    const mask = bytes.subarray(0, 8).reduce((bits, byte, at) => bits | ((byte & 1) << at), 0);
    emitter.start(isWhole ? A64.MOVIv2i64 : A64.MOVID, result).add(smallImm(mask));
    return true;
  }
  if (repeatsEvery(bytes, 1)) {
    emitter.start(A64.MOVIv8i8 + isWhole, result).add(smallImm(bytes[0]));
    return true;
  }
  const laneBytes = repeatsEvery(bytes, 2) ? 2 : 4;
  if (!repeatsEvery(bytes, laneBytes)) return false;
  for (const background of [0, 0xff]) {
    const lane = bytes.subarray(0, laneBytes);
    const at = lane.findIndex((byte) => byte !== background);
    if (lane.some((byte, other) => other > at && byte !== background)) continue;
    emitter.start((background === 0 ? A64.MOVIv4i16 : A64.MVNIv4i16) + laneBytes - 2 + isWhole, result);
    emitter.builder.add(smallImm(lane[at] ^ background)).add(smallImm(8 * at));
    return true;
  }
  return false;
}

function moveFloat(emitter: Emitter, result: Reg, bytes: Uint8Array): boolean {
  const laneBytes = repeatsEvery(bytes, 4) ? 4 : 8;
  if (!repeatsEvery(bytes, laneBytes)) return false;
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const fields = encodeFloatImmediate(laneBytes === 4 ? BigInt(view.getUint32(0, true)) : view.getBigUint64(0, true), 8 * laneBytes);
  if (fields === NO_ENCODING) return false;
  let opcode = bytes.length === laneBytes ? (laneBytes === 4 ? A64.FMOVSi : A64.FMOVDi) : laneBytes === 8 ? A64.FMOVv2f64 : A64.FMOVv4f32;
  if (opcode === A64.FMOVv4f32 && bytes.length === 8) opcode = A64.FMOVv2f32;
  emitter.start(opcode, result).add(smallImm(fields));
  return true;
}
