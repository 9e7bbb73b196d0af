/** x86 as the writers of objects and assembly see it. */
import type { AsmDialect, BranchForm, ElfTarget, FixupKind, FixupSink, InstructionPrinter, McBackend } from '../../../mc/backend.ts';
import type { McInst, Variant } from '../../../mc/inst.ts';
import { Cfi, type FrameConventions } from '../../../object/frames.ts';
import type { ByteWriter } from '../../../support/byte-writer.ts';
import { ENCODINGS } from '../generated/encodings.ts';
import { REGISTER_TABLES, X86Reg } from '../generated/registers.ts';
import { write32, writeLongBranchOpcode, X86Encoder } from './encoder.ts';
import { createAttPrinter, type Syntax } from './printer.ts';
import { X86Fixup, X86Variant, x86Elf } from './relocations.ts';

const SHORT_BRANCH_BYTES = 2;

/** The recommended instruction of each length from one byte up. */
const NOPS: readonly (readonly number[])[] = [
  [0x90],
  [0x66, 0x90],
  [0x0f, 0x1f, 0x00],
  [0x0f, 0x1f, 0x40, 0],
  [0x0f, 0x1f, 0x44, 0, 0],
  [0x66, 0x0f, 0x1f, 0x44, 0, 0],
  [0x0f, 0x1f, 0x80, 0, 0, 0, 0],
  [0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
  [0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
  [0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
];

export class X86Backend implements McBackend {
  readonly pointerBytes: 4 | 8;
  readonly minFunctionAlignment = 1;
  readonly preferredFunctionAlignment = 16;
  readonly elf: ElfTarget;
  readonly frames: FrameConventions;
  readonly dialect: AsmDialect = { typePrefix: '@', preamble: [] };
  /** By `Branch`. */
  readonly branchForms: readonly BranchForm[] = [3, 4].map((growth) => ({
    size: SHORT_BRANCH_BYTES,
    growth,
    minDistance: SHORT_BRANCH_BYTES - 128,
    maxDistance: SHORT_BRANCH_BYTES + 127,
  }));

  private syntax: Syntax | undefined = undefined;
  private printer: InstructionPrinter | undefined = undefined;

  constructor(
    protected readonly is64Bit: boolean,
    private encoder = new X86Encoder(ENCODINGS, is64Bit),
  ) {
    this.pointerBytes = is64Bit ? 8 : 4;
    this.elf = x86Elf(is64Bit);
    const dwarf = REGISTER_TABLES.dwarfNumbers[is64Bit ? 0 : 1];
    this.frames = {
      codeAlignment: 1,
      dataAlignment: -this.pointerBytes,
      returnAddressRegister: dwarf[X86Reg.RIP],
      initialState: [
        { operation: Cfi.DefCfa, register: dwarf[X86Reg.RSP], offset: this.pointerBytes },
        { operation: Cfi.Offset, register: dwarf[X86Reg.RIP], offset: -this.pointerBytes },
      ],
    };
  }

  /** Takes tables that have more instructions after the same first ones. */
  extend(encodings: Int32Array, syntax: Syntax): void {
    this.encoder = new X86Encoder(encodings, this.is64Bit);
    this.syntax = syntax;
    this.printer = undefined;
  }

  encode(inst: McInst, out: ByteWriter, fixups: FixupSink): void {
    this.encoder.encode(inst, out, fixups);
  }

  finishBranch(_form: number, long: boolean, bytes: Uint8Array, at: number, distance: number): void {
    if (long) {
      const field = writeLongBranchOpcode(bytes[at], bytes, at);
      write32(bytes, field, distance - (field + 4 - at));
    } else bytes[at + 1] = distance - SHORT_BRANCH_BYTES;
  }

  isDistance(kind: FixupKind, variant: Variant): boolean {
    return (kind as number) === X86Fixup.Branch32 && variant <= X86Variant.PLT;
  }

  applyFixup(kind: FixupKind, bytes: Uint8Array, at: number, value: number): boolean {
    if ((kind as number) === X86Fixup.Mark) return value === 0;
    write32(bytes, at, value);
    return (value | 0) === value;
  }

  writeNops(bytes: Uint8Array, at: number, count: number): void {
    // The oldest 32-bit processors lack the longer ones.
    const longest = this.is64Bit ? NOPS.length : 1;
    for (let done = 0; done < count; done += longest) {
      const nop = NOPS[Math.min(count - done, longest) - 1];
      for (let i = 0; i < nop.length; i++) bytes[at + done + i] = nop[i];
    }
  }

  createPrinter(): InstructionPrinter {
    return {
      print: (inst, names) => {
        this.printer ??= createAttPrinter(this.is64Bit, this.syntax);
        return this.printer.print(inst, names);
      },
    };
  }
}
