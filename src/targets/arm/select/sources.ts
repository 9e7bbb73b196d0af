/** Fits a value into the last source of a data-processing instruction: an immediate, a register, or a shifted register. */
import type { Selector } from '../../../codegen/select/selector.ts';
import type { Reg } from '../../../mc/registers.ts';
import type { Builder } from '../../../mir/builder.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { isLeaf, Op } from '../../../mir/opcodes.ts';
import { smallImm } from '../../../mir/operands.ts';
import { Condition } from '../../common/arm/conditions.ts';
import { Arm } from '../generated/instructions.ts';
import { isModifiedImmediate, Shift, shiftBy } from '../mc/immediates.ts';

/** What to add to the opcode of an operation's form with an immediate. */
export const enum Form {
  Immediate,
  Register,
  Shifted,
  ShiftedByRegister,
  SetsFlags,
}

/** Pairs that do the same, flags included, with the negated and with the inverted immediate. */
const NEGATING = pairs([Arm.ADDSri, Arm.SUBSri], [Arm.CMPri, Arm.CMNri]);
const INVERTING = pairs([Arm.ADCri, Arm.SBCri], [Arm.ADCSri, Arm.SBCSri], [Arm.MOVCCri, Arm.MVNCCri]);

function pairs(...list: (readonly [Arm, Arm])[]): ReadonlyMap<Arm, Arm> {
  return new Map([...list, ...list.map(([a, b]) => [b, a] as const)]);
}

export class Sources {
  private readonly fn: MachineFunction;

  constructor(private readonly selector: Selector) {
    this.fn = selector.fn;
  }

  // For patterns.

  renderShifted(value: Reg, at: number): boolean {
    const shift = this.shiftOf(value);
    if (shift < 0) return false;
    this.selector.rendered[at] = this.shiftedValue(value);
    this.selector.rendered[at + 1] = smallImm(shift);
    return true;
  }

  renderShiftedByRegister(value: Reg, at: number): boolean {
    const { fn, selector } = this;
    const inst = fn.definition(value);
    const kind = shiftKind(fn.opcode(inst));
    if (kind < 0 || !selector.canFold(inst) || isLeaf(fn.definingOpcode(fn.reg(inst, 2)))) return false;
    selector.rendered[at] = fn.reg(inst, 1);
    selector.rendered[at + 1] = fn.reg(inst, 2);
    selector.rendered[at + 2] = smallImm(kind);
    return true;
  }

  // For hooks.

  /** The shift by a constant that makes `value`, if its user should do that itself; else -1. */
  shiftOf(value: Reg): number {
    const { fn } = this;
    const inst = fn.definition(value);
    const kind = shiftKind(fn.opcode(inst));
    if (kind < 0 || (fn.useCount(value) > 1 && fn.blockOf(inst) !== fn.blockOf(this.selector.root))) return -1;
    const amount = fn.constantValue(fn.reg(inst, 2));
    return amount > 0 && amount < 32 ? shiftBy(kind, amount) : -1;
  }

  shiftedValue(value: Reg): Reg {
    return this.fn.reg(this.fn.definition(value), 1);
  }

  /** Whether `value` would be better as the last source than as the first. */
  wantsToBeLast(value: Reg): boolean {
    return this.fn.definingOpcode(value) === Op.G_CONSTANT || this.shiftOf(value) >= 0;
  }

  /** Builds the best form of `result = first op last`, given the one with an immediate. `result` may be `NO_REG`. */
  operate(opcode: Arm, result: Reg, first: Reg, last: Reg, condition = Condition.Always): void {
    const { fn } = this;
    const value = fn.constantValue(last);
    const shift = this.shiftOf(last);
    const negating = isModifiedImmediate(-value) ? NEGATING.get(opcode) : undefined;
    const inverting = isModifiedImmediate(-value - 1) ? INVERTING.get(opcode) : undefined;
    if (isModifiedImmediate(value)) this.start(opcode, result, first).add(fn.pool.imm(value));
    else if (negating !== undefined) this.start(negating, result, first).add(fn.pool.imm(-value));
    else if (inverting !== undefined) this.start(inverting, result, first).add(fn.pool.imm(~value));
    else if (opcode === Arm.MOVCCri && value >= 0 && value <= 0xffff) this.start(Arm.MOVWCC, result, first).add(smallImm(value));
    else if (shift >= 0) this.selector.builder.emit(opcode + Form.Shifted, result, first, this.shiftedValue(last), smallImm(shift));
    else this.start(opcode + Form.Register, result, first).add(last);
    this.selector.builder.add(smallImm(condition));
  }

  private start(opcode: Arm, result: Reg, first: Reg): Builder {
    return this.selector.builder.emit(opcode, result, first);
  }
}

function shiftKind(opcode: number): number {
  return opcode >= Op.G_SHL && opcode <= Op.G_ASHR ? opcode - Op.G_SHL : opcode === Op.G_ROTR ? Shift.ROR : -1;
}
