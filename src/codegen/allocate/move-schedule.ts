/** Collects the moves that allocation calls for, by the point at which they happen, and then puts them in the code. */
import { Trait } from '../../mc/instructions.ts';
import type { RegClass } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Edge, isVirtual, type Reg } from '../../mir/operands.ts';
import { EpochMap, IntList } from '../../support/arrays.ts';
import type { Id } from '../../support/ids.ts';
import type { Homes } from './homes.ts';
import { FIXED, NO_SLOT, type Occupancy } from './occupancy.ts';
import type { AllocationOrders } from './orders.ts';
import { type MoveSite, ParallelMove } from './parallel-move.ts';
import type { Positions } from './positions.ts';
import type { AllocationRules } from './rules.ts';
import { isRematerializable } from './values.ts';

/** Points sort in the order in which their moves must be inserted. */
export type Point = Id<'Point'>;

/** The steps before an instruction. */
export const enum Step {
  /** Between one piece of a web and the next. */
  Transfer,
  /** Stores from a register that the instruction reads for the last time. */
  Store,
  /** From tied sources to their results. */
  Tie,
  Count,
}

const NO_MOVE = -1;

export class MoveSchedule implements MoveSite {
  orders!: AllocationOrders;
  rules!: AllocationRules;
  private readonly fn: MachineFunction;
  private readonly mover: ParallelMove;
  private readonly points = new IntList<Point>();
  private readonly latestMoves = new EpochMap<number>(NO_MOVE);
  private readonly earlierMoves = new IntList();
  private readonly sources = new IntList<Reg>();
  private readonly targets = new IntList<Reg>();
  private readonly classes = new IntList<RegClass>();
  /** The slots on either side of the moves in hand. */
  private before = 0;
  private after = 0;

  constructor(
    private readonly builder: Builder,
    private readonly positions: Positions,
    private readonly occupancy: Occupancy,
    homes: Homes,
  ) {
    this.fn = builder.fn;
    this.mover = new ParallelMove(builder, homes, this);
  }

  reset(orders: AllocationOrders, rules: AllocationRules): void {
    this.orders = orders;
    this.rules = rules;
    this.latestMoves.clear();
    this.points.length = this.earlierMoves.length = this.sources.length = this.targets.length = this.classes.length = 0;
  }

  beforeInst(position: number, step: Step): Point {
    return (position * Step.Count + step) as Point;
  }

  onEdge(edge: Edge): Point {
    return (this.positions.count * Step.Count + edge) as Point;
  }

  add(point: Point, from: Reg, to: Reg, regClass: RegClass): void {
    if (!this.mover.isNeeded(from, to)) return;
    if (this.latestMoves.get(point) === NO_MOVE) this.points.push(point);
    this.earlierMoves.push(this.latestMoves.get(point));
    this.latestMoves.set(point, this.sources.length);
    this.sources.push(from);
    this.targets.push(to);
    this.classes.push(regClass);
  }

  insertAll(): void {
    if (this.points.length === 0) return;
    const points = this.points.view().sort();
    const firstEdge = this.onEdge(0 as Edge);
    for (let i = 0; i < points.length; i++) {
      const point = points[i] as Point;
      if (point >= firstEdge) this.goToEdge((point - firstEdge) as Edge, point);
      else {
        const position = Math.floor(point / Step.Count);
        this.builder.before(this.positions.inst(position));
        this.before = position * 2;
        this.after = point % Step.Count === Step.Tie ? this.before + 1 : this.before - 1;
      }
      for (let move = this.latestMoves.get(point); move !== NO_MOVE; move = this.earlierMoves.get(move)) {
        this.mover.add(this.sources.get(move), this.targets.get(move), this.classes.get(move));
      }
      this.mover.emit();
    }
  }

  isSpare(reg: Reg): boolean {
    const { occupancy, before, after } = this;
    return occupancy.firstTaken(reg, before, before + 1) === NO_SLOT && occupancy.firstTaken(reg, after, after + 1) === NO_SLOT;
  }

  private goToEdge(edge: Edge, point: Point): void {
    const { fn, positions, builder } = this;
    const { graph } = fn;
    const to = graph.to(edge);
    const end = positions.endSlot(positions.rankOf(graph.from(edge)));
    const exit = positions.inst(end / 2 - 1);
    this.before = end - 1;
    this.after = positions.startSlot(positions.rankOf(to)) + 1;
    if (fn.opcode(exit) === Op.G_BR) builder.before(exit);
    else if (graph.inCount(to) === 1) builder.before(fn.firstInst(to));
    else if (!(fn.traits(exit) & (Trait.Call | Trait.Barrier)) && this.claimAboveBranch(edge, point, end)) builder.before(exit);
    else {
      fn.currentOrigin = fn.origin(exit);
      builder.before(fn.firstInst(fn.splitEdge(edge)));
    }
  }

  /** A few cheap moves into registers that no other path needs are better done before the branch than in a block of their own. */
  private claimAboveBranch(edge: Edge, point: Point, end: number): boolean {
    const { fn, occupancy } = this;
    let cost = 0;
    for (let move = this.latestMoves.get(point); move !== NO_MOVE; move = this.earlierMoves.get(move)) {
      const from = this.sources.get(move);
      const to = this.targets.get(move);
      if (isVirtual(to) || occupancy.firstTaken(to, end - 2, end) !== NO_SLOT) return false;
      cost += isVirtual(from) && !isRematerializable(fn, from) ? 2 : 1;
    }
    const probability = fn.graph.probability(edge);
    if (!this.rules.hasCostlyBlocks && cost * (1 - probability) > 0.5 + probability * 2) return false;
    for (let move = this.latestMoves.get(point); move !== NO_MOVE; move = this.earlierMoves.get(move)) {
      occupancy.take(this.targets.get(move), end - 2, end, FIXED);
    }
    return true;
  }
}
