/**
 * AArch64's stack frames. From the top: room for the arguments of guaranteed tail calls; saved registers in rows of 16 bytes,
 * of which the first is the frame record if there is one; locals; outgoing arguments. Locals are reached from the stack pointer.
 * If that moves they are reached from X29, or after realignment from X19.
 *
 * On Apple's systems frames keep to what compact unwind entries can say: a function that saves X30 has a frame record, registers
 * are saved in fixed pairs, and the unwinder is told of the body alone.
 */

import type { Context } from '../../codegen/context.ts';
import { FrameAnchors } from '../../codegen/frame/anchors.ts';
import {
  callStackChange,
  emitCfi,
  makesCalls,
  outgoingArea,
  placeLocals,
  probeInterval,
  registersToSave,
} from '../../codegen/frame/plan.ts';
import type { FrameRules } from '../../codegen/frame/rules.ts';
import { Trait } from '../../mc/instructions.ts';
import type { RegisterInfo } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import { FrameKind } from '../../mir/frame.ts';
import { type FrameObject, type Inst, NO_REG, payloadOf, type Reg, smallImm, smallImmValue } from '../../mir/operands.ts';
import { Cfi } from '../../object/frames.ts';
import { alignTo } from '../../support/math.ts';
import { AddressForm, accessLogBytes, fitsScaled, fitsUnscaled, PairForm, pairOpcode } from './accesses.ts';
import { A64Clobbers, STACK_ALIGNMENT } from './calling-conventions.ts';
import { A64 } from './generated/instructions.ts';
import { A64Reg } from './generated/registers.ts';
import { encodeLogicalImmediate } from './mc/operands.ts';
import { addOffset, emitCopy, emitReload, emitSpill } from './moves.ts';
import { FP, FPR128, floatView, isGeneral, LR, registerRange, SCRATCH, SP, XZR } from './registers.ts';

const ROW_BYTES = 16;
const BASE = A64Reg.X19 as number as Reg;
/** Callees may count on a touch of the stack within this distance of the stack pointer. */
const MAX_UNPROBED_BYTES = 1024;

export class A64Frames implements FrameRules {
  readonly emitCopy = emitCopy;
  readonly emitSpill = emitSpill;
  readonly emitReload = emitReload;
  private readonly anchors: FrameAnchors;
  /** From the top. */
  private readonly saveable: readonly Reg[];
  private readonly marks: Uint8Array;

  // The current frame.
  private probeBytes = 0;
  /** Two for each row, from the top. The second of a row may be `NO_REG`. */
  private readonly saved: Reg[] = [];
  private stored: { reg: Reg; slot: FrameObject }[] = [];
  /** Distances down from the first stack argument: to the last row, and to the stack pointer. */
  private savedDepth = 0;
  private depth = 0;

  constructor(
    private readonly registers: RegisterInfo,
    reservesX18: boolean,
    private readonly isApple: boolean,
  ) {
    const always = [SP, XZR, FP, SCRATCH, A64Reg.NZCV, ...(reservesX18 ? [A64Reg.X18] : [])] as Reg[];
    this.anchors = new FrameAnchors(SP, FP, BASE, always, STACK_ALIGNMENT);
    const generals = [LR, FP, ...registerRange(A64Reg.X19, A64Reg.X28), ...registerRange(A64Reg.X1, A64Reg.X15)];
    this.saveable = [...generals, ...registerRange(A64Reg.Q0, A64Reg.Q31)];
    this.marks = new Uint8Array(registers.unitCount);
  }

  reservedRegisters(context: Context): readonly Reg[] {
    return this.anchors.reservedRegisters(context);
  }

  layOut(context: Context): void {
    const { fn } = context;
    const { frame } = fn;
    const { anchors } = this;
    anchors.choose(context);
    const keepsWholeVectors = fn.ownClobbers === A64Clobbers.PreserveAll;
    if (anchors.hasBasePointer) this.markUsed(context, BASE);
    if (makesCalls(fn)) {
      this.markUsed(context, LR);
      if (keepsWholeVectors) for (const reg of registerRange(A64Reg.Q8, A64Reg.Q15)) this.markUsed(context, reg);
    }

    let toSave = registersToSave(fn, this.saveable, this.marks);
    if (this.isApple) {
      toSave = this.withPartners(toSave);
      anchors.hasFramePointer ||= toSave.includes(LR);
    }
    const vectors = toSave.filter((reg) => !isGeneral(reg));
    this.stored = keepsWholeVectors ? vectors.map((reg) => ({ reg, slot: frame.add(FrameKind.Spill, 16, 16) })) : [];
    const start = outgoingArea(frame, STACK_ALIGNMENT);
    const localBytes = alignTo(placeLocals(fn, start, anchors.localsByFramePointer), STACK_ALIGNMENT);
    this.probeBytes = localBytes + anchors.realignTo > MAX_UNPROBED_BYTES ? probeInterval(context) : 0;
    // The unwinder cannot follow the stack pointer through a loop of probes.
    anchors.hasFramePointer ||= this.probeBytes > 0;

    const { saved } = this;
    saved.length = 0;
    if (anchors.hasFramePointer) saved.push(LR, FP);
    for (const reg of toSave) if (isGeneral(reg) && !saved.includes(reg)) saved.push(reg);
    if (saved.length % 2 === 1) saved.push(NO_REG);
    if (!keepsWholeVectors) for (const reg of vectors) saved.push(floatView(reg, 3));
    // The lowest row moves the stack pointer, and only the store of a pair can move it far.
    if (saved.length % 2 === 1) saved.splice(saved.length < 32 ? saved.length : -2, 0, NO_REG);
    this.savedDepth = frame.tailCallBytes + saved.length * 8;
    this.depth = this.savedDepth + localBytes;
    anchors.settle(fn, frame.tailCallBytes + ROW_BYTES, this.depth);
  }

  emitPrologue(builder: Builder): void {
    const { anchors, saved, savedDepth } = this;
    const { tailCallBytes } = builder.fn.frame;
    const sizeFollows = this.isApple && !anchors.hasFramePointer && this.depth > savedDepth && tailCallBytes === 0;
    if (tailCallBytes > 0) {
      addOffset(builder, SP, SP, -tailCallBytes);
      this.cfi(builder, Cfi.DefCfaOffset, SP, tailCallBytes);
    }
    for (let at = saved.length - 2; at >= 0; at -= 2) {
      this.transferRow(builder, at, false);
      if (at === saved.length - 2 && !sizeFollows) this.cfi(builder, Cfi.DefCfaOffset, SP, savedDepth);
    }
    if (anchors.hasFramePointer) {
      addOffset(builder, FP, SP, savedDepth - anchors.framePointerDepth);
      this.cfi(builder, Cfi.DefCfa, FP, anchors.framePointerDepth);
    }
    for (let at = 0; at < saved.length; at++) {
      if (saved[at] !== NO_REG) this.cfi(builder, Cfi.Offset, saved[at], -tailCallBytes - 8 * (saved[at | 1] === NO_REG ? at + 2 : at + 1));
    }
    this.allocate(builder);
    if (anchors.hasBasePointer) builder.copy(BASE, SP);
    for (const { reg, slot } of this.stored) emitSpill(builder, reg, slot, FPR128);
  }

  emitEpilogue(builder: Builder, exit: Inst): void {
    const { fn } = builder;
    const { anchors, saved, savedDepth } = this;
    const { tailCallBytes, hasDynamicAllocation } = fn.frame;
    const popped = fn.traits(exit) & Trait.Call ? callStackChange(fn, exit) : smallImmValue(fn.operand(exit, 0));
    for (const { reg, slot } of this.stored) emitReload(builder, reg, slot, FPR128);
    if (this.depth === 0 && popped === 0) return;
    this.epilogueCfi(builder, Cfi.RememberState, SP, 0);
    if (anchors.realignTo > 0 || hasDynamicAllocation) addOffset(builder, SP, FP, anchors.framePointerDepth - savedDepth);
    else if (this.depth > savedDepth) addOffset(builder, SP, SP, this.depth - savedDepth);
    if (anchors.hasFramePointer || this.depth > savedDepth) this.epilogueCfi(builder, Cfi.DefCfa, SP, savedDepth);
    for (let at = 0; at < saved.length; at += 2) this.transferRow(builder, at, true);
    if (saved.length > 0) this.epilogueCfi(builder, Cfi.DefCfaOffset, SP, tailCallBytes);
    // What lies below the stack pointer may be overwritten at any time.
    for (let at = 0; at < saved.length; at++) if (saved[at] !== NO_REG) this.epilogueCfi(builder, Cfi.Restore, saved[at], 0);
    if (tailCallBytes + popped === 0) return;
    addOffset(builder, SP, SP, tailCallBytes + popped);
    this.epilogueCfi(builder, Cfi.DefCfaOffset, SP, Math.max(-popped, 0));
  }

  emitStackRestore(builder: Builder, bytes: number): void {
    addOffset(builder, SP, SP, -bytes);
  }

  resolveFrameOperand(builder: Builder, inst: Inst, index: number): void {
    const { fn } = builder;
    const object = payloadOf(fn.operand(inst, index)) as FrameObject;
    let base = this.anchors.baseOf(fn.frame, object);
    let offset = this.anchors.offsetOf(fn.frame, object) + fn.pool.immValue(fn.operand(inst, index + 1));
    const opcode = fn.opcode(inst);
    if (opcode === A64.FRAME_ADDRESS) {
      addOffset(builder.before(inst), fn.reg(inst, 0), base, offset);
      fn.erase(inst);
      return;
    }
    const logBytes = accessLogBytes(opcode);
    if (!fitsScaled(offset, logBytes)) {
      if (fitsUnscaled(offset)) fn.setOpcode(inst, opcode + AddressForm.Unscaled);
      else {
        const rest = fitsScaled(offset & 0xfff, logBytes) && offset <= -4096 === offset < 0 ? offset & 0xfff : 0;
        addOffset(builder.before(inst), SCRATCH, base, offset - rest);
        base = SCRATCH;
        offset = rest;
      }
    }
    fn.setOperand(inst, index, base);
    fn.setOperand(inst, index + 1, smallImm(offset));
  }

  /** The pairs start at X19 and at D8. */
  private withPartners(toSave: readonly Reg[]): Reg[] {
    return this.saveable.filter((reg) => {
      const first = reg >= A64Reg.X19 && reg <= A64Reg.X28 ? A64Reg.X19 : reg >= A64Reg.Q8 && reg <= A64Reg.Q15 ? A64Reg.Q8 : undefined;
      return toSave.includes(reg) || (first !== undefined && toSave.includes((first + ((reg - first) ^ 1)) as Reg));
    });
  }

  private markUsed({ fn }: Context, reg: Reg): void {
    fn.frame.usedUnits.push(this.registers.firstUnit(reg));
  }

  /** Saves or restores the row that starts with `saved[at]`. The lowest row moves the stack pointer over them all. */
  private transferRow(builder: Builder, at: number, loads: boolean): void {
    const { saved } = this;
    const isPair = saved[at + 1] !== NO_REG;
    const offset = (saved.length - 2 - at) * 8;
    const single = isGeneral(saved[at]) ? (loads ? A64.LDRXui : A64.STRXui) : loads ? A64.LDRDui : A64.STRDui;
    const results = loads ? 1 + Number(isPair) : 0;
    if (offset > 0) builder.start(isPair ? pairOpcode(single) : single, results);
    else if (isPair) builder.start(pairOpcode(single) + (loads ? PairForm.PostIndexed : PairForm.PreIndexed), results + 1).add(SP);
    else builder.start(single + (loads ? AddressForm.PostIndexed : AddressForm.PreIndexed), results + 1).add(SP);
    if (isPair) builder.add(saved[at + 1]);
    builder.add(saved[at]).add(SP);
    builder.add(smallImm(offset > 0 ? offset : saved.length * (loads ? 8 : -8)));
  }

  /** Makes room for the locals. */
  private allocate(builder: Builder): void {
    const { probeBytes, savedDepth, depth } = this;
    const { realignTo } = this.anchors;
    if (realignTo === 0 && probeBytes === 0) {
      if (depth === savedDepth) return;
      addOffset(builder, SP, SP, savedDepth - depth);
      if (!this.anchors.hasFramePointer) this.cfi(builder, Cfi.DefCfaOffset, SP, depth);
      return;
    }
    addOffset(builder, SCRATCH, SP, savedDepth - depth);
    if (realignTo > 0) {
      builder.start(A64.ANDXri, 1).add(probeBytes > 0 ? SCRATCH : SP);
      builder.add(SCRATCH).add(smallImm(encodeLogicalImmediate(-realignTo | 0, -1)));
    }
    if (probeBytes > 0) builder.start(A64.PROBE_STACK, 0).add(SCRATCH).add(builder.fn.pool.imm(probeBytes));
  }

  private epilogueCfi(builder: Builder, operation: Cfi, reg: Reg, offset: number): void {
    if (!this.isApple) this.cfi(builder, operation, reg, offset);
  }

  private cfi(builder: Builder, operation: Cfi, reg: Reg, offset: number): void {
    emitCfi(builder, operation, this.registers.tables.dwarfNumbers[0][reg], offset);
  }
}
