/** Runs each vector operation beside the same operation on scalars, lane by lane. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runProgram, scratchFile } from '../support/tools.ts';

const BITS = { i8: 8, i16: 16, i32: 32, i64: 64, float: 32, double: 64 };
const INTEGERS = ['i8', 'i16', 'i32', 'i64'];
const FLOATS = ['float', 'double'];
const range = (count) => [...Array(count).keys()];
const mangled = (type) =>
  type
    .replace(/<(\d+) x (\w+)>/, 'v$1$2')
    .replace('float', 'f32')
    .replace('double', 'f64');

/**
 * Each operation gives the lines that compute `%r` from `%a` and `%b`. `t` turns a lane type into a vector or leaves it, and
 * `k` makes a constant from a function of the lane.
 */
function integerOperations(e) {
  const bits = BITS[e];
  const call = (t, name, ...args) => `call ${t(e)} @llvm.${name}.${mangled(t(e))}(${args.map((arg) => `${t(e)} ${arg}`)})`;
  const clamp = (t, k, min, max) =>
    `%x = ${call(
      t,
      'smax',
      '%a',
      k(() => min),
    )}\n%y = ${call(
      t,
      'smin',
      '%x',
      k(() => max),
    )}`;
  const narrower = INTEGERS.filter((to) => BITS[to] < bits);
  return [
    ...['add', 'sub', 'mul', 'and', 'xor'].map((op) => [e, (t) => `%r = ${op} ${t(e)} %a, %b`]),
    ...['smin', 'smax', 'umin', 'umax', 'uadd.sat', 'ssub.sat'].map((name) => [e, (t) => `%r = ${call(t, name, '%a', '%b')}`]),
    [e, (t) => `%r = ${call(t, 'abs', '%a, i1 false')}`],
    [e, (t, k) => `%x = and ${t(e)} %a, ${k(() => 127)}\n%r = mul ${t(e)} %x, ${k((lane) => 120 - lane)}`],
    ...[3, 7, 100].map((by) => [e, (t, k) => `%r = mul ${t(e)} %a, ${k(() => by)}`]),
    // Sums and shifts that just fit, or just overflow, a narrower multiplication.
    ...[1, 2].map((by) => [
      e,
      (t, k) =>
        `%x = lshr ${t(e)} %a, ${k(() => bits / 2 + by)}\n%y = shl ${t(e)} %x, ${k(() => 1)}\n%z = add ${t(e)} %y, %x\n` +
        `%w = mul ${t(e)} %y, ${k(() => 100)}\n%v = mul ${t(e)} %z, %x\n%r = xor ${t(e)} %w, %v`,
    ]),
    ...['udiv', 'sdiv'].map((op) => [e, (t, k) => `%r = ${op} ${t(e)} %a, ${k(() => 7)}`]),
    ...['shl', 'lshr', 'ashr'].flatMap((op) => [
      ...[() => 1, () => bits - 1, (lane) => (lane * 3) % bits, (lane) => lane % 2].map((by) => [
        e,
        (t, k) => `%r = ${op} ${t(e)} %a, ${k(by)}`,
      ]),
      [e, (t, k) => `%x = and ${t(e)} %b, ${k(() => bits - 1)}\n%r = ${op} ${t(e)} %a, %x`],
      [e, (t, k) => `%x = and ${t(e)} %b, ${k(() => bits - 1)}\n%r = ${op} ${t(e)} %a, %low`],
    ]),
    ...['eq', 'sle', 'ugt'].map((predicate) => [
      e,
      (t) => `%c = icmp ${predicate} ${t(e)} %a, %b\n%r = select ${t('i1')} %c, ${t(e)} %b, ${t(e)} %c1`,
    ]),
    ...INTEGERS.filter((to) => BITS[to] > bits).flatMap((to) =>
      ['zext', 'sext'].map((op) => [to, (t) => `%r = ${op} ${t(e)} %a to ${t(to)}`]),
    ),
    ...narrower.map((to) => [to, (t) => `%r = trunc ${t(e)} %a to ${t(to)}`]),
    ...narrower.map((to) => [to, (t, k) => `%x = lshr ${t(e)} %a, ${k(() => bits / 2)}\n%r = trunc ${t(e)} %x to ${t(to)}`]),
    ...narrower.flatMap((to) =>
      [0, -(2 ** (BITS[to] - 1))].map((min) => [
        to,
        (t, k) => `${clamp(t, k, min, min + 2 ** BITS[to] - 1)}\n%r = trunc ${t(e)} %y to ${t(to)}`,
      ]),
    ),
    ...FLOATS.flatMap((to) => ['sitofp', 'uitofp'].map((op) => [to, (t) => `%r = ${op} ${t(e)} %a to ${t(to)}`])),
  ];
}

function floatOperations(e) {
  const choice = (predicate, x, y) => [
    e,
    (t) => `%c = fcmp ${predicate} ${t(e)} %a, %b\n%r = select ${t('i1')} %c, ${t(e)} ${x}, ${t(e)} ${y}`,
  ];
  const other = FLOATS.find((type) => type !== e);
  return [
    ...['fadd', 'fsub', 'fmul', 'fdiv'].map((op) => [e, (t) => `%r = ${op} ${t(e)} %a, %b`]),
    ...['fabs', 'floor'].map((name) => [e, (t) => `%r = call ${t(e)} @llvm.${name}.${mangled(t(e))}(${t(e)} %a)`]),
    ...['olt', 'ogt', 'ule', 'uge', 'one', 'ueq', 'uno', 'oge'].flatMap((predicate) => [
      choice(predicate, '%a', '%b'),
      choice(predicate, '%b', '%a'),
    ]),
    [other, (t) => `%r = ${e === 'float' ? 'fpext' : 'fptrunc'} ${t(e)} %a to ${t(other)}`],
    [
      'i32',
      (t) =>
        `%c = fcmp ord ${t(e)} %a, %a\n%x = select ${t('i1')} %c, ${t(e)} %a, ${t(e)} zeroinitializer\n` +
        `%r = fptosi ${t(e)} %x to ${t('i32')}`,
    ],
  ];
}

class Program {
  cases = [];
  text = '';

  define(name, body) {
    this.text += `define void @${name}(ptr %pa, ptr %pb, ptr %pc, ptr %out) {\n${body}\nret void\n}\n`;
  }

  /** `scalar` gives the lines for one lane, with its own names. */
  add(e, count, result, vector, scalar) {
    const id = this.cases.push({ label: vector.replaceAll('\n', '; '), e }) - 1;
    const type = `<${count} x ${e}>`;
    const loads = ['a', 'b', 'c1'].map((name) => `%${name} = load ${type}, ptr %p${name[0]}, align 16`).join('\n');
    this.define(`vector${id}`, `${loads}\n${vector}\nstore <${count} x ${result}> %r, ptr %out, align 1`);
    const lanes = range(count).map((lane) => {
      const store = `%to = getelementptr ${result}, ptr %out, i32 ${lane}\nstore ${result} %r, ptr %to`;
      return `${scalar(lane)}\n${store}`.replace(/%(?!p[abc]|out)(\w+)/g, `%$1.${lane}`);
    });
    this.define(`scalar${id}`, lanes.join('\n'));
  }

  addLanewise(e, count, [result, lines]) {
    const vector = (lane) => `<${count} x ${lane}>`;
    const text = lines(vector, (value) => `<${range(count).map((lane) => `${e} ${value(lane)}`)}>`);
    const splat = `%low = shufflevector ${vector(e)} %x, ${vector(e)} poison, ${vector('i32')} zeroinitializer\n%r =`;
    const isSplat = text.includes('%low');
    const scalar = (lane) =>
      [loadLane('a', e, '%pa', lane), loadLane('b', e, '%pb', isSplat ? 0 : lane), loadLane('c1', e, '%pc', lane)].join('\n') +
      `\n${lines(
        (type) => type,
        (value) => value(lane),
      ).replace('%low', '%x')}`;
    this.add(e, count, result, isSplat ? text.replace('%r =', splat) : text, scalar);
  }

  /** Each pick is [kind, lane]: of `%a`, extracted from `%b`, loaded from `%pc`, or a constant. */
  addInsertions(e, picks) {
    const type = `<${picks.length} x ${e}>`;
    const constant = (lane) => (FLOATS.includes(e) ? `${lane}.0` : lane);
    let last = picks.some(([kind]) => kind === 0) ? '%a' : 'poison';
    const steps = picks.map(([kind, lane], at) => {
      if (kind === 0) return '';
      const source = [`%s${at} = extractelement ${type} %b, i32 ${lane}`, loadLane(`s${at}`, e, '%pc', lane), ''][kind - 1];
      const insert = `%v${at} = insertelement ${type} ${last}, ${e} ${kind === 3 ? constant(lane) : `%s${at}`}, i32 ${at}`;
      last = `%v${at}`;
      return `${source}\n${insert}\n`;
    });
    const scalar = (at) => {
      const [kind, lane] = picks[at];
      return kind === 3 ? `%r = freeze ${e} ${constant(lane)}` : loadLane('r', e, `%p${'abc'[kind]}`, kind === 0 ? at : lane);
    };
    this.add(e, picks.length, e, `${steps.join('')}%r = freeze ${type} ${last}`, scalar);
  }

  /** Two shuffles, of which the second reads the first and `%c1`. */
  addShuffles(e, first, second) {
    const count = first.length;
    const type = `<${count} x ${e}>`;
    const shuffle = (a, b, lanes) => `shufflevector ${type} ${a}, ${type} ${b}, <${count} x i32> <${lanes.map((lane) => `i32 ${lane}`)}>`;
    const scalar = (at) => {
      const lane = second[at] < count ? first[second[at]] : second[at] + count;
      return loadLane('r', e, `%p${'abc'[Math.floor(lane / count)]}`, lane % count);
    };
    this.add(e, count, e, `%x = ${shuffle('%a', '%b', first)}\n%r = ${shuffle('%x', '%c1', second)}`, scalar);
  }
}

function loadLane(name, e, pointer, lane) {
  return `%at${name} = getelementptr ${e}, ptr ${pointer}, i32 ${lane}\n%${name} = load ${e}, ptr %at${name}`;
}

function buildProgram() {
  const program = new Program();
  for (const e of [...INTEGERS, ...FLOATS]) {
    const full = 128 / BITS[e];
    for (const count of new Set([full, 4])) {
      for (const operation of FLOATS.includes(e) ? floatOperations(e) : integerOperations(e)) program.addLanewise(e, count, operation);
      const lanes = (lane) => fc.array(lane, { minLength: count, maxLength: count });
      const picks = fc
        .subarray([0, 1, 2, 3], { minLength: 1 })
        .chain((kinds) => lanes(fc.tuple(fc.constantFrom(...kinds), fc.nat(count - 1))));
      for (const sample of fc.sample(picks, { seed: 1, numRuns: 12 })) program.addInsertions(e, sample);
      const mask = fc.constantFrom(1, 2).chain((inputs) => lanes(fc.nat(inputs * count - 1)));
      for (const [first, second] of fc.sample(fc.tuple(mask, mask), { seed: 1, numRuns: 6 })) program.addShuffles(e, first, second);
    }
  }
  const calls = [...program.text.matchAll(/call (.*?) (@llvm[\w.]+)\((.*)\)/g)];
  const declared = calls.map(([, type, name]) => {
    const others = name.includes('.abs.') ? ', i1' : /fabs|floor/.test(name) ? '' : `, ${type}`;
    return `declare ${type} ${name}(${type}${others})\n`;
  });
  program.text += [...new Set(declared)].join('');
  return program;
}

function harness(cases) {
  const kind = (e) => FLOATS.indexOf(e) + 1;
  return `
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
typedef void Function(void *, void *, void *, void *);
Function ${cases.map((_, id) => `vector${id}, scalar${id}`)};
struct { Function *vector, *scalar; int in; } cases[] = {
${cases.map(({ e }, id) => `{vector${id}, scalar${id}, ${kind(e)}}`)}};
typedef union { _Alignas(16) unsigned char bytes[128]; float floats[32]; double doubles[16]; } Data;
int main(void) {
  static const unsigned char edges[] = {0, 0, 0, 255, 255, 128, 127, 1};
  static const double numbers[] = {0, -0.0, 1, -1.5, 2.75, 1e6, -1e-3, NAN};
  for (int id = 0; id < ${cases.length}; id++)
    for (int round = 0; round < 48; round++) {
      Data in[3], out[2] = {0};
      for (int which = 0; which < 3; which++)
        for (int at = 0; at < 32; at++) {
          if (cases[id].in == 1) in[which].floats[at] = numbers[rand() % 8];
          else if (cases[id].in == 2) in[which].doubles[at / 2] = numbers[rand() % 8];
          else if (which == 1 && round % 4 == 3 && rand() % 8) in[1].bytes[at] = in[0].bytes[at];
          else in[which].bytes[at] = round % 2 ? edges[rand() % 8] : rand();
        }
      cases[id].vector(in, in + 1, in + 2, out);
      cases[id].scalar(in, in + 1, in + 2, out + 1);
      if (memcmp(out, out + 1, sizeof(Data))) {
        printf("%d\\n", id);
        break;
      }
    }
}`;
}

test.for([
  ['x86_64', '-O2', '-mcpu=x86-64'],
  ['x86_64', '-O0', '-mcpu=core2'],
  ['x86_64', '-O2', '-mcpu=x86-64-v2'],
  ['aarch64', '-O2', '-mcpu=generic'],
])('vector operations agree with scalar ones on %s under %s %s', { timeout: 60_000 }, ([target, ...flags], context) => {
  const { text, cases } = buildProgram();
  const failed = runProgram(context, [scratchFile('vectors.ll', text), scratchFile('main.c', harness(cases))], { target, flags });
  expect(failed.match(/\d+/g)?.map((id) => cases[id].label) ?? []).toEqual([]);
});
