/** What the compiler's and the assembler's back ends share: all but where their instructions come from. */
import type { AsmDialect, BranchForm, ElfTarget, FixupKind, FixupSink, InstructionPrinter, McBackend, Names } from '../../../mc/backend.ts';
import { type McInst, McOperandKind, type Variant } from '../../../mc/inst.ts';
import { referenceName, withAddend } from '../../../mc/printer.ts';
import type { FrameConventions } from '../../../object/frames.ts';
import type { ByteWriter } from '../../../support/byte-writer.ts';
import { Packer, usesLiteral } from './bits.ts';
import { elfFlags, type Gpu } from './gpu.ts';
import type { GpuInst } from './inst.ts';
import { Printer } from './printer.ts';
import { AmdgpuVariant, BRANCH_FIXUP, literalFixup, relocationType, VARIANT_SUFFIXES } from './relocations.ts';

const EM_AMDGPU = 224;
const OSABI_HSA = 64;
const SHT_PROGBITS = 1;
const S_NOP = [0x00, 0x00, 0x80, 0xbf];
export const CODE_OBJECT_VERSION = 5;

export abstract class CodeObjectBackend implements McBackend {
  readonly pointerBytes = 8;
  readonly minFunctionAlignment = 4;
  readonly preferredFunctionAlignment = 4;
  readonly elf: { -readonly [Key in keyof ElfTarget]: ElfTarget[Key] };
  readonly frames: FrameConventions = { codeAlignment: 4, dataAlignment: 4, returnAddressRegister: 16, initialState: [] };
  abstract readonly dialect: AsmDialect;
  readonly branchForms: readonly BranchForm[] = [];
  readonly packer: Packer;

  constructor(readonly gpu: Gpu) {
    this.packer = new Packer(gpu);
    this.elf = {
      machine: EM_AMDGPU,
      flags: elfFlags(gpu),
      osAbi: OSABI_HSA,
      abiVersion: CODE_OBJECT_VERSION - 2,
      explicitAddends: true,
      unwindSectionType: SHT_PROGBITS,
      relocationType,
    };
  }

  /** The result is valid until the next call. */
  protected abstract lower(inst: McInst): GpuInst;

  encode(inst: McInst, out: ByteWriter, fixups: FixupSink): void {
    const lowered = this.lower(inst);
    const start = out.length;
    const count = this.packer.pack(lowered);
    for (let word = 0; word < count; word++) out.u32(this.packer.words[word]);
    const index = referenceIn(inst);
    if (index < 0) return;
    if (usesLiteral(lowered)) fixups.fixup(out.length - 4, this.literalFixup(inst, index), inst, index, 0);
    else fixups.fixup(start, BRANCH_FIXUP, inst, index, 0);
  }

  protected literalFixup(inst: McInst, index: number): FixupKind {
    return literalFixup(inst.variants[index]);
  }

  finishBranch(): void {
    throw new Error('AMDGPU branches have one form');
  }

  isDistance(kind: FixupKind, variant: Variant): boolean {
    return kind === BRANCH_FIXUP && variant === AmdgpuVariant.Plain;
  }

  applyFixup(_kind: FixupKind, bytes: Uint8Array, at: number, value: number): boolean {
    const words = value / 4 - 1;
    bytes[at] = words;
    bytes[at + 1] = words >> 8;
    return words === (words << 16) >> 16;
  }

  writeNops(bytes: Uint8Array, at: number, count: number): void {
    const odd = count % 4;
    for (let index = 0; index < count; index++) bytes[at + index] = index < odd ? 0 : S_NOP[(index - odd) % 4];
  }

  createPrinter(): InstructionPrinter {
    const printer = new Printer(this.gpu);
    return {
      print: (inst: McInst, names: Names): string => {
        const lowered = this.lower(inst);
        const index = referenceIn(inst);
        if (index >= 0)
          lowered.symbolic = withAddend(referenceName(inst, index, names) + VARIANT_SUFFIXES[inst.variants[index]], inst.extras[index]);
        return printer.print(lowered);
      },
    };
  }
}

/** The operand that is a symbol or a label, or -1. There is at most one. */
function referenceIn(inst: McInst): number {
  for (let index = 0; index < inst.count; index++) if (inst.kinds[index] >= McOperandKind.Symbol) return index;
  return -1;
}
