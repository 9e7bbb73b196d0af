import type { CompileRequest } from '../../src/codegen/compile.ts';
import { MirFile, printMirFunction } from '../../src/codegen/mir-file.ts';
import { verifyMachineCode } from '../../src/codegen/verify.ts';
import { DEFAULT_TRIPLE, findTarget } from '../../src/targets/index.ts';

export const REQUEST: CompileRequest = {
  target: findTarget(DEFAULT_TRIPLE),
  options: { optLevel: 2, relocationModel: 'pic', framePointer: 'none', functionSections: false, dataSections: false },
  cpu: '',
  features: '',
  verify: verifyMachineCode,
};

/** Parses and verifies machine IR, runs the passes on it, and prints it. */
export function runPasses(text: string, passes: string[] = []): string {
  let printed = '';
  new MirFile({ name: 'test.mir', bytes: Buffer.from(text) }).runPasses(REQUEST, passes, (context) => {
    printed += printMirFunction(context);
  });
  return printed;
}
