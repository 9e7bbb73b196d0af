// Compile time of CLBlast's kernels in one module beside llc, and the emulator's speed, as Markdown tables. docs/emulator.md gives the method.
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { clblastIr, clblastPrograms } from './clblast.mjs';
import { run } from './commands.mjs';

const text = (initial) => ({ type: 'string', default: initial });
const { values: flags } = parseArgs({ options: { only: text(''), llvm: text('22'), runs: text('3'), 'device-libs': text('') } });
const TINSEL = [process.execPath, fileURLToPath(new URL('../dist/tinsel.cjs', import.meta.url))];
const LLC = [`llc-${flags.llvm}`];
const SIZE = 256;
const folder = mkdtempSync(join(tmpdir(), 'tinsel-bench-'));
const irOf = (program) => clblastIr(program, flags.llvm, flags['device-libs']);
const compile = (compiler, ir) => [...compiler, '-O2', '-mcpu=gfx942', '-filetype=obj', ir, '-o', join(folder, 'kernels.o')];

/** Each command's best time. The commands take turns. */
function bestSeconds(commands) {
  const rounds = Array.from({ length: Number(flags.runs) }, () => commands.map((command) => run(command).seconds));
  return commands.map((_, index) => Math.min(...rounds.map((round) => round[index])));
}

function compileTime() {
  const kernels = [];
  const modules = clblastPrograms().map((program, index) => {
    const ir = readFileSync(irOf(program), 'utf8');
    const defined = new Map([...ir.matchAll(/^define (.*?)@(\w+)/gm)].map(([, kind, name]) => [name, kind]));
    for (const [name, kind] of defined) if (kind.includes('amdgpu_kernel')) kernels.push(`${name}_${index}`);
    const path = join(folder, `${index}.ll`);
    writeFileSync(
      path,
      ir.replace(/(?<=@)\w+/g, (name) => (defined.has(name) ? `${name}_${index}` : name)),
    );
    return path;
  });
  const [linked, whole] = [join(folder, 'linked.bc'), join(folder, 'all.ll')];
  run([`llvm-link-${flags.llvm}`, ...modules, '-o', linked]);
  // Clang also emits each kernel as a function, which nothing calls.
  run([`opt-${flags.llvm}`, '-passes=internalize,globaldce', `-internalize-public-api-list=${kernels}`, '-S', linked, '-o', whole]);
  const [ours, theirs] = bestSeconds([compile([...TINSEL, 'llc'], whole), compile(LLC, whole)]);
  console.log(`| Kernels | IR (MB) | Tinsel (s) | llc ${flags.llvm} (s) | Times as fast |\n| ---: | ---: | ---: | ---: | ---: |`);
  console.log(
    `| ${kernels.length} | ${[statSync(whole).size / 1e6, ours, theirs, theirs / ours].map((value) => value.toFixed(2)).join(' | ')} |\n`,
  );
  const [ourCode, theirCode] = [[...TINSEL, 'llc'], LLC].map((compiler) => measureCode(compiler, whole));
  console.log(`| Total | Tinsel | llc ${flags.llvm} | Ratio |\n| --- | ---: | ---: | ---: |`);
  for (const [name, total] of Object.entries(ourCode))
    console.log(`| ${name} | ${total} | ${theirCode[name]} | ${(total / theirCode[name]).toFixed(2)} |`);
  console.log();
}

/** Counts in the assembly, where padding is a directive. */
function measureCode(compiler, ir) {
  const assembly = run([...compiler, '-O2', '-mcpu=gfx942', ir, '-o', '-']).stdout;
  const sum = (pattern, extra) => [...assembly.matchAll(pattern)].reduce((total, [, count]) => total + Number(count) + extra, 0);
  return {
    Instructions: assembly.match(/^\t(?!s_nop)[a-z]+_/gm).length,
    'Vector registers': sum(/\.vgpr_count: +(\d+)/g, 0),
    'Wait states': sum(/^\ts_nop\s+(\d+)/gm, 1),
  };
}

function emulatorSpeed() {
  console.log('| gemm | Lane-instructions (M) | With checks (M/s) | Without (M/s) |\n| --- | ---: | ---: | ---: |');
  for (const [bits, Real] of [
    [32, Float32Array],
    [64, Float64Array],
  ]) {
    run(compile(LLC, irOf(clblastPrograms().find(({ name }) => name === `xgemm-${bits}`))));
    const matrix = join(folder, 'matrix.bin');
    writeFileSync(
      matrix,
      Real.from({ length: SIZE * SIZE }, (_, i) => Math.sin(i + 1)),
    );
    const args = [...Array(3).fill(`i32:${SIZE}`), `f${bits}:1.5`, `f${bits}:0.5`, ...Array(3).fill(`in:${matrix}`), 'i32:0', 'i32:0'];
    const command = [...TINSEL, 'emulate', join(folder, 'kernels.o'), `-grid=${SIZE},${SIZE}`, '-block=8,8', ...args];
    const millions = Number(/(\d+) lane/.exec(run([...command, '-stats']).stderr)[1]) / 1e6;
    const rates = bestSeconds([command, [...command, '-no-checks']]).map((seconds) => millions / seconds);
    console.log(`| f${bits} | ${[millions, ...rates].map(Math.round).join(' | ')} |`);
  }
}

if ('compile'.match(flags.only)) compileTime();
if ('emulate'.match(flags.only)) emulatorSpeed();
rmSync(folder, { recursive: true });
