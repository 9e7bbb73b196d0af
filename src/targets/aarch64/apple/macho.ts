/** AArch64 in Mach-O: its relocations, its compact unwind encodings, and what its code must do differently. */
import type { Expansion } from '../../../codegen/emit/rules.ts';
import { FixupKind, type MachOTarget, NO_RELOCATION } from '../../../mc/backend.ts';
import { FIRST_TARGET_OPCODE } from '../../../mc/instructions.ts';
import { NO_INST } from '../../../mir/operands.ts';
import { Cfi } from '../../../object/frames.ts';
import type { BuildVersion } from '../../../object/macho/platforms.ts';
import type { IntList } from '../../../support/arrays.ts';
import { A64 } from '../generated/instructions.ts';
import { A64Fixup, A64Variant } from '../mc/relocations.ts';

const CPU_TYPE_ARM64 = 0x0100000c;

const enum Relocation {
  Unsigned,
  Subtractor,
  Branch26,
  Page21,
  PageOffset12,
  GotPage21,
  GotPageOffset12,
  DistanceToGot,
  DescriptorPage21,
  DescriptorPageOffset12,
  Addend,
}

const enum Compact {
  /** The return address is still in X30. The size of the frame, in 16 bytes, is at `SizeShift`. */
  Frameless = 0x02000000,
  Dwarf = 0x03000000,
  /** X29 points to a frame record at the top of the frame. */
  Framed = 0x04000000,
  SizeShift = 12,
}

const MAX_FRAMELESS_BYTES = 0xfff * 16;
/** DWARF numbers. */
const [X19, X29, X30, D8] = [19, 29, 30, 72];

export function a64MachO(build: BuildVersion): MachOTarget {
  // By kind, then by variant.
  const types: Record<number, Readonly<Record<number, Relocation>>> = {
    [FixupKind.Relative32]: { [A64Variant.Got]: Relocation.DistanceToGot },
    [A64Fixup.Branch26]: [Relocation.Branch26],
    [A64Fixup.Call26]: [Relocation.Branch26],
    [A64Fixup.Page21]: {
      [A64Variant.Plain]: Relocation.Page21,
      [A64Variant.Got]: Relocation.GotPage21,
      [A64Variant.Descriptor]: Relocation.DescriptorPage21,
    },
    [A64Fixup.Add12]: [Relocation.PageOffset12],
    [A64Fixup.Offset12 + 3]: {
      [A64Variant.Plain]: Relocation.PageOffset12,
      [A64Variant.Got]: Relocation.GotPageOffset12,
      [A64Variant.Descriptor]: Relocation.DescriptorPageOffset12,
    },
  };
  for (const logBytes of [0, 1, 2, 4]) types[A64Fixup.Offset12 + logBytes] = [Relocation.PageOffset12];
  return {
    cpuType: CPU_TYPE_ARM64,
    cpuSubtype: 0,
    build,
    unsigned: Relocation.Unsigned,
    subtractor: Relocation.Subtractor,
    addend: Relocation.Addend,
    gotVariant: A64Variant.Got,
    relocationType: (kind, variant) => types[kind]?.[variant] ?? NO_RELOCATION,
    isPcRelative: (kind) => (kind as number) <= A64Fixup.Page21,
    compactEncoding,
    dwarfEncoding: Compact.Dwarf,
  };
}

/** The encoding knows one state for the whole body: pairs of X19 to X28 and D8 to D15, saved in order from the top, below any record. */
function compactEncoding(changes: IntList): number {
  const saved: number[] = [];
  let frameBytes = 0;
  let isFramed = false;
  for (let i = 0; i < changes.length; i += 4) {
    const [operation, register, offset] = [changes.get(i + 1), changes.get(i + 2), changes.get(i + 3)];
    if (operation === Cfi.DefCfaOffset && frameBytes === 0 && !isFramed) frameBytes = offset;
    else if (operation === Cfi.DefCfa && register === X29 && offset === 16) isFramed = true;
    else if (operation === Cfi.Offset && offset === -8 * (saved.length + 1)) saved.push(register);
    else return Compact.Dwarf;
  }
  if (isFramed ? saved.shift() !== X30 || saved.shift() !== X29 : frameBytes > MAX_FRAMELESS_BYTES) return Compact.Dwarf;
  let pairs = 0;
  for (let i = 0; i < saved.length; i += 2) {
    const first = saved[i];
    const index = first >= X19 && first < X29 ? (first - X19) / 2 : first >= D8 && first < D8 + 8 ? 8 + (first - D8) / 2 : Number.NaN;
    if (!Number.isInteger(index) || saved[i + 1] !== first + 1 || pairs >> index !== 0) return Compact.Dwarf;
    pairs |= 1 << index;
  }
  return pairs | (isFramed ? Compact.Framed : Compact.Frameless | ((frameBytes / 16) << Compact.SizeShift));
}

/** Gives an empty last block an instruction. The linker would take its address, even the function's own, for that of the next function. */
export function fillLastBlock({ fn, code, mc }: Expansion): void {
  for (let inst = fn.firstInst(fn.graph.lastBlock()); inst !== NO_INST; inst = fn.instAfter(inst)) {
    if (fn.opcode(inst) >= FIRST_TARGET_OPCODE && fn.opcode(inst) !== A64.COMPILER_FENCE) return;
  }
  code.instruction(mc.start(A64.BRK).imm(1));
}
