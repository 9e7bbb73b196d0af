/** The stack operations, in generic instructions, for targets whose stack grows down and whose frames form a chain. */
import { MemoryFlag, memory } from '../../mir/memory.ts';
import { Op } from '../../mir/opcodes.ts';
import type { Inst, Reg } from '../../mir/operands.ts';
import { sizeInBytes } from '../../mir/types.ts';
import { alignTo } from '../../support/math.ts';
import type { Context } from '../context.ts';
import { callAlignment } from '../frame/plan.ts';

/**
 * Defines the result of a `G_DYN_STACKALLOC`, and returns where the stack pointer must go. The area for the arguments of calls
 * moves down with the stack pointer, and the new object lies just above it.
 */
export function allocateOnStack({ fn, builder, subtarget }: Context, inst: Inst, stackPointer: Reg): Reg {
  const { pointerType, calls } = subtarget;
  const { outgoingBytes } = fn.frame;
  const alignment = callAlignment(fn.frame, calls.stackAlignment);
  const result = fn.reg(inst, 0);
  const top = builder.offset(builder.cast(Op.COPY, pointerType, stackPointer), outgoingBytes);
  const start = builder.binary(Op.G_SUB, top, fn.reg(inst, 1));
  const mask = builder.constant(pointerType, -Math.max(alignment, fn.pool.immValue(fn.operand(inst, 2))));
  builder.start(Op.G_AND, 1).add(result).add(start).add(mask);
  return builder.offset(result, -alignTo(outgoingBytes, alignment));
}

/** Selects `G_FRAME_ADDRESS` or `G_RETURN_ADDRESS`. Each frame pointer points at the caller's, with the return address above it. */
export function walkFrames({ fn, builder, subtarget }: Context, inst: Inst, framePointer: Reg): void {
  const { pointerType } = subtarget;
  const bytes = sizeInBytes(pointerType);
  const loadFrom = (address: Reg): Reg => builder.load(pointerType, address, memory(bytes, bytes));
  fn.frame.needsFramePointer = true;
  let frame = builder.cast(Op.COPY, pointerType, framePointer);
  for (let level = fn.pool.immValue(fn.operand(inst, 1)); level > 0; level--) frame = loadFrom(frame);
  builder.copy(fn.reg(inst, 0), fn.opcode(inst) === Op.G_FRAME_ADDRESS ? frame : loadFrom(builder.offset(frame, bytes)));
}

/** Selects `G_STACK_GUARD`. */
function loadGlobalGuard({ fn, builder, subtarget: { pointerType } }: Context, inst: Inst): void {
  const bytes = sizeInBytes(pointerType);
  const address = builder.globalValue(pointerType, fn.symbols.external('__stack_chk_guard').id);
  builder.copy(fn.reg(inst, 0), builder.load(pointerType, address, memory(bytes, bytes, MemoryFlag.Volatile)));
}

/** Takes what only reads or sets the two pointers, on a system whose C library keeps the canary in a variable. */
export function selectStackOperation(context: Context, inst: Inst, stackPointer: Reg, framePointer: Reg): boolean {
  const { fn, builder } = context;
  const opcode = fn.opcode(inst);
  if (opcode === Op.G_STACKSAVE) builder.copy(fn.reg(inst, 0), stackPointer);
  else if (opcode === Op.G_STACKRESTORE) builder.copy(stackPointer, fn.reg(inst, 0));
  else if (opcode === Op.G_FRAME_ADDRESS || opcode === Op.G_RETURN_ADDRESS) walkFrames(context, inst, framePointer);
  else if (opcode === Op.G_STACK_GUARD) loadGlobalGuard(context, inst);
  else return false;
  return true;
}
