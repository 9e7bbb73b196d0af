/**
 * Removes what translation and legalization leave behind, in one forward walk over legal code: extensions of values that
 * are already extended, extensions that a load could do, and repeated address arithmetic. It makes only legal instructions,
 * and leaves dead ones for the selector.
 */
import type { Builder } from '../../mir/builder.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { memoryBytes } from '../../mir/memory.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Inst, isVirtual, NO_BLOCK, NO_INST, NO_REG, type Reg, smallImmValue } from '../../mir/operands.ts';
import { elementBits, isScalarInt } from '../../mir/types.ts';
import { log2 } from '../../support/math.ts';
import type { Context, Pass } from '../context.ts';
import { Expressions } from './expressions.ts';
import { Widths } from './widths.ts';

export class Combiner implements Pass {
  private readonly fn: MachineFunction;
  private readonly builder: Builder;
  private readonly widths: Widths;
  private readonly expressions: Expressions;

  constructor(private readonly context: Context) {
    this.fn = context.fn;
    this.builder = context.builder;
    this.widths = new Widths(context.fn);
    this.expressions = new Expressions(context.fn);
  }

  run(): void {
    const { fn } = this;
    this.context.flow.updateStructure();
    this.widths.reset();
    this.expressions.clear();
    for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
      for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
        fn.resolveUses(inst);
        const result = fn.reg(inst, 0);
        if (fn.defCount(inst) !== 1 || !isVirtual(result) || !isScalarInt(fn.type(result))) continue;
        const replacement = this.simplify(inst);
        if (replacement === NO_REG) this.widths.note(inst);
        else {
          fn.forward(result, replacement);
          fn.erase(inst);
        }
      }
    }
    fn.resolveAll();
  }

  /** A register with the value of `inst`, or `NO_REG` if `inst` stays, perhaps changed. */
  private simplify(inst: Inst): Reg {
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
      case Op.G_MUL:
        this.splitProduct(inst);
        return this.reuse(inst);
      case Op.G_ADD:
      case Op.G_SUB:
      case Op.G_SHL:
      case Op.G_UMULH:
      case Op.G_SMULH:
        return this.reuse(inst);
      case Op.G_SREM:
      case Op.G_UREM:
        return this.simplifyRemainder(inst);
      case Op.G_SDIV:
      case Op.G_UDIV:
        return this.simplifyDivision(inst);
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

  /** Makes `x * 24` into `(x * 3) << 3`: a shifted addition, and a shift that an address can absorb. */
  private splitProduct(product: Inst): void {
    const { fn, builder } = this;
    const factor = fn.constantValue(fn.reg(product, 2));
    const scale = factor & -factor;
    const odd = factor / scale;
    if (scale < 2 || scale > 8 || (odd !== 3 && odd !== 5 && odd !== 9)) return;
    let part = builder.before(product).binaryConstant(Op.G_MUL, fn.reg(product, 1), odd);
    const earlier = this.reuse(builder.last);
    if (earlier === NO_REG) this.widths.note(builder.last);
    else {
      fn.erase(builder.last);
      part = earlier;
    }
    fn.setOpcode(product, Op.G_SHL);
    fn.setOperand(product, 1, part);
    fn.setOperand(product, 2, builder.constant(fn.type(part), log2(scale)));
  }

  /** Only a product, or a sum with one, is worth keeping in a register from block to block. */
  private reuse(inst: Inst): Reg {
    const { fn } = this;
    const earlier = this.expressions.find(fn.opcode(inst), inst);
    const isCostly = isProduct(fn.opcode(inst)) || fn.definingOpcode(fn.reg(inst, 2)) === Op.G_MUL;
    if (earlier === NO_INST || !(fn.blockOf(earlier) === fn.blockOf(inst) || (isCostly && this.dominates(earlier, inst)))) {
      this.expressions.remember(inst);
      return NO_REG;
    }
    fn.setFlags(earlier, fn.flags(earlier) & fn.flags(inst));
    return fn.reg(earlier, 0);
  }

  /** One division serves for the quotient and the remainder. */
  private simplifyRemainder(inst: Inst): Reg {
    const { fn } = this;
    const division = this.expressions.find(fn.opcode(inst) === Op.G_SREM ? Op.G_SDIV : Op.G_UDIV, inst);
    if (division !== NO_INST && this.dominates(division, inst)) this.subtractProduct(inst, fn.reg(division, 0));
    else this.expressions.remember(inst);
    return NO_REG;
  }

  private simplifyDivision(inst: Inst): Reg {
    const { fn } = this;
    const remainder = this.expressions.find(fn.opcode(inst) === Op.G_SDIV ? Op.G_SREM : Op.G_UREM, inst);
    if (remainder === NO_INST || !this.dominates(remainder, inst)) {
      this.expressions.remember(inst);
      return NO_REG;
    }
    const quotient = this.builder.before(remainder).binary(fn.opcode(inst), fn.reg(inst, 1), fn.reg(inst, 2));
    this.subtractProduct(remainder, quotient);
    return quotient;
  }

  private subtractProduct(remainder: Inst, quotient: Reg): void {
    const { fn } = this;
    fn.setOperand(remainder, 2, this.builder.before(remainder).binary(Op.G_MUL, quotient, fn.reg(remainder, 2)));
    fn.setOpcode(remainder, Op.G_SUB);
  }

  /** `earlier` has been walked past. */
  private dominates(earlier: Inst, inst: Inst): boolean {
    return this.context.flow.dominators.dominates(this.fn.blockOf(earlier), this.fn.blockOf(inst));
  }
}

function isProduct(opcode: number): boolean {
  return opcode === Op.G_MUL || opcode === Op.G_UMULH || opcode === Op.G_SMULH;
}
