import { describe, expect, test } from 'vitest';
import { mustRun, runProgram, scratchFile, TINSEL } from '../support/tools.ts';
import { PRELUDE, randomFunction } from './random-flow.ts';

const COUNT = Number(process.env.TINSEL_SEEDS ?? 60);
const functions = Array.from({ length: COUNT }, (_, seed) => randomFunction(`f${seed}`, seed));
const module = [PRELUDE, ...functions.map(({ ir }) => ir)].join('\n');
const driver = `#include <stdio.h>
${functions.map((_, seed) => `unsigned long long f${seed}(long long);`).join('\n')}
int main(void) {\n${functions.map((_, seed) => `printf("%llu\\n", f${seed}(0));`).join('\n')}\n}`;

describe.each(['-O0', '-O2'])('random control flow under register pressure at %s', (level) => {
  test('passes the verifier and the allocation checker', () => {
    const assembly = mustRun([...TINSEL, 'llc', level, '-verify-machineinstrs'], { input: module });
    expect(assembly.match(/^f\d+:/gm)).toHaveLength(COUNT);
  });

  test('computes the right results', (context) => {
    const output = runProgram(context, [scratchFile('flow.ll', module), scratchFile('driver.c', driver)], { flags: [level] });
    expect(output.trim().split('\n')).toEqual(functions.map(({ result }) => String(result)));
  });
});
