/** Drops extensions of values that are already extended, and makes loads do those that they can. */
import type { Builder } from '../../mir/builder.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { memoryBytes } from '../../mir/memory.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Inst, NO_REG, type Reg, smallImmValue } from '../../mir/operands.ts';
import { elementBits } from '../../mir/types.ts';
import type { Widths } from './widths.ts';

export class Extensions {
  private readonly fn: MachineFunction;

  constructor(
    private readonly builder: Builder,
    private readonly widths: Widths,
  ) {
    this.fn = builder.fn;
  }

  /** For an instruction with one scalar integer as its result: a register with that value, or `NO_REG` if it stays, perhaps changed. */
  simplify(inst: Inst): Reg {
    const { fn } = this;
    switch (fn.opcode(inst)) {
      case Op.G_ZEXT:
      case Op.G_SEXT:
        return this.simplifyExtension(inst);
      case Op.G_TRUNC:
        return this.simplifyTruncation(inst);
      case Op.G_AND:
        return this.simplifyMask(inst);
      case Op.G_SEXT_INREG: {
        const bits = smallImmValue(fn.operand(inst, 2));
        const source = fn.reg(inst, 1);
        return this.widths.signed(source) <= bits || this.extendLoadInPlace(source, Op.G_SEXTLOAD, bits) ? source : NO_REG;
      }
      default:
        return NO_REG;
    }
  }

  private simplifyExtension(inst: Inst): Reg {
    const { fn, widths } = this;
    const source = fn.reg(inst, 1);
    const bits = elementBits(fn.type(source));
    const definition = fn.definition(source);
    if (widths.unsigned(source) < bits) fn.setOpcode(inst, Op.G_ZEXT);
    const signed = fn.opcode(inst) === Op.G_SEXT;
    switch (fn.opcode(definition)) {
      case Op.G_CONSTANT: {
        const value = fn.constantValue(source);
        return bits > 32 ? NO_REG : this.builder.constant(fn.type(fn.reg(inst, 0)), signed || value >= 0 ? value : value + 2 ** bits);
      }
      case Op.G_TRUNC: {
        const whole = fn.reg(definition, 1);
        return (signed ? widths.signed(whole) : widths.unsigned(whole)) <= bits ? this.takeFrom(inst, whole) : NO_REG;
      }
      case Op.G_ZEXT:
      case Op.G_SEXT:
        // Extending a 32-bit result further is often free, so a narrow value keeps going through one that others may use too.
        return fn.opcode(definition) === fn.opcode(inst) && (signed || bits < 32) ? this.takeFrom(inst, fn.reg(definition, 1)) : NO_REG;
      case Op.G_LOAD:
        return signed || bits < 32 ? this.widenLoad(inst, definition, signed) : NO_REG;
      default:
        return NO_REG;
    }
  }

  private simplifyTruncation(inst: Inst): Reg {
    const { fn } = this;
    const definition = fn.definition(fn.reg(inst, 1));
    const opcode = fn.opcode(definition);
    if (opcode < Op.G_TRUNC || opcode > Op.G_ANYEXT) return NO_REG;
    if (opcode !== Op.G_TRUNC) fn.setOpcode(inst, opcode);
    return this.takeFrom(inst, fn.reg(definition, 1));
  }

  /** Makes a conversion read `source`, of whatever width. */
  private takeFrom(inst: Inst, source: Reg): Reg {
    const { fn } = this;
    const growth = elementBits(fn.type(fn.reg(inst, 0))) - elementBits(fn.type(source));
    if (growth === 0) return source;
    if (growth < 0) fn.setOpcode(inst, Op.G_TRUNC);
    fn.setOperand(inst, 1, source);
    return NO_REG;
  }

  /** Makes the load do the extension, whichever block it is in. Its other users read the low part. */
  private widenLoad(extension: Inst, load: Inst, signed: boolean): Reg {
    const { fn } = this;
    const narrow = fn.reg(load, 0);
    const type = fn.type(fn.reg(extension, 0));
    if (memoryBytes(fn.memory(load)) * 8 !== elementBits(fn.type(narrow)) || elementBits(type) < 32) return NO_REG;
    const wide = fn.newReg(type);
    fn.setOpcode(load, signed ? Op.G_SEXTLOAD : Op.G_ZEXTLOAD);
    fn.setResult(load, 0, wide);
    this.builder.after(load).start(Op.G_TRUNC, 1).add(narrow).add(wide);
    this.widths.note(load);
    return wide;
  }

  private simplifyMask(inst: Inst): Reg {
    const { fn } = this;
    const source = fn.reg(inst, 1);
    const mask = fn.constantValue(fn.reg(inst, 2));
    if (mask === -1) return source;
    if (!(mask > 0 && mask <= 0xffffffff) || (mask & (mask + 1)) !== 0) return NO_REG;
    const bits = 32 - Math.clz32(mask);
    return this.widths.unsigned(source) <= bits || this.extendLoadInPlace(source, Op.G_ZEXTLOAD, bits) ? source : NO_REG;
  }

  /** If `value` is a load of `bits` whose high bits are undefined, defines them. */
  private extendLoadInPlace(value: Reg, opcode: Op, bits: number): boolean {
    const { fn } = this;
    const load = fn.definition(value);
    if (fn.opcode(load) !== Op.G_LOAD || memoryBytes(fn.memory(load)) * 8 !== bits) return false;
    fn.setOpcode(load, opcode);
    this.widths.note(load);
    return true;
  }
}
