import { expect, test } from 'vitest';
import { requireExtension, runProgram, scratchFile } from '../support/tools.ts';
import { edgeValue, MEMORY_BYTES, PRELUDE, RandomFunction, randomSource } from './random-functions.ts';

const FUNCTIONS = Number(process.env.TINSEL_FUNCTIONS ?? 80);
const SEED = Number(process.env.TINSEL_SEED ?? 1);
const CALLS = 5;

const RUNS = [
  ['x86_64', '-O0'],
  ['x86_64', '-O2'],
  ['x86_64', '-O2', '-relocation-model=static', '-filetype=asm'],
  ['aarch64', '-O0'],
  ['aarch64', '-O2'],
  ['aarch64', '-O2', '-relocation-model=static', '-filetype=asm'],
  ['x86_64', '-O2', '-mcpu=x86-64-v3'],
];

test.for(RUNS.map(([target, ...flags], index) => ({ target, flags, seed: SEED + index })))(
  'random scalar code computes its values on $target with $flags',
  ({ target, flags, seed }, context) => {
    if (flags.includes('-mcpu=x86-64-v3')) requireExtension(context, 'avx2');
    const random = randomSource(seed);
    const functions = Array.from({ length: FUNCTIONS }, (_, index) => new RandomFunction(`f${index}`, random));
    const memory = Buffer.alloc(MEMORY_BYTES);
    const expected: string[] = [];
    const calls = functions.flatMap((fn, index) =>
      Array.from({ length: CALLS }, (_, call) => {
        const [a, b] = [edgeValue(random), edgeValue(random)];
        expected.push(`${index} ${fn.run(memory, a, b)}`);
        return `  %r${index}.${call} = call i64 @${fn.name}(ptr @memory, i64 ${BigInt.asIntN(64, a)}, i64 ${BigInt.asIntN(64, b)})
  call i32 (ptr, ...) @printf(ptr @format, i32 ${index}, i64 %r${index}.${call})\n`;
      }),
    );
    const text = `${PRELUDE}@format = private constant [9 x i8] c"%d %llu\\0A\\00"
declare i32 @printf(ptr, ...)
${functions.map((fn) => fn.text).join('')}
define i32 @main() {
${calls.join('')}  ret i32 0
}
`;
    const linkFlags = flags.includes('-relocation-model=static') ? ['-no-pie'] : [];
    const lines = runProgram(context, [scratchFile('random.ll', text)], { target, flags, linkFlags }).split('\n');
    const wrong = expected.findIndex((line, index) => line !== lines[index]);
    expect(lines[wrong], functions[Math.floor(wrong / CALLS)]?.text).toBe(expected[wrong]);
  },
);
