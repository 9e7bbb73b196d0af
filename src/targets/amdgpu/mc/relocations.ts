/** How operands refer to symbols, and the ELF relocations for that. */
import { FixupKind, NO_RELOCATION } from '../../../mc/backend.ts';
import type { Variant } from '../../../mc/inst.ts';

export const enum AmdgpuVariant {
  Plain,
  Abs32Lo,
  Abs32Hi,
  Abs64,
  Rel32Lo,
  Rel32Hi,
  Rel64,
  GotPcRel,
  GotPcRel32Lo,
  GotPcRel32Hi,
}

/** By variant. */
export const VARIANT_SUFFIXES: readonly string[] =
  ' @abs32@lo @abs32@hi @abs64 @rel32@lo @rel32@hi @rel64 @gotpcrel @gotpcrel32@lo @gotpcrel32@hi'.split(' ');
const RELOCATIONS: readonly number[] = [NO_RELOCATION, 1, 2, 3, 10, 11, 5, 7, 8, 9];

/** The 16 bits of a branch, which count words from the next instruction. It is `FixupKind.FirstTarget`. */
export const BRANCH_FIXUP = 8 as FixupKind;

/** A literal with a symbol is relative to its own address, unless the variant says otherwise. */
export function literalFixup(variant: AmdgpuVariant): FixupKind {
  return variant >= AmdgpuVariant.Abs32Lo && variant <= AmdgpuVariant.Abs64 ? FixupKind.Data32 : FixupKind.Relative32;
}

export function relocationType(kind: FixupKind, variant: Variant): number {
  if (variant !== AmdgpuVariant.Plain) return RELOCATIONS[variant];
  // biome-ignore format: a table
  switch (kind) {
    case FixupKind.Data32: return 6;
    case FixupKind.Data64: return 3;
    case FixupKind.Relative32: return 4;
    case FixupKind.Relative64: return 5;
    case BRANCH_FIXUP: return 14;
    default: return NO_RELOCATION;
  }
}
