import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inLoop } from '../../src/tools/exegesis/code.ts';
import { LIMITS, LOST, Status } from '../../src/tools/exegesis/protocol.ts';
import { GENERAL_REGISTERS } from '../../src/tools/exegesis/registers.ts';
import { Stopwatch } from '../../src/tools/exegesis/timing.ts';

const loopOf = (bytes, instructionCount) => inLoop({ bytes: new Uint8Array(bytes), instructionCount }, GENERAL_REGISTERS[0], 10_000);

/** Answers for the harness, on a machine whose every fifth run is disturbed. `costsIn` gives a trial's block and probe in cycles. */
function simulate(ticksPerCycle, overhead, costsIn) {
  const code = loopOf(4, 1);
  const copies = code.extraIterations / (code.loop.long - code.loop.short);
  const work = new Stopwatch(10).measure({ code, registers: new Map(), memory: [], pageLimit: 0, isAliased: false });
  let step = work.next();
  for (let trial = 0; !step.done; trial++) {
    const [block, probe = 1000] = costsIn(trial);
    const chains = [LIMITS.CHAIN_SHORT, LIMITS.CHAIN_LONG].map((loops) => loops * LIMITS.CHAIN_ADDS);
    const round = [...chains, probe, ...[code.loop.short, code.loop.long].map((loops) => loops * copies * block), probe];
    const ticks = (_, index) => (round[index % round.length] + overhead) * ticksPerCycle + (index % 5 === 0 ? 1000 * index : 0);
    step = work.next({ ...LOST, status: Status.Done, samples: Array.from({ length: round.length * step.value.rounds }, ticks) });
  }
  return step.value;
}

test("neither the clock's rate, nor its overhead, nor disturbed runs change a measurement", () => {
  const between = (min, max) => fc.double({ min, max, noNaN: true });
  const property = fc.property(between(0.3, 2), between(0, 500), between(0.2, 50), (rate, overhead, cycles) => {
    expect(simulate(rate, overhead, () => [cycles])).toEqual({ cycles: expect.closeTo(cycles), spread: 0, doubts: [] });
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test('trials on a shared core do not count, and what cannot be confirmed is flagged', () => {
  expect(simulate(1, 0, (trial) => (trial % 4 === 0 ? [1] : [1.6, 1500]))).toMatchObject({ cycles: expect.closeTo(1), doubts: [] });
  expect(simulate(1, 0, (trial) => (trial < 2 ? [1] : [1.6, 1500])).doubts).toContain('busy-core');
  expect(simulate(1, 0, (trial) => [3 + trial / 5]).doubts).toEqual(['unstable']);
});

test('a loop has two lengths, and repeats a block no more often than llvm-exegesis', () => {
  const property = fc.property(fc.integer({ min: 1, max: 5000 }), fc.integer({ min: 1, max: 15 }), (count, size) => {
    const { loop, extraIterations } = loopOf(count * size, count);
    expect(loop.short).toBeGreaterThan(0);
    expect(loop.long).toBeGreaterThan(loop.short);
    expect((extraIterations / (loop.long - loop.short)) * loop.long).toBeLessThanOrEqual(Math.ceil(10_000 / count));
  });
  fc.assert(property, { seed: 1 });
});
