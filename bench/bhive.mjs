// Measures `tinsel bhive` and `tinsel exegesis`; docs/bhive.md and docs/exegesis.md give the figures.
// usage: node bench/bhive.mjs [--csv FILE] [--rows COUNT]   Without a file, the blocks are cut from Node's own executable.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { run } from './commands.mjs';

const BLOCKS = 5000;
const TINSEL = fileURLToPath(new URL('../dist/tinsel.cjs', import.meta.url));
const PRINT_PEAK = 'data:text/javascript,process.on("exit", () => console.log(process.resourceUsage().maxRSS))';
const { values: flags } = parseArgs({ options: { csv: { type: 'string' }, rows: { type: 'string', default: '300000' } } });

/** Distinct blocks without their branches, and without RIP-relative operands, as BHive has them. */
function blocksOfNode() {
  const [, size, start] = /\.text\s+(\w+)\s+(\w+)/.exec(run(['objdump', '-h', process.execPath]).stdout).map((hex) => Number(`0x${hex}`));
  const blocks = new Set();
  for (let at = start; blocks.size < BLOCKS && at < start + size; at += 1 << 18) {
    const listing = run(['objdump', '-dw', `--start-address=${at}`, `--stop-address=${at + (1 << 13)}`, process.execPath]).stdout;
    // The first block may start in the middle of an instruction.
    let [block, isUsable] = ['', false];
    for (const [, bytes, text] of listing.matchAll(/^ *\w+:\t([\w ]+)\t(.*)$/gm)) {
      if (/\b(j\w+|call|ret|int3|ud2|hlt)\b/.test(text)) {
        if (block && isUsable) blocks.add(block);
        [block, isUsable] = ['', true];
      } else [block, isUsable] = [block + bytes.replaceAll(' ', ''), isUsable && !/%rip|bad/.test(text)];
    }
  }
  return [...blocks];
}

const folder = mkdtempSync(join(tmpdir(), 'tinsel-bench-'));
const tinsel = (...args) => run([process.execPath, TINSEL, ...args]);
const share = (part, whole) => `${((100 * part) / whole).toFixed(1)}%`;

function writeRows(name, blocks, count) {
  const path = join(folder, name);
  writeFileSync(path, Array.from({ length: count }, (_, row) => `${blocks[row % blocks.length]}\n`).join(''));
  return path;
}

try {
  const blocks = (flags.csv ? readFileSync(flags.csv, 'utf8').trim().split('\n') : blocksOfNode()).slice(0, BLOCKS);
  const input = writeRows('blocks.csv', blocks, blocks.length);
  console.log(
    `${blocks.length} blocks from ${flags.csv ?? `Node ${process.version}`}; ${availableParallelism()} cores of ${cpus()[0].model}`,
  );

  const { seconds } = tinsel('bhive', `--bhive_csv=${input}`, `--asm_output_dir=${join(folder, 'snippets')}`);
  const converted = readdirSync(join(folder, 'snippets')).filter((name) => name.endsWith('.test')).length;
  console.log(`converted: ${share(converted, blocks.length)}, ${Math.round(blocks.length / seconds)} blocks a second`);

  // Blocks that need a long search or many pages would make these runs take minutes.
  const light = readFileSync(join(folder, 'snippets/report.csv'), 'utf8')
    .match(/^\d+,\d+/gm)
    .map((line) => line.split(','))
    .filter(([, snippet]) => readFileSync(join(folder, `snippets/${snippet}.test`), 'utf8').split('MEM-MAP').length <= 2)
    .map(([row]) => blocks[row - 1]);
  for (const rows of [Math.ceil(flags.rows / 10), Number(flags.rows)]) {
    const args = ['bhive', `--bhive_csv=${writeRows('many.csv', light, rows)}`, `--json_output_dir=${join(folder, 'json')}`];
    const { stdout, seconds } = run([process.execPath, '--import', PRINT_PEAK, TINSEL, ...args]);
    console.log(
      `${rows} rows of at most one page, to JSON: peak memory ${Math.round(stdout / 1024)} MB, ${Math.round(rows / seconds)} blocks a second`,
    );
  }

  const chains = tinsel('exegesis', `--opcode-name=${Array(10).fill('IMUL64rr')}`, '--mode=latency').stdout;
  const latencies = [...chains.matchAll(/per_snippet_value: ([\d.]+)/g)].map((match) => Number(match[1]));
  console.log(`a chain of imul, ${latencies.length} times: ${Math.min(...latencies)} to ${Math.max(...latencies)} cycles`);

  const [first, second] = [0, 1].map(() => {
    const { stdout, seconds } = tinsel('exegesis', `--bhive-csv=${input}`);
    const rows = stdout
      .trim()
      .split('\n')
      .map((line) => line.split(','));
    return { seconds, rows, cycles: new Map(rows.map(([hex, cycles]) => [hex, Number(cycles)])) };
  });
  const repeats = ([hex, cycles]) => Math.abs(second.cycles.get(hex) - cycles) <= 0.05 * cycles;
  const trusted = first.rows.filter((row) => row[3] === '');
  console.log(`measured: ${share(first.rows.length, blocks.length)}, ${Math.round(blocks.length / first.seconds)} blocks a second`);
  console.log(`repeat within 5% in a second run: ${share(first.rows.filter(repeats).length, first.rows.length)}`);
  console.log(
    `not flagged: ${share(trusted.length, first.rows.length)}, of which ${share(trusted.filter(repeats).length, trusted.length)} repeat`,
  );
} finally {
  rmSync(folder, { recursive: true });
}
