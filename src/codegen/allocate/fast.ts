/**
 * The allocator for unoptimised code: one backward walk. A value gets a register at its last use in a block, and gives it
 * up at its definition. Whatever crosses a block boundary or loses its register is stored once, where it is defined.
 * Blocks come after their dominators, so the walk meets a value's uses first and knows by then whether to store it.
 */

import { type Shape, Trait } from '../../mc/instructions.ts';
import type { RegClass, RegisterInfo } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import {
  type Block,
  type Inst,
  isPhysical,
  isVirtual,
  NO_BLOCK,
  NO_EDGE,
  NO_INST,
  NO_REG,
  OperandKind,
  operandKind,
  payloadOf,
  type Reg,
  Regs,
  wholeReg,
} from '../../mir/operands.ts';
import { IntList, withRoom } from '../../support/arrays.ts';
import { newTable } from '../../support/tables.ts';
import type { Context } from '../context.ts';
import type { Homes } from './homes.ts';
import type { AllocationOrders } from './orders.ts';
import { type MoveSite, ParallelMove } from './parallel-move.ts';
import type { AllocationRules } from './rules.ts';
import { Need, standInForSource, tooFewRegisters } from './stand-ins.ts';
import { isRematerializable, operandIn } from './values.ts';

/** Holds a unit that the code names itself, and reads later. */
const PHYSICAL = -1;

export class FastAllocator implements MoveSite {
  orders!: AllocationOrders;
  rules!: AllocationRules;
  private registers!: RegisterInfo;
  private readonly fn: MachineFunction;
  private readonly builder: Builder;
  private readonly mover: ParallelMove;
  /** By unit: the value in it, `PHYSICAL` or 0; the last instruction that claimed it; and whether the function uses it. */
  private holders = new Int32Array(0);
  private claims = new Int32Array(0);
  private used = new Uint8Array(0);
  /** The units that may have a holder. */
  private readonly held = new IntList();
  /** By value: its register, and whether something reads it from its home. */
  private places = newTable(Int32Array, 4);
  private stored = newTable(Uint8Array, 4);
  private inst = NO_INST;
  /** Where the walk goes on. */
  private next = NO_INST;
  /** Claims for the results of the instruction in hand are `step`, and those that its sources must respect are `step + 1`. */
  private step = 0;

  constructor(
    private readonly context: Context,
    private readonly homes: Homes,
  ) {
    this.fn = context.fn;
    this.builder = context.builder;
    this.mover = new ParallelMove(context.builder, homes, this);
  }

  allocate(orders: AllocationOrders): void {
    const { fn } = this;
    const { graph } = fn;
    const { unitCount } = orders.registers;
    this.orders = orders;
    this.registers = orders.registers;
    this.rules = this.context.subtarget.allocation;
    this.holders = withRoom(this.holders, unitCount);
    this.claims = withRoom(this.claims, unitCount).fill(0);
    this.used = withRoom(this.used, unitCount).fill(0);
    this.places = withRoom(this.places, fn.regLimit);
    this.stored = withRoom(this.stored, fn.regLimit).fill(0, Regs.FirstVirtual, fn.regLimit);
    this.step = 0;
    for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block)) {
      for (let phi = fn.firstInst(block); fn.opcode(phi) === Op.PHI; phi = fn.instAfter(phi)) {
        for (let i = fn.operandCount(phi) - 1; i > 0; i--) this.stored[fn.reg(phi, i)] = 1;
      }
    }
    for (let block = graph.lastBlock(); block !== NO_BLOCK; block = graph.blockBefore(block)) this.allocateBlock(block);
    for (let unit = 0; unit < unitCount; unit++) if (this.used[unit]) fn.frame.usedUnits.push(unit);
  }

  /** On an edge, only the physical registers that are live into its target hold anything. */
  isSpare(reg: Reg): boolean {
    return this.holders[this.registers.firstUnit(reg)] === 0;
  }

  private allocateBlock(block: Block): void {
    const { fn, held, holders } = this;
    let inst = fn.lastInst(block);
    while (inst !== NO_INST && fn.opcode(inst) !== Op.PHI) {
      this.next = fn.instBefore(inst);
      const shape = fn.shape(inst);
      this.inst = inst;
      this.step += 2;
      if (shape) this.allocateInst(inst, shape);
      else if (fn.defCount(inst) > 0) this.allocateCopy(inst);
      inst = this.next;
    }
    const first = inst === NO_INST ? fn.firstInst(block) : fn.instAfter(inst);
    for (let i = 0; i < held.length; i++) {
      if (holders[held.get(i)] > 0) this.reload(holders[held.get(i)] as Reg, this.builder.before(first));
    }
    if (inst !== NO_INST) this.lowerPhis(block);
    while (held.length > 0) holders[held.pop()] = 0;
  }

  private allocateCopy(copy: Inst): void {
    const { fn } = this;
    const source = fn.operandCount(copy) > 1 ? fn.reg(copy, 1) : NO_REG;
    if (isVirtual(fn.operand(copy, 0))) {
      if (this.dropIfUnused(copy)) return;
      this.placeResult(0, isPhysical(source) ? source : NO_REG);
      this.finishResult(undefined, 0);
    } else this.destroy(fn.reg(copy, 0), this.step);
    if (isVirtual(source)) fn.setOperand(copy, 1, operandIn(fn, copy, undefined, 1, this.placeSource(wholeReg(source), fn.reg(copy, 0))));
    else if (source !== NO_REG) this.readPhysical(source);
  }

  private allocateInst(inst: Inst, shape: Shape): void {
    const { fn, step } = this;
    const { defCount, tiedUses, implicitDefs } = shape;
    if (defCount === 1 && this.dropIfUnused(inst)) return;
    const isAsm = fn.opcode(inst) === Op.INLINE_ASM;
    // Results that are written before the sources are read must keep clear of them.
    let early = shape.earlyClobbers !== 0;
    for (let i = 0; i < defCount; i++) if (tiedUses[i] >= 0) early = true;
    for (let i = 0; i < implicitDefs.length; i++) this.destroy(implicitDefs[i] as Reg, isAsm ? step + 1 : step);
    for (let i = 0; i < defCount; i++) if (isPhysical(fn.operand(inst, i))) this.destroy(fn.reg(inst, i), early ? step + 1 : step);
    if (fn.traits(inst) & Trait.Call) this.destroyClobbered(inst);
    if (early) this.readPhysicals(inst, shape);
    for (let i = 0; i < defCount; i++) if (isVirtual(fn.operand(inst, i))) this.placeResult(i, NO_REG);
    for (let i = 0; i < defCount; i++) if (isVirtual(fn.operand(inst, i))) this.finishResult(shape, i);
    if (!early) this.readPhysicals(inst, shape);
    else this.placeTiedSources(inst, shape);
    for (let i = defCount, count = fn.operandCount(inst); i < count; i++) {
      const operand = fn.operand(inst, i);
      if (!isVirtual(operand)) continue;
      const place = this.tryToPlaceSource(wholeReg(operand), NO_REG) || this.placeStandIn(i);
      fn.setOperand(inst, i, operandIn(fn, inst, shape, i, place));
    }
  }

  /** Erases the definition of a value that is only ever recomputed elsewhere. */
  private dropIfUnused(inst: Inst): boolean {
    const result = this.fn.reg(inst, 0);
    if (!isVirtual(result) || this.places[result] !== NO_REG || !isRematerializable(this.fn, result)) return false;
    this.fn.erase(inst);
    return true;
  }

  private placeResult(index: number, hint: Reg): void {
    const value = this.fn.reg(this.inst, index);
    if (this.places[value] === NO_REG) this.occupy(value, this.choose(value, hint, this.step) || this.refuse());
    this.claim(this.places[value] as Reg, this.step);
  }

  private finishResult(shape: Shape | undefined, index: number): void {
    const { fn, inst } = this;
    const value = fn.reg(inst, index);
    const place = this.places[value] as Reg;
    this.vacate(value);
    if (this.stored[value] && !isRematerializable(fn, value))
      this.homes.makeSpill(this.builder.after(inst).start(Op.SPILL, 0).last, place, value);
    fn.setOperand(inst, index, operandIn(fn, inst, shape, index, place));
  }

  private placeTiedSources(inst: Inst, shape: Shape): void {
    const { fn } = this;
    for (let i = 0; i < shape.defCount; i++) this.claim(fn.reg(inst, i), this.step + 1);
    for (let i = 0; i < shape.defCount; i++) {
      const index = shape.tiedUses[i];
      if (index < 0) continue;
      const result = fn.reg(inst, i);
      const source = fn.reg(inst, index);
      if (isVirtual(source)) {
        const wanted =
          source === wholeReg(source) && this.places[source] === NO_REG ? this.registers.view(result, fn.regClass(source)) : NO_REG;
        if (wanted !== NO_REG) this.occupy(source, wanted);
        fn.setOperand(inst, index, operandIn(fn, inst, shape, index, this.placeSource(wholeReg(source), NO_REG)));
      }
      if (fn.operand(inst, index) === result) continue;
      this.builder.before(inst).copy(result, fn.operand(inst, index));
      fn.setOperand(inst, index, result);
    }
  }

  private placeSource(value: Reg, hint: Reg): Reg {
    return this.tryToPlaceSource(value, hint) || this.refuse();
  }

  private tryToPlaceSource(value: Reg, hint: Reg): Reg {
    const place = (this.places[value] as Reg) || this.choose(value, hint, this.step + 1);
    if (place === NO_REG) return NO_REG;
    if (this.places[value] === NO_REG) this.occupy(value, place);
    this.claim(place, this.step + 1);
    return place;
  }

  /** For a source whose few registers the other operands have taken. Its copy goes before those of the tied sources. */
  private placeStandIn(index: number): Reg {
    const { fn, inst } = this;
    const first = this.next === NO_INST ? fn.firstInst(fn.blockOf(inst)) : fn.instAfter(this.next);
    const standIn = standInForSource(this.context, first, inst, index, Need.IfNarrow) || this.refuse();
    this.next = fn.definition(standIn);
    this.places = withRoom(this.places, fn.regLimit);
    this.stored = withRoom(this.stored, fn.regLimit).fill(0, standIn, fn.regLimit);
    return this.placeSource(standIn, NO_REG);
  }

  private refuse(): never {
    throw tooFewRegisters(this.fn, this.inst);
  }

  /** A register for `value` with no claim of `from` or later, or `NO_REG`. If none is free, another value loses its own. */
  private choose(value: Reg, hint: Reg, from: number): Reg {
    const regClass: RegClass = this.fn.regClass(value);
    const wanted = hint === NO_REG ? NO_REG : this.registers.view(hint, regClass);
    if (wanted !== NO_REG && !this.orders.isReserved(wanted) && this.isAvailable(wanted, from, false)) return wanted;
    const order = this.orders.of(regClass);
    for (let i = 0; i < order.length; i++) if (this.isAvailable(order[i] as Reg, from, false)) return order[i] as Reg;
    // The sources that the instruction has yet to claim may lose their registers too: they are then placed again.
    for (let i = order.length - 1; i >= 0; i--) {
      if (!this.isAvailable(order[i] as Reg, from, true)) continue;
      this.destroy(order[i] as Reg, from);
      return order[i] as Reg;
    }
    return NO_REG;
  }

  private isAvailable(reg: Reg, from: number, evicting: boolean): boolean {
    const { unitStart, unitList } = this.registers;
    for (let i = unitStart[reg]; i < unitStart[reg + 1]; i++) {
      const holder = this.holders[unitList[i]];
      if (this.claims[unitList[i]] >= from || (evicting ? holder === PHYSICAL : holder !== 0)) return false;
    }
    return true;
  }

  private claim(reg: Reg, step: number): void {
    const { unitStart, unitList } = this.registers;
    for (let i = unitStart[reg]; i < unitStart[reg + 1]; i++) if (this.claims[unitList[i]] < step) this.claims[unitList[i]] = step;
  }

  private occupy(value: Reg, reg: Reg): void {
    this.places[value] = reg;
    this.hold(reg, value);
  }

  private hold(reg: Reg, holder: number): void {
    const { unitStart, unitList } = this.registers;
    for (let i = unitStart[reg]; i < unitStart[reg + 1]; i++) {
      this.holders[unitList[i]] = holder;
      this.used[unitList[i]] = 1;
      if (holder !== 0) this.held.push(unitList[i]);
    }
  }

  private vacate(value: Reg): void {
    this.hold(this.places[value] as Reg, 0);
    this.places[value] = NO_REG;
  }

  /** Brings `value` to its register at the builder's place. Before that it is at home. */
  private reload(value: Reg, builder: Builder): void {
    this.homes.makeReload(builder.start(Op.RELOAD, 1).last, this.places[value] as Reg, value, this.fn.regClass(value));
    this.stored[value] = 1;
    this.vacate(value);
  }

  /** The instruction in hand overwrites `reg`. */
  private destroy(reg: Reg, claim: number): void {
    const { unitStart, unitList } = this.registers;
    for (let i = unitStart[reg]; i < unitStart[reg + 1]; i++) this.destroyUnit(unitList[i]);
    this.claim(reg, claim);
  }

  private destroyUnit(unit: number): void {
    if (this.holders[unit] > 0) this.reload(this.holders[unit] as Reg, this.builder.after(this.inst));
    this.holders[unit] = 0;
    this.used[unit] = 1;
  }

  private destroyClobbered(call: Inst): void {
    const { fn } = this;
    for (let i = fn.operandCount(call) - 1; i >= 0; i--) {
      if (operandKind(fn.operand(call, i)) !== OperandKind.Clobbers) continue;
      const { units } = fn.machine.clobberSets[payloadOf(fn.operand(call, i))];
      for (let j = 0; j < units.length; j++) this.destroyUnit(units[j]);
    }
  }

  private readPhysicals(inst: Inst, { defCount, implicitUses }: Shape): void {
    const { fn } = this;
    for (let i = 0; i < implicitUses.length; i++) this.readPhysical(implicitUses[i] as Reg);
    for (let i = fn.operandCount(inst) - 1; i >= defCount; i--) if (isPhysical(fn.operand(inst, i))) this.readPhysical(fn.reg(inst, i));
  }

  private readPhysical(reg: Reg): void {
    if (this.orders.isReserved(reg)) return;
    this.destroy(reg, this.step + 1);
    this.hold(reg, PHYSICAL);
  }

  /** Phis live at home, and each edge moves their sources there. */
  private lowerPhis(block: Block): void {
    const { fn, mover } = this;
    const { graph } = fn;
    for (let edge = graph.firstIn(block), index = 1; edge !== NO_EDGE; index++) {
      const next = graph.nextIn(edge);
      let moves = false;
      for (let phi = fn.firstInst(block); fn.opcode(phi) === Op.PHI; phi = fn.instAfter(phi)) {
        if (!mover.isNeeded(fn.reg(phi, index), fn.reg(phi, 0))) continue;
        mover.add(fn.reg(phi, index), fn.reg(phi, 0), fn.regClass(fn.reg(phi, 0)));
        moves = true;
      }
      if (moves) {
        const exit = fn.firstExit(graph.from(edge));
        fn.currentOrigin = fn.origin(exit);
        this.builder.before(fn.opcode(exit) === Op.G_BR ? exit : fn.firstInst(fn.splitEdge(edge)));
        mover.emit();
      }
      edge = next;
    }
    while (fn.opcode(fn.firstInst(block)) === Op.PHI) fn.erase(fn.firstInst(block));
  }
}
