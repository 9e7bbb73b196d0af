/**
 * The caller's side of a call. It works in three steps: compute every part, store those that go on the stack, and copy
 * the others to their registers. So the helper calls that legalizing a conversion may add disturb neither.
 */

import { FrameKind } from '../../mir/frame.ts';
import { memory, memoryAlignment, memoryPart } from '../../mir/memory.ts';
import { InstFlag, Op } from '../../mir/opcodes.ts';
import { NO_REG, type Operand, OperandKind, packOperand, type Reg, smallImm } from '../../mir/operands.ts';
import { intType, sizeInBytes } from '../../mir/types.ts';
import { IntList } from '../../support/arrays.ts';
import type { Context } from '../context.ts';
import { stackAddressType } from '../target.ts';
import { Mode, type Part, type Passing, type TypedRegister } from './assignment.ts';
import { fromParts, toParts } from './parts.ts';
import type { CallPlan } from './plan.ts';
import { naturalAlignment } from './signature.ts';
import {
  copyBytes,
  copyFromRegisters,
  RegisterCopies,
  resultAccess,
  slotAlignment,
  stackSlot,
  temporary,
  wholeAccess,
} from './transfer.ts';

export class Caller {
  /** The leaves of the arguments, to be filled before a call. */
  readonly arguments = new IntList<Reg>();
  /** The leaves of the result, after `receiveResults`. */
  readonly results = new IntList<Reg>();
  private readonly carried = new IntList<Reg>();
  private readonly copies = new RegisterCopies();
  private resultAddress = NO_REG;

  constructor(private readonly context: Context) {}

  /** Ends with the `G_CALL`. `receiveResults` comes next, in this block or at the start of the one that follows. */
  call(plan: CallPlan, callee: Operand, flags: InstFlag): void {
    const { fn } = this.context;
    if (plan.resultsInMemory) this.resultAddress = temporary(this.context, plan.signature.resultBytes, plan.signature.resultAlignment);
    this.placeArguments(plan, FrameKind.Outgoing, 0);
    if (plan.arguments.stackBytes > fn.frame.outgoingBytes) fn.frame.outgoingBytes = plan.arguments.stackBytes;
    this.transfer(Op.G_CALL, plan, callee, plan.arguments.poppedBytes);
    fn.setFlags(this.context.builder.last, flags);
  }

  /**
   * Ends the block with a `G_TAIL_CALL`. The stack arguments go `shift` bytes above where the function's own arrived.
   * `resultAddress` is the function's own, for results that travel in memory.
   */
  tailCall(plan: CallPlan, callee: Operand, shift: number, resultAddress: Reg): void {
    const { context } = this;
    const { builder, subtarget } = context;
    const bytes = shift === 0 ? 0 : subtarget.calls.returnAddressBytes;
    const access = memory(bytes, bytes || 1);
    const returnAddress = bytes
      ? builder.load(subtarget.pointerType, stackSlot(context, FrameKind.Incoming, -bytes, bytes), access)
      : NO_REG;
    this.resultAddress = resultAddress;
    this.placeArguments(plan, FrameKind.Incoming, shift);
    if (bytes) builder.store(returnAddress, stackSlot(context, FrameKind.Incoming, shift - bytes, bytes), access);
    context.fn.frame.tailCallBytes = Math.max(context.fn.frame.tailCallBytes, -shift);
    this.transfer(Op.G_TAIL_CALL, plan, callee, shift);
  }

  /** Makes the next call also pass `value` in a register that its signature does not mention. */
  forward({ reg }: TypedRegister, value: Reg): void {
    this.copies.add(reg, value);
  }

  receiveResults(plan: CallPlan): void {
    const { builder } = this.context;
    const { passings } = plan.results;
    this.results.clear();
    if (plan.resultsInMemory) {
      for (const result of plan.signature.results) {
        this.results.push(
          builder.load(result.type, builder.offset(this.resultAddress, result.offset), resultAccess(plan.signature, result)),
        );
      }
    }
    copyFromRegisters(builder, plan.results, this.carried);
    for (let i = 0, start = 0; i < passings.length; start += passings[i++].parts.length) {
      this.results.push(fromParts(builder, passings[i], this.carried, start));
    }
  }

  private transfer(opcode: Op, plan: CallPlan, callee: Operand, bytes: number): void {
    const { builder } = this.context;
    this.copies.emit(builder);
    builder.start(opcode, 0).add(callee).add(packOperand(OperandKind.Clobbers, plan.clobbers)).add(smallImm(bytes));
    this.copies.finish(builder);
    this.arguments.clear();
  }

  private placeArguments(plan: CallPlan, area: FrameKind, shift: number): void {
    const { passings } = plan.arguments;
    if (plan.isSimple) for (let i = 0; i < passings.length; i++) this.copies.add(passings[i].parts[0].reg, this.arguments.get(i));
    else this.placeParts(plan, area, shift);
  }

  private placeParts(plan: CallPlan, area: FrameKind, shift: number): void {
    const { builder } = this.context;
    const { passings, presets } = plan.arguments;
    const hidden = plan.resultsInMemory ? 1 : 0;
    this.carried.clear();
    for (let i = 0; i < passings.length; i++)
      this.computeParts(passings[i], i < hidden ? this.resultAddress : this.arguments.get(i - hidden), area);
    let next = 0;
    for (const passing of passings) {
      for (const part of passing.parts) {
        const value = this.carried.get(next++);
        if (part.reg !== NO_REG) this.copies.add(part.reg, value);
        else this.storePart(passing, part, value, area, part.offset + shift);
      }
    }
    for (const { reg, type, value } of presets) if (!this.copies.has(reg)) this.copies.add(reg, builder.constant(type, value));
  }

  private computeParts(passing: Passing, value: Reg, area: FrameKind): void {
    const { builder } = this.context;
    if (passing.mode === Mode.Direct) toParts(builder, passing, value, this.carried);
    else if (passing.mode === Mode.Block) this.computeBlockParts(passing, value, area);
    else {
      const { type } = passing.value;
      const address = temporary(this.context, sizeInBytes(type), naturalAlignment(type));
      builder.store(value, address, wholeAccess(type, naturalAlignment(type)));
      this.carried.push(address);
    }
  }

  /** The part on the stack is represented by the address of its bytes. */
  private computeBlockParts({ value, parts }: Passing, block: Reg, area: FrameKind): void {
    const { builder } = this.context;
    const { blockBytes, alignment } = value;
    let source = block;
    if (area === FrameKind.Incoming) {
      // The block may lie among the arguments that a tail call overwrites.
      source = temporary(this.context, blockBytes, alignment);
      copyBytes(builder, source, block, blockBytes, alignment);
    }
    let offset = 0;
    for (const { reg, type } of parts) {
      const address = builder.offset(source, offset);
      const bytes = Math.min(sizeInBytes(type), blockBytes - offset);
      if (reg === NO_REG) this.carried.push(address);
      else {
        const piece = builder.load(intType(bytes * 8), address, memoryPart(memory(0, alignment), offset, bytes));
        this.carried.push(builder.resize(Op.G_ANYEXT, type, piece));
      }
      offset += bytes;
    }
  }

  private storePart({ mode, value }: Passing, part: Part, carried: Reg, area: FrameKind, offset: number): void {
    const { builder, fn, subtarget } = this.context;
    const alignment = Math.max(part.alignment, slotAlignment(this.context, offset));
    const slot = builder.frameIndex(stackAddressType(subtarget), fn.frame.add(area, part.bytes, alignment, offset));
    if (mode !== Mode.Block) builder.store(carried, slot, memory(part.bytes, alignment));
    else if (part.bytes > 0) {
      const bytesInRegisters = value.blockBytes - part.bytes;
      const access = memoryPart(memory(0, Math.min(alignment, value.alignment)), bytesInRegisters, 0);
      copyBytes(builder, slot, carried, part.bytes, memoryAlignment(access), InstFlag.AlwaysInline);
    }
  }
}
