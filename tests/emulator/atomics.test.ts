import { expect, test } from 'vitest';
import { compileToAssembly } from '../../src/api/index.ts';
import { emulate } from '../../src/tools/emulator/emulate.ts';
import { fromHalf, toHalf } from '../../src/tools/emulator/floats.ts';
import { mustRun, requireTool, TINSEL } from '../support/tools.ts';
import { COMPILERS, codeObject, LEVEL } from './support.ts';

const LANES = 64;
const same = (value) => value;
const integers = (Type, bits) => ({
  Type,
  to: bits === 64 ? same : Number,
  from: (raw) => BigInt(raw),
  round: (value) => BigInt.asIntN(bits, value),
  bits,
});
const floats = (Type, to = same, from = same) => ({ Type, to, from, round: same });
const TYPES = {
  i8: integers(Int8Array, 8),
  i16: integers(Int16Array, 16),
  i32: integers(Int32Array, 32),
  i64: integers(BigInt64Array, 64),
  half: floats(Uint16Array, toHalf, fromHalf),
  float: floats(Float32Array),
  double: floats(Float64Array),
};
/** `u` reads a value as unsigned. Numbers are small and whole, so that no float rounds. */
const OPERATIONS = {
  xchg: (_, b) => b,
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  and: (a, b) => a & b,
  nand: (a, b) => ~(a & b),
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  max: (a, b) => (a - b > 0 ? a : b),
  min: (a, b) => (a - b < 0 ? a : b),
  umax: (a, b, u) => (u(a) > u(b) ? a : b),
  umin: (a, b, u) => (u(a) < u(b) ? a : b),
  uinc_wrap: (a, b, u) => (u(a) >= u(b) ? 0n : a + 1n),
  udec_wrap: (a, b, u) => (a === 0n || u(a) > u(b) ? b : a - 1n),
  cmpxchg: (a, b) => (a === -2n ? b : a),
  fadd: (a, b) => a + b,
  fsub: (a, b) => a - b,
  fmax: (a, b) => Math.max(a, b),
  fmin: (a, b) => Math.min(a, b),
};
/** Where the cells are, and the address space of the pointer that reaches them. */
const SPACES = { global: [1, 1], local: [3, 3], 'flat.global': [1, 0], 'flat.local': [3, 0], 'flat.private': [5, 0] };

/** Each lane updates a cell of its own, so narrow neighbours contend for a word. */
function kernel(name, type, operation, [home, through], scope) {
  const at = (value, base, space, index = '%id') => `%${value} = getelementptr ${type}, ptr addrspace(${space}) ${base}, i32 ${index}`;
  const pointer = `ptr addrspace(${through}) %pointer`;
  const update =
    operation === 'cmpxchg'
      ? `%pair = cmpxchg ${pointer}, ${type} -2, ${type} %b ${scope} acq_rel monotonic\n%old = extractvalue { ${type}, i1 } %pair, 0`
      : `%old = atomicrmw ${operation} ${pointer}, ${type} %b ${scope} monotonic`;
  return `define amdgpu_kernel void @${name}(ptr addrspace(1) %cells, ptr addrspace(1) %data) {
%id = call i32 @llvm.amdgcn.workitem.id.x()
${at('cell', '%cells', 1)}
${at('datum', '%data', 1)}
${home === 5 ? `%home = alloca ${type}, addrspace(5)` : at('home', home === 3 ? '@shared' : '%cells', home)}
%a = load ${type}, ptr addrspace(1) %cell
%b = load ${type}, ptr addrspace(1) %datum
store ${type} %a, ptr addrspace(${home}) %home
%cast = ${home === through ? 'bitcast' : 'addrspacecast'} ptr addrspace(${home}) %home to ptr addrspace(${through})
%pointer = call ptr addrspace(${through}) asm "", "=v,0"(ptr addrspace(${through}) %cast)
fence syncscope("workgroup") release
${update}
fence syncscope("workgroup") acquire
%new = load ${type}, ptr addrspace(${home}) %home
store ${type} %new, ptr addrspace(1) %cell
store ${type} %old, ptr addrspace(1) %datum
ret void\n}\n`;
}

for (const compiler of COMPILERS) {
  test.for(Object.keys(TYPES))(`atomic operations on %s from ${compiler} update each kind of memory`, (type, context) => {
    const { Type, to, from, round, bits } = TYPES[type];
    const operations = Object.keys(OPERATIONS).filter((name) => name === 'xchg' || name.startsWith('f') === !bits);
    const cases = operations.flatMap((operation) =>
      Object.keys(SPACES).map((space, n) => ({
        operation,
        space,
        name: `${operation}.${space}`,
        scope: n % 2 ? '' : 'syncscope("agent")',
      })),
    );
    const kernels = cases.map(({ name, operation, space, scope }) => kernel(name, type, operation, SPACES[space], scope));
    const object = codeObject(context, compiler, `@shared = addrspace(3) global [${LANES} x i64] poison\n${kernels.join('')}`, [LEVEL]);
    const numbers = (make) => Array.from({ length: LANES }, (_, lane) => (bits ? BigInt : Number)(make(lane)));
    const [a, b] = [numbers((lane) => (lane % 8) - 4), numbers((lane) => (lane >> 3) - 3)];
    for (const { name, operation } of cases) {
      const [cells, data] = [a, b].map((values) => Type.from(values, (value) => to(value)));
      emulate(object, { kernel: name, grid: [LANES], block: [LANES], args: [cells, data] });
      const expected = a.map((old, lane) => round(OPERATIONS[operation](old, b[lane], (value) => BigInt.asUintN(bits, value))));
      expect([Array.from(cells, from), Array.from(data, from)], name).toEqual([expected, a]);
    }
  });
}

test.for([
  ['atomicrmw add ptr %p, i64 1 monotonic', 'flat_atomic_add_x2'],
  ['atomicrmw fadd ptr %p, double 1.0 monotonic', 'flat_atomic_cmpswap_x2'],
  ['cmpxchg ptr %p, i64 1, i64 2 monotonic monotonic', 'flat_atomic_cmpswap_x2'],
])('%s keeps private addresses from the instruction, which would drop them', ([statement, instruction]) => {
  const assembly = compileToAssembly(`define void @f(ptr %p) { ${statement}\nret void }`, { triple: 'amdgcn-amd-amdhsa', verify: true });
  for (const part of ['src_private_base', 'scratch_store_dwordx2', instruction]) expect(assembly).toContain(part);
});

/** By function: its accesses with their cache bits, its cache operations, and the counters that it drains between them. */
function orderings(assembly) {
  return [...assembly.matchAll(/^"?(order[^:"]*)"?:([\s\S]*?)s_endpgm/gm)].map(([, name, text]) => {
    const steps = [...text.matchAll(/^\s*(?:(?:global|flat|ds)_\w+.*?((?: sc[01]| nt)*)$|(buffer_.*)|s_waitcnt (.*))/gm)].flatMap(
      ([, bits, cache, waits]) =>
        waits?.match(/\w+(?=\(0\))/g)?.map((counter) => `wait ${counter}`) ?? (waits ? [] : (cache ?? `access${bits}`)),
    );
    return { name, steps: steps.slice(steps.indexOf('access'), steps.lastIndexOf('access') + 1) };
  });
}

test("atomics and fences have the cache operations of llc's code, and no fewer waits on vector memory", (context) => {
  const statements = {
    load: ['monotonic acquire seq_cst', (p, order) => `%r = load atomic i32, ${p} ${order}, align 4`],
    store: ['monotonic release seq_cst', (p, order) => `store atomic i32 %id, ${p} ${order}, align 4`],
    update: ['monotonic acquire release seq_cst', (p, order) => `%r = atomicrmw add ${p}, i32 %id ${order}`],
    exchange: [
      'acquire release',
      (p, order) => `%r = cmpxchg ${p}, i32 %id, i32 1 ${order} monotonic\n%old = extractvalue { i32, i1 } %r, 0`,
    ],
    fence: ['acquire release seq_cst', (_, order) => `fence ${order}`],
  };
  const functions = Object.entries(statements).flatMap(([kind, [orders, statement]]) =>
    ['wavefront', 'workgroup', 'agent', 'agent-one-as', ''].flatMap((scope) =>
      orders.split(' ').map(
        (order) => `define amdgpu_kernel void @"order ${kind} ${scope} ${order}"(ptr addrspace(1) %base) {
%id = call i32 @llvm.amdgcn.workitem.id.x()
%p = getelementptr [4096 x i8], ptr addrspace(1) %base, i32 %id
%before = getelementptr i8, ptr addrspace(1) %p, i32 1024
%after = getelementptr i8, ptr addrspace(1) %p, i32 2048
store i32 %id, ptr addrspace(1) %before
${statement('ptr addrspace(1) %p', `syncscope("${scope}") ${order}`)}
store i32 %id, ptr addrspace(1) %after
${kind === 'exchange' ? 'call void asm sideeffect "; $0", "v"(i32 %old)' : ''}
ret void\n}\n`,
      ),
    ),
  );
  const compile = (command) =>
    orderings(mustRun([...command, '-mtriple=amdgcn-amd-amdhsa', '-mcpu=gfx942', '-o', '-'], { input: functions.join('') }));
  const [ours, theirs] = [compile([...TINSEL, 'llc']), compile([requireTool(context, 'llc')])];
  expect(ours).toHaveLength(functions.length);
  const wrong = theirs.flatMap(({ name, steps }) => {
    const mine = ours.find((each) => each.name === name).steps;
    const [actual, wanted] = [mine, steps].map((list) => list.filter((step) => step !== 'wait lgkmcnt').join(','));
    // We may wait where llc does not.
    const pattern = new RegExp(`^${wanted.replaceAll(',', ',(wait vmcnt,)*')}$`);
    return pattern.test(actual) ? [] : [`${name}: ${actual}, not ${wanted}`];
  });
  expect(wrong).toEqual([]);
});
