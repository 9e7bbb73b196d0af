/**
 * Hides latency within each block, before allocation. The code keeps its order, except that later instructions move up to where the
 * wave would stand still: loads, with what computes their addresses, before an instruction that waits for memory; and any
 * independent instruction into a gap that would need wait states. Only so many words are loaded ahead, since each takes a register.
 */
import type { Context, Pass } from '../../codegen/context.ts';
import { FIRST_TARGET_OPCODE, Trait } from '../../mc/instructions.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { addressSpace, isPlainAccess, memoryBytes, NO_MEMORY } from '../../mir/memory.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Block, type Inst, isPhysical, isVirtual, NO_BLOCK, NO_INST, wholeReg } from '../../mir/operands.ts';
import { EpochMap, IntList } from '../../support/arrays.ts';
import { Effect, implicitEffects } from './effects.ts';
import { Amdgpu } from './generated/instructions.ts';
import { Unit, unitsOf } from './mc/units.ts';
import { isInLanes } from './registers.ts';
import { Space } from './spaces.ts';

/** How many instructions ahead to look. */
const WINDOW = 48;
const MAX_WORDS_AHEAD = 16;

const enum Kind {
  /** May move wherever its sources are defined. */
  Free,
  Load,
  Store,
  /** Stays where it is, but others may pass it. */
  Fixed,
  /** Nothing passes it. */
  Barrier,
}

export class Scheduler implements Pass {
  private readonly fn: MachineFunction;
  // By instruction of the block.
  private readonly kinds = new EpochMap<Kind>(Kind.Barrier);
  /** When it was issued, counted in instructions from 1. 0 while it is still to come. */
  private readonly times = new EpochMap<number>(0);
  /** For a load, and for what only takes its result apart: the load. */
  private readonly loads = new EpochMap(NO_INST);
  /** The instructions in the window that must stay behind the one in hand. */
  private readonly blocked = new EpochMap<number>(0);
  /** The loads that nothing has waited for yet, in order. */
  private readonly pending = new IntList<Inst>();
  private block = NO_BLOCK;
  private clock = 0;
  /** The loads that are left in the block. */
  private loadCount = 0;

  constructor(context: Context) {
    this.fn = context.fn;
  }

  run(): void {
    const { fn } = this;
    for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
      this.classify(block);
      for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
        const before = fn.instBefore(inst);
        const awaited = this.awaitedBy(inst);
        // What moves up may change SCC, and so cannot come between the instructions that share it.
        if (this.kinds.get(inst) < Kind.Fixed) {
          if (this.loadCount > 0 && awaited >= 0) this.loadAhead(inst);
          while (this.gapBefore(inst) > 0 && this.fillGap(inst));
        }
        this.issue(inst, fn.instBefore(inst) === before ? awaited : this.awaitedBy(inst));
      }
    }
  }

  private classify(block: Block): void {
    const { fn, kinds } = this;
    this.times.clear();
    this.loads.clear();
    this.pending.clear();
    this.block = block;
    this.clock = this.loadCount = 0;
    let needsScc = false;
    for (let inst = fn.lastInst(block); inst !== NO_INST; inst = fn.instBefore(inst)) {
      const effects = implicitEffects(fn, inst);
      const readsScc = (effects & Effect.ReadsScc) !== 0;
      const kind = this.kindOf(inst, effects);
      kinds.set(inst, !needsScc && !readsScc ? kind : kind === Kind.Free ? Kind.Fixed : Kind.Barrier);
      if (kind === Kind.Load) this.loadCount++;
      needsScc = readsScc || (needsScc && !(effects & Effect.SetsScc));
    }
  }

  private kindOf(inst: Inst, effects: Effect): Kind {
    const { fn } = this;
    const opcode = fn.opcode(inst);
    const traits = fn.traits(inst);
    if (opcode === Op.PHI || traits & (Trait.SideEffects | Trait.Terminator | Trait.Call)) return Kind.Barrier;
    for (let i = fn.operandCount(inst) - 1; i >= 0; i--) if (isPhysical(fn.operand(inst, i))) return Kind.Barrier;
    if (!(traits & (Trait.MayLoad | Trait.MayStore))) return effects & Effect.ReadsVcc ? Kind.Barrier : Kind.Free;
    if (fn.memory(inst) === NO_MEMORY || !isPlainAccess(fn.memory(inst))) return Kind.Barrier;
    return traits & Trait.MayStore ? Kind.Store : Kind.Load;
  }

  /** The instruction of this block that defines source `index` of `inst`, or `NO_INST`. */
  private producer(inst: Inst, index: number): Inst {
    const { fn } = this;
    const operand = fn.operand(inst, index);
    const definition = isVirtual(operand) ? fn.definition(wholeReg(operand)) : NO_INST;
    return definition !== NO_INST && fn.blockOf(definition) === this.block ? definition : NO_INST;
  }

  private makesNoCode(inst: Inst): boolean {
    const opcode = this.fn.opcode(inst);
    return opcode < FIRST_TARGET_OPCODE && opcode !== Op.COPY;
  }

  /** The index of the latest pending load whose result `inst` needs, or -1. */
  private awaitedBy(inst: Inst): number {
    const { fn, pending } = this;
    let latest = -1;
    if (pending.length === 0 || this.makesNoCode(inst)) return latest;
    for (let i = fn.operandCount(inst) - 1; i >= fn.defCount(inst); i--) {
      const load = this.loads.get(this.producer(inst, i));
      for (let at = pending.length - 1; load !== NO_INST && at > latest; at--) if (pending.get(at) === load) latest = at;
    }
    return latest;
  }

  private issue(inst: Inst, awaited: number): void {
    const { fn, pending, loads } = this;
    const done = awaited + 1;
    for (let at = done; done > 0 && at < pending.length; at++) pending.set(at - done, pending.get(at));
    pending.length -= done;
    if (!this.makesNoCode(inst)) this.clock += done > 0 ? 2 : 1;
    this.times.set(inst, this.clock + 1);
    if (this.kinds.get(inst) === Kind.Load) {
      loads.set(inst, inst);
      pending.push(inst);
      this.loadCount--;
    } else if (this.makesNoCode(inst) && fn.opcode(inst) !== Op.PHI) {
      for (let i = fn.defCount(inst); i < fn.operandCount(inst); i++) loads.set(inst, loads.get(this.producer(inst, i)) || loads.get(inst));
    }
  }

  /** Moves `inst` before `place`, after those of its producers that are still to come. */
  private hoist(inst: Inst, place: Inst): void {
    const { fn } = this;
    for (let i = fn.defCount(inst); i < fn.operandCount(inst); i++) {
      const producer = this.producer(inst, i);
      if (producer !== NO_INST && this.times.get(producer) === 0) this.hoist(producer, place);
    }
    let after = fn.instAfter(inst);
    fn.erase(inst);
    fn.insertBefore(place, inst);
    this.issue(inst, this.awaitedBy(inst));
    // A tuple is taken apart as soon as it is made.
    while (fn.opcode(after) === Op.REG_SPLIT && this.producer(after, fn.defCount(after)) === inst) {
      const split = after;
      after = fn.instAfter(split);
      fn.erase(split);
      fn.insertBefore(place, split);
      this.issue(split, -1);
    }
  }

  private wordsOf(load: Inst): number {
    return isInLanes(this.fn, this.fn.operand(load, 0)) ? (memoryBytes(this.fn.memory(load)) + 3) >> 2 : 0;
  }

  private loadAhead(place: Inst): void {
    const { fn, kinds, blocked, pending } = this;
    let words = 0;
    for (let at = 0; at < pending.length; at++) words += this.wordsOf(pending.get(at));
    if (words > MAX_WORDS_AHEAD / 2) return;
    blocked.clear();
    // The spaces that have been written since `place`, as bits. Scalar loads read what never changes.
    let written = 0;
    let lastBlocked = place;
    for (let inst = place, seen = 0; seen < WINDOW && kinds.get(inst) !== Kind.Barrier; seen++) {
      const kind = kinds.get(inst);
      const space = kind === Kind.Load || kind === Kind.Store ? addressSpace(fn.memory(inst)) : Space.Flat;
      const spaces = space === Space.Flat ? -1 : 1 << space;
      if (kind === Kind.Store) written |= spaces;
      const mayBeWritten = kind === Kind.Load && written & spaces && !(unitsOf(fn.opcode(inst)) & Unit.Smem);
      if (inst === place || kind >= Kind.Store || mayBeWritten || this.isBlocked(inst)) {
        blocked.set(inst, 1);
        lastBlocked = inst;
      } else if (kind === Kind.Load) {
        words += this.wordsOf(inst);
        if (words > MAX_WORDS_AHEAD) return;
        this.hoist(inst, place);
        inst = lastBlocked;
      }
      inst = fn.instAfter(inst);
    }
  }

  private isBlocked(inst: Inst): boolean {
    const { fn } = this;
    if (this.awaitedBy(inst) >= 0) return true;
    for (let i = fn.operandCount(inst) - 1; i >= fn.defCount(inst); i--) {
      const producer = this.producer(inst, i);
      if (this.blocked.get(producer) !== 0 || (this.makesNoCode(inst) && this.loads.get(producer) !== NO_INST)) return true;
    }
    return false;
  }

  /** About how many wait states `inst` would need if it came next. The hazards pass knows exactly. */
  private gapBefore(inst: Inst): number {
    const { fn } = this;
    const opcode = fn.opcode(inst);
    const readsLane = opcode === Amdgpu.V_READFIRSTLANE_B32 || (opcode === Op.COPY && !isInLanes(fn, fn.operand(inst, 0)));
    if (!(unitsOf(opcode) & Unit.Valu) && !readsLane) return 0;
    let gap = 0;
    for (let i = fn.operandCount(inst) - 1; i >= fn.defCount(inst); i--) {
      const producer = this.producer(inst, i);
      const distance = this.clock + 1 - this.times.get(producer);
      const units = distance < 2 ? unitsOf(fn.opcode(producer)) : Unit.None;
      if (!(units & Unit.Valu)) continue;
      const isSlow = units & (Unit.Transcendental | Unit.Packed) || readsLane;
      gap = Math.max(gap, (!isInLanes(fn, fn.operand(inst, i)) ? 2 : isSlow ? 1 : 0) - distance);
    }
    return gap;
  }

  /** Returns whether it found an instruction to put before `place`. */
  private fillGap(place: Inst): boolean {
    const { fn, kinds } = this;
    for (let inst = fn.instAfter(place), seen = 0; seen < WINDOW && kinds.get(inst) !== Kind.Barrier; inst = fn.instAfter(inst), seen++) {
      if (kinds.get(inst) !== Kind.Free || fn.opcode(inst) < FIRST_TARGET_OPCODE || !this.isReady(inst) || this.gapBefore(inst) > 0)
        continue;
      this.hoist(inst, place);
      return true;
    }
    return false;
  }

  private isReady(inst: Inst): boolean {
    for (let i = this.fn.operandCount(inst) - 1; i >= this.fn.defCount(inst); i--) {
      const producer = this.producer(inst, i);
      if (producer !== NO_INST && this.times.get(producer) === 0) return false;
    }
    return true;
  }
}
