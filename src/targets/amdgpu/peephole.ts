/** Gives vector instructions their 32-bit forms, where the registers that they got allow it. */
import { FIRST_TARGET_OPCODE } from '../../mc/instructions.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { NO_BLOCK, NO_INST, smallImm } from '../../mir/operands.ts';
import { shorten } from './forms.ts';
import { Amdgpu } from './generated/instructions.ts';

export function gpuPeephole(fn: MachineFunction): void {
  for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
    for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
      const opcode = fn.opcode(inst);
      const isFused = opcode === Amdgpu.V_FMA_F32_e64 || opcode === Amdgpu.V_FMA_F64_e64;
      if (isFused && fn.operand(inst, 0) === fn.operand(inst, 3) && fn.operand(inst, 4) === smallImm(0)) {
        fn.setOpcode(inst, opcode === Amdgpu.V_FMA_F32_e64 ? Amdgpu.V_FMAC_F32_e64 : Amdgpu.V_FMAC_F64_e64);
      }
      if (opcode >= FIRST_TARGET_OPCODE) shorten(fn, inst);
    }
  }
}
