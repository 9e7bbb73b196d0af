// Reports the selection rules that the tests never fire. Arguments go to Vitest.
// The tests run on a build whose rules write down their numbers, and the ordinary build is made again afterwards.
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from './bundle.mjs';
import { descriptionOf, targetNames } from './tables.mjs';

const node = (args, stdout = 'inherit') => spawnSync(process.execPath, args, { stdio: ['ignore', stdout, 'inherit'] }).status === 0;

function report(name, folder) {
  const fired = join(folder, name);
  appendFileSync(fired, '');
  const { path, includeDirectories } = descriptionOf(name);
  const includes = includeDirectories.map((directory) => `-I${directory}`);
  console.error(`\n== ${name}`);
  return node(['dist/tinsel.cjs', 'tblgen', '-gen-global-isel', `-gisel-coverage-file=${fired}`, ...includes, path], 'ignore');
}

process.chdir(root);
const folder = mkdtempSync(join(tmpdir(), 'tinsel-rules-'));
const built = node(['scripts/build.mjs', '--no-inline', `--rule-coverage=${folder}`]);
const passed = built && node(['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)]);
const reported = built && targetNames().every((name) => report(name, folder));
const restored = node(['scripts/build.mjs']);
rmSync(folder, { recursive: true });
if (!passed || !reported || !restored) process.exitCode = 1;
