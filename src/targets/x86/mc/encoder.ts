/**
 * Turns instructions into bytes, from the rows that encoding.ts lays out: prefixes, opcode, ModRM, address, immediate.
 * Where an instruction has several encodings it takes the shortest, as assemblers do, so that text and bytes agree.
 * What only assembly can ask for is in assembly-encoder.ts.
 */
import { FixupKind, type FixupSink } from '../../../mc/backend.ts';
import { type Label, type McInst, McOperandKind } from '../../../mc/inst.ts';
import { FIRST_TARGET_OPCODE } from '../../../mc/instructions.ts';
import type { ByteWriter } from '../../../support/byte-writer.ts';
import { REGISTER_BITS } from '../generated/encodings.ts';
import { X86Reg } from '../generated/registers.ts';
import { AddressPart, Flag, Immediate, ModRm, OpcodeBits, OperandBits, RegisterBits, Rex, Row, ShortBits } from './encoding.ts';
import { X86Fixup, X86Variant } from './relocations.ts';

export const enum Branch {
  Jump,
  Conditional,
}

export const MAX_BYTES = 15;
const SHORT_JUMP = 0xeb;
const OPCODE_PREFIXES = Uint8Array.of(0, 0x66, 0xf3, 0xf2);
export const SEGMENT_PREFIXES = Uint8Array.of(0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65);
/** By `Immediate`. */
export const IMMEDIATE_BYTES = Uint8Array.of(0, 1, 2, 4, 4, 8, 2, 1, 1, 2, 4, 1);
// biome-ignore format: a table
const IMMEDIATE_FIXUPS = Uint8Array.of(
  0, FixupKind.Data8, FixupKind.Data16, FixupKind.Data32, X86Fixup.Signed32, FixupKind.Data64, FixupKind.Data16, 0,
  FixupKind.Relative8, FixupKind.Relative16, X86Fixup.Branch32,
);

/** Each method that writes gives the offset after what it wrote. */
export class X86Encoder {
  constructor(
    protected readonly rows: Int32Array,
    protected readonly is64Bit: boolean,
  ) {}

  encode(inst: McInst, out: ByteWriter, fixups: FixupSink): void {
    const { rows } = this;
    const row = (inst.opcode - FIRST_TARGET_OPCODE) * Row.Length;
    this.encodeAs(inst, rows[row + Row.Opcode], rows[row + Row.Operands], rows[row + Row.ShortForms], out, fixups);
  }

  /** Takes the words of a row. */
  encodeAs(inst: McInst, opcodeWord: number, layout: number, shortForms: number, out: ByteWriter, fixups: FixupSink): void {
    const { values } = inst;
    const { is64Bit } = this;
    const regAt = layout & OperandBits.Absent;
    const rmAt = (layout >> OperandBits.Rm) & OperandBits.Absent;
    let bits = opcodeWord;
    let immediateAt = (layout >> OperandBits.Immediate) & OperandBits.Absent;
    let immediate: Immediate = layout >> OperandBits.ImmediateKind;
    let opcode = bits & 0xff;
    if (bits & OpcodeBits.AddsCondition) opcode += values[(layout >> OperandBits.Condition) & OperandBits.Absent];

    // Room for the prefixes, and for a whole word to be written where only its first bytes count.
    out.reserve(2 * MAX_BYTES);
    if (immediate === Immediate.Branch) {
      this.encodeBranch(inst, opcode, out, fixups);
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
      } else if (immediate !== Immediate.None) {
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
      } else if (!is64Bit) {
        if (byOneForm !== 0) {
          opcode = byOneForm;
          bits ^= OpcodeBits.HasModRm | OpcodeBits.AddsRegister;
        } else if ((reg & RegisterBits.Number) === 0 && values[rmAt + AddressPart.Base] === 0 && values[rmAt + AddressPart.Index] === 0) {
          opcode = accumulatorForm;
          bits ^= OpcodeBits.HasModRm;
          immediate = Immediate.Long;
          immediateAt = rmAt + AddressPart.Displacement;
        }
      }
    }

    const bytes = out.buffer;
    let at = out.length;
    let index = 0;
    let ordinary = reg;
    if (bits & OpcodeBits.Memory) {
      index = REGISTER_BITS[values[rmAt + AddressPart.Index]];
      ordinary |= index;
    } else ordinary |= rm;
    if (ordinary & RegisterBits.IsCounter) throw new Error(`opcode ${inst.opcode} has the instruction pointer as an ordinary operand`);
    let rex =
      ((reg & 8) >> 1) | ((index & 8) >> 2) | ((rm & 8) >> 3) | (ordinary & RegisterBits.NeedsRex) | (bits & OpcodeBits.W ? Rex.W : 0);
    if ((ordinary | rm) & RegisterBits.NeedsRex2) {
      rex |= (((reg & 16) >> 2) | ((index & 16) >> 3) | ((rm & 16) >> 4)) << Rex.HighShift;
      bits |= OpcodeBits.Prefixed;
    }
    if (bits & (OpcodeBits.Memory | OpcodeBits.Prefixed)) at = this.writeOverrides(inst, bits, rmAt, rm | index, bytes, at);
    if (bits & OpcodeBits.Vex) at = this.writeVex(inst, bits, layout, rex, bytes, at);
    else {
      if (bits & (OpcodeBits.Map | OpcodeBits.Prefix | OpcodeBits.OpSize16 | OpcodeBits.Lock | OpcodeBits.Pseudo | OpcodeBits.Prefixed))
        at = this.writeEscapes(inst, bits, rex, bytes, this.writePrefixes(inst, bits, bytes, at));
      else if (rex !== 0) bytes[at++] = Rex.Base | rex;
      if (rex !== 0 && (ordinary & RegisterBits.ForbidsRex || !is64Bit))
        throw new Error(`opcode ${inst.opcode} cannot take a REX prefix here`);
    }

    bytes[at++] = bits & OpcodeBits.AddsRegister ? opcode + (rm & 7) : opcode;
    const immediateBytes = IMMEDIATE_BYTES[immediate];
    if (bits & OpcodeBits.HasModRm) {
      const modRm = (bits >>> OpcodeBits.ModRmShift) | ((reg & 7) << 3);
      if (bits & OpcodeBits.Memory) {
        const displacementAt = rmAt + AddressPart.Displacement;
        at = this.writeAddress(inst, rmAt, modRm, bytes, at);
        if (inst.kinds[displacementAt] !== McOperandKind.Imm) {
          const isRelative = (rm & RegisterBits.IsCounter) !== 0;
          const kind = displacementFixup(inst, displacementAt, bits, rex, isRelative, is64Bit);
          fixups.fixup(at - 4, kind, inst, displacementAt, isRelative ? -4 - immediateBytes : 0);
        }
      } else bytes[at++] = modRm | (rm & 7);
    }
    out.length = immediateBytes === 0 ? at : this.writeImmediate(inst, immediateAt, immediate, out, at, fixups);
  }

  /** The instruction starts at `out.length`. */
  protected writeImmediate(inst: McInst, index: number, kind: Immediate, out: ByteWriter, at: number, fixups: FixupSink): number {
    const bytes = out.buffer;
    const size = IMMEDIATE_BYTES[kind];
    const isKnown = inst.kinds[index] === McOperandKind.Imm && kind < Immediate.Relative8;
    write32(bytes, at, isKnown ? inst.values[index] : 0);
    if (size === 8) write32(bytes, at + 4, isKnown ? inst.extras[index] : 0);
    if (kind === Immediate.Register) bytes[at] = REGISTER_BITS[inst.values[index]] << 4;
    else if (!isKnown) {
      const bias = kind >= Immediate.Relative8 ? -size : inst.variants[index] === X86Variant.GOTPC && !this.is64Bit ? at - out.length : 0;
      fixups.fixup(at, IMMEDIATE_FIXUPS[kind], inst, index, bias);
    }
    return at + size;
  }

  /** A branch to a label starts short, and layout lengthens it. Any other target takes four bytes. */
  private encodeBranch(inst: McInst, opcode: number, out: ByteWriter, fixups: FixupSink): void {
    const bytes = out.buffer;
    const at = out.length;
    if (inst.kinds[0] === McOperandKind.Label && inst.extras[0] === 0) {
      bytes[at] = opcode;
      bytes[at + 1] = 0;
      fixups.branch(at, opcode === SHORT_JUMP ? Branch.Jump : Branch.Conditional, inst.values[0] as Label);
      out.length = at + 2;
      return;
    }
    out.length = this.writeImmediate(inst, 0, Immediate.Relative32, out, writeLongBranchOpcode(opcode, bytes, at), fixups);
  }

  /** The prefixes for the segment and the size of an address. `registers` joins the bits of its base and its index. */
  protected writeOverrides(inst: McInst, bits: number, first: number, registers: number, bytes: Uint8Array, start: number): number {
    if (!(bits & OpcodeBits.Memory)) return start;
    let at = start;
    const segment = inst.values[first + AddressPart.Segment];
    if (segment !== 0) bytes[at++] = SEGMENT_PREFIXES[segment - X86Reg.ES];
    if (registers & RegisterBits.Is32Bit && this.is64Bit) bytes[at++] = 0x67;
    return at;
  }

  private writePrefixes(inst: McInst, bits: number, bytes: Uint8Array, start: number): number {
    if (bits & OpcodeBits.Pseudo) throw new Error(`the pseudo-instruction with opcode ${inst.opcode} was never expanded`);
    let at = start;
    if (bits & OpcodeBits.OpSize16) bytes[at++] = 0x66;
    if (bits & OpcodeBits.Lock) bytes[at++] = 0xf0;
    if (bits & OpcodeBits.Prefix) bytes[at++] = OPCODE_PREFIXES[(bits & OpcodeBits.Prefix) >> OpcodeBits.PrefixShift];
    return at;
  }

  /** REX or REX2, and the bytes that choose the map. */
  private writeEscapes(inst: McInst, bits: number, rex: number, bytes: Uint8Array, start: number): number {
    let at = start;
    const map = (bits & OpcodeBits.Map) >> OpcodeBits.MapShift;
    if (rex >> Rex.HighShift !== 0) {
      if (map > 1) throw new Error(`opcode ${inst.opcode} cannot take a REX2 prefix`);
      bytes[at] = 0xd5;
      bytes[at + 1] = (map << 7) | ((rex >> Rex.HighShift) << 4) | (rex & 15);
      return at + 2;
    }
    if (rex !== 0) bytes[at++] = Rex.Base | rex;
    if (map !== 0) bytes[at++] = 0x0f;
    if (map >= 2) bytes[at++] = map === 2 ? 0x38 : 0x3a;
    return at;
  }

  private writeVex(inst: McInst, bits: number, layout: number, rex: number, bytes: Uint8Array, at: number): number {
    const vvvvAt = (layout >> OperandBits.Vvvv) & OperandBits.Absent;
    const vvvv = vvvvAt === OperandBits.Absent ? 0 : REGISTER_BITS[inst.values[vvvvAt]];
    if (rex >> Rex.HighShift !== 0 || vvvv & (RegisterBits.NeedsRex2 | RegisterBits.IsCounter))
      throw new Error(`opcode ${inst.opcode} has a register that VEX cannot name`);
    const map = (bits & OpcodeBits.Map) >> OpcodeBits.MapShift;
    const last = ((~vvvv & 15) << 3) | (bits & OpcodeBits.L ? 4 : 0) | ((bits & OpcodeBits.Prefix) >> OpcodeBits.PrefixShift);
    if (map === 1 && (rex & (Rex.W | Rex.X | Rex.B)) === 0 && !(inst.flags & Flag.Vex3)) {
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
  protected writeAddress(inst: McInst, first: number, modRm: number, bytes: Uint8Array, start: number): number {
    const { values } = inst;
    const base = values[first + AddressPart.Base];
    const index = values[first + AddressPart.Index];
    const isKnown = inst.kinds[first + AddressPart.Displacement] === McOperandKind.Imm;
    const displacement = isKnown ? values[first + AddressPart.Displacement] : 0;
    let baseBits: number = ModRm.NoBase;
    let mode = 0;
    let size = 4;
    if (base !== 0 && !(REGISTER_BITS[base] & RegisterBits.IsCounter)) {
      baseBits = REGISTER_BITS[base] & 7;
      if (!isKnown || !fitsByte(displacement) || inst.flags & Flag.Displacement32) mode = ModRm.Displacement32;
      else if (displacement === 0 && baseBits !== ModRm.NoBase && !(inst.flags & Flag.Displacement8)) size = 0;
      else {
        mode = ModRm.Displacement8;
        size = 1;
      }
    }

    let at = start;
    // In 64-bit mode the short form of an absolute address means relative to the next instruction.
    if (index !== 0 || baseBits === ModRm.Sib || (base === 0 && this.is64Bit)) {
      const scaled = index === 0 ? ModRm.Sib : ((31 - Math.clz32(values[first + AddressPart.Scale])) << 3) | (REGISTER_BITS[index] & 7);
      bytes[at++] = mode | modRm | ModRm.Sib;
      bytes[at++] = (scaled << 3) | baseBits;
    } else bytes[at++] = mode | modRm | baseBits;
    write32(bytes, at, displacement);
    return at + size;
  }
}

export function fitsByte(value: number): boolean {
  return (value << 24) >> 24 === value;
}

export function write32(bytes: Uint8Array, at: number, value: number): void {
  bytes[at] = value;
  bytes[at + 1] = value >> 8;
  bytes[at + 2] = value >> 16;
  bytes[at + 3] = value >> 24;
}

/** Gives the offset after what it wrote. */
export function writeLongBranchOpcode(shortOpcode: number, bytes: Uint8Array, at: number): number {
  if (shortOpcode === SHORT_JUMP) {
    bytes[at] = 0xe9;
    return at + 1;
  }
  bytes[at] = 0x0f;
  bytes[at + 1] = shortOpcode + 0x10;
  return at + 2;
}

function displacementFixup(inst: McInst, at: number, bits: number, rex: number, isRelative: boolean, is64Bit: boolean): number {
  const relaxable = isRelative ? X86Variant.GOTPCREL : X86Variant.GOT;
  if (
    bits & OpcodeBits.Relaxable &&
    inst.variants[at] === relaxable &&
    inst.extras[at] === 0 &&
    isRelative === is64Bit &&
    rex >> Rex.HighShift === 0
  ) {
    return rex === 0 ? X86Fixup.Relaxable32 : X86Fixup.RelaxableRex32;
  }
  if (isRelative) return FixupKind.Relative32;
  return is64Bit ? X86Fixup.Signed32 : FixupKind.Data32;
}
