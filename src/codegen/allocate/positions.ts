/**
 * Numbers a function's code for allocation. Each block has a position for its label, where its phis are; one for each
 * instruction; and one for all the instructions that leave it. Position `p` has two slots: sources are read in `2p`,
 * and results are written in `2p + 1`. A range of slots includes its start and not its end.
 */

import type { MachineFunction } from '../../mir/function.ts';
import { type Block, type Inst, NO_BLOCK, NO_INST } from '../../mir/operands.ts';
import { withRoom } from '../../support/arrays.ts';
import { newTable } from '../../support/tables.ts';
import type { FlowAnalysis } from '../flow.ts';

export class Positions {
  count = 0;
  /** How many blocks are in the order. A block's rank is its place there. */
  rankCount = 0;
  private insts = newTable(Int32Array);
  private ranks = newTable(Int32Array);
  private blocksByRank = newTable(Int32Array);
  private ranksByBlock = newTable(Int32Array);
  private labels = newTable(Int32Array);
  private frequencies = newTable(Float32Array);

  number(fn: MachineFunction, flow: FlowAnalysis): void {
    const { graph } = fn;
    this.insts = withRoom(this.insts, fn.instLimit + graph.blockCount);
    this.ranks = withRoom(this.ranks, fn.instLimit + graph.blockCount);
    this.blocksByRank = withRoom(this.blocksByRank, graph.blockCount);
    this.ranksByBlock = withRoom(this.ranksByBlock, graph.blockCount);
    this.labels = withRoom(this.labels, graph.blockCount + 1);
    this.frequencies = withRoom(this.frequencies, graph.blockCount);
    const { insts, ranks } = this;
    let position = 0;
    let rank = 0;
    for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block), rank++) {
      this.blocksByRank[rank] = block;
      this.ranksByBlock[block] = rank;
      this.frequencies[rank] = flow.frequency(block);
      this.labels[rank] = position;
      insts[position] = NO_INST;
      ranks[position++] = rank;
      const exit = fn.firstExit(block);
      for (let inst = fn.firstNonPhi(block); ; inst = fn.instAfter(inst)) {
        insts[position] = inst;
        ranks[position++] = rank;
        if (inst === exit) break;
      }
    }
    this.labels[rank] = position;
    this.count = position;
    this.rankCount = rank;
  }

  /** `NO_INST` at a label. Of the instructions that leave a block, only the first has register operands, and this is it. */
  inst(position: number): Inst {
    return this.insts[position] as Inst;
  }

  rankAt(slot: number): number {
    return this.ranks[slot >> 1];
  }

  rankOf(block: Block): number {
    return this.ranksByBlock[block];
  }

  block(rank: number): Block {
    return this.blocksByRank[rank] as Block;
  }

  startSlot(rank: number): number {
    return this.labels[rank] * 2;
  }

  endSlot(rank: number): number {
    return this.labels[rank + 1] * 2;
  }

  frequency(rank: number): number {
    return this.frequencies[rank];
  }

  frequencyAt(slot: number): number {
    return this.frequencies[this.ranks[slot >> 1]];
  }
}
