/**
 * Turns instructions into bytes, from the rows that encoding.ts lays out: prefixes, opcode, ModRM, address, immediate.
 * Where an instruction has several encodings it takes the shortest, as assemblers do, so that text and bytes agree.
 */
import { FixupKind, type FixupSink } from '../../../mc/backend.ts';
import { type Label, type McInst, McOperandKind } from '../../../mc/inst.ts';
import { FIRST_TARGET_OPCODE } from '../../../mc/instructions.ts';
import type { ByteWriter } from '../../../support/byte-writer.ts';
import { ENCODINGS, REGISTER_BITS } from '../generated/encodings.ts';
import { X86Reg } from '../generated/registers.ts';
import { AddressPart, Immediate, OpcodeBits, OperandBits, RegisterBits, Row, ShortBits } from './encoding.ts';
import { X86Fixup, X86Variant } from './relocations.ts';

export const enum Branch {
  Jump,
  Conditional,
}

export const enum Rex {
  B = 1,
  X = 2,
  R = 4,
  W = 8,
  Base = 0x40,
}

export const enum ModRm {
  Displacement8 = 0x40,
  Displacement32 = 0x80,
  Register = 0xc0,
  /** In r/m, a SIB byte follows. As an index, there is none. */
  Sib = 4,
  /** As a base without a displacement, there is no base. */
  NoBase = 5,
}

export const MAX_BYTES = 15;
const SHORT_JUMP = 0xeb;
/** The first of four opcodes each, for two widths and two directions. The directions come in opposite orders. */
const MOVE = 0x88;
const MOVE_ABSOLUTE = 0xa0;
export const OPCODE_PREFIXES = Uint8Array.of(0, 0x66, 0xf3, 0xf2);
export const SEGMENT_PREFIXES = Uint8Array.of(0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65);
/** By `Immediate`. */
export const IMMEDIATE_BYTES = Uint8Array.of(0, 1, 2, 4, 4, 8, 0, 0);
const IMMEDIATE_FIXUPS = Uint8Array.of(0, FixupKind.Data8, FixupKind.Data16, FixupKind.Data32, X86Fixup.Signed32, FixupKind.Data64);

export function encodeInstruction(inst: McInst, out: ByteWriter, fixups: FixupSink, is64Bit: boolean): void {
  const row = (inst.opcode - FIRST_TARGET_OPCODE) * Row.Length;
  const layout = ENCODINGS[row + Row.Operands];
  const shortForms = ENCODINGS[row + Row.ShortForms];
  let bits = ENCODINGS[row + Row.Opcode];
  const { values } = inst;
  const regAt = layout & OperandBits.Absent;
  const rmAt = (layout >> OperandBits.Rm) & OperandBits.Absent;
  const immediateAt = (layout >> OperandBits.Immediate) & OperandBits.Absent;
  let immediate: Immediate = layout >> OperandBits.ImmediateKind;
  let opcode = bits & 0xff;
  if (bits & OpcodeBits.AddsCondition) opcode += values[(layout >> OperandBits.Condition) & OperandBits.Absent];

  // Room for a whole word to be written where only its first bytes count.
  out.reserve(MAX_BYTES + 4);
  if (immediate >= Immediate.Branch) {
    encodeBranch(inst, opcode, immediate, out, fixups);
    return;
  }

  let reg = regAt === OperandBits.Absent ? 0 : REGISTER_BITS[values[regAt]];
  // For an address, this is its base.
  let rm = rmAt === OperandBits.Absent ? 0 : REGISTER_BITS[values[rmAt]];

  if (shortForms !== 0) {
    const byteForm = (shortForms >> ShortBits.ByteImmediate) & 0xff;
    const accumulatorForm = (shortForms >> ShortBits.Accumulator) & 0xff;
    const byOneForm = (shortForms >> ShortBits.ByOne) & 0xff;
    if (shortForms >> ShortBits.Reversed !== 0) {
      if (rm & ~reg & 8) {
        opcode = shortForms >>> ShortBits.Reversed;
        reg = rm;
        rm = REGISTER_BITS[values[regAt]];
      }
    } else if (immediate === Immediate.None) {
      if (!is64Bit) {
        opcode = byOneForm;
        bits ^= OpcodeBits.HasModRm | OpcodeBits.AddsRegister;
      }
    } else {
      const isKnown = inst.kinds[immediateAt] === McOperandKind.Imm;
      const value = immediate === Immediate.Word ? (values[immediateAt] << 16) >> 16 : values[immediateAt];
      if (byteForm !== 0 && isKnown && fitsByte(value)) {
        opcode = byteForm;
        immediate = Immediate.Byte;
      } else if (byOneForm !== 0 && isKnown && value === 1) {
        opcode = byOneForm;
        immediate = Immediate.None;
      } else if (
        accumulatorForm !== 0 &&
        (rm & RegisterBits.Number) === 0 &&
        (isKnown || inst.variants[immediateAt] !== X86Variant.GOTPC)
      ) {
        opcode = accumulatorForm;
        bits ^= OpcodeBits.HasModRm;
      }
    }
  }

  const bytes = out.buffer;
  let at = out.length;
  let rex = ((reg & 8) >> 1) | ((rm & 8) >> 3) | ((reg | rm) & RegisterBits.NeedsRex) | (bits & OpcodeBits.W ? Rex.W : 0);
  if (bits & OpcodeBits.Memory) {
    const index = REGISTER_BITS[values[rmAt + AddressPart.Index]];
    const segment = values[rmAt + AddressPart.Segment];
    rex |= (index & 8) >> 2;
    if (segment !== 0) bytes[at++] = SEGMENT_PREFIXES[segment - X86Reg.ES];
    if ((rm | index) & RegisterBits.Is32Bit && is64Bit) bytes[at++] = 0x67;
  }
  if (bits & (OpcodeBits.Map | OpcodeBits.Prefix | OpcodeBits.OpSize16 | OpcodeBits.Lock | OpcodeBits.Vex | OpcodeBits.Pseudo)) {
    at = bits & OpcodeBits.Vex ? writeVex(inst, bits, layout, rex, bytes, at) : writePrefixes(inst, bits, rex, bytes, at);
  } else if (rex !== 0) bytes[at++] = Rex.Base | rex;
  if (rex !== 0 && ((reg | rm) & RegisterBits.ForbidsRex || !is64Bit))
    throw new Error(`opcode ${inst.opcode} cannot take a REX prefix here`);

  if (!is64Bit && movesAccumulatorAbsolutely(inst, bits, reg, rmAt)) {
    const isKnown = inst.kinds[rmAt + AddressPart.Displacement] === McOperandKind.Imm;
    bytes[at] = MOVE_ABSOLUTE + ((opcode & 3) ^ 2);
    write32(bytes, at + 1, isKnown ? values[rmAt + AddressPart.Displacement] : 0);
    if (!isKnown) fixups.fixup(at + 1, FixupKind.Data32, inst, rmAt + AddressPart.Displacement, 0);
    out.length = at + 5;
    return;
  }

  bytes[at++] = bits & OpcodeBits.AddsRegister ? opcode + (rm & 7) : opcode;
  const immediateBytes = IMMEDIATE_BYTES[immediate];
  if (bits & OpcodeBits.HasModRm) {
    const modRm = (bits >>> OpcodeBits.ModRmShift) | ((reg & 7) << 3);
    if (bits & OpcodeBits.Memory) {
      const displacementAt = rmAt + AddressPart.Displacement;
      at = writeAddress(inst, rmAt, modRm, is64Bit, bytes, at);
      if (inst.kinds[displacementAt] !== McOperandKind.Imm) {
        const isRelative = values[rmAt] === X86Reg.RIP;
        const kind = displacementFixup(inst, displacementAt, bits, rex, isRelative, is64Bit);
        fixups.fixup(at - 4, kind, inst, displacementAt, isRelative ? -4 - immediateBytes : 0);
      }
    } else bytes[at++] = modRm | ModRm.Register | (rm & 7);
  }

  if (immediateBytes !== 0) {
    const isKnown = inst.kinds[immediateAt] === McOperandKind.Imm;
    write32(bytes, at, isKnown ? values[immediateAt] : 0);
    if (immediateBytes === 8) write32(bytes, at + 4, isKnown ? inst.extras[immediateAt] : 0);
    if (!isKnown) {
      const bias = inst.variants[immediateAt] === X86Variant.GOTPC ? at - out.length : 0;
      fixups.fixup(at, IMMEDIATE_FIXUPS[immediate], inst, immediateAt, bias);
    }
  }
  out.length = at + immediateBytes;
}

/** Such a move needs no ModRM byte. */
function movesAccumulatorAbsolutely({ values }: McInst, bits: number, reg: number, rmAt: number): boolean {
  if ((bits & (OpcodeBits.Map | OpcodeBits.Memory | 0xfc)) !== (OpcodeBits.Memory | MOVE)) return false;
  return (reg & RegisterBits.Number) === 0 && values[rmAt + AddressPart.Base] === 0 && values[rmAt + AddressPart.Index] === 0;
}

function fitsByte(value: number): boolean {
  return (value << 24) >> 24 === value;
}

export function write32(bytes: Uint8Array, at: number, value: number): void {
  bytes[at] = value;
  bytes[at + 1] = value >> 8;
  bytes[at + 2] = value >> 16;
  bytes[at + 3] = value >> 24;
}

/** A branch to a label starts short, and layout lengthens it. Any other target takes four bytes. */
function encodeBranch(inst: McInst, opcode: number, immediate: Immediate, out: ByteWriter, fixups: FixupSink): void {
  const bytes = out.buffer;
  let at = out.length;
  if (immediate === Immediate.Branch && inst.kinds[0] === McOperandKind.Label && inst.extras[0] === 0) {
    bytes[at] = opcode;
    bytes[at + 1] = 0;
    fixups.branch(at, opcode === SHORT_JUMP ? Branch.Jump : Branch.Conditional, inst.values[0] as Label);
    out.length = at + 2;
    return;
  }
  if (immediate === Immediate.Call) bytes[at++] = opcode;
  else at = writeLongBranchOpcode(opcode, bytes, at);
  write32(bytes, at, 0);
  fixups.fixup(at, X86Fixup.Branch32 as number, inst, 0, -4);
  out.length = at + 4;
}

/** Like the functions below, gives the offset after what it wrote. */
export function writeLongBranchOpcode(shortOpcode: number, bytes: Uint8Array, at: number): number {
  if (shortOpcode === SHORT_JUMP) {
    bytes[at] = 0xe9;
    return at + 1;
  }
  bytes[at] = 0x0f;
  bytes[at + 1] = shortOpcode + 0x10;
  return at + 2;
}

function writePrefixes(inst: McInst, bits: number, rex: number, bytes: Uint8Array, start: number): number {
  if (bits & OpcodeBits.Pseudo) throw new Error(`the pseudo-instruction with opcode ${inst.opcode} was never expanded`);
  let at = start;
  if (bits & OpcodeBits.OpSize16) bytes[at++] = 0x66;
  if (bits & OpcodeBits.Lock) bytes[at++] = 0xf0;
  if (bits & OpcodeBits.Prefix) bytes[at++] = OPCODE_PREFIXES[(bits & OpcodeBits.Prefix) >> OpcodeBits.PrefixShift];
  if (rex !== 0) bytes[at++] = Rex.Base | rex;
  const map = (bits & OpcodeBits.Map) >> OpcodeBits.MapShift;
  if (map !== 0) bytes[at++] = 0x0f;
  if (map >= 2) bytes[at++] = map === 2 ? 0x38 : 0x3a;
  return at;
}

function writeVex(inst: McInst, bits: number, layout: number, rex: number, bytes: Uint8Array, at: number): number {
  const vvvvAt = (layout >> OperandBits.Vvvv) & OperandBits.Absent;
  const vvvv = vvvvAt === OperandBits.Absent ? 0 : REGISTER_BITS[inst.values[vvvvAt]];
  const map = (bits & OpcodeBits.Map) >> OpcodeBits.MapShift;
  const last = ((~vvvv & 15) << 3) | (bits & OpcodeBits.L ? 4 : 0) | ((bits & OpcodeBits.Prefix) >> OpcodeBits.PrefixShift);
  if (map === 1 && (rex & (Rex.W | Rex.X | Rex.B)) === 0) {
    bytes[at] = 0xc5;
    bytes[at + 1] = ((~rex & Rex.R) << 5) | last;
    return at + 2;
  }
  bytes[at] = 0xc4;
  bytes[at + 1] = ((~rex & 7) << 5) | map;
  bytes[at + 2] = ((rex & Rex.W) << 4) | last;
  return at + 3;
}

/** Writes ModRM, SIB and the displacement. One that names a symbol takes the last four bytes, as zeros. */
function writeAddress(inst: McInst, first: number, modRm: number, is64Bit: boolean, bytes: Uint8Array, start: number): number {
  const { values } = inst;
  const base = values[first + AddressPart.Base];
  const index = values[first + AddressPart.Index];
  const isKnown = inst.kinds[first + AddressPart.Displacement] === McOperandKind.Imm;
  const displacement = isKnown ? values[first + AddressPart.Displacement] : 0;
  let baseBits: number = ModRm.NoBase;
  let mode = 0;
  let size = 4;
  if (base !== 0 && base !== X86Reg.RIP) {
    baseBits = REGISTER_BITS[base] & 7;
    if (!isKnown || !fitsByte(displacement)) mode = ModRm.Displacement32;
    else if (displacement === 0 && baseBits !== ModRm.NoBase) size = 0;
    else {
      mode = ModRm.Displacement8;
      size = 1;
    }
  }

  let at = start;
  // In 64-bit mode the short form of an absolute address means relative to the next instruction.
  if (index !== 0 || baseBits === ModRm.Sib || (base === 0 && is64Bit)) {
    const scaled = index === 0 ? ModRm.Sib : ((31 - Math.clz32(values[first + AddressPart.Scale])) << 3) | (REGISTER_BITS[index] & 7);
    bytes[at++] = mode | modRm | ModRm.Sib;
    bytes[at++] = (scaled << 3) | baseBits;
  } else bytes[at++] = mode | modRm | baseBits;
  write32(bytes, at, displacement);
  return at + size;
}

function displacementFixup(inst: McInst, at: number, bits: number, rex: number, isRelative: boolean, is64Bit: boolean): number {
  const relaxable = isRelative ? X86Variant.GOTPCREL : X86Variant.GOT;
  if (bits & OpcodeBits.Relaxable && inst.variants[at] === relaxable && inst.extras[at] === 0 && isRelative === is64Bit) {
    return rex === 0 ? X86Fixup.Relaxable32 : X86Fixup.RelaxableRex32;
  }
  if (isRelative) return FixupKind.Relative32;
  return is64Bit ? X86Fixup.Signed32 : FixupKind.Data32;
}
