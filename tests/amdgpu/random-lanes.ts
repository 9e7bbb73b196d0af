/** Random kernels over any control-flow graph, irreducible ones included, with what each lane must compute. */
import { randomSource } from '../select/random-functions.ts';

export interface Shape {
  readonly blocks: number;
  /** Variables that start out the same in all lanes, and that start out different. */
  readonly uniform: number;
  readonly divergent: number;
  /** The graph is in a function that the kernel calls. */
  readonly isCalled: boolean;
}

const OPERATIONS = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => Math.imul(a, b),
  xor: (a, b) => a ^ b,
};
const FLAGS = 3;
const FUEL = 12;

const HELPER = `
define internal i32 @stir(i32 %x) noinline {
start:
  br label %loop
loop:
  %value = phi i32 [%x, %start], [%next, %loop]
  %next = lshr i32 %value, 7
  %again = icmp ugt i32 %next, 500
  br i1 %again, label %loop, label %done
done:
  ret i32 %next
}`;

function stir(x) {
  let value = x >>> 7;
  while (value > 500) value >>>= 7;
  return value;
}

/** The variables live in memory, so that promotion makes the phis. Each value below is its text and how to compute it. */
export function randomKernel(seed: number, shape: Shape) {
  const below = randomSource(seed);
  const count = shape.uniform + shape.divergent;
  const lines = [];
  let names = 0;
  const define = (text, value) => {
    lines.push(`  %t${names} = ${text}`);
    return { name: `%t${names++}`, value };
  };
  const word = (index) => define(`load i32, ptr addrspace(5) %v${index}`, (state) => state.words[index]);
  const anyWord = (isUniform) => word(below(isUniform ? shape.uniform : count));
  const constant = (number) => ({ name: `${number}`, value: () => number });
  const combine = (operation, a, b) =>
    define(`${operation} i32 ${a.name}, ${b.name}`, (state) => OPERATIONS[operation](a.value(state), b.value(state)) | 0);
  const condition = (isUniform) => {
    if (below(4) === 0) {
      const index = isUniform ? 0 : below(FLAGS);
      return define(`load i1, ptr addrspace(5) %f${index}`, (state) => state.flags[index]);
    }
    const [source, mask] = [anyWord(isUniform), [1, 2, 4, 6, 31][below(5)]];
    const bits = define(`and i32 ${source.name}, ${mask}`, (state) => source.value(state) & mask);
    const isZero = below(2) === 0;
    return define(`icmp ${isZero ? 'eq' : 'ne'} i32 ${bits.name}, 0`, (state) => (bits.value(state) === 0) === isZero);
  };
  const expression = (isUniform) => {
    const a = anyWord(isUniform);
    const kind = below(12);
    if (kind === 0 && !isUniform) return define(`call i32 @stir(i32 ${a.name})`, (state) => stir(a.value(state)));
    const b = below(3) === 0 ? constant(below(200) - 50) : anyWord(isUniform);
    if (kind > 2) return combine(Object.keys(OPERATIONS)[below(4)], a, b);
    const test = condition(isUniform);
    return define(`select i1 ${test.name}, i32 ${a.name}, i32 ${b.name}`, (state) => (test.value(state) ? a : b).value(state));
  };
  const statement = () => {
    const isFlag = below(4) === 0;
    const index = below(isFlag ? FLAGS : count);
    const value = isFlag ? condition(index === 0) : expression(index < shape.uniform);
    lines.push(`  store ${isFlag ? 'i1' : 'i32'} ${value.name}, ptr addrspace(5) %${isFlag ? 'f' : 'v'}${index}`);
    return (state) => {
      (isFlag ? state.flags : state.words)[index] = value.value(state);
    };
  };
  const finish = () => {
    let sum = constant(0);
    for (let index = 0; index < count; index++) sum = combine('add', combine('mul', sum, constant(31)), word(index));
    lines.push(shape.isCalled ? `  ret i32 ${sum.name}` : `  store i32 ${sum.name}, ptr addrspace(1) %place\n  ret void`);
    return () => undefined;
  };
  // Each branch that may go back has its own fuel, which keeps it as uniform as its condition.
  const terminator = (block) => {
    if (block === shape.blocks - 1 || (block > 2 && count < 20 && below(12) === 0)) return finish();
    const forward = () => block + 1 + below(Math.min(4, shape.blocks - block - 1));
    const next = below(2) === 0 ? block + 1 : forward();
    if (below(5) === 0) {
      lines.push(`  br label %b${next}`);
      return () => next;
    }
    const test = condition(below(3) === 0);
    const other = below(3) === 0 ? Math.max(0, block - below(6)) : forward();
    let { name } = test;
    if (other <= block) {
      const left = define(`load i32, ptr addrspace(5) %fuel${block}`, undefined);
      lines.push(`  store i32 ${combine('sub', left, constant(1)).name}, ptr addrspace(5) %fuel${block}`);
      name = define(`and i1 ${name}, ${define(`icmp sgt i32 ${left.name}, 0`, undefined).name}`, undefined).name;
    }
    lines.push(`  br i1 ${name}, label %b${other}, label %b${next}`);
    return (state) => ((other > block || state.fuel[block]-- > 0) && test.value(state) ? other : next);
  };

  const variable = (name, type, initial) =>
    lines.push(`  %${name} = alloca ${type}, addrspace(5)\n  store ${type} ${initial}, ptr addrspace(5) %${name}`);
  const sources = [
    { name: '%n', value: ({ n }) => n },
    { name: '%id', value: ({ id }) => id },
  ];
  const initial = Array.from({ length: count }, (_, index) =>
    combine('add', combine('mul', sources[Number(index >= shape.uniform)], constant(2 * index + 1)), constant(index)),
  );
  for (const [index, { name }] of initial.entries()) variable(`v${index}`, 'i32', name);
  for (let index = 0; index < FLAGS; index++) variable(`f${index}`, 'i1', index % 2);
  for (let block = 0; block < shape.blocks; block++) variable(`fuel${block}`, 'i32', FUEL);
  lines.push('  br label %b0');
  const blocks = Array.from({ length: shape.blocks }, (_, block) => {
    lines.push(`b${block}:`);
    return { statements: Array.from({ length: below(4 + (count >> 4)) }, statement), next: terminator(block) };
  });

  const prologue = '  %id = call i32 @llvm.amdgcn.workitem.id.x()\n  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id';
  const call = '  %result = call i32 @graph(i32 inreg %n, i32 %id)\n  store i32 %result, ptr addrspace(1) %place\n  ret void';
  const ir = [
    'target triple = "amdgcn-amd-amdhsa"\ndeclare i32 @llvm.amdgcn.workitem.id.x()',
    HELPER,
    ...(shape.isCalled ? ['define internal i32 @graph(i32 inreg %n, i32 %id) noinline {', ...lines, '}'] : []),
    'define amdgpu_kernel void @test(ptr addrspace(1) %out, i32 %n) {',
    prologue,
    ...(shape.isCalled ? [call] : lines),
    '}',
  ].join('\n');
  const lane = (id, n) => {
    const words = initial.map(({ value }) => value({ id, n }));
    const state = { words, flags: Array.from({ length: FLAGS }, (_, index) => index % 2 === 1), fuel: blocks.map(() => FUEL) };
    for (let block = 0; block !== undefined; block = blocks[block].next(state)) for (const run of blocks[block].statements) run(state);
    return words.reduce((sum, value) => (Math.imul(sum, 31) + value) | 0, 0);
  };
  return { ir, lane };
}
