/**
 * Works out the moves that connect the pieces of split webs, and those that phis stand for.
 *
 * A web's slot must be current wherever the web is at home. Either every definition is followed by a store, or every
 * step from a register that may be newer than the slot to the home is one. Each web takes whichever runs less often.
 */

import type { MachineFunction } from '../../mir/function.ts';
import { type Edge, type Inst, NO_EDGE, NO_REG, type Reg } from '../../mir/operands.ts';
import { EpochMap, IntList, withRoom } from '../../support/arrays.ts';
import { newTable } from '../../support/tables.ts';
import type { FlowAnalysis } from '../flow.ts';
import type { Liveness } from './liveness.ts';
import { type MoveSchedule, type Point, Step } from './move-schedule.ts';
import type { Piece, Pieces } from './pieces.ts';
import type { Positions } from './positions.ts';
import { UseFlag } from './uses.ts';
import { isRematerializable } from './values.ts';
import type { Webs } from './webs.ts';

const HOME = -1 as Piece;
const INDEX_LIMIT = 2 ** 26;
const NO_STORE = -1;
/** What a store's bytes are worth, as a frequency. */
const SIZE_COST = 0.05;

export class Transfers {
  /** By web, a list of its pieces that have registers. */
  private readonly lastPieces = new EpochMap(HOME);
  private readonly earlierPieces = new IntList<Piece>();
  /** The segments of those pieces. Each web has a run of them, in order. */
  private readonly firstSpans = new EpochMap<number>(0);
  private readonly spanLimits = new EpochMap<number>(0);
  private readonly spanSegments = new IntList();
  private readonly spanPieces = new IntList<Piece>();
  private readonly unsorted = new IntList();
  private keys = newTable(Float64Array);
  /** The pieces whose registers may be newer than the slot. */
  private readonly dirty = new EpochMap<number>(0);
  /** By web, a list of the stores that would follow its phis: the edge, and the place of the source. */
  private readonly lastPhiStores = new EpochMap<number>(NO_STORE);
  private readonly phiStores = new IntList();
  /** By edge into a block with phis: the operand of theirs that it feeds. */
  private readonly edgeIndexes = new EpochMap<number>(0);
  // For the web in hand: the ranks of the blocks that it enters and leaves in a register, and by rank its piece there.
  private readonly entered = new IntList();
  private readonly left = new IntList();
  private readonly piecesAtStart = new EpochMap(HOME);
  private readonly piecesAtEnd = new EpochMap(HOME);
  // Its steps from piece to piece, and the stores that would follow its definitions.
  private readonly points = new IntList<Point>();
  private readonly froms = new IntList<Piece>();
  private readonly tos = new IntList<Piece>();
  private frequencies = newTable(Float32Array);
  private readonly storePoints = new IntList<Point>();
  private readonly storeSources = new IntList<Reg>();

  constructor(
    private readonly fn: MachineFunction,
    private readonly flow: FlowAnalysis,
    private readonly positions: Positions,
    private readonly liveness: Liveness,
    private readonly webs: Webs,
    private readonly pieces: Pieces,
    private readonly schedule: MoveSchedule,
  ) {}

  run(splitWebs: IntList<Reg>): void {
    const { pieces } = this;
    this.lastPieces.clear();
    this.firstSpans.clear();
    this.spanLimits.clear();
    this.dirty.clear();
    this.lastPhiStores.clear();
    this.earlierPieces.length = this.spanSegments.length = this.spanPieces.length = this.phiStores.length = 0;
    for (let piece = 0 as Piece; splitWebs.length > 0 && piece < pieces.count; piece++) {
      this.earlierPieces.push(this.lastPieces.get(pieces.web(piece)));
      if (pieces.reg(piece) !== NO_REG) this.lastPieces.set(pieces.web(piece), piece);
    }
    for (let i = 0; i < splitWebs.length; i++) this.sortSpans(splitWebs.get(i));
    this.connectPhis();
    for (let i = 0; i < splitWebs.length; i++) this.connect(splitWebs.get(i));
  }

  private sortSpans(web: Reg): void {
    const { pieces, unsorted } = this;
    unsorted.clear();
    for (let piece = this.lastPieces.get(web); piece !== HOME; piece = this.earlierPieces.get(piece)) {
      for (let segment = pieces.firstSegment(piece); segment < pieces.segmentLimit(piece); segment++) {
        const index = unsorted.length / 2;
        this.keys = withRoom(this.keys, index + 1);
        this.keys[index] = pieces.segments.start(segment) * INDEX_LIMIT + index;
        unsorted.push(segment);
        unsorted.push(piece);
      }
    }
    const keys = this.keys.subarray(0, unsorted.length / 2).sort();
    this.firstSpans.set(web, this.spanSegments.length);
    for (let i = 0; i < keys.length; i++) {
      this.spanSegments.push(unsorted.get((keys[i] % INDEX_LIMIT) * 2));
      this.spanPieces.push(unsorted.get((keys[i] % INDEX_LIMIT) * 2 + 1) as Piece);
    }
    this.spanLimits.set(web, this.spanSegments.length);
  }

  private pieceAt(web: Reg, slot: number): Piece {
    const { pieces, spanSegments } = this;
    if (pieces.reg(pieces.whole(web)) !== NO_REG) return pieces.whole(web);
    for (let low = this.firstSpans.get(web), high = this.spanLimits.get(web); low < high; ) {
      const middle = (low + high) >> 1;
      if (pieces.segments.end(spanSegments.get(middle)) <= slot) low = middle + 1;
      else if (pieces.segments.start(spanSegments.get(middle)) > slot) high = middle;
      else return this.spanPieces.get(middle);
    }
    return HOME;
  }

  private placeOf(web: Reg, piece: Piece): Reg {
    return piece === HOME ? web : this.pieces.reg(piece);
  }

  private connectPhis(): void {
    const { fn, positions, webs, schedule, phiStores } = this;
    const { graph } = fn;
    const { phis } = this.liveness;
    for (let i = 0; i < phis.length; i++) {
      const phi = phis.get(i);
      const web = webs.of(fn.reg(phi, 0));
      const piece = this.pieceAt(web, positions.startSlot(positions.rankOf(fn.blockOf(phi))) + 1);
      for (let edge = graph.firstIn(fn.blockOf(phi)), index = 1; edge !== NO_EDGE; edge = graph.nextIn(edge), index++) {
        const source = webs.of(fn.reg(phi, index));
        this.edgeIndexes.set(edge, index);
        if (source === web) continue;
        const from = isRematerializable(fn, source) ? source : this.placeOf(source, this.pieceAt(source, this.lastSlotBefore(edge)));
        schedule.add(schedule.onEdge(edge), from, this.placeOf(web, piece), fn.regClass(web));
        if (piece === HOME || piece === this.pieces.whole(web)) continue;
        this.dirty.set(piece, 1);
        phiStores.push(this.lastPhiStores.get(web));
        this.lastPhiStores.set(web, phiStores.length - 1);
        phiStores.push(edge);
        phiStores.push(from);
      }
    }
  }

  private lastSlotBefore(edge: Edge): number {
    return this.positions.endSlot(this.positions.rankOf(this.fn.graph.from(edge))) - 1;
  }

  private connect(web: Reg): void {
    const { fn, schedule, points, froms, tos } = this;
    points.length = froms.length = tos.length = 0;
    this.findStepsInBlocks(web);
    this.findEdgeSteps(web);
    const regClass = fn.regClass(web);
    const storesOnLeaving = !isRematerializable(fn, web) && this.chooseStores(web);
    for (let i = 0; i < points.length; i++) {
      if (tos.get(i) === HOME && !(storesOnLeaving && this.dirty.get(froms.get(i)))) continue;
      schedule.add(points.get(i), this.placeOf(web, froms.get(i)), this.placeOf(web, tos.get(i)), regClass);
    }
  }

  private addStep(point: Point, from: Piece, to: Piece, frequency: number): void {
    this.frequencies = withRoom(this.frequencies, this.points.length + 1);
    this.frequencies[this.points.length] = frequency;
    this.points.push(point);
    this.froms.push(from);
    this.tos.push(to);
  }

  private findStepsInBlocks(web: Reg): void {
    const { pieces, positions, schedule, spanSegments, spanPieces } = this;
    const { segments } = pieces;
    const whole = pieces.whole(web);
    const first = this.firstSpans.get(web);
    const limit = this.spanLimits.get(web);
    for (let span = first; span < limit; span++) {
      const start = segments.start(spanSegments.get(span));
      const end = segments.end(spanSegments.get(span));
      if ((start & 1) === 0 && start > positions.startSlot(positions.rankAt(start)) && pieces.covers(whole, start - 1)) {
        const adjacent = span > first && segments.end(spanSegments.get(span - 1)) === start;
        const from = adjacent ? spanPieces.get(span - 1) : HOME;
        this.addStep(schedule.beforeInst(start >> 1, Step.Transfer), from, spanPieces.get(span), positions.frequencyAt(start));
      }
      const adjacent = span + 1 < limit && segments.start(spanSegments.get(span + 1)) === end;
      if (!adjacent && end < positions.endSlot(positions.rankAt(end - 1)) && pieces.covers(whole, end)) {
        this.addStep(
          schedule.beforeInst(end >> 1, end & 1 ? Step.Store : Step.Transfer),
          spanPieces.get(span),
          HOME,
          positions.frequencyAt(end),
        );
      }
    }
  }

  /** Looks only at the edges that have a register at one end at least. */
  private findEdgeSteps(web: Reg): void {
    const { positions, entered, left, piecesAtStart, piecesAtEnd } = this;
    const { graph } = this.fn;
    this.findBoundaries(web);
    for (let i = 0; i < entered.length; i++) {
      const to = piecesAtStart.get(entered.get(i));
      for (let edge = graph.firstIn(positions.block(entered.get(i))); edge !== NO_EDGE; edge = graph.nextIn(edge)) {
        const from = piecesAtEnd.get(positions.rankOf(graph.from(edge)));
        if (from !== to) this.addEdgeStep(web, edge, from, to);
      }
    }
    for (let i = 0; i < left.length; i++) {
      for (let edge = graph.firstOut(positions.block(left.get(i))); edge !== NO_EDGE; edge = graph.nextOut(edge)) {
        if (piecesAtStart.get(positions.rankOf(graph.to(edge))) === HOME) this.addEdgeStep(web, edge, piecesAtEnd.get(left.get(i)), HOME);
      }
    }
  }

  private findBoundaries(web: Reg): void {
    const { positions, entered, left, piecesAtStart, piecesAtEnd } = this;
    const { segments } = this.pieces;
    piecesAtStart.clear();
    piecesAtEnd.clear();
    entered.length = left.length = 0;
    for (let span = this.firstSpans.get(web), limit = this.spanLimits.get(web); span < limit; span++) {
      const start = segments.start(this.spanSegments.get(span));
      const end = segments.end(this.spanSegments.get(span));
      for (let rank = positions.rankAt(start), last = positions.rankAt(end - 1); rank <= last; rank++) {
        if (start <= positions.startSlot(rank) + 1) {
          piecesAtStart.set(rank, this.spanPieces.get(span));
          entered.push(rank);
        }
        if (end >= positions.endSlot(rank)) {
          piecesAtEnd.set(rank, this.spanPieces.get(span));
          left.push(rank);
        }
      }
    }
  }

  /** Adds the step if the edge carries the web: into a block where it is live, or from itself into its phi. */
  private addEdgeStep(web: Reg, edge: Edge, from: Piece, to: Piece): void {
    const { pieces, positions, fn } = this;
    const rank = positions.rankOf(fn.graph.to(edge));
    const label = positions.startSlot(rank);
    if (!pieces.covers(pieces.whole(web), label)) {
      if (!pieces.covers(pieces.whole(web), label + 1)) return;
      if (this.webs.of(fn.reg(this.phiOf(web, rank), this.edgeIndexes.get(edge))) !== web) return;
    }
    this.addStep(this.schedule.onEdge(edge), from, to, this.flow.edgeFrequency(edge));
  }

  private phiOf(web: Reg, rank: number): Inst {
    let phi = this.fn.firstInst(this.positions.block(rank));
    while (this.webs.of(this.fn.reg(phi, 0)) !== web) phi = this.fn.instAfter(phi);
    return phi;
  }

  /** Adds the stores after definitions and returns false, or returns true if storing on the way home is cheaper. */
  private chooseStores(web: Reg): boolean {
    const { froms, tos, dirty, storePoints, storeSources, phiStores } = this;
    storePoints.length = storeSources.length = 0;
    let definitionCost = 0;
    for (let piece = this.lastPieces.get(web); piece !== HOME; piece = this.earlierPieces.get(piece))
      definitionCost += this.findStores(piece);
    for (let at = this.lastPhiStores.get(web); at !== NO_STORE; at = phiStores.get(at)) {
      storePoints.push(this.schedule.onEdge(phiStores.get(at + 1) as Edge));
      storeSources.push(phiStores.get(at + 2) as Reg);
      definitionCost += this.flow.edgeFrequency(phiStores.get(at + 1) as Edge);
    }
    for (let changed = true; changed; ) {
      changed = false;
      for (let i = 0; i < froms.length; i++) {
        if (froms.get(i) === HOME || tos.get(i) === HOME || !dirty.get(froms.get(i)) || dirty.get(tos.get(i))) continue;
        dirty.set(tos.get(i), 1);
        changed = true;
      }
    }
    let leavingCost = 0;
    let leavingCount = 0;
    for (let i = 0; i < froms.length; i++) {
      if (tos.get(i) !== HOME || !dirty.get(froms.get(i))) continue;
      leavingCost += this.frequencies[i];
      leavingCount++;
    }
    if (leavingCost + leavingCount * SIZE_COST < definitionCost + storePoints.length * SIZE_COST) return true;
    for (let i = 0; i < storePoints.length; i++) this.schedule.add(storePoints.get(i), storeSources.get(i), web, this.fn.regClass(web));
    return false;
  }

  /** Lists a store after each definition in `piece` whose value may reach the home, and returns how often they run. */
  private findStores(piece: Piece): number {
    const { pieces, positions } = this;
    const { segments, uses } = pieces;
    let cost = 0;
    let nextWrite = Number.MAX_SAFE_INTEGER;
    for (let use = pieces.useLimit(piece) - 1; use >= pieces.firstUse(piece); use--) {
      if (!(uses.flags(use) & UseFlag.Writes)) continue;
      this.dirty.set(piece, 1);
      const slot = uses.position(use) * 2 + 1;
      const end = segments.end(segments.search(pieces.firstSegment(piece), pieces.segmentLimit(piece), slot));
      const blockEnd = positions.endSlot(positions.rankAt(slot));
      const replaced = nextWrite < Math.min(end, blockEnd);
      nextWrite = slot;
      if (replaced || (end < blockEnd && !pieces.covers(pieces.whole(pieces.web(piece)), end))) continue;
      this.storePoints.push(this.schedule.beforeInst(uses.position(use) + 1, Step.Transfer));
      this.storeSources.push(pieces.reg(piece));
      cost += positions.frequencyAt(slot);
    }
    return cost;
  }
}
