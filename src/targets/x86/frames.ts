/**
 * x86's stack frames. From the top: the return address; room for the arguments of guaranteed tail calls; the caller's frame
 * pointer, if there is one; other saved registers; padding; locals; outgoing arguments. After realignment the locals are
 * reached from the stack pointer, or from a base pointer if that moves too.
 */

import type { Context } from '../../codegen/context.ts';
import { FrameAnchors } from '../../codegen/frame/anchors.ts';
import {
  callStackChange,
  emitCfi,
  localAlignment,
  makesCalls,
  outgoingArea,
  placeLocals,
  probeInterval,
  registersToSave,
} from '../../codegen/frame/plan.ts';
import type { FrameRules } from '../../codegen/frame/rules.ts';
import { Attr } from '../../ir/attributes.ts';
import { Trait } from '../../mc/instructions.ts';
import type { RegClass, RegisterInfo } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import { FrameKind } from '../../mir/frame.ts';
import { Op } from '../../mir/opcodes.ts';
import { blockOperand, type FrameObject, type Inst, payloadOf, type Reg, smallImm } from '../../mir/operands.ts';
import { Cfi } from '../../object/frames.ts';
import { alignTo } from '../../support/math.ts';
import { STACK_ALIGNMENT } from './calling-conventions.ts';
import { Condition } from './conditions.ts';
import { X86 } from './generated/instructions.ts';
import { X86Class, X86Reg } from './generated/registers.ts';
import { AddressPart } from './mc/encoding.ts';
import { addAddress, emitCopy, emitReload, emitSpill } from './moves.ts';
import { VR128 } from './registers.ts';

const RED_ZONE_BYTES = 128;
const MAX_UNROLLED_PROBES = 8;

// Register numbers, as the encoding has them.
const SP = 4;
const BP = 5;
/** Not RBX, which `cmpxchg16b` and `cpuid` use. */
const BASE_64 = 14;
const BASE_32 = 6;
/** In the order of pushing: what conventions usually preserve, then the rest. */
const SAVE_ORDER = [5, 15, 14, 13, 12, 3, 7, 6, 8, 9, 10, 11, 2, 1, 0];

const OPCODES_64 = {
  push: X86.PUSH64r,
  pop: X86.POP64r,
  add: X86.ADD64ri32,
  sub: X86.SUB64ri32,
  and: X86.AND64ri32,
  lea: X86.LEA64r,
  compare: X86.CMP64rr,
};
const OPCODES_32 = {
  push: X86.PUSH32r,
  pop: X86.POP32r,
  add: X86.ADD32ri,
  sub: X86.SUB32ri,
  and: X86.AND32ri,
  lea: X86.LEA32r,
  compare: X86.CMP32rr,
};

export class X86Frames implements FrameRules {
  readonly emitCopy = emitCopy;
  readonly emitSpill = emitSpill;
  readonly emitReload = emitReload;
  private readonly word: number;
  private readonly opcodes: typeof OPCODES_64;
  private readonly sp: Reg;
  private readonly bp: Reg;
  private readonly base: Reg;
  readonly anchors: FrameAnchors;
  private readonly saveable: readonly Reg[];
  private readonly marks: Uint8Array;

  // The current frame.
  private probeBytes = 0;
  private pushed: Reg[] = [];
  private stored: { reg: Reg; slot: FrameObject }[] = [];
  /** The distance down from the first stack argument to the last push. */
  private pushDepth = 0;
  /** How far the stack pointer goes below the last push. What is left of the locals is in the red zone. */
  private allocated = 0;

  constructor(
    private readonly registers: RegisterInfo,
    private readonly is64Bit: boolean,
  ) {
    this.word = is64Bit ? 8 : 4;
    this.opcodes = is64Bit ? OPCODES_64 : OPCODES_32;
    this.sp = this.general(SP);
    this.bp = this.general(BP);
    this.base = this.general(is64Bit ? BASE_64 : BASE_32);
    const vectors = registers.classTable(VR128).members as readonly Reg[];
    const generals = SAVE_ORDER.map((number) => this.general(number));
    const exists = (reg: Reg): boolean => is64Bit || registers.tables.encodings[reg] < 8;
    const always = [
      this.sp,
      X86Reg.RIP,
      X86Reg.EFLAGS,
      X86Reg.FS,
      X86Reg.GS,
      ...registers.classTable(X86Class.RST as number as RegClass).members,
    ];
    this.anchors = new FrameAnchors(this.sp, this.bp, this.base, always as Reg[], STACK_ALIGNMENT, true);
    this.saveable = [...generals, ...vectors].filter(exists);
    this.marks = new Uint8Array(registers.unitCount);
  }

  reservedRegisters(context: Context): readonly Reg[] {
    return this.anchors.reservedRegisters(context);
  }

  layOut(context: Context): void {
    const { fn } = context;
    const { frame } = fn;
    const { word, anchors } = this;
    anchors.choose(context);
    this.probeBytes = probeInterval(context);
    if (anchors.hasBasePointer) frame.usedUnits.push(this.registers.firstUnit(this.base));

    const saved = registersToSave(fn, this.saveable, this.marks);
    const { spillBytes } = this.registers.classTable(VR128);
    this.pushed = saved.filter((reg) => reg < X86Reg.XMM0 && !(reg === this.bp && anchors.hasFramePointer));
    this.stored = saved.filter((reg) => reg >= X86Reg.XMM0).map((reg) => ({ reg, slot: frame.add(FrameKind.Spill, spillBytes, 16) }));
    const framePointerDepth = word + frame.tailCallBytes + (anchors.hasFramePointer ? word : 0);
    this.pushDepth = framePointerDepth + this.pushed.length * word;

    const movesStack = makesCalls(fn) || frame.hasDynamicAllocation;
    const start = outgoingArea(frame, STACK_ALIGNMENT);
    const size = placeLocals(fn, start, anchors.localsByFramePointer);
    const alignment = movesStack ? STACK_ALIGNMENT : Math.max(word, Math.min(localAlignment(frame), STACK_ALIGNMENT));
    const localsDepth = alignTo(this.pushDepth + size, alignment);
    const hasRedZone = this.is64Bit && !movesStack && anchors.realignTo === 0 && !context.attributes.has(Attr.NoRedZone);
    this.allocated = Math.max(0, localsDepth - this.pushDepth - (hasRedZone ? RED_ZONE_BYTES : 0));
    anchors.settle(fn, framePointerDepth, this.pushDepth + this.allocated, localsDepth);
  }

  emitPrologue(builder: Builder): void {
    const { anchors, word, opcodes, sp, bp } = this;
    const { tailCallBytes } = builder.fn.frame;
    let depth = word + tailCallBytes;
    if (tailCallBytes > 0) {
      this.adjustStack(builder, -tailCallBytes);
      this.cfi(builder, Cfi.DefCfaOffset, sp, depth);
    }
    if (anchors.hasFramePointer) {
      builder.start(opcodes.push, 0).add(bp);
      depth += word;
      this.cfi(builder, Cfi.DefCfaOffset, sp, depth);
      this.cfi(builder, Cfi.Offset, bp, -depth);
      builder.copy(bp, sp);
      this.cfi(builder, Cfi.DefCfaRegister, bp, 0);
    }
    for (const reg of this.pushed) {
      builder.start(opcodes.push, 0).add(reg);
      depth += word;
      this.noteDepth(builder, depth);
    }
    this.allocate(builder);
    for (let i = 0; i < this.pushed.length; i++) this.cfi(builder, Cfi.Offset, this.pushed[i], -anchors.framePointerDepth - (i + 1) * word);
    if (anchors.realignTo > 0) builder.start(opcodes.and, 1).add(sp).add(sp).add(builder.fn.pool.imm(-anchors.realignTo));
    if (anchors.hasBasePointer) builder.copy(this.base, sp);
    for (const { reg, slot } of this.stored) emitSpill(builder, reg, slot, VR128);
  }

  emitEpilogue(builder: Builder, exit: Inst): void {
    const { fn } = builder;
    const { anchors, word, opcodes, sp, bp } = this;
    const shift = fn.frame.tailCallBytes + (fn.traits(exit) & Trait.Call ? callStackChange(fn, exit) : 0);
    for (const { reg, slot } of this.stored) emitReload(builder, reg, slot, VR128);
    if (this.pushDepth + this.allocated === word && shift === 0) return;
    this.cfi(builder, Cfi.RememberState, sp, 0);
    if (anchors.realignTo > 0 || fn.frame.hasDynamicAllocation)
      this.loadAddress(builder, sp, bp, anchors.framePointerDepth - this.pushDepth);
    else if (this.allocated > 0) {
      this.adjustStack(builder, this.allocated);
      this.noteDepth(builder, this.pushDepth);
    }
    for (let i = this.pushed.length - 1; i >= 0; i--) {
      builder.start(opcodes.pop, 1).add(this.pushed[i]);
      this.noteDepth(builder, anchors.framePointerDepth + i * word);
    }
    if (anchors.hasFramePointer) {
      builder.start(opcodes.pop, 1).add(bp);
      this.cfi(builder, Cfi.DefCfa, sp, anchors.framePointerDepth - word);
    }
    if (shift === 0) return;
    this.adjustStack(builder, shift);
    this.cfi(builder, Cfi.DefCfaOffset, sp, word);
  }

  /** How far the stack pointer is below the first stack argument in the body; undefined if the unwinder goes by the frame pointer. */
  get stackPointerDepth(): number | undefined {
    return this.anchors.hasFramePointer ? undefined : this.pushDepth + this.allocated;
  }

  emitStackRestore(builder: Builder, bytes: number): void {
    this.noteDepth(builder, this.pushDepth + this.allocated - bytes);
    this.adjustStack(builder, -bytes);
    this.noteDepth(builder, this.pushDepth + this.allocated);
  }

  resolveFrameOperand({ fn }: Builder, inst: Inst, index: number): void {
    const object = payloadOf(fn.operand(inst, index)) as FrameObject;
    const at = index + (fn.opcode(inst) === Op.INLINE_ASM ? 1 : AddressPart.Displacement);
    const displacement = this.anchors.offsetOf(fn.frame, object) + fn.pool.immValue(fn.operand(inst, at));
    if (displacement !== (displacement | 0)) throw fn.error('the address is more than 2 GiB from the stack pointer', inst);
    fn.setOperand(inst, index, this.anchors.baseOf(fn.frame, object));
    fn.setOperand(inst, at, fn.pool.imm(displacement));
  }

  /** Makes room for the locals. With probes, it touches each page on the way down, and those that realignment may skip. */
  private allocate(builder: Builder): void {
    const { probeBytes, allocated } = this;
    const pages = probeBytes > 0 ? Math.floor((allocated + this.anchors.realignTo) / probeBytes) : 0;
    if (pages > MAX_UNROLLED_PROBES) this.probeInLoop(builder, pages * probeBytes);
    else {
      for (let page = 1; page <= pages; page++) {
        this.adjustStack(builder, -probeBytes);
        this.noteDepth(builder, this.pushDepth + page * probeBytes);
        this.touchStack(builder);
      }
    }
    const rest = allocated - pages * probeBytes;
    if (rest === 0) return;
    // A push is the shortest way to take one word.
    if (rest === this.word) builder.start(this.opcodes.push, 0).add(this.general(0));
    else this.adjustStack(builder, -rest);
    this.noteDepth(builder, this.pushDepth + allocated);
  }

  private probeInLoop(builder: Builder, bytes: number): void {
    const { anchors } = this;
    const { fn } = builder;
    const { graph } = fn;
    // No convention passes an argument in R11. In 32-bit mode every register may hold one, so EAX is saved and read back.
    const limit = this.general(this.is64Bit ? 11 : 0);
    const extra = this.is64Bit ? 0 : this.word;
    if (extra > 0) builder.start(this.opcodes.push, 0).add(limit);
    this.loadAddress(builder, limit, this.sp, -bytes);
    if (!anchors.hasFramePointer) this.cfi(builder, Cfi.DefCfa, limit, this.pushDepth + extra + bytes);
    const head = builder.block;
    const rest = fn.splitBlockBefore(builder.next);
    const loop = fn.newBlock();
    graph.placeAfter(head, loop);
    builder.atEnd(head).branch(loop);
    this.adjustStack(builder.atEnd(loop), -this.probeBytes);
    this.touchStack(builder);
    builder.start(this.opcodes.compare, 0).add(this.sp).add(limit);
    builder.start(X86.JCC, 0).add(blockOperand(loop)).add(smallImm(Condition.NE));
    builder.start(Op.G_BR, 0).add(blockOperand(rest));
    graph.addEdge(loop, loop, 0.25);
    graph.addEdge(loop, rest, 0.75);
    builder.at(rest, fn.firstInst(rest));
    if (extra > 0) {
      addAddress(fn, builder.start(X86.MOV32rm, 1).add(limit).last, this.sp, bytes);
      this.adjustStack(builder, extra);
    }
    if (!anchors.hasFramePointer) this.cfi(builder, Cfi.DefCfa, this.sp, this.pushDepth + bytes);
  }

  private touchStack(builder: Builder): void {
    addAddress(builder.fn, builder.start(X86.MOV32mi, 0).last, this.sp, 0);
    builder.add(smallImm(0));
  }

  private adjustStack(builder: Builder, bytes: number): void {
    builder.emit(bytes < 0 ? this.opcodes.sub : this.opcodes.add, this.sp, this.sp, builder.fn.pool.imm(Math.abs(bytes)));
  }

  private loadAddress(builder: Builder, to: Reg, base: Reg, offset: number): void {
    if (offset === 0) builder.copy(to, base);
    else addAddress(builder.fn, builder.start(this.opcodes.lea, 1).add(to).last, base, offset);
  }

  /** Tells the unwinder where the stack pointer is, if it needs that to find the frame. */
  private noteDepth(builder: Builder, depth: number): void {
    if (!this.anchors.hasFramePointer) this.cfi(builder, Cfi.DefCfaOffset, this.sp, depth);
  }

  private cfi(builder: Builder, operation: Cfi, reg: Reg, offset: number): void {
    emitCfi(builder, operation, this.registers.tables.dwarfNumbers[this.is64Bit ? 0 : 1][reg], offset);
  }

  private general(number: number): Reg {
    return ((this.is64Bit ? X86Reg.RAX : X86Reg.EAX) + number) as Reg;
  }
}
