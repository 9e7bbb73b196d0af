// Time of `tinsel uniformity` beside opt on a 10 MB module, and its growth on large graphs. docs/uniformity.md gives the method.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { run } from './commands.mjs';

const RUNS = 3;
const TINSEL = [process.execPath, fileURLToPath(new URL('../dist/tinsel.cjs', import.meta.url)), 'uniformity', '-format=json'];

const OPT_SILENT = ['opt-22', '-mcpu=gfx942', '-disable-output', '-passes=require<uniformity>'];
const OPT = ['opt-22', '-mcpu=gfx942', '-disable-output', '-passes=print<uniformity>'];

const repeat = (count, text) => Array.from({ length: count }, (_, i) => text(i)).join('');
const define = (name, body) =>
  `define void @${name}(i32 %lane, i32 inreg %n, ptr addrspace(1) inreg %p) {\nentry:\n  br label %b0\n${body}}\n`;
const test = (i, value, yes, no) => `  %c${i} = icmp eq i32 %${value}, ${i}\n  br i1 %c${i}, label %${yes}, label %${no}\n`;

/** Each gives a function's blocks, from `b0` on. */
const SHAPES = {
  'Loops in a row': (count) =>
    `${repeat(
      count,
      (i) => `b${i}:\n  br label %l${i}\nl${i}:\n  %i${i} = phi i32 [ 0, %b${i} ], [ %k${i}, %j${i} ]
  %a${i} = getelementptr i32, ptr addrspace(1) %p, i32 %i${i}\n  %v${i} = load i32, ptr addrspace(1) %a${i}
${test(i, i % 3 ? `v${i}` : 'lane', `t${i}`, `j${i}`)}t${i}:\n  %m${i} = mul i32 %v${i}, %n\n  br label %j${i}
j${i}:\n  %w${i} = phi i32 [ %v${i}, %l${i} ], [ %m${i}, %t${i} ]\n  store i32 %w${i}, ptr addrspace(1) %a${i}
  %k${i} = add i32 %i${i}, 1\n  %d${i} = icmp eq i32 %k${i}, %${i % 2 ? 'n' : 'lane'}\n  br i1 %d${i}, label %b${i + 1}, label %l${i}\n`,
    )}b${count}:\n  ret void\n`,
  'Early exits to one block': (count) =>
    `${repeat(count, (i) => `b${i}:\n${test(i, 'lane', 'end', `b${i + 1}`)}`)}b${count}:\n  br label %end\nend:\n  ret void\n`,
  'Nested branches': (count) =>
    `${repeat(count, (i) => `b${i}:\n${test(i, 'lane', `b${i + 1}`, `j${i}`)}j${i + 1}:\n  br label %j${i}\n`)}` +
    `b${count}:\n  br label %j${count}\nj0:\n  ret void\n`,
  'Nested loops': (count) =>
    `${repeat(count, (i) => `b${i}:\n  br label %b${i + 1}\nj${i + 1}:\n${test(i, 'lane', `b${i}`, `j${i}`)}`)}` +
    `b${count}:\n  br label %j${count}\nj0:\n  ret void\n`,
  'Irreducible loops in a row': (count) =>
    `${repeat(count, (i) => `b${i}:\n${test(i, 'lane', `p${i}`, `q${i}`)}p${i}:\n  br label %q${i}\nq${i}:\n  br i1 %c${i}, label %p${i}, label %b${i + 1}\n`)}` +
    `b${count}:\n  ret void\n`,
};

const folder = mkdtempSync(join(tmpdir(), 'tinsel-bench-'));
function times(functions, tools) {
  const file = join(folder, 'input.ll');
  writeFileSync(file, `target triple = "amdgcn-amd-amdhsa"\n${functions}`);
  const once = (tool) => run([...tool, file], { stdio: 'ignore' }).seconds;
  return tools.map((tool) => Math.min(...Array.from({ length: RUNS }, () => once(tool))).toFixed(2));
}

const kernels = repeat(1000, (i) => define(`f${i}`, SHAPES['Loops in a row'](24)));
console.log(`Seconds, the best of ${RUNS}.\n\n| Module | Tinsel | opt 22 | opt 22, printing nothing |\n| --- | ---: | ---: | ---: |`);
console.log(`| 1,000 functions, ${(kernels.length / 1e6).toFixed(1)} MB | ${times(kernels, [TINSEL, OPT, OPT_SILENT]).join(' | ')} |`);
const SIZES = [10_000, 40_000];
console.log(`\n| One function of | ${SIZES.map((size) => size.toLocaleString('en')).join(' | ')} |\n| --- | ---: | ---: |`);
for (const [name, shape] of Object.entries(SHAPES)) {
  console.log(`| ${name} | ${SIZES.map((size) => times(define('f', shape(size)), [TINSEL])).join(' | ')} |`);
}
rmSync(folder, { recursive: true });
