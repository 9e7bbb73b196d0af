/** Uses the library as a dependent project does: from the packed package, through the example of docs/tablegen.md. */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mustRun, ROOT, requireTool, run, scratchFolder } from '../support/tools.ts';

const EXAMPLE = readFileSync(join(ROOT, 'docs/tablegen.md'), 'utf8').split('```ts\n')[1].split('```')[0];
const BAD_INPUT = `import { CompileError } from 'tinsel-codegen/tablegen';
try {
  records.def('ADD').string('Size');
} catch (error) {
  if (error instanceof CompileError) console.log(error.format());
}`;

test('the packed library runs, and its declarations check its callers', (context) => {
  const [npm, tar] = [requireTool(context, 'npm'), requireTool(context, 'tar')];
  const cwd = scratchFolder();
  const installed = join(cwd, 'node_modules/tinsel-codegen');
  mkdirSync(installed, { recursive: true });
  const [{ filename }] = JSON.parse(mustRun([npm, 'pack', '--json', '--ignore-scripts', `--pack-destination=${cwd}`], { cwd: ROOT }));
  mustRun([tar, '-xzf', filename, '--strip-components=1', '-C', installed], { cwd });

  writeFileSync(join(cwd, 'good.mts'), EXAMPLE + BAD_INPUT);
  writeFileSync(join(cwd, 'bad.mts'), `${EXAMPLE}export const size: string = records.def('ADD').int('Size');`);
  const tsc = [process.execPath, join(ROOT, 'node_modules/typescript/bin/tsc'), '--strict', '--module', 'nodenext', '--pretty', 'false'];
  expect(run([...tsc, 'good.mts', 'bad.mts'], { cwd }).stdout).toMatch(/^bad\.mts.*'number' is not assignable to type 'string'\.\n$/);
  expect(mustRun([process.execPath, 'good.mjs'], { cwd })).toMatch(/^ADD 4 a,b\nToy\.td:1:\d+: error: /);
});
