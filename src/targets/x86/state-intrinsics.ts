/** Intrinsics that read or set the processor's state. */

import type { Builder } from '../../mir/builder.ts';
import { FrameKind } from '../../mir/frame.ts';
import { type Memory, MemoryFlag, memory, Ordering } from '../../mir/memory.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Reg, smallImm } from '../../mir/operands.ts';
import { sizeInBytes, Type } from '../../mir/types.ts';
import type { Condition } from './conditions.ts';
import { X86 } from './generated/instructions.ts';
import { X86Reg } from './generated/registers.ts';
import { addAddress } from './moves.ts';
import { physical, Segment } from './registers.ts';

/** C's `FLT_ROUNDS` for each of the hardware's four modes, two bits each. */
const ROUNDING_CODES = 0b00_10_11_01;
/** The other way. */
const ROUNDING_MODES = 0b01_10_00_11;
const SSE_ROUNDING_BIT = 13;
const X87_ROUNDING_BIT = 10;

/** Undefined for any other intrinsic. */
export function stateIntrinsic(builder: Builder, name: string, args: readonly Reg[], pointerType: Type): Reg[] | undefined {
  switch (name) {
    case 'clear_cache':
      // The instruction cache is coherent.
      return [];
    case 'thread.pointer': {
      const bytes = sizeInBytes(pointerType);
      const access = memory(bytes, bytes, MemoryFlag.None, Ordering.NotAtomic, pointerType === Type.S64 ? Segment.FS : Segment.GS);
      return [builder.load(pointerType, builder.constant(pointerType, 0), access)];
    }
    case 'readsteadycounter':
      // The answer where there is no such counter.
      return [builder.constant(Type.S64, 0)];
    case 'readcyclecounter':
    case 'x86.rdtsc':
      builder.start(X86.RDTSC, 0);
      return readResults(builder, [X86Reg.EAX, X86Reg.EDX]);
    case 'x86.rdtscp':
      builder.start(X86.RDTSCP, 0);
      return readResults(builder, [X86Reg.EAX, X86Reg.EDX, X86Reg.ECX]);
    case 'x86.xgetbv':
      if (args.length !== 1) return undefined;
      builder.copy(physical(X86Reg.ECX), args[0]);
      builder.start(X86.XGETBV, 0);
      return readResults(builder, [X86Reg.EAX, X86Reg.EDX]);
    case 'eh.sjlj.setjmp':
    case 'eh.sjlj.longjmp':
      if (pointerType !== Type.S64) return undefined;
      builder.copy(physical(X86Reg.RDI), args[0]);
      builder.start(name === 'eh.sjlj.setjmp' ? X86.SET_JUMP : X86.LONG_JUMP, 0);
      if (name === 'eh.sjlj.longjmp') return [];
      builder.fn.frame.callsReturnsTwice = builder.fn.frame.needsFramePointer = true;
      return [builder.cast(Op.COPY, Type.S32, physical(X86Reg.EAX))];
    case 'get.rounding':
    case 'flt.rounds': {
      const control = new ControlWord(builder, pointerType, Type.S32).read(X86.STMXCSR);
      return [lookUp(builder, ROUNDING_CODES, builder.binaryConstant(Op.G_LSHR, control, SSE_ROUNDING_BIT))];
    }
    case 'set.rounding': {
      const mode = lookUp(builder, ROUNDING_MODES, args[0]);
      new ControlWord(builder, pointerType, Type.S32).setRounding(X86.STMXCSR, X86.LDMXCSR, SSE_ROUNDING_BIT, mode);
      new ControlWord(builder, pointerType, Type.S16).setRounding(X86.FNSTCW16m, X86.FLDCW16m, X87_ROUNDING_BIT, mode);
      return [];
    }
    default:
      return undefined;
  }
}

/** Whether the flags that the last instruction set meet the condition, as an `i32`. */
export function flagAsNumber(builder: Builder, condition: Condition): Reg {
  const holds = builder.define(X86.SETCCr, Type.S8);
  builder.add(smallImm(condition));
  return builder.cast(Op.G_ZEXT, Type.S32, holds);
}

/** The first two registers are the halves of one result. */
function readResults(builder: Builder, registers: readonly X86Reg[]): Reg[] {
  const values = registers.map((reg) => builder.cast(Op.COPY, Type.S32, physical(reg)));
  const [low, high] = values.splice(0, 2).map((half) => builder.cast(Op.G_ZEXT, Type.S64, half));
  return [builder.binary(Op.G_OR, builder.binaryConstant(Op.G_SHL, high, 32), low), ...values];
}

/** The entry of a table of two-bit numbers that the low two bits of `index` choose. */
function lookUp(builder: Builder, table: number, index: Reg): Reg {
  const shift = builder.binaryConstant(Op.G_AND, builder.binaryConstant(Op.G_SHL, index, 1), 6);
  return builder.binaryConstant(Op.G_AND, builder.binary(Op.G_LSHR, builder.constant(Type.S32, table), shift), 3);
}

/** A control register, which is read and written only through memory. */
class ControlWord {
  private readonly slot: Reg;
  private readonly access: Memory;

  constructor(
    private readonly builder: Builder,
    pointerType: Type,
    private readonly type: Type,
  ) {
    this.slot = builder.frameIndex(pointerType, builder.fn.frame.add(FrameKind.Local, 4, 4));
    this.access = memory(sizeInBytes(type), 4, MemoryFlag.Volatile);
  }

  read(save: X86): Reg {
    this.transfer(save);
    return this.builder.load(this.type, this.slot, this.access);
  }

  setRounding(save: X86, restore: X86, bit: number, mode: Reg): void {
    const { builder } = this;
    const others = builder.binaryConstant(Op.G_AND, this.read(save), ~(3 << bit));
    const field = builder.resize(Op.G_ZEXT, this.type, builder.binaryConstant(Op.G_SHL, mode, bit));
    builder.store(builder.binary(Op.G_OR, others, field), this.slot, this.access);
    this.transfer(restore);
  }

  private transfer(opcode: X86): void {
    addAddress(this.builder.fn, this.builder.start(opcode, 0).last, this.slot, 0);
  }
}
