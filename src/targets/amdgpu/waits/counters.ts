/**
 * Inserts `s_waitcnt` before the first use of what a load brings. Each memory instruction takes a ticket in its line, and each
 * register remembers the ticket of its load. In a line that finishes in order, the count to wait for is the number of later tickets.
 *
 * A callee waits for everything when it starts and before it returns. `S_WAITCNT_soft` waits only for what is in flight.
 */
import type { Context, Pass } from '../../../codegen/context.ts';
import { Trait } from '../../../mc/instructions.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Block, type Inst, NO_BLOCK, NO_INST } from '../../../mir/operands.ts';
import { EpochMap, IntList } from '../../../support/arrays.ts';
import { gpuFunction } from '../function-info.ts';
import { Amdgpu } from '../generated/instructions.ts';
import { MAX_LGKMCNT, MAX_VMCNT, Queue } from '../hazard-rules.ts';
import { type Footprint, footprintFor, insertControl } from './footprint.ts';
import { type Ages, InFlight } from './in-flight.ts';

/** The first two finish in order. The odd ones count on `lgkmcnt`, and the even ones on `vmcnt`. */
const enum Line {
  Vector,
  Local,
  LooseVector,
  Scalar,
  Count,
}

const enum Slot {
  /** Stands for the latest instruction of a line, as if it loaded one more register. */
  Latest = 768,
  PerLine = 769,
}

/** The immediate that waits for nothing, and the bits of `expcnt` in it. */
const NO_WAIT = 0xcf7f;
const EXPORTS = 0x70;
/** A wait this few instructions after another, with no memory instruction between them, joins it. */
const MERGING_REACH = 4;

function vmcnt(immediate: number): number {
  return (immediate & 15) | ((immediate >> 10) & 0x30);
}

function lgkmcnt(immediate: number): number {
  return (immediate >> 8) & 15;
}

function encode(vm: number, lgkm: number, exports: number): number {
  return (vm & 15) | ((vm & 0x30) << 10) | (lgkm << 8) | exports;
}

export class WaitInsertion implements Pass {
  private readonly fn: MachineFunction;
  private readonly footprint: Footprint;
  private readonly inFlight: InFlight<number>;
  /** By instruction: the wait before it. For a wait, what it becomes. */
  private readonly plan = new EpochMap<number>(NO_WAIT);
  /** By line: the last ticket given, and the last that is known to have finished. */
  private readonly issued = new Int32Array(Line.Count);
  private readonly finished = new Int32Array(Line.Count);
  private readonly tickets = new Int32Array(Line.Count * Slot.PerLine);
  private readonly loadedSlots = new IntList();
  /** The counts that the current instruction needs. */
  private vm = MAX_VMCNT;
  private lgkm = MAX_LGKMCNT;
  private readonly resume = (age: number, slot: number): void => this.give(slot, MAX_VMCNT - age);

  constructor(context: Context) {
    this.fn = context.fn;
    this.footprint = footprintFor(context.fn);
    this.inFlight = new InFlight(context.fn.graph, (block, entering) => this.visit(block, entering));
  }

  run(): void {
    const { fn, plan } = this;
    const { graph } = fn;
    plan.clear();
    if (!gpuFunction(fn).isKernel) insertControl(fn, graph.firstBlock(), fn.firstInst(graph.firstBlock()), Amdgpu.S_WAITCNT, 0);
    this.inFlight.solve();
    for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block)) {
      for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
        const immediate = plan.get(inst);
        if (immediate !== NO_WAIT) insertControl(fn, block, inst, Amdgpu.S_WAITCNT, immediate);
        if (isWait(fn.opcode(inst))) fn.erase(inst);
      }
    }
  }

  private visit(block: Block, entering: Ages<number> | undefined): void {
    const { fn, plan, footprint } = this;
    this.enter(entering);
    let lastWait = NO_INST;
    let sinceWait = 0;
    for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
      if (!footprint.read(inst)) continue;
      const exports = this.findNeeds(inst);
      plan.set(inst, NO_WAIT);
      if (this.vm < MAX_VMCNT || this.lgkm < MAX_LGKMCNT || exports !== EXPORTS) {
        if (lastWait === NO_INST || sinceWait > MERGING_REACH) {
          lastWait = inst;
          sinceWait = 0;
        }
        const known = plan.get(lastWait);
        plan.set(
          lastWait,
          encode(Math.min(this.vm, vmcnt(known)), Math.min(this.lgkm, lgkmcnt(known)), Math.min(exports, known & EXPORTS)),
        );
        this.wait(this.vm, this.lgkm);
      }
      if (!isWait(fn.opcode(inst))) sinceWait++;
      // Inline assembly may hold memory instructions of its own, for a later wait to wait for.
      if (footprint.rules.queue !== Queue.None || (fn.traits(inst) & Trait.SideEffects && !isWait(fn.opcode(inst)))) lastWait = NO_INST;
      this.issue(inst);
    }
    this.leave();
  }

  /** Sets `vm` and `lgkm`, and returns the bits of `expcnt`. */
  private findNeeds(inst: Inst): number {
    const { fn, footprint } = this;
    const opcode = fn.opcode(inst);
    this.vm = MAX_VMCNT;
    this.lgkm = MAX_LGKMCNT;
    if (isWait(opcode)) {
      const immediate = fn.pool.immValue(fn.operand(inst, 0));
      const isSoft = opcode === Amdgpu.S_WAITCNT_soft;
      if (!isSoft || this.isBusy(Line.Vector) || this.isBusy(Line.LooseVector)) this.vm = vmcnt(immediate);
      if (!isSoft || this.isBusy(Line.Local) || this.isBusy(Line.Scalar)) this.lgkm = lgkmcnt(immediate);
      return isSoft ? EXPORTS : immediate & EXPORTS;
    }
    const isReturn = (fn.traits(inst) & (Trait.Return | Trait.Call)) === Trait.Return && opcode !== Amdgpu.S_ENDPGM;
    const { tickets } = this;
    const { codes, words } = footprint;
    const { queue } = footprint.rules;
    for (let line = 0; line < Line.Count; line++) {
      if (!this.isBusy(line)) continue;
      if (isReturn) this.need(line, Slot.Latest);
      // A later load of the same line lands later.
      const staysInOrder = (line === Line.Vector && queue === Queue.Vector) || (line === Line.Local && queue === Queue.Local);
      const finished = this.finished[line];
      for (let i = staysInOrder ? footprint.resultCount : 0; i < footprint.length; i++) {
        for (let code = codes[i], end = code + words[i]; code < end; code++)
          if (tickets[line * Slot.PerLine + code] > finished) this.need(line, code);
      }
    }
    return EXPORTS;
  }

  private isBusy(line: Line): boolean {
    return this.tickets[line * Slot.PerLine + Slot.Latest] > this.finished[line];
  }

  private need(line: Line, code: number): void {
    const count = this.ageOf(line, this.tickets[line * Slot.PerLine + code]);
    if (line & 1) this.lgkm = Math.min(this.lgkm, count);
    else this.vm = Math.min(this.vm, count);
  }

  /** The greatest count is no wait, so an older load is waited for with the one below. */
  private ageOf(line: Line, ticket: number): number {
    return line > Line.Local ? 0 : Math.min(this.issued[line] - ticket, (line === Line.Local ? MAX_LGKMCNT : MAX_VMCNT) - 1);
  }

  private wait(vm: number, lgkm: number): void {
    const { issued, finished } = this;
    if (vm < MAX_VMCNT) finished[Line.Vector] = Math.max(finished[Line.Vector], issued[Line.Vector] - vm);
    if (lgkm < MAX_LGKMCNT) finished[Line.Local] = Math.max(finished[Line.Local], issued[Line.Local] - lgkm);
    if (vm === 0) finished[Line.LooseVector] = issued[Line.LooseVector];
    if (lgkm === 0) finished[Line.Scalar] = issued[Line.Scalar];
  }

  private issue(inst: Inst): void {
    const { fn } = this;
    const { queue } = this.footprint.rules;
    if (fn.traits(inst) & Trait.Call) this.wait(0, 0);
    else if (queue === Queue.Vector) this.enqueue(fn.opcode(inst) === Amdgpu.BUFFER_WBL2 ? Line.LooseVector : Line.Vector);
    else if (queue === Queue.Local) this.enqueue(Line.Local);
    else if (queue !== Queue.None) {
      this.enqueue(Line.Scalar);
      if (queue === Queue.Flat) this.enqueue(Line.LooseVector);
    } else if (fn.opcode(inst) === Op.INLINE_ASM) {
      // It may have left loads and stores in flight, which a fence or a return must wait for.
      for (let line = Line.LooseVector; line < Line.Count; line++) this.give(line * Slot.PerLine + Slot.Latest, ++this.issued[line]);
    }
  }

  private enqueue(line: Line): void {
    const { footprint } = this;
    const ticket = ++this.issued[line];
    const first = line * Slot.PerLine;
    this.give(first + Slot.Latest, ticket);
    for (let i = 0; i < footprint.resultCount; i++) {
      for (let code = footprint.codes[i], end = code + footprint.words[i]; code < end; code++) this.give(first + code, ticket);
    }
  }

  private give(slot: number, ticket: number): void {
    if (this.tickets[slot] === 0) this.loadedSlots.push(slot);
    this.tickets[slot] = ticket;
  }

  private enter(entering: Ages<number> | undefined): void {
    for (let line = 0; line < Line.Count; line++) {
      this.issued[line] = MAX_VMCNT;
      this.finished[line] = 0;
    }
    entering?.forEach(this.resume);
  }

  private leave(): void {
    const { tickets, loadedSlots } = this;
    while (loadedSlots.length > 0) {
      const slot = loadedSlots.pop();
      const line = Math.floor(slot / Slot.PerLine);
      if (tickets[slot] > this.finished[line]) this.inFlight.passOn(slot, this.ageOf(line, tickets[slot]));
      tickets[slot] = 0;
    }
  }
}

function isWait(opcode: number): boolean {
  return opcode === Amdgpu.S_WAITCNT || opcode === Amdgpu.S_WAITCNT_soft;
}
