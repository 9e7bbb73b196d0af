import { describe, expect, test } from 'vitest';
import { mustRun, runProgram, scratchFile, type TargetName, TINSEL } from '../support/tools.ts';
import { PRELUDE, randomFunction } from './random-flow.ts';

const COUNT = Number(process.env.TINSEL_SEEDS ?? 25);
const TARGETS: TargetName[] = ['x86_64', 'i386', 'aarch64', 'arm'];

function program(firstSeed: number) {
  const functions = Array.from({ length: COUNT }, (_, index) => randomFunction(`f${index}`, firstSeed + index));
  const driver = `#include <stdio.h>
${functions.map((_, index) => `unsigned long long f${index}(long long);`).join('\n')}
int main(void) {\n${functions.map((_, index) => `printf("%llu\\n", f${index}(0));`).join('\n')}\n}`;
  return { ir: [PRELUDE, ...functions.map(({ ir }) => ir)].join('\n'), driver, results: functions.map(({ result }) => String(result)) };
}

describe.each(['-O0', '-O2'])('random control flow under register pressure at %s', (level) => {
  test('passes the verifier and the allocation checker', () => {
    const assembly = mustRun([...TINSEL, 'llc', level, '-verify-machineinstrs'], { input: program(0).ir });
    expect(assembly.match(/^f\d+:/gm)).toHaveLength(COUNT);
  });

  test.for(TARGETS)('computes the right results on %s', (target, context) => {
    const { ir, driver, results } = program((TARGETS.indexOf(target) + 1) * COUNT);
    const output = runProgram(context, [scratchFile('flow.ll', ir), scratchFile('driver.c', driver)], { target, flags: [level] });
    expect(output.trim().split('\n')).toEqual(results);
  });
});
