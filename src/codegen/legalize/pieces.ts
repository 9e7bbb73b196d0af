/**
 * The side table from each register of an illegal type to the registers that carry it.
 * A register has pieces once the walk has passed its definition. A leaf gets them when they are first asked for.
 */
import type { Builder } from '../../mir/builder.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import type { Inst, Reg } from '../../mir/operands.ts';
import { elementBits, laneCount, sizeInBits, Type, typeName } from '../../mir/types.ts';
import { EpochMap, IntList, times } from '../../support/arrays.ts';
import { Form, type Layout, layoutOf } from './layout.ts';
import type { LegalityRules } from './rules.ts';

/** What the bits above a widened integer hold. Both may be known at once. */
export const enum High {
  Any = 0,
  Zero = 1,
  Sign = 2,
}

const ABSENT = -1;

export class Pieces {
  private layouts: (Layout | undefined)[] = [];
  /** Where a register's record starts in `records`: its `High`, then its pieces. */
  private readonly starts = new EpochMap<number>(ABSENT);
  private readonly records = new IntList();

  constructor(
    readonly fn: MachineFunction,
    readonly builder: Builder,
    public rules: LegalityRules,
  ) {}

  reset(rules: LegalityRules): void {
    if (rules !== this.rules) this.layouts = [];
    this.rules = rules;
    this.starts.clear();
    this.records.clear();
  }

  layout(type: Type): Layout {
    this.layouts[type] ??= layoutOf(this.rules, type);
    return this.layouts[type];
  }

  form(reg: Reg): Form {
    return this.layout(this.fn.type(reg)).form;
  }

  hasPieces(reg: Reg): boolean {
    return this.starts.get(reg) !== ABSENT;
  }

  piece(reg: Reg, index = 0): Reg {
    return this.fn.resolve(this.records.get(this.start(reg) + 1 + index) as Reg);
  }

  /** A register of a legal type is its own piece. */
  pieces(reg: Reg): Reg[] {
    const { form, count } = this.layout(this.fn.type(reg));
    return form === Form.Legal ? [reg] : times(count, (index) => this.piece(reg, index));
  }

  high(reg: Reg): High {
    return this.records.get(this.start(reg));
  }

  setPiece(reg: Reg, piece: Reg, high: High): void {
    this.starts.set(reg, this.records.length);
    this.records.push(high);
    this.records.push(piece);
  }

  setPieces(reg: Reg, pieces: readonly Reg[]): void {
    this.starts.set(reg, this.records.length);
    this.records.push(this.fn.type(reg) === Type.S1 ? High.Zero : High.Any);
    for (const piece of pieces) this.records.push(piece);
  }

  /** A value made of `pieces`. It costs no instruction. */
  assemble(type: Type, pieces: readonly Reg[]): Reg {
    if (this.rules.isLegalType(type)) return pieces[0];
    const reg = this.fn.newReg(type);
    this.setPieces(reg, pieces);
    return reg;
  }

  /** The lanes of a constant, or its one value; undefined for any other register. */
  constantLanes(reg: Reg): bigint[] | undefined {
    const { fn } = this;
    const leaf = fn.definition(reg);
    const opcode = fn.opcode(leaf);
    if (opcode !== Op.G_CONSTANT && opcode !== Op.G_FCONSTANT && opcode !== Op.G_CONSTANT_VECTOR) return undefined;
    return times(fn.operandCount(leaf) - 1, (lane) => fn.pool.bigImmValue(fn.operand(leaf, lane + 1)));
  }

  /** The value of a constant that is the same in every lane. */
  splatValue(reg: Reg): bigint | undefined {
    const lanes = this.constantLanes(reg);
    return lanes?.every((lane) => lane === lanes[0]) ? lanes[0] : undefined;
  }

  isUndefined(reg: Reg): boolean {
    return this.fn.definingOpcode(reg) === Op.G_IMPLICIT_DEF;
  }

  private start(reg: Reg): number {
    if (!this.hasPieces(reg)) this.splitLeaf(reg, this.fn.definition(reg));
    return this.starts.get(reg);
  }

  private splitLeaf(reg: Reg, leaf: Inst): void {
    const { fn, builder } = this;
    const type = fn.type(reg);
    const { form, piece, count } = this.layout(type);
    const undefinedValue = fn.opcode(leaf) === Op.G_IMPLICIT_DEF;
    if (type === Type.S1 && (undefinedValue || fn.opcode(leaf) === Op.G_CONSTANT)) {
      this.setPiece(reg, builder.constant(piece, fn.constantValue(reg) ? 1 : 0), High.Zero);
      return;
    }
    const lanes = this.constantLanes(reg);
    if (!lanes && !undefinedValue) throw new Error(`a value of type ${typeName(type)} is used before it is legalized`);
    const part = (index: number): Reg => {
      if (!lanes) return form === Form.Mask ? builder.constant(piece, 0) : builder.undef(piece);
      if (form === Form.Limbs) return builder.bigConstant(piece, lanes[0] >> BigInt(index * sizeInBits(piece)));
      // Padding repeats the last lane, so that a splat stays one.
      const width = laneCount(piece);
      const lane = (_: unknown, at: number): bigint => lanes[Math.min(index * width + at, lanes.length - 1)];
      return builder.constantVector(piece, Array.from({ length: width }, lane));
    };
    if (form === Form.Widened && lanes) this.setPiece(reg, part(0), lanes[0] < 0n ? High.Sign : High.Sign | High.Zero);
    else this.setPieces(reg, times(count, part));
  }
}

export function lowMask(bits: number): bigint {
  return (1n << BigInt(bits)) - 1n;
}

/** The top bit of each lane. */
export function signBit(type: Type): bigint {
  return 1n << BigInt(elementBits(type) - 1);
}
