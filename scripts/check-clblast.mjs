// Runs Tinsel's and llc's builds of CLBlast's kernels in the emulator on the same random numbers, and compares the results.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { clblastIr, clblastPrograms } from '../bench/clblast.mjs';
import { run } from '../bench/commands.mjs';
import { compareRuns, launch } from '../bench/gpu-launch.mjs';
import { bundle, root } from './bundle.mjs';

const text = (initial) => ({ type: 'string', default: initial });
const { values: flags } = parseArgs({
  options: {
    only: text(''),
    llvm: text('22'),
    opt: text('O2'),
    seed: text('1'),
    compiler: text(''),
    'device-libs': text(''),
    uniformity: { type: 'boolean' },
  },
});
const ours = flags.compiler ? [flags.compiler] : [process.execPath, join(root, 'dist/tinsel.cjs'), 'llc', '-verify-machineinstrs'];
const SOURCES = ['src/tools/emulator/emulate.ts', 'src/tools/emulator/floats.ts', 'tests/emulator/uniform-probes.ts'];
const llc = [`llc-${flags.llvm}`];
const folder = mkdtempSync(join(tmpdir(), 'tinsel-clblast-'));
writeFileSync(join(folder, 'tinsel.cjs'), await bundle(SOURCES.map((path) => `export * from './${path}';`).join('')));
const tinsel = createRequire(import.meta.url)(join(folder, 'tinsel.cjs'));
const tally = { exact: 0, close: 0, failed: 0, probes: 0 };

function build(compiler, level, ir) {
  const name = join(folder, 'kernels.o');
  run([...compiler, `-${level}`, '-mcpu=gfx942', '-filetype=obj', ir, '-o', name]);
  return { name, bytes: new Uint8Array(readFileSync(name)) };
}

function probed(path) {
  const { ir, probes } = tinsel.withUniformProbes(run([`opt-${flags.llvm}`, '-passes=instnamer', '-S', path]).stdout);
  tally.probes += probes;
  writeFileSync(join(folder, 'probed.ll'), ir);
  return join(folder, 'probed.ll');
}

function attempt(what, action) {
  try {
    action();
  } catch (error) {
    tally.failed++;
    console.log(`${what}: ${(error.format?.() ?? error.message).trimEnd()}`);
  }
}

for (const program of clblastPrograms().filter(({ name }) => name.match(flags.only))) {
  attempt(program.name, () => {
    const ir = clblastIr(program, flags.llvm, flags['device-libs']);
    const builds = [flags.uniformity ? build(llc, 'O2', probed(ir)) : build(ours, flags.opt, ir), build(llc, 'O2', ir)];
    for (const row of program.launches) {
      attempt(`${program.name} ${row[0]} ${row[3]}`, () => {
        const [actual, expected] = builds.map((object) => launch(tinsel, object, program.precision, row, Number(flags.seed)));
        tally[compareRuns(actual, expected, program.precision) ? 'exact' : 'close']++;
      });
    }
  });
}
rmSync(folder, { recursive: true });
if (flags.uniformity) console.log(`${tally.probes} values had probes`);
console.log(`${tally.exact} launches agree exactly, ${tally.close} within the tolerance, and ${tally.failed} fail`);
process.exitCode = tally.failed === 0 && tally.exact + tally.close > 0 ? 0 : 1;
