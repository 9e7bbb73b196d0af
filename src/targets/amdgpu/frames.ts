/**
 * Frames, in each lane's private memory. The stack grows up, and a kernel's frame starts at 0. From where the stack pointer is on
 * entry come the stack arguments, the saved vector registers, and the locals.
 *
 * Scalar registers are saved and spilled to the lanes of vector registers, its banks. Those writes ignore EXEC, so a function saves
 * all lanes of its banks. It writes no other register's inactive lanes, which belong to its caller.
 */
import type { Context } from '../../codegen/context.ts';
import { localAlignment, placeLocals } from '../../codegen/frame/plan.ts';
import type { FrameRules } from '../../codegen/frame/rules.ts';
import { NO_CLASS, type RegClass } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import { FrameKind } from '../../mir/frame.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import {
  type FrameObject,
  frameOperand,
  type Inst,
  isPhysical,
  NO_BLOCK,
  NO_INST,
  NO_REG,
  type Operand,
  payloadOf,
  type Reg,
  Regs,
  smallImm,
  smallImmValue,
} from '../../mir/operands.ts';
import { alignTo } from '../../support/math.ts';
import { emit, opcodeNamed } from './build.ts';
import {
  FIRST_PRESERVED_ACCUMULATOR,
  FIRST_PRESERVED_SCALAR,
  indexesBelow,
  isPreservedVector,
  STACK_ALIGNMENT,
} from './calling-conventions.ts';
import { gpuFunction } from './function-info.ts';
import { Amdgpu } from './generated/instructions.ts';
import { AmdgpuBank, AmdgpuReg } from './generated/registers.ts';
import { laneRegisterBudget, MAX_STACK_BYTES } from './kernels/occupancy.ts';
import { emitCopy } from './moves.ts';
import {
  ALIGNED_BASE,
  agpr,
  EXEC,
  FP,
  isAccumulator,
  isInLanes,
  M0,
  RETURN_ADDRESS,
  SCRATCH,
  SCRATCH_PAIR,
  SGPR_COUNT,
  SP,
  sgpr,
  tupleClass,
  VGPR_COUNT,
  vgpr,
  wordsOf,
} from './registers.ts';
import { fitsOffset, Space } from './spaces.ts';

const LANES = 64;
/** The last registers below any limit are preserved ones. Up to this many are kept from the allocator, to be banks if it takes all others. */
const MAX_SPARE_BANKS = 8;

const SPECIAL = [AmdgpuReg.SCC, AmdgpuReg.MODE, AmdgpuReg.SRC_SHARED_BASE, AmdgpuReg.SRC_PRIVATE_BASE] as number[] as Reg[];
const ALWAYS_RESERVED = [...SPECIAL, EXEC, M0, SCRATCH_PAIR, RETURN_ADDRESS, SP, FP, ALIGNED_BASE];

/** For the round in which scalar registers are allocated. */
export function reservedForScalars(): Reg[] {
  return [...ALWAYS_RESERVED, ...indexesBelow(VGPR_COUNT).flatMap((index) => [vgpr(index), agpr(index)])];
}

/** A work-group must fit on one compute unit, and so limits the registers of each of its waves. */
function vectorLimit({ attributes }: Context): number {
  return Math.min(VGPR_COUNT, laneRegisterBudget(attributes));
}

/** Enough for the saved registers, and for every other scalar value to be spilled at once. */
function spareBanks(fn: MachineFunction): number {
  let scalars = 0;
  for (let reg = Regs.FirstVirtual as number as Reg; reg < fn.regLimit; reg++) {
    if (fn.blockOf(fn.definition(reg)) !== NO_BLOCK && fn.regClass(reg) !== NO_CLASS && !isInLanes(fn, reg)) scalars++;
  }
  return Math.min(MAX_SPARE_BANKS, 2 + Math.floor(scalars / (2 * LANES)));
}

export class GpuFrames implements FrameRules {
  readonly emitCopy = emitCopy;
  private readonly reservedByLimit = new Map<number, Reg[]>();
  // The current frame.
  private isKernel = false;
  private size = 0;
  /** The stack pointer moves, and the frame pointer keeps its value from the entry. */
  private movesStack = false;
  private alignment = 0;
  private savesOffset = 0;
  private banks: Reg[] = [];
  private savedVectors: Reg[] = [];
  /** They take the first lanes of the banks. */
  private savedScalars: Reg[] = [];
  private readonly firstLanes = new Map<FrameObject, number>();

  reservedRegisters(context: Context): readonly Reg[] {
    const limit = vectorLimit(context) - spareBanks(context.fn);
    if (!this.reservedByLimit.has(limit)) {
      this.reservedByLimit.set(limit, [...ALWAYS_RESERVED, ...indexesBelow(VGPR_COUNT).slice(limit).map(vgpr)]);
    }
    return this.reservedByLimit.get(limit) as Reg[];
  }

  layOut(context: Context): void {
    const { fn } = context;
    const { frame } = fn;
    const info = gpuFunction(fn);
    const makesCalls = info.callsIndirectly || info.callees.size > 0;
    // A kernel saves nothing, so without a frame it has no use for the survey.
    const { used, spills } = info.isKernel && frame.count === 0 ? { used: [], spills: [] } : survey(fn);
    const isUsed = (reg: Reg): boolean => used[fn.machine.registers.firstUnit(reg)] !== 0;
    const isKernel = info.isKernel;
    this.isKernel = isKernel;
    this.alignment = !isKernel && localAlignment(frame) > STACK_ALIGNMENT ? localAlignment(frame) : 0;
    this.movesStack = makesCalls || frame.hasDynamicAllocation;
    const own = [
      ...(makesCalls ? wordsOf(fn, RETURN_ADDRESS) : []),
      ...(this.movesStack ? [FP] : []),
      ...(this.alignment ? [ALIGNED_BASE] : []),
    ];
    const isSaved = (reg: Reg): boolean => own.includes(reg) || (reg !== SP && isUsed(reg));
    const all = indexesBelow(isKernel ? 0 : VGPR_COUNT);
    this.savedScalars = all.slice(FIRST_PRESERVED_SCALAR, SGPR_COUNT).map(sgpr).filter(isSaved);
    this.savedVectors = [...all.filter(isPreservedVector).map(vgpr), ...all.slice(FIRST_PRESERVED_ACCUMULATOR).map(agpr)].filter(isUsed);
    let lanes = this.savedScalars.length;
    this.firstLanes.clear();
    for (const slot of spills) {
      this.firstLanes.set(slot, lanes);
      lanes += frame.size(slot) / 4;
      frame.discard(slot);
    }
    const isFree = (index: number): boolean => !isUsed(vgpr(index)) && (!makesCalls || isPreservedVector(index));
    this.banks =
      lanes === 0
        ? []
        : indexesBelow(vectorLimit(context))
            .filter(isFree)
            .slice(0, Math.ceil(lanes / LANES))
            .map(vgpr);
    if (this.banks.length * LANES < lanes) throw fn.error('the function needs more registers than there are');
    this.savesOffset = 0;
    for (let object = 0 as FrameObject; object < frame.count; object++) {
      if (frame.kind(object) === FrameKind.Incoming)
        this.savesOffset = Math.max(this.savesOffset, alignTo(frame.offset(object) + frame.size(object), 4));
    }
    const end =
      placeLocals(fn, this.savesOffset + (isKernel ? 0 : 4 * (this.banks.length + this.savedVectors.length)), false) + this.alignment;
    this.size = alignTo(end, this.movesStack ? STACK_ALIGNMENT : 4);
    if (this.size > MAX_STACK_BYTES)
      throw fn.error(`the stack frame has ${this.size} bytes, and a lane can have at most ${MAX_STACK_BYTES}`);
    info.stackBytes = this.size + frame.outgoingBytes;
    info.hasDynamicStack = frame.hasDynamicAllocation;
  }

  emitPrologue(builder: Builder): void {
    if (this.isKernel) {
      if (this.movesStack) emit(builder, Amdgpu.S_MOV_B32, SP, smallImm(this.size));
      return;
    }
    this.transferVectors(builder, false);
    for (const [lane, reg] of this.savedScalars.entries()) this.transferScalar(builder, false, reg, lane);
    if (this.alignment) {
      emit(builder, Amdgpu.S_ADD_I32, ALIGNED_BASE, SP, builder.fn.pool.imm(this.alignment - 1));
      emit(builder, Amdgpu.S_AND_B32, ALIGNED_BASE, ALIGNED_BASE, builder.fn.pool.imm(-this.alignment));
    }
    if (!this.movesStack) return;
    emit(builder, Amdgpu.S_MOV_B32, FP, SP);
    emit(builder, Amdgpu.S_ADD_I32, SP, SP, smallImm(this.size));
  }

  emitEpilogue(builder: Builder): void {
    if (this.isKernel) return;
    if (this.movesStack) emit(builder, Amdgpu.S_MOV_B32, SP, FP);
    for (const [lane, reg] of this.savedScalars.entries()) this.transferScalar(builder, true, reg, lane);
    this.transferVectors(builder, true);
  }

  emitStackRestore(): never {
    throw new Error('no callee of this target pops its arguments');
  }

  resolveFrameOperand(builder: Builder, inst: Inst, index: number): void {
    const { fn } = builder;
    const object = payloadOf(fn.operand(inst, index)) as FrameObject;
    const base = this.baseOf(fn.frame.kind(object));
    if (fn.opcode(inst) !== Amdgpu.FRAME_ADDRESS) {
      this.address(builder.before(inst), inst, index, base, fn.frame.offset(object) + smallImmValue(fn.operand(inst, index + 1)));
      return;
    }
    fn.setOpcode(inst, base === NO_REG ? Amdgpu.S_MOV_B32 : Amdgpu.S_ADD_I32);
    fn.setOperand(inst, index, smallImm(fn.frame.offset(object)));
    if (base !== NO_REG) fn.addOperand(inst, base);
  }

  emitSpill(builder: Builder, reg: Reg, slot: FrameObject): void {
    this.transferSlot(builder, false, reg, slot);
  }

  emitReload(builder: Builder, reg: Reg, slot: FrameObject): void {
    this.transferSlot(builder, true, reg, slot);
  }

  private baseOf(kind: FrameKind): Reg {
    if (kind === FrameKind.Outgoing) return SP;
    if (this.isKernel) return NO_REG;
    if (this.alignment && kind !== FrameKind.Incoming) return ALIGNED_BASE;
    return this.movesStack ? FP : SP;
  }

  /** Makes a scratch access, whose scalar address is operand `index`, reach `base` plus `offset`. It keeps SCC. */
  private address(builder: Builder, inst: Inst, index: number, base: Reg, offset: number): void {
    const { fn } = builder;
    const far = fitsOffset(Space.Private, offset) ? 0 : offset & ~0xfff;
    if (far !== 0 && base === NO_REG) emit(builder, Amdgpu.S_MOV_B32, SCRATCH, smallImm(far));
    else if (far !== 0) {
      // The sum is even, so its lowest bit can carry SCC across the addition.
      emit(builder, Amdgpu.S_ADDC_U32, SCRATCH, base, smallImm(far));
      emit(builder, Amdgpu.S_BITCMP1_B32, SCRATCH, smallImm(0));
      emit(builder, Amdgpu.S_BITSET0_B32, SCRATCH, smallImm(0), SCRATCH);
    }
    fn.setOperand(inst, index, far === 0 ? base : SCRATCH);
    fn.setOperand(inst, index + 1, smallImm(offset - far));
    if (fn.operand(inst, index) !== NO_REG) return;
    fn.setOpcode(inst, opcodeNamed(fn.machine.instructions.name(fn.opcode(inst)).replace('_SADDR', '_ST')) as Amdgpu);
    for (let i = index + 1; i < fn.operandCount(inst); i++) fn.setOperand(inst, i - 1, fn.operand(inst, i));
    fn.truncateOperands(inst, fn.operandCount(inst) - 1);
  }

  private transferSlot(builder: Builder, loads: boolean, reg: Reg, slot: FrameObject): void {
    const { fn } = builder;
    const words = wordsOf(fn, reg);
    for (let at = 0; at < words.length; ) {
      if (!isInLanes(fn, reg)) this.transferScalar(builder, loads, words[at], (this.firstLanes.get(slot) as number) + at++);
      else at += transferWords(builder, loads, words[at], Math.min(words.length - at, 4), frameOperand(slot), 4 * at);
    }
  }

  private transferScalar(builder: Builder, loads: boolean, reg: Reg, lane: number): void {
    const bank = this.banks[Math.floor(lane / LANES)];
    if (loads) emit(builder, Amdgpu.V_READLANE_B32, reg, bank, smallImm(lane % LANES));
    else emit(builder, Amdgpu.V_WRITELANE_B32, bank, reg, smallImm(lane % LANES), bank);
  }

  /** The stack pointer has its value from the entry. */
  private transferVectors(builder: Builder, loads: boolean): void {
    const { fn } = builder;
    const { banks } = this;
    const all = [...banks, ...this.savedVectors];
    if (!fitsOffset(Space.Private, this.savesOffset + 4 * all.length) && all.length > 0)
      throw fn.error('the stack arguments take too much memory');
    for (const [index, reg] of all.entries()) {
      if (index === 0 && banks.length > 0) emit(builder, Amdgpu.S_OR_SAVEEXEC_B64, SCRATCH_PAIR, smallImm(-1));
      transferWords(builder, loads, reg, 1, SP, this.savesOffset + 4 * index);
      if (index === banks.length - 1) emit(builder, Amdgpu.S_MOV_B64, EXEC, SCRATCH_PAIR);
    }
  }
}

/** Loads or stores `count` registers from `first` on, and returns that count. */
function transferWords(builder: Builder, loads: boolean, first: Reg, count: number, base: Operand, offset: number): number {
  const tuple = tupleClass(isAccumulator(first) ? AmdgpuBank.AccumulatorBank : AmdgpuBank.VectorBank, count) as RegClass;
  const opcode = opcodeNamed(`SCRATCH_${loads ? 'LOAD' : 'STORE'}_DWORD${count > 1 ? `X${count}` : ''}_SADDR`) as Amdgpu;
  emit(builder, opcode, builder.fn.machine.registers.view(first, tuple), base, smallImm(offset));
  return count;
}

/** Which units the code names, and which slots hold scalars. What only callees destroy does not count as used. */
function survey(fn: MachineFunction): { used: Uint8Array; spills: Set<FrameObject> } {
  const { unitCount, unitStart, unitList } = fn.machine.registers;
  const found = { used: new Uint8Array(unitCount), spills: new Set<FrameObject>() };
  const use = (reg: number): void => {
    for (let i = unitStart[reg]; i < unitStart[reg + 1]; i++) found.used[unitList[i]] = 1;
  };
  for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
    for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
      const opcode = fn.opcode(inst);
      for (let i = fn.operandCount(inst) - 1; i >= 0; i--) if (isPhysical(fn.operand(inst, i))) use(fn.operand(inst, i));
      if (opcode === Op.INLINE_ASM) fn.shape(inst)?.implicitDefs.forEach(use);
      else if ((opcode === Op.SPILL || opcode === Op.RELOAD) && !isInLanes(fn, fn.operand(inst, 0)))
        found.spills.add(payloadOf(fn.operand(inst, 1)) as FrameObject);
    }
  }
  return found;
}
