/** A form is one way to write and encode an instruction on one processor. `Catalog` makes them from the generated rows. */
import type { Field } from './inst.ts';
import type { Modifier } from './modifiers.ts';

// biome-ignore format: one line for each family
export const enum Encoding {
  Sop1, Sop2, Sopk, Sopc, Sopp, Smem,
  Vop1, Vop2, Vopc, Vop3, Vop3p, Mai, Vopd, Vintrp, Vinterp,
  Ldsdir, Exp, Ds, Flat, Scratch, Global, Mubuf, Mtbuf, Mimg,
  /** A pseudo-instruction. */
  None,
}

export const enum Extension {
  None,
  Sdwa,
  Dpp,
  Dpp8,
}

export const enum Unit {
  None = 0,
  Salu = 1 << 0,
  Valu = 1 << 1,
  Transcendental = 1 << 2,
  Smem = 1 << 3,
  Lds = 1 << 4,
  /** Buffer, image, global, scratch and flat. */
  Vmem = 1 << 5,
  /** Only the instructions whose address may also be in LDS. */
  Flat = 1 << 6,
  Matrix = 1 << 7,
  Dpp = 1 << 8,
  Sdwa = 1 << 9,
  Atomic = 1 << 10,
  Packed = 1 << 11,
}

export const enum OperandKind {
  /** Or a constant, if it accepts one. */
  Register,
  /** One register, a tuple, or a list of them in brackets. */
  ImageAddress,
  /** These three have no bits in their own field. */
  Vcc,
  Off,
  Constant,
  Label,
  Hex16,
  Unsigned16,
  Number16,
  Optional16,
  Hwreg,
  Message,
  Counters,
  Dependencies,
  Delay,
  IndexMode,
  Version,
  ScalarOffset,
  Probe,
  Attribute,
  Parameter,
  ExportTarget,
}

export const enum Accept {
  None = 0,
  Vgpr = 1 << 0,
  Agpr = 1 << 1,
  /** With VCC, the trap registers and null. */
  Sgpr = 1 << 2,
  M0 = 1 << 3,
  Exec = 1 << 4,
  /** Values that can only be read, such as src_scc. */
  Status = 1 << 5,
  Scalar = Sgpr | M0 | Exec | Status,
  LdsDirect = 1 << 6,
  Inline = 1 << 7,
  Literal = 1 << 8,
  Off = 1 << 9,
  Neg = 1 << 10,
  Abs = 1 << 11,
  Sext = 1 << 12,
  /** Only the first 128 vector registers. */
  Low = 1 << 13,
  /** Written as a half: v1.l or v1.h. */
  Half = 1 << 14,
}

/** What sets an instruction apart from the others of its encoding. */
export const enum Rule {
  None = 0,
  /** It has both a 32-bit and a 64-bit form, so its mnemonic says which this is. */
  Paired = 1 << 0,
  /** In the 64-bit form, its exponent reads constants as half precision does. */
  HalfExponent = 1 << 1,
  NoExtensions = 1 << 2,
  /** GFX11 does not read its older mnemonic. */
  OnlyNewName = 1 << 3,
  /** Its sources take neg and abs, although they are not floats. */
  FloatModifiers = 1 << 4,
  /** In SDWA, it has no selectors for its result. */
  SelectsSourceOnly = 1 << 5,
  /** Bits 2 and 3 of op_sel choose a byte of the result. */
  SelectsByte = 1 << 6,
  /** op_sel holds the two controls of a permutation. */
  PermutesLanes = 1 << 7,
  /** op_sel cannot apply to the first two sources. */
  WholeFactors = 1 << 8,
  VectorSource = 1 << 9,
  /** It reads one scalar value, even where others read two. */
  OneScalar = 1 << 10,
  /** M0 as the lane does not count as a scalar value. */
  LaneInM0 = 1 << 11,
  WritesExec = 1 << 12,
  ReadsResult = 1 << 13,
  ReadsVcc = 1 << 14,
  ReadsM0 = 1 << 15,
  Mixed = 1 << 16,
  DotProduct = 1 << 17,
  WaveMatrix = 1 << 18,
  NullOnGfx11 = 1 << 19,
  UnsignedOffset = 1 << 20,
  /** An atomic with glc, and one without. */
  Returns = 1 << 21,
  ReturnsNothing = 1 << 22,
  ToLds = 1 << 23,
  GlobalShare = 1 << 24,
  ImageAtomic = 1 << 25,
  Gather = 1 << 26,
  Multisampled = 1 << 27,
  IntersectsRay = 1 << 28,
  /** Its operands are halves of registers. */
  Halves = 1 << 29,
}

export interface Operand {
  readonly field: Field;
  readonly kind: OperandKind;
  readonly accepts: Accept;
  /** Such as 'b32', 'f64', 'i16', 'v2f16' or 'mask'. */
  readonly type: string;
  readonly format: NumberFormat;
  /** 0 if modifiers decide: see `dwordsOf`. */
  readonly dwords: number;
  readonly isResult: boolean;
}

/** How an operand reads a constant. */
export const enum NumberFormat {
  B32,
  I64,
  F64,
  I16,
  F16,
  Bf16,
  V2I16,
  V2F16,
  V2Bf16,
}

/** What instructions with the same operands share. */
export interface Signature {
  readonly encoding: Encoding;
  readonly units: Unit;
  readonly rules: Rule;
  /** As they are written. */
  readonly operands: readonly Operand[];
  /** Separated by spaces. */
  readonly modifiers: string;
  /** Pairs of a field and its value. */
  readonly fixed: readonly number[];
  readonly required: readonly number[];
  readonly forbidden: readonly number[];
}

/** The instructions of one generation, by row. */
export interface Rows {
  /** Separated by spaces. Each is a mnemonic, and then any others that are read, after commas. */
  readonly names: string;
  readonly opcodes: readonly number[];
  readonly signatures: readonly number[];
}

/** See `At` in description/layouts.td. */
export interface Place {
  readonly field: Field;
  readonly position: number;
  readonly width: number;
  readonly shift: number;
  readonly idle: number;
  readonly given: Field;
  readonly unless: Field;
  readonly isSigned: boolean;
  readonly isInverted: boolean;
}

export interface Layout {
  readonly encoding: Encoding;
  readonly generations: readonly number[];
  readonly bytes: number;
  /** The first word's leading bits, as digits. */
  readonly prefix: string;
  readonly places: readonly Place[];
}

export interface ExtensionLayout {
  readonly marker: number;
  readonly places: readonly Place[];
}

/** The part of a form that does not depend on its opcode. */
export interface Shape {
  readonly encoding: Encoding;
  readonly extension: Extension;
  readonly units: Unit;
  readonly rules: Rule;
  readonly operands: readonly Operand[];
  readonly modifiers: readonly Modifier[];
  /** Pairs of a field and the value that it has unless something sets it. */
  readonly initial: readonly number[];
  /** How many of `Src0` to `Src2` it has. */
  readonly sourceCount: number;
}

export interface Form extends Shape {
  /** Without a suffix. */
  readonly name: string;
  /** As it is printed. */
  readonly mnemonic: string;
  /** The mnemonic of a dual instruction's second half, or ''. */
  readonly partner: string;
  readonly opcode: number;
  /** Made when it is first needed. */
  bits: BitMap | undefined;
}

/** Where a form's fields are. See bits.ts. */
export interface BitMap {
  readonly words: number;
  /** By word: the bits that every instruction of the form has, and which of them a decoder compares. */
  readonly fixed: Int32Array;
  readonly compared: Int32Array;
  /** For each run of bits: field, word, position, mask, shift, and the bits to invert. */
  readonly pieces: Int32Array;
  /** For each register operand: field, and the bits of its raw code that are not stored. */
  readonly registers: Int32Array;
  /** By field: the bits of it that the form keeps. */
  readonly stored: Int32Array;
  /** The bits of `Offset`, and whether they have a sign. */
  readonly offsetWidth: number;
  readonly isOffsetSigned: boolean;
}
