import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assembleFile } from '../../src/mc/assembler/file.ts';
import { CompileError } from '../../src/support/diagnostics.ts';
import { findAssembler } from '../../src/targets/assemblers.ts';
import { objdump } from '../../src/tools/objdump/objdump.ts';
import { mustRun, requireTool, scratchFolder } from '../support/tools.ts';

const X86 = `
start: call outside
  movl table+4, %eax
1: pshufd $27, %xmm1, %xmm0
  addl $1000, %eax
  addl $1000, %eax
  jne 1b
  .zero 13
  .type text, @object
text: .ascii "some words\\1"
next: lock incl (%eax)
  jmp start
  .data
table: .long next`;
const A64 = 'start: bl outside\n1: add x0, x0, #1\nldr x1, 2f\nb.ne 1b\n2: .word 5\n.short 1, 2\nret';

function object(triple, text) {
  const request = { target: findAssembler(triple, '', ''), fileType: 'obj', showEncoding: false, definitions: [], findFile() {} };
  const { output, errors } = assembleFile({ name: 'in.s', bytes: Buffer.from(text) }, request);
  expect(errors.map((error) => error.format())).toEqual([]);
  return output;
}

function listing(name, bytes, options) {
  let text = '';
  const warnings = objdump({ name, bytes }, options, (piece) => {
    text += Buffer.from(piece);
  });
  return { text, warnings };
}

test.for([
  ['x86_64', X86, ['-dr'], { relocations: true }],
  ['i686', X86, ['-dr', '-M', 'intel', '--no-show-raw-insn'], { relocations: true, intelSyntax: true, hideBytes: true }],
  ['x86_64', X86, ['--disassemble-symbols=next', '--no-leading-addr'], { symbols: ['next'], hideAddresses: true }],
  ['x86_64', X86, ['-dz', '--start-address=5', '--stop-address=40'], { showZeros: true, startAddress: 5, stopAddress: 40 }],
  ['i686', X86, ['-r'], { disassemble: 'none', relocations: true }],
  ['aarch64', A64, ['-dr'], { relocations: true }],
])('%s is listed as llvm-objdump lists it (%#)', ([triple, text, flags, options], context) => {
  const tool = requireTool(context, 'llvm-objdump');
  const path = join(scratchFolder(), 'in.o');
  const bytes = object(triple, text);
  writeFileSync(path, bytes);
  expect(listing(path, bytes, { disassemble: 'code', ...options }).text).toBe(mustRun([tool, ...flags, path]));
});

test('a name that the file lacks is a warning', () => {
  const { warnings } = listing('in.o', object('x86_64', X86), { disassemble: 'code', symbols: ['next', 'absent'] });
  expect(warnings).toEqual(["'in.o' has no symbol 'absent' to disassemble"]);
});

test('an instruction with EVEX is passed over whole', () => {
  const { text } = listing('in.o', object('x86_64', '.byte 0x62,0xf1,0x7c,0x48,0x10,0x47,0x01\nret'), {
    disassemble: 'code',
    hideBytes: true,
  });
  expect(text).toMatch(/0:\s+<unknown>\n\s+7:\s+retq\n$/);
});

test('in a stripped file with Thumb code, only a function that says so is read as A32', () => {
  // An object for i386 has no mapping symbols, and becomes one for ARM by the number in its header.
  const word = '.long 0xe12fff1e';
  const bytes = object('i686', `${word}\n.type a,@function; a: ${word}; .size a,4\n${word}\n.type t,@function; t = .+1; ${word}`);
  bytes[18] = 40;
  const { text } = listing('in.o', bytes, { disassemble: 'code', hideBytes: true });
  expect(text.match(/^ +\w+:.*/gm).map((line) => line.trim().replace(/\s+/g, ' '))).toEqual([
    '0: <unknown>',
    '4: bx lr',
    '8: <unknown>',
    'c: <unknown>',
  ]);
});

test('a damaged file gives a listing or an error of ours', () => {
  const bytes = object('x86_64', X86);
  const changes = fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)), { minLength: 1, maxLength: 4 });
  const property = fc.property(changes, (edits) => {
    const damaged = bytes.slice();
    for (const [at, byte] of edits) damaged[at] = byte;
    try {
      listing('in.o', damaged, { disassemble: 'all', relocations: true });
    } catch (error) {
      expect(error).toBeInstanceOf(CompileError);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300, unbiased: true });
});
