import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mustRun, ROOT, requireTool, runProgram, scratchFile, TINSEL } from '../support/tools.ts';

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

test.for(['obj', 'asm'])('debug information describes the frames as llvm-mc does, and changes no unwinding: %s', (type, context) => {
  const [mc, dwarfdump] = ['llvm-mc', 'llvm-dwarfdump'].map((name) => requireTool(context, name));
  const program = compile(context, join(ROOT, 'tests/arm/exceptions.cpp'), ['-O2', '-g', '-std=c++14', '-fPIC', '-w']);
  const flags = [`-filetype=${type}`, '-relocation-model=pic'];
  expect(runProgram(context, [program], { target, flags, linkFlags: ['-l:libstdc++.so.6'] })).toContain('returned 13.5');
  mustRun([...TINSEL, 'llc', '-relocation-model=pic', '-filetype=obj', program, '-o', `${program}.o`]);
  const input = mustRun([...TINSEL, 'llc', '-relocation-model=pic', program, '-o', '-']);
  mustRun([mc, '-triple=armv7a-linux-gnueabihf', '-filetype=obj', '-o', `${program}.mc.o`], { input });
  const [ours, theirs] = ['o', 'mc.o'].map((ending) =>
    mustRun([dwarfdump, '--debug-frame', `${program}.${ending}`]).match(/pc=.*|0x\w+: CFA=.*/g),
  );
  expect(ours).toContain('0x0: CFA=SP');
  expect(ours.join()).toContain('LR=[CFA-4]');
  expect(ours).toEqual(theirs);
});
