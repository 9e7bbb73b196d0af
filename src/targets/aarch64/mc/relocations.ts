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

// biome-ignore-start lint/style/useLiteralEnumMembers: the bundler cannot count on from an imported value
export const enum A64Fixup {
  Branch14 = FixupKind.FirstTarget,
  Branch19 = FixupKind.FirstTarget + 1,
  Branch26 = FixupKind.FirstTarget + 2,
  Call26 = FixupKind.FirstTarget + 3,
  Address21 = FixupKind.FirstTarget + 4,
  Page21 = FixupKind.FirstTarget + 5,
  Add12 = FixupKind.FirstTarget + 6,
  DescriptorCall = FixupKind.FirstTarget + 7,
  /** The offset of an access. Add the logarithm of its size. */
  Offset12 = FixupKind.FirstTarget + 8,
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
    relocationType: (kind, variant) => types[kind]?.[variant] ?? NO_RELOCATION,
  };
}
