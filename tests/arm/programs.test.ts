import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mustRun, ROOT, requireTool, runProgram, scratchFile } from '../support/tools.ts';

const target = 'arm';

function compile(context, source, options) {
  const flags = ['--target=armv7a-linux-gnueabihf', ...options, '-S', '-emit-llvm'];
  return scratchFile('program.ll', mustRun([requireTool(context, 'clang'), ...flags, source, '-o', '-']));
}

// GCC makes Thumb code, so the C library and the threads it starts call in both directions between the two instruction sets.
test.for([
  ['-O0', 'obj', 'pic', '-fPIC'],
  ['-O2', 'asm', 'pic', '-fPIC', '-ftls-model=initial-exec', '-mcpu=cortex-a7'],
  ['-O2', 'obj', 'static', '-fno-pic', '-fstack-protector-all'],
])('atomics, thread-local storage and frames print what they do under GCC: %s %s %s', ([level, type, model, ...rest], context) => {
  const source = join(ROOT, 'tests/support/runtime.c');
  const flags = [level, `-filetype=${type}`, `-relocation-model=${model}`];
  const linkFlags = model === 'static' ? ['-no-pie'] : [];
  const output = runProgram(context, [compile(context, source, [level, ...rest])], { target, flags, linkFlags });
  expect(output).toBe(runProgram(context, [source], { target }));
});

test.for(['-O0', '-O2 -function-sections', '-O2 -filetype=asm'])('exceptions unwind every shape of frame with %s', (flags, context) => {
  const program = compile(context, join(ROOT, 'tests/arm/exceptions.cpp'), ['-O2', '-std=c++14', '-fPIC', '-w']);
  const options = { target, flags: [...flags.split(' '), '-relocation-model=pic'], linkFlags: ['-l:libstdc++.so.6'] };
  expect(runProgram(context, [program], options).trimEnd().split('\n')).toEqual([
    ...['cleanup 0', 'int 7, kept 1.5 0'],
    ...['cleanup 1', 'unexpected', 'int 9, kept 2.5 1.5'],
    ...['cleanup 2', 'returned 13.5'],
  ]);
});
