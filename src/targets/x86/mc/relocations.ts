/** How x86 instructions refer to symbols, and the ELF relocations that result. */
import { type ElfTarget, FixupKind, NO_RELOCATION } from '../../../mc/backend.ts';

/** Named as assembly spells them after `@`. */
export enum X86Variant {
  PLAIN,
  PLT,
  GOTPCREL,
  GOT,
  GOTOFF,
  TLSGD,
  TLSLD,
  DTPOFF,
  GOTTPOFF,
  TPOFF,
  // Only for i386.
  TLSLDM,
  NTPOFF,
  INDNTPOFF,
  GOTNTPOFF,
  // Only for assembly.
  TLSDESC,
  TLSCALL,
  SIZE,
  PLTOFF,
  GOTPLT,
  /** Has no spelling: the name `_GLOBAL_OFFSET_TABLE_` alone asks for it. On i386, it counts from the start of its instruction. */
  GOTPC,
}

// biome-ignore-start lint/style/useLiteralEnumMembers: the bundler cannot count on from an imported value
export const enum X86Fixup {
  /** Four bytes that the processor extends to eight. */
  Signed32 = FixupKind.FirstTarget,
  /** The distance of a call or a jump. */
  Branch32 = FixupKind.FirstTarget + 1,
  /** The displacement of an instruction that a linker may rewrite, without and with a REX prefix. */
  Relaxable32 = FixupKind.FirstTarget + 2,
  RelaxableRex32 = FixupKind.FirstTarget + 3,
  /** Has no bytes, and only marks an instruction for the linker. */
  Mark = FixupKind.FirstTarget + 4,
}
// biome-ignore-end lint/style/useLiteralEnumMembers: as above

type Relocations = Readonly<Partial<Record<X86Variant, number>>>;
type RelocationsByKind = Readonly<Record<number, Relocations>>;

function relocations64(): RelocationsByKind {
  const relative: Relocations = {
    [X86Variant.PLAIN]: 2,
    [X86Variant.PLT]: 4,
    [X86Variant.GOTPCREL]: 9,
    [X86Variant.TLSGD]: 19,
    [X86Variant.TLSLD]: 20,
    [X86Variant.GOTTPOFF]: 22,
    [X86Variant.GOTPC]: 26,
    [X86Variant.TLSDESC]: 34,
  };
  const offsets: Relocations = {
    [X86Variant.GOT]: 3,
    [X86Variant.GOTPCREL]: 9,
    [X86Variant.DTPOFF]: 21,
    [X86Variant.TPOFF]: 23,
    [X86Variant.SIZE]: 32,
  };
  return {
    [FixupKind.Data8]: { [X86Variant.PLAIN]: 14 },
    [FixupKind.Data16]: { [X86Variant.PLAIN]: 12 },
    [FixupKind.Data32]: { ...offsets, [X86Variant.PLAIN]: 10 },
    [FixupKind.Data64]: {
      [X86Variant.PLAIN]: 1,
      [X86Variant.DTPOFF]: 17,
      [X86Variant.TPOFF]: 18,
      [X86Variant.GOTOFF]: 25,
      [X86Variant.GOT]: 27,
      [X86Variant.GOTPCREL]: 28,
      [X86Variant.GOTPLT]: 30,
      [X86Variant.PLTOFF]: 31,
      [X86Variant.SIZE]: 33,
    },
    [FixupKind.Relative8]: { [X86Variant.PLAIN]: 15 },
    [FixupKind.Relative16]: { [X86Variant.PLAIN]: 13 },
    [FixupKind.Relative32]: relative,
    [FixupKind.Relative64]: { [X86Variant.PLAIN]: 24, [X86Variant.GOTPC]: 29 },
    [X86Fixup.Signed32]: { ...offsets, [X86Variant.PLAIN]: 11 },
    [X86Fixup.Branch32]: { [X86Variant.PLAIN]: 4, [X86Variant.PLT]: 4 },
    [X86Fixup.Relaxable32]: { [X86Variant.GOTPCREL]: 41 },
    [X86Fixup.RelaxableRex32]: { [X86Variant.GOTPCREL]: 42 },
    [X86Fixup.Mark]: { [X86Variant.TLSCALL]: 35 },
  };
}

function relocations32(): RelocationsByKind {
  const relative: Relocations = { [X86Variant.PLAIN]: 2, [X86Variant.PLT]: 4 };
  return {
    [FixupKind.Data8]: { [X86Variant.PLAIN]: 22 },
    [FixupKind.Data16]: { [X86Variant.PLAIN]: 20 },
    [FixupKind.Data32]: {
      [X86Variant.PLAIN]: 1,
      [X86Variant.GOT]: 3,
      [X86Variant.GOTOFF]: 9,
      [X86Variant.GOTPC]: 10,
      [X86Variant.INDNTPOFF]: 15,
      [X86Variant.GOTNTPOFF]: 16,
      [X86Variant.NTPOFF]: 17,
      [X86Variant.TLSGD]: 18,
      [X86Variant.TLSLDM]: 19,
      [X86Variant.DTPOFF]: 32,
      [X86Variant.GOTTPOFF]: 33,
      [X86Variant.TPOFF]: 34,
      [X86Variant.SIZE]: 38,
      [X86Variant.TLSDESC]: 39,
    },
    [FixupKind.Relative8]: { [X86Variant.PLAIN]: 23 },
    [FixupKind.Relative16]: { [X86Variant.PLAIN]: 21 },
    [FixupKind.Relative32]: relative,
    [X86Fixup.Branch32]: relative,
    [X86Fixup.Relaxable32]: { [X86Variant.GOT]: 43 },
    [X86Fixup.Mark]: { [X86Variant.TLSCALL]: 40 },
  };
}

const EM_386 = 3;
const EM_X86_64 = 62;
const SHT_PROGBITS = 1;
const SHT_X86_64_UNWIND = 0x70000001;

export function x86Elf(is64Bit: boolean): ElfTarget {
  const types = is64Bit ? relocations64() : relocations32();
  return {
    machine: is64Bit ? EM_X86_64 : EM_386,
    flags: 0,
    osAbi: 0,
    abiVersion: 0,
    explicitAddends: is64Bit,
    unwindSectionType: is64Bit ? SHT_X86_64_UNWIND : SHT_PROGBITS,
    relocationType: (kind, variant) => types[kind]?.[variant as X86Variant] ?? NO_RELOCATION,
  };
}
