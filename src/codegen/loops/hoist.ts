/**
 * Moves constants and addresses out of loops. The selector makes them at their uses; here equal ones become one register,
 * set before the loop. That is only an offer: if registers are short, the allocator recomputes them where they were.
 */
import { NO_LOOP } from '../../analysis/loops.ts';
import { FIRST_TARGET_OPCODE, Trait } from '../../mc/instructions.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { type Block, type Inst, NO_BLOCK, NO_INST } from '../../mir/operands.ts';
import { IntList } from '../../support/arrays.ts';
import { canRecompute } from '../allocate/values.ts';
import type { Context, Pass } from '../context.ts';

/** A move pays if the new place runs this many times less often. */
const MIN_GAIN = 4;
/** A loop counts as calling if a call runs in this share of its rounds. Across calls, registers are too dear for constants. */
const CALLING_SHARE = 0.2;
const MAX_PER_LOOP = 24;

export class ConstantHoisting implements Pass {
  private readonly fn: MachineFunction;
  private readonly calling = new IntList();
  /** By loop, a list of what was put before it: triples of the instruction, the list's length and the rest of it. */
  private readonly latest = new IntList();
  private readonly hoisted = new IntList();

  constructor(private readonly context: Context) {
    this.fn = context.fn;
  }

  run(): void {
    const { fn } = this;
    const { flow } = this.context;
    const { loops } = flow;
    flow.update();
    if (loops.loopCount === 0) return;
    this.findCallingLoops();
    this.latest.reset(loops.loopCount, -1);
    this.hoisted.clear();
    for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
      const loop = this.outermostWithoutCalls(block);
      if (loop === NO_LOOP) continue;
      const { dominators } = flow;
      const place = dominators.immediateDominator(loops.header(loop)) as Block;
      if (flow.frequency(place) * MIN_GAIN > flow.frequency(block) || !dominators.dominates(place, block)) continue;
      for (let inst = fn.firstInst(block); inst !== NO_INST; ) {
        const next = fn.instAfter(inst);
        if (fn.opcode(inst) >= FIRST_TARGET_OPCODE && canRecompute(fn, inst)) this.hoist(inst, loop, place);
        inst = next;
      }
    }
    fn.resolveAll();
  }

  private findCallingLoops(): void {
    const { fn, calling } = this;
    const { flow } = this.context;
    const { loops } = flow;
    calling.reset(loops.loopCount, 0);
    for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
      const loop = loops.loopOf(block);
      if (loop === NO_LOOP || calling.get(loop) || flow.frequency(block) < flow.frequency(loops.header(loop) as Block) * CALLING_SHARE)
        continue;
      let inst = fn.firstInst(block);
      while (inst !== NO_INST && !(fn.traits(inst) & Trait.Call)) inst = fn.instAfter(inst);
      if (inst !== NO_INST) calling.set(loop, 1);
    }
    for (let loop = 0; loop < loops.loopCount; loop++)
      if (calling.get(loop) && loops.parent(loop) !== NO_LOOP) calling.set(loops.parent(loop), 1);
  }

  private outermostWithoutCalls(block: Block): number {
    const { loops } = this.context.flow;
    let outermost = NO_LOOP;
    for (let loop = loops.loopOf(block); loop !== NO_LOOP && !this.calling.get(loop); loop = loops.parent(loop)) outermost = loop;
    return outermost;
  }

  private hoist(inst: Inst, loop: number, place: Block): void {
    const { fn, hoisted } = this;
    const result = fn.reg(inst, 0);
    const first = this.latest.get(loop);
    for (let at = first; at >= 0; at = hoisted.get(at + 2)) {
      const twin = hoisted.get(at) as Inst;
      if (!fn.hasSameOperands(inst, twin, 1) || fn.regClass(fn.reg(twin, 0)) !== fn.regClass(result)) continue;
      fn.forward(result, fn.reg(twin, 0));
      fn.erase(inst);
      return;
    }
    const count = first < 0 ? 0 : hoisted.get(first + 1);
    if (count === MAX_PER_LOOP) return;
    fn.erase(inst);
    fn.insertBefore(fn.firstExit(place), inst);
    this.latest.set(loop, hoisted.length);
    hoisted.push(inst);
    hoisted.push(count + 1);
    hoisted.push(first);
  }
}
