/**
 * Removes what translation and legalization leave behind, in one forward walk over legal code: extensions of values that
 * are already extended, extensions that a load could do, and repeated address arithmetic. It makes only legal instructions,
 * and leaves dead ones for the selector.
 */
import type { Builder } from '../../mir/builder.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Inst, isVirtual, NO_BLOCK, NO_INST, NO_REG, type Reg } from '../../mir/operands.ts';
import { isScalarInt } from '../../mir/types.ts';
import { log2 } from '../../support/math.ts';
import type { Context, Pass } from '../context.ts';
import { Expressions } from './expressions.ts';
import { Extensions } from './extensions.ts';
import { Widths } from './widths.ts';

export class Combiner implements Pass {
  private readonly fn: MachineFunction;
  private readonly builder: Builder;
  private readonly widths: Widths;
  private readonly extensions: Extensions;
  private readonly expressions: Expressions;

  constructor(private readonly context: Context) {
    this.fn = context.fn;
    this.builder = context.builder;
    this.widths = new Widths(context.fn);
    this.extensions = new Extensions(context.builder, this.widths);
    this.expressions = new Expressions(context.fn);
  }

  run(): void {
    const { fn } = this;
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
        return this.extensions.simplify(inst);
    }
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
    this.context.flow.updateStructure();
    return this.context.flow.dominators.dominates(this.fn.blockOf(earlier), this.fn.blockOf(inst));
  }
}

function isProduct(opcode: number): boolean {
  return opcode === Op.G_MUL || opcode === Op.G_UMULH || opcode === Op.G_SMULH;
}
