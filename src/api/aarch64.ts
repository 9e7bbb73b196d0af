/** The library, for AArch64 alone. */

import { findA64Assembler, findA64Disassembler } from '../targets/aarch64/assembler.ts';
import { a64LinkRules } from '../targets/aarch64/linking.ts';
import { findA64Target } from '../targets/aarch64/target.ts';
import { bindFamily } from './bind.ts';

export * from './common.ts';

export const { compile, compileToAssembly, compileToMachineIR, abi, assemble, disassemble, link } = bindFamily('aarch64', {
  target: findA64Target,
  assembler: findA64Assembler,
  disassembler: findA64Disassembler,
  linkRules: a64LinkRules,
});
