/** Adds to the compiler's encoder what only assembly can ask for: loose prefixes, other sizes of address, and second immediates. */
import type { FixupSink } from '../../../mc/backend.ts';
import { type McInst, McOperandKind } from '../../../mc/inst.ts';
import { FIRST_TARGET_OPCODE } from '../../../mc/instructions.ts';
import type { ByteWriter } from '../../../support/byte-writer.ts';
import { ASSEMBLY_BITS, ENCODINGS } from '../generated/all-encodings.ts';
import { REGISTER_BITS } from '../generated/encodings.ts';
import { X86 } from '../generated/instructions.ts';
import { X86Reg } from '../generated/registers.ts';
import { fitsByte, SEGMENT_PREFIXES, write32, X86Encoder } from './encoder.ts';
import { AddressPart, AssemblyBits, Flag, Immediate, ModRm, OpcodeBits, OperandBits, RegisterBits, Row, ShortBits } from './encoding.ts';
import { SHORT_NO_BASE, shortAddress } from './registers.ts';
import { X86Fixup, X86Variant } from './relocations.ts';

export function opcodeBits(opcode: number): OpcodeBits {
  return ENCODINGS[(opcode - FIRST_TARGET_OPCODE) * Row.Length + Row.Opcode];
}

export function assemblyBits(opcode: number): AssemblyBits {
  return ASSEMBLY_BITS[opcode - FIRST_TARGET_OPCODE];
}

export function addressBytes(opcode: number): number {
  return (assemblyBits(opcode) >> AssemblyBits.AddressBytesShift) & 15;
}

export function withImmediate(layout: number, kind: Immediate): number {
  return (layout & ((1 << OperandBits.ImmediateKind) - 1)) | (kind << OperandBits.ImmediateKind);
}

/** Its symbol is no displacement, and only tells the linker which variable the call finds. */
function isDescriptorCall({ kinds, variants }: McInst): boolean {
  return kinds[AddressPart.Displacement] === McOperandKind.Symbol && variants[AddressPart.Displacement] === X86Variant.TLSCALL;
}

export class AssemblyEncoder extends X86Encoder {
  /** For text, which is not laid out: what waits for an address takes its shortest form, as it does in llvm-mc's. */
  assumesNear = false;

  constructor(is64Bit: boolean) {
    super(ENCODINGS, is64Bit);
  }

  override encodeAs(inst: McInst, opcodeWord: number, ownLayout: number, shortForms: number, out: ByteWriter, fixups: FixupSink): void {
    const { flags, opcode } = inst;
    let bits = opcodeWord;
    if (flags !== 0 || addressBytes(opcode) !== 0) bits |= OpcodeBits.Prefixed | (flags & Flag.Lock ? OpcodeBits.Lock : 0);
    const immediate: Immediate = ownLayout >> OperandBits.ImmediateKind;
    const byteForm = (shortForms >> ShortBits.ByteImmediate) & 0xff;
    let layout = ownLayout;
    if ((opcode === X86.CALL64m || opcode === X86.CALL32m) && isDescriptorCall(inst)) {
      const { kinds, values } = inst;
      fixups.fixup(out.length, X86Fixup.Mark as number, inst, AddressPart.Displacement, 0);
      kinds[AddressPart.Displacement] = McOperandKind.Imm;
      values[AddressPart.Displacement] = 0;
      super.encodeAs(inst, bits, layout, 0, out, fixups);
      kinds[AddressPart.Displacement] = McOperandKind.Symbol;
      values[AddressPart.Displacement] = AddressPart.Displacement;
      return;
    }
    if (immediate === Immediate.Branch) {
      if (this.assumesNear) layout = withImmediate(layout, Immediate.Relative8);
      // The expression keeps the addend, so that a branch to a place near a label can be short too.
      else if (inst.kinds[0] === McOperandKind.Label) inst.extras[0] = 0;
    } else if (this.assumesNear && byteForm !== 0 && inst.kinds[inst.count - 1] === McOperandKind.Label) {
      super.encodeAs(inst, (bits & ~0xff) | byteForm, withImmediate(layout, Immediate.Byte), 0, out, fixups);
      return;
    }
    super.encodeAs(inst, bits, layout, flags & Flag.Vex3 ? 0 : shortForms, out, fixups);
    const second: Immediate = assemblyBits(opcode) >> AssemblyBits.SecondImmediateShift;
    if (second !== Immediate.None) out.length = this.writeImmediate(inst, inst.count - 1, second, out, out.length, fixups);
  }

  protected override writeOverrides(
    inst: McInst,
    bits: number,
    first: number,
    registers: number,
    bytes: Uint8Array,
    start: number,
  ): number {
    const { flags } = inst;
    const isMemory = (bits & OpcodeBits.Memory) !== 0;
    const hasModRm = (bits & OpcodeBits.HasModRm) !== 0;
    const ownBytes = addressBytes(inst.opcode);
    let segment = isMemory ? inst.values[first + AddressPart.Segment] : 0;
    if (segment === X86Reg.DS && !hasModRm && inst.values[first] !== 0) segment = 0;
    let at = start;
    if (segment !== 0 && hasModRm) bytes[at++] = SEGMENT_PREFIXES[segment - X86Reg.ES];
    if (flags & Flag.Repeat) bytes[at++] = 0xf3;
    if (flags & Flag.RepeatWhileUnequal) bytes[at++] = 0xf2;
    if (
      flags & Flag.AddressSize ||
      (isMemory && registers & (this.is64Bit ? RegisterBits.Is32Bit : RegisterBits.Is16Bit)) ||
      (ownBytes !== 0 && ownBytes !== (this.is64Bit ? 8 : 4))
    )
      bytes[at++] = 0x67;
    if (segment !== 0 && !hasModRm) bytes[at++] = SEGMENT_PREFIXES[segment - X86Reg.ES];
    if (flags & Flag.NoTrack) bytes[at++] = 0x3e;
    return at;
  }

  protected override writeAddress(inst: McInst, first: number, modRm: number, bytes: Uint8Array, at: number): number {
    const { values } = inst;
    if (!(REGISTER_BITS[values[first]] & RegisterBits.Is16Bit)) return super.writeAddress(inst, first, modRm, bytes, at);
    const rm = shortAddress(values[first + AddressPart.Base], values[first + AddressPart.Index]);
    const displacement = values[first + AddressPart.Displacement];
    const size = displacement === 0 && rm !== SHORT_NO_BASE ? 0 : fitsByte(displacement) ? 1 : 2;
    bytes[at] = (size * ModRm.Displacement8) | modRm | rm;
    write32(bytes, at + 1, displacement);
    return at + 1 + size;
  }
}
