import { expect, test } from 'vitest';
import { requireExtension } from '../support/tools.ts';
import { casesOf, mistakes, runOnGpu, runOnProcessor } from './cases.ts';
import { AMDGPU_ROWS, ROWS } from './rule-table.ts';

const CASES = casesOf(ROWS);

test.for([
  ['x86_64', '-O0', '-mcpu=x86-64'],
  ['x86_64', '-O2', '-mcpu=x86-64'],
  ['x86_64', '-O2', '-mattr=+sse4.2,+popcnt,+lzcnt,+bmi'],
  ['x86_64', '-O2', '-mcpu=x86-64-v3'],
  ['i386', '-O2', '-mcpu=pentium4'],
  ['aarch64', '-O0', '-mcpu=generic'],
  ['aarch64', '-O2', '-mcpu=generic'],
  ['arm', '-O0', '-mcpu=generic'],
  ['arm', '-O2', '-mcpu=cortex-a15'],
])('the trees that rules match have their values on %s under %s %s', ([target, ...flags], context) => {
  if (flags.includes('-mcpu=x86-64-v3')) requireExtension(context, 'avx2');
  expect(mistakes(CASES, runOnProcessor(context, CASES, target, flags))).toEqual([]);
});

test.for(['workitem', 'workgroup'])(
  'the trees that rules match have their values on amdgpu, with an item in each %s',
  (itemIn, context) => {
    expect(mistakes(CASES, runOnGpu(context, CASES, itemIn, 'tinsel'))).toEqual([]);
  },
);

test.for(['workitem', 'workgroup'])("AMDGPU's intrinsics give what llc's build gives, with an item in each %s", (itemIn, context) => {
  const cases = casesOf(AMDGPU_ROWS);
  const [actual, expected] = ['tinsel', 'llc'].map((compiler) => runOnGpu(context, cases, itemIn, compiler));
  expect(mistakes(cases, actual, expected)).toEqual([]);
});
