# REQUIRES: llvm-objdump, llvm-dwarfdump
# RUN: tinsel mc -filetype=obj %s -o %t.o
# RUN: llvm-objdump -drt %t.o | FileCheck %s
# RUN: llvm-dwarfdump --eh-frame --debug-line %t.o | FileCheck %s --check-prefix=DWARF

# CHECK-DAG: 0000000000000000 g F .text 0000000000000096 .hidden f
# CHECK-DAG: 0000000000000001 w F .text {{.*}} second
# CHECK-DAG: 000000000000002a g *ABS* {{.*}} answer
# CHECK-DAG: 0000000000000008 O *COM* 0000000000000010 shared
# CHECK-DAG: l O .bss 0000000000000004 own
# CHECK-DAG: *UND* {{.*}} wanted
	.globl f, answer, wanted
	.hidden f
	.weak second
	.type f, @function
	.set second, f + 1
	answer = 42
	.comm shared, 8, 16
	.lcomm own, 4
	.file 1 "f.c"

# CHECK:      0: 55
# CHECK:      1: 74 fe
# CHECK-NEXT: 3: 0f 85 8c 00 00 00
# CHECK-NEXT: 9: e9 00 00 00 00
# CHECK-NEXT: R_X86_64_PLT32 f-0x4
# CHECK-NEXT: e: 48 8b 05 00 00 00 00
# CHECK-NEXT: R_X86_64_REX_GOTPCRELX shared-0x4
f:	.cfi_startproc
	.loc 1 10 2
	push %rbp
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %rbp, 0
1:	jz 1b
	jne 1f
	jmp f
	mov shared@GOTPCREL(%rip), %rax
	.zero 128
	.loc 1 11 0 prologue_end
1:	ret
	.cfi_endproc
	.size f, . - f

# CHECK: R_X86_64_32 .table+0x4
	mov $.table + 4, %eax
	.section .table

# DWARF: FDE {{.*}} pc=00000000...00000096
# DWARF: 0x1: CFA=RSP+16: RBP=[CFA-16]
# DWARF: 0x0000000000000000 10 2 1
# DWARF-NEXT: 0x0000000000000095 11 0 1 {{.*}} prologue_end
