/** Lanes that take different ways through random graphs each compute what they would alone. The emulator's checks are on. */
import { expect, test } from 'vitest';
import { compileModule } from '../../src/codegen/compile.ts';
import { verifyMachineCode } from '../../src/codegen/verify.ts';
import { readModule } from '../../src/ir/read.ts';
import { findTarget } from '../../src/targets/index.ts';
import { emulate } from '../../src/tools/emulator/emulate.ts';
import { randomKernel } from './random-lanes.ts';

const SEEDS = Number(process.env.TINSEL_SEEDS ?? 12);
const ITEMS = 100;
const target = findTarget('amdgcn-amd-amdhsa');

function check(seed, shape, optLevel) {
  const { ir, lane } = randomKernel(seed, shape);
  const module = readModule({ name: `seed ${seed}`, bytes: Buffer.from(ir) }, () => target.dataLayout);
  const options = { optLevel, relocationModel: 'pic', framePointer: 'none', functionSections: false, dataSections: false };
  const bytes = compileModule(module, { target, options, cpu: 'gfx942', features: '', verify: verifyMachineCode }, 'obj');
  const results = new Int32Array(ITEMS);
  emulate({ name: `seed ${seed}`, bytes }, { grid: [ITEMS], block: [ITEMS], args: [results, { value: Int32Array.of(seed) }] });
  expect([...results], `seed ${seed}`).toEqual(Array.from(results, (_, id) => lane(id, seed)));
}

test.for([
  ['small graphs', { blocks: 7, uniform: 3, divergent: 2 }, 2, 3 * SEEDS],
  ['large graphs', { blocks: 24, uniform: 4, divergent: 4 }, 2, SEEDS],
  ['graphs at -O0', { blocks: 10, uniform: 2, divergent: 2 }, 0, SEEDS / 2],
  ['more values than registers', { blocks: 8, uniform: 130, divergent: 150 }, 2, SEEDS / 6],
])('%s', { timeout: 600_000 }, ([, shape, optLevel, count]) => {
  for (let seed = 1; seed <= count; seed++) check(seed, { ...shape, isCalled: seed % 2 === 0 }, optLevel);
});
