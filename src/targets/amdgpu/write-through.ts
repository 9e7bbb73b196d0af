/** On gfx940 and gfx941, every store through the vector cache must have system scope. This runs late, so that it sees spills too. */
import type { Context } from '../../codegen/context.ts';
import { Trait } from '../../mc/instructions.ts';
import { NO_BLOCK, NO_INST, smallImm, smallImmValue } from '../../mir/operands.ts';
import { Feature } from './generated/features.ts';
import { Field } from './mc/inst.ts';
import { Cache } from './mc/modifiers.ts';
import { operandIndex, Unit, unitsOf } from './mc/units.ts';
import type { GpuSubtarget } from './subtarget.ts';

export function writeThrough({ fn, subtarget }: Context): void {
  if (!(subtarget as GpuSubtarget).gpu.features.has(Feature.WriteThrough)) return;
  for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
    for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
      const opcode = fn.opcode(inst);
      if ((fn.traits(inst) & (Trait.MayLoad | Trait.MayStore)) !== Trait.MayStore || !(unitsOf(opcode) & Unit.Vmem)) continue;
      if (operandIndex(opcode, Field.Vdata) < 0) continue;
      const index = operandIndex(opcode, Field.Mods);
      fn.setOperand(inst, index, smallImm(smallImmValue(fn.operand(inst, index)) | Cache.Sc0 | Cache.Sc1));
    }
  }
}
