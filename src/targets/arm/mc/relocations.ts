/** How Arm's instructions and tables refer to symbols, and the ELF relocations that result. */

import { FixupKind, NO_RELOCATION } from '../../../mc/backend.ts';
import type { Variant } from '../../../mc/inst.ts';
import { encodeModified } from './immediates.ts';

export const enum ArmVariant {
  Plain,
  /** The distance to the symbol. */
  Relative,
  // Halves of the address, and of the distance.
  Lower,
  Upper,
  RelativeLower,
  RelativeUpper,
  /** Distances to entries of the global offset table: an address, a request for `__tls_get_addr`, and a `ThreadOffset`. */
  Got,
  TlsRequest,
  GotThreadOffset,
  /** From the thread pointer to a variable. */
  ThreadOffset,
  /** A type in an exception table, in whichever way the system's run-time library reads it. */
  ExceptionType,
  /** The global offset table itself. */
  GotBase,
}

/** A variant from here on, which only assembly has, is this plus the type of a relocation for a word of data. */
export const FIRST_RELOCATION = 256;

// biome-ignore-start lint/style/useLiteralEnumMembers: the bundler cannot count on from an imported value
export const enum ArmFixup {
  Jump = FixupKind.FirstTarget,
  Call = FixupKind.FirstTarget + 1,
  Half = FixupKind.FirstTarget + 2,
  /** The low 31 bits of a word in an unwind table. */
  Relative31 = FixupKind.FirstTarget + 3,
  /** No field: it only makes the linker bring in the symbol. */
  Dependency = FixupKind.FirstTarget + 4,
  /** A call that changes to Thumb code, unless the linker finds that the callee is not that. */
  ThumbCall = FixupKind.FirstTarget + 5,
  /** A modified immediate, which must turn out to be a number. */
  Modified = FixupKind.FirstTarget + 6,
  /** The rest are distances from the program counter: in an `adr`, and in the three kinds of address. */
  Near = FixupKind.FirstTarget + 7,
  Address12 = FixupKind.FirstTarget + 8,
  Address8 = FixupKind.FirstTarget + 9,
  FloatAddress = FixupKind.FirstTarget + 10,
}
// biome-ignore-end lint/style/useLiteralEnumMembers: as above

/** In an instruction's third byte. */
const ADDS_BIT = 0x80;
const ADD_TO_SUB = 0xc0;

const RELOCATIONS: Readonly<Record<number, Readonly<Record<number, number>>>> = {
  [FixupKind.Data8]: { [ArmVariant.Plain]: 8 },
  [FixupKind.Data16]: { [ArmVariant.Plain]: 5 },
  [FixupKind.Data32]: {
    [ArmVariant.Plain]: 2,
    [ArmVariant.ExceptionType]: 41,
    [ArmVariant.Got]: 96,
    [ArmVariant.TlsRequest]: 104,
    [ArmVariant.GotThreadOffset]: 107,
    [ArmVariant.ThreadOffset]: 108,
  },
  [FixupKind.Relative32]: { [ArmVariant.Plain]: 3, [ArmVariant.GotBase]: 25 },
  [ArmFixup.Jump]: { [ArmVariant.Plain]: 29 },
  [ArmFixup.Call]: { [ArmVariant.Plain]: 28 },
  [ArmFixup.Half]: { [ArmVariant.Lower]: 43, [ArmVariant.Upper]: 44, [ArmVariant.RelativeLower]: 45, [ArmVariant.RelativeUpper]: 46 },
  [ArmFixup.Relative31]: { [ArmVariant.Plain]: 42 },
  [ArmFixup.Dependency]: { [ArmVariant.Plain]: 0 },
  [ArmFixup.ThumbCall]: { [ArmVariant.Plain]: 28 },
  [ArmFixup.Near]: { [ArmVariant.Plain]: 58 },
  [ArmFixup.Address12]: { [ArmVariant.Plain]: 4 },
  [ArmFixup.Address8]: { [ArmVariant.Plain]: 64 },
  [ArmFixup.FloatAddress]: { [ArmVariant.Plain]: 67 },
};

export function armRelocationType(kind: FixupKind, variant: Variant): number {
  if (variant >= FIRST_RELOCATION) return kind === FixupKind.Data32 ? variant - FIRST_RELOCATION : NO_RELOCATION;
  return RELOCATIONS[kind]?.[variant] ?? NO_RELOCATION;
}

/** Puts a value in a field of one of the kinds above. False if it does not fit. */
export function fillField(kind: ArmFixup, bytes: Uint8Array, at: number, value: number): boolean {
  switch (kind) {
    case ArmFixup.Jump:
    case ArmFixup.Call:
    case ArmFixup.ThumbCall:
      for (let i = 0; i < 3; i++) bytes[at + i] = value >> (8 * i + 2);
      return (value << 6) >> 6 === value && (value & 3) === 0;
    case ArmFixup.Half:
      bytes[at] = value;
      bytes[at + 1] |= (value >> 8) & 15;
      bytes[at + 2] |= (value >> 12) & 15;
      return (value << 16) >> 16 === value;
    case ArmFixup.Relative31:
      for (let i = 0; i < 4; i++) bytes[at + i] = (value & 0x7fffffff) >> (8 * i);
      return (value << 1) >> 1 === value;
    case ArmFixup.Dependency:
      return true;
    default:
      return fillOffset(kind, bytes, at, value);
  }
}

/** The instruction starts out as one that adds zero. */
function fillOffset(kind: ArmFixup, bytes: Uint8Array, at: number, value: number): boolean {
  const size = Math.abs(value);
  let bits = size;
  if (kind === ArmFixup.Modified || kind === ArmFixup.Near)
    bits = size < 2 ** 32 ? encodeModified(kind === ArmFixup.Near ? size : value) : -1;
  else if (kind === ArmFixup.Address8) bits = size > 255 ? -1 : ((size >> 4) << 8) | (size & 15);
  else if (kind === ArmFixup.FloatAddress) bits = size > 1020 ? -1 : size / 4;
  bytes[at] |= bits;
  bytes[at + 1] |= (bits >> 8) & 15;
  if (value < 0 && kind !== ArmFixup.Modified) bytes[at + 2] ^= kind === ArmFixup.Near ? ADD_TO_SUB : ADDS_BIT;
  return bits === (bits & 0xfff);
}
