/**
 * Puts a boolean in the flags, for a branch or a conditional move that follows at once.
 * Flags are never kept: each user computes the comparison again, whichever block it is in. Making a constant leaves them alone.
 */
import { addsWithFlag, Booleans } from '../../../codegen/select/booleans.ts';
import { isFloatZero } from '../../../codegen/select/constants.ts';
import type { Selector } from '../../../codegen/select/selector.ts';
import { NO_REG, type Reg } from '../../../mc/registers.ts';
import type { Builder } from '../../../mir/builder.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { Op, Predicate, swappedPredicate } from '../../../mir/opcodes.ts';
import { type Inst, smallImm, smallImmValue } from '../../../mir/operands.ts';
import { Type } from '../../../mir/types.ts';
import { Condition } from '../../common/arm/conditions.ts';
import { conditionFor, leavesCarryFor, overflowCondition } from '../../common/arm/predicates.ts';
import { Arm } from '../generated/instructions.ts';
import { isModifiedImmediate } from '../mc/immediates.ts';
import { always } from '../moves.ts';
import { Form, type Sources } from './sources.ts';

const SIGN_BIT = -(2 ** 31);

export class ArmConditions {
  private readonly fn: MachineFunction;
  private readonly builder: Builder;
  private readonly booleans: Booleans;

  constructor(
    private readonly selector: Selector,
    private readonly sources: Sources,
  ) {
    this.fn = selector.fn;
    this.builder = selector.builder;
    this.booleans = new Booleans(selector);
  }

  selectBranch(inst: Inst): void {
    const condition = this.test(this.fn.reg(inst, 0), inst);
    this.builder.emit(Arm.BCC, NO_REG, this.fn.operand(inst, 1), smallImm(condition));
  }

  selectChoice(inst: Inst): void {
    const { fn, sources } = this;
    const result = fn.reg(inst, 0);
    const ifTrue = fn.reg(inst, 2);
    const ifFalse = fn.reg(inst, 3);
    const condition = this.test(fn.reg(inst, 1), inst);
    if (fn.type(result) !== Type.S32) {
      this.builder.start(fn.type(result) === Type.F64 ? Arm.VMOVCCD : Arm.VMOVCCS, 1);
      this.builder.add(result).add(ifFalse).add(ifTrue).add(smallImm(condition));
    } else if (sources.wantsToBeLast(ifFalse) && !sources.wantsToBeLast(ifTrue))
      sources.operate(Arm.MOVCCri, result, ifTrue, ifFalse, condition ^ 1);
    else sources.operate(Arm.MOVCCri, result, ifFalse, ifTrue, condition);
  }

  selectComparison(inst: Inst): void {
    this.materialize(this.fn.reg(inst, 0), this.compare(inst));
  }

  selectOverflow(inst: Inst): void {
    const flag = this.fn.reg(inst, 1);
    const isUsed = this.fn.useCount(flag) > 0;
    const condition = this.overflow(inst, isUsed, true);
    if (isUsed) this.materialize(flag, condition);
  }

  /** Makes `result` 1 if the condition holds, and else 0. */
  materialize(result: Reg, condition: Condition): void {
    const zero = this.builder.constant(Type.S32, 0);
    this.builder.emit(Arm.MOVCCri, result, zero, smallImm(1), smallImm(condition));
  }

  /** Sets the flags so that the answer holds exactly when `boolean` is 1. */
  private test(boolean: Reg, reader: Inst): Condition {
    const { fn, booleans } = this;
    const value = booleans.unwrap(boolean);
    const { inverted, isOnlyUse } = booleans;
    const inst = fn.definition(value);
    const opcode = fn.opcode(inst);
    if (opcode === Op.G_ICMP || opcode === Op.G_FCMP) return this.compare(inst) ^ inverted;
    const user = value === boolean ? reader : fn.definition(boolean);
    if (isOnlyUse && booleans.canTakeOverflow(value, user)) return this.takeOverflow(inst, true) ^ inverted;
    this.compareWithZero(value, isOnlyUse);
    return Condition.NE ^ inverted;
  }

  private compare(inst: Inst): Condition {
    const { fn, sources } = this;
    const predicate: Predicate = smallImmValue(fn.operand(inst, 1));
    const a = fn.reg(inst, 2);
    const b = fn.reg(inst, 3);
    if (fn.opcode(inst) === Op.G_FCMP) return this.compareFloats(predicate, a, b);
    const swaps = sources.wantsToBeLast(a) && !sources.wantsToBeLast(b);
    return swaps ? this.compareIntegers(swappedPredicate(predicate), b, a) : this.compareIntegers(predicate, a, b);
  }

  private compareIntegers(predicate: Predicate, a: Reg, b: Reg): Condition {
    const { fn } = this;
    const value = fn.constantValue(b);
    const condition = conditionFor(predicate);
    const asksForSign =
      value === 0 ? predicate === Predicate.SLT || predicate === Predicate.SGE : value === -1 && predicate === Predicate.SGT;
    if (asksForSign || (value === 0 && predicate <= Predicate.NE)) {
      this.compareWithZero(a, fn.useCount(a) === 1);
      return asksForSign ? (predicate === Predicate.SLT ? Condition.MI : Condition.PL) : condition;
    }
    this.sources.operate(Arm.CMPri, NO_REG, a, b);
    return condition;
  }

  /** Sets only the zero and sign flags for certain. */
  private compareWithZero(value: Reg, isOnlyUse: boolean): void {
    const { fn } = this;
    const inst = fn.definition(value);
    const opcode = fn.opcode(inst);
    const folds = isOnlyUse && (opcode === Op.G_AND || opcode === Op.G_XOR) && this.isWorthTesting(fn.constantValue(fn.reg(inst, 2)));
    if (folds) this.sources.operate(opcode === Op.G_AND ? Arm.TSTri : Arm.TEQri, NO_REG, fn.reg(inst, 1), fn.reg(inst, 2));
    else always(this.builder.emit(Arm.CMPri, NO_REG, value, smallImm(0)));
  }

  /** A mask whose inverse is an immediate does better as `bics`. */
  private isWorthTesting(mask: number): boolean {
    return !isModifiedImmediate(-mask - 1);
  }

  private compareFloats(predicate: Predicate, a: Reg, b: Reg): Condition {
    const { fn, builder } = this;
    const isDouble = Number(fn.type(a) === Type.F64);
    if (isFloatZero(fn, b)) always(builder.emit(Arm.VCMPZS + isDouble, NO_REG, a));
    else always(builder.emit(Arm.VCMPS + isDouble, NO_REG, a, b));
    always(builder.start(Arm.FMSTAT, 0));
    return conditionFor(predicate);
  }

  private takeOverflow(inst: Inst, isLast: boolean): Condition {
    const condition = this.overflow(inst, true, isLast);
    this.selector.erase(inst);
    return condition;
  }

  /**
   * Builds the arithmetic of an instruction that also gives an overflow or a carry, and returns that as a condition.
   * Unless it `isLast` in a chain, a carry is in the carry flag, where a borrow is its opposite.
   */
  private overflow(inst: Inst, setsFlags: boolean, isLast: boolean): Condition {
    const { fn, sources } = this;
    const opcode = fn.opcode(inst);
    const result = fn.reg(inst, 0);
    const isUsed = fn.useCount(result) > 0;
    const adds = addsWithFlag(opcode);
    const hasCarryIn = opcode === Op.G_UADDE || opcode === Op.G_USUBE;
    let a = fn.reg(inst, 2);
    let b = fn.reg(inst, 3);
    let condition = overflowCondition(opcode);
    // A signed comparison of several words arrives as an unsigned one with both sign bits flipped.
    if (opcode === Op.G_USUBE && isLast && !isUsed && this.flipsSign(a) && this.flipsSign(b)) {
      a = fn.reg(fn.definition(a), 1);
      b = fn.reg(fn.definition(b), 1);
      condition = Condition.LT;
    }
    if (hasCarryIn) this.setCarry(fn.reg(inst, 4), inst, adds);
    const swaps = sources.wantsToBeLast(a) && fn.definingOpcode(b) !== Op.G_CONSTANT;
    const subtraction = hasCarryIn ? (swaps ? Arm.RSCri : Arm.SBCri) : swaps ? Arm.RSBri : Arm.SUBri;
    const operation = adds ? (hasCarryIn ? Arm.ADCri : Arm.ADDri) : subtraction;
    if (operation === Arm.SUBri && !isUsed) sources.operate(Arm.CMPri, NO_REG, a, b);
    else sources.operate(operation + (setsFlags ? Form.SetsFlags : 0), result, swaps ? b : a, swaps ? a : b);
    return condition;
  }

  private flipsSign(value: Reg): boolean {
    const { fn } = this;
    return fn.definingOpcode(value) === Op.G_XOR && fn.constantValue(fn.reg(fn.definition(value), 2)) === SIGN_BIT;
  }

  private setCarry(carry: Reg, reader: Inst, adds: boolean): void {
    const { fn, builder } = this;
    const isAlike = leavesCarryFor(fn.definingOpcode(carry), adds);
    if (isAlike && this.booleans.canTakeOverflow(carry, reader)) this.takeOverflow(fn.definition(carry), false);
    else if (adds) always(builder.emit(Arm.CMPri, NO_REG, carry, smallImm(1)));
    else always(builder.emit(Arm.RSBSri, fn.newReg(Type.S32), carry, smallImm(0)));
  }
}
