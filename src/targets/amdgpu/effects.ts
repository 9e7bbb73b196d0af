/** What an instruction does with the flag registers that are not among its operands. */
import type { MachineFunction } from '../../mir/function.ts';
import type { Inst } from '../../mir/operands.ts';
import { AmdgpuReg } from './generated/registers.ts';

export const enum Effect {
  None = 0,
  ReadsScc = 1,
  SetsScc = 2,
  ReadsVcc = 4,
}

export function implicitEffects(fn: MachineFunction, inst: Inst): Effect {
  const shape = fn.shape(inst);
  if (!shape) return Effect.None;
  const { implicitUses, implicitDefs } = shape;
  let effects = Effect.None;
  for (let i = 0; i < implicitUses.length; i++) {
    if (implicitUses[i] === AmdgpuReg.SCC) effects |= Effect.ReadsScc;
    else if (implicitUses[i] === AmdgpuReg.VCC) effects |= Effect.ReadsVcc;
  }
  for (let i = 0; i < implicitDefs.length; i++) if (implicitDefs[i] === AmdgpuReg.SCC) effects |= Effect.SetsScc;
  return effects;
}
