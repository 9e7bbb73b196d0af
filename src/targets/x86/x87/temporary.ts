/** Values enter and leave the x87 stack through a slot in the frame. */

import type { Reg } from '../../../mc/registers.ts';
import type { Builder } from '../../../mir/builder.ts';
import { FrameKind } from '../../../mir/frame.ts';
import { type Memory, memory, memoryPart } from '../../../mir/memory.ts';
import { type FrameObject, frameOperand, smallImm } from '../../../mir/operands.ts';
import { sizeInBytes, Type } from '../../../mir/types.ts';
import { X86 } from '../generated/instructions.ts';
import { addAddress } from '../moves.ts';

export const SLOT_BYTES = 16;
/** The significand's bytes. Two of sign and exponent follow. */
export const LOW_BYTES = 8;
/** In the control word: round towards zero. */
const TRUNCATE = 0xc00;

interface Transfer {
  /** Between a register and the temporary. */
  readonly save: X86;
  readonly restore: X86;
  /** Between memory and the x87 stack. */
  readonly push: X86;
  readonly pop: X86;
}

export function transferOf(type: Type): Transfer {
  switch (type) {
    case Type.F32:
      return { save: X86.MOVSSmr, restore: X86.MOVSSrm, push: X86.LD_F32m, pop: X86.ST_FP32m };
    case Type.F64:
      return { save: X86.MOVSDmr, restore: X86.MOVSDrm, push: X86.LD_F64m, pop: X86.ST_FP64m };
    case Type.S32:
      return { save: X86.MOV32mr, restore: X86.MOV32rm, push: X86.ILD_F32m, pop: X86.IST_FP32m };
    case Type.S64:
      return { save: X86.MOV64mr, restore: X86.MOV64rm, push: X86.ILD_F64m, pop: X86.IST_FP64m };
    default:
      return { save: X86.MOVUPSmr, restore: X86.MOVQI2PQIrm, push: X86.LD_F80m, pop: X86.ST_FP80m };
  }
}

/** Only the methods that take a pointer type build generic instructions. */
export class StackTemporary {
  private readonly object: FrameObject;

  constructor(private readonly builder: Builder) {
    this.object = builder.fn.frame.add(FrameKind.Local, SLOT_BYTES, LOW_BYTES);
  }

  /** Builds an instruction without results, as far as its address. */
  access(opcode: X86, bytes: number, offset = 0): Builder {
    this.builder.start(opcode, 0);
    return this.addTo(offset, bytes);
  }

  /** Gives the instruction last started the address of some of the bytes. */
  addTo(offset: number, bytes: number): Builder {
    const { builder } = this;
    addAddress(builder.fn, builder.last, frameOperand(this.object), offset);
    builder.fn.setMemory(builder.last, temporaryPart(offset, bytes));
    return builder;
  }

  push(value: Reg, pointerType: Type): void {
    const { builder } = this;
    const type = builder.fn.type(value);
    builder.store(value, builder.frameIndex(pointerType, this.object), temporaryPart(0, sizeInBytes(type)));
    this.access(transferOf(type).push, sizeInBytes(type));
  }

  pop(type: Type, pointerType: Type): Reg {
    this.access(transferOf(type).pop, sizeInBytes(type));
    return this.load(type, pointerType);
  }

  load(type: Type, pointerType: Type): Reg {
    return this.builder.load(type, this.builder.frameIndex(pointerType, this.object), temporaryPart(0, sizeInBytes(type)));
  }

  /** Before SSE3, truncating takes a change of the rounding mode. The old and new control words go above the integer. */
  popTruncated(type: Type, hasSse3: boolean): void {
    if (hasSse3) {
      this.access(type === Type.S64 ? X86.ISTT_FP64m : X86.ISTT_FP32m, sizeInBytes(type));
      return;
    }
    this.access(X86.FNSTCW16m, 2, LOW_BYTES);
    const old = this.builder.define(X86.MOVZX32rm16, Type.S32);
    const truncating = this.addTo(LOW_BYTES, 2).binary(X86.OR32ri, old, smallImm(TRUNCATE));
    this.access(X86.MOV16mr, 2, LOW_BYTES + 2).add(truncating);
    this.access(X86.FLDCW16m, 2, LOW_BYTES + 2);
    this.access(transferOf(type).pop, sizeInBytes(type));
    this.access(X86.FLDCW16m, 2, LOW_BYTES);
  }
}

function temporaryPart(offset: number, bytes: number): Memory {
  return memoryPart(memory(SLOT_BYTES, LOW_BYTES), offset, bytes);
}
