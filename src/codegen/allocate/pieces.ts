/**
 * A piece is a part of a web's range, with the uses in it, that gets one register or none. A web starts as one piece.
 * Splitting changes no code: it makes smaller pieces, and where no piece holds a register the web is on the stack.
 *
 * A piece that gets a register starts at a block's start or where one of its uses starts, so an instruction sees each
 * web in one place, and every move falls between instructions or on an edge.
 */

import type { MachineFunction } from '../../mir/function.ts';
import { NO_REG, type Reg } from '../../mir/operands.ts';
import { grown, IntList, withRoom } from '../../support/arrays.ts';
import type { Id } from '../../support/ids.ts';
import { newTable } from '../../support/tables.ts';
import type { Liveness } from './liveness.ts';
import type { Segments } from './segments.ts';
import { UseFlag, Uses } from './uses.ts';
import type { Webs } from './webs.ts';

export type Piece = Id<'Piece'>;

const enum Field {
  Web,
  FirstSegment,
  SegmentLimit,
  FirstUse,
  UseLimit,
  Reg,
  /** How many splits made it. */
  Depth,
  Count = 8,
}

export class Pieces {
  count = 0;
  readonly segments: Segments;
  readonly uses = new Uses();
  private fields = newTable(Int32Array, Field.Count);
  /** By web: the piece that covers all of it. */
  private wholes = newTable(Int32Array, 4);
  private readonly useStarts = new IntList();
  private readonly sortedUses = new IntList();

  constructor(
    private readonly fn: MachineFunction,
    private readonly liveness: Liveness,
    private readonly webs: Webs,
  ) {
    this.segments = liveness.segments;
  }

  /** Makes one piece for each web. */
  build(): void {
    const { liveness, webs, uses, useStarts, sortedUses } = this;
    const { defined, usedRegs } = liveness;
    this.count = 0;
    uses.clear();
    this.wholes = withRoom(this.wholes, this.fn.regLimit);
    for (let i = 0; i < defined.length; i++) {
      const reg = defined.get(i);
      if (webs.of(reg) === reg) this.wholes[reg] = this.add(reg, liveness.firstSegments[reg], liveness.segmentLimits[reg], 0, 0, 0);
    }
    // A counting sort by piece, which keeps each one's uses in order.
    let useCount = usedRegs.length;
    while (useCount > 0 && liveness.uses.flags(useCount - 1) & UseFlag.OnEdge) useCount--;
    useStarts.reset(this.count + 1, 0);
    sortedUses.reset(useCount, 0);
    for (let use = 0; use < useCount; use++) {
      const piece = this.whole(webs.of(usedRegs.get(use)));
      useStarts.set(piece, useStarts.get(piece) + 1);
    }
    for (let piece = 0; piece < this.count; piece++) useStarts.set(piece + 1, useStarts.get(piece + 1) + useStarts.get(piece));
    for (let use = useCount - 1; use >= 0; use--) {
      const piece = this.whole(webs.of(usedRegs.get(use)));
      useStarts.set(piece, useStarts.get(piece) - 1);
      sortedUses.set(useStarts.get(piece), use);
    }
    for (let piece = 0 as Piece; piece < this.count; piece++) this.gatherUses(piece);
  }

  whole(web: Reg): Piece {
    return this.wholes[web] as Piece;
  }

  web(piece: Piece): Reg {
    return this.fields[piece * Field.Count + Field.Web] as Reg;
  }

  firstSegment(piece: Piece): number {
    return this.fields[piece * Field.Count + Field.FirstSegment];
  }

  segmentLimit(piece: Piece): number {
    return this.fields[piece * Field.Count + Field.SegmentLimit];
  }

  firstUse(piece: Piece): number {
    return this.fields[piece * Field.Count + Field.FirstUse];
  }

  useLimit(piece: Piece): number {
    return this.fields[piece * Field.Count + Field.UseLimit];
  }

  reg(piece: Piece): Reg {
    return this.fields[piece * Field.Count + Field.Reg] as Reg;
  }

  setReg(piece: Piece, reg: Reg): void {
    this.fields[piece * Field.Count + Field.Reg] = reg;
  }

  depth(piece: Piece): number {
    return this.fields[piece * Field.Count + Field.Depth];
  }

  start(piece: Piece): number {
    return this.segments.start(this.firstSegment(piece));
  }

  end(piece: Piece): number {
    return this.segments.end(this.segmentLimit(piece) - 1);
  }

  covers(piece: Piece, slot: number): boolean {
    return this.segments.covers(this.firstSegment(piece), this.segmentLimit(piece), slot);
  }

  /** The part of `piece` from one of its uses to a later one in the same block. */
  between(piece: Piece, firstUse: number, useLimit: number): Piece {
    const first = this.segments.count;
    this.addIntersection(piece, first, this.uses.start(firstUse), this.uses.end(useLimit - 1));
    return this.add(this.web(piece), first, this.segments.count, firstUse, useLimit, this.depth(piece) + 1);
  }

  /** The part of `piece` that is inside the windows, or outside them. `bounds` has the start and the end of each, in order. */
  part(piece: Piece, bounds: IntList, inside: boolean): Piece {
    const { segments, uses } = this;
    const first = segments.count;
    for (let i = inside ? 0 : -1; i < bounds.length; i += 2) {
      this.addIntersection(piece, first, i < 0 ? 0 : bounds.get(i), i + 1 < bounds.length ? bounds.get(i + 1) : this.end(piece));
    }
    const firstUse = uses.count;
    for (let use = this.firstUse(piece), passed = 0; use < this.useLimit(piece); use++) {
      while (passed < bounds.length && bounds.get(passed) <= uses.start(use)) passed++;
      if (((passed & 1) === 1) === inside) uses.addCopyOf(uses, use);
    }
    return this.add(this.web(piece), first, segments.count, firstUse, uses.count, this.depth(piece) + 1);
  }

  private addIntersection(piece: Piece, run: number, start: number, end: number): void {
    if (start >= end) return;
    const { segments } = this;
    const limit = this.segmentLimit(piece);
    for (
      let segment = segments.search(this.firstSegment(piece), limit, start);
      segment < limit && segments.start(segment) < end;
      segment++
    ) {
      segments.extend(run, Math.max(start, segments.start(segment)), Math.min(end, segments.end(segment)));
    }
  }

  private gatherUses(piece: Piece): void {
    const { uses, useStarts } = this;
    const recorded = this.liveness.uses;
    const first = uses.count;
    for (let i = useStarts.get(piece); i < useStarts.get(piece + 1); i++) {
      const use = this.sortedUses.get(i);
      const sameInst = uses.count > first && uses.position(uses.count - 1) === recorded.position(use);
      if (sameInst) uses.merge(uses.count - 1, recorded.flags(use), recorded.partner(use));
      else uses.addCopyOf(recorded, use);
    }
    this.fields[piece * Field.Count + Field.FirstUse] = first;
    this.fields[piece * Field.Count + Field.UseLimit] = uses.count;
  }

  private add(web: Reg, firstSegment: number, segmentLimit: number, firstUse: number, useLimit: number, depth: number): Piece {
    const at = this.count * Field.Count;
    if (at === this.fields.length) this.fields = grown(this.fields, 0);
    const { fields } = this;
    fields[at + Field.Web] = web;
    fields[at + Field.FirstSegment] = firstSegment;
    fields[at + Field.SegmentLimit] = segmentLimit;
    fields[at + Field.FirstUse] = firstUse;
    fields[at + Field.UseLimit] = useLimit;
    fields[at + Field.Reg] = NO_REG;
    fields[at + Field.Depth] = depth;
    return this.count++ as Piece;
  }
}
