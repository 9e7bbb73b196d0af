// `tinsel build` and `tinsel run` on small IR: the rules for symbols, the defaults, and the errors.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DynamicTag, FileType, SegmentFlag, SegmentType } from '../../src/object/elf/constants.ts';
import { ElfFile } from '../../src/object/elf/reader.ts';
import { mustRun, requireTool, run, scratchFolder, TINSEL } from '../support/tools.ts';

const MAIN = 'declare i32 @value()\ndefine i32 @main() { %v = call i32 @value()  ret i32 %v }';
const value = (number: number, linkage = '') => `define ${linkage} i32 @value() { ret i32 ${number} }`;

function workshop(files: Record<string, string>) {
  const folder = scratchFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const options = { cwd: folder, env: { TMPDIR: folder } };
  return {
    folder,
    options,
    tinsel: (line: string, input?: string) => run([...TINSEL, ...line.split(' ')], { ...options, input }),
    read: (name: string) => new ElfFile({ name, bytes: readFileSync(join(folder, name)) }),
  };
}

describe('tinsel run', () => {
  test('passes on the arguments, the input and the exit code, and leaves no file', () => {
    const { tinsel, folder } = workshop({
      'echo.ll': `
        declare i32 @puts(ptr)
        declare i32 @getchar()
        define i32 @main(i32 %count, ptr %arguments) {
          %at = getelementptr ptr, ptr %arguments, i32 2
          %text = load ptr, ptr %at
          call i32 @puts(ptr %text)
          %char = call i32 @getchar()
          %status = add i32 %char, %count
          ret i32 %status
        }`,
    });
    expect(tinsel('run -O 0 -lm echo.ll --help -lz', 'A')).toMatchObject({ status: 68, stdout: '-lz\n', stderr: '' });
    expect(readdirSync(folder)).toEqual(['echo.ll']);
  });

  test('names the signal that ends the program', () => {
    const { tinsel } = workshop({});
    const result = tinsel('run -', 'define i32 @main() { store volatile i8 0, ptr inttoptr (i64 8 to ptr)  ret i32 0 }');
    expect(result).toMatchObject({ status: 139, stderr: 'tinsel run: the program was ended by SIGSEGV\n' });
  });

  test('hands SIGTERM to the program', async () => {
    const { options, folder } = workshop({
      'wait.ll': `
        declare i64 @write(i32, ptr, i64)
        declare i32 @sleep(i32)
        define i32 @main() { call i64 @write(i32 1, ptr @main, i64 1)  call i32 @sleep(i32 20)  ret i32 0 }`,
    });
    const child = spawn(TINSEL[0], [TINSEL[1], 'run', 'wait.ll'], options);
    await once(child.stdout, 'data');
    child.kill('SIGTERM');
    expect(await once(child, 'exit')).toEqual([143, null]);
    expect(readdirSync(folder)).toEqual(['wait.ll']);
  });

  test('finds the libraries that it was built with', () => {
    const { tinsel } = workshop({ 'main.ll': MAIN, 'libseven.ll': value(7) });
    tinsel('build -shared libseven.ll');
    expect(tinsel('run -L. -lseven main.ll').status).toBe(7);
    expect(tinsel('run --with libseven.so main.ll').status).toBe(7);
  });

  test("refuses another processor's program", () => {
    const other = process.arch === 'x64' ? 'aarch64' : 'x86_64';
    const { stderr, status } = workshop({ 'main.ll': MAIN }).tinsel(`run -mtriple=${other}-linux-gnu main.ll`);
    expect([status, stderr]).toEqual([1, expect.stringContaining('is for another processor')]);
  });
});

describe('symbols', () => {
  test('a strong definition beats a weak one, and the first weak one beats the next', () => {
    const { tinsel } = workshop({ 'main.ll': MAIN, '1.ll': value(1, 'weak'), '2.ll': value(2), '3.ll': value(3, 'linkonce_odr') });
    expect(tinsel('run --with 1.ll --with 2.ll --with 3.ll main.ll').status).toBe(2);
    expect(tinsel('run --with 3.ll --with 1.ll main.ll').status).toBe(3);
  });

  test('common symbols take the largest size and alignment', () => {
    const { tinsel, read } = workshop({
      'a.ll': '@c = common global [3 x i8] zeroinitializer, align 256',
      'b.ll': '@c = common global [40 x i8] zeroinitializer, align 1',
    });
    tinsel('build -shared a.ll b.ll');
    const symbol = read('a.so')
      .dynamicSymbols()
      .find(({ name }) => name === 'c');
    expect([symbol?.size, Number(symbol?.value) % 256]).toEqual([40, 0]);
  });

  test('an archive gives only the members that are needed, in any order', (context) => {
    const { tinsel, options } = workshop({
      'main.ll': MAIN,
      'inner.ll': 'define i32 @inner() { ret i32 9 }',
      'a-member-with-a-long-name.ll': 'declare i32 @inner()\ndefine i32 @value() { %v = call i32 @inner()  ret i32 %v }',
      'unused.ll': 'declare void @missing()\ndefine void @unused() { call void @missing()  ret void }',
      'libboth.so': '\ufeff/* two archives */\r\nGROUP ( libinner.a, AS_NEEDED ( -louter ) )\r\n',
    });
    tinsel('llc -filetype=obj inner.ll a-member-with-a-long-name.ll unused.ll');
    mustRun([requireTool(context, 'ar'), 'rc', 'libinner.a', 'inner.o', 'unused.o'], options);
    mustRun([requireTool(context, 'ar'), 'rcS', 'libouter.a', 'a-member-with-a-long-name.o'], options);
    expect(tinsel('run -L. -linner -louter main.ll').status).toBe(9);
    expect(tinsel('run -L. -lboth main.ll').status).toBe(9);
    expect(tinsel('run -L. -louter main.ll').stderr).toContain("used by 'value' in ./libouter.a(a-member-with-a-long-name.o)");
  });

  test('an addend keeps all its bits', () => {
    const { tinsel } = workshop({
      'main.ll': `
        @x = global i8 0
        @tagged = global ptr getelementptr (i8, ptr @x, i64 u0x7100000000000003)
        define i32 @main() {
          %p = load volatile i64, ptr @tagged
          %d = sub i64 %p, ptrtoint (ptr @x to i64)
          %same = icmp eq i64 %d, u0x7100000000000003
          %status = select i1 %same, i32 5, i32 6
          ret i32 %status
        }`,
    });
    expect([tinsel('run main.ll').status, tinsel('run -no-pie main.ll').status]).toEqual([5, 5]);
  });
});

describe('the output', () => {
  test('is position-independent, has nothing both writable and executable, and is the same each time', () => {
    const { tinsel, read, folder } = workshop({ 'main.ll': MAIN, 'value.ll': value(4), main: 'an earlier file' });
    tinsel('build main.ll value.ll');
    tinsel('build main.ll value.ll -o again');
    const file = read('main');
    expect(run([join(folder, 'main')]).status).toBe(4);
    expect(file.source.bytes).toEqual(read('again').source.bytes);
    expect([file.type, file.dynamicStrings(DynamicTag.Needed)]).toEqual([FileType.Shared, ['libc.so.6']]);
    const both = SegmentFlag.Write | SegmentFlag.Execute;
    expect(file.segments.filter(({ flags }) => (flags & both) === both)).toEqual([]);
    expect(file.segments.map(({ type }) => type)).toContain(SegmentType.Stack);
  });

  test('protects relocated constants', () => {
    const text = '@p = constant ptr @main\ndefine i32 @main() { store volatile ptr null, ptr @p  ret i32 0 }';
    expect(workshop({}).tinsel('run -', text).status).toBe(139);
  });

  test.runIf(process.arch === 'x64')('can be static', () => {
    const { tinsel, read, folder } = workshop({
      'app.ll': `
        @status = global i64 11
        define void @_start() {
          %status = load i64, ptr @status
          call void asm sideeffect "syscall", "{ax},{di}"(i64 60, i64 %status)
          unreachable
        }`,
    });
    tinsel('build -static app.ll');
    expect([run([join(folder, 'app')]).status, read('app').section('.dynamic')]).toEqual([11, undefined]);
  });

  test('can be an AMDGPU code object', (context) => {
    const { tinsel, read, options } = workshop({
      'kernel.ll': `
        @scale = addrspace(1) global i32 3
        define protected amdgpu_kernel void @kernel(ptr addrspace(1) %out) {
          %v = load i32, ptr addrspace(1) @scale
          store i32 %v, ptr addrspace(1) %out
          ret void
        }`,
    });
    mustRun([requireTool(context, 'llc'), '-mtriple=amdgcn-amd-amdhsa', '-mcpu=gfx942', '-filetype=obj', 'kernel.ll'], options);
    expect(tinsel('build kernel.o').stderr).toContain('AMDGPU has no executables; link with -shared');
    tinsel('build -shared kernel.o');
    const [object, file] = [read('kernel.o'), read('kernel.so')];
    const symbols = Object.fromEntries(file.dynamicSymbols().map((symbol) => [symbol.name, symbol]));
    const { value: at, section } = symbols['kernel.kd'];
    const entry = Buffer.from(section?.bytes ?? []).readInt32LE(at - Number(section?.address) + 16);
    expect([at + entry, symbols.kernel.value % 256]).toEqual([symbols.kernel.value, 0]);
    expect([file.flags, file.osAbi, file.abiVersion, file.notes()]).toEqual([
      object.flags,
      object.osAbi,
      object.abiVersion,
      object.notes(),
    ]);
    expect(file.relocationTables().flatMap((table) => file.relocations(table))).toMatchObject([{ type: 13, addend: symbols.scale.value }]);
  });
});

test.each([
  ['main.ll', "undefined symbol 'value', used by 'main' in main.ll"],
  ['main.ll -shared', "undefined symbol 'value'"],
  ['value.ll', "undefined symbol 'main'"],
  ['value.ll -static', "undefined symbol '_start'"],
  ['main.ll value.ll other.ll', "symbol 'value' is defined in both value.ll and other.ll"],
  ['main.ll arm.ll', "'arm.ll' is not for"],
  ['arm.ll', "cannot link 'arm.ll': Tinsel links only for x86-64, AArch64, AMDGPU"],
  ['main.ll -mtriple=arm64-apple-macosx', 'Tinsel links only ELF files'],
  ['main.ll thread.ll', "cannot refer to 'value': it is thread-local"],
  ['main.ll value.ll -labsent', 'cannot find the library -labsent'],
  ['main.ll value.ll -sysroot .', 'cannot find a C library'],
  ['main.ll value.ll -sysroot absent', "the sysroot 'absent' is not a folder"],
  ['main.ll libloop.so', 'lists itself'],
  ['main.ll libsections.so', 'neither a library nor a linker script'],
  ['main.ll cut.a', 'damaged archive'],
  ['main.c', "'main.c' is not LLVM IR"],
])('tinsel build %s is refused', (line, message) => {
  const { tinsel, folder } = workshop({
    'main.ll': MAIN,
    'value.ll': value(1),
    'other.ll': value(2),
    'arm.ll': `target triple = "armv7a-linux-gnueabihf"\n${value(3)}`,
    'thread.ll': '@value = thread_local global i32 0',
    'libloop.so': 'INPUT(libloop.so)',
    'libsections.so': 'SECTIONS { }',
    'cut.a': '!<arch>\nmember.o/',
    'main.c': 'int main() {}',
  });
  expect(tinsel(`build ${line} -o out`)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  expect(existsSync(join(folder, 'out'))).toBe(false);
});

test('an input is never overwritten', () => {
  const { tinsel, folder } = workshop({ app: MAIN });
  expect(tinsel('build app').stderr).toContain("the output 'app' is the input file");
  expect(readFileSync(join(folder, 'app'), 'utf8')).toBe(MAIN);
});
