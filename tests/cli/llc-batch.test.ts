// `tinsel llc` with many inputs, and as Bazel's worker.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { run, scratchFolder, TINSEL } from '../support/tools.ts';

const functions = (count: number) => Array.from({ length: count }, (_, i) => `define i32 @f${i}() { ret i32 ${i} }\n`).join('');

function workshop() {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'out'));
  const files = { 'a.ll': functions(1), 'b.ll': `target triple = "aarch64-linux-gnu"\n${functions(2)}`, 'bad.ll': 'nonsense' };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const llc = (args: string[], input?: string) => run([...TINSEL, 'llc', ...args], { cwd: folder, input });
  return { folder, llc, read: (name: string) => readFileSync(join(folder, name), 'utf8') };
}

test.each([1, 3])('with %d threads, each output is what the input gives alone, and errors come in order', (threads) => {
  const { folder, llc, read } = workshop();
  for (const name of ['c.ll', 'd.ll', 'e.ll']) writeFileSync(join(folder, name), functions(1500));
  const { status, stderr } = llc([`-threads=${threads}`, '-output-dir=out', 'absent.ll', 'a.ll', 'c.ll', 'bad.ll', 'b.ll', 'd.ll', 'e.ll']);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^tinsel llc: error: cannot read 'absent.ll'.*\nbad.ll:1:1: error/)]);
  expect(readdirSync(join(folder, 'out'))).toEqual(['a.s', 'b.s', 'c.s', 'd.s', 'e.s']);
  for (const name of ['a', 'b', 'e']) expect(read(`out/${name}.s`)).toBe(llc([`${name}.ll`, '-o', '-']).stdout);
});

test('arguments can come from a file', () => {
  const { folder, llc } = workshop();
  writeFileSync(join(folder, 'flags'), '\ufeff-filetype=obj \r\n\r\n  \r\na.ll\r\nb.ll');
  expect(llc(['@flags']).status).toBe(0);
  expect(readdirSync(folder).filter((name) => name.endsWith('.o'))).toEqual(['a.o', 'b.o']);
});

test('an argument file in UTF-16 is named as the cause', () => {
  const { folder, llc } = workshop();
  writeFileSync(join(folder, 'flags'), '\ufeffa.ll\r\n', 'utf16le');
  expect(llc(['@flags']).stderr).toContain("'flags' is binary or UTF-16");
});

test.each([
  ['a.ll b.ll -o c.s', "'-o' takes one input"],
  ['a.ll -', 'standard input cannot be one of several inputs'],
  ['a.ll x/a.bc -output-dir out', "'out/a.s' would be both the output of 'a.ll' and the output of 'x/a.bc'"],
  ['a.ll a.s', "'a.s' would be both the input 'a.s' and the output of 'a.ll'"],
  ['a.ll b.ll -threads=0', 'from 1 to 999'],
])('%s is refused before anything is written', (line, message) => {
  const { folder, llc } = workshop();
  expect(llc(line.split(' '))).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  expect(readdirSync(folder, { recursive: true }).sort()).toEqual(['a.ll', 'b.ll', 'bad.ll', 'out']);
});

test('a worker answers each request before the next comes, and outlives errors', async () => {
  const { folder, llc, read } = workshop();
  const worker = spawn(TINSEL[0], [TINSEL[1], 'llc', '-O0', '--persistent_worker'], { cwd: folder });
  const lines = createInterface(worker.stdout)[Symbol.asyncIterator]();
  async function ask(request: object) {
    worker.stdin.write(JSON.stringify(request, null, 1));
    return JSON.parse((await lines.next()).value);
  }
  const expected = llc(['-O0', 'a.ll', '-o', '-']).stdout;
  expect(await ask({ arguments: ['a.ll', '-o', 'é"}.s'], inputs: [{ path: 'a.ll' }] })).toEqual({ exitCode: 0, output: '', requestId: 0 });
  expect(read('é"}.s')).toBe(expected);
  expect(await ask({ arguments: ['bad.ll', 'b.ll'], requestId: 7 })).toMatchObject({
    exitCode: 1,
    output: expect.stringMatching(/^bad.ll:1:1/),
    requestId: 7,
  });
  worker.stdin.write('{"cancel": true, "requestId": 7}');
  expect(await ask({ arguments: ['../a.ll', '-o', 'boxed.s'], sandboxDir: 'out' })).toMatchObject({ exitCode: 0 });
  expect(read('out/boxed.s')).toBe(expected);
  expect(await ask({ arguments: ['a.ll', '-o', '-'] })).toMatchObject({ exitCode: 0, output: expected });
  expect((await ask({})).output).toContain('name the input file');
  expect((await ask({ arguments: 'a.ll' })).output).toContain('not a list of strings');
  worker.stdin.end();
  expect(await once(worker, 'exit')).toEqual([0, null]);
});

test.each([
  ['\x06\n\x04a.ll', 'requires-worker-protocol'],
  ['{"arguments": [', 'in the middle of a work request'],
])('a worker stops at input that is not a request', (input, message) => {
  expect(workshop().llc(['--persistent_worker'], input)).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining(message) });
});
