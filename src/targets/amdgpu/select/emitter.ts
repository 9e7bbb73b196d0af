/** What all the selection hooks work with. Every register that they make gets its class at once, since no bank follows from a type. */

import { NO_LOOP } from '../../../analysis/loops.ts';
import type { Selector } from '../../../codegen/select/selector.ts';
import { NO_CLASS } from '../../../mc/registers.ts';
import type { Builder } from '../../../mir/builder.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { isLeaf, Op } from '../../../mir/opcodes.ts';
import { type Inst, NO_BLOCK, NO_INST, NO_REG, type Operand, type Reg, smallImm } from '../../../mir/operands.ts';
import { Type } from '../../../mir/types.ts';
import { inBank } from '../banks.ts';
import type { Amdgpu } from '../generated/instructions.ts';
import { knownHalf } from '../legalize/halves.ts';
import { classFor, isInLanes, MASK } from '../registers.ts';

const ZERO: Operand = smallImm(0);

export class Emitter {
  readonly fn: MachineFunction;
  readonly builder: Builder;

  constructor(readonly selector: Selector) {
    this.fn = selector.fn;
    this.builder = selector.builder;
  }

  /** A leaf that has just been made has no class yet, and will be scalar. */
  inLanes(value: Reg): boolean {
    return this.fn.regClass(value) !== NO_CLASS && isInLanes(this.fn, value);
  }

  newReg(type: Type, inLanes: boolean): Reg {
    return this.fn.newReg(type, classFor(type, inLanes));
  }

  constant(value: number): Reg {
    return this.builder.constant(Type.S32, value);
  }

  /** The immediates that follow the sources are zero. A second result, if the instruction has one, is a mask that nothing reads. */
  emit(opcode: Amdgpu, result: Reg, a = ZERO, b = ZERO, c = ZERO, d = ZERO): Reg {
    const { fn } = this;
    const { defCount, classes } = fn.machine.instructions.shape(opcode);
    const mask = defCount === 1 ? NO_REG : fn.newReg(Type.S1, MASK);
    const inst = this.builder.start(opcode, defCount).add(result).last;
    if (mask !== NO_REG) fn.addOperand(inst, mask);
    for (let i = 0; i < classes.length - defCount; i++) fn.addOperand(inst, i === 0 ? a : i === 1 ? b : i === 2 ? c : i === 3 ? d : ZERO);
    return result;
  }

  /** A generic operation on words, in the bank that its sources need. */
  word(opcode: Op, a: Reg, b: Reg): Reg {
    const result = this.newReg(Type.S32, this.inLanes(a) || this.inLanes(b));
    this.builder.start(opcode, 1).add(result).add(a).add(b);
    return result;
  }

  /**
   * The instruction that defines `value`, if the root may read that instruction's sources; else `NO_INST`. After a loop it may
   * not, since a scalar source has changed while some lanes were waiting.
   */
  visible(value: Reg): Inst {
    const { fn } = this;
    const inst = fn.definition(value);
    const block = fn.blockOf(inst);
    if (block === this.builder.block || block === NO_BLOCK) return inst;
    const { loops } = this.selector.context.flow;
    return loops.loopOf(block) === NO_LOOP || loops.contains(loops.loopOf(block), this.builder.block) ? inst : NO_INST;
  }

  /** Like `visible`, if the instruction has this opcode. */
  defining(value: Reg, opcode: Op): Inst {
    return this.fn.definingOpcode(value) === opcode ? this.visible(value) : NO_INST;
  }

  withoutCasts(value: Reg): Reg {
    const cast = this.defining(value, Op.G_BITCAST);
    return cast === NO_INST ? value : this.withoutCasts(this.fn.reg(cast, 1));
  }

  /** Half 0 or 1 of a 64-bit value. */
  half(value: Reg, index: number): Reg {
    const whole = this.withoutCasts(value);
    const known = this.visible(whole) === NO_INST ? NO_REG : knownHalf(this.builder, whole, index);
    if (known !== NO_REG) return known;
    const low = this.newReg(Type.S32, this.inLanes(whole));
    const high = this.newReg(Type.S32, this.inLanes(whole));
    this.builder.start(Op.REG_SPLIT, 2).add(low).add(high).add(whole);
    return index === 0 ? low : high;
  }

  join(result: Reg, low: Reg, high: Reg): Reg {
    const inLanes = this.inLanes(result);
    const first = this.inBank(low, inLanes);
    const second = this.inBank(high, inLanes);
    this.builder.start(Op.REG_SEQUENCE, 1).add(result).add(first).add(second);
    return result;
  }

  inBank(value: Reg, inLanes: boolean): Reg {
    return inBank(this.builder, value, inLanes);
  }

  /** For a source of an instruction that reads SCC. Making an address would change that. */
  ahead(value: Reg): Reg {
    const opcode = this.fn.definingOpcode(value);
    return isLeaf(opcode) && opcode >= Op.G_FRAME_INDEX ? this.selector.inRegister(value) : value;
  }
}
