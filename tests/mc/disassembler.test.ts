import fc from 'fast-check';
import { expect, test } from 'vitest';
import { disassembleFile } from '../../src/mc/assembler/disassembly.ts';
import { assembleFile } from '../../src/mc/assembler/file.ts';
import { findAssembler, findDisassembler } from '../../src/targets/assemblers.ts';

const source = (text) => ({ name: 'in', bytes: Buffer.from(text) });
const words = ({ output }) => `${Buffer.from(output)}`.replace(/#.*/g, '').trim().split(/\s+/).join(' ');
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
  [0xc5],
  [0xc4, 0xe2],
  [0xc4, 0xe2, 0x7d],
  [0xc4, 0xe3, 0x79],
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
  const result = disassembleFile(source('[0xb8 0x01] [0xc3]\n256\n[0x0f 0xff 0xc0]'), findDisassembler('x86_64', '', ''), false);
  expect(result.errors.map((error) => error.format().split(': ')[0])).toEqual(['in:2:1']);
  expect(result.warnings.map(({ location }) => location.offset)).toEqual([1, 24]);
  expect(words(result)).toBe('retq');
});

/** llvm-mc gives these a shorter form with other text: exchanges, moves to segments, shifts by one, `int $3`, and sources that change places under VEX. */
const SHORTENED =
  /^(rep\w* |addr\d+ )*(xchg|movw %\w+, %[c-gs]s$|mov [c-gs]s, \w+$|(s[ah]|r[oc])[lr]\w? (\$1,|.*, 1$)|int \$?3$|v\w+ .*mm(8|9|1\d))/;

test.for([
  ['x86_64', 0],
  ['i686', 0],
  ['x86_64', 1],
])('on %s in variant %s, what any bytes decode to assembles to an instruction that prints the same', ([triple, variant]) => {
  const disassembler = findDisassembler(triple, '', '', variant);
  const samples = fc.sample(fc.tuple(fc.constantFrom(...STARTS), fc.uint8Array({ minLength: 12, maxLength: 12 })), {
    seed: 1,
    numRuns: 6000,
    unbiased: true,
  });
  const plain = (text) => text.trim().split(/\s+/).join(' ');
  const texts = samples.flatMap(([start, rest]) => disassembler.decode(Uint8Array.of(...start, ...rest), 0)?.text ?? []).map(plain);
  expect(texts.length).toBeGreaterThan(1000);
  const reprint = (lines) => {
    const target = findAssembler(triple, '', '', variant);
    const text = `${variant ? '.intel_syntax noprefix\n' : ''}${lines.map((line, at) => `line${at}:\n${line}\n`).join('')}`;
    const { output, errors } = assembleFile(source(text), { target, fileType: 'asm', showEncoding: false, definitions: [], findFile() {} });
    expect(errors.slice(0, 10).map((error) => error.format())).toEqual([]);
    return `${Buffer.from(output)}`
      .replace(/#.*/g, '')
      .split(/^line\d+:/m)
      .slice(1)
      .map(plain);
  };
  const again = reprint(texts);
  expect(texts.flatMap((text, at) => (text === again[at] || SHORTENED.test(text) ? [] : [[text, again[at]]])).slice(0, 10)).toEqual([]);
  expect(reprint(again)).toEqual(again);
});

test('a repeated line keeps its meaning only while the syntax and the macros do', () => {
  const text = 'add %eax, %ecx\n.intel_syntax\nadd %eax, %ecx\nclc\nclc\n.macro clc\nstc\n.endm\nclc\nx = 1\npush x\nx = 2\npush x';
  const request = { target: findAssembler('x86_64', '', ''), fileType: 'obj', showEncoding: false, definitions: [], findFile() {} };
  expect(Buffer.from(assembleFile(source(text), request).output).toString('hex')).toContain('01c101c8f8f8f96a016a02');
});
