/** Moves local variables from the stack to virtual registers, so that front ends need no optimiser to get good code. */

import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Block, NO_REG, type Reg } from '../../mir/operands.ts';
import type { Type } from '../../mir/types.ts';
import { IntList } from '../../support/arrays.ts';
import type { Context, Pass } from '../context.ts';
import { SsaVariable } from './ssa.ts';
import { NO_VARIABLE, Variables } from './variables.ts';

const NO_ACCESS = -1;

export class SlotPromotion implements Pass {
  private readonly fn: MachineFunction;
  private readonly variables: Variables;
  /** By variable, a list of its accesses in order. */
  private readonly firstAccesses = new IntList();
  private readonly nextAccesses = new IntList();
  private readonly ssa: SsaVariable;
  private readonly undefinedValue: (type: Type) => Reg;
  private readonly exposedLoads = new IntList();

  constructor(private readonly context: Context) {
    this.fn = context.fn;
    this.ssa = new SsaVariable(context);
    this.undefinedValue = (type) => context.builder.undef(type);
    this.variables = new Variables(context.fn);
  }

  run(): void {
    const { fn, variables, firstAccesses, nextAccesses } = this;
    // After a second return, a variable must hold what was last stored, which no edge carries.
    if (fn.frame.callsReturnsTwice || !variables.find()) return;
    firstAccesses.reset(variables.types.length, NO_ACCESS);
    nextAccesses.reset(variables.accesses.length, NO_ACCESS);
    for (let access = variables.accesses.length - 1; access >= 0; access--) {
      const variable = variables.of(access);
      if (variable === NO_VARIABLE) continue;
      nextAccesses.set(access, firstAccesses.get(variable));
      firstAccesses.set(variable, access);
    }
    this.context.flow.updateStructure();
    for (let variable = 0; variable < firstAccesses.length; variable++)
      if (firstAccesses.get(variable) !== NO_ACCESS) this.promote(variable);
    variables.discardObjects();
    fn.resolveAll();
  }

  private promote(variable: number): void {
    const { fn, ssa, exposedLoads } = this;
    const { stores } = ssa;
    const { accesses, types } = this.variables;
    ssa.reset();
    exposedLoads.clear();
    for (let access = this.firstAccesses.get(variable); access !== NO_ACCESS; access = this.nextAccesses.get(access)) {
      const inst = accesses.get(access);
      const block = fn.blockOf(inst);
      if (fn.opcode(inst) === Op.G_STORE) stores.set(block, fn.reg(inst, 0));
      else if (stores.get(block) !== NO_REG) fn.forward(fn.reg(inst, 0), stores.get(block));
      else {
        exposedLoads.push(fn.reg(inst, 0));
        exposedLoads.push(block);
        ssa.markLiveIn(block);
      }
      fn.erase(inst);
    }
    if (exposedLoads.length === 0) return;
    ssa.build(types.get(variable), this.undefinedValue);
    for (let i = 0; i < exposedLoads.length; i += 2)
      fn.forward(exposedLoads.get(i) as Reg, ssa.valueOnEntry(exposedLoads.get(i + 1) as Block));
  }
}
