import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, runProgram } from '../support/tools.ts';

const EXPECTED = ['returned 100', 'int 202', 'cleanup 3', 'int 303', 'other 404', 'cleanup 5', 'filter -1', 'returned 500'];

test.for(['-O0', '-O2', '-O2 -filetype=asm', '-O2 -function-sections'])('exceptions reach their handlers with %s', (flags, context) => {
  const files = [join(ROOT, 'tests/object/inputs/exceptions.ll')];
  const output = runProgram(context, files, { flags: flags.split(' '), linkFlags: ['-l:libstdc++.so.6'] });
  expect(output.trimEnd().split('\n')).toEqual(EXPECTED);
});

test('exceptions reach their handlers on AArch64', (context) => {
  const files = [join(ROOT, 'tests/object/inputs/exceptions.ll')];
  const output = runProgram(context, files, { target: 'aarch64', linkFlags: ['-l:libstdc++.so.6'] });
  expect(output.trimEnd().split('\n')).toEqual(EXPECTED);
});
