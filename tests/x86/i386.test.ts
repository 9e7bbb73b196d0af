import { expect, test } from 'vitest';
import { compileModule } from '../../src/codegen/compile.ts';
import { readModule } from '../../src/ir/read.ts';
import { findTarget } from '../../src/targets/index.ts';

const OPTIONS = { optLevel: 2, relocationModel: 'pic', framePointer: 'none', functionSections: false, dataSections: false };

function compile(text, triple = 'i686-linux-gnu') {
  const target = findTarget(triple);
  const module = readModule({ name: 'test.ll', bytes: new TextEncoder().encode(text) }, () => target.dataLayout);
  return compileModule(module, { target, options: OPTIONS, cpu: '', features: '' }, 'obj');
}

test.for([
  ['define void @f() { call void asm "", "{si}"(i8 1) ret void }', "constraint '{si}' cannot be met"],
  ['define void @f() { call void asm "", "{xmm8}"(float 1.0) ret void }', "constraint '{xmm8}' cannot be met"],
  [
    'declare i64 @llvm.x86.sse.cvtss2si64(<4 x float>) define i64 @f(<4 x float> %a) { %r = call i64 @llvm.x86.sse.cvtss2si64(<4 x float> %a) ret i64 %r }',
    'needs 64-bit mode',
  ],
  ['define i8 @f(ptr addrspace(272) %p) { %r = load i8, ptr addrspace(272) %p ret i8 %r }', 'cannot access address space 272'],
  ['define x86_stdcallcc void @f(i32 %a, ...) { ret void }', 'the callee pops'],
  ['define void @f(ptr byval(<2 x i32>) %a) { ret void }', "needs an 'align'"],
  ['define void @f() "target-cpu"="i686" { ret void }', 'ask for pentium4 or later'],
  ['!llvm.module.flags = !{!0} !0 = !{i32 1, !"NumRegisterParameters", i32 3}', '-mregparm'],
])('i386 refuses %s', ([text, message]) => {
  expect(() => compile(text)).toThrow(message);
});

test('systems whose stack is aligned otherwise are refused', () => {
  expect(() => compile('', 'i386-unknown-freebsd')).toThrow('unsupported target triple');
});
