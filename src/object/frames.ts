/** Call frame information: how to find a function's caller from any of its instructions. Registers are DWARF numbers. */
import type { ByteWriter } from '../support/byte-writer.ts';

export const enum Cfi {
  /** The frame's address is `register + offset`. */
  DefCfa,
  /** (offset) */
  DefCfaOffset,
  /** (register) */
  DefCfaRegister,
  /** The caller's `register` is saved at the frame's address plus `offset`. */
  Offset,
  /** `register` is as it was on entry. */
  Restore,
  RememberState,
  RestoreState,
}

export interface CfiInstruction {
  readonly operation: Cfi;
  readonly register: number;
  readonly offset: number;
}

export interface FrameConventions {
  /** Code offsets are multiples of the first, and the offsets of saved registers of the second (negative if the stack grows down). */
  readonly codeAlignment: number;
  readonly dataAlignment: number;
  readonly returnAddressRegister: number;
  /** What holds at a function's first instruction. */
  readonly initialState: readonly CfiInstruction[];
}

/** How a pointer is stored in unwind and exception tables. */
export const enum PointerEncoding {
  Absolute = 0x00,
  Uleb128 = 0x01,
  /** As many bits as an address has, from the field to the target. */
  RelativeWord = 0x10,
  /** 32 signed bits from the field to the target, or to a word that holds the target's address. */
  Relative = 0x1b,
  Indirect = 0x9b,
  Omitted = 0xff,
}

const enum CfaOpcode {
  AdvanceLoc1 = 0x02,
  AdvanceLoc2 = 0x03,
  AdvanceLoc4 = 0x04,
  OffsetExtended = 0x05,
  RestoreExtended = 0x06,
  RememberState = 0x0a,
  RestoreState = 0x0b,
  DefCfa = 0x0c,
  DefCfaRegister = 0x0d,
  DefCfaOffset = 0x0e,
  OffsetExtendedSigned = 0x11,
  DefCfaSigned = 0x12,
  DefCfaOffsetSigned = 0x13,
  /** These three hold an operand below `INLINE_LIMIT` in their low bits. */
  AdvanceLoc = 0x40,
  Offset = 0x80,
  Restore = 0xc0,
}

const INLINE_LIMIT = 0x40;

/** Writes the records of `.eh_frame` or `.debug_frame`. Pointers are left zero, at the offsets that the methods return. */
export class FrameEncoder {
  private recordStart = 0;
  private codeOffset = 0;

  constructor(
    private readonly out: ByteWriter,
    private readonly conventions: FrameConventions,
    /** The size of the distances to a function and to its exception table. */
    private readonly pointerBytes: 4 | 8,
  ) {}

  /** Writes the record that functions with one personality routine, or with none, share. Returns where the routine's pointer is. */
  writeCommon(hasPersonality: boolean): number {
    const { out } = this;
    this.beginCommon(0, hasPersonality ? 'zPLR' : 'zR');
    out.u8(hasPersonality ? 7 : 1);
    const pointer = out.length + 1;
    const encoding = this.pointerBytes === 4 ? PointerEncoding.Relative : PointerEncoding.RelativeWord;
    if (hasPersonality) {
      out.u8(PointerEncoding.Indirect);
      out.u32(0);
      out.u8(encoding);
    }
    out.u8(encoding);
    this.endCommon();
    return pointer;
  }

  /** The one shared record of `.debug_frame`. */
  writeDebugCommon(): void {
    this.beginCommon(0xffffffff, '');
    this.endCommon();
  }

  /** Starts a function's record in `.debug_frame`. Returns where its offset of the shared record is, which its address follows. */
  beginDebugFunction(size: number): number {
    const { out, pointerBytes } = this;
    this.recordStart = out.length;
    this.codeOffset = 0;
    out.fill(8 + pointerBytes);
    out.integer(pointerBytes, size);
    return this.recordStart + 4;
  }

  /** Starts a function's record. Returns where the pointer to its code is; it ends with that to its exception table. */
  beginFunction(common: number, size: number, hasTable: boolean): number {
    const { out, pointerBytes } = this;
    const start = out.length;
    this.recordStart = start;
    this.codeOffset = 0;
    out.u32(0);
    out.u32(start + 4 - common);
    out.integer(pointerBytes, 0);
    out.integer(pointerBytes, size);
    out.u8(hasTable ? pointerBytes : 0);
    if (hasTable) out.integer(pointerBytes, 0);
    return start + 8;
  }

  /** The next instructions hold from this offset in the function. */
  advanceTo(codeOffset: number): void {
    const { out } = this;
    const delta = (codeOffset - this.codeOffset) / this.conventions.codeAlignment;
    this.codeOffset = codeOffset;
    if (delta === 0) return;
    if (delta < INLINE_LIMIT) out.u8(CfaOpcode.AdvanceLoc | delta);
    else {
      out.u8(delta < 0x100 ? CfaOpcode.AdvanceLoc1 : delta < 0x10000 ? CfaOpcode.AdvanceLoc2 : CfaOpcode.AdvanceLoc4);
      out.integer(delta < 0x100 ? 1 : delta < 0x10000 ? 2 : 4, delta);
    }
  }

  instruction(operation: Cfi, register: number, offset: number): void {
    const { out } = this;
    const factored = offset / this.conventions.dataAlignment;
    switch (operation) {
      case Cfi.DefCfa:
      case Cfi.DefCfaOffset:
        if (operation === Cfi.DefCfa) this.withRegister(offset < 0 ? CfaOpcode.DefCfaSigned : CfaOpcode.DefCfa, register);
        else out.u8(offset < 0 ? CfaOpcode.DefCfaOffsetSigned : CfaOpcode.DefCfaOffset);
        if (offset < 0) out.sleb128(factored);
        else out.uleb128(offset);
        break;
      case Cfi.DefCfaRegister:
        this.withRegister(CfaOpcode.DefCfaRegister, register);
        break;
      case Cfi.Offset:
        if (factored >= 0) {
          if (register < INLINE_LIMIT) out.u8(CfaOpcode.Offset | register);
          else this.withRegister(CfaOpcode.OffsetExtended, register);
          out.uleb128(factored);
        } else {
          this.withRegister(CfaOpcode.OffsetExtendedSigned, register);
          out.sleb128(factored);
        }
        break;
      case Cfi.Restore:
        if (register < INLINE_LIMIT) out.u8(CfaOpcode.Restore | register);
        else this.withRegister(CfaOpcode.RestoreExtended, register);
        break;
      case Cfi.RememberState:
        out.u8(CfaOpcode.RememberState);
        break;
      case Cfi.RestoreState:
        out.u8(CfaOpcode.RestoreState);
        break;
    }
  }

  endRecord(alignment: number): void {
    const { out } = this;
    while (out.length & (alignment - 1)) out.u8(0);
    out.patch32(this.recordStart, out.length - this.recordStart - 4);
  }

  private beginCommon(id: number, augmentation: string): void {
    const { out, conventions } = this;
    this.recordStart = out.length;
    out.u32(0);
    out.u32(id);
    out.latin1(`\x01${augmentation}\0`);
    out.uleb128(conventions.codeAlignment);
    out.sleb128(conventions.dataAlignment);
    out.u8(conventions.returnAddressRegister);
  }

  private endCommon(): void {
    for (const { operation, register, offset } of this.conventions.initialState) this.instruction(operation, register, offset);
    this.endRecord(4);
  }

  private withRegister(opcode: CfaOpcode, register: number): void {
    this.out.u8(opcode);
    this.out.uleb128(register);
  }
}
