/** How AArch64 instructions refer to symbols, and the ELF relocations that result. */
import { type ElfTarget, FixupKind, NO_RELOCATION } from '../../../mc/backend.ts';

/** What an operand stands for. The instruction decides whether it takes the page of that, or the offset in the page. */
export const enum A64Variant {
  Plain,
  /** The table entry that holds the symbol's address. */
  Got,
  /** The table entry that holds a thread-local variable's distance from the thread pointer. */
  GotThreadOffset,
  /** The descriptor whose function gives that distance, or in Mach-O the address itself. */
  Descriptor,
  /** Bits 12 to 23 of that distance, and its low 12. */
  ThreadOffsetHigh,
  ThreadOffsetLow,
}

/** A variant from here on, which only assembly has, is itself the type of an ELF relocation. */
export const FIRST_RELOCATION = 256;

// biome-ignore-start lint/style/useLiteralEnumMembers: the bundler cannot count on from an imported value
export const enum A64Fixup {
  Branch14 = FixupKind.FirstTarget,
  Branch19 = FixupKind.FirstTarget + 1,
  Branch26 = FixupKind.FirstTarget + 2,
  Call26 = FixupKind.FirstTarget + 3,
  Literal19 = FixupKind.FirstTarget + 4,
  Address21 = FixupKind.FirstTarget + 5,
  Page21 = FixupKind.FirstTarget + 6,
  Add12 = FixupKind.FirstTarget + 7,
  DescriptorCall = FixupKind.FirstTarget + 8,
  /** The offset of an access. Add the logarithm of its size. */
  Offset12 = FixupKind.FirstTarget + 9,
  /** The immediate of a wide move. */
  Move16 = FixupKind.FirstTarget + 14,
  /** As `Offset12`, for what must turn out to be a number. */
  Number12 = FixupKind.FirstTarget + 15,
}
// biome-ignore-end lint/style/useLiteralEnumMembers: as above

const EM_AARCH64 = 183;
const SHT_PROGBITS = 1;

export function a64Elf(): ElfTarget {
  // By kind, then by variant.
  const types: Readonly<Record<number, Readonly<Record<number, number>>>> = {
    [FixupKind.Data64]: [257],
    [FixupKind.Data32]: [258],
    [FixupKind.Data16]: [259],
    [FixupKind.Relative64]: [260],
    [FixupKind.Relative32]: [261],
    [FixupKind.Relative16]: [262],
    [A64Fixup.Branch14]: [279],
    [A64Fixup.Branch19]: [280],
    [A64Fixup.Branch26]: [282],
    [A64Fixup.Call26]: [283],
    [A64Fixup.Literal19]: [273, 309, 543],
    [A64Fixup.Address21]: [274],
    [A64Fixup.Page21]: [275, 311, 541, 562],
    [A64Fixup.Add12]: {
      [A64Variant.Plain]: 277,
      [A64Variant.Descriptor]: 564,
      [A64Variant.ThreadOffsetHigh]: 549,
      [A64Variant.ThreadOffsetLow]: 551,
    },
    [A64Fixup.DescriptorCall]: { [A64Variant.Descriptor]: 569 },
    [A64Fixup.Offset12]: [278],
    [A64Fixup.Offset12 + 1]: [284],
    [A64Fixup.Offset12 + 2]: [285],
    [A64Fixup.Offset12 + 3]: [286, 312, 542, 563],
    [A64Fixup.Offset12 + 4]: [299],
  };
  return {
    machine: EM_AARCH64,
    flags: 0,
    osAbi: 0,
    abiVersion: 0,
    explicitAddends: true,
    unwindSectionType: SHT_PROGBITS,
    relocationType: (kind, variant) => (variant >= FIRST_RELOCATION ? variant : (types[kind]?.[variant] ?? NO_RELOCATION)),
  };
}

/** Puts a value in a field of one of the kinds above. False if it does not fit. */
export function fillField(kind: A64Fixup, bytes: Uint8Array, at: number, value: number): boolean {
  const field = fieldBits(kind, value);
  for (let i = 0; i < 4; i++) bytes[at + i] |= (field ?? 0) >> (8 * i);
  return field !== undefined;
}

function fieldBits(kind: A64Fixup, value: number): number | undefined {
  if (kind <= A64Fixup.Address21) {
    const width = kind === A64Fixup.Branch26 || kind === A64Fixup.Call26 ? 26 : kind === A64Fixup.Branch14 ? 14 : 19;
    const fits = value >= -2 << width && value < 2 << width && ((value & 3) === 0 || kind === A64Fixup.Address21);
    return fits ? (((value >> 2) & ((1 << width) - 1)) << (width === 26 ? 0 : 5)) | ((value & 3) << 29) : undefined;
  }
  if (kind === A64Fixup.Move16) return value >= 0 && value <= 0xffff ? value << 5 : undefined;
  if (kind === A64Fixup.Page21 || kind === A64Fixup.DescriptorCall) return undefined;
  const isWhole = kind >= A64Fixup.Number12;
  const scale = kind === A64Fixup.Add12 ? 1 : 1 << (kind - (isWhole ? A64Fixup.Number12 : A64Fixup.Offset12));
  const count = (isWhole ? value : value & 0xfff) / scale;
  return count === (count & 0xfff) ? count << 10 : undefined;
}
