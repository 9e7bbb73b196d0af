/**
 * Finds the values that can differ between the lanes of a wave that compute them together.
 *
 * Divergence starts at sources and spreads, breadth first, to the users of a value, to the phis where the ways of a divergent
 * branch join, to uses outside a loop that lanes leave in different rounds, and to all of an irreducible loop that lanes enter
 * apart. Each value remembers what made it divergent, so following `origin` leads to a source by a short way.
 *
 * An adapter describes a function as numbered values. A conditional branch is a value too.
 *
 *   uniformity.clear();
 *   for each value in order: addInput(...) for each value that it reads, then endValue(...);
 *   uniformity.solve(cfg);
 */
import { EpochMap, IntList, ListsByKey } from '../../support/arrays.ts';
import { Graph } from '../graph.ts';
import { LoopForest, NO_LOOP } from '../loops.ts';
import { ReversePostOrder } from '../order.ts';
import { JoinFinder, type JoinListener } from './joins.ts';
import { Variance } from './rules.ts';

export const enum Role {
  Plain,
  Phi,
  Branch,
}

/** Why a value is divergent. The origin of a `Data` value is an operand, and that of the later kinds a branch. */
export const enum Cause {
  None,
  Source,
  Data,
  Join,
  UnevenExit,
  Irreducible,
}

export const NO_VALUE = -1;

/** What the analysis asks an adapter about a phi. */
export interface Phis {
  /** Whether the phi has different values on its incoming edges; only on those from `loop`, unless that is `NO_LOOP`. */
  hasChoice(phi: number, loops: LoopForest, loop: number): boolean;
}

export class Uniformity implements JoinListener {
  /** These two are known only once a branch has turned out divergent. */
  private readonly loops = new LoopForest();
  private readonly order = new ReversePostOrder();
  private knowsLoops = false;
  private readonly joins = new JoinFinder(this.loops, this);
  /** An edge leads from a value to each that it reads. */
  private readonly reads = new Graph();
  // By value.
  private readonly blocks = new IntList();
  private readonly roles = new IntList<Role>();
  private readonly variances = new IntList<Variance>();
  private readonly causes = new IntList<Cause>();
  private readonly origins = new IntList();
  // By block.
  private readonly phisOf = new ListsByKey();
  private readonly branches = new EpochMap<number>(NO_VALUE);
  /** The loop for which a join was last handled, plus 2. */
  private readonly joined = new EpochMap<number>(0);
  // By loop.
  private readonly outsideUsers = new ListsByKey();
  private readonly members = new ListsByKey();
  private readonly unevenExits = new EpochMap<number>(0);
  private readonly queue = new IntList();
  private currentBranch = NO_VALUE;

  constructor(private readonly phis: Phis) {}

  clear(): void {
    this.reads.clear();
    this.blocks.clear();
    this.roles.clear();
    this.variances.clear();
    this.branches.clear();
  }

  get valueCount(): number {
    return this.blocks.length;
  }

  addInput(value: number): void {
    this.reads.addEdge(value);
  }

  /** A block has at most one value whose role is `Branch`. */
  endValue(block: number, role: Role, variance: Variance): void {
    if (role === Role.Branch) this.branches.set(block, this.blocks.length);
    this.blocks.push(block);
    this.roles.push(role);
    this.variances.push(variance);
    this.reads.endNode();
  }

  solve(cfg: Graph): void {
    const { reads, queue, valueCount } = this;
    reads.finish();
    this.causes.reset(valueCount, Cause.None);
    this.origins.reset(valueCount, NO_VALUE);
    this.knowsLoops = false;
    queue.clear();
    for (let value = 0; value < valueCount; value++) {
      if (this.variances.get(value) === Variance.Divergent) this.mark(value, Cause.Source, NO_VALUE);
    }
    for (let next = 0; next < queue.length; next++) {
      const value = queue.get(next);
      for (let i = 0, count = reads.predecessorCount(value); i < count; i++) this.mark(reads.predecessor(value, i), Cause.Data, value);
      if (!this.isBranch(value)) continue;
      if (!this.knowsLoops) this.studyLoops(cfg);
      this.currentBranch = value;
      if (this.order.isReachable(this.blocks.get(value))) this.joins.follow(cfg, this.blocks.get(value));
    }
  }

  isDivergent(value: number): boolean {
    return this.causes.get(value) !== Cause.None;
  }

  /** Whether lanes can see different values when `block` reads `value`: also true outside a loop that they leave in different rounds. */
  isDivergentIn(value: number, block: number): boolean {
    return this.isDivergent(value) || this.leavesUnevenly(this.blocks.get(value), block);
  }

  /** Whether a loop around `from`, and not around `block`, is one that lanes leave in different rounds. */
  leavesUnevenly(from: number, block: number): boolean {
    if (!this.knowsLoops) return false;
    const { loops } = this;
    for (let loop = loops.loopOf(from); loop !== NO_LOOP && !loops.contains(loop, block); loop = loops.parent(loop)) {
      if (this.unevenExits.get(loop)) return true;
    }
    return false;
  }

  isBranch(value: number): boolean {
    return this.roles.get(value) === Role.Branch;
  }

  hasDivergentBranch(block: number): boolean {
    const branch = this.branches.get(block);
    return branch !== NO_VALUE && this.isDivergent(branch);
  }

  cause(value: number): Cause {
    return this.causes.get(value);
  }

  /** `NO_VALUE` for a source or a uniform value. */
  origin(value: number): number {
    return this.origins.get(value);
  }

  join(block: number, loop: number): void {
    const known = this.joined.get(block);
    if (known === NO_LOOP + 2 || known === loop + 2) return;
    this.joined.set(block, loop + 2);
    const { phisOf } = this;
    for (let at = phisOf.first(block); at >= 0; at = phisOf.next(at)) {
      const phi = phisOf.item(at);
      if (!this.isDivergent(phi) && this.phis.hasChoice(phi, this.loops, loop)) this.mark(phi, Cause.Join, this.currentBranch);
    }
  }

  unevenExit(loop: number): void {
    if (this.unevenExits.get(loop)) return;
    this.unevenExits.set(loop, 1);
    this.markAll(this.outsideUsers, loop, Cause.UnevenExit);
  }

  scatter(loop: number): void {
    this.markAll(this.members, loop, Cause.Irreducible);
  }

  private markAll(lists: ListsByKey, loop: number, cause: Cause): void {
    for (let at = lists.first(loop); at >= 0; at = lists.next(at)) this.mark(lists.item(at), cause, this.currentBranch);
  }

  private mark(value: number, cause: Cause, origin: number): void {
    if (this.causes.get(value) !== Cause.None || this.variances.get(value) === Variance.Uniform) return;
    this.causes.set(value, cause);
    this.origins.set(value, origin);
    this.queue.push(value);
  }

  private studyLoops(cfg: Graph): void {
    const { loops, order, reads, blocks, phisOf, outsideUsers, members } = this;
    this.knowsLoops = true;
    order.compute(cfg);
    loops.compute(cfg, order);
    this.joins.prepare(cfg, order);
    this.joined.clear();
    this.unevenExits.clear();
    phisOf.reset(cfg.nodeCount);
    outsideUsers.reset(loops.loopCount);
    members.reset(loops.loopCount);
    let anyIrreducible = false;
    for (let loop = 0; loop < loops.loopCount; loop++) anyIrreducible ||= loops.isIrreducible(loop);
    for (let value = this.valueCount - 1; value >= 0; value--) {
      if (this.isDivergent(value)) continue;
      const block = blocks.get(value);
      if (this.roles.get(value) === Role.Phi) phisOf.add(block, value);
      if (anyIrreducible && !this.isBranch(value)) {
        for (let loop = loops.loopOf(block); loop !== NO_LOOP; loop = loops.parent(loop))
          if (loops.isIrreducible(loop)) members.add(loop, value);
      }
      for (let edge = reads.firstEdge(value), end = reads.firstEdge(value + 1); edge < end; edge++) {
        let loop = loops.loopOf(blocks.get(reads.target(edge)));
        for (; loop !== NO_LOOP && !loops.contains(loop, block); loop = loops.parent(loop)) outsideUsers.add(loop, value);
      }
    }
  }
}
