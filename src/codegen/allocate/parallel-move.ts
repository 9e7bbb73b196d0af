/**
 * Turns moves that happen at once into a sequence. A move goes out when nothing still needs what it overwrites. What
 * remains are cycles, and each is broken by putting one source aside, in a free register or on the stack.
 */
import type { RegClass } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { isVirtual, NO_REG, type Reg } from '../../mir/operands.ts';
import { Type } from '../../mir/types.ts';
import { EpochMap, IntList } from '../../support/arrays.ts';
import type { Homes } from './homes.ts';
import type { AllocationOrders } from './orders.ts';
import type { AllocationRules } from './rules.ts';
import { isRematerializable } from './values.ts';

/** What the mover asks of the allocator. */
export interface MoveSite {
  readonly orders: AllocationOrders;
  readonly rules: AllocationRules;
  /** Whether `reg` holds nothing that is needed, either before the moves or after them. */
  isSpare(reg: Reg): boolean;
}

export class ParallelMove {
  private readonly fn: MachineFunction;
  // Places, as `Homes` defines them, and the class of what is moved.
  private readonly sources = new IntList<Reg>();
  private readonly targets = new IntList<Reg>();
  private readonly classes = new IntList<RegClass>();
  /** How many waiting moves read each unit, and after the units each slot. */
  private readonly readers = new EpochMap<number>(0);

  constructor(
    private readonly builder: Builder,
    private readonly homes: Homes,
    private readonly site: MoveSite,
  ) {
    this.fn = builder.fn;
  }

  /** Whether a move between two places does anything. */
  isNeeded(from: Reg, to: Reg): boolean {
    const { fn, homes } = this;
    if (!isVirtual(from)) return isVirtual(to) || fn.machine.registers.firstUnit(from) !== fn.machine.registers.firstUnit(to);
    if (fn.definingOpcode(from) === Op.IMPLICIT_DEF) return false;
    return !isVirtual(to) || isRematerializable(fn, from) || homes.slot(from) !== homes.slot(to);
  }

  /** `regClass` is that of the value in its new place. */
  add(from: Reg, to: Reg, regClass: RegClass): void {
    this.sources.push(from);
    this.targets.push(to);
    this.classes.push(regClass);
  }

  /** Emits the moves that were added, at the builder's place. */
  emit(): void {
    const { sources, targets, classes } = this;
    this.readers.clear();
    if (sources.length === 1) {
      targets.clear();
      classes.clear();
      this.move(sources.pop(), targets.get(0), classes.get(0));
    }
    for (let i = 0; i < sources.length; i++) this.addReaders(sources.get(i), 1);
    while (sources.length > 0) {
      let waiting = 0;
      for (let i = 0; i < sources.length; i++) {
        this.addReaders(sources.get(i), -1);
        if (this.isRead(targets.get(i))) {
          this.addReaders(sources.get(i), 1);
          sources.set(waiting, sources.get(i));
          targets.set(waiting, targets.get(i));
          classes.set(waiting++, classes.get(i));
        } else this.move(sources.get(i), targets.get(i), classes.get(i));
      }
      if (waiting === sources.length) this.breakCycle();
      sources.length = targets.length = classes.length = waiting;
    }
  }

  private breakCycle(): void {
    const { sources, fn } = this;
    let pick = 0;
    while (!this.isTarget(sources.get(pick))) pick++;
    const regClass = this.classes.get(pick);
    const aside = this.spareRegister(regClass) || fn.newReg(Type.None, regClass);
    this.move(sources.get(pick), aside, regClass);
    this.addReaders(sources.get(pick), -1);
    this.addReaders(aside, 1);
    sources.set(pick, aside);
  }

  private isTarget(place: Reg): boolean {
    const { targets, homes, fn } = this;
    if (isVirtual(place) && isRematerializable(fn, place)) return false;
    for (let i = 0; i < targets.length; i++) {
      const target = targets.get(i);
      if (isVirtual(place) !== isVirtual(target)) continue;
      if (isVirtual(place) ? homes.slot(place) === homes.slot(target) : fn.machine.registers.overlaps(place, target)) return true;
    }
    return false;
  }

  private move(from: Reg, to: Reg, regClass: RegClass): void {
    const { builder, homes } = this;
    if (!isVirtual(to)) {
      if (isVirtual(from)) homes.makeReload(builder.start(Op.RELOAD, 1).last, to, from, regClass);
      else builder.copy(to, from);
    } else if (!isVirtual(from) && this.fn.machine.registers.view(from, regClass) !== NO_REG) {
      homes.makeSpill(builder.start(Op.SPILL, 0).last, from, to);
    } else this.moveThroughRegister(from, to, regClass);
  }

  private moveThroughRegister(from: Reg, to: Reg, regClass: RegClass): void {
    const spare = this.spareRegister(regClass);
    if (spare !== NO_REG) {
      this.move(from, spare, regClass);
      this.move(spare, to, regClass);
      return;
    }
    const borrowed = this.site.orders.of(regClass)[0] as Reg;
    const widest = this.site.rules.widestClass(this.fn, regClass);
    const saved = this.fn.newReg(Type.None, widest);
    this.move(borrowed, saved, widest);
    this.move(from, borrowed, regClass);
    this.move(borrowed, to, regClass);
    this.move(saved, borrowed, widest);
  }

  private spareRegister(regClass: RegClass): Reg {
    const order = this.site.orders.of(regClass);
    for (let i = 0; i < order.length; i++) {
      const reg = order[i] as Reg;
      if (this.isRead(reg) || !this.site.isSpare(reg)) continue;
      for (const unit of this.fn.machine.registers.tables.units[reg]) this.fn.frame.usedUnits.push(unit);
      return reg;
    }
    return NO_REG;
  }

  private addReaders(place: Reg, count: number): void {
    const { readers } = this;
    const { unitStart, unitList, unitCount } = this.fn.machine.registers;
    if (!isVirtual(place)) {
      for (let i = unitStart[place]; i < unitStart[place + 1]; i++) readers.set(unitList[i], readers.get(unitList[i]) + count);
    } else if (!isRematerializable(this.fn, place)) {
      const key = unitCount + this.homes.slot(place);
      readers.set(key, readers.get(key) + count);
    }
  }

  private isRead(place: Reg): boolean {
    const { unitStart, unitList, unitCount } = this.fn.machine.registers;
    if (isVirtual(place)) return this.readers.get(unitCount + this.homes.slot(place)) > 0;
    for (let i = unitStart[place]; i < unitStart[place + 1]; i++) if (this.readers.get(unitList[i]) > 0) return true;
    return false;
  }
}
