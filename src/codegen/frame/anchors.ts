/** The registers by which a function reaches its frame, for targets whose stack grows down. */

import type { Reg } from '../../mc/registers.ts';
import { type Frame, FrameKind } from '../../mir/frame.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type FrameObject, NO_BLOCK, NO_INST, smallImmValue } from '../../mir/operands.ts';
import type { Context } from '../context.ts';
import { callAlignment, localAlignment, makesCalls } from './plan.ts';

export class FrameAnchors {
  // The current frame, from `choose`. A target may still set `hasFramePointer`, if it never allocates that register.
  hasFramePointer = false;
  /** Realignment puts the locals out of the frame pointer's reach, and dynamic allocation out of the stack pointer's. */
  hasBasePointer = false;
  /** What the stack pointer must be rounded down to, or 0 if the alignment that it has on entry will do. */
  realignTo = 0;
  /** Whether locals are reached from the frame pointer. */
  localsByFramePointer = false;
  // Distances down from the first stack argument, from `settle`.
  framePointerDepth = 0;
  private stackPointerDepth = 0;
  private localsDepth = 0;
  /** With no frame pointer, with one, and with a base pointer too. */
  private readonly reserved: readonly (readonly Reg[])[];

  /** With `prefersFramePointer`, locals are reached from that even where the stack pointer would do. */
  constructor(
    private readonly stackPointer: Reg,
    private readonly framePointer: Reg,
    private readonly basePointer: Reg,
    alwaysReserved: readonly Reg[],
    private readonly stackAlignment: number,
    private readonly prefersFramePointer = false,
  ) {
    this.reserved = [alwaysReserved, [...alwaysReserved, framePointer], [...alwaysReserved, framePointer, basePointer]];
  }

  /** For `FrameRules.reservedRegisters`. */
  reservedRegisters(context: Context): readonly Reg[] {
    const realigns = realignment(context, this.stackAlignment) > 0;
    return this.reserved[realigns && context.fn.frame.hasDynamicAllocation ? 2 : Number(realigns || wantsFramePointer(context))];
  }

  choose(context: Context): void {
    const { hasDynamicAllocation } = context.fn.frame;
    this.realignTo = realignment(context, this.stackAlignment);
    const realigns = this.realignTo > 0;
    this.hasFramePointer = realigns || wantsFramePointer(context);
    this.hasBasePointer = realigns && hasDynamicAllocation;
    this.localsByFramePointer = !realigns && (this.prefersFramePointer ? this.hasFramePointer : hasDynamicAllocation);
  }

  /** Ends the layout. The depths are those of the two pointers in the function's body, and of offset 0 of the locals. */
  settle(fn: MachineFunction, framePointerDepth: number, stackPointerDepth: number, localsDepth = stackPointerDepth): void {
    this.framePointerDepth = framePointerDepth;
    this.stackPointerDepth = stackPointerDepth;
    this.localsDepth = localsDepth;
    if (this.hasFramePointer) keepFromInlineAsm(fn, this.framePointer);
    if (this.hasBasePointer) keepFromInlineAsm(fn, this.basePointer);
  }

  /** The register from which an object is reached. */
  baseOf(frame: Frame, object: FrameObject): Reg {
    const kind = frame.kind(object);
    if (kind === FrameKind.Outgoing) return this.stackPointer;
    if (kind === FrameKind.Incoming) return this.hasFramePointer ? this.framePointer : this.stackPointer;
    if (this.localsByFramePointer) return this.framePointer;
    return this.hasBasePointer ? this.basePointer : this.stackPointer;
  }

  /** An object's distance from its `baseOf`. */
  offsetOf(frame: Frame, object: FrameObject): number {
    const kind = frame.kind(object);
    const offset = frame.offset(object);
    if (kind === FrameKind.Incoming) return offset + (this.hasFramePointer ? this.framePointerDepth : this.stackPointerDepth);
    if (kind === FrameKind.Outgoing || this.realignTo > 0) return offset;
    return offset + (this.localsByFramePointer ? this.framePointerDepth : this.stackPointerDepth) - this.localsDepth;
  }
}

function realignment({ fn, attributes }: Context, stackAlignment: number): number {
  const needed = Math.max(localAlignment(fn.frame), callAlignment(fn.frame, stackAlignment), attributes.stackAlignment);
  if (needed > stackAlignment) return needed;
  return attributes.stackAlignment > 0 || attributes.string('stackrealign') !== undefined ? stackAlignment : 0;
}

function wantsFramePointer({ fn, attributes, subtarget }: Context): boolean {
  if (fn.frame.needsFramePointer || fn.frame.hasDynamicAllocation) return true;
  const policy = attributes.string('frame-pointer') ?? subtarget.options.framePointer;
  return policy === 'all' || (policy !== 'none' && makesCalls(fn));
}

/** Inline assembly may not name `reg`, which holds the frame together. An empty template destroys nothing, whatever it says. */
function keepFromInlineAsm(fn: MachineFunction, reg: Reg): void {
  if (fn.inlineAsms.length === 0) return;
  const { registers } = fn.machine;
  for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
    for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
      if (fn.opcode(inst) !== Op.INLINE_ASM) continue;
      const { template, shape } = fn.inlineAsms[smallImmValue(fn.operand(inst, fn.defCount(inst)))];
      const destroys = template.trim() !== '' && shape.implicitDefs.some((other) => registers.overlaps(other as Reg, reg));
      if (destroys || fn.mentions(inst, reg)) {
        throw fn.error(`inline assembly cannot use '${registers.tables.names[reg]}', which this function's frame needs`, inst);
      }
    }
  }
}
