// Time and peak memory of `tinsel tblgen` beside llvm-tblgen, as a Markdown table. docs/tablegen.md gives the method.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { run } from './commands.mjs';

const RUNS = 5;
const INCLUDES = '/usr/include/llvm-22';
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const TOOLS = [[process.execPath, here('../dist/tinsel.cjs'), 'tblgen'], ['llvm-tblgen-22']];

const folder = mkdtempSync(join(tmpdir(), 'tinsel-bench-'));
const peak = join(folder, 'peak');
const TARGETS = here('../src/targets');
const DESCRIPTIONS = [`${TARGETS}/amdgpu/amdgpu.td`, `${INCLUDES}/llvm/Target/Target.td`, here('large-target.td')];
const FOLDERS = [INCLUDES, TARGETS, `${TARGETS}/amdgpu`, `${TARGETS}/common`].flatMap((path) => ['-I', path]);
console.log(`Each cell is Tinsel / llvm-tblgen 22; times are the best of ${RUNS}.\n`);
console.log('| Description | Action | Time (s) | Peak memory (MB) |\n| --- | --- | ---: | ---: |');
for (const file of DESCRIPTIONS) {
  for (const action of ['-print-records', '-null-backend']) {
    const sides = TOOLS.map((tool) => ({ tool, seconds: Infinity }));
    for (let i = 0; i < RUNS; i++) {
      for (const side of sides) {
        const { seconds } = run(['time', '-f%M', '-o', peak, ...side.tool, action, ...FOLDERS, file, '-o', '/dev/null']);
        side.seconds = Math.min(side.seconds, seconds);
        side.megabytes = (Number(readFileSync(peak, 'utf8')) * 1024) / 1e6;
      }
    }
    const cell = (key, digits) => sides.map((side) => side[key].toFixed(digits)).join(' / ');
    console.log(`| ${basename(file)} | \`${action}\` | ${cell('seconds', 2)} | ${cell('megabytes', 0)} |`);
  }
}
rmSync(folder, { recursive: true });
