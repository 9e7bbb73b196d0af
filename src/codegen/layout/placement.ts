/** Puts the blocks in their final order, and gives each the branches that this order needs. */
import { NO_LOOP } from '../../analysis/loops.ts';
import { BlockFlag } from '../../mir/flow-graph.ts';
import { NO_BLOCK } from '../../mir/operands.ts';
import { EpochMap } from '../../support/arrays.ts';
import type { Context, Pass } from '../context.ts';
import { closeBlock, threadJumps } from './branches.ts';
import { BlockOrder } from './order.ts';
import { TailMerger } from './tails.ts';

/** A loop is aligned if it runs this often for each call. */
const HOT_LOOP = 2;

export class BlockPlacement implements Pass {
  private readonly order: BlockOrder;
  private readonly tails: TailMerger;
  private readonly seenLoops = new EpochMap<number>(0);

  constructor(private readonly context: Context) {
    this.order = new BlockOrder(context.fn.graph, context.flow);
    this.tails = new TailMerger(context);
  }

  run(): void {
    const { fn, optimize, subtarget } = this.context;
    const { graph } = fn;
    if (optimize && graph.blockCount > 1) this.reorder();
    for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block)) closeBlock(fn, block, subtarget.branches);
    subtarget.branches.reachFarTargets?.(fn);
  }

  private reorder(): void {
    const { fn, flow, optimizeForSize } = this.context;
    const { graph } = fn;
    const { blocks } = this.order;
    this.tails.run();
    threadJumps(fn);
    flow.invalidate();
    flow.update();
    this.order.compute();
    graph.clearOrder();
    this.seenLoops.clear();
    for (let i = 0; i < blocks.length; i++) {
      const block = blocks.get(i);
      const loop = flow.loops.loopOf(block);
      graph.append(block);
      if (loop === NO_LOOP || optimizeForSize || this.seenLoops.get(loop) !== 0) continue;
      this.seenLoops.set(loop, 1);
      if (flow.frequency(block) >= HOT_LOOP) graph.setFlag(block, BlockFlag.Aligned);
    }
  }
}
