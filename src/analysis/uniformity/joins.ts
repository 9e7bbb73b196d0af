/**
 * Where the lanes that part at a branch meet again, and which loops they leave in different rounds.
 *
 * Each way out of the branch gets a label, and labels flow through `OneRound` in topological order. A node that two labels reach
 * is a join, and becomes a label itself. All that a node dominates shares its label, so the walk leaps to its dominance frontier.
 * It ends when one node is left. Frontiers can grow with the square of the graph; past a limit on work, every merge is taken for
 * a join, which is safe.
 */
import { EpochMap, IntList } from '../../support/arrays.ts';
import { Heap } from '../../support/heap.ts';
import type { Graph } from '../graph.ts';
import { type LoopForest, NO_LOOP } from '../loops.ts';
import type { ReversePostOrder } from '../order.ts';
import { OneRound } from './one-round.ts';

export interface JoinListener {
  /** Lanes come to `block` by different edges. Unless `loop` is `NO_LOOP`, only the edges that leave that loop are meant. */
  join(block: number, loop: number): void;
  /** Lanes leave `loop` in different rounds. */
  unevenExit(loop: number): void;
  /** Lanes are at different places in an irreducible loop, so that no round of it is the same for all. */
  scatter(loop: number): void;
}

const BASE_STEPS = 4_000_000;
const STEPS_PER_EDGE = 64;
const NO_LABEL = -1;

export class JoinFinder {
  private readonly round: OneRound;
  private readonly labels = new EpochMap<number>(NO_LABEL);
  private readonly waiting = new Heap();
  private readonly scattered = new EpochMap<number>(0);
  private readonly newlyScattered = new IntList();
  private stepsLeft = 0;
  private gaveUp = false;

  constructor(
    private readonly loops: LoopForest,
    private readonly listener: JoinListener,
  ) {
    this.round = new OneRound(loops);
  }

  prepare(cfg: Graph, order: ReversePostOrder): void {
    this.stepsLeft = BASE_STEPS + STEPS_PER_EDGE * cfg.edgeCount;
    if (!this.round.build(cfg, order, this.stepsLeft)) this.stepsLeft = 0;
    this.scattered.clear();
    this.gaveUp = false;
  }

  /** Tells the listener what follows from a divergent branch at the end of `block`. */
  follow(cfg: Graph, block: number): void {
    if (this.stepsLeft <= 0) {
      if (!this.gaveUp) this.assumeTheWorst(cfg);
      return;
    }
    const { round, newlyScattered } = this;
    this.labels.clear();
    for (let edge = cfg.firstEdge(block), end = cfg.firstEdge(block + 1); edge < end; edge++) {
      const node = round.edgeTargets.get(edge);
      // Two edges to one gate may be for different entries.
      if (this.push(node, round.isGate(node) ? round.graph.nodeCount + cfg.target(edge) : node)) this.meet(node, NO_LOOP);
    }
    this.walk();
    while (newlyScattered.length > 0) this.followExits(newlyScattered.pop());
  }

  private walk(): void {
    const { waiting, round, labels } = this;
    const { frontiers } = round;
    while (waiting.length > 1) {
      const node = waiting.pop();
      const label = labels.get(node);
      if (round.isBlock(node) || round.isGate(node)) {
        for (let at = frontiers.first(node); at >= 0; at = frontiers.next(at)) {
          if (this.push(frontiers.item(at), label)) this.meet(frontiers.item(at), NO_LOOP);
        }
      } else this.goRound(round.loopOf(node), label);
    }
    waiting.length = 0;
  }

  /** Lanes with `label` start another round of a loop around the branch. Those that wait at its exits have left in this one. */
  private goRound(loop: number, label: number): void {
    const { round, loops, labels } = this;
    const { exits, edgeTargets } = round;
    for (let at = exits.first(loop); at >= 0; at = exits.next(at)) {
      const node = edgeTargets.get(exits.item(at));
      const known = labels.get(node);
      this.push(node, label);
      if (known === NO_LABEL || known === label) continue;
      this.meet(node, loop);
      const around = round.loopOf(node);
      let left = loop;
      while (loops.parent(left) !== NO_LOOP && !loops.containsLoop(loops.parent(left), around)) left = loops.parent(left);
      this.listener.unevenExit(left);
    }
  }

  /** Returns whether another label got there before. */
  private push(node: number, label: number): boolean {
    const known = this.labels.get(node);
    this.stepsLeft--;
    if (known === label) return false;
    if (known === NO_LABEL) this.waiting.push(node, -this.round.dominators.order.position(node));
    this.labels.set(node, known === NO_LABEL ? label : node);
    return known !== NO_LABEL;
  }

  private meet(node: number, leftLoop: number): void {
    const { round, loops } = this;
    const loop = round.loopOf(node);
    if (round.isGate(node)) {
      this.scatter(this.outermostIrreducible(loop));
      return;
    }
    this.listener.join(round.isBlock(node) ? node : loops.header(loop), leftLoop);
    // If no block of an irreducible loop dominates a join in it, the parted lanes may pass one of its entries.
    const above = round.dominators.immediateDominator(node);
    if (!round.isGate(above)) return;
    const outer = this.outermostIrreducible(round.loopOf(above));
    if (loops.containsLoop(outer, loop)) this.scatter(outer);
  }

  /** How irreducible loops nest directly in one another depends on the choice of headers, so they count as one. */
  private outermostIrreducible(loop: number): number {
    const { loops } = this;
    let outer = loop;
    while (loops.parent(outer) !== NO_LOOP && loops.isIrreducible(loops.parent(outer))) outer = loops.parent(outer);
    return outer;
  }

  private scatter(loop: number): void {
    if (this.scattered.get(loop)) return;
    this.scattered.set(loop, 1);
    this.listener.scatter(loop);
    this.listener.unevenExit(loop);
    this.newlyScattered.push(loop);
  }

  /** Scattered lanes may take different exits, even where each branch is uniform. */
  private followExits(loop: number): void {
    const { exits, edgeTargets, graph } = this.round;
    this.labels.clear();
    for (let at = exits.first(loop); at >= 0; at = exits.next(at)) {
      const node = edgeTargets.get(exits.item(at));
      if (this.push(node, graph.nodeCount + exits.item(at))) this.meet(node, loop);
    }
    this.walk();
  }

  private assumeTheWorst(cfg: Graph): void {
    const { loops, listener } = this;
    this.gaveUp = true;
    for (let block = 0; block < cfg.nodeCount; block++) if (cfg.predecessorCount(block) > 1) listener.join(block, NO_LOOP);
    for (let loop = 0; loop < loops.loopCount; loop++) {
      listener.unevenExit(loop);
      if (loops.isIrreducible(loop)) listener.scatter(loop);
    }
  }
}
