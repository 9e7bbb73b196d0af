/** The library, for ARM alone. */
import { findArmAssembler, findArmDisassembler } from '../targets/arm/assembler.ts';
import { findArmTarget } from '../targets/arm/target.ts';
import { bindFamily } from './bind.ts';

export * from './common.ts';

export const { compile, compileToAssembly, compileToMachineIR, abi, assemble, disassemble } = bindFamily('arm', {
  target: findArmTarget,
  assembler: findArmAssembler,
  disassembler: findArmDisassembler,
});
