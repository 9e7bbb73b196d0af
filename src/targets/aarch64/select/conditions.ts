/**
 * Puts a boolean in the flags, for a branch or a conditional select that follows at once. Flags are never kept: each user
 * computes the comparison again, whichever block it is in. Conjunctions and disjunctions become conditional comparisons.
 */
import { addsWithFlag, Booleans } from '../../../codegen/select/booleans.ts';
import { isFloatZero } from '../../../codegen/select/constants.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { isSignedPredicate, Op, Predicate, swappedPredicate } from '../../../mir/opcodes.ts';
import { type Inst, NO_INST, NO_REG, type Reg, smallImm, smallImmValue } from '../../../mir/operands.ts';
import { Type } from '../../../mir/types.ts';
import { bitCount, lowestBit } from '../../../support/math.ts';
import { Condition } from '../../common/arm/conditions.ts';
import { conditionFor, leavesCarryFor, overflowCondition } from '../../common/arm/predicates.ts';
import { A64 } from '../generated/instructions.ts';
import { WZR } from '../registers.ts';
import type { Emitter } from './emitter.ts';

/** By condition: flags N, Z, C and V under which it holds. */
const SATISFYING_FLAGS = [4, 0, 2, 0, 8, 0, 1, 0, 2, 0, 0, 8, 0, 4];
const MAX_CHAIN = 6;

export class Conditions {
  private readonly fn: MachineFunction;
  private readonly booleans: Booleans;

  constructor(private readonly emitter: Emitter) {
    this.fn = emitter.fn;
    this.booleans = new Booleans(emitter.selector);
  }

  /** Sets the flags so that the answer holds exactly when `boolean` is 1. `reader` is the root. */
  test(boolean: Reg, reader: Inst): Condition {
    const { fn, booleans, emitter } = this;
    if (booleans.canTakeOverflow(boolean, reader)) return this.takeOverflow(fn.definition(boolean));
    const value = booleans.unwrap(boolean);
    const { inverted } = booleans;
    if (this.isChain(value, 0)) return this.chain(value) ^ inverted;
    const mask = booleans.isOnlyUse ? emitter.foldable(value, Op.G_AND) : NO_INST;
    if (mask === NO_INST) emitter.emit(A64.CMPWri, NO_REG, value, smallImm(0));
    else emitter.logic(A64.TSTWrr, NO_REG, fn.reg(mask, 1), fn.reg(mask, 2));
    return Condition.NE ^ inverted;
  }

  selectBranch(inst: Inst): void {
    const { fn, booleans, emitter } = this;
    const boolean = fn.reg(inst, 0);
    if (booleans.canTakeOverflow(boolean, inst) || !this.startRegisterBranch(booleans.unwrap(boolean), booleans.inverted)) {
      const condition = this.test(boolean, inst);
      emitter.start(A64.Bcc).add(smallImm(condition));
    }
    emitter.builder.add(fn.operand(inst, 1));
  }

  /** Takes a comparison, or a logical operation that is a chain of them. */
  selectBoolean(result: Reg): boolean {
    if (!this.isChain(result, 0)) return false;
    this.materialize(result, this.chain(result));
    return true;
  }

  materialize(result: Reg, condition: Condition): void {
    this.emitter.start(A64.CSETW, result).add(smallImm(condition));
  }

  /** Builds the arithmetic of an instruction that also gives an overflow or a carry, and returns that as a condition. */
  overflow(inst: Inst): Condition {
    const { fn, emitter } = this;
    const opcode = fn.opcode(inst);
    const result = fn.reg(inst, 0);
    const a = fn.reg(inst, 2);
    const b = fn.reg(inst, 3);
    const adds = addsWithFlag(opcode);
    if (opcode === Op.G_UADDE || opcode === Op.G_USUBE) {
      this.setCarry(fn.reg(inst, 4), inst, adds);
      emitter.start(adds ? A64.ADCSXr : A64.SBCSXr, result).add(emitter.orZero(a));
      emitter.builder.add(emitter.orZero(b));
    } else emitter.sum(adds ? A64.ADDSWrr : A64.SUBSWrr, adds ? A64.SUBSWrr : A64.ADDSWrr, result, a, b);
    return overflowCondition(opcode);
  }

  private takeOverflow(inst: Inst): Condition {
    const condition = this.overflow(inst);
    this.emitter.selector.erase(inst);
    return condition;
  }

  /** A subtraction borrows when the carry flag is clear. */
  private setCarry(carry: Reg, reader: Inst, adds: boolean): void {
    const { fn, emitter } = this;
    const isAlike = leavesCarryFor(fn.definingOpcode(carry), adds);
    if (isAlike && this.booleans.canTakeOverflow(carry, reader)) this.takeOverflow(fn.definition(carry));
    else if (adds) emitter.emit(A64.CMPWri, NO_REG, carry, smallImm(1));
    else emitter.emit(A64.CMPWrr, NO_REG, WZR, carry);
  }

  private isComparison(value: Reg): boolean {
    const opcode = this.fn.definingOpcode(value);
    return opcode === Op.G_ICMP || opcode === Op.G_FCMP;
  }

  /** A comparison, or the conjunction or disjunction of a chain with one. */
  private isChain(value: Reg, length: number): boolean {
    const { fn } = this;
    if (this.isComparison(value)) return true;
    const inst = fn.definition(value);
    if ((fn.opcode(inst) !== Op.G_AND && fn.opcode(inst) !== Op.G_OR) || length === MAX_CHAIN) return false;
    if (inst !== this.emitter.selector.root && fn.useCount(value) !== 1) return false;
    const last = this.isComparison(fn.reg(inst, 2)) ? 2 : 1;
    return this.isComparison(fn.reg(inst, last)) && this.isChain(fn.reg(inst, 3 - last), length + 1);
  }

  private chain(value: Reg): Condition {
    const { fn, emitter } = this;
    const inst = fn.definition(value);
    if (this.isComparison(value)) return this.compare(inst);
    const last = this.isComparison(fn.reg(inst, 2)) ? 2 : 1;
    const before = this.chain(fn.reg(inst, 3 - last));
    const comparison = fn.definition(fn.reg(inst, last));
    const condition = conditionFor(smallImmValue(fn.operand(comparison, 1)));
    const a = fn.reg(comparison, 2);
    const b = fn.reg(comparison, 3);
    const constant = fn.constantValue(b);
    const is64 = emitter.is64(a);
    if (fn.opcode(comparison) === Op.G_FCMP) emitter.emit(fn.type(a) === Type.F64 ? A64.FCCMPDrr : A64.FCCMPSrr, NO_REG, a, b);
    else if (Math.abs(constant) < 32) {
      emitter.start(constant < 0 ? (is64 ? A64.CCMNXi : A64.CCMNWi) : is64 ? A64.CCMPXi : A64.CCMPWi);
      emitter.builder.add(a).add(smallImm(Math.abs(constant)));
    } else emitter.emit(is64 ? A64.CCMPXr : A64.CCMPWr, NO_REG, a, b);
    // The comparison is skipped when the chain so far decides the answer.
    const isAnd = Number(fn.opcode(inst) === Op.G_AND);
    emitter.builder.add(smallImm(SATISFYING_FLAGS[condition ^ isAnd])).add(smallImm(before ^ isAnd ^ 1));
    return condition;
  }

  private compare(inst: Inst): Condition {
    const { fn, emitter } = this;
    const predicate: Predicate = smallImmValue(fn.operand(inst, 1));
    const a = fn.reg(inst, 2);
    const b = fn.reg(inst, 3);
    if (fn.opcode(inst) === Op.G_FCMP) {
      const is64 = fn.type(a) === Type.F64;
      if (isFloatZero(fn, b)) emitter.start(is64 ? A64.FCMPDri : A64.FCMPSri).add(a);
      else emitter.emit(is64 ? A64.FCMPDrr : A64.FCMPSrr, NO_REG, a, b);
      return conditionFor(predicate);
    }
    const mask = fn.definition(a);
    const ignoresCarry = predicate <= Predicate.NE || isSignedPredicate(predicate);
    if (fn.constantValue(b) === 0 && ignoresCarry && fn.opcode(mask) === Op.G_AND && fn.useCount(a) === 1) {
      emitter.logic(A64.TSTWrr, NO_REG, fn.reg(mask, 1), fn.reg(mask, 2));
      return conditionFor(predicate);
    }
    const swaps = !emitter.suitsSum(b) && emitter.suitsSum(a);
    emitter.sum(A64.CMPWrr, A64.CMNWrr, NO_REG, swaps ? b : a, swaps ? a : b);
    return conditionFor(swaps ? swappedPredicate(predicate) : predicate);
  }

  /** Starts a branch on whether a register is zero, or on one of its bits, if that is what `boolean` tells. */
  private startRegisterBranch(boolean: Reg, inverted: number): boolean {
    const { fn } = this;
    const inst = fn.definition(boolean);
    if (fn.opcode(inst) !== Op.G_ICMP) return !this.isChain(boolean, 0) && this.startZeroBranch(boolean, 1 ^ inverted);
    const predicate: Predicate = smallImmValue(fn.operand(inst, 1));
    const value = fn.reg(inst, 2);
    const constant = fn.constantValue(fn.reg(inst, 3));
    if (constant === 0 && predicate <= Predicate.NE) return this.startZeroBranch(value, Number(predicate === Predicate.NE) ^ inverted);
    const testsSign = constant === (predicate === Predicate.SLT || predicate === Predicate.SGE ? 0 : -1) && isSignedPredicate(predicate);
    if (!testsSign) return false;
    const ifSet = Number(predicate >= Predicate.SLT) ^ inverted;
    const extension = fn.definition(value);
    if (fn.opcode(extension) === Op.G_SEXT_INREG && fn.useCount(value) === 1) {
      this.startBitBranch(fn.reg(extension, 1), smallImmValue(fn.operand(extension, 2)) - 1, ifSet);
    } else this.startBitBranch(value, this.emitter.is64(value) ? 63 : 31, ifSet);
    return true;
  }

  private startZeroBranch(value: Reg, ifSet: number): boolean {
    const { fn, emitter } = this;
    const inst = fn.definition(value);
    const isMask = fn.opcode(inst) === Op.G_AND && fn.useCount(value) === 1;
    const mask = isMask ? fn.definition(fn.reg(inst, 2)) : NO_INST;
    if (fn.opcode(mask) === Op.G_CONSTANT) {
      const low = fn.pool.lowWord(fn.operand(mask, 1));
      const high = emitter.is64(value) ? fn.pool.highWord(fn.operand(mask, 1)) : 0;
      if (bitCount(low) + bitCount(high) === 1) {
        this.startBitBranch(fn.reg(inst, 1), low === 0 ? 32 + lowestBit(high) : lowestBit(low), ifSet);
        return true;
      }
    }
    if (!isMask) emitter.start((emitter.is64(value) ? A64.CBZX : A64.CBZW) + ifSet).add(value);
    return !isMask;
  }

  private startBitBranch(value: Reg, bit: number, ifSet: number): void {
    this.emitter.start((bit < 32 ? A64.TBZW : A64.TBZX) + ifSet).add(value);
    this.emitter.builder.add(smallImm(bit));
  }
}
