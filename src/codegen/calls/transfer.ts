/** What callers and callees both do: move parts through registers, stack slots and memory. */

import type { Builder } from '../../mir/builder.ts';
import { FrameKind } from '../../mir/frame.ts';
import { type Memory, MemoryFlag, memory, memoryPart } from '../../mir/memory.ts';
import { InstFlag, Op } from '../../mir/opcodes.ts';
import { NO_REG, type Reg } from '../../mir/operands.ts';
import { sizeInBytes, type Type } from '../../mir/types.ts';
import { IntList } from '../../support/arrays.ts';
import { lowestBit } from '../../support/math.ts';
import type { Context } from '../context.ts';
import { stackAddressType } from '../target.ts';
import type { Assignment } from './assignment.ts';
import type { AbiValue, Signature } from './signature.ts';

/** Values on their way to physical registers. They wait here so that nothing comes between their copies. */
export class RegisterCopies {
  private readonly registers = new IntList<Reg>();
  private readonly values = new IntList<Reg>();

  add(reg: Reg, value: Reg): void {
    this.registers.push(reg);
    this.values.push(value);
  }

  has(reg: Reg): boolean {
    return this.registers.view().includes(reg);
  }

  emit(builder: Builder): void {
    for (let i = 0; i < this.registers.length; i++) builder.copy(this.registers.get(i), this.values.get(i));
  }

  /** Adds the registers to the instruction that reads them, and empties the list. */
  finish(builder: Builder): void {
    for (let i = 0; i < this.registers.length; i++) builder.add(this.registers.get(i));
    this.registers.clear();
    this.values.clear();
  }
}

/** Fills `carried` with an entry for each part: a copy of its register, or `NO_REG` if it is on the stack. */
export function copyFromRegisters(builder: Builder, { passings, mustBeRead }: Assignment, carried: IntList<Reg>): void {
  carried.clear();
  for (let i = 0; i < passings.length; i++) {
    const { parts } = passings[i];
    for (let j = 0; j < parts.length; j++) {
      carried.push(parts[j].reg === NO_REG ? NO_REG : builder.cast(Op.COPY, parts[j].type, parts[j].reg));
      if (mustBeRead) builder.fn.setMemory(builder.last, memory(0, 1, MemoryFlag.Volatile));
    }
  }
}

export function slotAlignment({ subtarget }: Context, offset: number): number {
  return 1 << lowestBit(subtarget.calls.stackAlignment | offset);
}

/** The address of `bytes` bytes of stack arguments. */
export function stackSlot(context: Context, kind: FrameKind, offset: number, bytes: number): Reg {
  const object = context.fn.frame.add(kind, bytes, slotAlignment(context, offset), offset);
  return context.builder.frameIndex(stackAddressType(context.subtarget), object);
}

/** The address of new memory in the function's frame. */
export function temporary({ builder, fn, subtarget }: Context, bytes: number, alignment: number): Reg {
  return builder.frameIndex(stackAddressType(subtarget), fn.frame.add(FrameKind.Local, bytes, alignment));
}

export function copyBytes(builder: Builder, to: Reg, from: Reg, bytes: number, alignment: number, flags = InstFlag.None): void {
  const size = builder.constant(builder.fn.type(to), bytes);
  builder.start(Op.G_MEMCPY, 0).add(to).add(from).add(size);
  builder.fn.setMemory(builder.last, memory(0, alignment));
  builder.fn.setFlags(builder.last, flags);
}

export function wholeAccess(type: Type, alignment: number): Memory {
  return memory(sizeInBytes(type), alignment);
}

/** The access to one result among results that are in memory. */
export function resultAccess(signature: Signature, result: AbiValue): Memory {
  return memoryPart(memory(0, signature.resultAlignment), result.offset, sizeInBytes(result.type));
}

/** These two reach a naturally aligned field, as of a `va_list`. */
export function loadField(builder: Builder, base: Reg, offset: number, type: Type): Reg {
  return builder.load(type, builder.offset(base, offset), memory(sizeInBytes(type), sizeInBytes(type)));
}

export function storeField(builder: Builder, base: Reg, offset: number, value: Reg): void {
  const bytes = sizeInBytes(builder.fn.type(value));
  builder.store(value, builder.offset(base, offset), memory(bytes, bytes));
}
