/** A function's stack objects, and what its frame must provide. */
import { IntList } from '../support/arrays.ts';
import type { FrameObject } from './operands.ts';

export const enum FrameKind {
  Local,
  Spill,
  /** Its offset counts from the first stack argument that the caller passed. */
  Incoming,
  /** Its offset counts from the stack pointer, where the function puts the arguments of its own calls. */
  Outgoing,
}

export class Frame {
  /** The most stack that any call's arguments take. It stays reserved, so calls do not move the stack pointer. */
  outgoingBytes = 0;
  /** Stack below the return address that guaranteed tail calls need for arguments beyond the incoming ones. */
  tailCallBytes = 0;
  hasDynamicAllocation = false;
  /** Something reads the frame pointer, or the user asked for one. */
  needsFramePointer = false;
  /** The function calls one that returns twice, such as `setjmp`. */
  callsReturnsTwice = false;
  /** The register units that the allocated code uses or its calls destroy. */
  readonly usedUnits = new IntList();
  /** The stack protector's slot, which goes above all other locals; or -1. */
  guard = -1 as FrameObject;
  /** The locals that may overflow. They go right below the guard, so that nothing lies between them and it. */
  readonly buffers = new IntList<FrameObject>();
  private readonly kinds = new IntList<FrameKind>();
  private readonly alignments = new IntList();
  private readonly sizes: number[] = [];
  private readonly offsets: number[] = [];

  clear(): void {
    this.outgoingBytes = this.tailCallBytes = 0;
    this.hasDynamicAllocation = this.needsFramePointer = this.callsReturnsTwice = false;
    this.guard = -1 as FrameObject;
    this.usedUnits.clear();
    this.buffers.clear();
    this.kinds.clear();
    this.alignments.clear();
  }

  get count(): number {
    return this.kinds.length;
  }

  /** Locals and spills get their offsets when the frame is laid out. */
  add(kind: FrameKind, size: number, alignment: number, offset = 0): FrameObject {
    const object = this.kinds.length as FrameObject;
    this.kinds.push(kind);
    this.alignments.push(alignment);
    this.sizes[object] = size;
    this.offsets[object] = offset;
    return object;
  }

  /** For a local that nothing refers to any more. */
  discard(object: FrameObject): void {
    this.sizes[object] = 0;
    this.alignments.set(object, 1);
  }

  kind(object: FrameObject): FrameKind {
    return this.kinds.get(object);
  }

  size(object: FrameObject): number {
    return this.sizes[object];
  }

  alignment(object: FrameObject): number {
    return this.alignments.get(object);
  }

  offset(object: FrameObject): number {
    return this.offsets[object];
  }

  setOffset(object: FrameObject, offset: number): void {
    this.offsets[object] = offset;
  }
}
