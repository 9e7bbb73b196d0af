// Compile time, peak memory, run time and code size beside llc, as Markdown tables. docs/performance.md gives the method.
import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command, InvalidArgumentError, Option } from 'commander';
import { run } from './commands.mjs';
import { PROGRAMS, programIr, TRIPLE } from './corpus.mjs';

const TINSEL = [process.execPath, fileURLToPath(new URL('../dist/tinsel.cjs', import.meta.url)), 'llc'];
const COLUMNS = [
  { key: 'compile', title: 'Compile time (s)', digits: 2, inverse: true },
  { key: 'memory', title: 'Peak memory (MB)', digits: 0 },
  { key: 'run', title: 'Run time (s)', digits: 2 },
  { key: 'size', title: 'Code size (kB)', digits: 0 },
];

function positiveInteger(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a positive integer.');
  return Number(text);
}

const names = PROGRAMS.map(({ name }) => name);
const settings = new Command('npm run bench --')
  .addOption(new Option('--only <programs...>', 'the programs to measure').choices(names).default(names))
  .addOption(new Option('--opt <levels...>', 'the optimisation levels').choices(['O0', 'O1', 'O2', 'O3']).default(['O2', 'O0']))
  .option('--runs <count>', 'how many times to run each command; the fastest counts', positiveInteger, 5)
  .option('--cpu <name>', 'the processor that the front end compiles for, such as x86-64-v3')
  .option('--raw-ir', "leave out the front end's optimiser, so that every variable is an alloca")
  .option('--llvm <version>', 'the version of clang and llc', positiveInteger, 22)
  .parse()
  .opts();

/** The two compilers take turns, so that a change in the machine's load affects both. */
function inTurns(sides, step) {
  for (let i = 0; i < settings.runs; i++) sides.forEach(step);
}

function measure(program, level, folder) {
  const ir = programIr({ ...program, cpu: settings.cpu, rawIr: settings.rawIr }, level, settings.llvm);
  const sides = [TINSEL, [`llc-${settings.llvm}`]].map((compiler, index) => {
    return { compiler, object: join(folder, `${index}.o`), binary: join(folder, `${index}`), compile: Infinity, run: Infinity };
  });
  const peak = join(folder, 'peak');
  inTurns(sides, (side) => {
    const flags = [`-${level}`, `-mtriple=${TRIPLE}`, '-relocation-model=pic', '-filetype=obj', ir, '-o', side.object];
    side.compile = Math.min(side.compile, run(['time', '-f%M', '-o', peak, ...side.compiler, ...flags]).seconds);
    side.memory = (Number(readFileSync(peak, 'utf8')) * 1024) / 1e6;
  });
  for (const side of sides) {
    const sections = [...run(['size', '-A', side.object]).stdout.matchAll(/^\.text\S*\s+(\d+)/gm)];
    side.size = sections.reduce((sum, [, bytes]) => sum + Number(bytes), 0) / 1e3;
    run([program.driver.endsWith('.cpp') ? 'g++' : 'gcc', side.object, '-o', side.binary, '-lm', '-lpthread', '-latomic']);
  }
  inTurns(sides, (side) => {
    const { seconds, stdout } = run([side.binary, String(level === 'O0' ? Math.ceil(program.rounds / 4) : program.rounds)]);
    side.run = Math.min(side.run, seconds);
    side.output = stdout;
  });
  const [ours, theirs] = sides;
  if (ours.output !== theirs.output) throw new Error("the program's output differs from that of llc's build");
  return { ours, theirs, megabytes: statSync(ir).size / 1e6 };
}

const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`);
const ratio = ({ key, inverse }, { ours, theirs }) => (inverse ? theirs[key] / ours[key] : ours[key] / theirs[key]);
const ratioText = ({ inverse }, value) => `${value.toFixed(2)}x${inverse ? ' as fast' : ''}`;
const geometricMean = (values) => Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

function cell(column, row) {
  const [ours, theirs] = [row.ours, row.theirs].map((side) => side[column.key].toFixed(column.digits));
  return `${ours} / ${theirs} (${ratioText(column, ratio(column, row))})`;
}

function printTable(level, folder) {
  console.log(`\n### -${level}\n`);
  printRow(['Program', 'IR (MB)', ...COLUMNS.map(({ title }) => title)]);
  printRow(['---', '---:', ...COLUMNS.map(() => '---:')]);
  const rows = [];
  for (const program of PROGRAMS.filter(({ name }) => settings.only.includes(name))) {
    try {
      const row = measure(program, level, folder);
      rows.push(row);
      printRow([program.name, row.megabytes.toFixed(1), ...COLUMNS.map((column) => cell(column, row))]);
    } catch (error) {
      printRow([program.name, '', ...COLUMNS.map(() => 'failed')]);
      console.error(`${program.name} -${level}: ${error.message}`);
      process.exitCode = 1;
    }
  }
  const mean = (column) => ratioText(column, geometricMean(rows.map((row) => ratio(column, row))));
  if (rows.length > 1) printRow([`Geometric mean of ${rows.length}`, '', ...COLUMNS.map(mean)]);
}

console.log(`Each cell is Tinsel / llc ${settings.llvm}; times are the best of ${settings.runs}.`);
console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.versions.node}.`);
const folder = mkdtempSync(join(tmpdir(), 'tinsel-bench-'));
for (const level of settings.opt) printTable(level, folder);
rmSync(folder, { recursive: true });
