import { closeSync, cpSync, openSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { expect, test } from 'vitest';
import { mustRun, ROOT, run, runProgram, scratchFile, scratchFolder, TINSEL } from '../support/tools.ts';

const LLC = [...TINSEL, 'llc'];
const EXAMPLE = join(ROOT, 'examples/primes.ll');
const ANSWER = 'define i32 @answer() {\n  ret i32 42\n}\n';

test('the example runs', (context) => {
  expect(runProgram(context, [EXAMPLE])).toBe('78498 primes below 1000000\n');
});

test('the output is named after the input, and is assembly by default', () => {
  const input = scratchFile('a.b.ll', ANSWER);
  const files = () => readdirSync(dirname(input)).sort();
  mustRun([...LLC, '-filetype=null', input]);
  expect(files()).toEqual(['a.b.ll']);
  mustRun([...LLC, input]);
  mustRun([...LLC, '-filetype=obj', input]);
  expect(files()).toEqual(['a.b.ll', 'a.b.o', 'a.b.s']);
  expect(readFileSync(input.replace(/ll$/, 's'), 'utf8')).toContain('answer:');
  expect(readFileSync(input.replace(/ll$/, 'o'), 'latin1')).toMatch(/^.ELF/);
});

test('bad input gets a located error, and the earlier output stays', () => {
  const input = scratchFile('bad.ll', ANSWER.replace('42', '%x'));
  const output = scratchFile('out.s', 'earlier');
  const { status, stderr } = run([...LLC, input, '-o', output]);
  expect([status, readFileSync(output, 'utf8')]).toEqual([1, 'earlier']);
  expect(stderr).toMatch(/bad\.ll:2:11: error: .*\n {2}ret i32 %x\n {10}\^\n$/);
});

test.skipIf(process.platform !== 'linux')('/dev/stdout is written in place, even when it is a file', () => {
  const log = scratchFile('log', 'earlier\n');
  const descriptor = openSync(log, 'a');
  mustRun([...LLC, '-o', '/dev/stdout'], { input: ANSWER, stdio: ['pipe', descriptor, 'pipe'] });
  closeSync(descriptor);
  expect(readFileSync(log, 'utf8')).toMatch(/^earlier\n.*answer:/s);
});

test('V8 takes the code cache, and the command works with one that V8 refuses', () => {
  const [code, cachedData] = ['js', 'js.cache'].map((extension) => readFileSync(join(ROOT, `dist/llc.${extension}`)));
  expect(new Script(String(code), { cachedData }).cachedDataRejected).toBe(false);
  const folder = scratchFolder();
  cpSync(join(ROOT, 'dist'), folder, { recursive: true });
  writeFileSync(join(folder, 'llc.js.cache'), Buffer.alloc(64));
  expect(mustRun([process.execPath, join(folder, 'tinsel.cjs'), 'llc'], { input: ANSWER })).toBe(mustRun(LLC, { input: ANSWER }));
});

test('a run loads only its own target', () => {
  const folder = scratchFolder();
  cpSync(join(ROOT, 'dist'), folder, { recursive: true });
  const others = readdirSync(folder).filter(
    (file) => /^llc.*js$/.test(file) && readFileSync(join(folder, file), 'utf8').includes('ADDXri'),
  );
  expect(others).toHaveLength(1);
  rmSync(join(folder, others[0]));
  expect(mustRun([process.execPath, join(folder, 'tinsel.cjs'), 'llc'], { input: ANSWER })).toBe(mustRun(LLC, { input: ANSWER }));
});

test('a target sees the types that are made after it is loaded', () => {
  const stores = Array.from({ length: 200 }, (_, n) => `define void @f${n}(ptr %p) { store i${n + 65} 1, ptr %p\nret void }\n`);
  const input = `${stores.join('')}define <2 x half> @last(<2 x half> %a) { ret <2 x half> %a }`;
  expect(mustRun([...LLC, '-mtriple=aarch64', '-stop-after=irtranslator'], { input })).toContain('G_RET 0, $d0');
});
