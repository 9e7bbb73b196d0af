/** How many low bits of each scalar integer matter: the rest are known to be zero, or copies of the highest that matters. */
import type { MachineFunction } from '../../mir/function.ts';
import { memoryBytes } from '../../mir/memory.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Inst, type Reg, smallImmValue } from '../../mir/operands.ts';
import { elementBits } from '../../mir/types.ts';
import { EpochMap } from '../../support/arrays.ts';

const UNKNOWN = 0xffff;

export class Widths {
  /** The unsigned width in the low half of each entry, and the signed in the high. */
  private readonly known = new EpochMap<number>(UNKNOWN | (UNKNOWN << 16));

  constructor(private readonly fn: MachineFunction) {}

  reset(): void {
    this.known.clear();
  }

  /** `reg` is the zero extension of this many bits. */
  unsigned(reg: Reg): number {
    const bits = elementBits(this.fn.type(reg));
    if (this.fn.definingOpcode(reg) !== Op.G_CONSTANT) return Math.min(bits, this.known.get(reg) & UNKNOWN);
    const value = this.fn.constantValue(reg);
    return value >= 0 && value <= 0xffffffff ? 32 - Math.clz32(value) : bits;
  }

  /** `reg` is the sign extension of this many bits. */
  signed(reg: Reg): number {
    return Math.min(elementBits(this.fn.type(reg)), this.known.get(reg) >>> 16, this.unsigned(reg) + 1);
  }

  /** Learns about the result of `inst`, a scalar integer, from its sources. */
  note(inst: Inst): void {
    const result = this.fn.reg(inst, 0);
    const bits = elementBits(this.fn.type(result));
    this.known.set(result, this.unsignedResult(inst, bits) | (this.signedResult(inst, bits) << 16));
  }

  private unsignedResult(inst: Inst, bits: number): number {
    const { fn } = this;
    const a = fn.reg(inst, 1);
    switch (fn.opcode(inst)) {
      case Op.G_ICMP:
      case Op.G_FCMP:
        return 1;
      case Op.G_ZEXTLOAD:
        return memoryBytes(fn.memory(inst)) * 8;
      case Op.G_ASSERT_ZEXT:
        return smallImmValue(fn.operand(inst, 2));
      case Op.G_ZEXT:
      case Op.G_TRUNC:
        return this.unsigned(a);
      case Op.G_AND:
        return Math.min(this.unsigned(a), this.unsigned(fn.reg(inst, 2)));
      case Op.G_OR:
      case Op.G_XOR:
        return Math.max(this.unsigned(a), this.unsigned(fn.reg(inst, 2)));
      case Op.G_ADD:
        return Math.max(this.unsigned(a), this.unsigned(fn.reg(inst, 2))) + 1;
      case Op.G_MUL:
        return this.unsigned(a) + this.unsigned(fn.reg(inst, 2));
      case Op.G_SHL:
        return this.unsigned(a) + this.shiftAmount(inst, bits, bits);
      case Op.G_LSHR:
        return Math.max(0, this.unsigned(a) - this.shiftAmount(inst, bits, 0));
      case Op.G_SELECT:
        return Math.max(this.unsigned(fn.reg(inst, 2)), this.unsigned(fn.reg(inst, 3)));
      case Op.PHI: {
        let widest = 0;
        for (let i = fn.operandCount(inst) - 1; i > 0 && widest < bits; i--) widest = Math.max(widest, this.unsigned(fn.reg(inst, i)));
        return widest;
      }
      default:
        return bits;
    }
  }

  private signedResult(inst: Inst, bits: number): number {
    const { fn } = this;
    switch (fn.opcode(inst)) {
      case Op.G_SEXTLOAD:
        return memoryBytes(fn.memory(inst)) * 8;
      case Op.G_ASSERT_SEXT:
      case Op.G_SEXT_INREG:
        return smallImmValue(fn.operand(inst, 2));
      case Op.G_SEXT:
      case Op.G_TRUNC:
        return this.signed(fn.reg(inst, 1));
      case Op.G_ASHR:
        return Math.max(1, this.signed(fn.reg(inst, 1)) - this.shiftAmount(inst, bits, 0));
      default:
        return bits;
    }
  }

  private shiftAmount(inst: Inst, bits: number, otherwise: number): number {
    const amount = this.fn.constantValue(this.fn.reg(inst, 2));
    return amount >= 0 && amount < bits ? amount | 0 : otherwise;
  }
}
