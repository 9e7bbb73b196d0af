# REQUIRES: llvm-dwarfdump
# RUN: tinsel mc -filetype=obj %s -o %t.o
# RUN: llvm-dwarfdump --debug-frame %t.o | FileCheck %s

# CHECK: .debug_frame contents:
# CHECK: 00000000 00000014 ffffffff CIE
# CHECK: FDE cie=00000000 pc=00000001...00000003
# CHECK: 0x2: CFA=RSP+16: RBX=CFA-24, RBP=[CFA-16]
# CHECK: .eh_frame contents:
# CHECK-NOT: CIE
	.cfi_sections .debug_frame
	nop
	.cfi_startproc
	push %rbp
	.cfi_adjust_cfa_offset 8
	.cfi_offset %rbp, -16
	.cfi_val_offset %rbx, -24
	ret
	.cfi_endproc
