import { expect, test } from 'vitest';
import { buildProgram, mustRun, requireTool, scratchFile, TINSEL } from '../support/tools.ts';

const SOURCE = `volatile int sink;
__attribute__((noinline)) int leaf(int x) {
  sink = x;
  sink = x * 3;
  return sink;
}
__attribute__((always_inline)) static inline int wrapper(int x) {
  return leaf(x + 1) + 2;
}
__attribute__((noinline, section(".text.elsewhere"))) int middle(int x) {
  int total = 0;
  for (int i = 0; i < x; i++)
    total += wrapper(i);
  return total;
}
int main(int count, char **arguments) {
  return middle(count + 2) != 24;
}
`;

test.for([
  ['-O0', 5, 'obj'],
  ['-O2', 5, 'obj'],
  ['-O2', 4, 'obj'],
  ['-O2', 5, 'asm'],
  ['-O0', 4, 'asm'],
])('gdb stops on a line and shows the calls that led there: %s, DWARF %i, %s', ([level, version, fileType], context) => {
  const [clang, gdb, dwarfdump] = ['clang', 'gdb', 'llvm-dwarfdump'].map((name) => requireTool(context, name));
  const source = scratchFile('calls.c', SOURCE);
  mustRun([clang, '--target=x86_64-linux-gnu', level, `-gdwarf-${version}`, '-S', '-emit-llvm', source, '-o', `${source}.ll`]);
  if (fileType === 'asm')
    mustRun([clang, '-c', '--target=x86_64-linux-gnu', '-x', 'assembler', '-', '-o', `${source}.o`], {
      input: mustRun([...TINSEL, 'llc', level, `${source}.ll`, '-o', '-']),
    });
  const [program, ...emulated] = buildProgram(context, [`${source}.ll`], { flags: [level, `-filetype=${fileType}`] });
  if (emulated.length > 0) context.skip('gdb needs a program that runs natively');
  mustRun([dwarfdump, '--verify', program]);

  const commands = ['break middle', 'break calls.c:4', 'run', 'continue', 'backtrace', 'print (int) sink', 'next'];
  const output = mustRun([
    gdb,
    '-batch',
    '-nx',
    '-iex',
    'set debuginfod enabled off',
    ...commands.flatMap((line) => ['-ex', line]),
    program,
  ]);
  expect(output).toMatch(/Breakpoint 1, middle \(\) at \S*calls\.c:1[12]/);
  const frames = [...output.matchAll(/^#\d+ +(?:0x\w+ in )?(\w+) \(\) at \S*calls\.c:(\d+)/gm)].map(([, name, line]) => `${name}:${line}`);
  expect(frames).toEqual(['leaf:4', 'wrapper:8', 'middle:13', 'main:17']);
  expect(output).toMatch(/\$1 = 1\n5\s+return sink;/);
});
