// Compiles every function of ROCm's device libraries that gfx942 supports. Then runs those that only compute, and compares with llc's builds.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { run } from '../bench/commands.mjs';
import { randomNumbers } from '../bench/gpu-launch.mjs';
import { emulate } from '../dist/library/emulator.js';
import { root } from './bundle.mjs';

const text = (initial) => ({ type: 'string', default: initial });
const { values: flags, positionals } = parseArgs({
  options: { only: text(''), llvm: text('22'), opt: text('O2'), seed: text('1') },
  allowPositionals: true,
});
if (positionals.length !== 1) throw new Error('give the folder that holds ocml.bc and ockl.bc');

const LACKING = /@llvm\.amdgcn\.image/;
const DEFINITION = /^define [\s\S]*?^}/gm;
const CONTROLS = 'isa_version_942 abi_version_500 correctly_rounded_sqrt_on daz_opt_off finite_only_off unsafe_math_off wavefrontsize64_on';
const COMPUTES =
  /^__(ocml_|ockl_(wfred|wfscan|mul|add|sub|clz|ctz|popcount|bfe|bitalign|bytealign|lerp|sad|msad|(un)?pack|median|[fsu]dot))/;
/** OpenCL sets no bound on the error of these. */
const UNBOUNDED = /_(native|lgamma)_/;
const LANES = 256;
const SLOT = 32;
const SLOTS = 4;
/** By type: its bytes, and for a floating-point one the bits of its fraction. */
const TYPES = { i8: [1], i16: [2], i32: [4], i64: [8], half: [2, 10], float: [4, 23], double: [8, 52] };
/** In units of the last place. The libraries allow fused and approximate operations, which the compilers choose differently. */
const TOLERANCE = 4n;

const folder = mkdtempSync(join(tmpdir(), 'tinsel-device-libs-'));
const library = (name) => join(positionals[0], `${name}.bc`);
const tinsel = [process.execPath, join(root, 'dist/tinsel.cjs'), 'llc', '-verify-machineinstrs', `-${flags.opt}`];

function build(compiler, ir) {
  const name = join(folder, 'out.o');
  run([...compiler, '-mcpu=gfx942', '-filetype=obj', '-o', name], { input: ir });
  return { name, bytes: new Uint8Array(readFileSync(name)) };
}

/** The definitions of a library that gfx942 supports, once they have compiled. */
function compileLibrary(name) {
  const all = run([`llvm-dis-${flags.llvm}`, library(name), '-o', '-']).stdout;
  const supported = all.match(DEFINITION).filter((definition) => !LACKING.test(definition));
  const emptied = (definition) => (LACKING.test(definition) ? `${definition.split('\n')[0]} unreachable }` : definition);
  build(tinsel, all.replace(DEFINITION, emptied));
  console.log(`${name}: ${supported.length} functions compile, and ${all.match(DEFINITION).length - supported.length} need images`);
  return supported;
}

function parseType(words) {
  const [type, count = 1, element] = /(?:<(\d+) x )?\b(i8|i16|i32|i64|half|float|double)\b>?/.exec(words) ?? [];
  return type && { type, count: Number(count), bytes: TYPES[element][0], fraction: TYPES[element][1] };
}

/** Undefined for a function that takes or gives anything but numbers. */
function signatureOf(definition) {
  const [, result, name, list] =
    /^define (.*?)@([\w.]+)\((.*)\)[^()]*\{$/m.exec(definition.replace(/ (range|nofpclass)\(.*?\)/g, '')) ?? [];
  if (!COMPUTES.test(name) || UNBOUNDED.test(name) || !name.match(flags.only) || /ptr|[[{%]/.test(result) || /ptr|[[{]/.test(list))
    return undefined;
  const parameters = list.split(', ').map(parseType);
  return parameters.every(Boolean) && parseType(result) ? { name, result: parseType(result), parameters } : undefined;
}

function kernelFor({ name, result, parameters }) {
  const place = (base, index) => `getelementptr [${SLOTS} x [${SLOT} x i8]], ptr addrspace(1) %${base}, i32 %id, i32 ${index}`;
  return `declare ${result.type} @${name}(${parameters.map(({ type }) => type)})
define amdgpu_kernel void @run${name}(ptr addrspace(1) %in, ptr addrspace(1) %out) {
%id = call i32 @llvm.amdgcn.workitem.id.x()
${parameters.map(({ type }, i) => `%from${i} = ${place('in', i)}\n%a${i} = load ${type}, ptr addrspace(1) %from${i}`).join('\n')}
%result = call ${result.type} @${name}(${parameters.map(({ type }, i) => `${type} %a${i}`)})
%to = ${place('out', 0)}
store ${result.type} %result, ptr addrspace(1) %to
ret void\n}\n`;
}

/** Mostly numbers near 1, with zeros, subnormal numbers, infinities, quiet NaNs and any others among them. */
function randomBits(random, { bytes, fraction }) {
  const below = (limit) => BigInt(Math.floor(Math.abs(random()) * Number(limit)));
  const any = BigInt.asUintN(8 * bytes, (below(2 ** 22) << 44n) ^ (below(2 ** 22) << 22n) ^ below(2 ** 22));
  const kind = Number(below(16));
  if (!fraction) return kind < 8 ? below(40) - 20n : any;
  const [shift, sign] = [BigInt(fraction), any & (1n << BigInt(8 * bytes - 1))];
  const top = (1n << BigInt(8 * bytes - 1 - fraction)) - 1n;
  if (kind < 3) return sign | [0n, top << shift, (2n * top + 1n) << (shift - 1n)][kind];
  const exponent = kind === 3 ? 0n : kind < 7 ? below(top) : (top >> 1n) + below(10) - 4n;
  return sign | (exponent << shift) | (kind === 15 ? 0n : BigInt.asUintN(fraction, any));
}

/** Where each element of a value in slot `index` lies, in every lane. */
const offsetsOf = ({ count, bytes }, index) =>
  Array.from({ length: LANES * count }, (_, i) => (Math.floor(i / count) * SLOTS + index) * SLOT + (i % count) * bytes);

function agree(actual, expected, { bytes, fraction }) {
  if (!fraction) return actual === expected;
  const sign = 1n << BigInt(8 * bytes - 1);
  const infinity = sign - (1n << BigInt(fraction));
  const [a, b] = [actual, expected].map((bits) => ((bits & ~sign) > infinity ? 2n * sign : bits & sign ? sign - bits : bits));
  return a - b <= TOLERANCE && b - a <= TOLERANCE;
}

/** Describes the first difference, if there is one. */
function compare(builds, { name, result, parameters }) {
  const random = randomNumbers(Number(flags.seed));
  const input = Buffer.alloc((LANES + 1) * SLOTS * SLOT);
  const read = (buffer, offset, { bytes }) => BigInt.asUintN(8 * bytes, buffer.readBigUInt64LE(offset));
  for (const [index, type] of parameters.entries()) {
    for (const offset of offsetsOf(type, index)) input.writeBigUInt64LE(BigInt.asUintN(64, randomBits(random, type)), offset);
  }
  const [actual, expected] = builds.map((object) => {
    const output = Buffer.alloc(input.length);
    emulate(object, { kernel: `run${name}`, grid: [LANES], block: [LANES], args: [input, output] });
    return output;
  });
  const at = offsetsOf(result, 0).find((offset) => !agree(read(actual, offset, result), read(expected, offset, result), result));
  if (at === undefined) return undefined;
  const hex = (buffer, offset, type) => `0x${read(buffer, offset, type).toString(16)}`;
  return `(${parameters.map((type, i) => hex(input, at + i * SLOT, type))}) is ${hex(actual, at, result)}, not ${hex(expected, at, result)}`;
}

const signatures = ['ocml', 'ockl'].flatMap(compileLibrary).flatMap((definition) => signatureOf(definition) ?? []);
const [kernels, linked] = [join(folder, 'kernels.ll'), join(folder, 'linked.bc')];
writeFileSync(kernels, `target triple = "amdgcn-amd-amdhsa"\n${signatures.map(kernelFor).join('')}`);
const needed = ['ocml', 'ockl', ...CONTROLS.split(' ').map((name) => `oclc_${name}`)].map(library);
run([`llvm-link-${flags.llvm}`, '-only-needed', '-internalize', kernels, ...needed, '-o', linked]);
const ir = run([`opt-${flags.llvm}`, '-O2', '-mcpu=gfx942', '-S', linked]).stdout;
const builds = [build(tinsel, ir), build([`llc-${flags.llvm}`, '-O2'], ir)];
rmSync(folder, { recursive: true });

let failed = 0;
for (const signature of signatures) {
  let problem;
  try {
    problem = compare(builds, signature);
  } catch (error) {
    problem = `: ${error.message}`;
  }
  if (problem === undefined) continue;
  failed++;
  console.log(`${signature.name}${problem}`);
}
console.log(`${signatures.length - failed} functions agree with llc's builds, and ${failed} do not`);
process.exitCode = failed === 0 && signatures.length > 0 ? 0 : 1;
