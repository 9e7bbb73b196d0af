// Times `tinsel mc` and `tinsel objdump` beside LLVM's tools on a million instructions for each target, as a Markdown table.
// docs/mc.md gives the method. Arguments choose targets: node bench/mc.mjs x86_64 gfx90a
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { run } from './commands.mjs';
import { cachedFolder } from './corpus.mjs';

const INSTRUCTIONS = 1_000_000;
const RUNS = 2;
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const TINSEL = [process.execPath, here('../dist/tinsel.cjs')];
const STB = here('programs/stb.c');
const TARGETS = {
  x86_64: { triple: 'x86_64-linux-gnu', source: STB, clang: ['-march=x86-64-v3'] },
  i386: { triple: 'i686-linux-gnu', source: STB },
  aarch64: { triple: 'aarch64-linux-gnu', source: STB },
  arm: { triple: 'armv7a-linux-gnueabihf', source: STB, clang: ['-marm', '-mfpu=vfpv3-d16'] },
  gfx90a: { triple: 'amdgcn-amd-amdhsa', source: here('programs/gpu-functions.c'), cpu: ['-mcpu=gfx90a'], clang: ['-nogpulib'] },
};

/** The compiler's text again and again, with other names for its labels each time. */
function repeated(text) {
  const body = text.replace(/^\s*\.amdgpu_metadata$.*^\s*\.end_amdgpu_metadata$/ms, '').replace(/^\s*\.(file|ident|addrsig)\b.*\n/gm, '');
  const labels = new Set([...body.matchAll(/^(?:\s*\.(?:comm|set)\s+([\w.$]+)|([\w.$]+):)/gm)].map(([, named, label]) => named ?? label));
  const pieces = body.split(/([A-Za-z_.][\w.$]*)/);
  const copies = Math.ceil(INSTRUCTIONS / body.match(/^\t[a-z]/gm).length);
  return Array.from({ length: copies }, (_, copy) => pieces.map((piece) => (labels.has(piece) ? `${piece}_${copy}` : piece)).join('')).join(
    '',
  );
}

/** The bytes of each instruction in a listing, a line for each. */
function byteLines(listing) {
  const columns = listing.matchAll(/^(?: *[\da-f]+: ([\da-f ]+?) *\t[a-z]|\t[a-z].*\/\/ [\dA-F]+: ([\dA-F ]*[\dA-F]))/gm);
  const bytesOf = (words) => words.split(' ').flatMap((word) => word.match(/../g).reverse());
  return Array.from(columns, ([, cpu, gpu]) => `0x${bytesOf(cpu ?? gpu).join(' 0x')}\n`).join('');
}

function inputsOf(name, { triple, source, cpu = [], clang = [] }) {
  return cachedFolder(`mc-${name}`, (folder) => {
    const [text, object, bytes] = ['in.s', 'in.o', 'in.txt'].map((file) => join(folder, file));
    const flags = [`--target=${triple}`, ...cpu, ...clang, '-idirafter/usr/include', '-O2', '-fno-verbose-asm'];
    writeFileSync(text, repeated(run(['clang-19', ...flags, '-S', source, '-o', '-']).stdout));
    run(['llvm-mc-19', `-triple=${triple}`, ...cpu, '-filetype=obj', text, '-o', object]);
    writeFileSync(bytes, byteLines(run(['llvm-objdump-19', '-d', object]).stdout));
  });
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TARGETS);
console.log(`Each cell is seconds for Tinsel / LLVM 19, the best of ${RUNS}.\n`);
console.log('| Target | Instructions | `mc -filetype=obj` | `mc -disassemble` | `objdump -d` |\n| --- | ---: | ---: | ---: | ---: |');
for (const name of chosen) {
  const target = TARGETS[name];
  if (!target) throw new Error(`the targets are ${Object.keys(TARGETS).join(', ')}`);
  const folder = inputsOf(name, target);
  const machine = [`-triple=${target.triple}`, ...(target.cpu ?? [])];
  const jobs = [
    ['mc', ...machine, '-filetype=obj', join(folder, 'in.s'), '-o', '/dev/null'],
    ['mc', ...machine, '-disassemble', join(folder, 'in.txt')],
    ['objdump', '-d', join(folder, 'in.o')],
  ];
  const cells = jobs.map(([tool, ...args]) => {
    const time = (command) =>
      Math.min(...Array.from({ length: RUNS }, () => run([...command, ...args], { stdio: ['ignore', 'ignore', 'pipe'] }).seconds));
    return [[...TINSEL, tool], [`llvm-${tool}-19`]].map((command) => time(command).toFixed(2)).join(' / ');
  });
  const count = readFileSync(join(folder, 'in.txt'), 'latin1').split('\n').length - 1;
  console.log(`| ${name} | ${count.toLocaleString('en')} | ${cells.join(' | ')} |`);
}
