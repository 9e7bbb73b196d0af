/** The library, with every target. */
import { findAssembler, findDisassembler } from '../targets/assemblers.ts';
import { DEFAULT_TRIPLE, findTarget } from '../targets/index.ts';
import { findLinkRules } from '../targets/linkers.ts';
import { bind } from './bind.ts';

export * from './common.ts';
export * from './gpu.ts';

export const { compile, compileToAssembly, compileToMachineIR, abi, assemble, disassemble, link } = bind({
  defaultTriple: DEFAULT_TRIPLE,
  target: findTarget,
  assembler: findAssembler,
  disassembler: findDisassembler,
  linkRules: findLinkRules,
});
