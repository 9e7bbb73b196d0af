import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildProgram, mustRun, ROOT, requireTool, run, scratchFile, scratchFolder, TINSEL } from '../support/tools.ts';
import { readMachO } from './read-macho.ts';

const TRIPLE = 'arm64-apple-macosx13.0';
const input = (name) => join(ROOT, 'tests/apple/inputs', name);
const EXCEPTIONS = join(ROOT, 'tests/object/inputs/exceptions.ll');

function compile(file, ...flags) {
  const output = join(scratchFolder(), 'output');
  mustRun([...TINSEL, 'llc', `-mtriple=${TRIPLE}`, '-verify-machineinstrs', '-filetype=obj', ...flags, file, '-o', output]);
  return output;
}

function assemble(context, file) {
  const output = join(scratchFolder(), 'assembled.o');
  mustRun([requireTool(context, 'llvm-mc'), `-triple=${TRIPLE}`, '-filetype=obj', file, '-o', output]);
  return output;
}

function link(context, ...args) {
  const output = join(scratchFolder(), 'linked');
  const platform = ['-arch', 'arm64', '-platform_version', 'macos', '13.0', '13.0'];
  mustRun([requireTool(context, 'ld64.lld'), ...platform, '-fatal_warnings', ...args, '-o', output]);
  return output;
}

const read = (file) => readMachO(readFileSync(file));

test.for([
  [input('program.ll'), '-O0'],
  [input('program.ll'), '-O2'],
  [input('frames.ll'), '-O2'],
  [EXCEPTIONS, '-O2'],
])('the object of %s at %s is what llvm-mc makes of the text', ([file, level], context) => {
  expect(read(compile(file, level))).toEqual(read(assemble(context, compile(file, level, '-filetype=asm'))));
});

test.for(['-O0', '-O2'])('a linked program reaches all its symbols at %s', (level, context) => {
  const objects = [compile(input('other.ll')), compile(input('program.ll'), level)];
  const program = link(
    context,
    '-dead_strip',
    '-no_fixup_chains',
    '-U',
    '_absent',
    '-U',
    '__tlv_bootstrap',
    '-exported_symbol',
    '_main',
    ...objects,
  );
  const loader = buildProgram(context, [input('loader.c')], { target: 'aarch64' });
  expect(mustRun([...loader, program])).toBe('12 2 3 0 12 21 77 98 22 144 40 0 41 42 30 33 316 0 ');
  const symbols = mustRun([requireTool(context, 'llvm-nm'), program]);
  expect(symbols).toContain('_kept');
  expect(symbols).not.toContain('_never');
});

test("frames get compact entries where they can, and reach the linker's table", (context) => {
  const objdump = requireTool(context, 'llvm-objdump');
  const object = compile(input('frames.ll'));
  const entries = mustRun([objdump, '--unwind-info', object]).matchAll(/start: +\w+ _(\w+)\n.*\n.*encoding: +0x(\w+)/g);
  expect(Object.fromEntries([...entries].map(([, name, encoding]) => [name, encoding]))).toEqual({
    leaf: '02000000',
    leaf_with_locals: '02004102',
    framed: '04000811',
    realigned: '04000001',
    catches: '44000000',
    foreign: '03000000',
    huge_leaf: '03000000',
    grows: '03000000',
    saves_more: '03000000',
  });
  const library = link(context, '-dylib', '-undefined', 'dynamic_lookup', object);
  const table = mustRun([objdump, '--unwind-info', '--dwarf=frames', library]);
  expect(table.match(/LSDA offset/g)).toHaveLength(3 + 1);
  expect(table.match(/ FDE /g)).toHaveLength(4);
});

test.for([
  [4, 'obj'],
  [5, 'obj'],
  [5, 'asm'],
])('DWARF %i as %s gives lines and inlined calls', ([version, fileType], context) => {
  const source = scratchFile(
    'lines.c',
    'int g(void);\nstatic int inner(void) {\n  return g() + 1;\n}\n' +
      'int a(void) { return 0; }\nint outer(void) {\n  return inner() * 3;\n}\n',
  );
  const ir = mustRun([
    requireTool(context, 'clang'),
    `--target=${TRIPLE}`,
    '-O1',
    `-gdwarf-${version}`,
    '-S',
    '-emit-llvm',
    source,
    '-o',
    '-',
  ]);
  const output = compile(scratchFile('lines.ll', ir), `-filetype=${fileType}`);
  const object = fileType === 'asm' ? assemble(context, output) : output;
  mustRun([requireTool(context, 'llvm-dwarfdump'), '--verify', object]);
  const [call] = read(object).sections['__TEXT,__text'].relocations;
  const frames = mustRun([requireTool(context, 'llvm-symbolizer'), `--obj=${object}`, `${Number.parseInt(call, 10)}`]);
  expect(frames).toMatch(/^inner\n.*lines.c:3:\d+\n_?outer\n.*lines.c:7:/);
});

test.for([
  ['arm64-apple-macosx', 'macos, 11, 0, 0'],
  ['aarch64-apple-darwin', 'macos, 11, 0, 0'],
  ['arm64-apple-darwin23.4.0', 'macos, 14, 0, 0'],
  ['arm64-apple-macos15.2', 'macos, 15, 2, 0'],
  ['arm64-apple-ios17.0.1-simulator', 'iossimulator, 17, 0, 1'],
])('%s is built for %s', ([triple, version]) => {
  expect(mustRun([...TINSEL, 'llc', `-mtriple=${triple}`, '-o', '-', '-'], { input: '' })).toContain(`.build_version ${version}\n`);
});

test.for([
  ['@g = global i32 1, section ".data.mine"', "is not 'segment,section"],
  ['define void @g() section "__TEXT,__a_name_that_is_too_long" { ret void }', 'up to 16'],
  ['@g = global i32 1, section "__DATA,__mine,sparkling"', "'sparkling'"],
  ['@g = global i32 1, section "__DATA,__data,zerofill"', 'already has another type'],
  ['@g = thread_local global i32 1, section "__DATA,__mine"', 'cannot choose its section'],
  ['@g = global i32 ptrtoint (ptr @data to i32)', 'takes 64 bits'],
  ['@g = alias i8, getelementptr (i8, ptr @thread, i64 1)', 'inside a thread-local'],
  ['@g = ifunc void (), ptr @f', 'indirect functions'],
  ['define void @g() { call void (...) @f(ptr byval(i32) @data) ret void }', "'byval'"],
  ['@"\\01Label" = global i32 1', 'cannot spell', 'asm'],
])('%s is refused at its line', ([line, message, fileType = 'obj']) => {
  const text = `@data = global i32 1\n@thread = thread_local global i32 0\ndefine ptr @f() { ret ptr null }\n${line}\n`;
  const { status, stderr } = run([...TINSEL, 'llc', `-mtriple=${TRIPLE}`, `-filetype=${fileType}`, '-o', '-', '-'], { input: text });
  expect(status).toBe(1);
  expect(stderr).toMatch(/:4:\d+: error: /);
  expect(stderr).toContain(message);
});
