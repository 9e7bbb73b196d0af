import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InstructionInfo } from '../../src/mc/instructions.ts';
import { INSTRUCTION_TABLES } from '../../src/targets/x86/generated/instructions.ts';
import { inBytes, Lane } from '../../src/targets/x86/vector/masks.ts';
import { ShufflePlanner } from '../../src/targets/x86/vector/shuffle-plan.ts';
import { Source } from '../../src/targets/x86/vector/steps.ts';

const instructions = new InstructionInfo(INSTRUCTION_TABLES);
const SIZES = { B: 1, W: 2, D: 4, Q: 8, DQ: 16 };
const bytes = (byte) => Array.from({ length: 16 }, (_, at) => byte(at));
/** Distinct, with top bits both set and clear. */
const inputByte = (index) => 1 + index * 7;

/** What the manual says that each instruction does. */
function execute(name, [a, b], imm) {
  const picked = (lane) => (imm >> (2 * (lane & 3))) & 3;
  const [, half, unpacked] = /^PUNPCK([LH])(.)/.exec(name) ?? [];
  if (half) {
    const size = SIZES[unpacked];
    return bytes((at) => (Math.floor(at / size) % 2 ? b : a)[(half === 'H' ? 8 : 0) + Math.floor(at / size / 2) * size + (at % size)]);
  }
  const [, direction, shifted] = /^PS([LR])L(\w+)ri/.exec(name) ?? [];
  if (direction) {
    const down = (shifted === 'DQ' ? imm : imm / 8) * (direction === 'R' ? 1 : -1);
    return bytes((at) => (Math.floor((at + down) / SIZES[shifted]) === Math.floor(at / SIZES[shifted]) ? a[at + down] : 0));
  }
  const [, from, to] = /^PMOVZX(.)(.)/.exec(name) ?? [];
  if (from) return bytes((at) => (at % SIZES[to] < SIZES[from] ? a[Math.floor(at / SIZES[to]) * SIZES[from] + (at % SIZES[to])] : 0));
  const saturated = (source, at) => (source[at + 1] === 0 ? source[at] : source[at + 1] < 128 ? 255 : 0);
  return bytes(
    {
      V_SET0: () => 0,
      PANDrr: (at) => a[at] & b[at],
      PORrr: (at) => a[at] | b[at],
      PSHUFBrr: (at) => (b[at] & 0x80 ? 0 : a[b[at]]),
      PSHUFDri: (at) => a[picked(at >> 2) * 4 + (at & 3)],
      SHUFPSrri: (at) => (at < 8 ? a : b)[picked(at >> 2) * 4 + (at & 3)],
      PSHUFLWri: (at) => a[at < 8 ? picked(at >> 1) * 2 + (at & 1) : at],
      PSHUFHWri: (at) => a[at < 8 ? at : 8 + picked(at >> 1) * 2 + (at & 1)],
      MOVSSrr: (at) => (at < 4 ? b : a)[at],
      MOVSDrr: (at) => (at < 8 ? b : a)[at],
      MOVZPQILo2PQIrr: (at) => (at < 8 ? a[at] : 0),
      PBLENDWrri: (at) => ((imm >> (at >> 1)) & 1 ? b : a)[at],
      PALIGNRrri: (at) => [...b, ...a][at + imm],
      PACKUSWBrr: (at) => saturated(at < 8 ? a : b, 2 * (at & 7)),
      PEXTRWrri: (at) => (at < 2 ? a[2 * imm + at] : 0),
      PINSRWrri: (at) => (at >> 1 === imm ? b[at & 1] : a[at]),
    }[name],
  );
}

function evaluate({ opcode, sources, immediate, bytes: data }) {
  if (opcode === Source.Constant) return data;
  if (opcode === Source.First || opcode === Source.Second) return bytes((at) => inputByte(at + 16 * opcode));
  return execute(instructions.name(opcode), sources.map(evaluate), immediate);
}

function length(plan, seen = new Set()) {
  if (plan.opcode > Source.Constant) seen.add(plan);
  for (const source of plan.sources) length(source, seen);
  return seen.size;
}

/** Lanes follow a stride, as real masks do, with some of them disturbed. */
const masks = fc
  .tuple(fc.constantFrom(2, 4, 8, 16), fc.constantFrom(0.5, 1, 2), fc.nat(31), fc.constantFrom(0, 0.5, 1, 2, 3, 4, -1), fc.nat(3))
  .chain(([count, reach, start, stride, style]) => {
    const limit = Math.ceil(count * reach);
    const others = [fc.constant(Lane.Undefined), fc.nat(limit - 1), fc.constant(Lane.Zero)].slice(0, style);
    const lane = (at) => fc.oneof(fc.constant((start + Math.floor(at * stride) + 16 * limit) % limit), ...others);
    return fc.oneof(
      fc.tuple(...Array.from({ length: count }, (_, at) => lane(at))),
      fc.array(fc.nat(limit - 1), { minLength: count, maxLength: count }),
    );
  });

test.for([
  ['SSE2', false, false],
  ['SSSE3', true, false],
  ['SSE4.1', true, true],
])('with %s, the plan of any mask gives the bytes that it names', ([, ssse3, sse41]) => {
  const planner = new ShufflePlanner(ssse3, sse41);
  const holds = (lanes) => {
    const mask = inBytes(lanes);
    const result = evaluate(planner.plan(mask));
    return mask.every((byte, at) => byte === Lane.Undefined || result[at] === (byte === Lane.Zero ? 0 : inputByte(byte)));
  };
  fc.assert(fc.property(masks, holds), { seed: 1, numRuns: 1500 });
});

test.for([
  ['a splat of words', [3, 3, 3, 3, 3, 3, 3, 3], 2],
  ['a splat of bytes', Array(16).fill(0), 3],
  ['reversed words', [7, 6, 5, 4, 3, 2, 1, 0], 3],
  ['even words', [0, 2, 4, 6, -1, -1, -1, -1], 3],
  ['even words of two inputs', [0, 2, 4, 6, 8, 10, 12, 14], 7],
  ['odd bytes of two inputs', bytes((at) => 2 * at + 1), 3],
  ['bytes extended to doublewords', bytes((at) => (at % 4 ? Lane.Zero : at / 4)), 3],
  ['bytes swapped in pairs', bytes((at) => at ^ 1), 3],
  ['doublewords from both inputs', [0, 5, 2, 3], 2],
])('SSE2 does %s in few instructions', ([, lanes, most]) => {
  expect(length(new ShufflePlanner(false, false).plan(inBytes(lanes)))).toBeLessThanOrEqual(most);
});
