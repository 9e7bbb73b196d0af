/** The library, for AMDGPU alone. */

import { findAmdgpuAssembler, findAmdgpuDisassembler } from '../targets/amdgpu/assembler.ts';
import { amdgpuLinkRules } from '../targets/amdgpu/linking.ts';
import { findAmdgpuTarget } from '../targets/amdgpu/target.ts';
import { bindFamily } from './bind.ts';

export * from './common.ts';
export * from './gpu.ts';

export const { compile, compileToAssembly, compileToMachineIR, abi, assemble, disassemble, link } = bindFamily('amdgpu', {
  target: findAmdgpuTarget,
  assembler: findAmdgpuAssembler,
  disassembler: findAmdgpuDisassembler,
  linkRules: amdgpuLinkRules,
});
