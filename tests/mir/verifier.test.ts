import { expect, test } from 'vitest';
import { runPasses } from './support.ts';

/** `|` ends a line. */
const check = (stage: string, code: string) => runPasses(`function @f {\nstage: ${stage}\nbb.0:\n${code.replaceAll('|', '\n')}\n}\n`);
const X = '%0:s32 = COPY $edi';
const END = 'G_UNREACHABLE';
const FORK = `successors: bb.1, bb.2|${X}|%1:s1 = G_TRUNC %0|G_BRCOND %1, bb.1|G_BR bb.2`;

test.each([
  ['generic', `${FORK}|bb.1:|successors: bb.2|%2:s32 = G_ABS %0|G_BR bb.2|bb.2:|%3:s32 = PHI %0, bb.0, %2, bb.1|${END}`],
  ['selected', `%0:gr64 = COPY $rdi|%1:gr32 = ADD32rr %0, %0|${END}`],
  ['allocated', `$eax = ADD32rr $eax, $ecx|${END}`],
  ['laid-out', `successors: bb.1|bb.1:|${END}`],
])('accepts at stage %s: %s', (stage, code) => {
  expect(check(stage, code)).toContain('bb.0:');
});

test.each([
  ['runs past the end', 'generic', X],
  ['cannot reach', 'generic', `${END}|${END}`],
  ['follows a terminator', 'generic', `successors: bb.1|${X}|G_BRCOND %0, bb.1|%1:s32 = G_ABS %0|G_BR bb.1|bb.1:|${END}`],
  ['but no edge does', 'generic', `G_BR bb.1|bb.1:|${END}`],
  ['no branch takes the edge', 'generic', `successors: bb.1|${END}|bb.1:|${END}`],
  ['leads to the entry', 'generic', 'successors: bb.0|G_BR bb.0'],
  ['unreachable', 'generic', `${END}|bb.1:|${END}`],
  ['comes before bb.2', 'generic', `successors: bb.2|G_BR bb.2|bb.1:|${END}|bb.2:|successors: bb.1|G_BR bb.1`],
  ['a phi follows', 'generic', `successors: bb.1|${X}|G_BR bb.1|bb.1:|%1:s32 = G_ABS %0|%2:s32 = PHI %0, bb.0|${END}`],
  ['another definition', 'generic', `${X}|${X}|${END}`],
  ['no definition', 'generic', `$eax = COPY %0|${END}`],
  ['before it is defined', 'generic', `%1:s32 = G_ABS %0|${X}|${END}`],
  ['does not dominate', 'generic', `${FORK}|bb.1:|%2:s32 = G_ABS %0|${END}|bb.2:|%3:s32 = G_ABS %2|${END}`],
  ['must be v=vv', 'generic', `${X}|%1:s32 = G_ADD %0, 1|${END}`],
  ['do not suit', 'generic', `${X}|%1:s64 = G_ADD %0, %0|${END}`],
  ['do not suit', 'generic', `${X}|%1:s64 = G_TRUNC %0|${END}`],
  ['do not suit', 'generic', `%0:s8 = G_CONSTANT 255|%1:s8 = G_ABS %0|${END}`],
  ['is no intpred', 'generic', `${X}|%1:s1 = G_ICMP 3, %0, %0|${END}`],
  ['not described', 'generic', `%0:s64 = COPY $rdi|%1:s8 = G_LOAD %0|${END}`],
  ['has no value in this block', 'generic', `successors: bb.1|G_BR bb.1|bb.1:|${X}|${END}`],
  ['not legal', 'legal', `${X}|%1:s5 = G_TRUNC %0|${END}`],
  ['must be gone', 'selected', `%0:gr32 = COPY $edi|%1:gr32 = G_ABS %0|${END}`],
  ['no register class', 'selected', `${X}|${END}`],
  ['must have 3 operands', 'selected', `%0:gr32 = COPY $edi|%1:gr32 = ADD32rr %0|${END}`],
  ['must be in class gr32', 'selected', `%0:vr128 = COPY $xmm0|%1:gr32 = ADD32rr %0, %0|${END}`],
  ['must be in class gr64', 'allocated', `$rax = MOV64rr $rip|${END}`],
  ['must be in class gr64', 'allocated', `$rip = MOV64rr $rax|${END}`],
  ['must be in class gr64_nosp', 'allocated', `$rax = LEA64r $rax, 1, $rip, 0, $noreg|${END}`],
  ['$eflags is read', 'selected', `successors: bb.1|G_BR bb.1|bb.1:|%0:gr8 = SETCCr 4|${END}`],
  ['left after allocation', 'allocated', `%0:gr32 = COPY $edi|${END}`],
  ['must be in class gr32', 'allocated', `$eax = ADD32rr $eax, $rcx|${END}`],
  ['are tied', 'allocated', `$eax = ADD32rr $edx, $ecx|${END}`],
  ['must be gone', 'framed', `$eax = COPY $ecx|${END}`],
])('finds "%s" at stage %s', (problem, stage, code) => {
  expect(() => check(stage, code)).toThrow(problem);
});
