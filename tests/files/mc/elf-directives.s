# REQUIRES: llvm-readelf
# RUN: tinsel mc -filetype=obj %s -o %t.o 2>&1 | FileCheck %s --check-prefix=WARNING
# RUN: tinsel objdump -dr %t.o | FileCheck %s
# RUN: llvm-readelf -sS %t.o | FileCheck %s --check-prefix=ELF

# WARNING: warning: take care
	.warning "take care"

# CHECK: <first>:
# CHECK-NEXT: 0: eb 00 jmp 0x2 <first+0x2>
# CHECK-NEXT: 2: 0f 1f 00 nopl (%rax)
# CHECK-NEXT: 5: e8 00 00 00 00 callq
# CHECK-NEXT: R_X86_64_PLT32 memcpy@GLIBC_2.2.5-0x4
# CHECK-NEXT: callq
# CHECK-NEXT: R_X86_64_PLT32 optional-0x4
# CHECK-NEXT: f: ff 10 callq *(%rax)
# CHECK-NEXT: R_X86_64_TLSDESC_CALL counter
# CHECK-NEXT: 11: c3 retq
# CHECK-NEXT: 12: cc int3
# CHECK-NEXT: 13: f4 hlt
	.globl first
	.symver first, exported@@V2
	.symver memcpy, memcpy@GLIBC_2.2.5
	.weakref maybe, optional
first:	jmp .+2
	.subsection 2
	hlt
	.text 1
	int3
	.text
	.nops 3
	call memcpy
	call maybe
	call *counter@TLSCALL(%rax)
	ret

# ELF: entries PROGBITS {{.*}} AL {{[0-9]+}} 0 1
	.section entries,"ao",@progbits,first
	.quad first
	.type once, @gnu_unique_object
once:

# ELF-DAG: GLOBAL DEFAULT {{[0-9]+}} exported@@V2
# ELF-DAG: WEAK DEFAULT UND optional
# ELF-DAG: OBJECT UNIQUE DEFAULT {{[0-9]+}} once
