import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mustRun, ROOT, requireTool, runProgram, scratchFile } from '../support/tools.ts';

const target = 'aarch64';

test.for([
  ['-O0', 'armv8-a+crc', '-fPIC'],
  ['-O2', 'armv8-a+crc', '-ftls-model=initial-exec', '-fPIC'],
  ['-O2', 'armv8.1-a', '-fstack-protector-all', '-fstack-clash-protection'],
])('atomics, thread-local storage, frames and intrinsics print what they do under GCC: %s %s %s', ([level, arch, ...rest], context) => {
  const source = join(ROOT, 'tests/support/runtime.c');
  const options = ['--target=aarch64-linux-gnu', level, `-march=${arch}`, ...rest];
  const ir = mustRun([requireTool(context, 'clang'), ...options, '-S', '-emit-llvm', source, '-o', '-']);
  const expected = runProgram(context, [source], { target, linkFlags: [`-march=${arch}`] });
  const program = scratchFile('program.ll', ir);
  for (const type of ['obj', 'asm']) expect(runProgram(context, [program], { target, flags: [level, `-filetype=${type}`] })).toBe(expected);
});

test.for([
  ['a bit test', 9_000, '-O2', '%bit = and i32 %n, 1\n%odd = icmp ne i32 %bit, 0'],
  ['a comparison', 66_000, '-O0', '%odd = icmp sgt i32 %n, 2'],
])('%s branches over %i stores', { timeout: 60_000 }, ([, count, level, condition], context) => {
  // Each store of the wide constant is five instructions at -O0.
  const store = level === '-O0' ? 'store volatile i64 1234567890123456789, ptr %p\n' : 'store volatile i64 0, ptr %p\n';
  const ir = `define i32 @rounds(i32 %start, ptr %p) noinline {
entry:
  br label %head
head:
  %n = phi i32 [%start, %entry], [%next, %body]
  ${condition}
  br i1 %odd, label %body, label %done
body:
  ${store.repeat(count)}
  %next = lshr i32 %n, 1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %head, label %done
done:
  ret i32 %n
}
define i32 @main() {
  %p = alloca i64
  %left = call i32 @rounds(i32 23, ptr %p)
  %wrong = sub i32 %left, 2
  ret i32 %wrong
}`;
  expect(runProgram(context, [scratchFile('far.ll', ir)], { target, flags: [level] })).toBe('');
});
