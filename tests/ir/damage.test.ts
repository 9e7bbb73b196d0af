/** Damaged input is read or refused with a located error. Nothing else may happen. */
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Body } from '../../src/ir/body.ts';
import { CompileError } from '../../src/support/diagnostics.ts';
import { requireTool, run } from '../support/tools.ts';
import { read } from './dump.ts';

const SAMPLE = readFileSync(new URL('sample.ll', import.meta.url));
const RUNS = { seed: 1, numRuns: 500, endOnFailure: true };
const index = (length: number) => fc.noBias(fc.nat(length - 1));

function expectReadOrRefused(input: string | Uint8Array): void {
  try {
    const module = read(input);
    const body = new Body(module);
    for (const fn of module.functions.filter((fn) => !fn.isDeclaration)) {
      module.loadBody(fn, body);
      module.metadata.subprogram(fn.subprogram);
      for (let inst = body.parameterCount; inst < body.valueCount; inst++) {
        module.metadata.subprogramOf(module.metadata.location(body.debugLocation(inst)).scope);
        body.branchWeights(inst);
      }
    }
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    expect(error.format()).toMatch(/^input:/);
  }
}

test('text with a run of bytes replaced', () => {
  const slip = fc.tuple(index(SAMPLE.length), fc.nat(40), fc.uint8Array({ maxLength: 2 }));
  fc.assert(
    fc.property(slip, ([at, cut, added]) => expectReadOrRefused(Buffer.concat([SAMPLE.subarray(0, at), added, SAMPLE.subarray(at + cut)]))),
    RUNS,
  );
});

test('text with one word in place of another', () => {
  const pieces = String(SAMPLE).split(/([\w%@!.-]+)/);
  const word = index(pieces.length >> 1).map((n) => 2 * n + 1);
  fc.assert(
    fc.property(word, word, (to, from) => expectReadOrRefused(pieces.with(to, pieces[from]).join(''))),
    RUNS,
  );
});

test('bitcode with a bit flipped', (context) => {
  const { bytes } = run([requireTool(context, 'llvm-as')], { input: SAMPLE });
  expect(read(bytes).functions).not.toHaveLength(0);
  fc.assert(
    fc.property(index(bytes.length), index(8), (at, bit) => expectReadOrRefused(new Uint8Array(bytes).with(at, bytes[at] ^ (1 << bit)))),
    RUNS,
  );
});
