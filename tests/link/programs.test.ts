// Programs that `tinsel build` links, from IR and from GCC's objects, and that really run.
import { copyFileSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, type TestContext, test } from 'vitest';
import { launcherFor, mustRun, ROOT, requireTool, scratchFolder, TINSEL } from '../support/tools.ts';

const STARTUP = `priority 200
priority 1000
constructor with 2 arguments
last 21 ELF aligned 0
1 1
42 42 1
atexit
destructor
destructor 200
`;
const IMPORTS = '/\nLINKED=yes\n1 0.540 7 0.667\n';
const THREADS = 'main 21102 101 3 0 0\nmain 21104 102 4 1 0\nother 21102 101 3 0 0\n8\nlibrary leaves\n';
const EXCEPTIONS = 'count ends\ncount ends\n1 20\ncount ends\nthrown\nglobal ends\n';

function workshop(context: TestContext, target: 'x86_64' | 'aarch64', compiler: string, flags: string[]) {
  const folder = scratchFolder();
  const triple = `${target}-linux-gnu`;
  const front =
    compiler === 'clang'
      ? [requireTool(context, 'clang'), `--target=${triple}`, '-S', '-emit-llvm']
      : [requireTool(context, `${triple}-gcc`), '-c'];
  const launcher = launcherFor(context, target);
  return {
    folder,
    compile(name: string, ...extra: string[]) {
      const output = join(folder, `${name}.${compiler === 'clang' ? 'll' : 'o'}`);
      mustRun([...front, '-O1', '-g', ...flags, ...extra, join(ROOT, 'tests/link/programs', name), '-o', output]);
      return output;
    },
    build: (...args: string[]) => mustRun([...TINSEL, 'build', ...args], { cwd: folder }),
    run: (...args: string[]) => mustRun([...launcher, join(folder, 'app'), ...args]),
  };
}

describe.each([
  ['x86_64', 'clang', [], []],
  ['x86_64', 'gcc', [], []],
  ['x86_64', 'gcc', ['-fno-pic'], ['-no-pie']],
  ['aarch64', 'clang', [], []],
  ['aarch64', 'gcc', ['-fno-pic'], ['-no-pie']],
] as const)('%s, from %s %j', (target, compiler, flags, linkFlags) => {
  test('constructors, exit handlers and the symbols of the linker', (context) => {
    const { compile, build, run } = workshop(context, target, compiler, [...flags]);
    build(compile('startup.c'), ...linkFlags, '-o', 'app');
    expect(run('last')).toBe(STARTUP);
  });

  test('imports from the system', (context) => {
    const { compile, build, run } = workshop(context, target, compiler, [...flags]);
    build(compile('imports.c', '-fstack-protector-all'), ...linkFlags, '-lm', '-lc', '-o', 'app');
    expect(run()).toBe(IMPORTS);
  });

  test('a shared library with thread-local variables', (context) => {
    const { compile, build, run } = workshop(context, target, compiler, [...flags]);
    build(
      compile('library.c', '-fPIC', '-fsemantic-interposition'),
      '-shared',
      '-allow-undefined',
      '-soname',
      'libsteps.so.2',
      '-o',
      'libsteps.so.2',
    );
    build(compile('threads.c'), ...linkFlags, '-L.', '-lsteps', '-rpath', '$ORIGIN', '-o', 'app');
    expect(run()).toBe(THREADS);
  });

  test('exceptions through a repeated inline function', (context) => {
    const { compile, build, run } = workshop(context, target, compiler, [...flags]);
    build(compile('catcher.cpp'), compile('thrower.cpp'), ...linkFlags, '-o', 'app');
    expect(run()).toBe(EXCEPTIONS);
  });
});

test('IR that was made for an executable suits a library', (context) => {
  const { compile, build, run } = workshop(context, 'x86_64', 'clang', ['-fPIE']);
  build(compile('thrower.cpp'), '-shared', '-o', 'libthrower.so');
  build(compile('catcher.cpp'), '-L', '.', '-lthrower', '-rpath', '$ORIGIN', '-o', 'app');
  expect(run()).toBe(EXCEPTIONS);
});

test("the system's linker takes our library", (context) => {
  const { compile, build, run, folder } = workshop(context, 'x86_64', 'clang', ['-fPIC', '-fsemantic-interposition']);
  build(compile('library.c'), '-shared', '-allow-undefined', '-o', 'libsteps.so');
  const source = join(ROOT, 'tests/link/programs/threads.c');
  mustRun([requireTool(context, 'x86_64-linux-gnu-gcc'), source, join(folder, 'libsteps.so'), '-o', join(folder, 'app')]);
  expect(run()).toBe(THREADS);
});

test('a sysroot with only run-time libraries is enough, and its absolute links stay inside it', (context) => {
  const { compile, build, run, folder } = workshop(context, 'aarch64', 'clang', []);
  for (const name of ['lib', 'opt']) mkdirSync(join(folder, 'root', name), { recursive: true });
  for (const name of ['libc.so.6', 'libm.so.6', 'libgcc_s.so.1', 'ld-linux-aarch64.so.1']) {
    copyFileSync(`/usr/aarch64-linux-gnu/lib/${name}`, join(folder, 'root/opt', name));
    symlinkSync(`/opt/${name}`, join(folder, 'root/lib', name));
  }
  build(compile('startup.c'), '-sysroot', 'root', '-lc', '-o', 'app');
  expect(run('last')).toBe(STARTUP);
  build(compile('imports.c'), '--sysroot=root/', '-lm', '-o', 'app');
  expect(run()).toBe(IMPORTS);
});

test('a library sees the bounds of the data, as a garbage collector needs', (context) => {
  const { build, run, folder } = workshop(context, 'x86_64', 'clang', []);
  const library = 'extern char __data_start[]; int is_data(char *at) { return at >= __data_start; }';
  const gcc = requireTool(context, 'x86_64-linux-gnu-gcc');
  mustRun([gcc, '-shared', '-fPIC', '-xc', '-', '-o', 'libscan.so'], { cwd: folder, input: library });
  const main = 'int x, is_data(void *); int main() { __builtin_printf("%d %d", is_data(&x), is_data(main)); }';
  mustRun([gcc, '-c', '-xc', '-', '-o', 'app.o'], { cwd: folder, input: main });
  build('app.o', join(folder, 'libscan.so'));
  expect(run()).toBe('1 0');
});
