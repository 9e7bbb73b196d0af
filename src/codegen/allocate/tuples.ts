/**
 * Coalescing for `REG_SEQUENCE` and `REG_SPLIT`. A group is a set of webs, each at an offset within the widest one's register,
 * of which no two are live in the same unit at once. If a group gets its registers as a whole, those instructions move nothing.
 */
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Inst, isVirtual, NO_REG, type Reg, subRegisterIndex, wholeReg } from '../../mir/operands.ts';
import type { Piece, Pieces } from './pieces.ts';
import type { Positions } from './positions.ts';
import type { Webs } from './webs.ts';

export interface Member {
  readonly piece: Piece;
  /** In units, from the start of the group's first member. */
  offset: number;
  readonly width: number;
  /** The widest member comes first. */
  group: Member[];
}

/** Joining two groups compares each pair of their members. */
const MAX_PAIRS = 4096;

export class Tuples {
  private readonly members = new Map<Piece, Member>();

  constructor(
    private readonly fn: MachineFunction,
    private readonly positions: Positions,
    private readonly webs: Webs,
    private readonly pieces: Pieces,
  ) {}

  /** The most frequent instructions are tried first. */
  build(): void {
    const { fn, positions } = this;
    const found: number[] = [];
    this.members.clear();
    for (let position = 0; position < positions.count; position++) {
      const opcode = fn.opcode(positions.inst(position));
      if (opcode === Op.REG_SEQUENCE || opcode === Op.REG_SPLIT) found.push(position);
    }
    found.sort((a, b) => positions.frequencyAt(b * 2) - positions.frequencyAt(a * 2));
    for (const position of found) this.joinParts(positions.inst(position));
  }

  /** Undefined if the piece is in no group with others. */
  groupOf(piece: Piece): readonly Member[] | undefined {
    const group = this.members.get(piece)?.group;
    return group && group.length > 1 ? group : undefined;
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
        const [sample] = registers.classTable(fn.regClass(wholeReg(part))).members;
        offset += registers.tables.units[registers.subRegister(sample as Reg, index)].length;
      }
    }
  }

  private member(reg: Reg): Member {
    const web = this.webs.of(reg);
    const piece = this.pieces.whole(web);
    let member = this.members.get(piece);
    if (!member) {
      member = { piece, offset: 0, width: this.fn.machine.registers.unitsIn(this.fn.regClass(web)), group: [] };
      member.group = [member];
      this.members.set(piece, member);
    }
    return member;
  }

  /** Tries to put `part` at `offset` within `tuple`. */
  private join(tuple: Member, part: Member, offset: number): void {
    if (tuple.group === part.group || tuple.group.length * part.group.length > MAX_PAIRS) return;
    const shift = tuple.offset + offset - part.offset;
    if (tuple.group[0].width >= part.group[0].width) this.absorb(tuple.group, part.group, shift);
    else this.absorb(part.group, tuple.group, -shift);
  }

  private absorb(group: Member[], other: readonly Member[], shift: number): void {
    const { fn, pieces } = this;
    const { registers } = fn.machine;
    if (shift < 0 || shift + other[0].width > group[0].width) return;
    const sample = registers.classTable(fn.regClass(pieces.web(group[0].piece))).members[0];
    for (let i = 0; i < other.length; i++) {
      const { piece, offset, width } = other[i];
      const start = offset + shift;
      if (registers.startingAt(registers.firstUnit(sample as Reg) + start, fn.regClass(pieces.web(piece))) === NO_REG) return;
      for (let j = 0; j < group.length; j++) {
        const member = group[j];
        if (member.offset < start + width && start < member.offset + member.width && this.overlap(piece, member.piece)) return;
      }
    }
    for (let i = 0; i < other.length; i++) {
      const member = other[i];
      member.offset += shift;
      member.group = group;
      group.push(member);
    }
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
