/** Where wait states are needed, moves a nearby instruction that depends on nothing in between, to take the place of `s_nop`. */
import { Trait } from '../../../mc/instructions.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, isPhysical, NO_INST, type Reg } from '../../../mir/operands.ts';
import { EpochMap } from '../../../support/arrays.ts';
import { Unit, unitsOf } from '../mc/units.ts';
import { EXEC } from '../registers.ts';
import { Access } from './clauses.ts';
import type { Footprint } from './footprint.ts';
import type { RecentHazards } from './recent.ts';

/** How many instructions are looked at. */
const REACH = 24;
/** Nothing moves past these, which `s_waitcnt` is among. */
const FENCES = Trait.SideEffects | Trait.Terminator | Trait.Call;

export class StateFiller {
  /** An instruction has been taken from among those already passed, which may now need more wait states. */
  tookEarlier = false;
  /** By register unit: what the instructions that would be passed do with it. */
  private readonly passed = new EpochMap<number>(Access.None);
  private readonly fillers = new EpochMap<number>(0);

  constructor(
    private readonly fn: MachineFunction,
    private readonly footprint: Footprint,
    private readonly recent: RecentHazards,
  ) {}

  beginFunction(): void {
    this.fillers.clear();
  }

  /** `stalled` has just been found to need wait states. Returns what now stands before it, or `NO_INST`. Changes the footprint. */
  fill(stalled: Inst): Inst {
    const { cause } = this.recent;
    const later = this.findFiller(stalled, cause, true);
    const filler = later || this.findFiller(stalled, cause, false);
    if (filler === NO_INST) return NO_INST;
    this.tookEarlier ||= later === NO_INST;
    this.fillers.set(filler, 1);
    this.fn.erase(filler);
    this.fn.insertBefore(stalled, filler);
    return filler;
  }

  /** An earlier instruction helps only if it comes from before the one that is waited for. */
  private findFiller(stalled: Inst, cause: Inst, isLater: boolean): Inst {
    const { fn, footprint } = this;
    let helps = isLater;
    this.passed.clear();
    for (let inst = stalled, count = 0; inst !== NO_INST && count < REACH; count++) {
      if (fn.traits(inst) & FENCES) break;
      const isFree = fn.opcode(inst) !== Op.IMPLICIT_DEF && this.pass(inst);
      if (count > 0 && helps && isFree && !(fn.traits(inst) & (Trait.MayLoad | Trait.MayStore)) && !this.fillers.get(inst)) {
        footprint.read(inst);
        if ((footprint.units & (Unit.Salu | Unit.Valu)) !== 0 && this.recent.statesBefore(inst) === 0) return inst;
      }
      helps ||= inst === cause;
      inst = isLater ? fn.instAfter(inst) : fn.instBefore(inst);
    }
    return NO_INST;
  }

  /** Adds `inst` to those passed, and returns whether it is independent of the others. */
  private pass(inst: Inst): boolean {
    const isFree = !this.visit(inst, false);
    this.visit(inst, true);
    return isFree;
  }

  private visit(inst: Inst, records: boolean): boolean {
    const { fn } = this;
    const { defCount, implicitDefs, implicitUses } = fn.machine.instructions.shape(fn.opcode(inst));
    let conflicts = false;
    for (let i = fn.operandCount(inst) - 1; i >= 0; i--) {
      const reg = fn.reg(inst, i);
      if (isPhysical(reg) && this.touch(reg, i < defCount ? Access.Written : Access.Read, records)) conflicts = true;
    }
    for (let i = 0; i < implicitDefs.length; i++) if (this.touch(implicitDefs[i] as Reg, Access.Written, records)) conflicts = true;
    for (let i = 0; i < implicitUses.length; i++) if (this.touch(implicitUses[i] as Reg, Access.Read, records)) conflicts = true;
    return (unitsOf(fn.opcode(inst)) & Unit.Valu) !== 0 && this.touch(EXEC, Access.Read, records) ? true : conflicts;
  }

  private touch(reg: Reg, access: Access, records: boolean): boolean {
    const { passed } = this;
    const { unitStart, unitList } = this.fn.machine.registers;
    let known: number = Access.None;
    for (let at = unitStart[reg]; at < unitStart[reg + 1]; at++) {
      known |= passed.get(unitList[at]);
      if (records) passed.set(unitList[at], passed.get(unitList[at]) | access);
    }
    return access === Access.Written ? known !== Access.None : (known & Access.Written) !== 0;
  }
}
