import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compileOpenCl } from '../../bench/clblast.mjs';
import { uniformity } from '../../src/api/index.ts';
import { emulate } from '../../src/tools/emulator/emulate.ts';
import { mustRun, ROOT, requireTool, scratchFile } from '../support/tools.ts';
import { COMPILERS, codeObject } from './support.ts';
import { withUniformProbes } from './uniform-probes.ts';

const [ITEMS, ROUNDS] = [100, 6];

function collatz(n, depth) {
  return n === 1 || depth === 0 ? depth : collatz(n & 1 ? 3 * n + 1 : n / 2, depth - 1) * 3 + n + (n % 5);
}

function lane(id) {
  let [sum, last] = [0, 0];
  for (let round = 0; round < ROUNDS; round++) {
    let step = ROUNDS;
    for (; step < 40 && (step * step + id) % 7 !== 0; step += round + 1) if (!(step & 4)) sum += step ^ id;
    last = last * 5 + step;
    const choice = (id + round) % 4;
    if (choice === 0) sum += collatz(id + 1, ROUNDS);
    else if (choice < 3) sum = (choice === 1 ? sum ^ (ROUNDS / (round + 1)) : sum) * 3;
    else if (sum % 5 === 0) break;
  }
  return sum + last;
}

function irOf(context) {
  const source = readFileSync(join(ROOT, 'tests/emulator/paths.cl'), 'utf8');
  const path = compileOpenCl(requireTool(context, 'clang'), { source }, scratchFile('paths.ll', ''));
  const ir = mustRun([
    requireTool(context, 'opt'),
    '-passes=internalize,globaldce,instnamer',
    '-internalize-public-api-list=paths',
    '-S',
    path,
  ]);
  // OpenCL forbids recursion, and with that promise the compiler would not ask for a stack.
  return ir.replaceAll(' norecurse', '');
}

function expectRightResults(object) {
  const out = new Uint32Array(ITEMS);
  emulate(object, { grid: [ITEMS], block: [ITEMS], args: [out, { value: Uint32Array.of(ROUNDS) }] });
  expect(out).toEqual(out.map((_, id) => lane(id)));
}

for (const compiler of COMPILERS) {
  test.for(['-O0', '-O2'])(`divergent paths, recursion and private arrays run, from ${compiler} %s`, (level, context) => {
    expectRightResults(codeObject(context, compiler, irOf(context), [level]));
  });
}

test('no value that the analysis calls uniform differs between active lanes', (context) => {
  const { ir, probes } = withUniformProbes(irOf(context));
  expect(probes).toBeGreaterThan(10);
  expectRightResults(codeObject(context, 'llc', ir));
});

test('the probes catch a value that is wrongly called uniform', (context) => {
  const ir = irOf(context);
  const { divergent } = uniformity(ir).find(({ name }) => name === 'paths');
  const phis = divergent.filter((value) => ir.slice(ir.indexOf('@paths(')).includes(`${value} = phi`));
  expect(() => expectRightResults(codeObject(context, 'llc', withUniformProbes(ir, phis).ir))).toThrow('the kernel trapped');
});
