/** Runs code built with AVX beside the same code built for SSE2. `TINSEL_SEEDS=100` runs more of it. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mustRun, requireExtension, requireTool, runProgram, scratchFile, scratchFolder, TINSEL } from '../support/tools.ts';
import { harness, randomModule } from './random-vectors.ts';

const FUNCTIONS = 200;
const SEEDS = Array.from({ length: Number(process.env.TINSEL_SEEDS ?? 1) }, (_, index) => index + 1);

test.for(SEEDS)('random vector code gives the same results on every processor (seed %i)', { timeout: 120_000 }, (seed, context) => {
  requireExtension(context, 'avx2');
  const files = [scratchFile('vectors.ll', randomModule(seed, FUNCTIONS)), scratchFile('main.c', harness(FUNCTIONS))];
  const results = (...flags) => runProgram(context, files, { flags }).split('\n');
  const expected = results('-mcpu=x86-64');
  expect(new Set(expected).size).toBe(FUNCTIONS + 1);
  expect(results('-mcpu=x86-64-v3')).toEqual(expected);
  expect(results('-mcpu=x86-64-v3', '-O0')).toEqual(expected);
  expect(results('-mcpu=sandybridge')).toEqual(expected);
});

test.for([
  ['sandybridge', 'corei7+avx'],
  ['x86-64-v3', 'corei7+avx2+fma+bmi+bmi2+lzcnt+movbe'],
])('the text for %s has only its instructions, no SSE, and the bytes of the object', { timeout: 120_000 }, ([cpu, extensions], context) => {
  const [assembler, objcopy] = ['as', 'objcopy'].map((tool) => requireTool(context, `x86_64-linux-gnu-${tool}`));
  // Without padding, which assemblers fill in their own ways.
  const source = scratchFile('vectors.ll', randomModule(0, FUNCTIONS / 2).replaceAll(') {', ') optsize {'));
  const [text, direct, assembled, code] = ['a.s', 'a.o', 'b.o', 'code'].map((name) => join(scratchFolder(), name));
  const compile = (...flags) => mustRun([...TINSEL, 'llc', '-mtriple=x86_64', `-mcpu=${cpu}`, source, ...flags]);
  compile('-o', text);
  mustRun([assembler, `-march=${extensions}`, text, '-o', assembled]);
  expect(readFileSync(text, 'utf8').match(/^\t[^v\s]\w*\t.*%xmm.*/gm)).toBeNull();

  compile('-filetype=obj', '-o', direct);
  mustRun([requireTool(context, 'llvm-mc'), '-triple=x86_64', '-filetype=obj', text, '-o', assembled]);
  const [ours, theirs] = [direct, assembled].map((object) => {
    mustRun([objcopy, '-O', 'binary', '-j', '.text', object, code]);
    return readFileSync(code);
  });
  expect(ours.equals(theirs)).toBe(true);
});
