import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { mustRun, requireTool, run } from '../support/tools.ts';
import { dump } from './dump.ts';

const SAMPLE = readFileSync(new URL('sample.ll', import.meta.url), 'utf8');

function assemble(context, text: string): Buffer {
  const { status, stderr, bytes } = run([requireTool(context, 'llvm-as')], { input: text });
  expect(status, stderr).toBe(0);
  return bytes;
}

/** LLVM folds constants and adds attributes as it reads, so the text to compare with is the one it prints. */
function expectSameAsText(context, text: string): void {
  const bitcode = assemble(context, text);
  const printed = mustRun([requireTool(context, 'llvm-dis')], { input: bitcode });
  expect(dump(bitcode)).toEqual(dump(printed));
}

test('reads what the text reader reads', (context) => expectSameAsText(context, SAMPLE));

test.for([1, 2, 3])('reads random instructions as the text reader does, seed %i', (seed, context) => {
  expectSameAsText(context, mustRun([requireTool(context, 'llvm-stress'), `-seed=${seed}`, '-size=200']));
});

test('reads bitcode in a wrapper', (context) => {
  const bitcode = assemble(context, SAMPLE);
  const header = new Uint8Array(Uint32Array.of(0x0b17c0de, 0, 20, bitcode.length, 0).buffer);
  expect(dump(Buffer.concat([header, bitcode, new Uint8Array(12)]))).toEqual(dump(bitcode));
});

test('says when a file is cut short', (context) => {
  const bitcode = assemble(context, SAMPLE);
  expect(() => dump(bitcode.subarray(0, 1000))).toThrow('cut short');
});

test('reads a type that holds a struct which is defined later', (context) => {
  const text = `%outer = type { %inner*, i32 }
%inner = type { [2 x %outer], %outer, void (%outer)* }
@first = global %outer zeroinitializer
@second = global %inner zeroinitializer`;
  const { bytes } = run([requireTool(context, 'llvm-as-14')], { input: text });
  expect(dump(bytes)).toEqual(dump(text));
});
