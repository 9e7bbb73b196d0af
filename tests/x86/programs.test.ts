/** Compiles C programs through clang's IR, and compares what they print with what GCC's build prints. */
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mustRun, ROOT, requireExtension, requireTool, runProgram, scratchFile } from '../support/tools.ts';

test.for([
  ['long-double.c', '-O0', 'x86-64'],
  ['long-double.c', '-O2', 'x86-64'],
  ['long-double.c', '-O2', 'core2'],
  ['long-double.c', '-O2', 'pentium4'],
  ['intrinsics.c', '-O0', 'x86-64-v2'],
  ['intrinsics.c', '-O2', 'x86-64-v2'],
  ['cryptography.c', '-O0', 'goldmont', 'sha_ni'],
  ['cryptography.c', '-O2', 'goldmont', 'sha_ni'],
  ['cryptography.c', '-O2', 'alderlake', 'vaes'],
])('%s at %s for %s', ([name, level, cpu, extension], context) => {
  if (extension) requireExtension(context, extension);
  const source = join(ROOT, 'tests/x86/programs', name);
  const [target, triple] = cpu === 'pentium4' ? ['i386', 'i686-linux-gnu'] : ['x86_64', 'x86_64-linux-gnu'];
  const options = [`--target=${triple}`, level, `-march=${cpu}`, '-ffp-contract=off', '-fno-math-errno'];
  const ir = mustRun([requireTool(context, 'clang'), ...options, '-S', '-emit-llvm', source, '-o', '-']);
  const expected = runProgram(context, [source], { target, linkFlags: [`-march=${cpu}`, '-mfpmath=sse'] });
  expect(runProgram(context, [scratchFile('program.ll', ir)], { target, flags: [level] })).toBe(expected);
});
