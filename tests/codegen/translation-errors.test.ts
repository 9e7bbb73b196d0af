import { expect, test } from 'vitest';
import { run, TINSEL } from '../support/tools.ts';

test.each([
  ['call ghccc void %p()', "does not support the calling convention 'ghccc'"],
  ['call void %p(ptr swiftself %p)', "the attribute 'swiftself' is not supported"],
  ['call void %p(ptr byval([100000000 x i8]) %p)', 'at most 64 MiB of stack'],
  ['call void asm "inc $1", "r"(i32 0)', 'has no operand 1'],
  ['call { i32, i32 } asm "", "=&{ax},={eax}"()', "constraint '={eax}' cannot be met"],
  ['call void asm "", "{ax},{ax}"(i32 1, i32 2)', "constraint '{ax}' cannot be met"],
  ['call void asm "", "r"(i256 0)', "the inline assembly constraint 'r' cannot be met"],
  ['call void asm "", "i"(ptr %p)', "the inline assembly constraint 'i' cannot be met"],
  ['call void asm "", "{rbp}"(ptr %p) %a = alloca i8, align 64 store volatile i8 0, ptr %a', "cannot use 'rbp'"],
  ['call void @f(ptr %p) "dontcall-error"="too long"', "'error' attribute: too long"],
  ['call void @llvm.va_start.p0(ptr %p)', 'only be used in a variadic function'],
  ['va_arg ptr %p, { i32, i32 }', "'va_arg' cannot read"],
  ['call i32 @llvm.read_register.i32(metadata !"nothing")', "but not 'nothing'"],
])('%s is refused where it stands', (instruction, message) => {
  const input = `define void @f(ptr %p) {\n  ${instruction}\n  ret void\n}\ndeclare i32 @llvm.read_register.i32(metadata)`;
  const { status, stderr } = run([...TINSEL, 'llc', '-filetype=null', '-'], { input });
  expect(status).toBe(1);
  expect(stderr).toMatch(/:2:\d+: error: /);
  expect(stderr).toContain(message);
});
