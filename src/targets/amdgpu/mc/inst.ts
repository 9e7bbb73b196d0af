/** One AMDGPU instruction between text, bytes and machine IR: a form, and a number for each field. It is reused, never kept. */
import type { Form, Operand } from './forms.ts';

/** Those up to `Soffset` hold operand codes (codes.ts). The descriptions name them with a small first letter. */
export const enum Field {
  Vdst,
  Sdst,
  Src0,
  Src1,
  Src2,
  /** The second half of a dual instruction. */
  VdstY,
  Src0Y,
  Src1Y,
  Src2Y,
  Vaddr,
  Vdata,
  Vdata1,
  Saddr,
  Sbase,
  Sdata,
  Srsrc,
  Ssamp,
  Soffset,

  Literal,
  Simm16,
  Offset,
  Offset0,
  Offset1,
  /** These six have a bit for each source. Bit 3 of `OpSel` is the result's. */
  Neg,
  Abs,
  Sext,
  NegHi,
  OpSel,
  OpSelHi,
  Clamp,
  Omod,
  /** gfx940 calls the first three sc0, nt and sc1. */
  Glc,
  Slc,
  Scc,
  Dlc,
  Offen,
  Idxen,
  Lds,
  Gds,
  Tfe,
  Format,
  DstSel,
  DstUnused,
  Src0Sel,
  Src1Sel,
  DppCtrl,
  RowMask,
  BankMask,
  BoundCtrl,
  Fi,
  Cbsz,
  Abid,
  Blgp,
  Attribute,
  High,
  Wait,
  Done,
  Compr,
  Vm,
  RowEn,
  Dmask,
  Dim,
  Unorm,
  R128,
  A16,
  Lwe,
  Da,
  D16,
  /** How many further words hold an image's address registers. */
  Nsa,
  /** A bit for each 16-bit operand that is the high half of its register: the source, then the result. */
  Halves,

  /** These take their values from the form. */
  Op,
  HasOffset,
  HasBoth,
  ScratchVector,
  /** A bit for each half of a dual instruction that adds to its result. */
  Accumulates,
  /** Bits that belong to no field. */
  None,
  /** Machine operands only: a tied source, and the packed modifiers. */
  Old,
  Mods,

  /** How many registers an image's data and address cover. */
  DataDwords,
  AddressDwords,
  /** How many operands follow `Vaddr` in an image's address, and the first of their codes. */
  MoreAddresses,
  SecondAddress,
  Count = SecondAddress + 12,
}

const ZEROS = new Int32Array(Field.Count);

export class GpuInst {
  form!: Form;
  readonly fields = new Int32Array(Field.Count);
  /** Stands for the literal or the branch target, if that is not yet a number. */
  symbolic = '';

  start(form: Form): void {
    const { fields } = this;
    const { initial } = form;
    this.form = form;
    this.symbolic = '';
    // This is quicker than `fill`, which leaves JavaScript.
    fields.set(ZEROS);
    for (let at = 0; at < initial.length; at += 2) fields[initial[at]] = initial[at + 1];
  }
}

/** How many registers an operand covers. */
export function dwordsOf({ fields }: GpuInst, { field, dwords }: Operand): number {
  if (field === Field.Vdata) return dwords === 0 ? fields[Field.DataDwords] : dwords + fields[Field.Tfe];
  return dwords || fields[Field.AddressDwords] || fields[Field.Offen] + fields[Field.Idxen];
}
