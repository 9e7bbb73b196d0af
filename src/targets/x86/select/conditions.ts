/**
 * Puts a boolean in the flags, for a branch, a conditional move or a `setcc` that follows at once.
 * Flags are never kept: each user computes the comparison again, whichever block it is in.
 */

import { addsWithFlag, Booleans } from '../../../codegen/select/booleans.ts';
import { isFloatZero, sameValue } from '../../../codegen/select/constants.ts';
import { accessBefore, canDelayLoad, canSink } from '../../../codegen/select/motion.ts';
import { shiftAmount } from '../../../codegen/select/operands.ts';
import type { Selector } from '../../../codegen/select/selector.ts';
import { Trait } from '../../../mc/instructions.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { memoryBytes, memoryPart } from '../../../mir/memory.ts';
import { InstFlag, isLeaf, isSignedPredicate, Op, Predicate, swappedPredicate } from '../../../mir/opcodes.ts';
import { type Inst, NO_INST, NO_REG, type Reg, smallImm, smallImmValue } from '../../../mir/operands.ts';
import { sizeInBytes, Type } from '../../../mir/types.ts';
import { lowestBit } from '../../../support/math.ts';
import { Condition } from '../conditions.ts';
import { findFold, foldedOpcode } from '../folds.ts';
import { X86 } from '../generated/instructions.ts';
import type { X87Selector } from '../x87/select.ts';
import { accumulator, type ByWidth, type Emitter, fitsImmediate, forType } from './emitter.ts';

/** From `Predicate.EQ` on. */
const INTEGER_CONDITIONS = [
  Condition.E,
  Condition.NE,
  Condition.A,
  Condition.AE,
  Condition.B,
  Condition.BE,
  Condition.G,
  Condition.GE,
  Condition.L,
  Condition.LE,
];

/** A predicate that is missing here is tested with its operands exchanged. */
const FLOAT_CONDITIONS: Partial<Record<Predicate, Condition>> = {
  [Predicate.OEQ]: Condition.EqualAndOrdered,
  [Predicate.UNE]: Condition.UnequalOrUnordered,
  [Predicate.OGT]: Condition.A,
  [Predicate.OGE]: Condition.AE,
  [Predicate.FULT]: Condition.B,
  [Predicate.FULE]: Condition.BE,
  [Predicate.ONE]: Condition.NE,
  [Predicate.FUEQ]: Condition.E,
  [Predicate.ORD]: Condition.NP,
  [Predicate.UNO]: Condition.P,
};

const MAX_FLAG_DISTANCE = 4;

interface Forms {
  readonly registers: ByWidth<X86>;
  readonly immediate: ByWidth<X86>;
}

function forms(registers: ByWidth<X86>, immediate: ByWidth<X86>): Forms {
  return { registers, immediate };
}

const CMP = forms([X86.CMP8rr, X86.CMP16rr, X86.CMP32rr, X86.CMP64rr], [X86.CMP8ri, X86.CMP16ri, X86.CMP32ri, X86.CMP64ri32]);
const CMP_MEMORY = forms([X86.CMP8mr, X86.CMP16mr, X86.CMP32mr, X86.CMP64mr], [X86.CMP8mi, X86.CMP16mi, X86.CMP32mi, X86.CMP64mi32]);
const TEST = forms([X86.TEST8rr, X86.TEST16rr, X86.TEST32rr, X86.TEST64rr], [X86.TEST8ri, X86.TEST16ri, X86.TEST32ri, X86.TEST64ri32]);
const TEST_MEMORY = forms(
  [X86.TEST8mr, X86.TEST16mr, X86.TEST32mr, X86.TEST64mr],
  [X86.TEST8mi, X86.TEST16mi, X86.TEST32mi, X86.TEST64mi32],
);
const ADD = forms([X86.ADD8rr, X86.ADD16rr, X86.ADD32rr, X86.ADD64rr], [X86.ADD8ri, X86.ADD16ri, X86.ADD32ri, X86.ADD64ri32]);
const SUB = forms([X86.SUB8rr, X86.SUB16rr, X86.SUB32rr, X86.SUB64rr], [X86.SUB8ri, X86.SUB16ri, X86.SUB32ri, X86.SUB64ri32]);
const AND = forms([X86.AND8rr, X86.AND16rr, X86.AND32rr, X86.AND64rr], [X86.AND8ri, X86.AND16ri, X86.AND32ri, X86.AND64ri32]);
const ADC = forms([X86.ADC8rr, X86.ADC16rr, X86.ADC32rr, X86.ADC64rr], [X86.ADC8ri, X86.ADC16ri, X86.ADC32ri, X86.ADC64ri32]);
const SBB = forms([X86.SBB8rr, X86.SBB16rr, X86.SBB32rr, X86.SBB64rr], [X86.SBB8ri, X86.SBB16ri, X86.SBB32ri, X86.SBB64ri32]);
const ADD_TO_MEMORY: ByWidth<X86> = [X86.ADD8mi, X86.ADD16mi, X86.ADD32mi, X86.ADD64mi32];

export class Conditions {
  private readonly fn: MachineFunction;
  private readonly selector: Selector;
  private readonly booleans: Booleans;
  /** The comparison at hand dies with the root, so the root may take over what only that comparison uses. */
  private ownsOperands = false;

  constructor(
    private readonly emitter: Emitter,
    private readonly x87: X87Selector,
  ) {
    this.fn = emitter.fn;
    this.selector = emitter.selector;
    this.booleans = new Booleans(emitter.selector);
  }

  /** Sets the flags so that the answer holds exactly when `boolean` is 1. `reader` is the root, or an instruction that joins it. */
  test(boolean: Reg, reader: Inst): Condition {
    const { fn } = this;
    const value = this.booleans.unwrap(boolean);
    const { inverted, isOnlyUse } = this.booleans;
    const inst = fn.definition(value);
    const opcode = fn.opcode(inst);
    if (opcode === Op.G_ICMP || opcode === Op.G_FCMP) return this.compare(inst, isOnlyUse) ^ inverted;
    if (value === boolean && this.booleans.canTakeOverflow(value, reader)) return this.takeOverflow(inst);
    this.ownsOperands = isOnlyUse;
    return this.compareWithZero(Predicate.NE, value, NO_INST, opcode === Op.G_AND && isOnlyUse) ^ inverted;
  }

  /** Sets the flags for a `G_ICMP` or `G_FCMP`. */
  compare(inst: Inst, isOnlyUse: boolean): Condition {
    const { fn } = this;
    this.ownsOperands = isOnlyUse;
    const predicate: Predicate = smallImmValue(fn.operand(inst, 1));
    const a = fn.reg(inst, 2);
    const b = fn.reg(inst, 3);
    if (fn.opcode(inst) === Op.G_FCMP) return this.compareFloats(predicate, a, b, (fn.flags(inst) & InstFlag.NoNans) !== 0);
    const swaps = fn.definingOpcode(a) === Op.G_CONSTANT || (!isLeaf(fn.definingOpcode(b)) && this.foldableLoad(b) !== NO_INST);
    return swaps ? this.compareIntegers(swappedPredicate(predicate), b, a, inst) : this.compareIntegers(predicate, a, b, inst);
  }

  /** Builds the arithmetic of an instruction that also gives an overflow or a carry, and returns that as a condition. */
  overflow(inst: Inst, needsCarry = false): Condition {
    const { fn, emitter } = this;
    const opcode = fn.opcode(inst);
    const result = fn.reg(inst, 0);
    const a = fn.reg(inst, 2);
    const b = fn.reg(inst, 3);
    const type = fn.type(result);
    const is64 = type === Type.S64;
    if (opcode === Op.G_UMULO) {
      emitter.builder.copy(accumulator(type), a);
      emitter.emit(is64 ? X86.MUL64r : X86.MUL32r, NO_REG, b);
      emitter.builder.copy(result, accumulator(type));
      return Condition.O;
    }
    if (opcode === Op.G_SMULO) {
      emitter.withImmediate(is64 ? X86.IMUL64rr : X86.IMUL32rr, is64 ? X86.IMUL64rri32 : X86.IMUL32rri, result, a, b);
      return Condition.O;
    }
    const hasCarryIn = opcode === Op.G_UADDE || opcode === Op.G_USUBE;
    if (hasCarryIn) this.setCarry(fn.reg(inst, 4), inst);
    const adds = addsWithFlag(opcode);
    const onlyCompares = !adds && fn.useCount(result) === 0;
    if (onlyCompares && hasCarryIn && !needsCarry && this.borrowAsSigned(result, a, b)) return Condition.L;
    if (onlyCompares && !hasCarryIn) this.withLoad(CMP, NO_REG, a, b);
    else if (adds && emitter.foldableLoad(a) !== NO_INST && !isLeaf(fn.definingOpcode(b)))
      this.withLoad(hasCarryIn ? ADC : ADD, result, b, a);
    else this.withLoad(hasCarryIn ? (adds ? ADC : SBB) : adds ? ADD : SUB, result, a, b);
    return opcode === Op.G_SADDO || opcode === Op.G_SSUBO ? Condition.O : Condition.B;
  }

  /**
   * Call once the flags are set for a root that will keep them. If the same comparison comes right after the root, that one goes,
   * as between the two conditional moves of a minimum and its index.
   */
  serveNextUser(): void {
    const { fn, selector } = this;
    const comparison = selector.builder.last;
    if (!selector.context.optimize || fn.defCount(comparison) > 0 || fn.traits(comparison) & Trait.MayLoad) return;
    let next = fn.instAfter(selector.root);
    for (let distance = 0; distance < MAX_FLAG_DISTANCE && keepsFlags(fn.opcode(next)); distance++) next = fn.instAfter(next);
    if (fn.opcode(next) !== fn.opcode(comparison)) return;
    for (let i = 0; i < fn.operandCount(next); i++) if (!sameValue(fn, fn.operand(next, i), fn.operand(comparison, i))) return;
    selector.erase(next);
  }

  /** Makes `result` 1 if the condition holds, and else 0. */
  materialize(result: Reg, condition: Condition): void {
    const { emitter, fn } = this;
    if (condition < Condition.EqualAndOrdered) {
      emitter.emit(X86.SETCCr, result, smallImm(condition));
      return;
    }
    const inverted = condition & 1;
    const equal = fn.newReg(Type.S8);
    const ordered = fn.newReg(Type.S8);
    this.materialize(equal, Condition.E ^ inverted);
    this.materialize(ordered, Condition.NP ^ inverted);
    emitter.emit(inverted ? X86.OR8rr : X86.AND8rr, result, equal, ordered);
  }

  private arithmetic({ registers, immediate }: Forms, result: Reg, a: Reg, b: Reg): void {
    const type = this.fn.type(a);
    this.emitter.withImmediate(forType(registers, type), forType(immediate, type), result, a, b);
  }

  /** Like `arithmetic`, with `b` in memory if it can be. */
  private withLoad(instructions: Forms, result: Reg, a: Reg, b: Reg): void {
    if (this.emitter.foldableLoad(b) === NO_INST) this.arithmetic(instructions, result, a, b);
    else {
      const opcode = forType(instructions.registers, this.fn.type(a));
      this.emitter.withSource(opcode, foldedOpcode(findFold(opcode, result === NO_REG ? 1 : 2)), result, a, b);
    }
  }

  /** The top words of a wide signed comparison come with their sign bits flipped. The flags tell the signed order without that. */
  private borrowAsSigned(result: Reg, a: Reg, b: Reg): boolean {
    const plainA = this.unflipped(a);
    const plainB = this.unflipped(b);
    if (plainA === NO_REG || plainB === NO_REG) return false;
    this.arithmetic(SBB, result, plainA, plainB);
    return true;
  }

  /** `value` with its sign bit flipped, if that takes no instruction. */
  private unflipped(value: Reg): Reg {
    const { fn } = this;
    const inst = fn.definition(value);
    const signBit = -1n << BigInt(8 * sizeInBytes(fn.type(value)) - 1);
    if (fn.opcode(inst) === Op.G_CONSTANT) return this.emitter.builder.bigConstant(fn.type(value), fn.bigConstantValue(value) ^ signBit);
    if (fn.opcode(inst) !== Op.G_XOR || fn.definingOpcode(fn.reg(inst, 2)) !== Op.G_CONSTANT) return NO_REG;
    return fn.bigConstantValue(fn.reg(inst, 2)) === signBit ? fn.reg(inst, 1) : NO_REG;
  }

  private takeOverflow(inst: Inst, needsCarry = false): Condition {
    const condition = this.overflow(inst, needsCarry);
    this.selector.erase(inst);
    return condition;
  }

  private setCarry(carry: Reg, reader: Inst): void {
    const opcode = this.fn.definingOpcode(carry);
    const isCarry = opcode === Op.G_UADDO || opcode === Op.G_USUBO || opcode === Op.G_UADDE || opcode === Op.G_USUBE;
    if (isCarry && this.booleans.canTakeOverflow(carry, reader)) this.takeOverflow(this.fn.definition(carry), true);
    else this.emitter.emit(X86.BT32ri8, NO_REG, carry, smallImm(0));
  }

  private foldableLoad(value: Reg): Inst {
    return this.ownsOperands ? this.emitter.foldableLoad(value) : NO_INST;
  }

  private compareIntegers(predicate: Predicate, a: Reg, b: Reg, comparison: Inst): Condition {
    const { fn, emitter } = this;
    const value = fn.constantValue(b);
    const mayFold = fn.useCount(a) === 1;
    if (value === 0) return this.compareWithZero(predicate, a, comparison, mayFold);
    if (value === -1 && predicate === Predicate.SGT) return this.compareWithZero(Predicate.SGE, a, comparison, mayFold);
    if (value === 1 && predicate === Predicate.SLT) return this.compareWithZero(Predicate.SLE, a, comparison, mayFold);
    if (fn.type(a) === Type.S16 && Math.abs(value) > 127) {
      // A 16-bit immediate stalls the decoder.
      const signed = isSignedPredicate(predicate);
      const wide = fn.newReg(Type.S32);
      emitter.withSource(signed ? X86.MOVSX32rr16 : X86.MOVZX32rr16, signed ? X86.MOVSX32rm16 : X86.MOVZX32rm16, wide, NO_REG, a);
      emitter.emit(X86.CMP32ri, NO_REG, wide, smallImm(signed ? value : value & 0xffff));
    } else this.examine(CMP, CMP_MEMORY, a, b);
    return INTEGER_CONDITIONS[predicate - Predicate.EQ];
  }

  /** Builds a `cmp` or a `test`, with `a` in memory if it can be. */
  private examine(onRegister: Forms, onMemory: Forms, a: Reg, b: Reg): void {
    const { fn, emitter } = this;
    const load = this.foldableLoad(a);
    if (load === NO_INST) {
      this.arithmetic(onRegister, NO_REG, a, b);
      return;
    }
    const value = fn.constantValue(b);
    emitter.start(forType(fitsImmediate(value) ? onMemory.immediate : onMemory.registers, fn.type(a)));
    emitter.addAccess(load).add(fitsImmediate(value) ? fn.pool.imm(value) : b);
  }

  private compareWithZero(predicate: Predicate, value: Reg, comparison: Inst, isOnlyUse: boolean): Condition {
    const { fn, emitter } = this;
    const inst = fn.definition(value);
    const opcode = fn.opcode(inst);
    const type = fn.type(value);
    const condition = INTEGER_CONDITIONS[predicate - Predicate.EQ];
    if (opcode === Op.G_AND && isOnlyUse) return this.testBits(condition, fn.reg(inst, 1), fn.reg(inst, 2));
    const load = this.foldableLoad(value);
    if (load !== NO_INST) {
      emitter.start(forType(CMP_MEMORY.immediate, type));
      emitter.addAccess(load).add(smallImm(0));
      return condition;
    }
    const isArithmetic = opcode === Op.G_ADD || opcode === Op.G_SUB || opcode === Op.G_AND;
    const needsOnlyResult = predicate <= Predicate.NE || predicate === Predicate.SLT || predicate === Predicate.SGE;
    const takesOver = isArithmetic && needsOnlyResult && comparison !== NO_INST && this.ownsOperands && this.selector.context.optimize;
    if (takesOver && (this.takeUpdate(inst) || this.takeArithmetic(inst, comparison))) {
      return predicate <= Predicate.NE ? condition : predicate === Predicate.SLT ? Condition.S : Condition.NS;
    }
    emitter.emit(forType(TEST.registers, type), NO_REG, value, value);
    return condition;
  }

  /** Moves `inst` down to the root, for its flags. An operand that a pattern would fold is worth more than the `test` that this saves. */
  private takeArithmetic(inst: Inst, comparison: Inst): boolean {
    const { fn, selector } = this;
    const opcode = fn.opcode(inst);
    const a = fn.reg(inst, 1);
    const b = fn.reg(inst, 2);
    const foldsLoad = !fitsImmediate(fn.constantValue(b)) && (fn.definingOpcode(a) === Op.G_LOAD || fn.definingOpcode(b) === Op.G_LOAD);
    if (foldsLoad || fn.type(a) < Type.S32 || isLeaf(fn.definingOpcode(a)) || !canSink(fn, inst, selector.root, comparison)) return false;
    this.arithmetic(opcode === Op.G_ADD ? ADD : opcode === Op.G_SUB ? SUB : AND, fn.reg(inst, 0), a, b);
    selector.erase(inst);
    return true;
  }

  /** Does `--*count` in memory, if the sum is only stored back and compared, and that store is the last access before the root. */
  private takeUpdate(sum: Inst): boolean {
    const { fn, emitter, selector } = this;
    const result = fn.reg(sum, 0);
    const load = fn.definition(fn.reg(sum, 1));
    const amount = fn.constantValue(fn.reg(sum, 2));
    if (fn.opcode(sum) !== Op.G_ADD || !fitsImmediate(amount) || fn.useCount(result) !== 2) return false;
    if (fn.opcode(load) !== Op.G_LOAD || fn.useCount(fn.reg(load, 0)) !== 1) return false;
    const store = accessBefore(fn, selector.root);
    if (fn.opcode(store) !== Op.G_STORE || fn.reg(store, 0) !== result || fn.memory(store) !== fn.memory(load)) return false;
    const isWhole = memoryBytes(fn.memory(load)) === sizeInBytes(fn.type(result));
    if (!isWhole || !sameValue(fn, fn.operand(store, 1), fn.operand(load, 1)) || !canDelayLoad(fn, load, store)) return false;
    emitter.start(forType(ADD_TO_MEMORY, fn.type(result)));
    emitter.addAccess(store).add(fn.pool.imm(amount));
    selector.erase(store);
    return true;
  }

  /** Compares `a & b` with zero. */
  private testBits(condition: Condition, a: Reg, b: Reg): Condition {
    const { fn } = this;
    const mask = fn.constantValue(b);
    if (condition === Condition.E || condition === Condition.NE) {
      if (this.testOneBit(a, b, mask) || this.testOneBit(b, a, Number.NaN)) return condition === Condition.NE ? Condition.B : Condition.AE;
      const bits = fn.type(a) === Type.S64 ? mask : mask >>> 0;
      if (!Number.isNaN(mask) && bits === bits >>> 0 && bits !== 0 && this.testLowBits(a, bits)) return condition;
    }
    if (this.foldableLoad(b) === NO_INST) this.examine(TEST, TEST_MEMORY, a, b);
    else this.examine(TEST, TEST_MEMORY, b, a);
    return condition;
  }

  /** Uses the narrowest `test` that covers a mask within 32 bits. */
  private testLowBits(value: Reg, mask: number): boolean {
    const { fn, emitter } = this;
    const type = fn.type(value);
    const bits = type === Type.S8 ? mask & 0xff : type === Type.S16 ? mask & 0xffff : mask;
    const load = this.foldableLoad(value);
    const byte = load === NO_INST ? 0 : lowestBit(bits) >> 3;
    const fitsByte = bits >>> (byte * 8) <= 0xff;
    const immediate = fitsByte ? smallImm(((bits >>> (byte * 8)) << 24) >> 24) : fn.pool.imm(bits | 0);
    if (load === NO_INST) emitter.emit(fitsByte ? X86.TEST8ri : X86.TEST32ri, NO_REG, value, immediate);
    else if (fitsByte) {
      emitter.start(X86.TEST8mi);
      emitter.addAccess(load, byte).add(immediate);
      fn.setMemory(emitter.builder.last, memoryPart(fn.memory(load), byte, 1));
    } else return false;
    return true;
  }

  /** Puts in the carry flag the one bit that `mask` selects, if no immediate of `test` can name it. */
  private testOneBit(value: Reg, mask: Reg, constant: number): boolean {
    const { fn, emitter } = this;
    const is64 = fn.type(value) === Type.S64;
    if (Math.abs(constant) >= 2 ** 32) {
      const bits = BigInt.asUintN(64, fn.bigConstantValue(mask));
      if ((bits & (bits - 1n)) !== 0n) return false;
      emitter.emit(X86.BT64ri8, NO_REG, value, smallImm(bits.toString(2).length - 1));
      return true;
    }
    const shift = fn.definition(constant === 1 ? value : mask);
    if (fn.opcode(shift) !== (constant === 1 ? Op.G_LSHR : Op.G_SHL) || fn.useCount(fn.reg(shift, 0)) !== 1) return false;
    const amount = fn.reg(shift, 2);
    if (isLeaf(fn.definingOpcode(amount)) || (constant !== 1 && fn.constantValue(fn.reg(shift, 1)) !== 1)) return false;
    emitter.emit(is64 ? X86.BT64rr : X86.BT32rr, NO_REG, constant === 1 ? fn.reg(shift, 1) : value);
    emitter.builder.add(shiftAmount(fn, amount, is64));
    return true;
  }

  /** An unordered comparison sets the flags for equal, below and parity at once. */
  private compareFloats(predicate: Predicate, a: Reg, b: Reg, isOrdered: boolean): Condition {
    const condition = FLOAT_CONDITIONS[predicate];
    if (condition === undefined) return this.compareFloats(swappedPredicate(predicate), b, a, isOrdered);
    const is64 = this.fn.type(a) === Type.F64;
    const registerForm = is64 ? X86.UCOMISDrr : X86.UCOMISSrr;
    const onlyOrder = predicate === Predicate.ORD || predicate === Predicate.UNO;
    if (this.fn.type(a) === Type.F80) this.x87.compare(a, b, this.ownsOperands);
    else if (onlyOrder && isFloatZero(this.fn, b)) {
      this.emitter.emit(registerForm, NO_REG, a, a);
    } else if (this.ownsOperands) this.emitter.withSource(registerForm, is64 ? X86.UCOMISDrm : X86.UCOMISSrm, NO_REG, a, b);
    else this.emitter.emit(registerForm, NO_REG, a, b);
    return isOrdered && condition >= Condition.EqualAndOrdered ? Condition.E + (condition & 1) : condition;
  }
}

function keepsFlags(opcode: number): boolean {
  return opcode === X86.MOV32ri || opcode === X86.MOV64ri32 || opcode === X86.MOVZX32rr8;
}
