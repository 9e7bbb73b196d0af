/** AArch64 as the writers of objects and assembly see it. */
import type { AsmDialect, BranchForm, FixupKind, FixupSink, InstructionPrinter, MachOTarget, McBackend } from '../../../mc/backend.ts';
import { type OperandEncoder, TableEncoder } from '../../../mc/encoder.ts';
import { type McInst, McOperandKind, type Variant } from '../../../mc/inst.ts';
import { Cfi, type FrameConventions } from '../../../object/frames.ts';
import type { ByteWriter } from '../../../support/byte-writer.ts';
import { ENCODER_METHODS, ENCODING_TABLES, type EncoderMethod } from '../generated/encodings.ts';
import { A64Reg, REGISTER_TABLES } from '../generated/registers.ts';
import { isArithmeticImmediate, SHIFTED_ZERO } from './operands.ts';
import { createPrinter } from './printer.ts';
import { A64Fixup, A64Variant, a64Elf, fillField } from './relocations.ts';

const NOP = [0x1f, 0x20, 0x03, 0xd5];
const SHIFTED_BY_12 = 1 << 12;

export function reference(kind: number): OperandEncoder {
  return (inst, index, at, fixups) => {
    fixups.fixup(at, kind, inst, index, 0);
    return 0;
  };
}

const arithmeticImmediate: OperandEncoder = (inst, index, at, fixups) => {
  const value = inst.values[index];
  if (inst.kinds[index] !== McOperandKind.Imm) {
    fixups.fixup(at, A64Fixup.Add12 as number, inst, index, 0);
    return inst.variants[index] === A64Variant.ThreadOffsetHigh ? SHIFTED_BY_12 : 0;
  }
  if (!isArithmeticImmediate(value) && value !== SHIFTED_ZERO) throw new Error(`${value} is no arithmetic immediate`);
  return value < 1 << 12 ? value : SHIFTED_BY_12 | (value >> 12);
};

export function operandEncoders(): Record<EncoderMethod, OperandEncoder> {
  return {
    arithmeticImmediate,
    inverseCondition: ({ values }, index) => values[index] ^ 1,
    negated: ({ values }, index) => -values[index],
    lessOne: ({ values }, index) => values[index] - 1,
    fieldEnd: ({ values }, index) => values[index - 1] + values[index] - 1,
    leftShift: ({ values }, index) => ((-values[index] & 63) << 6) | (~values[index] & 63),
    branch14: reference(A64Fixup.Branch14),
    branch19: reference(A64Fixup.Branch19),
    branch26: reference(A64Fixup.Branch26),
    call26: reference(A64Fixup.Call26),
    address21: reference(A64Fixup.Address21),
    page21: reference(A64Fixup.Page21),
    descriptorCall: reference(A64Fixup.DescriptorCall),
    offset0: reference(A64Fixup.Offset12),
    offset1: reference(A64Fixup.Offset12 + 1),
    offset2: reference(A64Fixup.Offset12 + 2),
    offset3: reference(A64Fixup.Offset12 + 3),
    offset4: reference(A64Fixup.Offset12 + 4),
  };
}

export class A64Backend implements McBackend {
  readonly pointerBytes = 8;
  readonly minFunctionAlignment = 4;
  readonly preferredFunctionAlignment = 4;
  readonly elf = a64Elf();
  readonly dialect: AsmDialect = { typePrefix: '@', preamble: ['\t.arch\tarmv8.2-a+crypto+rcpc+dotprod'] };
  /** Assemblers lengthen no branch, so the compiler does that before it emits. */
  readonly branchForms: readonly BranchForm[] = [];
  readonly frames: FrameConventions = {
    codeAlignment: 4,
    dataAlignment: -8,
    returnAddressRegister: REGISTER_TABLES.dwarfNumbers[0][A64Reg.X30],
    initialState: [{ operation: Cfi.DefCfa, register: REGISTER_TABLES.dwarfNumbers[0][A64Reg.SP], offset: 0 }],
  };
  private readonly encoder: TableEncoder;

  constructor(readonly machO?: MachOTarget) {
    const encoders = operandEncoders();
    const methods = ENCODER_METHODS.map((method) => encoders[method]);
    this.encoder = new TableEncoder(ENCODING_TABLES, REGISTER_TABLES.encodings, methods);
  }

  encode(inst: McInst, out: ByteWriter, fixups: FixupSink): void {
    this.encoder.encode(inst, out, fixups);
  }

  finishBranch(form: number): void {
    throw new Error(`there is no form of branch ${form}`);
  }

  isDistance(kind: FixupKind, variant: Variant): boolean {
    return (kind as number) >= A64Fixup.Branch14 && (kind as number) <= A64Fixup.Address21 && variant === A64Variant.Plain;
  }

  applyFixup(kind: FixupKind, bytes: Uint8Array, at: number, value: number): boolean {
    return fillField(kind as number, bytes, at, value);
  }

  writeNops(bytes: Uint8Array, at: number, count: number): void {
    bytes.fill(0, at, at + (count & 3));
    for (let done = count & 3; done < count; done += 4) bytes.set(NOP, at + done);
  }

  createPrinter(): InstructionPrinter {
    return createPrinter(this.machO !== undefined);
  }
}
