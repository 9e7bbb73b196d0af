import { expect, test } from 'vitest';
import { fileCheck } from './filecheck.ts';

const INPUT = 'f:\n\tmov  %1, %2\n\tadd %2, %2\n\nret\ng:\n\tsub %3\n';

test.each([
  'CHECK: mov %1, %2\nCHECK-NEXT: add\nCHECK-SAME: %2\nCHECK-EMPTY:\nCHECK-NEXT: ret',
  'CHECK: mov {{%[0-9]{1}}}, [[R:%[0-9]]]\nCHECK: add [[R]]',
  'CHECK: add [[R:%.]], [[R]]',
  'CHECK-DAG: add\nCHECK-DAG: mov\nCHECK: ret',
  'CHECK-LABEL: f:\nCHECK-NOT: sub\nCHECK-LABEL: g:\nCHECK-NOT: mov',
  'CHECK-COUNT-3: %2',
  '\nCHECK: sub %[[@LINE+1]]',
])('accepts %j', (checks) => {
  expect(() => fileCheck(checks, INPUT)).not.toThrow();
});

test.each([
  ['CHECK: add\nCHECK: mov', 'line 2'],
  ['CHECK: f:\nCHECK-NEXT: add', 'not on the next line'],
  ['CHECK: mov\nCHECK-SAME: add', 'not on the same line'],
  ['CHECK: mov\nCHECK-EMPTY:', 'no empty line'],
  ['CHECK: f:\nCHECK-NOT: add\nCHECK: ret', 'matches'],
  ['CHECK: ret\nCHECK-NOT: sub', 'matches'],
  ['CHECK: mov [[R:%.]]\nCHECK: add [[R]]', 'does not match'],
  ['CHECK: [[R]]', 'undefined'],
  ['CHECK-DAG: add\nCHECK-DAG: add', 'does not match'],
  ['CHECK-DAG: add\nCHECK-NOT: x\nCHECK-DAG: mov', 'does not match'],
  ['CHECK-LABEL: f:\nCHECK: sub\nCHECK-LABEL: g:', 'does not match'],
  ['CHECK-COUNT-4: %2', 'does not match'],
  ['CHECK-NXET: mov', 'unknown directive'],
  ['OTHER-CHECK: mov', 'no directive'],
])('rejects %j', (checks, message) => {
  expect(() => fileCheck(checks, INPUT)).toThrow(message);
});

test('options choose prefixes, forbid patterns and demand whole lines', () => {
  fileCheck('A: mov\nB: nothing\nC-NEXT: add', INPUT, { prefixes: ['A', 'C'] });
  expect(() => fileCheck('CHECK: mov', INPUT, { implicitNots: ['sub'] })).toThrow('matches');
  expect(() => fileCheck('CHECK: mov %1', INPUT, { matchFullLines: true })).toThrow('does not match');
});
