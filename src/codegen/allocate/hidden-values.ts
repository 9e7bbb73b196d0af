/** Takes the wave's values out of the allocator's sight while it works on the lanes', and puts them back. */
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Block, type Inst, isVirtual, NO_BLOCK, NO_INST, type Operand, type Reg, wholeReg } from '../../mir/operands.ts';
import { IntList } from '../../support/arrays.ts';
import type { WaveRules } from './rules.ts';

export class HiddenValues {
  /** Triples of an instruction, an index and the operand that was there. */
  private readonly operands = new IntList();
  /** Pairs of a phi and its block. */
  private readonly phis = new IntList();

  constructor(private readonly fn: MachineFunction) {}

  hide(rules: WaveRules): void {
    const { fn, operands, phis } = this;
    operands.length = phis.length = 0;
    for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
      for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
        if (fn.opcode(inst) !== Op.PHI) this.hideOperands(inst, rules);
        else if (belongsToWave(fn, rules, fn.reg(inst, 0))) {
          phis.push(inst);
          phis.push(block);
          fn.erase(inst);
        }
      }
    }
  }

  /** Splitting an edge keeps its place among those of its target, so the phis still fit. */
  restore(): void {
    const { fn, operands, phis } = this;
    for (let i = 0; i < operands.length; i += 3)
      fn.setOperand(operands.get(i) as Inst, operands.get(i + 1), operands.get(i + 2) as Operand);
    for (let i = 0; i < phis.length; i += 2) fn.insertBefore(fn.firstInst(phis.get(i + 1) as Block), phis.get(i) as Inst);
  }

  private hideOperands(inst: Inst, rules: WaveRules): void {
    const { fn, operands } = this;
    for (let i = fn.operandCount(inst) - 1; i >= 0; i--) {
      const operand = fn.operand(inst, i);
      if (!isVirtual(operand) || !belongsToWave(fn, rules, wholeReg(operand))) continue;
      operands.push(inst);
      operands.push(i);
      operands.push(operand);
      const isResult = i < fn.defCount(inst) || fn.shape(inst)?.tiedUses.includes(i);
      fn.setOperand(inst, i, rules.standIns[isResult ? 0 : 1]);
    }
  }
}

function belongsToWave(fn: MachineFunction, rules: WaveRules, reg: Reg): boolean {
  return ((rules.laneBanks >> fn.machine.registers.classBanks[fn.regClass(reg)]) & 1) === 0;
}
