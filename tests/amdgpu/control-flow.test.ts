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

function check({ ir, lane }, seed, optLevel) {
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
  for (let seed = 1; seed <= count; seed++) check(randomKernel(seed, { ...shape, isCalled: seed % 2 === 0 }), seed, optLevel);
});

test('a branch reaches across more than 128 KiB, in both directions', { timeout: 60_000 }, () => {
  const steps = 18_000;
  const body = Array.from({ length: steps }, (_, i) => `%x${i + 1} = mul i32 %x${i}, %odd`);
  const ir = `define amdgpu_kernel void @test(ptr addrspace(1) %out, i32 %odd) {
    start:
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %skips = icmp eq i32 %id, 1
      br i1 %skips, label %end, label %loop
    loop:
      %x0 = phi i32 [%id, %start], [%x${steps}, %loop]
      %round = phi i32 [0, %start], [1, %loop]
      ${body.join('\n')}
      %again = icmp eq i32 %round, 0
      br i1 %again, label %loop, label %end
    end:
      %result = phi i32 [-1, %start], [%x${steps}, %loop]
      %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
      store i32 %result, ptr addrspace(1) %place
      ret void
    }
    declare i32 @llvm.amdgcn.workitem.id.x()`;
  const lane = (id) => (id === 1 ? -1 : Number(BigInt.asIntN(32, BigInt(id) * 3n ** BigInt(2 * steps))));
  check({ ir, lane }, 3, 2);
});
