/** Gives each virtual register its first class, which names its bank. Selection narrows the class from there. */
import { NO_CLASS, type RegClass } from '../../mc/registers.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { type Reg, Regs } from '../../mir/operands.ts';
import { SIMPLE_TYPES, type Type } from '../../mir/types.ts';
import type { Context, Pass } from '../context.ts';

export class BankSelector implements Pass {
  constructor(private readonly context: Context) {}

  run(): void {
    const { fn, subtarget } = this.context;
    subtarget.selection.assignBanks?.(this.context);
    assignClassesByType(fn, subtarget.selection.classByType, Regs.FirstVirtual);
  }
}

/** Covers the registers from `first` on that have no class yet. Those of illegal types are dead, and keep none. */
export function assignClassesByType(fn: MachineFunction, classByType: ArrayLike<RegClass>, first: number): void {
  for (let reg = first as Reg; reg < fn.regLimit; reg++) {
    const type = fn.type(reg);
    if (type < SIMPLE_TYPES && fn.regClass(reg) === NO_CLASS) fn.setRegClass(reg, classByType[type]);
  }
}

/** Makes a target's `classByType`. */
export function classTableByType(classOf: (type: Type) => number): ArrayLike<RegClass> {
  return Int16Array.from({ length: SIMPLE_TYPES }, (_, type) => classOf(type)) as ArrayLike<number> as ArrayLike<RegClass>;
}
