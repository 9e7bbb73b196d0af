/**
 * Carries what is still in flight along the edges of the graph. Each thing has an age, and where paths meet the least age counts.
 * A wait that one path needs also serves the others, so what leaves a block can shrink as what enters it grows. What enters
 * is therefore only ever added to, which ends the search, and each block's last visit has seen all that can reach it.
 */
import type { FlowGraph } from '../../../mir/flow-graph.ts';
import { type Block, NO_BLOCK, NO_EDGE } from '../../../mir/operands.ts';
import { IntList } from '../../../support/arrays.ts';

export type Ages<Key> = ReadonlyMap<Key, number>;

export class InFlight<Key> {
  private readonly entering: (Map<Key, number> | undefined)[] = [];
  private readonly stale = new IntList();
  private block = NO_BLOCK;
  private isSettled = false;

  constructor(
    private readonly graph: FlowGraph,
    /** Calls `passOn` for all that is in flight at the end of the block. */
    private readonly visit: (block: Block, entering: Ages<Key> | undefined) => void,
  ) {}

  solve(): void {
    const { graph, entering, stale } = this;
    entering.length = graph.blockCount;
    entering.fill(undefined);
    stale.reset(graph.blockCount, 1);
    do {
      this.isSettled = true;
      for (this.block = graph.firstBlock(); this.block !== NO_BLOCK; this.block = graph.blockAfter(this.block)) {
        if (stale.get(this.block) === 0) continue;
        stale.set(this.block, 0);
        this.visit(this.block, entering[this.block]);
      }
    } while (!this.isSettled);
  }

  passOn(key: Key, age: number): void {
    const { graph, entering, stale } = this;
    for (let edge = graph.firstOut(this.block); edge !== NO_EDGE; edge = graph.nextOut(edge)) {
      const to = graph.to(edge);
      const ages = entering[to] ?? new Map();
      if (ages.get(key) <= age) continue;
      entering[to] = ages.set(key, age);
      if (stale.get(to) === 0) this.isSettled = false;
      stale.set(to, 1);
    }
  }
}
