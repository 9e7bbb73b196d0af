/** 32-bit Arm as the writers of objects and assembly see it. */

import type { AsmDialect, BranchForm, ElfTarget, FixupKind, FixupSink, InstructionPrinter, McBackend } from '../../../mc/backend.ts';
import { TableEncoder } from '../../../mc/encoder.ts';
import type { McInst } from '../../../mc/inst.ts';
import { SectionType } from '../../../object/elf/constants.ts';
import { Cfi, type FrameConventions } from '../../../object/frames.ts';
import { ByteWriter } from '../../../support/byte-writer.ts';
import { CompileError } from '../../../support/diagnostics.ts';
import { ENCODER_METHODS, ENCODING_TABLES } from '../generated/encodings.ts';
import { Arm } from '../generated/instructions.ts';
import { REGISTER_TABLES } from '../generated/registers.ts';
import { EHABI } from './ehabi.ts';
import { OPERAND_ENCODERS, PC_AHEAD } from './operands.ts';
import { createArmPrinter } from './printer.ts';
import { ArmFixup, armRelocationType, fillField } from './relocations.ts';

const EM_ARM = 40;
const EABI_VERSION_5 = 0x5000000;
const SHT_ARM_ATTRIBUTES = 0x70000003;
const NOP = [0x00, 0xf0, 0x20, 0xe3];
const BRANCH_REACH = 2 ** 25;

/** Pairs of a tag and a value. They describe what every function needs, whichever extensions some of them use. */
export function buildAttributes(isHardFloat: boolean): (readonly [number, number])[] {
  return [
    [6, 10], // ARMv7,
    [7, 65], // profile A,
    [8, 1], // with A32
    [9, 2], // and T32,
    [10, 4], // and VFPv3-D16.
    [20, 1], // Subnormal numbers
    [23, 3], // and the rest of IEEE 754 work.
    [24, 1], // The stack must be aligned to eight bytes,
    [25, 1], // and is kept so.
    [28, Number(isHardFloat)], // Floats travel in VFP registers, or not.
    [34, 1], // Accesses may be unaligned.
  ];
}

/** One vendor's part, which holds one list for the whole file. Each starts with its length. */
export function attributeSection(attributes: ArrayLike<number>): NonNullable<ElfTarget['attributes']> {
  const out = new ByteWriter(64);
  out.latin1('A');
  out.u32(15 + attributes.length);
  out.latin1('aeabi\0\x01');
  out.u32(5 + attributes.length);
  out.bytes(Uint8Array.from(attributes));
  return { name: '.ARM.attributes', type: SHT_ARM_ATTRIBUTES, bytes: out.view() };
}

export class ArmBackend implements McBackend {
  readonly pointerBytes = 4;
  readonly minFunctionAlignment = 4;
  readonly preferredFunctionAlignment = 4;
  readonly elf: ElfTarget;
  readonly dialect: AsmDialect;
  readonly frames: FrameConventions = {
    codeAlignment: 1,
    dataAlignment: -4,
    returnAddressRegister: 14,
    initialState: [{ operation: Cfi.DefCfa, register: 13, offset: 0 }],
  };
  readonly ownUnwinding = EHABI;
  /** There is no longer form. */
  readonly branchForms: readonly BranchForm[] = [
    { size: 4, growth: 4, minDistance: PC_AHEAD - BRANCH_REACH, maxDistance: PC_AHEAD + BRANCH_REACH - 4 },
  ];

  private readonly encoder = new TableEncoder(
    ENCODING_TABLES,
    REGISTER_TABLES.encodings,
    ENCODER_METHODS.map((method) => OPERAND_ENCODERS[method]),
  );

  /** Assembly gives its own attributes, and none here. */
  constructor(attributes: readonly (readonly [number, number])[]) {
    this.elf = {
      machine: EM_ARM,
      flags: EABI_VERSION_5,
      osAbi: 0,
      abiVersion: 0,
      explicitAddends: false,
      unwindSectionType: SectionType.ProgramBits,
      relocationType: armRelocationType,
      attributes: attributes.length > 0 ? attributeSection(attributes.flat()) : undefined,
      mappingSymbols: { code: '$a', data: '$d' },
    };
    // The assembler must accept every extension that a function may use.
    const mode = ['.syntax\tunified', '.arch\tarmv7-a', '.arch_extension\tidiv', '.fpu\tvfpv4', '.arm'];
    this.dialect = { typePrefix: '%', preamble: [...mode, ...attributes.map(([tag, value]) => `.eabi_attribute\t${tag}, ${value}`)] };
  }

  encode(inst: McInst, out: ByteWriter, fixups: FixupSink): void {
    if (inst.opcode === Arm.WORD) fixups.dataInCode(4);
    this.encoder.encode(inst, out, fixups);
  }

  finishBranch(_form: number, long: boolean, bytes: Uint8Array, at: number, distance: number): void {
    if (long) throw new CompileError('a branch within a function cannot span more than 32 MiB');
    fillField(ArmFixup.Jump, bytes, at, distance - PC_AHEAD);
  }

  isDistance(kind: FixupKind): boolean {
    return (kind as number) === ArmFixup.Jump || (kind as number) === ArmFixup.Call || (kind as number) >= ArmFixup.Near;
  }

  applyFixup(kind: FixupKind, bytes: Uint8Array, at: number, value: number): boolean {
    return fillField(kind as number, bytes, at, value);
  }

  writeNops(bytes: Uint8Array, at: number, count: number): void {
    const odd = count % 4;
    for (let i = 0; i < count; i++) bytes[at + i] = i < odd ? 0 : NOP[(i - odd) % 4];
  }

  createPrinter(): InstructionPrinter {
    return createArmPrinter();
  }
}
