// The library's `compile`, cold and warm, beside llc; and the command's start-up. docs/performance.md gives the method.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { compile } from '../dist/library/x86.js';
import { run } from './commands.mjs';
import { PROGRAMS, programIr } from './corpus.mjs';

const RUNS = 3;
const WARMING_RUNS = 3;
const START_UP_RUNS = 30;
const ROOT = fileURLToPath(new URL('..', import.meta.url));
const COLD = `import { readFileSync } from 'node:fs'; import { compile } from 'tinsel-codegen/x86';
compile(readFileSync(process.argv[1]), { optLevel: Number(process.argv[2]) });`;

const best = (runs, measure) => Math.min(...Array.from({ length: runs }, measure));

function secondsOf(action) {
  const start = performance.now();
  action();
  return (performance.now() - start) / 1000;
}

console.log('| Program | Level | llc (s) | Cold (s) | Warm (s) |\n| --- | --- | ---: | ---: | ---: |');
for (const optLevel of [0, 2]) {
  for (const program of PROGRAMS.filter(({ name }) => ['sqlite', 'duktape', 'lz4', 'stb'].includes(name))) {
    const path = programIr(program, `O${optLevel}`, 22);
    const bytes = readFileSync(path);
    const llc = best(
      RUNS,
      () => run(['llc-22', `-O${optLevel}`, '-relocation-model=pic', '-filetype=obj', path, '-o', '/dev/null']).seconds,
    );
    const cold = best(RUNS, () => run([process.execPath, '--input-type=module', '-e', COLD, path, optLevel], { cwd: ROOT }).seconds);
    const warm = best(WARMING_RUNS + RUNS, () => secondsOf(() => compile(bytes, { optLevel })));
    const cell = (seconds) => `${seconds.toFixed(2)} (${(llc / seconds).toFixed(1)}x as fast)`;
    console.log(`| ${program.name} | -O${optLevel} | ${llc.toFixed(2)} | ${cell(cold)} | ${cell(warm)} |`);
  }
}

const folder = mkdtempSync(join(tmpdir(), 'tinsel-bench-'));
const [empty, small] = [join(folder, 'empty.cjs'), join(folder, 'small.ll')];
writeFileSync(empty, '');
writeFileSync(small, 'define i32 @next(i32 %x) {\n  %y = add i32 %x, 1\n  ret i32 %y\n}\n');
const commands = [
  [process.execPath, empty],
  [process.execPath, join(ROOT, 'dist/tinsel.cjs'), 'llc', small],
  ['llc-22', small],
];
const [node, tinsel, llc] = commands.map((command) => Math.round(1000 * best(START_UP_RUNS, () => run(command).seconds)));
console.log(`\nA file of one function takes ${tinsel} ms, where an empty Node program takes ${node} ms and llc ${llc} ms.`);
rmSync(folder, { recursive: true });
