import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assembleFile } from '../../src/mc/assembler/file.ts';
import { ElfFile } from '../../src/object/elf/reader.ts';
import { findAssembler } from '../../src/targets/assemblers.ts';

/** Every file that is included is the text itself. */
function assembled(text, triple = 'x86_64', fileType = 'obj') {
  const source = { name: 'in.s', bytes: Buffer.from(text, 'latin1') };
  const request = { target: findAssembler(triple, '', ''), fileType, showEncoding: true, definitions: [], findFile: () => source };
  return assembleFile(source, request);
}

/** The bytes of `.text` in hexadecimal, and then each of its relocations as `offset type symbol addend`. */
function codeOf(text, triple) {
  const { output, errors } = assembled(text, triple);
  expect(errors.map((error) => error.format())).toEqual([]);
  const file = new ElfFile({ name: 'in.o', bytes: output });
  const code = file.section('.text');
  const symbols = file.symbols();
  const relocations = file.relocationTables().flatMap((table) => (table.info === code.index ? file.relocations(table) : []));
  const name = ({ name, section, value }) => (section ? `${name.startsWith('.L') ? 'label in ' : ''}${section.name}+${value}` : name);
  const shown = relocations.map(({ offset, type, symbol, addend }) => `${offset} ${type} ${name(symbols[symbol])} ${addend}`);
  return [Buffer.from(code.bytes).toString('hex'), ...shown].join(', ');
}

/** The errors, each as `line:column: message`. */
function errorsOf(text, triple, fileType) {
  return assembled(text, triple, fileType).errors.map((error) => error.format().replace(/^[^:]*:(\d+:\d+): error:([^\n]*).*/s, '$1:$2'));
}

test.for([
  ['andb $~0x80, %al; andl $~0x80000000, %ebx', '247f81e3ffffff7f'],
  ['# old line ends\rnop\rret\r', '90c3'],
  ['\xef\xbb\xbfnop # new ones\r\nnop # new ones\r\nret\r\n', '9090c3'],
  ['movl 4+(%rax), %eax', '8b4004'],
  ['.float nan, -nan', 'ffffff7fffffffff'],
  ['.short 0; .balignw 4, 0x1122; .p2alignl 3, 0x33445566; nop; .even', '00002211665544339090'],
  [
    '.set a, %rax; b = %rbx\nmov 4(a,b), a\nmov (a), b\n.set a, b\nmov (a), b\n.set a, 4\nmov (a), b\n',
    '488b441804488b18488b1b488b1c2504000000',
  ],
  ['.intel_syntax noprefix; mov eax, dword ptr 4; jmp short 1f; 1: movsx rax, eax; call [QWORD PTR 8[rax]]', 'b804000000eb004863c0ff5008'],
  ['.altmacro\n.macro m n\nLOCAL z\nz: .byte n\njmp z\n.if n\nm %n-1\n.endif\n.endm\nm 1', '01ebfd00ebfd'],
  ['.altmacro\n.macro m list\n.byte \\list\n.endm\nm <1, 2 !>!> 1>', '0101'],
  ['.macro m\n.byte \\+\n.endm\nm\nm', '0001'],
  ['1: nop; .reloc 1b+1, R_X86_64_PC32, f-4; .long 0; .reloc 0, BFD_RELOC_NONE, g', '9000000000, 1 2 f -4, 0 0 g 0'],
  ['.reloc ., R_ARM_NONE, f; it eq; moveq r0, r1', '0100a001, 0 0 f 0', 'armv7a-linux-gnueabihf'],
  // A linker finds a merged string by its symbol, and an entry of the offset table too.
  ['.section .s,"aMS",@progbits,1; .asciz "a"; 1: .asciz "b"; .text; lea 1b(%rip), %rax', '488d0500000000, 3 2 label in .s+2 -4'],
  ['.data; .byte 0; 1: .text; mov 1b@GOTPCREL(%rip), %rax', '488b0500000000, 3 42 label in .data+1 -4'],
])('%j gives the right bytes', ([text, code, triple]) => {
  expect(codeOf(text, triple)).toBe(code);
});

test.for([
  ['x86_64', '#', ['jmp @', 'jne @', 'call @', 'lea @(%rip), %rax', 'mov $@, %eax', 'mov @@GOTPCREL(%rip), %rax', 'mov $@+4, %eax', 'nop']],
  ['aarch64', '//', ['b @', 'cbz x0, @', 'adrp x0, @', 'add x0, x0, :lo12:@', 'ldr x0, =@', 'mov x0, #8/2', 'mov x0, #8/4']],
  ['armv7a-linux-gnueabihf', '@', ['bne @', 'bl @', 'movw r0, :lower16:@', 'ldr r0, =@', 'ldr r0, =0x12345', 'nop']],
])('on %s, a repeated line means what it would alone', ([triple, comment, forms]) => {
  const line = fc
    .tuple(
      fc.constantFrom(...forms),
      fc.constantFrom('.La', '.Lb', '.Lfar', '.Lset', 'f', '1b'),
      fc.constantFrom('', ` ${comment} .Lx`, '\r'),
    )
    .map(([form, name, end]) => form.replace('@', name) + end);
  const others = fc.constantFrom('.zero 100', '1:', '.set .Lset, .Lb', '.set .Lset, f');
  const property = fc.property(fc.array(fc.oneof(line, line, line, others), { minLength: 30, maxLength: 60 }), (lines) => {
    // A line with a comment inside it is never remembered.
    const text = `.set .Lset, .La; 1: .La:\n${lines.join('\n')}\n.Lb: .section .far,"ax"; .Lfar: .zero 4\n`;
    const [first, second] = [text, text.replace(/^(\w+) /gm, '$1 /**/ ')].map((version) => assembled(version, triple));
    expect(first.errors.map((error) => error.format())).toEqual([]);
    expect(Buffer.compare(first.output, second.output)).toBe(0);
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

test.for([
  ['.reloc 8, R_X86_64_NONE', '1:1: expected a place in this section'],
  ['.reloc 0, R_ARM_NONE', "1:11: expected the name of one of this target's relocations"],
  ['.code16', '1:1: only -triple can choose the mode'],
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
