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
  ['load atomic i128, ptr addrspace(256) null seq_cst, align 16', 'cannot reach address space 256'],
  ['call void @llvm.memmove.p0.p257.i64(ptr %p, ptr addrspace(257) null, i64 8, i1 false)', 'cannot move between address spaces'],
  ['call void @llvm.memset.p270.i64(ptr addrspace(270) null, i8 0, i64 999, i1 false)', 'cannot access address space 270'],
  ['call void %p(ptr addrspace(256) byval(i64) null)', "'byval' cannot reach address space 256"],
  ['va_arg ptr addrspace(257) null, i32', "'va_arg' cannot reach address space 257"],
  ['call void @llvm.va_copy.p256(ptr addrspace(256) null, ptr addrspace(256) null)', 'cannot reach address space 256'],
  ['call void asm "incl $0", "*m"(ptr addrspace(256) elementtype(i32) null)', 'cannot reach address space 256'],
  ['call <4 x i32> @llvm.x86.sse2.pmadd.wd(ptr %p, ptr %p)', 'is declared with the wrong types'],
  ['call <8 x half> @llvm.x86.sse.rcp.ps(<4 x float> poison)', 'is declared with the wrong types'],
  ['call i32 @llvm.x86.sse2.pmovmskb.128(<3 x i8> poison)', 'is declared with the wrong types'],
  ['va_arg ptr %p, { i32, i32 }', "'va_arg' cannot read"],
  ['call i32 @llvm.read_register.i32(metadata !"nothing")', "but not 'nothing'"],
])('%s is refused where it stands', (instruction, message) => {
  const input = `define void @f(ptr %p) {\n  ${instruction}\n  ret void\n}\ndeclare i32 @llvm.read_register.i32(metadata)`;
  const { status, stderr } = run([...TINSEL, 'llc', '-filetype=null', '-'], { input });
  expect(status).toBe(1);
  expect(stderr).toMatch(/:2:\d+: error: /);
  expect(stderr).toContain(message);
});

test.each([
  ['x86_64-linux-gnu', 'rbp', 'r14'],
  ['i686-linux-gnu', 'ebp', 'esi'],
  ['aarch64-linux-gnu', 'x29', 'x19'],
  ['armv7-linux-gnueabihf', 'r11', 'r6'],
])('on %s, inline assembly may destroy %s and %s only if the frame does without them', (triple, framePointer, basePointer) => {
  const compile = (locals, register) => {
    const input = `define void @f(i32 %n) {
      call void asm sideeffect "nop", "~{${register}}"()
      ${locals.map((local, i) => `%l${i} = alloca ${local} store volatile i8 0, ptr %l${i}`).join(' ')}
      ret void
    }`;
    return run([...TINSEL, 'llc', `-mtriple=${triple}`, '-filetype=null', '-'], { input }).stderr;
  };
  expect(compile(['i8'], framePointer)).toBe('');
  expect(compile(['i8, i32 %n'], basePointer)).toBe('');
  expect(compile(['i8, i32 %n'], framePointer)).toMatch(new RegExp(`:2:\\d+: error: inline assembly cannot use '${framePointer}'`));
  expect(compile(['i8, i32 %n', 'i8, align 64'], basePointer)).toContain(`cannot use '${basePointer}'`);
});

test.each([
  ['aarch64-linux-gnu', 'x29', 'rbp'],
  ['armv7-linux-gnueabihf', 'r13', 'esp'],
])('on %s, llvm.read_register reads %s but not %s', (triple, own, foreign) => {
  const compile = (name) => {
    const input = `define i32 @f() { %v = call i32 @llvm.read_register.i32(metadata !"${name}") ret i32 %v }
      declare i32 @llvm.read_register.i32(metadata)`;
    return run([...TINSEL, 'llc', `-mtriple=${triple}`, '-filetype=null', '-'], { input }).stderr;
  };
  expect(compile(own)).toBe('');
  expect(compile(foreign)).toContain(`but not '${foreign}'`);
});

test('AArch64 refuses an access through a 32-bit pointer', () => {
  const input = 'define i32 @f(ptr addrspace(271) %p) { %v = load i32, ptr addrspace(271) %p ret i32 %v }';
  const { stderr } = run([...TINSEL, 'llc', '-mtriple=aarch64-linux-gnu', '-filetype=null', '-'], { input });
  expect(stderr).toContain('cannot access address space 271');
});
