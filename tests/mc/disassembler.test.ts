import fc from 'fast-check';
import { expect, test } from 'vitest';
import { disassembleFile } from '../../src/mc/assembler/disassembly.ts';
import { assembleFile } from '../../src/mc/assembler/file.ts';
import { findAssembler, findDisassembler } from '../../src/targets/assemblers.ts';

const source = (text) => ({ name: 'in', bytes: Buffer.from(text) });
const words = ({ output }) => `${Buffer.from(output)}`.trim().split(/\s+/).join(' ');
const STARTS = [
  [],
  [0x0f],
  [0x66],
  [0x48],
  [0x41],
  [0x66, 0x0f],
  [0xf3, 0x0f],
  [0xf2, 0x0f],
  [0x66, 0x0f, 0x38],
  [0x66, 0x0f, 0x3a],
  [0xc4, 0xe2],
];

test.for([
  ['0x48 0x89 0xe5, 0x48 0x8b 0xe5', 'movq %rsp, %rbp movq %rbp, %rsp'],
  ['0x88 0xe0 0x40 0x88 0xe0', 'movb %ah, %al movb %spl, %al'],
  ['0xf0 0x66 0x83 0x44 0x8d 0xf8 0xff', 'lock addw $-1, -8(%rbp,%rcx,4)'],
  ['0x0f 0x85 0xf0 0xff 0xff 0xff', 'jne -16'],
  ['0x90 0x41 0x90 0xf3 0x90', 'nop xchgl %r8d, %eax pause'],
  ['0xc4 0xe2 0x71 0xf7 0x05 4 0 0 0', 'shlxl %ecx, 4(%rip), %eax'],
])('%s is %s', ([bytes, text]) => {
  expect(words(disassembleFile(source(bytes), findDisassembler('x86_64', '', ''), false))).toBe(text);
});

test('bad bytes are located, and the rest is still read', () => {
  const result = disassembleFile(source('[0xb8 0x01] [0xc3]\n256\n[0x66 0x48 0x0f 0x7e 0x00]'), findDisassembler('x86_64', '', ''), false);
  expect(result.errors.map((error) => error.format().split(': ')[0])).toEqual(['in:1:2', 'in:2:1', 'in:3:2']);
  expect(words(result)).toBe('retq');
});

test.for(['x86_64', 'i686'])('on %s, what any bytes decode to assembles to an instruction that prints the same', (triple) => {
  const disassembler = findDisassembler(triple, '', '');
  const samples = fc.sample(fc.tuple(fc.constantFrom(...STARTS), fc.uint8Array({ minLength: 12, maxLength: 12 })), {
    seed: 1,
    numRuns: 6000,
    unbiased: true,
  });
  const texts = samples.flatMap(([start, rest]) => disassembler.decode(Uint8Array.of(...start, ...rest), 0)?.text ?? []);
  expect(texts.length).toBeGreaterThan(1000);
  const request = {
    target: findAssembler(triple, '', ''),
    fileType: 'asm',
    showEncoding: false,
    definitions: [],
    findFile: () => undefined,
  };
  const result = assembleFile(source(texts.join('\n')), request);
  expect(result.errors.slice(0, 10).map((error) => error.format())).toEqual([]);
  expect(words(result)).toBe(texts.join(' ').split(/\s+/).join(' '));
});
