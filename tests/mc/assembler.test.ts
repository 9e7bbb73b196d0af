import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assembleFile } from '../../src/mc/assembler/file.ts';
import { findAssembler } from '../../src/targets/assemblers.ts';

/** The errors, each as `line:column: message`. Every file that is included is the text itself. */
function errorsOf(text, triple = 'x86_64', fileType = 'obj') {
  const source = { name: 'in.s', bytes: Buffer.from(text, 'latin1') };
  const request = { target: findAssembler(triple, '', ''), fileType, showEncoding: true, definitions: [], findFile: () => source };
  return assembleFile(source, request).errors.map((error) => error.format().replace(/^[^:]*:(\d+:\d+): error:([^\n]*).*/s, '$1:$2'));
}

test.for([
  ['frob %eax', "1:1: unknown instruction 'frob'"],
  ['movl %eax, %bx', "1:12: invalid operand for 'movl'"],
  ['addl %eax', "1:1: too few operands for 'addl'"],
  ['inc (%rax)', "1:1: 'inc' needs a suffix for its size"],
  ['addq $0x80000000, %rax', '1:6: invalid operand'],
  ['movb %ah, %sil', '1:6: this register cannot be used'],
  ['movl (%rax,%rsp), %eax', '1:6: this address cannot have this index'],
  ['pushl %eax', '1:1: this instruction does not exist in 64-bit mode'],
  ['incq (%eax)', '1:1: this instruction does not exist in 32-bit mode', 'i686'],
  ['.intel_syntax\ninc [rax]', "2:1: 'inc' needs a size"],
  ['.byte 256', '1:7: 256 does not fit in 8 bits'],
  ['.byte 1f - 0f\n0: .zero 256\n1:', '1:7: 256 does not fit'],
  ['.long 1 / 0', '1:9: division by zero'],
  ['.ascii "a', '1:8: this quotation has no end'],
  ['a:\na:', "2:1: symbol 'a' is already defined"],
  ['jmp .Lnowhere', "1:5: local symbol '.Lnowhere' is not defined"],
  ['jmp 1f', "1:5: there is no label '1' after this"],
  ['.long a * b', '1:7: no relocation can express this'],
  ['nop\n.byte a@PLT', '2:7: this target has no relocation'],
  ['.bss\n.byte 1', "2:7: section '.bss' can hold only zeros"],
  ['.section .a,"a"\n.section .a,"aw"', "2:1: section '.a' already has"],
  ['.cfi_startproc', "1:1: this has no '.cfi_endproc'"],
  ['.if 1', "1:1: this has no '.endif'"],
  ['a = b\nb = a', '2:1: this expression is defined by itself'],
  ['0: .skip 1f - 0b + 1\n1:', '1:4: the size of this depends on itself'],
  ['.zero 1 << 31', "1:1: section '.text' may hold at most 1 GiB"],
  ['.macro m\nm\nm\n.endm\nm', '1:1: macros, repetitions and included files may nest only 100 deep'],
  ['.include "self"', '1:1: macros, repetitions and included files may nest only 100 deep'],
  ['.rept 50000000\nnop\n.endr', '1:1: expansions and included files may total only 64 MiB'],
  [`.long ${'('.repeat(1000)}`, '1:264: expressions may nest only 256 deep'],
])('%j is refused', ([text, message, triple]) => {
  expect(errorsOf(text, triple).at(-1)).toContain(message);
});

test('every bad line is reported', () => {
  expect(errorsOf('bad\nnop\n  .worse 1\nnop nop nop; ret 1\n').map((error) => error.split(': ')[0])).toEqual([
    '1:1',
    '3:3',
    '4:9',
    '4:18',
  ]);
});

test('no run of tokens is an internal error', () => {
  const heads = `mov movl add lea jmp call push lock a: 1: a= m .long .byte .uleb128 .skip .org .fill .p2align .set .globl .local .weak .comm
    .size .type .section .bss .macro .endm .rept .irp .endr .if .else .endif .cfi_startproc .cfi_offset .cfi_endproc .loc .file .intel_syntax`;
  const words = '%rax %eax %ah %fs: rax [ ] ( ) , , , $ * + - . a a b m .La 1 1f 1b 300 @PLT @function "a" \\a (%rip) byte ptr';
  const pick = (text) => fc.constantFrom(...text.split(/\s+/));
  const line = fc.tuple(pick(heads), fc.array(pick(words), { maxLength: 4 })).map(([head, rest]) => `${head} ${rest.join(' ')}`);
  const property = fc.property(fc.array(line, { maxLength: 3 }), fc.constantFrom('obj', 'asm'), (lines, fileType) => {
    for (const error of errorsOf(lines.join('\n'), 'x86_64', fileType)) expect(error).toMatch(/^\d+:\d+: /);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
