/** The numbers of bitcode's blocks, and how it encodes what instructions and constant expressions share. */
import { InstFlag, Opcode } from '../opcodes.ts';
import type { Stream } from './stream.ts';

export const enum BlockId {
  Module = 8,
  AttributeLists = 9,
  AttributeGroups = 10,
  Constants = 11,
  Function = 12,
  Names = 14,
  Metadata = 15,
  Attachments = 16,
  Types = 17,
  BundleTags = 21,
  MetadataKinds = 22,
  Strings = 23,
  SyncScopes = 26,
}

const PTR_TO_ADDR = 13;
const FLOAT_OPCODES = [Opcode.FAdd, Opcode.FSub, Opcode.FMul, undefined, Opcode.FDiv, undefined, Opcode.FRem];

export function readCastOpcode(stream: Stream): Opcode {
  const code = stream.below(PTR_TO_ADDR + 1);
  return code === PTR_TO_ADDR ? Opcode.PtrToInt : Opcode.Trunc + code;
}

export function readBinaryOpcode(stream: Stream, isFloat: boolean): Opcode {
  const code = stream.below(Opcode.FAdd - Opcode.Add);
  return (isFloat ? FLOAT_OPCODES[code] : undefined) ?? Opcode.Add + code;
}

/** The flags of an operation, whose bits mean different things from opcode to opcode. */
export function decodeFlags(opcode: Opcode, bits: number): InstFlag {
  if (bits === 0) return InstFlag.None;
  switch (opcode) {
    case Opcode.Add:
    case Opcode.Sub:
    case Opcode.Mul:
    case Opcode.Shl:
    case Opcode.Trunc:
      return bits & (InstFlag.NoUnsignedWrap | InstFlag.NoSignedWrap);
    case Opcode.GetElementPtr:
      return (bits & 1 ? InstFlag.InBounds : bits & InstFlag.NoSignedWrap) | (bits & 4 ? InstFlag.NoUnsignedWrap : 0);
    case Opcode.UDiv:
    case Opcode.SDiv:
    case Opcode.LShr:
    case Opcode.AShr:
      return (bits & 1) * InstFlag.Exact;
    case Opcode.Or:
      return (bits & 1) * InstFlag.Disjoint;
    case Opcode.ZExt:
    case Opcode.UIToFP:
      return (bits & 1) * InstFlag.NonNegative;
    case Opcode.ICmp:
      return (bits & 1) * InstFlag.SameSign;
    default:
      return ((bits >> 1) * InstFlag.NoNaNs) & InstFlag.FastMath;
  }
}

/** In bytes, from its logarithm plus 1; 0 stands for none. */
export function decodeAlignment(stream: Stream, encoded: number): number {
  if (encoded < 0 || encoded > 33) throw stream.damaged('an alignment is out of range');
  return encoded === 0 ? 0 : encoded < 32 ? 1 << (encoded - 1) : 2 ** (encoded - 1);
}

/** Moves past the two bounds of a range of integers. */
export function skipRange(stream: Stream, bits: number): void {
  const counts = bits > 64 ? stream.wide() : 2;
  stream.index += (counts % 2 ** 32) + Math.floor(counts / 2 ** 32);
  if (stream.remaining < 0) throw stream.damaged('a record is too short');
}
