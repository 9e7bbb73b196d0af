/**
 * A value that is in no register is at home: in a spill slot, or nowhere if it can be recomputed.
 * A place is a physical register, or a virtual one that stands for its home.
 */
import type { RegClass } from '../../mc/registers.ts';
import { FrameKind } from '../../mir/frame.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type FrameObject, frameOperand, type Inst, NO_REG, type Reg, smallImm } from '../../mir/operands.ts';
import { EpochMap } from '../../support/arrays.ts';
import { isRematerializable } from './values.ts';

const NO_HOME = -1 as FrameObject;

export class Homes {
  private readonly slots = new EpochMap(NO_HOME);
  private stackAlignment = 1;

  constructor(private readonly fn: MachineFunction) {}

  reset(stackAlignment: number): void {
    this.slots.clear();
    this.stackAlignment = stackAlignment;
  }

  /** Makes one if `value` has none. A slot never needs the stack realigned. */
  slot(value: Reg): FrameObject {
    if (this.slots.get(value) === NO_HOME) {
      const { spillBytes, spillAlignment } = this.fn.machine.registers.classTable(this.fn.regClass(value));
      this.slots.set(value, this.fn.frame.add(FrameKind.Spill, spillBytes, Math.min(spillAlignment, this.stackAlignment)));
    }
    return this.slots.get(value);
  }

  share(value: Reg, slot: FrameObject): void {
    this.slots.set(value, slot);
  }

  /** Makes `inst` store `reg` in the home of `value`. */
  makeSpill(inst: Inst, reg: Reg, value: Reg): void {
    this.makeTransfer(inst, Op.SPILL, reg, value, this.fn.regClass(value));
  }

  /** Makes `inst` bring `value` from its home to `reg`. It loads only what `regClass` holds, if that is less than all. */
  makeReload(inst: Inst, reg: Reg, value: Reg, regClass: RegClass): void {
    const { fn } = this;
    const { registers } = fn.machine;
    if (isRematerializable(fn, value)) {
      this.makeRepeat(inst, reg, fn.definition(value));
      return;
    }
    const own = fn.regClass(value);
    const whole = registers.classTable(own).spillBytes <= registers.classTable(regClass).spillBytes && registers.view(reg, own) !== NO_REG;
    this.makeTransfer(inst, Op.RELOAD, reg, value, whole ? own : regClass);
  }

  private makeTransfer(inst: Inst, opcode: Op, reg: Reg, value: Reg, valueClass: RegClass): void {
    const { fn } = this;
    const { registers } = fn.machine;
    const slot = this.slot(value);
    // A copy to or from a fixed register may become a transfer, although coalescing took that register out of the value's class.
    const regClass = registers.view(reg, valueClass) === NO_REG ? registers.largestAround(valueClass) : valueClass;
    if (registers.view(reg, regClass) === NO_REG) throw new Error(`${registers.name(reg)} cannot hold a value of its class`);
    fn.recreate(inst, opcode, opcode === Op.RELOAD ? 1 : 0);
    fn.addOperand(inst, registers.view(reg, regClass));
    fn.addOperand(inst, frameOperand(slot));
    fn.addOperand(inst, smallImm(regClass));
  }

  private makeRepeat(inst: Inst, reg: Reg, definition: Inst): void {
    const { fn } = this;
    const shape = fn.shape(definition);
    fn.recreate(inst, fn.opcode(definition), 1);
    fn.addOperand(inst, shape ? fn.machine.registers.view(reg, shape.classes[0] as RegClass) : reg);
    for (let i = 1; i < fn.operandCount(definition); i++) fn.addOperand(inst, fn.operand(definition, i));
    fn.setMemory(inst, fn.memory(definition));
  }
}
