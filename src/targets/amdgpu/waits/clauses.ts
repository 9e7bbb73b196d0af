/** After a page fault the hardware runs a whole run of scalar, or of vector, memory instructions again. It needs all its sources. */
import { FIRST_TARGET_OPCODE, Trait } from '../../../mc/instructions.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import type { Inst } from '../../../mir/operands.ts';
import { EpochMap } from '../../../support/arrays.ts';
import { Unit, unitsOf } from '../mc/units.ts';
import type { Footprint } from './footprint.ts';

export const enum Access {
  None = 0,
  Read = 1,
  Written = 2,
  Both = 3,
}

export class Clause {
  private unit = 0;
  private hasResults = false;
  private overwritesSource = false;
  /** By operand code. */
  private readonly accesses = new EpochMap<number>(Access.None);

  constructor(
    private readonly fn: MachineFunction,
    private readonly footprint: Footprint,
  ) {}

  end(): void {
    this.unit = 0;
    this.hasResults = this.overwritesSource = false;
    this.accesses.clear();
  }

  /** Takes the next instruction. False if something must part it from those before, in which case it starts a new run. */
  add(inst: Inst): boolean {
    const { fn } = this;
    const unit = unitsOf(fn.opcode(inst)) & (Unit.Smem | Unit.Vmem);
    // What inline assembly holds is unknown, so the run goes on past it.
    if (unit !== this.unit && fn.opcode(inst) >= FIRST_TARGET_OPCODE) this.end();
    if (unit === 0) return true;
    this.footprint.read(inst);
    const followsLoads = this.hasResults;
    this.note(unit);
    // A store could change what an earlier load would read again.
    if (!followsLoads || !(this.overwritesSource || fn.traits(inst) & Trait.MayStore)) return true;
    this.end();
    this.note(unit);
    return false;
  }

  private note(unit: number): void {
    const { footprint, accesses } = this;
    this.unit = unit;
    this.hasResults ||= footprint.resultCount > 0;
    for (let i = 0; i < footprint.length; i++) {
      for (let code = footprint.codes[i], end = code + footprint.words[i]; code < end; code++) {
        accesses.set(code, accesses.get(code) | (i < footprint.resultCount ? Access.Written : Access.Read));
        this.overwritesSource ||= accesses.get(code) === Access.Both;
      }
    }
  }
}
