/** Restores the promise that every block is reachable and follows its dominators, after the translator has changed edges. */
import { Graph } from '../../analysis/graph.ts';
import { ReversePostOrder } from '../../analysis/order.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { type Block, NO_EDGE } from '../../mir/operands.ts';

export class OrderRepair {
  private readonly cfg = new Graph();
  private readonly order = new ReversePostOrder();

  /** A block that loses an edge from an unreachable block must have no sources in its phis yet. */
  restore(fn: MachineFunction): void {
    const { cfg, order } = this;
    const { graph } = fn;
    cfg.clear();
    for (let block = 0 as Block; block < graph.blockCount; block++) {
      for (let edge = graph.firstOut(block); edge !== NO_EDGE; edge = graph.nextOut(edge)) cfg.addEdge(graph.to(edge));
      cfg.endNode();
    }
    order.compute(cfg);
    graph.clearOrder();
    for (let i = 0; i < order.length; i++) graph.append(order.at(i) as Block);
    if (order.length === graph.blockCount) return;
    for (let block = 0 as Block; block < graph.blockCount; block++) {
      if (order.isReachable(block)) continue;
      graph.removeOutEdges(block);
      fn.exceptions?.pads.delete(block);
    }
    for (const taken of fn.blockSymbols) if (!order.isReachable(taken.block)) taken.block = graph.firstBlock();
  }
}
