import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runProgram, scratchFile } from '../support/tools.ts';

/** Cases come in runs with gaps, so that tables, bit tests, ranges and trees all appear, at the ends of the type too. */
const run = fc.record({
  start: fc.oneof(fc.bigInt(-70n, 70n), fc.bigInt(-(2n ** 80n), 2n ** 80n), fc.constantFrom(120n, 2n ** 31n - 9n, 2n ** 63n - 9n)),
  steps: fc.array(fc.tuple(fc.constantFrom(1n, 1n, 1n, 2n, 7n, 40n), fc.nat(8), fc.nat(1000)), { minLength: 1, maxLength: 20 }),
});
const switchShape = fc.record({
  bits: fc.constantFrom(1, 3, 8, 16, 32, 33, 64, 128),
  runs: fc.array(run, { minLength: 1, maxLength: 5 }),
  targets: fc.integer({ min: 2, max: 9 }),
  exhaustive: fc.boolean(),
  weighted: fc.boolean(),
});

function program() {
  const functions = [];
  const calls = [];
  const expected = [];
  for (const [n, { bits, runs, targets, exhaustive, weighted }] of fc.sample(switchShape, { seed: 1, numRuns: 30 }).entries()) {
    const cases = new Map();
    for (const { start, steps } of runs) {
      let value = start;
      for (const [step, target, weight] of steps) {
        value = BigInt.asIntN(bits, value + step);
        cases.set(value, { target: target % targets, weight });
      }
    }
    const labels = Array.from({ length: targets }, (_, target) => target);
    const weights = [7, ...[...cases.values()].map(({ weight }) => weight)].map((weight) => `i32 ${weight}`);
    functions.push(`define i32 @f${n}(i${bits} %x) {
      switch i${bits} %x, label ${exhaustive ? '%never' : '%t0'} [
        ${[...cases].map(([value, { target }]) => `i${bits} ${value}, label %t${target}`).join(' ')}
      ] ${weighted ? `, !prof !${n}` : ''}
      never: unreachable
      ${labels.map((target) => `t${target}: br label %end`).join('\n')}
      end: %r = phi i32 ${labels.map((target) => `[${48 + target}, %t${target}]`).join()}
      ret i32 %r
    }
    !${n} = !{!"branch_weights", ${weights.join()}}`);
    const near = [...cases.keys()].flatMap((value) => [-1n, 0n, 1n, 2n ** 32n].map((step) => BigInt.asIntN(bits, value + step)));
    for (const value of exhaustive ? cases.keys() : new Set([0n, ...near])) {
      calls.push(`%r${calls.length} = call i32 @f${n}(i${bits} ${value}) call i32 @putchar(i32 %r${calls.length})`);
      expected.push(cases.get(value)?.target ?? 0);
    }
  }
  const main = `declare i32 @putchar(i32)\ndefine i32 @main() {\n${calls.join('\n')}\nret i32 0\n}`;
  return { text: [...functions, main].join('\n'), expected: expected.join('') };
}

test.for(['-O0', '-O2'])('random switches send each value to its case at %s', (level, context) => {
  const { text, expected } = program();
  expect(runProgram(context, [scratchFile('switches.ll', text)], { flags: [level] })).toBe(expected);
});
