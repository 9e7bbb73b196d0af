import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mustRun, ROOT, requireTool, requireX86Linux, run, scratchFile, scratchFolder, TINSEL } from '../support/tools.ts';

const INPUTS = join(ROOT, 'tests/files/bhive/Inputs');
const rowsOf = (...names) =>
  names.flatMap((name) =>
    readFileSync(join(INPUTS, `${name}.csv`), 'utf8')
      .trim()
      .split('\n'),
  );

function convert(rows, ...flags) {
  const folder = scratchFolder();
  const input = scratchFile('blocks.csv', rows.join('\n'));
  mustRun([...TINSEL, 'bhive', `--bhive_csv=${input}`, `--asm_output_dir=${folder}`, `--json_output_dir=${folder}`, ...flags]);
  return { folder, blocks: JSON.parse(readFileSync(join(folder, '0.json'), 'utf8')) };
}

test("a block's snippet depends neither on the blocks before it nor on the number of processes", (context) => {
  requireX86Linux(context);
  const noise = fc.sample(fc.uint8Array({ minLength: 1, maxLength: 5 }), { seed: 1, numRuns: 400 });
  const rows = [...rowsOf('registers', 'memory', 'relative', 'guards'), ...noise.map((bytes) => Buffer.from(bytes).toString('hex'))];
  const { blocks } = convert(rows, '--jobs=1');
  expect(blocks.length).toBeGreaterThan(40);
  expect(convert(rows.toReversed(), '--jobs=3').blocks.reverse()).toEqual(blocks);
});

test('llvm-exegesis accepts the snippets', (context) => {
  requireX86Linux(context);
  const exegesis = requireTool(context, 'llvm-exegesis');
  const { folder, blocks } = convert(rowsOf('registers', 'memory', 'relative'));
  const flags = ['--mode=latency', '--execution-mode=subprocess', '--benchmark-phase=assemble-measured-code'];
  expect(blocks.length).toBe(15);
  for (const index of blocks.keys())
    expect(mustRun([exegesis, ...flags, `--snippets-file=${join(folder, `${index}.test`)}`])).toContain('assembled_snippet');
});

test('another host is told what still works', () => {
  const asAnotherHost = ['--import', 'data:text/javascript,Object.defineProperty(process, "platform", { value: "darwin" })'];
  const command = [TINSEL[0], ...asAnotherHost, TINSEL[1], 'bhive', `--bhive_csv=${join(INPUTS, 'memory.csv')}`, '--report=-'];
  expect(run(command)).toMatchObject({ status: 1, stderr: expect.stringContaining('only on x86-64 Linux') });
  expect(mustRun([...command, '--annotator_implementation=none'])).toContain('7,6,');
});

/** Starts a conversion of standard input, and waits until it has written a snippet. */
async function startConversion(folder) {
  const flags = ['--bhive_csv=-', `--asm_output_dir=${folder}`, `--json_output_dir=${folder}`, '--jobs=1'];
  const child = spawn(TINSEL[0], [TINSEL[1], 'bhive', ...flags], { stdio: ['pipe', 'ignore', 'ignore'] });
  child.stdin.write('4801d8\n'.repeat(2000));
  while (!readdirSync(folder).includes('0.test')) await setTimeout(10);
  return child;
}

test('an interrupted run leaves files that agree', async (context) => {
  requireX86Linux(context);
  const folder = scratchFolder();
  const child = await startConversion(folder);
  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([130, null]);
  const { length } = JSON.parse(readFileSync(join(folder, '0.json'), 'utf8'));
  expect(readdirSync(folder).length).toBe(length + 2);
  expect(readFileSync(join(folder, 'report.csv'), 'utf8')).toMatch(new RegExp(`\n${length},${length - 1},\n$`));
});

test('a harness that dies costs one block at most', async (context) => {
  requireX86Linux(context);
  const folder = scratchFolder();
  const child = await startConversion(folder);
  process.kill(Number(mustRun([requireTool(context, 'pgrep'), '-P', `${child.pid}`])), 'SIGKILL');
  child.stdin.end('4801d8\n'.repeat(100));
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(JSON.parse(readFileSync(join(folder, '0.json'), 'utf8')).length).toBeGreaterThanOrEqual(2099);
});
