/**
 * Puts one variable into SSA form. A walk back from its reads finds the blocks that it is live into, and each of them that has
 * several predecessors gets a phi. A phi whose sources are all one value is dropped before it is ever made. The work is in step
 * with the blocks in which the variable is live. The context's flow analysis must be current.
 */
import { NO_CLASS, type RegClass } from '../../mc/registers.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Block, NO_EDGE, NO_REG, type Reg } from '../../mir/operands.ts';
import type { Type } from '../../mir/types.ts';
import { EpochMap, IntList } from '../../support/arrays.ts';
import type { Context } from '../context.ts';

/** A definition is a register, or the complement of a block, which stands for the value on entry to that block. */
type Definition = number;
const UNKNOWN = NO_REG;

export class SsaVariable {
  /** By block: the last value written, or `NO_REG`. */
  readonly stores = new EpochMap(NO_REG);
  private readonly fn: MachineFunction;
  /** By block: the value on entry. That is the block itself while it may need a phi. */
  private readonly entries = new EpochMap<Definition>(UNKNOWN);
  private readonly liveIn = new IntList<Block>();

  constructor(private readonly context: Context) {
    this.fn = context.fn;
  }

  /** Starts on another variable. */
  reset(): void {
    this.stores.clear();
    this.entries.clear();
    this.liveIn.clear();
  }

  /** Comes once all writes and reads are known. `initial` is asked for the value on entry to the function, if that is read. */
  build(type: Type, initial: (type: Type) => Reg, regClass = NO_CLASS): void {
    this.findLiveBlocks();
    if (this.entries.get(0) !== UNKNOWN) this.entries.set(0, initial(type));
    this.dropTrivialPhis();
    this.makePhis(type, regClass);
  }

  /** After `build`, for a block that was marked. */
  valueOnEntry(block: Block): Reg {
    return this.find(~block) as Reg;
  }

  /** Notes that the value on entry to `block` is read. */
  markLiveIn(block: Block): void {
    if (this.entries.get(block) !== UNKNOWN) return;
    this.entries.set(block, ~block);
    this.liveIn.push(block);
  }

  /** Leaves them in reverse post-order. */
  private findLiveBlocks(): void {
    const { liveIn } = this;
    const { graph } = this.fn;
    const { order } = this.context.flow;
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

  private makePhis(type: Type, regClass: RegClass): void {
    const { fn, liveIn } = this;
    const { builder } = this.context;
    const { graph } = fn;
    for (let i = 0; i < liveIn.length; i++) this.entries.set(liveIn.get(i), fn.newReg(type, regClass));
    for (let i = 0; i < liveIn.length; i++) {
      const block = liveIn.get(i);
      builder.before(fn.firstInst(block)).startWith(Op.PHI, this.entries.get(block) as Reg);
      for (let edge = graph.firstIn(block); edge !== NO_EDGE; edge = graph.nextIn(edge)) builder.add(this.atEndOf(graph.from(edge)) as Reg);
    }
  }
}
