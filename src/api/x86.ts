/** The library, for x86-64 and i386 alone. */

import { findX86Assembler, findX86Disassembler } from '../targets/x86/assembler.ts';
import { x86LinkRules } from '../targets/x86/linking.ts';
import { findX86Target } from '../targets/x86/target.ts';
import { bindFamily } from './bind.ts';

export * from './common.ts';

export const { compile, compileToAssembly, compileToMachineIR, abi, assemble, disassemble, link } = bindFamily('x86', {
  target: findX86Target,
  assembler: findX86Assembler,
  disassembler: findX86Disassembler,
  linkRules: x86LinkRules,
});
