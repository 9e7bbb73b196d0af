import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readFileIfPresent, readSource, refuseToOverwrite, writeOutput } from '../../src/node/files.ts';
import { scratchFile, scratchFolder } from '../support/tools.ts';

test('an output replaces the earlier file, keeps its mode, and leaves nothing else', () => {
  const folder = scratchFolder();
  const path = join(folder, 'out');
  writeFileSync(path, 'a longer earlier text');
  chmodSync(path, 0o640);
  writeOutput(path, 'new');
  expect(readFileSync(path, 'utf8')).toBe('new');
  expect(statSync(path).mode & 0o777).toBe(0o640);
  expect(readdirSync(folder)).toEqual(['out']);
});

test('links are followed, even to a file that does not exist yet and through a linked folder', () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'a/b'), { recursive: true });
  symlinkSync('a/b', join(folder, 'shortcut'));
  symlinkSync('../real', join(folder, 'a/b/link'));
  for (const text of ['first', 'second']) {
    writeOutput(join(folder, 'shortcut/link'), text);
    expect(readFileSync(join(folder, 'a/real'), 'utf8')).toBe(text);
  }
  expect(lstatSync(join(folder, 'a/b/link')).isSymbolicLink()).toBe(true);
});

test('failures name the path and the cause', () => {
  const folder = scratchFolder();
  symlinkSync('loop', join(folder, 'loop'));
  expect(() => readSource(join(folder, 'none'))).toThrow(/cannot read '.*none': no such file/);
  expect(() => readSource(folder)).toThrow(/cannot read .*directory/);
  expect(() => writeOutput(join(folder, 'none/out'), '')).toThrow(/cannot write '.*out': no such file/);
  expect(() => writeOutput(folder, '')).toThrow(/cannot write .*directory/);
  expect(() => writeOutput(join(folder, 'loop'), '')).toThrow(/cannot write .*symbolic links/);
  expect(readFileIfPresent(join(folder, 'none'))).toBeUndefined();
});

test('an input is never its own output, under any name', () => {
  const input = scratchFile('in.ll', '');
  symlinkSync(input, `${input}.link`);
  expect(() => refuseToOverwrite(input, `${input}.link`)).toThrow('is the input file');
  expect(() => refuseToOverwrite(input, `${input}.o`)).not.toThrow();
});
