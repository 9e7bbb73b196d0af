import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { type JitOptions, jit } from '../../src/node/jit/index.ts';
import { mustRun, ROOT, scratchFolder, TINSEL } from '../support/tools.ts';

const LIBRARY = JSON.stringify(pathToFileURL(join(ROOT, 'dist/library/node.js')));
const ADD = 'define i32 @add(i32 %a, i32 %b) { %r = add i32 %a, %b  ret i32 %r }';
const identity = (type: string) => `define ${type} @same(${type} %x) { ret ${type} %x }`;

function load(input: Parameters<typeof jit>[0], options?: JitOptions) {
  const module = jit(input, options);
  onTestFinished(module.dispose);
  return module.functions;
}

function runScript(text: string, folder = scratchFolder()): string {
  return mustRun([process.execPath, '--input-type=module', '-e', text], { cwd: ROOT, env: { TMPDIR: folder } });
}

test('takes text and bytes', () => {
  const bytes = new TextEncoder().encode(ADD);
  for (const input of [ADD, bytes, Buffer.from(ADD)]) expect(load(input).add(2, -5)).toBe(-3);
  expect(() => jit(5 as never)).toThrow('the input is a string');
});

test.each([
  ['i1', true, true],
  ['i1', false, false],
  ['i8', 200, -56],
  ['i16', -32768, -32768],
  ['i32', 2 ** 32 - 1, -1],
  ['i64', -(2n ** 63n), -(2n ** 63n)],
  ['i64', 2n ** 64n - 2n, -2n],
  ['float', 0.1, Math.fround(0.1)],
  ['double', -0, -0],
  ['double', Number.NaN, Number.NaN],
  ['ptr', null, 0n],
  ['ptr', 2n ** 63n + 1n, 2n ** 63n + 1n],
])('%s carries %s', (type, argument, result) => {
  expect(load(identity(type)).same(argument)).toBe(result);
});

test('honours extensions and calling conventions', () => {
  const { low, widen } = load(`
    define zeroext i8 @low(i32 %x) { %r = trunc i32 %x to i8  ret i8 %r }
    define fastcc i32 @widen(i8 signext %a, i16 zeroext %b) {
      %x = sext i8 %a to i32  %y = zext i16 %b to i32  %r = add i32 %x, %y  ret i32 %r
    }`);
  expect([low(0x1ff), widen(255, -1)]).toEqual([255, 65534]);
});

test('each argument of any signature arrives', () => {
  const argument = fc.oneof(
    fc.tuple(fc.constant('i8'), fc.integer({ min: -128, max: 127 })),
    fc.tuple(fc.constant('i32'), fc.integer()),
    fc.tuple(fc.constant('i64'), fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n })),
    fc.tuple(fc.constant('ptr'), fc.bigInt({ min: 0n, max: 2n ** 64n - 1n })),
    fc.tuple(fc.constant('float'), fc.float()),
    fc.tuple(fc.constant('double'), fc.double()),
  );
  const property = fc.property(fc.array(argument, { minLength: 1, maxLength: 24, size: 'max' }), (list) => {
    const parameters = list.map(([type], i) => `${type} %a${i}`).join();
    const functions = load(list.map(([type], i) => `define ${type} @f${i}(${parameters}) { ret ${type} %a${i} }`).join('\n'));
    const values = list.map(([, value]) => value);
    expect(values.map((_, i) => functions[`f${i}`](...values))).toEqual(values);
  });
  fc.assert(property, { seed: 1, numRuns: 12 });
});

test('a typed array is the address of its first element', () => {
  const { copy } = load('define void @copy(ptr %to, ptr %from) { %v = load i32, ptr %from  store i32 %v, ptr %to  ret void }');
  const to = new Int32Array(3);
  expect(copy(to.subarray(1), Buffer.from([9, 1, 2, 0, 0]).subarray(1))).toBeUndefined();
  expect([...to]).toEqual([0, 0x201, 0]);
});

test.each([
  ['i32', '1', TypeError, 'argument 1 of same() is i32 and takes a number, but got string'],
  ['i32', 1n, TypeError, 'but got bigint'],
  ['i32', 1.5, RangeError, 'cannot hold 1.5'],
  ['i32', 2 ** 32, RangeError, 'cannot hold 4294967296'],
  ['i8', -129, RangeError, 'cannot hold -129'],
  ['i64', 1, TypeError, 'takes a BigInt, but got number'],
  ['i64', 2n ** 64n, RangeError, 'cannot hold'],
  ['i1', 1, TypeError, 'takes a boolean'],
  ['double', undefined, TypeError, 'but got undefined'],
  ['double', null, TypeError, 'but got null'],
  ['ptr', [1], TypeError, 'but got Array'],
  ['ptr', new ArrayBuffer(8), TypeError, 'but got ArrayBuffer'],
  ['ptr', Object.create(Uint8Array.prototype), TypeError, 'takes a typed array'],
  ['ptr', 4096, TypeError, 'but got number'],
  ['i128', 1n, TypeError, 'JavaScript has no value for i128'],
])('case %# of a wrong %s throws', (type, argument, kind, message) => {
  const { same } = load(identity(type));
  expect(() => same(argument as never)).toThrow(kind);
  expect(() => same(argument as never)).toThrow(message);
});

test('a wrong number of arguments throws, and so does a function that JavaScript cannot call', () => {
  const { add, many, copied } = load(`${ADD} define void @many(...) { ret void } define void @copied(ptr byval(i64) %p) { ret void }`);
  expect(() => add(1)).toThrow('add() takes 2 arguments, but got 1');
  expect(() => add(1, 2, 3)).toThrow(TypeError);
  expect(() => many()).toThrow('it is variadic');
  expect(() => copied(null)).toThrow('byval');
});

test('names stay text, and only exported functions appear', () => {
  const functions = load(`
    define i32 @"a'); throw 1; //é"() { ret i32 1 }
    define i32 @__proto__() { ret i32 2 }
    define internal void @inner() { ret void }
    define hidden void @concealed() { ret void }`);
  expect(Object.entries(functions).map(([name, call]) => [name, call()])).toEqual([
    ["a'); throw 1; //é", 1],
    ['__proto__', 2],
  ]);
});

test("calls the C library at its default versions, and prefers the module's own definitions", () => {
  const { root, wave, own } = load(`
    @path = private constant [3 x i8] c"/.\\00"
    declare ptr @realpath(ptr, ptr)
    declare double @cos(double)
    define i8 @root() { %p = call ptr @realpath(ptr @path, ptr null)  %c = load i8, ptr %p  ret i8 %c }
    define double @wave(double %x) { %r = call double @cos(double %x)  ret double %r }
    define i32 @getpid() { ret i32 -7 }
    define i32 @own() { %r = call i32 @getpid()  ret i32 %r }`);
  expect([root(), wave(0), own()]).toEqual([47, 1, -7]);
});

test('binds to a named library', () => {
  const folder = scratchFolder();
  const text = 'declare i32 @add(i32, i32)\ndefine i32 @twice(i32 %x) { %r = call i32 @add(i32 %x, i32 %x)  ret i32 %r }';
  expect(() => jit(text, { name: 'twice.ll' })).toThrow("undefined symbol 'add', used by 'twice' in twice.ll");
  expect(() => jit(text, { libraries: ['add'], libraryFolders: [folder] })).toThrow('cannot find the library -ladd');
  writeFileSync(join(folder, 'libadd.ll'), ADD);
  mustRun([...TINSEL, 'build', '-shared', 'libadd.ll'], { cwd: folder });
  expect(load(text, { libraries: ['add'], libraryFolders: [folder] }).twice(4)).toBe(8);
});

test('refuses bad IR with its place, and IR for another processor', () => {
  expect(() => jit('define i32 @f() {\n  ret i64 0\n}')).toThrow(
    expect.objectContaining({ stack: expect.stringContaining('<jit>:2:3: error:') }),
  );
  expect(() => jit(ADD, { triple: 'aarch64' })).toThrow("unknown option 'triple'");
  expect(() => jit('target triple = "armv7a-linux-gnueabihf"')).toThrow('is for another processor');
});

test('modules have their own state, and can take addresses from one another', () => {
  const counter = `
    @count = thread_local global i32 10
    define i32 @next() { %old = atomicrmw add ptr @count, i32 1 monotonic  ret i32 %old }`;
  const [first, second] = [jit(counter), jit(counter)];
  const { apply } = load('define i32 @apply(ptr %f) { %r = call i32 %f()  ret i32 %r }');
  expect([first.functions.next(), apply(first.address('next')), second.functions.next()]).toEqual([10, 11, 10]);
  expect(() => first.address('malloc')).toThrow("does not export 'malloc'");
  first.dispose();
  expect(second.functions.next()).toBe(11);
  second.dispose();
});

test('disposing runs the exit handlers once, and the functions then throw', () => {
  const module = jit(`
    @watched = internal global ptr null
    declare i32 @atexit(ptr)
    define internal void @leave() { %p = load ptr, ptr @watched  atomicrmw add ptr %p, i32 1 monotonic  ret void }
    define void @watch(ptr %p) { store ptr %p, ptr @watched  call i32 @atexit(ptr @leave)  ret void }`);
  const calls = new Int32Array(1);
  const { watch } = module.functions;
  watch(calls);
  module[Symbol.dispose]();
  module.dispose();
  expect(calls[0]).toBe(1);
  expect(() => watch(calls)).toThrow('watch() cannot be called: its module has been disposed of');
  expect(() => module.address('watch')).toThrow('disposed of');
});

test('rounds leave no mapping, descriptor or file behind', () => {
  const folder = scratchFolder();
  const script = `
    import { readdirSync, readFileSync } from 'node:fs';
    import { jit } from ${LIBRARY};
    const counts = [];
    for (let round = 0; round <= 200; round++) {
      const module = jit('define i32 @f() { ret i32 ' + round + ' }');
      if (module.functions.f() !== round) throw new Error('stale code');
      module.dispose();
      const mappings = readFileSync('/proc/self/maps', 'utf8').split('/tinsel-').length;
      if (round % 200 === 0) counts.push([mappings, readdirSync('/proc/self/fd').length]);
    }
    console.log(counts.join('\\n'));`;
  const [before, after] = runScript(script, folder).split('\n');
  expect([after, readdirSync(folder)]).toEqual([before, []]);
});

test('works in several threads at once', () => {
  const work = `import(${LIBRARY}).then(({ jit }) => {
    const { add } = jit(${JSON.stringify(ADD)}).functions;
    let sum = 0;
    for (let i = 0; i < 1e6; i++) sum = add(sum, 2);
    console.log(sum);
  })`;
  const script = `import { Worker } from 'node:worker_threads'; new Worker(${JSON.stringify(work)}, { eval: true }); ${work}`;
  expect(runScript(script)).toBe('2000000\n2000000\n');
});
