# REQUIRES: llvm-objdump
# RUN: tinsel mc -filetype=obj -I %S/Inputs -defsym=outside=7 %s -o %t.o
# RUN: llvm-objdump -s %t.o | FileCheck %s

# CHECK-LABEL: section .numbers:
# CHECK-NEXT: 0000 07ff0541 0a0a0510 3412feff ffff0000
# CHECK-NEXT: 0010 00000000 0080e58e 267f0000 c03f
	.section .numbers,"a"
	.byte outside, 2 > 1, 1 | 2 + 2, 'A', '\n', 012, 0b101, later
	.short 0x1234
	.long ~1
	.quad 1 << 63
	.uleb128 624485
	.sleb128 -1
	.float 1.5
	later = 4 * 4

# CHECK-LABEL: section .strings:
# CHECK-NEXT: 0000 61233b01 41620000 aaaaaaaa 02010201
# CHECK-NEXT: 0010 0909ff
	.section .strings,"a"
	.ascii "a#;\1\x41"; .asciz "b" /* a comment */ // another
	.balign 4
	.skip 4, 0xaa
	.fill 2, 2, 0x102
	.org 18, 9
	.byte -1

# CHECK-LABEL: section .macros:
# CHECK-NEXT: 0000 01090304 06050302 01000102 0708090b
# CHECK-NEXT: 0010 2a
	.section .macros,"a"
	.macro pair first:req, second=9
	.byte \first, \second
	.endm
	pair 1
	pair 1 + 2 4
	pair second=5, first=6
	.macro down n
	.ifeq \n
	.exitm
	.endif
	.byte \n
	down (\n - 1)
	.endm
	down 3
	.set i, 0
	.rept 3
	.byte i
	.set i, i + 1
	.endr
	.irp n, 7, 8
	.byte \n
	.endr
	.irpc n, 9
	.byte \n
	.endr
	.ifdef missing
	.if 1
	this is never read
	.endif
	.elseif i == 3
	.byte 11
	.else
	.byte 12
	.endif
	.include "answer.inc"

# A length that comes before its data, and so moves it.
# CHECK-LABEL: section .lengths:
# CHECK-NEXT: 0000 80010000
# CHECK: 0080 000082
	.section .lengths,"a"
0:	.uleb128 2f - 1f
1:	.zero 128
2:	.byte . - 0b
