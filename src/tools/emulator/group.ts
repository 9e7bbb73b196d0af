/** Runs one work-group at a time. Its waves take turns, so that one may spin until another stores. */
import { CompileError } from '../../support/diagnostics.ts';
import { Queue } from '../../targets/amdgpu/hazard-rules.ts';
import { Code } from '../../targets/amdgpu/mc/codes.ts';
import { Unit } from '../../targets/amdgpu/mc/forms.ts';
import { Counters } from './checks/counters.ts';
import { LocalRaces } from './checks/local-races.ts';
import { WaitStates } from './checks/wait-states.ts';
import type { Kernel } from './code-object.ts';
import { Fault } from './fault.ts';
import type { AddressSpace, Region } from './memory/address-space.ts';
import { Program } from './program.ts';
import { LANES, Mode, POISON, Status, Wave } from './wave.ts';

/** The instructions of one turn. */
const TURN = 4096;

export interface GroupSetup {
  readonly kernel: Kernel;
  readonly memory: AddressSpace;
  /** The loaded code object. */
  readonly image: Region;
  readonly localBytes: number;
  /** For each lane; a multiple of 4. */
  readonly scratchBytes: number;
  readonly checks: boolean;
  readonly maxSteps: number;
}

export class Group {
  readonly kernel: Kernel;
  readonly memory: AddressSpace;
  readonly image: Region;
  readonly localBytes: number;
  readonly scratchBytes: number;
  readonly checks: boolean;
  readonly local: DataView;
  readonly races: LocalRaces | undefined;
  /** Over all groups so far. */
  waveInstructions = 0;
  laneInstructions = 0;
  private readonly maxSteps: number;
  private readonly program: Program;
  private readonly waves: Wave[] = [];
  private readonly counters: Counters[] = [];
  private readonly waitStates: WaitStates[] = [];
  private id: readonly number[] = [];
  private stepsLeft = 0;

  constructor(setup: GroupSetup) {
    this.kernel = setup.kernel;
    this.memory = setup.memory;
    this.image = setup.image;
    this.localBytes = setup.localBytes;
    this.scratchBytes = setup.scratchBytes;
    this.checks = setup.checks;
    this.maxSteps = setup.maxSteps;
    this.local = new DataView(new ArrayBuffer(4 * Math.ceil(setup.localBytes / 4)));
    this.races = setup.checks ? new LocalRaces(setup.localBytes) : undefined;
    this.program = new Program(setup.kernel, setup.checks);
  }

  /** `prepare` gives each wave its first registers. */
  run(id: readonly number[], waveCount: number, prepare: (wave: Wave) => void): void {
    while (this.waves.length < waveCount) {
      this.waves.push(new Wave(this, this.waves.length));
      this.counters.push(new Counters());
      this.waitStates.push(new WaitStates((address) => this.program.at(address).hazards, this.kernel.replaysLoads));
    }
    this.id = id;
    this.stepsLeft = this.maxSteps;
    new Int32Array(this.local.buffer).fill(POISON);
    let waves = this.waves.slice(0, waveCount);
    for (const wave of waves) {
      wave.restart(this.kernel.entry, this.kernel.mode);
      prepare(wave);
    }
    this.races?.passBarrier(this.counters);
    while (waves.length > 0) {
      for (const wave of waves) this.takeTurn(wave);
      // A barrier does not wait for waves that have ended.
      waves = waves.filter(({ status }) => status !== Status.Ended);
      if (waves.some(({ status }) => status === Status.Running)) continue;
      for (const wave of waves) wave.status = Status.Running;
      this.races?.passBarrier(this.counters);
    }
  }

  private takeTurn(wave: Wave): void {
    const { program, races } = this;
    const counters = this.counters[wave.index];
    const waitStates = this.waitStates[wave.index];
    let address = wave.pc;
    let steps = 0;
    let lanes = 0;
    try {
      for (; steps < TURN && wave.status === Status.Running; steps++) {
        address = wave.pc;
        let step = program.at(address);
        if (steps === this.stepsLeft) throw new Fault(`the group has reached its limit of ${this.maxSteps} steps`);
        if (wave.mode & (1 << Mode.Indexing) && step.units & Unit.Valu) step = program.indexed(address, wave.scalars[Code.M0]);
        if (races !== undefined) {
          if (step.wait >= 0) counters.wait(step.wait);
          else counters.issue(step.counters, address);
          waitStates.issue(step.hazards);
          // Flat stores may or may not be in the local queue, and take no part in finding races.
          races.ticket = step.counters.queue === Queue.Local ? counters.local.issued : 0;
          races.address = address;
        }
        lanes += step.units & (Unit.Salu | Unit.Smem) ? 1 : wave.lanes().count;
        wave.pc = address + step.size;
        wave.steps++;
        step.action(wave);
      }
    } catch (error) {
      throw error instanceof Fault ? this.explain(error, wave, address) : error;
    }
    this.stepsLeft -= steps;
    this.waveInstructions += steps;
    this.laneInstructions += lanes;
    if (wave.status !== Status.Ended) return;
    counters.wait(0);
    waitStates.settle();
  }

  private explain({ message, lane, earlier }: Fault, wave: Wave, address: number): CompileError {
    const { list, count } = wave.lanes();
    const lanes = lane !== undefined || count > 0 ? `lane ${lane ?? list[0]}` : 'no active lane';
    const others = lane === undefined && count > 1 ? ` and ${count === LANES ? 'all' : count - 1} others` : '';
    const notes = [`in group ${this.id.join(',')}, wave ${wave.index}, ${lanes}${others}`];
    if (earlier !== undefined) notes.push(`the earlier instruction is ${this.program.describe(earlier)}`);
    return new CompileError(
      `${this.program.describe(address)}: ${message}`,
      undefined,
      notes.map((note) => ({ message: note })),
    );
  }
}
