import { expect, test } from 'vitest';
import { run, TINSEL } from '../support/tools.ts';

const compile = (input) => run([...TINSEL, 'llc', '-filetype=null', '-'], { input });
const withFlag = (name, value) => `!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"${name}", ${value}}`;
const withAttribute = (attribute) => `define void @f() ${attribute} {\n  ret void\n}`;

test.each([
  [withFlag('Code Model', 'i32 4'), "'Code Model' (from -mcmodel)"],
  [withFlag('cf-protection-branch', 'i32 1'), '-fcf-protection'],
  [withFlag('stack-protector-guard', '!"global"'), '-mstack-protector-guard'],
  [withAttribute('safestack'), "'safestack' (from -fsanitize=safe-stack)"],
  [withAttribute('"zero-call-used-regs"="all"'), '-fzero-call-used-regs'],
  [withAttribute('"no_caller_saved_registers"'), 'no_caller_saved_registers'],
  ['declare void @f() "no_callee_saved_registers"', 'no_callee_saved_registers'],
  ['@v = global i32 0, code_model "large"', "the code model 'large'"],
])('a request that no pass meets is refused: %s', (input, message) => {
  const { status, stderr } = compile(input);
  expect(status).toBe(1);
  expect(stderr).toMatch(/:\d+:\d+: error: /);
  expect(stderr).toContain(message);
});

test('values that ask for nothing are accepted', () => {
  const input = [withAttribute('"zero-call-used-regs"="skip"'), 'declare void @g() "split-stack"', withFlag('Code Model', 'i32 1')];
  expect(compile(input.join('\n')).status).toBe(0);
});
