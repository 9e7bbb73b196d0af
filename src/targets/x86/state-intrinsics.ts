/** Intrinsics that read the processor's state. */
import type { Builder } from '../../mir/builder.ts';
import { FrameKind } from '../../mir/frame.ts';
import { MemoryFlag, memory, Ordering } from '../../mir/memory.ts';
import { Op } from '../../mir/opcodes.ts';
import { NO_REG, type Reg, smallImm } from '../../mir/operands.ts';
import { sizeInBytes, Type } from '../../mir/types.ts';
import { X86 } from './generated/instructions.ts';
import { X86Reg } from './generated/registers.ts';
import { physical, Segment } from './select/addresses.ts';

/** C's `FLT_ROUNDS` for each of the hardware's four modes, two bits each. */
const ROUNDING_CODES = 0b00_10_11_01;

/** Undefined for any other intrinsic. */
export function stateIntrinsic(builder: Builder, name: string, pointerType: Type): Reg[] | undefined {
  switch (name) {
    case 'clear_cache':
      // The instruction cache is coherent.
      return [];
    case 'thread.pointer': {
      const bytes = sizeInBytes(pointerType);
      const access = memory(bytes, bytes, MemoryFlag.None, Ordering.NotAtomic, pointerType === Type.S64 ? Segment.FS : Segment.GS);
      return [builder.load(pointerType, builder.constant(pointerType, 0), access)];
    }
    case 'readcyclecounter':
    case 'x86.rdtsc': {
      builder.start(X86.RDTSC, 0);
      const halves = [X86Reg.EAX, X86Reg.EDX].map((reg) => builder.cast(Op.COPY, Type.S32, physical(reg)));
      const [low, high] = halves.map((half) => builder.cast(Op.G_ZEXT, Type.S64, half));
      return [builder.binary(Op.G_OR, builder.binaryConstant(Op.G_SHL, high, 32), low)];
    }
    case 'get.rounding':
    case 'flt.rounds': {
      const slot = builder.frameIndex(pointerType, builder.fn.frame.add(FrameKind.Local, 4, 4));
      builder.start(X86.STMXCSR, 0).add(slot).add(smallImm(1)).add(NO_REG).add(smallImm(0)).add(NO_REG);
      const control = builder.load(Type.S32, slot, memory(4, 4, MemoryFlag.Volatile));
      const shift = builder.binaryConstant(Op.G_AND, builder.binaryConstant(Op.G_LSHR, control, 12), 6);
      return [builder.binaryConstant(Op.G_AND, builder.binary(Op.G_LSHR, builder.constant(Type.S32, ROUNDING_CODES), shift), 3)];
    }
    default:
      return undefined;
  }
}
