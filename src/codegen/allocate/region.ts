/**
 * Chooses where a piece that spans blocks should hold a register that is not free for all of it.
 *
 * Stores are cheap and placed later, so only reloads count: holding the register on entry to a block saves one if the
 * block reads the value, and each edge from the stack into the region costs one. The region starts as everything that
 * reaches a read without meeting a conflict. Blocks then drop out for as long as that does not raise the cost.
 */
import type { FlowGraph } from '../../mir/flow-graph.ts';
import { type Block, NO_EDGE, NO_REG, type Reg } from '../../mir/operands.ts';
import { grown, IntList, withRoom } from '../../support/arrays.ts';
import { newTable } from '../../support/tables.ts';
import { NO_SLOT, type Occupancy } from './occupancy.ts';
import type { Piece, Pieces } from './pieces.ts';
import type { Positions } from './positions.ts';
import { UseFlag } from './uses.ts';

/** How many of the most promising registers get a full evaluation. */
const CANDIDATES = 2;
/** A reload on a critical edge may need a jump too. */
const CRITICAL_EDGE_COST = 1.6;
/** Has no bit of `Live` or `Hold`, so most tests need not tell it from a node. */
const NO_NODE = 0;
const FIRST_NODE = 1;

const enum Live {
  In = 1,
  Out = 2,
  /** One segment covers the block. */
  Throughout = 4,
}

/** For the register in hand: where a node holds it, and how far the search has come. */
const enum Hold {
  None = 0,
  In = 1,
  Out = 2,
  Examined = 4,
  Waiting = 8,
}

export class RegionSplitter {
  /** After `choose`: the start and the end of each window in which the piece should hold the register. */
  readonly bounds = new IntList();
  // A node for each block in which the piece is live.
  private limit = FIRST_NODE;
  /** By block: its node, or `NO_NODE`. */
  private nodes = newTable(Int32Array);
  private blocks = newTable(Int32Array);
  private frequencies = newTable(Float32Array);
  private lives = newTable(Uint8Array);
  /** The first slot of the piece in the block, and one past its last. */
  private starts = newTable(Int32Array);
  private ends = newTable(Int32Array);
  /** A node's uses run up to the next node's first. */
  private firstUses = newTable(Int32Array);
  private holds = newTable(Uint8Array);
  /** The nodes that the value enters and that then read it. */
  private readonly readers = new IntList();
  private readonly region = new IntList();
  private readonly pending = new IntList();
  private promises = new Float64Array(64);

  constructor(
    private readonly graph: FlowGraph,
    private readonly positions: Positions,
    private readonly occupancy: Occupancy,
    private readonly pieces: Pieces,
  ) {}

  /** The register of `order` that saves most, with `bounds` set for it; or `NO_REG` if none saves anything. */
  choose(piece: Piece, order: Int32Array, hint: Reg): Reg {
    this.buildNodes(piece);
    this.promises = withRoom(this.promises, order.length);
    const { promises } = this;
    for (let i = 0; i < order.length; i++) promises[i] = this.promise(order[i] as Reg) * (order[i] === hint ? 1.01 : 1);
    let best = NO_REG;
    let bestSaving = 0;
    for (let round = 0; round < CANDIDATES; round++) {
      let pick = 0;
      for (let i = 1; i < order.length; i++) if (promises[i] > promises[pick]) pick = i;
      if (promises[pick] <= bestSaving * 1.02) break;
      promises[pick] = 0;
      const saving = this.evaluate(order[pick] as Reg);
      if (saving <= bestSaving) continue;
      best = order[pick] as Reg;
      bestSaving = saving;
      this.findBounds(best);
    }
    return best;
  }

  /** Forgets the last piece's nodes, and makes room for as many as there can be. */
  private clearNodes(): void {
    for (let node = FIRST_NODE; node < this.limit; node++) this.nodes[this.blocks[node]] = NO_NODE;
    this.readers.clear();
    const size = this.graph.blockCount + FIRST_NODE + 1;
    if (size <= this.nodes.length) return;
    this.nodes = grown(this.nodes, size);
    this.blocks = grown(this.blocks, size);
    this.frequencies = grown(this.frequencies, size);
    this.lives = grown(this.lives, size);
    this.starts = grown(this.starts, size);
    this.ends = grown(this.ends, size);
    this.firstUses = grown(this.firstUses, size);
    this.holds = grown(this.holds, size);
  }

  private buildNodes(piece: Piece): void {
    this.clearNodes();
    const { positions, pieces, nodes, lives, ends } = this;
    const { segments, uses } = pieces;
    let use = pieces.firstUse(piece);
    const useLimit = pieces.useLimit(piece);
    let node = NO_NODE;
    for (let segment = pieces.firstSegment(piece); segment < pieces.segmentLimit(piece); segment++) {
      const start = segments.start(segment);
      const end = segments.end(segment);
      for (let rank = positions.rankAt(start), last = positions.rankAt(end - 1); rank <= last; rank++) {
        const block = positions.block(rank);
        const blockStart = positions.startSlot(rank);
        const blockEnd = positions.endSlot(rank);
        const live = (start <= blockStart + 1 ? Live.In : 0) | (end >= blockEnd ? Live.Out : 0);
        const isNew = nodes[block] === NO_NODE;
        if (isNew) {
          nodes[block] = ++node;
          lives[node] = live === (Live.In | Live.Out) ? Live.Throughout : 0;
        }
        lives[node] |= live;
        ends[node] = Math.min(end, blockEnd);
        if (!isNew) continue;
        if (live & Live.In && use < useLimit && uses.start(use) < ends[node] && uses.flags(use) & UseFlag.Reads) this.readers.push(node);
        this.blocks[node] = block;
        this.frequencies[node] = positions.frequency(rank);
        this.starts[node] = Math.max(start, blockStart);
        this.firstUses[node] = use;
        while (use < useLimit && uses.start(use) < blockEnd) use++;
      }
    }
    this.limit = node + 1;
    this.firstUses[this.limit] = useLimit;
  }

  /** The most that `reg` could save. */
  private promise(reg: Reg): number {
    let saving = 0;
    for (let i = 0; i < this.readers.length; i++) {
      const node = this.readers.get(i);
      if (this.isFreeUntilFirstUse(reg, node)) saving += this.frequencies[node];
    }
    return saving;
  }

  private isFreeUntilFirstUse(reg: Reg, node: number): boolean {
    return this.occupancy.firstTaken(reg, this.starts[node], this.pieces.uses.end(this.firstUses[node])) === NO_SLOT;
  }

  private blockOf(node: number): Block {
    return this.blocks[node] as Block;
  }

  private hasUses(node: number): boolean {
    return this.firstUses[node] < this.firstUses[node + 1];
  }

  /** Finds the region for `reg`, and returns what it saves. */
  private evaluate(reg: Reg): number {
    const { holds, region, pending, readers, graph } = this;
    holds.fill(Hold.None, FIRST_NODE, this.limit);
    region.clear();
    for (let i = 0; i < readers.length; i++) {
      if (!this.isFreeUntilFirstUse(reg, readers.get(i))) continue;
      holds[readers.get(i)] = Hold.In;
      region.push(readers.get(i));
    }
    for (let i = 0; i < region.length; i++) {
      for (let edge = graph.firstIn(this.blockOf(region.get(i))); edge !== NO_EDGE; edge = graph.nextIn(edge)) {
        const from = this.nodes[graph.from(edge)];
        if (from !== NO_NODE && !(holds[from] & Hold.Examined)) this.growInto(reg, from);
      }
    }
    pending.clear();
    for (let i = region.length - 1; i >= 0; i--) this.reconsider(region.get(i));
    for (let i = 0; i < pending.length; i++) {
      const node = pending.get(i);
      holds[node] &= ~Hold.Waiting;
      if (holds[node] & Hold.In && this.entryCost(node) >= this.entryGain(node) * 0.999) this.drop(node);
    }
    let saving = 0;
    for (let i = 0; i < region.length; i++) {
      const node = region.get(i);
      if (holds[node] & Hold.In) saving += (this.hasUses(node) ? this.entryGain(node) : 0) - this.entryCost(node);
    }
    return saving;
  }

  /** Holds `reg` at the end of `node` if it is free there, and all the way through if the node has no use. */
  private growInto(reg: Reg, node: number): void {
    const { holds } = this;
    const used = this.hasUses(node);
    holds[node] |= Hold.Examined;
    if (!(this.lives[node] & Live.Out) || (!used && !(this.lives[node] & Live.Throughout))) return;
    const from = used ? this.pieces.uses.start(this.firstUses[node + 1] - 1) : this.starts[node];
    if (this.occupancy.firstTaken(reg, from, this.ends[node]) !== NO_SLOT) return;
    holds[node] |= used ? Hold.Out : Hold.Out | Hold.In;
    if (!used) this.region.push(node);
  }

  /** The reloads on the edges into a node. A predecessor in which the piece is not live costs a move either way. */
  private entryCost(node: number): number {
    const { graph } = this;
    const block = this.blockOf(node);
    let cost = 0;
    for (let edge = graph.firstIn(block); edge !== NO_EDGE; edge = graph.nextIn(edge)) {
      const from = this.nodes[graph.from(edge)];
      if (!(this.lives[from] & Live.Out) || this.holds[from] & Hold.Out) continue;
      const critical = graph.inCount(block) > 1 && !graph.hasOneSuccessor(graph.from(edge));
      cost += this.frequencies[from] * graph.probability(edge) * (critical ? CRITICAL_EDGE_COST : 1);
    }
    return cost;
  }

  /** The reloads that are saved by entering a node with the register. */
  private entryGain(node: number): number {
    const frequency = this.frequencies[node];
    return this.hasUses(node) ? frequency : frequency * this.heldShare(node);
  }

  /** How likely it is that the block after `node` wants the register. */
  private heldShare(node: number): number {
    const { graph } = this;
    let share = 0;
    for (let edge = graph.firstOut(this.blockOf(node)); edge !== NO_EDGE; edge = graph.nextOut(edge)) {
      const to = this.nodes[graph.to(edge)];
      if (this.holds[to] & Hold.In) share += graph.probability(edge) + 2 ** -40;
    }
    return share;
  }

  private drop(node: number): void {
    const { graph, holds } = this;
    const block = this.blockOf(node);
    const used = this.hasUses(node);
    holds[node] &= ~(used ? Hold.In : Hold.In | Hold.Out);
    for (let edge = graph.firstIn(block); edge !== NO_EDGE; edge = graph.nextIn(edge)) this.reconsider(this.nodes[graph.from(edge)]);
    if (used) return;
    for (let edge = graph.firstOut(block); edge !== NO_EDGE; edge = graph.nextOut(edge)) this.reconsider(this.nodes[graph.to(edge)]);
  }

  /** A node waits at most once, and the oldest goes first, so that one with thousands of edges is not weighed for each. */
  private reconsider(node: number): void {
    if ((this.holds[node] & (Hold.In | Hold.Waiting)) !== Hold.In) return;
    this.holds[node] |= Hold.Waiting;
    this.pending.push(node);
  }

  private findBounds(reg: Reg): void {
    const { bounds, holds, occupancy } = this;
    const { uses } = this.pieces;
    bounds.clear();
    for (let node = FIRST_NODE; node < this.limit; node++) {
      const enters = (holds[node] & Hold.In) !== 0;
      const leaves = (holds[node] & Hold.Out) !== 0 && this.heldShare(node) > 0;
      if (!enters && !leaves) continue;
      const firstUse = this.firstUses[node];
      const useLimit = this.firstUses[node + 1];
      const start = enters ? this.starts[node] : uses.start(firstUse);
      const end = leaves || firstUse === useLimit ? this.ends[node] : uses.end(useLimit - 1);
      const conflict = occupancy.firstTaken(reg, start, end);
      if (conflict === NO_SLOT) {
        this.addWindow(start, end);
        continue;
      }
      if (enters) {
        let use = firstUse;
        while (use + 1 < useLimit && uses.end(use + 1) <= conflict) use++;
        this.addWindow(start, uses.end(use));
      }
      if (leaves) {
        const lastConflict = occupancy.lastTaken(reg, start, end);
        let use = useLimit - 1;
        while (use > firstUse && uses.start(use - 1) > lastConflict) use--;
        this.addWindow(uses.start(use), end);
      }
    }
  }

  private addWindow(start: number, end: number): void {
    const { bounds } = this;
    if (bounds.length > 0 && bounds.last() === start) bounds.pop();
    else bounds.push(start);
    bounds.push(end);
  }
}
