import type { Id } from '../support/ids.ts';
import { NO_REG, type Reg } from './registers.ts';
import type { SymbolId } from './symbols.ts';

/** A place in one function's code or data: a block, a jump table, a pooled constant. Dense from 0 in each function. */
export type Label = Id<'Label'>;

/** How an operand refers to its symbol, such as through the global offset table. Targets number their own, from 1. */
export type Variant = number;
export const PLAIN: Variant = 0;

export const enum McOperandKind {
  Reg,
  Imm,
  Symbol,
  Label,
}

const MAX_OPERANDS = 32;

/** One instruction on its way to or from bytes and text. Its operands follow its `Shape`. It is reused, never kept. */
export class McInst {
  opcode = 0;
  count = 0;
  /** What the target adds to an instruction apart from its operands, such as prefixes. */
  flags = 0;
  readonly kinds = new Uint8Array(MAX_OPERANDS);
  /** A register, the low 32 bits of an immediate, a symbol or a label. */
  readonly values = new Int32Array(MAX_OPERANDS);
  /** The high 32 bits of an immediate, or what is added to a symbol or label. */
  readonly extras = new Int32Array(MAX_OPERANDS);
  readonly variants = new Uint8Array(MAX_OPERANDS);

  start(opcode: number): this {
    this.opcode = opcode;
    this.count = 0;
    this.flags = 0;
    return this;
  }

  /** Like `start`, and adds the registers up to the first `NO_REG`. */
  startWith(opcode: number, a: Reg, b: Reg = NO_REG, c: Reg = NO_REG): this {
    this.start(opcode).reg(a);
    if (b === NO_REG) return this;
    this.reg(b);
    return c === NO_REG ? this : this.reg(c);
  }

  reg(reg: Reg): this {
    this.kinds[this.count] = McOperandKind.Reg;
    this.values[this.count++] = reg;
    return this;
  }

  imm(low: number, high: number = low >> 31): this {
    this.kinds[this.count] = McOperandKind.Imm;
    this.extras[this.count] = high;
    this.values[this.count++] = low;
    return this;
  }

  symbol(symbol: SymbolId, addend = 0, variant: Variant = PLAIN): this {
    return this.reference(McOperandKind.Symbol, symbol, addend, variant);
  }

  label(label: Label, addend = 0, variant: Variant = PLAIN): this {
    return this.reference(McOperandKind.Label, label, addend, variant);
  }

  private reference(kind: McOperandKind, target: number, addend: number, variant: Variant): this {
    this.kinds[this.count] = kind;
    this.extras[this.count] = addend;
    this.variants[this.count] = variant;
    this.values[this.count++] = target;
    return this;
  }
}
