import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileUntil } from '../../src/codegen/compile.ts';
import { printMirFunction } from '../../src/codegen/mir-file.ts';
import { PASSES, TRANSLATOR } from '../../src/codegen/pipeline.ts';
import { readModule } from '../../src/ir/read.ts';
import { CompileError } from '../../src/support/diagnostics.ts';
import { ROOT } from '../support/tools.ts';
import { REQUEST, runPasses } from './support.ts';

const PROGRAMS = join(ROOT, 'tests/files/programs');
const EXAMPLE = join(ROOT, 'examples/primes.ll');
const SAMPLE = readFileSync(join(ROOT, 'tests/files/mir/syntax.mir'), 'utf8').replace(/^#.*\n/gm, '');

function printAfter(pass: string, path: string): string {
  let text = '';
  compileUntil(
    readModule({ name: path, bytes: readFileSync(path) }, () => REQUEST.target.dataLayout),
    REQUEST,
    pass,
    (context) => {
      text += printMirFunction(context);
    },
  );
  return text;
}

test.each(readdirSync(PROGRAMS).filter((file) => file.endsWith('.ll')))('%s parses back after every pass', (file) => {
  for (const pass of [TRANSLATOR, ...PASSES.map(({ name }) => name)]) {
    const text = printAfter(pass, join(PROGRAMS, file));
    expect(runPasses(text), pass).toBe(text);
  }
});

test("each pass run on the text of the one before gives the whole pipeline's result", () => {
  let text = printAfter(TRANSLATOR, EXAMPLE);
  for (const { name } of PASSES) text = runPasses(text, [name]);
  expect(text).toBe(printAfter(PASSES[PASSES.length - 1].name, EXAMPLE));
});

test.for(['\r\n', '\r'])('a byte order mark and lines that end in %j change nothing', (end) => {
  expect(runPasses(`\ufeff; A comment\n${SAMPLE}`.replaceAll('\n', end))).toBe(runPasses(SAMPLE));
});

test('damaged text is read or gets a located error', () => {
  const slip = fc.tuple(fc.nat(SAMPLE.length), fc.nat(12), fc.constantFrom('', ...',%@$:=(){}"9-\n'));
  const property = fc.property(slip, ([at, removed, inserted]) => {
    try {
      return typeof runPasses(SAMPLE.slice(0, at) + inserted + SAMPLE.slice(at + removed)) === 'string';
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      return error.location !== undefined;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});
