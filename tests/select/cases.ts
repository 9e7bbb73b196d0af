/** Runs trees on awkward inputs, on a processor or in the GPU emulator, and finds those that give wrong values. */
import { join } from 'node:path';
import type { TestContext } from 'vitest';
import { Op } from '../../src/mir/opcodes.ts';
import { elementBits, isFloat, laneCount, sizeInBytes, type Type } from '../../src/mir/types.ts';
import { emulate } from '../../src/tools/emulator/emulate.ts';
import { codeObject, LEVEL, SEED } from '../emulator/support.ts';
import { compute, cutLanes, joinLanes } from '../legalize/interpreter.ts';
import { Random } from '../legalize/programs.ts';
import * as soft from '../legalize/softfloat.ts';
import { buildProgram, ROOT, run, scratchFile, type TargetName } from '../support/tools.ts';
import { choicesOf, evaluate, fromDouble, inputIndex, inputsOf, parseTree, parseType, SLOT, type Tree, treeIr } from './expressions.ts';

export interface Case {
  readonly label: string;
  readonly tree: Tree;
}

/** Each case runs on this many records of three inputs. */
const ITEMS = 40;
const RECORD = 3 * SLOT;
const CASE_BYTES = ITEMS * RECORD;

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

function memoized(make) {
  const made = new Map();
  return (key) => made.get(key) ?? made.set(key, make(key)).get(key);
}

export function casesOf(rows: readonly (readonly string[])[]): Case[] {
  return rows.flatMap(([types, ...trees]) =>
    types
      .split(' ')
      .flatMap((type) => trees.flatMap(choicesOf).map((text) => ({ label: `${type} ${text}`, tree: parseTree(text, parseType(type)) }))),
  );
}

/** Values of `a` and `b` that chance would miss: zeros, NaNs, infinities, ties of rounding, and the limits of integers. */
function edgePairs(type: Type): bigint[][] {
  if (isFloat(type)) {
    const pairs = '0,-0 -0,0 NaN,1 1,NaN NaN,NaN Infinity,Infinity 0,-Infinity 0.5,0.5 -0.5,2 1.5,-1 2.5,0 -2.5,3 2147483648,1 1e19,-1';
    return pairs.split(' ').map((pair) => pair.split(',').map((text) => fromDouble(type, Number(text))));
  }
  const least = 1n << BigInt(elementBits(type) - 1);
  const [most, ones] = [least - 1n, 2n * least - 1n];
  // biome-ignore format: a table
  return [[0n, 0n], [0n, 1n], [ones, 1n], [ones, ones], [most, 1n], [most, least], [least, ones], [least, least]];
}

/** For each item, the lanes of its three inputs. The first items have an edge pair in one lane. Some lanes are equal, and no NaN signals. */
const drawn = memoized((type: Type) => {
  const random = new Random(SEED);
  const float = () => compute(Op.G_FCANONICALIZE, type, type, [random.float(type, random.pick([3, 8, 32, 64, 200, 200]))]);
  const draw = () => (isFloat(type) ? float() : random.integer(elementBits(type)));
  const edges = edgePairs(type);
  return times(ITEMS, (item) => {
    const a = times(laneCount(type), draw);
    const b = a.map((lane) => (random.below(6) ? draw() : lane));
    if (item < edges.length) [a[item % a.length], b[item % a.length]] = edges[item];
    return [a, b, a.map(draw)];
  });
});

const inputOf = (leaf: Tree, item: number): bigint[] => drawn(leaf.type)[item][inputIndex(leaf)];
const bytesOf = (type, lanes) =>
  Buffer.from(
    joinLanes(type, lanes)
      .toString(16)
      .padStart(2 * sizeInBytes(type), '0'),
    'hex',
  ).reverse();
const lanesIn = (type, bytes) =>
  cutLanes(
    type,
    BigInt(
      `0x${Buffer.from(bytes.subarray(0, sizeInBytes(type)))
        .reverse()
        .toString('hex')}`,
    ),
  );
const recordIn = (output, index, item) => output.subarray(index * CASE_BYTES + item * RECORD).subarray(0, RECORD);

const recordsOf = memoized(({ tree }: Case) => {
  const bytes = new Uint8Array(CASE_BYTES).fill(0xa5);
  for (const leaf of inputsOf(tree)) {
    for (let item = 0; item < ITEMS; item++) bytes.set(bytesOf(leaf.type, inputOf(leaf, item)), item * RECORD + SLOT * inputIndex(leaf));
  }
  return bytes;
});

const computed = memoized(({ tree }: Case) => times(ITEMS, (item) => evaluate(tree, (leaf) => inputOf(leaf, item))));

/** A line for each case whose records in `output` are wrong. The right values are those in `reference`, or else computed. */
export function mistakes(cases: readonly Case[], output: Uint8Array, reference?: Uint8Array): string[] {
  return cases.flatMap((each, index) => {
    const { label, tree } = each;
    const { type } = tree;
    const expected = reference ? times(ITEMS, (item) => lanesIn(type, recordIn(reference, index, item))) : computed(each);
    if (expected.flat().filter((bits) => bits !== undefined).length < ITEMS / 8) return [`${label} is nearly always poison`];
    const isNan = (bits) => isFloat(type) && soft.isNan(soft.decode(type, bits));
    const agree = (bits, actual) => bits === undefined || bits === actual || (isNan(bits) && isNan(actual));
    const rest = (record) => record.subarray(sizeInBytes(type));
    for (const [item, lanes] of expected.entries()) {
      const record = recordIn(output, index, item);
      if (Buffer.compare(rest(record), rest(recordIn(recordsOf(each), 0, item)))) return [`${label} writes beyond its result`];
      const actual = lanesIn(type, record);
      if (lanes.every((bits, lane) => agree(bits, actual[lane]))) continue;
      const hex = (values) => values.map((bits) => bits?.toString(16) ?? 'poison').join(' ');
      const inputs = inputsOf(tree).map((leaf) => `${leaf.name} = ${hex(inputOf(leaf, item))}`);
      return [`${label} is ${hex(actual)}, not ${hex(lanes)}, for ${inputs.join(', ')}`];
    }
    return [];
  });
}

export function runOnProcessor(context: TestContext, cases: readonly Case[], target: TargetName, flags: readonly string[]): Uint8Array {
  const functions = cases.map(({ tree }, n) => `define void @case${n}(ptr %p) {\n${treeIr(tree, 'ptr %p', 'ptr %p')}ret void\n}\n`);
  const table = `@cases = constant [${cases.length} x ptr] [${cases.map((_, n) => `ptr @case${n}`)}]\n`;
  const files = [scratchFile('cases.ll', table + functions.join('')), join(ROOT, 'tests/select/run-cases.c')];
  const program = buildProgram(context, files, { target, flags, linkFlags: [`-DITEMS=${ITEMS}`, `-DRECORD=${RECORD}`] });
  const { status, stderr, bytes } = run(program, { input: Buffer.concat(cases.map(recordsOf)) });
  if (status !== 0) throw new Error(`the cases ended with ${status}\n${stderr}`);
  return bytes;
}

/** Each launch reads the whole code object, so a kernel has many cases. */
const KERNEL_CASES = 64;

/** With an item in each `workgroup`, the inputs are uniform, and the scalar unit computes what it can. */
export function runOnGpu(context: TestContext, cases: readonly Case[], itemIn: 'workitem' | 'workgroup', compiler: string): Uint8Array {
  const kernels = times(Math.ceil(cases.length / KERNEL_CASES), (kernel) => {
    const first = kernel * KERNEL_CASES;
    const bodies = cases.slice(first, first + KERNEL_CASES).map(
      ({ tree }, n) => `%from${n} = getelementptr [${ITEMS} x [${RECORD} x i8]], ptr addrspace(4) %in, i32 ${first + n}, i32 %id
%to${n} = getelementptr [${ITEMS} x [${RECORD} x i8]], ptr addrspace(1) %out, i32 ${first + n}, i32 %id
${treeIr(tree, `ptr addrspace(4) %from${n}`, `ptr addrspace(1) %to${n}`, `v${n}.`)}`,
    );
    return `define amdgpu_kernel void @cases${kernel}(ptr addrspace(4) %in, ptr addrspace(1) %out) {
%id = call i32 @llvm.amdgcn.${itemIn}.id.x()\n${bodies.join('')}ret void\n}\n`;
  });
  const object = codeObject(context, compiler, kernels.join(''), [LEVEL]);
  const args = times(2, () => new Uint8Array(Buffer.concat(cases.map(recordsOf))));
  for (const kernel of kernels.keys())
    emulate(object, { kernel: `cases${kernel}`, grid: [ITEMS], block: [itemIn === 'workitem' ? ITEMS : 1], args });
  return args[1];
}
