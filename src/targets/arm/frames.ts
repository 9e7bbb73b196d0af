/**
 * Arm's stack frames. From the top: room for a variadic function's registers or the arguments of guaranteed tail calls; core
 * registers, of which R11 and LR make the frame record; D8 and up; padding; locals; outgoing arguments. Locals are reached from
 * the stack pointer. If that moves, they are reached from R11, or after realignment from R6.
 * The CFI follows each step of the prologue. The unwind tables take the state after its last, so epilogues have none.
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
import type { FeatureSet } from '../../mc/features.ts';
import { NO_REG, type Reg, type RegisterInfo } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import { type Frame, FrameKind } from '../../mir/frame.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { type FrameObject, type Inst, payloadOf, smallImm, smallImmValue } from '../../mir/operands.ts';
import { Cfi } from '../../object/frames.ts';
import { times } from '../../support/arrays.ts';
import { alignTo, bitCount, log2, lowestBit } from '../../support/math.ts';
import { Condition } from '../common/arm/conditions.ts';
import { STACK_ALIGNMENT } from './calling-conventions.ts';
import { Feature } from './generated/features.ts';
import { Arm } from './generated/instructions.ts';
import { ArmReg } from './generated/registers.ts';
import { isModifiedImmediate } from './mc/immediates.ts';
import { always, emitArmCopy, emitArmReload, emitArmSpill, reaches, reachOf } from './moves.ts';
import { CPSR, core, double, FP, FPSCR, LR, listBit, PC, SP, single } from './registers.ts';

const BASE = core(6);
const SAVED_CORE = [4, 5, 6, 7, 8, 9, 10, 11, 14].map(core);
const SAVED_SINGLES = times(16, (i) => single(16 + i));
/** A system may keep R9 for itself. */
const FILLERS = [4, 5, 6, 7, 8, 10, 11].map(core);
const FIRST_SAVED_DOUBLE = 8;
const RECORD_BYTES = 8;

export class ArmFrames implements FrameRules {
  readonly emitCopy = emitArmCopy;
  readonly emitSpill = emitArmSpill;
  readonly emitReload = emitArmReload;

  private readonly anchors: FrameAnchors;
  private readonly marks: Uint8Array;

  // The current frame.
  private probeBytes = 0;
  /** A bit for each core register that is saved. */
  private pushed = 0;
  private doubleCount = 0;
  /** Distances down from the first stack argument: to the first push, the last push, and the locals. */
  private above = 0;
  private pushDepth = 0;
  private localsDepth = 0;

  constructor(
    private readonly registers: RegisterInfo,
    features: FeatureSet,
  ) {
    const never = [SP, PC, CPSR, FPSCR];
    if (features.has(Feature.ReserveR9)) never.push(core(9));
    if (!features.has(Feature.D32)) for (let number = 16; number < 32; number++) never.push(double(number));
    this.anchors = new FrameAnchors(SP, FP, BASE, never, STACK_ALIGNMENT);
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
    const start = outgoingArea(frame, STACK_ALIGNMENT);
    const size = placeLocals(fn, start, anchors.localsByFramePointer);
    const interval = probeInterval(context);
    this.probeBytes = size + anchors.realignTo >= interval ? interval : 0;

    this.above = alignTo(bytesBelowArguments(frame), STACK_ALIGNMENT);
    const singles = registersToSave(fn, SAVED_SINGLES, this.marks);
    this.doubleCount = singles.length === 0 ? 0 : ((singles[singles.length - 1] - SAVED_SINGLES[0]) >> 1) + 1;
    this.pushed = this.chooseCoreRegisters(fn);
    this.pushDepth = this.above + 4 * bitCount(this.pushed) + 8 * this.doubleCount;
    this.localsDepth = alignTo(this.pushDepth + size, STACK_ALIGNMENT);
    anchors.settle(fn, this.above + RECORD_BYTES, this.localsDepth);
  }

  emitPrologue(builder: Builder): void {
    const { anchors, pushed, doubleCount, above, pushDepth, localsDepth } = this;
    const coreDepth = pushDepth - 8 * doubleCount;
    const [dwarf] = this.registers.tables.dwarfNumbers;
    addOffset(builder, SP, SP, -above);
    if (above > 0) emitCfi(builder, Cfi.DefCfaOffset, 0, above);
    if (pushed !== 0) {
      always(builder.start(Arm.PUSH, 0).add(smallImm(pushed)));
      emitCfi(builder, Cfi.DefCfaOffset, 0, coreDepth);
      for (let rest = pushed, offset = -coreDepth; rest !== 0; rest &= rest - 1, offset += 4) {
        emitCfi(builder, Cfi.Offset, lowestBit(rest), offset);
      }
    }
    if (anchors.hasFramePointer) {
      addOffset(builder, FP, SP, coreDepth - anchors.framePointerDepth);
      emitCfi(builder, Cfi.DefCfa, dwarf[FP], anchors.framePointerDepth);
    }
    if (doubleCount > 0) {
      always(builder.emit(Arm.VPUSH, NO_REG, double(FIRST_SAVED_DOUBLE), smallImm(doubleCount)));
      if (!anchors.hasFramePointer) emitCfi(builder, Cfi.DefCfaOffset, 0, pushDepth);
      for (let i = 0; i < doubleCount; i++) emitCfi(builder, Cfi.Offset, dwarf[double(FIRST_SAVED_DOUBLE + i)], 8 * i - pushDepth);
    }
    if (this.probeBytes === 0) addOffset(builder, SP, SP, pushDepth - localsDepth);
    else {
      addOffset(builder, core(4), SP, pushDepth - localsDepth - anchors.realignTo);
      builder.emit(Arm.PROBE_STACK, LR, core(4), builder.fn.pool.imm(this.probeBytes));
      addOffset(builder, SP, core(4), anchors.realignTo);
    }
    if (anchors.realignTo > 0) always(builder.emit(Arm.BFC, SP, SP, smallImm(0), smallImm(log2(anchors.realignTo))));
    if (anchors.hasBasePointer) builder.copy(BASE, SP);
    if (!anchors.hasFramePointer && localsDepth > pushDepth) emitCfi(builder, Cfi.DefCfaOffset, 0, localsDepth);
  }

  emitEpilogue(builder: Builder, exit: Inst): void {
    const { fn } = builder;
    const { anchors, pushed, doubleCount, pushDepth } = this;
    const returns = fn.opcode(exit) === Arm.RET;
    const shift = this.above + (returns ? smallImmValue(fn.operand(exit, 0)) : callStackChange(fn, exit));
    if (anchors.realignTo > 0 || fn.frame.hasDynamicAllocation) addOffset(builder, SP, FP, anchors.framePointerDepth - pushDepth);
    else addOffset(builder, SP, SP, this.localsDepth - pushDepth);
    if (doubleCount > 0) always(builder.emit(Arm.VPOP, NO_REG, double(FIRST_SAVED_DOUBLE), smallImm(doubleCount)));
    if (pushed !== 0 && returns && shift === 0) {
      fn.recreate(exit, Arm.POP_RET, 0);
      fn.addOperand(exit, smallImm(pushed ^ listBit(LR) ^ listBit(PC)));
      fn.addOperand(exit, smallImm(Condition.Always));
      return;
    }
    if (pushed !== 0) always(builder.start(Arm.POP, 0).add(smallImm(pushed)));
    addOffset(builder, SP, SP, shift);
  }

  emitStackRestore(builder: Builder, bytes: number): void {
    addOffset(builder, SP, SP, -bytes);
  }

  resolveFrameOperand(builder: Builder, inst: Inst, index: number): void {
    const { fn } = builder;
    const object = payloadOf(fn.operand(inst, index)) as FrameObject;
    const base = this.anchors.baseOf(fn.frame, object);
    const offset = this.anchors.offsetOf(fn.frame, object) + fn.pool.immValue(fn.operand(inst, index + 1));
    const opcode = fn.opcode(inst);
    if (opcode === Arm.FRAME_ADDRESS && isModifiedImmediate(offset)) {
      fn.setOpcode(inst, Arm.ADDri);
      fn.addOperand(inst, smallImm(Condition.Always));
    }
    fn.setOperand(inst, index, base);
    fn.setOperand(inst, index + 1, fn.pool.imm(offset | 0));
    if (opcode !== Arm.FRAME_ADDRESS && !reaches(opcode, offset)) reachFarSlot(builder, inst, index);
  }

  /** LR and at least one other, so that one `pop` returns; and an even number if possible, which keeps the stack aligned. */
  private chooseCoreRegisters(fn: MachineFunction): number {
    const { anchors } = this;
    let mask = 0;
    for (const reg of registersToSave(fn, SAVED_CORE, this.marks)) mask |= listBit(reg);
    if (anchors.hasFramePointer) mask |= listBit(FP);
    if (anchors.hasBasePointer) mask |= listBit(BASE);
    if (this.probeBytes > 0) mask |= listBit(core(4));
    if (mask === 0 && this.above === 0 && this.doubleCount === 0 && !makesCalls(fn)) return 0;
    mask |= listBit(LR);
    const filler = bitCount(mask) % 2 === 0 ? undefined : FILLERS.find((reg) => !(mask & listBit(reg)));
    return filler === undefined ? mask : mask | listBit(filler);
  }
}

function bytesBelowArguments(frame: Frame): number {
  let bytes = frame.tailCallBytes;
  for (let object = 0 as FrameObject; object < frame.count; object++) {
    if (frame.kind(object) === FrameKind.Incoming) bytes = Math.max(bytes, -frame.offset(object));
  }
  return bytes;
}

function addOffset(builder: Builder, to: Reg, base: Reg, offset: number): void {
  if (offset !== 0 || to !== base) builder.emit(Arm.FRAME_ADDRESS, to, base, builder.fn.pool.imm(offset));
}

/**
 * Takes the far part of an offset into a register: the one that is loaded, or else one that is borrowed for the moment.
 * That is rare enough, since small objects lie nearest, not to keep a register for it.
 */
function reachFarSlot(builder: Builder, inst: Inst, index: number): void {
  const { fn } = builder;
  const data = fn.reg(inst, 0);
  const base = fn.reg(inst, index);
  const borrows = fn.defCount(inst) === 0 || data >= ArmReg.S0;
  const scratch = borrows ? core(data === core(0) ? 1 : 0) : data;
  const offset = fn.pool.immValue(fn.operand(inst, index + 1)) + (borrows && base === SP ? 4 : 0);
  const near = Math.sign(offset) * (Math.abs(offset) & reachOf(fn.opcode(inst)));
  builder.before(inst);
  if (borrows) always(builder.start(Arm.PUSH_ONE, 0).add(scratch));
  addOffset(builder, scratch, base, offset - near);
  fn.setOperand(inst, index, scratch);
  fn.setOperand(inst, index + 1, smallImm(near));
  if (borrows) always(builder.after(inst).start(Arm.POP_ONE, 1).add(scratch));
}
