/**
 * Inserts `s_nop` where hazard-rules.ts wants wait states between two instructions. It keeps the few recent operands whose delays
 * have not run out, and compares each instruction with them. Where the hardware may replay memory instructions, it also breaks
 * up the runs of them that overwrite their own sources.
 */
import type { Context, Pass } from '../../../codegen/context.ts';
import { Trait } from '../../../mc/instructions.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { type Block, NO_BLOCK, NO_INST } from '../../../mir/operands.ts';
import { EpochMap } from '../../../support/arrays.ts';
import { Amdgpu } from '../generated/instructions.ts';
import { Setting } from '../mc/gpu.ts';
import type { GpuSubtarget } from '../subtarget.ts';
import { Clause } from './clauses.ts';
import { StateFiller } from './filling.ts';
import { type Footprint, footprintFor, insertControl } from './footprint.ts';
import { type Ages, InFlight } from './in-flight.ts';
import { type Hazard, RecentHazards } from './recent.ts';

/** The most that one `s_nop` gives. */
const MAX_NOP_STATES = 16;

export class WaitStateInsertion implements Pass {
  private readonly fn: MachineFunction;
  private readonly footprint: Footprint;
  private readonly recent: RecentHazards;
  private readonly filler: StateFiller;
  private readonly clause: Clause;
  private readonly inFlight: InFlight<Hazard>;
  /** By instruction: the wait states before it. */
  private readonly plan = new EpochMap<number>(0);
  /** By block. */
  private readonly filled = new EpochMap<number>(0);
  private readonly resume = (age: number, hazard: Hazard): void => this.recent.resume(hazard, age);

  constructor(private readonly context: Context) {
    this.fn = context.fn;
    this.footprint = footprintFor(context.fn);
    this.recent = new RecentHazards(context.fn, this.footprint);
    this.filler = new StateFiller(context.fn, this.footprint, this.recent);
    this.clause = new Clause(context.fn, this.footprint);
    this.inFlight = new InFlight(context.fn.graph, (block, entering) => this.visit(block, entering));
  }

  run(): void {
    const { fn, plan, clause } = this;
    const { graph } = fn;
    plan.clear();
    this.recent.beginFunction();
    this.filler.beginFunction();
    this.filled.clear();
    this.inFlight.solve();
    const { xnack } = (this.context.subtarget as GpuSubtarget).gpu;
    const replaysLoads = xnack === Setting.Any || xnack === Setting.On;
    clause.end();
    for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block)) {
      for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
        let states = plan.get(inst);
        if (states > 0) clause.end();
        if (replaysLoads && !clause.add(inst)) states = 1;
        for (; states > 0; states -= MAX_NOP_STATES) insertControl(fn, block, inst, Amdgpu.S_NOP, Math.min(states, MAX_NOP_STATES) - 1);
      }
    }
  }

  private visit(block: Block, entering: Ages<Hazard> | undefined): void {
    const { filler } = this;
    filler.tookEarlier = false;
    this.walk(block, entering, this.context.optimize && !this.filled.get(block));
    this.filled.set(block, 1);
    if (filler.tookEarlier) this.walk(block, entering, false);
    this.recent.passOn(this.inFlight);
  }

  private walk(block: Block, entering: Ages<Hazard> | undefined, fills: boolean): void {
    const { fn, recent, footprint } = this;
    recent.clear();
    entering?.forEach(this.resume);
    for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
      if (!footprint.read(inst)) continue;
      let states = recent.statesBefore(inst);
      if (states > 0 && fills) {
        const filler = this.filler.fill(inst);
        if (filler !== NO_INST) {
          inst = filler;
          states = 0;
        }
        footprint.read(inst);
      }
      this.plan.set(inst, states);
      recent.issue(inst, states);
      // A second branch does not delay the way that the first takes.
      if (fn.traits(inst) & Trait.Terminator) break;
    }
  }
}
