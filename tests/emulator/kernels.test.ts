import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { clblastPrograms, compileOpenCl, LIBRARY } from '../../bench/clblast.mjs';
import { compareRuns, launch } from '../../bench/gpu-launch.mjs';
import { emulate } from '../../src/tools/emulator/emulate.ts';
import { fromHalf, toHalf } from '../../src/tools/emulator/floats.ts';
import { mustRun, ROOT, requireTool, scratchFile } from '../support/tools.ts';
import { COMPILERS, codeObject } from './support.ts';

const range = (length) => Array.from({ length }, (_, i) => i);
const total = (length, term) => range(length).reduce((sum, i) => sum + term(i), 0);

for (const compiler of COMPILERS) {
  test.for(['-O0', '-O2'])(`HIP kernels with shuffles and matrices run, from ${compiler} %s`, (level, context) => {
    const flags = '-x hip --offload-arch=gfx942 --cuda-device-only -nogpulib -nogpuinc -O2 -S -emit-llvm -o -'.split(' ');
    const ir = mustRun([requireTool(context, 'clang'), ...flags, join(ROOT, 'tests/emulator/kernels.hip')]);
    const object = codeObject(context, compiler, ir, [level]);
    const input = Int32Array.from(range(2048), (i) => ((i * i * 7919) % 17) - 8);
    const results = (kernel, length, grid = 64, block = 64) => {
      const output = new Int32Array(length);
      emulate(object, { kernel, grid: [grid], block: [block], args: [input, output], dynamicLocalBytes: 16 });
      return [...output];
    };
    expect(results('sum', 1, 768, 256)).toEqual([total(768, (i) => input[i])]);
    expect(results('scan', 64)).toEqual(range(64).map((last) => total(last + 1, (i) => input[i])));
    const odd = [...input.subarray(0, 64)].filter((value) => value & 1);
    expect(results('compact', odd.length)).toEqual(odd);

    const [a, b] = [Float32Array.from(input), Float32Array.from(input).reverse()];
    const products = [...ir.matchAll(/^define .*@(product_(\d+)_(\d+)_f\d+)/gm)];
    expect(products).toHaveLength(10);
    for (const [, kernel, sizeText, blocks] of products) {
      const size = Number(sizeText);
      const c = new Float32Array(size * size * Number(blocks));
      emulate(object, { kernel, grid: [64], block: [64], args: [a, b, c] });
      const expected = c.map((_, i) => total(size, (k) => a[i - (i % size) + k] * b[i - (i % size ** 2) + k * size + (i % size)]));
      expect(c, kernel).toEqual(expected);
    }
  });
}

/** What the first launch of each routine must do to its arguments. */
const ROUTINES = {
  xaxpy: ([[n], [alpha], x, , , y]) => {
    for (let i = 0; i < n; i++) y[3 + 2 * i] += alpha * x[3 + 2 * i];
  },
  xdot: ([[n], x, , , y, , , sums]) => {
    sums.fill(0, 0, 4);
    for (let i = 0; i < n; i++) sums[(i >> 6) % 4] += x[3 + 2 * i] * y[3 + 2 * i];
  },
  xgemm: ([[m], [n], [depth], [alpha], [beta], a, b, c]) => {
    for (let i = 0; i < m * n; i++) c[i] = beta * c[i] + alpha * total(depth, (k) => a[k * m + (i % m)] * b[k * n + Math.floor(i / m)]);
  },
};

function clblast(context, name) {
  if (!LIBRARY && !process.env.TINSEL_NO_SKIP) context.skip('libclblast1 is not installed');
  const program = clblastPrograms().find((candidate) => candidate.name === name);
  const ir = readFileSync(compileOpenCl(requireTool(context, 'clang'), program, scratchFile('program.ll', '')), 'utf8');
  return {
    ir,
    precision: program.precision,
    run: (object) => launch({ emulate, toHalf, fromHalf }, object, program.precision, program.launches[0], 1),
  };
}

test.for(['xaxpy-16', 'xdot-64', 'xgemm-32'])("CLBlast's %s gives the right numbers", (name, context) => {
  const { ir, precision, run } = clblast(context, name);
  for (const compiler of COMPILERS) {
    const actual = run(codeObject(context, compiler, ir));
    const after = structuredClone(actual.before);
    ROUTINES[name.split('-')[0]](after);
    expect(() => compareRuns(actual, { before: actual.before, after }, precision), compiler).not.toThrow();
  }
});

test.for(['xaxpy-32', 'xdot-32', 'xgemm-32'])("CLBlast's %s stops without its waits on either counter", (name, context) => {
  const { ir, run } = clblast(context, name);
  // Sets a counter to its largest value in every s_waitcnt.
  for (const [counter, bits] of Object.entries({ vmcnt: 0xc00f, lgkmcnt: 0x0f00 })) {
    const object = codeObject(context, 'llc', ir);
    const words = new Uint32Array(object.bytes.buffer, 0, object.bytes.length >> 2);
    words.set(words.map((word) => (word >>> 16 === 0xbf8c ? word | bits : word)));
    expect(() => run(object)).toThrow(`missing s_waitcnt ${counter}`);
  }
});
