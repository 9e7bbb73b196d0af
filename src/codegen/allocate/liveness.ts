/**
 * Finds where each register is live. One forward walk records every use and marks the slots of physical registers.
 * The code is in SSA form, so a value's range is then found by walking back from its uses to its one definition.
 */

import type { Shape } from '../../mc/instructions.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import {
  type Inst,
  isPhysical,
  isVirtual,
  NO_EDGE,
  NO_REG,
  OperandKind,
  operandKind,
  payloadOf,
  type Reg,
  Regs,
  wholeReg,
} from '../../mir/operands.ts';
import { IntList, withRoom } from '../../support/arrays.ts';
import { lowestBit } from '../../support/math.ts';
import { newTable } from '../../support/tables.ts';
import type { Occupancy } from './occupancy.ts';
import type { AllocationOrders } from './orders.ts';
import type { Positions } from './positions.ts';
import { Segments } from './segments.ts';
import { UseFlag, Uses } from './uses.ts';
import { isCommutable, isHomeCopy, isRematerializable } from './values.ts';

const NO_USE = -1;
const UNDEFINED = -1;

export class Liveness {
  readonly segments = new Segments();
  /** In the order of their positions, and then those on edges. */
  readonly uses = new Uses();
  /** By use: its register. */
  readonly usedRegs = new IntList<Reg>();
  /** The virtual registers that the code defines, in order. */
  readonly defined = new IntList<Reg>();
  readonly phis = new IntList<Inst>();
  /** The positions of the instructions that have a tied result. */
  readonly tiedPositions = new IntList();
  /** By register: its run of segments. */
  firstSegments = newTable(Int32Array, 4);
  segmentLimits = newTable(Int32Array, 4);
  private definitionSlots = newTable(Int32Array, 4);
  private lastUses = newTable(Int32Array, 4);
  private readonly previousUses = new IntList();
  /** By unit: the slot of its latest definition. */
  private unitDefinitions = new Int32Array(0);
  /** By rank, for the value in hand: whether it is live in the block, and until which slot. */
  private liveBlocks = newTable(Int32Array);
  private reaches = newTable(Int32Array);
  private readonly pending = new IntList();
  private orders!: AllocationOrders;
  private marksReserved = true;

  constructor(
    private readonly fn: MachineFunction,
    private readonly positions: Positions,
    private readonly occupancy: Occupancy,
  ) {}

  /** Reserved registers need marks only if the caller will ask which units are used. */
  compute(orders: AllocationOrders, marksReserved: boolean): void {
    const { fn, positions, defined } = this;
    this.orders = orders;
    this.marksReserved = marksReserved;
    this.reset();
    for (let rank = 0; rank < positions.rankCount; rank++) {
      const start = positions.startSlot(rank);
      for (let phi = fn.firstInst(positions.block(rank)); fn.opcode(phi) === Op.PHI; phi = fn.instAfter(phi)) {
        this.phis.push(phi);
        this.define(fn.reg(phi, 0), start + 1);
      }
      for (let position = (start >> 1) + 1, end = positions.endSlot(rank) >> 1; position < end; position++)
        this.recordInst(position, start);
    }
    for (let i = 0; i < this.phis.length; i++) this.recordPhiSources(this.phis.get(i));
    for (let i = 0; i < defined.length; i++) this.buildRange(defined.get(i));
  }

  private reset(): void {
    const { fn, positions } = this;
    this.segments.clear();
    this.uses.clear();
    this.usedRegs.clear();
    this.previousUses.clear();
    this.defined.clear();
    this.phis.clear();
    this.tiedPositions.clear();
    this.firstSegments = withRoom(this.firstSegments, fn.regLimit);
    this.segmentLimits = withRoom(this.segmentLimits, fn.regLimit);
    this.definitionSlots = withRoom(this.definitionSlots, fn.regLimit);
    this.lastUses = withRoom(this.lastUses, fn.regLimit).fill(NO_USE, Regs.FirstVirtual, fn.regLimit);
    this.unitDefinitions = withRoom(this.unitDefinitions, fn.machine.registers.unitCount).fill(UNDEFINED);
    this.liveBlocks = withRoom(this.liveBlocks, (positions.rankCount >> 5) + 1);
    this.reaches = withRoom(this.reaches, positions.rankCount);
  }

  private recordInst(position: number, blockStart: number): void {
    const { fn } = this;
    const inst = this.positions.inst(position);
    const shape = fn.shape(inst);
    if (!shape) {
      this.recordGeneric(inst, position, blockStart);
      return;
    }
    const { defCount, tiedUses, implicitUses, implicitDefs } = shape;
    let tied = false;
    for (let i = 0; i < defCount; i++) if (tiedUses[i] >= 0) tied = true;
    if (tied) this.tiedPositions.push(position);
    // A tied result is written before the instruction starts, when its source is copied to it.
    const readEnd = position * 2 + (tied ? 2 : 1);
    let clobbers = -1;
    for (let i = defCount, count = fn.operandCount(inst); i < count; i++) {
      const operand = fn.operand(inst, i);
      if (isVirtual(operand)) {
        if (tied) this.recordSourceOfTied(inst, shape, i, position);
        else this.record(wholeReg(operand), position, UseFlag.Reads | UseFlag.NeedsRegister, NO_REG);
      } else if (operand > 0) this.readPhysical(operand as Reg, blockStart, readEnd);
      else if (operandKind(operand) === OperandKind.Clobbers) clobbers = payloadOf(operand);
    }
    for (let i = 0; i < implicitUses.length; i++) this.readPhysical(implicitUses[i] as Reg, blockStart, readEnd);
    if (clobbers >= 0) this.clobber(fn.machine.clobberSets[clobbers].units, position * 2 + 1);
    // Inline assembly may destroy a register before it has read its operands.
    const clobberStart = position * 2 + (fn.opcode(inst) === Op.INLINE_ASM ? 0 : 1);
    for (let i = 0; i < implicitDefs.length; i++) this.writePhysical(implicitDefs[i] as Reg, clobberStart, position);
    for (let i = 0; i < defCount; i++) {
      const result = fn.reg(inst, i);
      const early = tiedUses[i] < 0 && ((shape.earlyClobbers >> i) & 1) !== 0;
      if (isPhysical(result)) this.writePhysical(result, position * 2 + (early ? 0 : 1), position);
      else {
        const flags = UseFlag.Writes | (early ? UseFlag.Early : 0) | (isRematerializable(fn, result) ? 0 : UseFlag.NeedsRegister);
        this.define(result, position * 2 + (early ? 0 : 1));
        this.record(result, position, flags, tiedUses[i] < 0 ? NO_REG : wholeReg(fn.operand(inst, tiedUses[i])));
      }
    }
  }

  private recordSourceOfTied(inst: Inst, shape: Shape, index: number, position: number): void {
    const { fn } = this;
    const operand = fn.operand(inst, index);
    const reg = wholeReg(operand);
    const result = shape.tiedUses.indexOf(index);
    if (index <= shape.defCount + 1 && isCommutable(fn, inst, shape)) {
      this.record(reg, position, UseFlag.Reads | UseFlag.NeedsRegister, fn.reg(inst, 0));
    } else if (result >= 0) {
      this.record(reg, position, UseFlag.Reads | (reg === operand ? 0 : UseFlag.NeedsRegister), fn.reg(inst, result));
    } else {
      const isTiedToo = shape.defCount === 1 && operand === fn.operand(inst, shape.tiedUses[0]);
      this.record(reg, position, UseFlag.Reads | UseFlag.NeedsRegister | (isTiedToo ? 0 : UseFlag.Late), NO_REG);
    }
  }

  private recordGeneric(inst: Inst, position: number, blockStart: number): void {
    const { fn } = this;
    if (fn.defCount(inst) === 0) return;
    const result = fn.reg(inst, 0);
    const source = fn.operandCount(inst) > 1 ? fn.reg(inst, 1) : NO_REG;
    const needs = source === NO_REG || isHomeCopy(fn, result, source) ? 0 : UseFlag.NeedsRegister;
    if (isVirtual(source)) this.record(wholeReg(source), position, UseFlag.Reads | needs, result);
    else if (source > NO_REG) this.readPhysical(source, blockStart, position * 2 + 1);
    if (isVirtual(result)) {
      this.define(result, position * 2 + 1);
      this.record(result, position, UseFlag.Writes | needs, wholeReg(source));
    } else this.writePhysical(result, position * 2 + 1, position);
  }

  /** A source that can be recomputed is made on its edge, and needs no register before that. */
  private recordPhiSources(phi: Inst): void {
    const { fn, positions } = this;
    const { graph } = fn;
    for (let edge = graph.firstIn(fn.blockOf(phi)), i = 1; edge !== NO_EDGE; edge = graph.nextIn(edge), i++) {
      const source = fn.reg(phi, i);
      if (isRematerializable(fn, source)) continue;
      this.addUse(source, (positions.endSlot(positions.rankOf(graph.from(edge))) >> 1) - 1, UseFlag.OnEdge, NO_REG);
    }
  }

  private define(reg: Reg, slot: number): void {
    this.defined.push(reg);
    this.definitionSlots[reg] = slot;
  }

  private record(reg: Reg, position: number, flags: UseFlag, partner: Reg): void {
    const last = this.lastUses[reg];
    if (last !== NO_USE && this.uses.position(last) === position) this.uses.merge(last, flags, partner);
    else this.addUse(reg, position, flags, partner);
  }

  private addUse(reg: Reg, position: number, flags: UseFlag, partner: Reg): void {
    this.previousUses.push(this.lastUses[reg]);
    this.usedRegs.push(reg);
    this.lastUses[reg] = this.uses.add(position, flags, partner);
  }

  private readPhysical(reg: Reg, blockStart: number, end: number): void {
    if (this.orders.isReserved(reg)) return;
    const { unitStart, unitList } = this.orders.registers;
    for (let i = unitStart[reg]; i < unitStart[reg + 1]; i++) {
      this.occupancy.fixUnit(unitList[i], Math.max(this.unitDefinitions[unitList[i]], blockStart), end);
    }
  }

  private writePhysical(reg: Reg, start: number, position: number): void {
    if (!this.marksReserved && this.orders.isWhollyReserved(reg)) return;
    const { unitStart, unitList } = this.orders.registers;
    for (let i = unitStart[reg]; i < unitStart[reg + 1]; i++) {
      this.unitDefinitions[unitList[i]] = start;
      this.occupancy.fixUnit(unitList[i], start, position * 2 + 2);
    }
  }

  private clobber(units: Int32Array, slot: number): void {
    this.occupancy.fixUnitsAt(units, slot);
    for (let i = 0; i < units.length; i++) this.unitDefinitions[units[i]] = slot;
  }

  private buildRange(reg: Reg): void {
    const { segments, positions, uses } = this;
    const first = segments.count;
    const start = this.definitionSlots[reg];
    const home = positions.rankAt(start);
    const homeStart = positions.startSlot(home);
    const homeEnd = positions.endSlot(home);
    let end = (start | 1) + 1;
    let leavesHome = false;
    for (let use = this.lastUses[reg]; use !== NO_USE; use = this.previousUses.get(use)) {
      const useEnd = uses.end(use);
      if (useEnd > homeStart && useEnd <= homeEnd) end = Math.max(end, useEnd);
      else {
        this.reach(positions.rankAt(useEnd - 1), useEnd);
        leavesHome = true;
      }
    }
    if (leavesHome) this.buildGlobalRange(home, start);
    else segments.extend(first, start, end);
    this.firstSegments[reg] = first;
    this.segmentLimits[reg] = segments.count;
  }

  /** Notes that the value is live from the start of a block until `end`. */
  private reach(rank: number, end: number): void {
    if ((this.liveBlocks[rank >> 5] >> rank) & 1) this.reaches[rank] = Math.max(this.reaches[rank], end);
    else {
      this.liveBlocks[rank >> 5] |= 1 << rank;
      this.reaches[rank] = end;
      this.pending.push(rank);
    }
  }

  private buildGlobalRange(home: number, start: number): void {
    const { positions, pending, liveBlocks, segments } = this;
    const { graph } = this.fn;
    let lowest = home;
    let highest = home;
    liveBlocks[home >> 5] |= 1 << home;
    this.reaches[home] = positions.endSlot(home);
    while (pending.length > 0) {
      const rank = pending.pop();
      lowest = Math.min(lowest, rank);
      highest = Math.max(highest, rank);
      for (let edge = graph.firstIn(positions.block(rank)); edge !== NO_EDGE; edge = graph.nextIn(edge)) {
        const from = positions.rankOf(graph.from(edge));
        this.reach(from, positions.endSlot(from));
      }
    }
    const first = segments.count;
    for (let word = lowest >> 5; word <= highest >> 5; word++) {
      for (let bits = liveBlocks[word]; bits !== 0; bits &= bits - 1) {
        const rank = (word << 5) + lowestBit(bits);
        segments.extend(first, rank === home ? start : positions.startSlot(rank), this.reaches[rank]);
      }
      liveBlocks[word] = 0;
    }
  }
}
