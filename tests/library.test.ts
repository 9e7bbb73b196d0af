// The library's entry points, as built.
import { runInNewContext } from 'node:vm';
import { buildSync } from 'esbuild';
import { describe, expect, test } from 'vitest';
import * as aarch64 from '../dist/library/aarch64.js';
import * as all from '../dist/library/index.js';
import { mustRun, ROOT, run, TINSEL } from './support/tools.ts';

const TWICE = 'define i32 @twice(i32 %x) {\n  %y = add i32 %x, %x\n  ret i32 %y\n}\n';
/** By entry point: a name that only its target's tables have, and a line of its code for `TWICE`. */
const TARGETS = {
  x86: ['MOV32rr', 'retq'],
  aarch64: ['WZR', 'add\tw0, w0, w0'],
  arm: ['CPSR', 'add\tr0, r0, r0'],
  amdgpu: ['EXEC', 'v_add_u32'],
};

function thrownBy(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
}

test.for(Object.keys(TARGETS))('a bundle of %s has no other target, and runs without Node', (name) => {
  const options = name === 'amdgpu' ? "{ cpu: 'gfx942' }" : '{}';
  const contents = `import { compileToAssembly } from 'tinsel-codegen/${name}'; globalThis.text = compileToAssembly(ir, ${options});`;
  const [{ text }] = buildSync({ stdin: { contents, resolveDir: ROOT }, bundle: true, platform: 'browser', write: false }).outputFiles;
  const mentions = ([mark]) => new RegExp(`\\b${mark}\\b`).test(text);
  expect(Object.keys(TARGETS).filter((other) => mentions(TARGETS[other]))).toEqual([name]);
  const page = { ir: TWICE, TextEncoder, TextDecoder, Uint8Array, text: '' };
  runInNewContext(text, page);
  expect(page.text).toContain(TARGETS[name][1]);
});

test('the command and the library write the same object, from any kind of input', () => {
  const { bytes } = run([...TINSEL, 'llc', '-filetype=obj', '-O1', '-mattr=+bmi'], { input: `source_filename = "x"\n${TWICE}` });
  const text = `source_filename = "x"\n${TWICE}`;
  for (const input of [text, `\ufeff${text.replaceAll('\n', '\r\n')}`, Buffer.from(text), { name: 'a.ll', bytes: Buffer.from(text) }]) {
    expect(Buffer.from(all.compile(input, { optLevel: 1, features: ['bmi'] })).equals(bytes)).toBe(true);
  }
});

test('a failure leaves nothing behind for the next call', () => {
  const before = all.compile(TWICE);
  expect(() => all.compile(`${TWICE}define void @f() {\n  call void asm "nonsense", ""()\n  ret void\n}`)).toThrow(all.CompileError);
  expect(all.compile(TWICE)).toEqual(before);
});

test('machine IR and the ABI report are those of the command', () => {
  expect(all.compileToMachineIR(TWICE, all.PASS_NAMES[0])).toBe(mustRun([...TINSEL, 'llc', '-stop-after=irtranslator'], { input: TWICE }));
  expect(aarch64.abi(TWICE).signatures[0].arguments[0].parts[0].register).toBe('w0');
});

test('assemble takes symbols and included files, and disassemble marks what is no instruction', () => {
  const object = all.assemble('.include "é.s"', { symbols: { N: 5 }, findFile: (name) => (name === 'é.s' ? 'push $N' : undefined) });
  expect(Buffer.from(object).includes(Buffer.of(0x6a, 5))).toBe(true);
  const listed = all.disassemble(Uint8Array.of(6, 0xeb, 0), { address: 0x100 });
  expect(listed.map(({ offset, text }) => [offset, text])).toEqual([
    [0, undefined],
    [1, 'jmp\t0x103'],
  ]);
});

test('an error has its place, in its fields and in its stack trace', () => {
  const error = thrownBy(() => all.assemble({ name: 'a.s', bytes: Buffer.from('nop\n  nonsense\nworse') }));
  expect([error.file, error.line, error.column, error.notes.length]).toEqual(['a.s', 2, 3, 1]);
  expect(error.stack).toContain('a.s:2:3: error:');
  expect(thrownBy(() => aarch64.compile('?'))).toBeInstanceOf(all.CompileError);
});

describe('bad arguments are refused', () => {
  test.each([
    ['optLevel is one of', () => all.compile(TWICE, { optLevel: '2' })],
    ["unknown option 'target'", () => all.compile(TWICE, { target: 'aarch64' })],
    ['expected an object of options', () => all.compile(TWICE, 'aarch64')],
    ['libraries must be an array of strings', () => all.link([TWICE], { libraries: 'm' })],
    ['address must be a whole number', () => all.disassemble(Uint8Array.of(0xeb, 0), { address: 1n })],
    ['the inputs must be an array', () => all.link(TWICE)],
    ['args must be an array', () => all.emulate(new Uint8Array(0), { grid: [1], block: [1] })],
    ['argument 2 must be a typed array', () => all.emulate(new Uint8Array(0), { grid: [1], block: [1], args: [{ local: 4 }, 20] })],
    ['argument 1 must be a typed array', () => all.emulate(new Uint8Array(0), { grid: [1], block: [1], args: [{ value: 20 }] })],
    ['symbols must be a plain object', () => all.assemble('', { symbols: new Map([['a', 1]]) })],
    ['times must be a Map', () => all.compile(TWICE, { times: {} })],
    ['files must have the methods', () => all.link([TWICE], { files: {} })],
    ["give the option 'files: localFiles()'", () => all.link([TWICE])],
    ["assembly for Apple's systems", () => all.assemble('nop', { triple: 'arm64-apple-macosx' })],
    ["redefinition of '@é'", () => all.compile('@"é" = global i8 0 @"é" = global i8 0')],
    ["'%é'", () => all.compile('define i8 @f() { ret i8 %"é" }')],
    ['the input is a string', () => all.compile(undefined)],
    ["unknown pass 'x'", () => all.compileToMachineIR(TWICE, 'x')],
    ["unsupported target triple 'x86_64'; the choices are aarch64", () => aarch64.compile(TWICE, { triple: 'x86_64' })],
    ['a plain name and an integer', () => all.assemble('', { symbols: { 'a=1\n.error': 1 } })],
    ['kind is one of', () => all.link([TWICE], { kind: 'dll' })],
    ['must come before all definitions', () => all.compile(`${TWICE}target triple = "aarch64"`)],
  ])('%s', (message, call) => {
    expect(call).toThrow(message);
  });
});
