/** IR operations on many types, as a program for the host and as kernels, with inputs that favour the awkward values. */
import { randomNumbers } from '../../bench/gpu-launch.mjs';
import { fromHalf, toHalf } from '../../src/tools/emulator/floats.ts';

/** Each operand and result has a slot of this many bytes. */
export const SLOT = 16;
export const ITEMS = 256;

export interface Case {
  readonly name: string;
  readonly type: string;
  readonly result: string;
  /** Computes `%r` from `%a`, `%b` and `%c`. */
  readonly body: string;
}

const FLOAT_BITS = { half: 16, float: 32, double: 64 };
const elementOf = (type) => type.replace(/<\d+ x |>/g, '');
const countOf = (type) => Number(/\d+(?= x)/.exec(type)?.[0] ?? 1);
const bitsOf = (type) => FLOAT_BITS[elementOf(type)] ?? Number(elementOf(type).slice(1));
const isFloat = (type) => elementOf(type) in FLOAT_BITS;
const like = (type, element) => type.replace(elementOf(type), element);
const mangled = (type) => `${countOf(type) > 1 ? `v${countOf(type)}` : ''}${isFloat(type) ? 'f' : 'i'}${bitsOf(type)}`;
const constant = (type, value) => (countOf(type) > 1 ? `<${Array(countOf(type)).fill(`${elementOf(type)} ${value}`)}>` : `${value}`);
const call = (type, name, operands, extra = '') =>
  `call ${type} @llvm.${name}.${mangled(type)}(${[...operands].map((x) => `${type} %${x}`)}${extra})`;

function integerCases(t: string): [string, string, string?][] {
  const mask = like(t, 'i1');
  const k = (value) => constant(t, value);
  return [
    ...'add sub mul and or xor'.split(' ').map((op) => [op, `%r = ${op} ${t} %a, %b`]),
    ...'shl lshr ashr'.split(' ').map((op) => [op, `%n = and ${t} %b, ${k(bitsOf(t) - 1)}\n%r = ${op} ${t} %a, %n`]),
    ...'udiv urem sdiv srem'.split(' ').map((op) => {
      const safe = `%z = add ${t} %b, ${k(1)}\n%bad = icmp ult ${t} %z, ${k(2)}\n%d = select ${mask} %bad, ${t} ${k(7)}, ${t} %b`;
      return [op, `${safe}\n%r = ${op} ${t} %a, %d`];
    }),
    ...'udiv sdiv'.split(' ').map((op) => [`${op}7`, `%r = ${op} ${t} %a, ${k(7)}`]),
    ...'eq ne ult ule sgt sge'.split(' ').map((op) => [op, `%p = icmp ${op} ${t} %a, %b\n%r = select ${mask} %p, ${t} %c, ${t} %a`]),
    ...'smin smax umin umax sadd.sat ssub.sat uadd.sat usub.sat'.split(' ').map((op) => [op, `%r = ${call(t, op, 'ab')}`]),
    ...'abs ctlz cttz'.split(' ').map((op) => [op, `%r = ${call(t, op, 'a', ', i1 false')}`]),
    ...['ctpop', 'bitreverse', ...(bitsOf(t) > 8 ? ['bswap'] : [])].map((op) => [op, `%r = ${call(t, op, 'a')}`]),
    ...'fshl fshr'.split(' ').map((op) => [op, `%r = ${call(t, op, 'abc')}`]),
    ['mad', `%p = mul ${t} %a, %b\n%r = add ${t} %p, %c`],
    ['min3', `%p = ${call(t, 'smin', 'ab')}\n%r = ${call(t, 'smin', 'pc')}`],
    ['med3', `%p = ${call(t, 'smax', 'a', `, ${t} ${k(-9)}`)}\n%r = ${call(t, 'smin', 'p', `, ${t} ${k(40)}`)}`],
    ['bfi', `%p = xor ${t} %b, %c\n%q = and ${t} %p, %a\n%r = xor ${t} %q, %c`],
    ['field', `%p = shl ${t} %a, ${k(2)}\n%r = ashr ${t} %p, ${k(5)}`],
    ['bytes', `%p = lshr ${t} %a, ${k(bitsOf(t) / 2)}\n%q = and ${t} %b, ${k(127)}\n%r = mul ${t} %p, %q`],
    ...Object.keys(FLOAT_BITS).flatMap((float) =>
      countOf(t) * FLOAT_BITS[float] > 8 * SLOT
        ? []
        : ['sitofp', 'uitofp'].map((op) => [`${op}.${float}`, `%r = ${op} ${t} %a to ${like(t, float)}`, like(t, float)]),
    ),
  ];
}

function floatCases(t: string): [string, string, string?][] {
  const others = Object.keys(FLOAT_BITS).filter((float) => float !== elementOf(t));
  const zero = constant(t, '0.0');
  return [
    ...'fadd fsub fmul fdiv'.split(' ').map((op) => [op, `%r = ${op} ${t} %a, %b`]),
    ...'sqrt floor ceil trunc rint round'.split(' ').map((op) => [op, `%r = ${call(t, op, 'a')}`]),
    // Adding zero hides which of two zeros was chosen.
    ...'minnum maxnum'.split(' ').map((op) => [op, `%p = ${call(t, op, 'ab')}\n%r = fadd ${t} %p, ${zero}`]),
    ...'minimum maximum copysign'.split(' ').map((op) => [op, `%r = ${call(t, op, 'ab')}`]),
    ['fma', `%r = ${call(t, 'fma', 'abc')}`],
    ['modifiers', `%p = fneg ${t} %a\n%q = ${call(t, 'fabs', 'b')}\n%r = ${call(t, 'fma', 'pqc')}`],
    ['constants', `%p = fmul ${t} %a, ${constant(t, '-4.0')}\n%r = fadd ${t} %p, ${constant(t, '1.25')}`],
    [
      'clamp',
      `%p = fadd ${t} %a, %b\n%q = ${call(t, 'maxnum', 'p', `, ${t} ${zero}`)}
%s = ${call(t, 'minnum', 'q', `, ${t} ${constant(t, '1.0')}`)}\n%r = fadd ${t} %s, ${zero}`,
    ],
    ...'oeq one olt ule ugt oge ord uno ueq'
      .split(' ')
      .map((op) => [op, `%p = fcmp ${op} ${t} %a, %b\n%r = select ${like(t, 'i1')} %p, ${t} %c, ${t} %a`]),
    ...[0x2a6, 0x158].map((classes) => [
      `class${classes}`,
      `%p = call ${like(t, 'i1')} @llvm.is.fpclass.${mangled(t)}(${t} %a, i32 ${classes})\n%r = zext ${like(t, 'i1')} %p to ${like(t, 'i32')}`,
      like(t, 'i32'),
    ]),
    ...others.map((to) => [`to.${to}`, `%r = ${FLOAT_BITS[to] > bitsOf(t) ? 'fpext' : 'fptrunc'} ${t} %a to ${like(t, to)}`, like(t, to)]),
    ...['i16', 'i32', 'i64'].flatMap((integer) => {
      const to = like(t, integer);
      return ['fptosi', 'fptoui'].map((op) => [
        `${op}.${integer}`,
        `%r = call ${to} @llvm.${op}.sat.${mangled(to)}.${mangled(t)}(${t} %a)`,
        to,
      ]);
    }),
  ];
}

export function casesOf(type: string): Case[] {
  return (isFloat(type) ? floatCases : integerCases)(type).map(([name, body, result = type]) => ({ name, type, result, body }));
}

function item({ type, result, body }: Case, pointer: string): string {
  const operand = (name, index) =>
    `%${name}.at = getelementptr [3 x [${SLOT} x i8]], ${pointer} %in, i32 %id, i32 ${index}\n%${name} = load ${type}, ${pointer} %${name}.at`;
  const output = `%r.at = getelementptr [${SLOT} x i8], ${pointer} %out, i32 %id\nstore ${result} %r, ${pointer} %r.at`;
  return `${['a', 'b', 'c'].map(operand).join('\n')}\n${body}\n${output}\nret void`;
}

/** `lanes.NAME` has an item in each lane. `waves.NAME` has one in each group, so that it computes on the scalar unit where it can. */
export function kernelsIr(cases: readonly Case[]): string {
  const kernel = (name, id, each) =>
    `define amdgpu_kernel void @${name}.${each.name}(ptr addrspace(1) noalias %in, ptr addrspace(1) %out) {
%id = call i32 @llvm.amdgcn.${id}.id.x()\n${item(each, 'ptr addrspace(1)')}\n}\n`;
  return cases.map((each) => kernel('lanes', 'workitem', each) + kernel('waves', 'workgroup', each)).join('');
}

/** Reads the inputs from standard input, and writes each case's results. */
export function hostIr(cases: readonly Case[]): string {
  const bytes = ITEMS * SLOT;
  const functions = cases.map((each, n) => `define void @case${n}(ptr %in, ptr %out, i32 %id) {\n${item(each, 'ptr')}\n}\n`);
  const calls = cases.map((_, n) => `call void @case${n}(ptr @in, ptr getelementptr (i8, ptr @out, i32 ${n * bytes}), i32 %id)\n`);
  return `@in = global [${3 * bytes} x i8] zeroinitializer, align 16
@out = global [${cases.length * bytes} x i8] zeroinitializer, align 16
declare i64 @read(i32, ptr, i64)
declare i64 @write(i32, ptr, i64)
${functions.join('')}
define i32 @main() {
entry:
  call i64 @read(i32 0, ptr @in, i64 ${3 * bytes})
  br label %loop
loop:
  %id = phi i32 [0, %entry], [%next, %loop]
  ${calls.join('')}
  %next = add i32 %id, 1
  %more = icmp ult i32 %next, ${ITEMS}
  br i1 %more, label %loop, label %done
done:
  call i64 @write(i32 1, ptr @out, i64 ${cases.length * bytes})
  ret i32 0
}`;
}

const ARRAYS = {
  i8: Uint8Array,
  i16: Uint16Array,
  i32: Uint32Array,
  i64: BigUint64Array,
  half: Uint16Array,
  float: Float32Array,
  double: Float64Array,
};

export function inputsOf(type: string, seed: number): Uint8Array {
  const random = randomNumbers(seed);
  const below = (limit) => Math.floor(Math.abs(random()) * limit);
  const pick = (...choices) => choices[below(choices.length)];
  const bits = bitsOf(type);
  const word = () => (BigInt(below(2 ** 32) ^ below(2 ** 16)) << 32n) ^ BigInt(below(2 ** 32) ^ below(2 ** 16));
  const integer = () =>
    pick(word(), word() >> BigInt(below(64)), BigInt(below(9) - 4), (1n << BigInt(pick(bits - 1, below(bits)))) - BigInt(below(2)));
  const range = { 16: 25, 32: 150, 64: 1075 }[bits];
  const dense = () => random() + random() * 2 ** -30;
  const scaled = (exponent) => dense() * 2 ** (exponent >> 1) * 2 ** (exponent - (exponent >> 1));
  const special = () => pick(0, -0, 1, -1, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY, Number.NaN, below(16) / 2 - 4);
  const float = () =>
    pick(dense(), scaled(below(66)), scaled(below(2 * range) - range), scaled(pick(-1, 1) * (range - below(range / 5))), special());
  const element = () =>
    !isFloat(type) ? (bits === 64 ? integer() : Number(BigInt.asUintN(bits, integer()))) : bits === 16 ? toHalf(float()) : float();
  return new Uint8Array(ARRAYS[elementOf(type)].from({ length: (3 * ITEMS * SLOT * 8) / bits }, element).buffer);
}

/** The values in a slot, with all NaNs alike. */
export function valuesIn(bytes: Uint8Array, slot: number, type: string): unknown[] {
  const values = [...new ARRAYS[elementOf(type)](bytes.buffer, slot * SLOT, countOf(type))];
  return elementOf(type) === 'half' ? values.map(fromHalf) : values;
}
