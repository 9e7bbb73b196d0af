/**
 * Coalescing for `REG_SEQUENCE` and `REG_SPLIT`. A group is a set of webs, each at an offset within the widest one's register,
 * of which no two are live in the same unit at once. If a group gets its registers as a whole, those instructions move nothing.
 */
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Inst, isVirtual, NO_REG, type Reg, subRegisterIndex, wholeReg } from '../../mir/operands.ts';
import { IntList, withRoom } from '../../support/arrays.ts';
import { newTable } from '../../support/tables.ts';
import type { Piece, Pieces } from './pieces.ts';
import type { Positions } from './positions.ts';
import type { Webs } from './webs.ts';

export const NO_MEMBER = -1 as Piece;

/** Joining two groups compares each pair of their members. */
const MAX_PAIRS = 4096;

const enum Field {
  /** In units. 0 for a piece that no tuple instruction names. */
  Width,
  /** In units, from the start of the leader, which is the widest member and the first in the list. */
  Offset,
  Leader,
  Next,
  // For a leader.
  Last,
  Size,
  Earliest,
  Count = 8,
}

export class Tuples {
  private fields = newTable(Int32Array, Field.Count);
  private pieceCount = 0;
  private readonly ranks = new IntList();

  constructor(
    private readonly fn: MachineFunction,
    private readonly positions: Positions,
    private readonly webs: Webs,
    private readonly pieces: Pieces,
  ) {}

  /** The most frequent blocks are tried first. */
  build(): void {
    const { fn, positions, ranks } = this;
    this.pieceCount = this.pieces.count;
    this.fields = withRoom(this.fields, this.pieceCount * Field.Count).fill(0, 0, this.pieceCount * Field.Count);
    ranks.clear();
    for (let position = 0; position < positions.count; position++) {
      if (!isTupleOperation(fn.opcode(positions.inst(position)))) continue;
      ranks.push(positions.rankAt(position * 2));
      position = positions.endSlot(ranks.last()) >> 1;
    }
    if (ranks.length > 1) ranks.view().sort((a, b) => positions.frequency(b) - positions.frequency(a) || a - b);
    for (let i = 0; i < ranks.length; i++) this.joinInBlock(ranks.get(i));
  }

  /** `NO_MEMBER` if the piece is in no group with others. */
  leaderOf(piece: Piece): Piece {
    if (piece >= this.pieceCount || this.get(piece, Field.Width) === 0) return NO_MEMBER;
    const leader = this.get(piece, Field.Leader) as Piece;
    return this.get(leader, Field.Size) > 1 ? leader : NO_MEMBER;
  }

  earliestOf(leader: Piece): Piece {
    return this.get(leader, Field.Earliest) as Piece;
  }

  next(member: Piece): Piece {
    return this.get(member, Field.Next) as Piece;
  }

  offset(member: Piece): number {
    return this.get(member, Field.Offset);
  }

  /** From now on the members are pieces like any other. */
  dissolve(leader: Piece): void {
    this.set(leader, Field.Size, 0);
  }

  private get(piece: Piece, field: Field): number {
    return this.fields[piece * Field.Count + field];
  }

  private set(piece: Piece, field: Field, value: number): void {
    this.fields[piece * Field.Count + field] = value;
  }

  private joinInBlock(rank: number): void {
    const { fn, positions } = this;
    for (let position = positions.startSlot(rank) >> 1, end = positions.endSlot(rank) >> 1; position < end; position++) {
      const inst = positions.inst(position);
      if (isTupleOperation(fn.opcode(inst))) this.joinParts(inst);
    }
  }

  private joinParts(inst: Inst): void {
    const { fn } = this;
    const count = fn.operandCount(inst) - 1;
    const first = fn.opcode(inst) === Op.REG_SEQUENCE ? 1 : 0;
    const whole = fn.reg(inst, first === 1 ? 0 : count);
    if (!isVirtual(whole) || subRegisterIndex(whole) !== 0) return;
    const { registers } = fn.machine;
    const tuple = this.member(whole);
    for (let i = first, offset = 0; i < first + count; i++) {
      const part = fn.reg(inst, i);
      if (!isVirtual(part)) return;
      const index = subRegisterIndex(part);
      if (index === 0) {
        this.join(tuple, this.member(part), offset);
        offset += registers.unitsIn(fn.regClass(part));
      } else {
        const sample = registers.classTable(fn.regClass(wholeReg(part))).members[0];
        offset += registers.tables.units[registers.subRegister(sample as Reg, index)].length;
      }
    }
  }

  private member(reg: Reg): Piece {
    const web = this.webs.of(reg);
    const piece = this.pieces.whole(web);
    if (this.get(piece, Field.Width) !== 0) return piece;
    this.set(piece, Field.Width, this.fn.machine.registers.unitsIn(this.fn.regClass(web)));
    this.set(piece, Field.Leader, piece);
    this.set(piece, Field.Next, NO_MEMBER);
    this.set(piece, Field.Last, piece);
    this.set(piece, Field.Size, 1);
    this.set(piece, Field.Earliest, piece);
    return piece;
  }

  /** Tries to put `part` at `offset` within `tuple`. */
  private join(tuple: Piece, part: Piece, offset: number): void {
    const one = this.get(tuple, Field.Leader) as Piece;
    const other = this.get(part, Field.Leader) as Piece;
    if (one === other || this.get(one, Field.Size) * this.get(other, Field.Size) > MAX_PAIRS) return;
    const shift = this.offset(tuple) + offset - this.offset(part);
    if (this.get(one, Field.Width) >= this.get(other, Field.Width)) this.absorb(one, other, shift);
    else this.absorb(other, one, 0 - shift);
  }

  private absorb(leader: Piece, other: Piece, shift: number): void {
    const { fn, pieces } = this;
    const { registers } = fn.machine;
    if (shift < 0 || shift + this.get(other, Field.Width) > this.get(leader, Field.Width)) return;
    const sampleUnit = registers.firstUnit(registers.classTable(fn.regClass(pieces.web(leader))).members[0] as Reg);
    for (let piece = other; piece !== NO_MEMBER; piece = this.next(piece)) {
      const start = this.offset(piece) + shift;
      const end = start + this.get(piece, Field.Width);
      if (registers.startingAt(sampleUnit + start, fn.regClass(pieces.web(piece))) === NO_REG) return;
      for (let member = leader; member !== NO_MEMBER; member = this.next(member)) {
        const offset = this.offset(member);
        if (offset < end && start < offset + this.get(member, Field.Width) && this.overlap(piece, member)) return;
      }
    }
    for (let piece = other; piece !== NO_MEMBER; piece = this.next(piece)) {
      this.set(piece, Field.Offset, this.offset(piece) + shift);
      this.set(piece, Field.Leader, leader);
    }
    this.set(this.get(leader, Field.Last) as Piece, Field.Next, other);
    this.set(leader, Field.Last, this.get(other, Field.Last));
    this.set(leader, Field.Size, this.get(leader, Field.Size) + this.get(other, Field.Size));
    this.set(leader, Field.Earliest, Math.min(this.earliestOf(leader), this.earliestOf(other)));
  }

  private overlap(one: Piece, other: Piece): boolean {
    const { pieces } = this;
    const { segments } = pieces;
    for (
      let a = pieces.firstSegment(one), b = pieces.firstSegment(other);
      a < pieces.segmentLimit(one) && b < pieces.segmentLimit(other);
    ) {
      if (segments.end(a) <= segments.start(b)) a++;
      else if (segments.end(b) <= segments.start(a)) b++;
      else return true;
    }
    return false;
  }
}

function isTupleOperation(opcode: number): boolean {
  return opcode === Op.REG_SEQUENCE || opcode === Op.REG_SPLIT;
}
