/** What every target needs to know in order to lay out a frame. */

import { Trait } from '../../mc/instructions.ts';
import type { Builder } from '../../mir/builder.ts';
import { type Frame, FrameKind } from '../../mir/frame.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type FrameObject, type Inst, NO_BLOCK, NO_INST, OperandKind, operandKind, type Reg, smallImm } from '../../mir/operands.ts';
import type { Cfi } from '../../object/frames.ts';
import { alignTo } from '../../support/math.ts';
import type { Context } from '../context.ts';

/** Objects up to this size are mostly scalars, which are used most, and so go where offsets are shortest. */
export const SMALL_OBJECT = 16;
/** Leaves room for what a target adds, within the reach of a 32-bit offset. */
const MAX_FRAME_BYTES = 2 ** 31 - 2 ** 20;
const DEFAULT_PROBE_BYTES = 4096;
const UNGUARDED: ReadonlySet<FrameObject> = new Set();

/** Tail calls do not count. Inline assembly does, since it may call or push. */
export function makesCalls(fn: MachineFunction): boolean {
  for (const { template } of fn.inlineAsms) if (template !== '') return true;
  for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
    for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
      if ((fn.traits(inst) & (Trait.Call | Trait.Return)) === Trait.Call) return true;
    }
  }
  return false;
}

export function localAlignment(frame: Frame): number {
  let alignment = 1;
  for (let object = 0 as FrameObject; object < frame.count; object++) {
    if (frame.kind(object) <= FrameKind.Spill) alignment = Math.max(alignment, frame.alignment(object));
  }
  return alignment;
}

/** What the stack pointer must be a multiple of at calls. An argument on the stack may need more than the convention promises. */
export function callAlignment(frame: Frame, stackAlignment: number): number {
  let alignment = stackAlignment;
  for (let object = 0 as FrameObject; frame.outgoingBytes > 0 && object < frame.count; object++) {
    if (frame.kind(object) === FrameKind.Outgoing) alignment = Math.max(alignment, frame.alignment(object));
  }
  return alignment;
}

/** Where locals may start, above the stack pointer. Dynamic allocations go right above the outgoing arguments, and must be aligned. */
export function outgoingArea({ hasDynamicAllocation, outgoingBytes }: Frame, stackAlignment: number): number {
  return hasDynamicAllocation ? alignTo(outgoingBytes, stackAlignment) : outgoingBytes;
}

/** How far the stack may grow without being touched, or 0 if the function asks for no probes. */
export function probeInterval({ attributes }: Context): number {
  return attributes.string('probe-stack') === undefined ? 0 : Number(attributes.string('stack-probe-size')) || DEFAULT_PROBE_BYTES;
}

/** Those of `candidates` that the function overwrites though its convention preserves them. A result is never preserved. */
export function registersToSave(fn: MachineFunction, candidates: readonly Reg[], marks: Uint8Array): Reg[] {
  const { registers, clobberSets } = fn.machine;
  const { usedUnits } = fn.frame;
  const clobbered = clobberSets[fn.ownClobbers].units;
  marks.fill(0);
  for (let i = 0; i < usedUnits.length; i++) marks[usedUnits.get(i)] = 1;
  for (let i = 0; i < clobbered.length; i++) marks[clobbered[i]] = 0;
  const saved = candidates.filter((reg) => marks[registers.firstUnit(reg)] === 1);
  if (saved.length === 0) return saved;
  let exit = NO_INST;
  for (let block = fn.graph.lastBlock(); block !== NO_BLOCK && exit === NO_INST; block = fn.graph.blockBefore(block)) {
    if ((fn.traits(fn.lastInst(block)) & (Trait.Call | Trait.Return)) === Trait.Return) exit = fn.lastInst(block);
  }
  return exit === NO_INST ? saved : saved.filter((reg) => !fn.mentions(exit, reg));
}

/** The immediate that follows the clobbers of a call: the bytes that the callee pops, or how far a tail call moves the stack pointer. */
export function callStackChange(fn: MachineFunction, call: Inst): number {
  for (let i = 0; i < fn.operandCount(call) - 1; i++) {
    if (operandKind(fn.operand(call, i)) === OperandKind.Clobbers) return fn.pool.immValue(fn.operand(call, i + 1));
  }
  return 0;
}

/**
 * Gives locals and spill slots their offsets, upwards from `start`, and returns where they end.
 * The small ones go on top if `smallOnTop`. Above all come a stack protector's buffers, and then its guard.
 */
export function placeLocals(fn: MachineFunction, start: number, smallOnTop: boolean): number {
  const { frame } = fn;
  const guarded = frame.guard < 0 ? UNGUARDED : new Set([...frame.buffers.view(), frame.guard] as FrameObject[]);
  let end = placeObjects(frame, placeObjects(frame, start, !smallOnTop, guarded), smallOnTop, guarded);
  if (frame.guard >= 0) for (const object of guarded) end = placeObject(frame, object, end);
  if (end > MAX_FRAME_BYTES) throw fn.error('the stack frame is larger than 2 GiB');
  return end;
}

function placeObjects(frame: Frame, start: number, small: boolean, guarded: ReadonlySet<FrameObject>): number {
  let end = start;
  for (let object = 0 as FrameObject; object < frame.count; object++) {
    const chosen = frame.kind(object) <= FrameKind.Spill && frame.size(object) <= SMALL_OBJECT === small;
    if (chosen && !guarded.has(object)) end = placeObject(frame, object, end);
  }
  return end;
}

function placeObject(frame: Frame, object: FrameObject, from: number): number {
  frame.setOffset(object, alignTo(from, frame.alignment(object)));
  return frame.offset(object) + frame.size(object);
}

export function emitCfi(builder: Builder, operation: Cfi, dwarfNumber: number, offset: number): void {
  builder.start(Op.CFI, 0).add(smallImm(operation)).add(smallImm(dwarfNumber)).add(builder.fn.pool.imm(offset));
}
