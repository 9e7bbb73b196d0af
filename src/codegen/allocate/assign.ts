/**
 * Gives pieces their registers. Long pieces go first, and a piece may evict those whose uses are less dense. What gets
 * no register waits until all others have one, and is then split to fit the gaps: by region, by block, by run of uses,
 * and at last into single uses, which can evict anything. Each split makes a piece smaller, and each eviction trades a
 * lighter piece for a heavier, so the process ends.
 */

import type { RegClass } from '../../mc/registers.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { type Inst, isPhysical, isVirtual, NO_INST, NO_REG, type Reg, wholeReg } from '../../mir/operands.ts';
import { EpochMap, grown, IntList } from '../../support/arrays.ts';
import { Heap } from '../../support/heap.ts';
import { newTable } from '../../support/tables.ts';
import { FIXED, NO_SLOT, type Occupancy } from './occupancy.ts';
import type { AllocationOrders } from './orders.ts';
import type { Piece, Pieces } from './pieces.ts';
import type { Positions } from './positions.ts';
import { RegionSplitter } from './region.ts';
import type { AllocationRules } from './rules.ts';
import { NO_MEMBER, Tuples } from './tuples.ts';
import { UseFlag } from './uses.ts';
import { isRematerializable } from './values.ts';
import type { Webs } from './webs.ts';

/** Added to a piece's length in slots, so that short ones do not weigh too much. */
const LENGTH_BIAS = 50;
/** Above the weight of any piece that can be split. */
const UNSPLITTABLE = 2 ** 100;
const UNWEIGHED = -1;
const MAX_REGION_DEPTH = 3;
/** Region splitting may look at this many slots for each position in the function. */
const REGION_SLOTS_PER_POSITION = 1000;
const MAX_EVICTIONS = 12;
const HINTED = 2 ** 30;

export class Assigner {
  /** The uses that get no register: pairs of a web and one of `pieces.uses`. */
  readonly stackUses = new IntList();
  /** The webs that were split. */
  readonly splitWebs = new IntList<Reg>();
  private readonly globals = new Heap<Piece>();
  private readonly locals = new IntList<Piece>();
  private readonly failed = new Heap<Piece>();
  private readonly regions: RegionSplitter;
  /** By piece; `UNWEIGHED` until an eviction asks, which in most functions none does. */
  private weights = newTable(Float32Array);
  /** By web: the register that it got last. */
  private readonly latest = new EpochMap(NO_REG);
  /** The positions whose instructions already take an operand from the stack. */
  private readonly folded = new EpochMap<number>(0);
  private readonly tried = new EpochMap<number>(0);
  private readonly victims = new IntList<Piece>();
  private tuples: Tuples | undefined = undefined;
  private regionBudget = 0;
  private stuck = NO_INST;
  private orders!: AllocationOrders;
  private rules!: AllocationRules;

  constructor(
    private readonly fn: MachineFunction,
    private readonly positions: Positions,
    private readonly occupancy: Occupancy,
    private readonly webs: Webs,
    private readonly pieces: Pieces,
  ) {
    this.regions = new RegionSplitter(fn.graph, positions, occupancy, pieces);
  }

  /** Returns the instruction at which registers ran out, or `NO_INST`. */
  run(orders: AllocationOrders, rules: AllocationRules): Inst {
    const { pieces, globals, locals, failed } = this;
    this.orders = orders;
    this.rules = rules;
    this.regionBudget = this.positions.count * REGION_SLOTS_PER_POSITION;
    this.stackUses.clear();
    this.splitWebs.clear();
    this.latest.clear();
    this.folded.clear();
    locals.clear();
    globals.length = failed.length = 0;
    this.stuck = NO_INST;
    if (rules.hasTuples) {
      this.tuples ??= new Tuples(this.fn, this.positions, this.webs, pieces);
      this.tuples.build();
    }
    for (let piece = 0 as Piece, count = pieces.count; piece < count; piece++) {
      // What is only recomputed on edges needs no register of its own.
      const leader = this.tuples ? this.tuples.leaderOf(piece) : NO_MEMBER;
      if (leader !== NO_MEMBER) this.enqueueGroup(this.tuples as Tuples, piece, leader);
      else if (pieces.useLimit(piece) === pieces.firstUse(piece) + 1 && isRematerializable(this.fn, pieces.web(piece)))
        this.leaveOnStack(piece, pieces.firstUse(piece));
      else this.enqueue(piece);
    }
    for (let next = 0; this.stuck === NO_INST; ) {
      if (globals.length > 0) this.place(globals.pop());
      else if (next < locals.length) this.place(locals.get(next++));
      else if (failed.length > 0) this.split(failed.pop());
      else break;
    }
    return this.stuck;
  }

  private enqueue(piece: Piece): void {
    const { pieces } = this;
    const { uses } = pieces;
    this.forgetWeight(piece);
    let hinted = false;
    for (let use = pieces.firstUse(piece); use < pieces.useLimit(piece) && !hinted; use++) hinted = isPhysical(uses.partner(use));
    if (!this.isLocal(piece)) this.globals.push(piece, this.lengthOf(piece) + (hinted ? HINTED : 0));
    else if (hinted) this.globals.push(piece, this.rules.hasManyRegisters ? HINTED : 0);
    else this.locals.push(piece);
  }

  /** The group takes the turn of its earliest member. */
  private enqueueGroup(tuples: Tuples, piece: Piece, leader: Piece): void {
    if (piece !== tuples.earliestOf(leader)) return;
    let length = 0;
    let isLocal = true;
    for (let member = leader; member !== NO_MEMBER; member = tuples.next(member)) {
      this.forgetWeight(member);
      length += this.lengthOf(member);
      isLocal &&= this.isLocal(member);
    }
    if (isLocal) this.locals.push(piece);
    else this.globals.push(piece, length);
  }

  private placeGroup(tuples: Tuples, leader: Piece): void {
    const { registers } = this.orders;
    tuples.dissolve(leader);
    let found = -1;
    for (let member = leader; member !== NO_MEMBER && found < 0; member = tuples.next(member)) {
      const hint = this.bestHint(member, true);
      const unit = registers.firstUnit(hint) - tuples.offset(member);
      if (hint !== NO_REG && this.fitsAt(tuples, leader, unit)) found = unit;
    }
    const order = this.orderOf(leader);
    const start = this.pieces.start(leader);
    for (let i = 0; found < 0; i++) {
      i = this.occupancy.firstFreeAt(order, i, start);
      if (i === order.length) break;
      if (this.fitsAt(tuples, leader, registers.firstUnit(order[i] as Reg))) found = registers.firstUnit(order[i] as Reg);
    }
    for (let member = leader; member !== NO_MEMBER; member = tuples.next(member)) {
      if (found >= 0) this.assign(member, registers.startingAt(found + tuples.offset(member), this.classOf(member)));
      else this.enqueue(member);
    }
  }

  /** Whether a group can start at `unit`. */
  private fitsAt(tuples: Tuples, leader: Piece, unit: number): boolean {
    for (let member = leader; member !== NO_MEMBER; member = tuples.next(member)) {
      const reg = this.orders.registers.startingAt(unit + tuples.offset(member), this.classOf(member));
      if (reg === NO_REG || !this.isFree(member, reg) || this.orders.isReserved(reg)) return false;
    }
    return true;
  }

  private lengthOf(piece: Piece): number {
    const { pieces } = this;
    const { segments } = pieces;
    let length = 0;
    for (let segment = pieces.firstSegment(piece); segment < pieces.segmentLimit(piece); segment++) {
      length += segments.end(segment) - segments.start(segment);
    }
    return length;
  }

  private forgetWeight(piece: Piece): void {
    if (piece >= this.weights.length) this.weights = grown(this.weights, piece + 1);
    this.weights[piece] = UNWEIGHED;
  }

  private weightOf(piece: Piece): number {
    if (this.weights[piece] === UNWEIGHED) this.weights[piece] = this.weigh(piece);
    return this.weights[piece];
  }

  private weigh(piece: Piece): number {
    const { pieces } = this;
    const { uses } = pieces;
    const length = this.lengthOf(piece);
    const use = pieces.firstUse(piece);
    const single = pieces.useLimit(piece) === use + 1 && length === uses.end(use) - uses.start(use) && pieces.depth(piece) > 0;
    // Of two single uses, the one with fewer registers to choose from wins.
    return single ? UNSPLITTABLE / this.orderOf(piece).length : this.spillCost(piece) / (length + LENGTH_BIAS);
  }

  private spillCost(piece: Piece): number {
    const { pieces, positions } = this;
    const { uses } = pieces;
    const web = pieces.web(piece);
    let cost = pieces.depth(piece) === 0 ? this.webs.edgeWeight(web) : 0;
    for (let use = pieces.firstUse(piece); use < pieces.useLimit(piece); use++) {
      const updates = (uses.flags(use) & (UseFlag.Reads | UseFlag.Writes)) === (UseFlag.Reads | UseFlag.Writes);
      cost += positions.frequencyAt(uses.position(use) * 2) * (updates ? 2 : 1);
    }
    return isRematerializable(this.fn, web) ? cost / 2 : cost;
  }

  private isLocal(piece: Piece): boolean {
    const { positions, pieces } = this;
    const rank = positions.rankAt(pieces.start(piece));
    return pieces.start(piece) > positions.startSlot(rank) + 1 && pieces.end(piece) < positions.endSlot(rank);
  }

  private classOf(piece: Piece): RegClass {
    return this.fn.regClass(this.pieces.web(piece));
  }

  private orderOf(piece: Piece): Int32Array {
    return this.orders.of(this.classOf(piece));
  }

  private place(piece: Piece): void {
    const leader = this.tuples ? this.tuples.leaderOf(piece) : NO_MEMBER;
    if (leader !== NO_MEMBER) {
      this.placeGroup(this.tuples as Tuples, leader);
      return;
    }
    const reg = this.freeRegister(piece) || this.evictFor(piece);
    if (reg !== NO_REG) this.assign(piece, reg);
    else if (this.weightOf(piece) > UNSPLITTABLE / 2 ** 20) this.stuck = this.positions.inst(this.pieces.start(piece) >> 1);
    else this.failed.push(piece, this.spillCost(piece));
  }

  private freeRegister(piece: Piece): Reg {
    const hint = this.bestHint(piece, true);
    if (hint !== NO_REG) return hint;
    const order = this.orderOf(piece);
    const { occupancy } = this;
    const start = this.pieces.start(piece);
    for (let i = occupancy.firstFreeAt(order, 0, start); i < order.length; i = occupancy.firstFreeAt(order, i + 1, start)) {
      if (this.isFree(piece, order[i] as Reg)) return order[i] as Reg;
    }
    return NO_REG;
  }

  /** The register that would save the most frequent copy, or `NO_REG`. */
  private bestHint(piece: Piece, mustBeFree: boolean): Reg {
    const { pieces, webs } = this;
    const { uses } = pieces;
    const web = pieces.web(piece);
    this.tried.clear();
    let best = this.hintFrom(piece, webs.edgePartner(web), mustBeFree) || this.hintFrom(piece, web, mustBeFree);
    let bestFrequency = best === NO_REG ? -1 : webs.edgeWeight(web);
    for (let use = pieces.firstUse(piece); use < pieces.useLimit(piece); use++) {
      if (uses.partner(use) === NO_REG) continue;
      const frequency = this.positions.frequencyAt(uses.position(use) * 2);
      const hint = frequency > bestFrequency ? this.hintFrom(piece, uses.partner(use), mustBeFree) : NO_REG;
      if (hint === NO_REG) continue;
      best = hint;
      bestFrequency = frequency;
    }
    return best;
  }

  private hintFrom(piece: Piece, partner: Reg, mustBeFree: boolean): Reg {
    const place = isVirtual(partner) ? this.latest.get(this.webs.of(partner)) : partner;
    if (place === NO_REG) return NO_REG;
    const reg = this.orders.registers.view(place, this.classOf(piece));
    if (reg === NO_REG || this.tried.get(reg) !== 0) return NO_REG;
    this.tried.set(reg, 1);
    return this.orders.isReserved(reg) || (mustBeFree && !this.isFree(piece, reg)) ? NO_REG : reg;
  }

  private isFree(piece: Piece, reg: Reg): boolean {
    const { segments } = this.pieces;
    for (let segment = this.pieces.firstSegment(piece), limit = this.pieces.segmentLimit(piece); segment < limit; segment++) {
      if (this.occupancy.firstTaken(reg, segments.start(segment), segments.end(segment)) !== NO_SLOT) return false;
    }
    return true;
  }

  private assign(piece: Piece, reg: Reg): void {
    const { pieces } = this;
    const { segments } = pieces;
    pieces.setReg(piece, reg);
    this.latest.set(pieces.web(piece), reg);
    for (let segment = pieces.firstSegment(piece); segment < pieces.segmentLimit(piece); segment++) {
      this.occupancy.take(reg, segments.start(segment), segments.end(segment), piece);
    }
  }

  /** Frees the register whose heaviest occupant is lightest, if that is lighter than `piece`. */
  private evictFor(piece: Piece): Reg {
    const { pieces, victims } = this;
    const { segments } = pieces;
    const order = this.orderOf(piece);
    let best = NO_REG;
    let limit = this.weightOf(piece);
    for (let i = 0; i < order.length; i++) {
      const heaviest = this.findVictims(piece, order[i] as Reg, limit);
      if (heaviest >= limit) continue;
      best = order[i] as Reg;
      limit = heaviest;
    }
    if (best === NO_REG) return NO_REG;
    this.findVictims(piece, best, Number.POSITIVE_INFINITY);
    for (let i = 0; i < victims.length; i++) {
      const victim = victims.get(i);
      for (let segment = pieces.firstSegment(victim); segment < pieces.segmentLimit(victim); segment++) {
        this.occupancy.release(pieces.reg(victim), segments.start(segment), segments.end(segment));
      }
      pieces.setReg(victim, NO_REG);
      this.enqueue(victim);
    }
    return best;
  }

  /** Lists the pieces that keep `piece` out of `reg`, and returns the highest weight. Gives up at one that reaches `limit`. */
  private findVictims(piece: Piece, reg: Reg, limit: number): number {
    const { pieces, occupancy, victims } = this;
    const { segments } = pieces;
    const { unitStart, unitList } = this.orders.registers;
    victims.clear();
    let heaviest = 0;
    for (let i = unitStart[reg]; i < unitStart[reg + 1]; i++) {
      for (let segment = pieces.firstSegment(piece); segment < pieces.segmentLimit(piece); segment++) {
        const end = segments.end(segment);
        for (let slot = occupancy.firstTakenOfUnit(unitList[i], segments.start(segment), end); slot !== NO_SLOT; ) {
          const owner = occupancy.owner(unitList[i], slot) as Piece;
          if (owner === FIXED || this.weightOf(owner) >= limit) return limit;
          let known = 0;
          while (known < victims.length && victims.get(known) !== owner) known++;
          if (known === MAX_EVICTIONS * (1 + ((unitStart[reg + 1] - unitStart[reg]) >> 3))) return limit;
          if (known === victims.length) victims.push(owner);
          heaviest = Math.max(heaviest, this.weights[owner]);
          const ownerEnd = segments.end(segments.search(pieces.firstSegment(owner), pieces.segmentLimit(owner), slot));
          slot = occupancy.firstTakenOfUnit(unitList[i], ownerEnd, end);
        }
      }
    }
    return heaviest;
  }

  private split(piece: Piece): void {
    const { pieces } = this;
    const free = this.freeRegister(piece);
    if (free !== NO_REG) {
      this.assign(piece, free);
      return;
    }
    if (pieces.depth(piece) === 0) this.splitWebs.push(pieces.web(piece));
    if (this.isLocal(piece)) this.splitIntoRuns(piece);
    else this.splitIntoBlocks(this.splitOffRegions(piece));
  }

  /** Returns what is left. That may start in the middle of an instruction, so it never gets a register as a whole. */
  private splitOffRegions(piece: Piece): Piece {
    const { pieces, regions } = this;
    let rest = piece;
    while (pieces.depth(rest) < MAX_REGION_DEPTH && pieces.firstUse(rest) < pieces.useLimit(rest) && this.regionBudget > 0) {
      this.regionBudget -= pieces.end(rest) - pieces.start(rest);
      const reg = regions.choose(rest, this.orderOf(rest), this.bestHint(rest, false));
      if (reg === NO_REG) break;
      const region = pieces.part(rest, regions.bounds, true);
      this.forgetWeight(region);
      this.assign(region, reg);
      rest = pieces.part(rest, regions.bounds, false);
    }
    return rest;
  }

  private splitIntoBlocks(piece: Piece): void {
    const { pieces, positions } = this;
    const { uses } = pieces;
    for (let use = pieces.firstUse(piece), limit = pieces.useLimit(piece); use < limit; ) {
      // The instruction that leaves the block is apart, so that the new piece is local.
      const exit = positions.endSlot(positions.rankAt(uses.start(use))) - 2;
      let next = use + 1;
      while (next < limit && uses.start(next) < exit) next++;
      if (next === use + 1) this.isolate(piece, use);
      else this.enqueue(pieces.between(piece, use, next));
      use = next;
    }
  }

  /** Gives each run of uses the register that stays free for most of them. */
  private splitIntoRuns(piece: Piece): void {
    const { pieces } = this;
    const { uses } = pieces;
    const order = this.orderOf(piece);
    const hint = this.bestHint(piece, false);
    for (let use = pieces.firstUse(piece), limit = pieces.useLimit(piece); use < limit; ) {
      let best = NO_REG;
      let next = use + 1;
      for (let i = hint === NO_REG ? 0 : -1; i < order.length && next < limit; i++) {
        const reg = i < 0 ? hint : (order[i] as Reg);
        const conflict = this.occupancy.firstTaken(reg, uses.start(use), pieces.end(piece));
        for (; next < limit && (conflict === NO_SLOT || uses.end(next) <= conflict); next++) best = reg;
      }
      if (best === NO_REG) this.isolate(piece, use);
      else {
        const run = pieces.between(piece, use, next);
        this.forgetWeight(run);
        this.assign(run, best);
      }
      use = next;
    }
  }

  /** Serves one use from the stack: directly if the instruction can, else through a register of its own. */
  private isolate(piece: Piece, use: number): void {
    const { uses } = this.pieces;
    const flags = uses.flags(use);
    if (!(flags & UseFlag.NeedsRegister)) this.leaveOnStack(piece, use);
    else if (this.canFold(this.pieces.web(piece), use)) {
      this.folded.set(uses.position(use), 1);
      this.leaveOnStack(piece, use);
    } else this.enqueue(this.pieces.between(piece, use, use + 1));
  }

  private leaveOnStack(piece: Piece, use: number): void {
    this.stackUses.push(this.pieces.web(piece));
    this.stackUses.push(use);
  }

  private canFold(web: Reg, use: number): boolean {
    const { fn } = this;
    const position = this.pieces.uses.position(use);
    const inst = this.positions.inst(position);
    if (this.folded.get(position) !== 0 || !fn.shape(inst) || isRematerializable(fn, web)) return false;
    const index = soleOperand(fn, this.webs, inst, web);
    return index >= 0 && this.rules.canFoldSlot?.(fn, inst, index, fn.regClass(web)) === true;
  }
}

/** The index of the one operand of `inst` that is a whole register of `web`, or -1 if there is not exactly one. */
export function soleOperand(fn: MachineFunction, webs: Webs, inst: Inst, web: Reg): number {
  let found = -1;
  for (let i = fn.operandCount(inst) - 1; i >= 0; i--) {
    const operand = fn.operand(inst, i);
    if (!isVirtual(operand) || webs.of(wholeReg(operand)) !== web) continue;
    if (found >= 0 || operand !== wholeReg(operand)) return -1;
    found = i;
  }
  return found;
}
