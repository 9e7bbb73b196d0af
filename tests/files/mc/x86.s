# RUN: tinsel mc -show-encoding %s | FileCheck %s

# CHECK: addq $1, %rax # encoding: [0x48,0x83,0xc0,0x01]
	ADD $1, %RAX
# CHECK-NEXT: movabsq $4294967296, %rcx # encoding: [0x48,0xb9,0x00,0x00,0x00,0x00,0x01,0x00,0x00,0x00]
	movq $1 << 32, %rcx
# CHECK: movb %ah, %fs:6(,%ebx,4) # encoding: [0x64,0x67,0x88,0x24,0x9d,0x06,0x00,0x00,0x00]
	movb %ah, %fs:(1 + 2) * 2(,%ebx,4)
# CHECK-NEXT: lock xaddw %ax, (%rdi) # encoding: [0x66,0xf0,0x0f,0xc1,0x07]
	lock xadd %ax, (%rdi)
# CHECK-NEXT: cmovel %ecx, %eax # encoding: [0x0f,0x44,0xc1]
	cmovz %ecx, %eax
# CHECK-NEXT: callq *table+8(%rip) # encoding: [0xff,0x15,A,A,A,A]
	call *table + 8(%rip)
# CHECK: shll %eax # encoding: [0xd1,0xe0]
	sal %eax

	.intel_syntax noprefix
# CHECK-NEXT: movl -8(%rsp,%rcx,4), %eax # encoding: [0x8b,0x44,0x8c,0xf8]
	mov eax, [4 * rcx + rsp - 8]
# CHECK-NEXT: movzwl 16(%rbx), %eax # encoding: [0x0f,0xb7,0x43,0x10]
	movzx eax, WORD PTR 10h[rbx]
# CHECK-NEXT: leaq table(%rip), %rax # encoding: [0x48,0x8d,0x05,A,A,A,A]
	lea rax, [rip + table]
# CHECK: movl $table, %eax
	mov eax, offset table
# CHECK: movl table, %eax
	mov eax, table
# CHECK: fsubrp %st, %st(1) # encoding: [0xde,0xe9]
	fsubp st(1), st
