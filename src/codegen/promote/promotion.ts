/**
 * Moves local variables from the stack to virtual registers, so that front ends need no optimiser to get good code.
 *
 * One variable at a time, a walk back from its loads finds the blocks that it is live into, and each of them that has
 * several predecessors gets a phi. A phi whose sources are all one value is dropped before it is ever made. The work for a
 * variable is in step with the blocks in which it is live.
 */
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Block, NO_EDGE, NO_REG, type Reg } from '../../mir/operands.ts';
import { EpochMap, IntList } from '../../support/arrays.ts';
import type { Context, Pass } from '../context.ts';
import { NO_VARIABLE, Variables } from './variables.ts';

/** A definition is a register, or the complement of a block, which stands for the value on entry to that block. */
type Definition = number;
const NO_ACCESS = -1;
const UNKNOWN = NO_REG;

export class SlotPromotion implements Pass {
  private readonly fn: MachineFunction;
  private readonly variables: Variables;
  /** By variable, a list of its accesses in order. */
  private readonly firstAccesses = new IntList();
  private readonly nextAccesses = new IntList();
  // For the variable in hand, by block: the last value stored, and the value on entry. That is the block itself while it may need a phi.
  private readonly stores = new EpochMap(NO_REG);
  private readonly entries = new EpochMap<Definition>(UNKNOWN);
  private readonly liveIn = new IntList<Block>();
  private readonly exposedLoads = new IntList();

  constructor(private readonly context: Context) {
    this.fn = context.fn;
    this.variables = new Variables(context.fn);
  }

  run(): void {
    const { fn, variables, firstAccesses, nextAccesses } = this;
    // After a second return, a variable must hold what was last stored, which no edge carries.
    if (fn.frame.callsReturnsTwice || !variables.find()) return;
    firstAccesses.reset(variables.types.length, NO_ACCESS);
    nextAccesses.reset(variables.accesses.length, NO_ACCESS);
    for (let access = variables.accesses.length - 1; access >= 0; access--) {
      const variable = variables.of(access);
      if (variable === NO_VARIABLE) continue;
      nextAccesses.set(access, firstAccesses.get(variable));
      firstAccesses.set(variable, access);
    }
    this.context.flow.update();
    for (let variable = 0; variable < firstAccesses.length; variable++)
      if (firstAccesses.get(variable) !== NO_ACCESS) this.promote(variable);
    variables.discardObjects();
    fn.resolveAll();
  }

  private promote(variable: number): void {
    const { fn, stores, exposedLoads } = this;
    const { accesses, types } = this.variables;
    stores.clear();
    this.entries.clear();
    this.liveIn.length = exposedLoads.length = 0;
    for (let access = this.firstAccesses.get(variable); access !== NO_ACCESS; access = this.nextAccesses.get(access)) {
      const inst = accesses.get(access);
      const block = fn.blockOf(inst);
      if (fn.opcode(inst) === Op.G_STORE) stores.set(block, fn.reg(inst, 0));
      else if (stores.get(block) !== NO_REG) fn.forward(fn.reg(inst, 0), stores.get(block));
      else {
        exposedLoads.push(fn.reg(inst, 0));
        exposedLoads.push(block);
        this.markLiveIn(block);
      }
      fn.erase(inst);
    }
    if (exposedLoads.length === 0) return;
    this.findLiveBlocks();
    if (this.entries.get(0) !== UNKNOWN) this.entries.set(0, this.context.builder.undef(types.get(variable)));
    this.dropTrivialPhis();
    this.makePhis(variable);
    for (let i = 0; i < exposedLoads.length; i += 2) fn.forward(exposedLoads.get(i) as Reg, this.find(~exposedLoads.get(i + 1)) as Reg);
  }

  private markLiveIn(block: Block): void {
    if (this.entries.get(block) !== UNKNOWN) return;
    this.entries.set(block, ~block);
    this.liveIn.push(block);
  }

  /** Leaves them in reverse post-order. */
  private findLiveBlocks(): void {
    const { liveIn } = this;
    const { graph } = this.fn;
    const { order } = this.context.flow.dominators;
    for (let i = 0; i < liveIn.length; i++) {
      for (let edge = graph.firstIn(liveIn.get(i)); edge !== NO_EDGE; edge = graph.nextIn(edge)) {
        if (this.stores.get(graph.from(edge)) === NO_REG) this.markLiveIn(graph.from(edge));
      }
    }
    const blocks = liveIn.view();
    for (let i = 0; i < blocks.length; i++) blocks[i] = order.position(blocks[i]);
    blocks.sort();
    for (let i = 0; i < blocks.length; i++) blocks[i] = order.at(blocks[i]);
  }

  /** What a definition has turned out to be. */
  private find(definition: Definition): Definition {
    let found = definition;
    while (found < 0 && this.entries.get(~found) !== found) found = this.entries.get(~found);
    if (definition < 0 && found !== definition) this.entries.set(~definition, found);
    return found;
  }

  private atEndOf(block: Block): Definition {
    return this.stores.get(block) || this.find(~block);
  }

  /** Each round settles one more level of loops. */
  private dropTrivialPhis(): void {
    const { liveIn, entries } = this;
    const { graph } = this.fn;
    for (let before = 0; before !== liveIn.length; ) {
      before = liveIn.length;
      liveIn.length = 0;
      for (let i = 0; i < before; i++) {
        const block = liveIn.get(i);
        if (block === 0) continue;
        let only: Definition = UNKNOWN;
        let edge = graph.firstIn(block);
        for (; edge !== NO_EDGE; edge = graph.nextIn(edge)) {
          const source = this.atEndOf(graph.from(edge));
          if (source === ~block) continue;
          if (only !== UNKNOWN && source !== only) break;
          only = source;
        }
        if (edge === NO_EDGE) entries.set(block, only);
        else liveIn.push(block);
      }
    }
  }

  private makePhis(variable: number): void {
    const { fn, liveIn } = this;
    const { builder } = this.context;
    const { graph } = fn;
    for (let i = 0; i < liveIn.length; i++) this.entries.set(liveIn.get(i), fn.newReg(this.variables.types.get(variable)));
    for (let i = 0; i < liveIn.length; i++) {
      const block = liveIn.get(i);
      builder
        .before(fn.firstInst(block))
        .start(Op.PHI, 1)
        .add(this.entries.get(block) as Reg);
      for (let edge = graph.firstIn(block); edge !== NO_EDGE; edge = graph.nextIn(edge)) builder.add(this.atEndOf(graph.from(edge)) as Reg);
    }
  }
}
