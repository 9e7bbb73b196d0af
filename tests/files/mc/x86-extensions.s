# RUN: tinsel mc -show-encoding %s | FileCheck %s
# RUN: tinsel mc -output-asm-variant=1 %s | FileCheck %s --check-prefix=INTEL

# CHECK: vaddps %ymm1, %ymm9, %ymm0 # encoding: [0xc5,0xb4,0x58,0xc1]
# INTEL: vaddps ymm0, ymm9, ymm1
	vaddps %ymm9, %ymm1, %ymm0
# CHECK-NEXT: vcmpnlt_uqsd (%rax), %xmm1, %xmm0 # encoding: [0xc5,0xf3,0xc2,0x00,0x15]
# INTEL-NEXT: vcmpnlt_uqsd xmm0, xmm1, qword ptr [rax]
	vcmpsd $21, (%rax), %xmm1, %xmm0
# The other lanes come from the first source, so the two keep their places though VEX would be shorter.
# CHECK-NEXT: vcmpeqss %xmm9, %xmm1, %xmm0 # encoding: [0xc4,0xc1,0x72,0xc2,0xc1,0x00]
# INTEL-NEXT: vcmpeqss xmm0, xmm1, xmm9
	vcmpss $0, %xmm9, %xmm1, %xmm0
# CHECK-NEXT: vpgatherdd %xmm2, 8(%rax,%xmm1,4), %xmm0 # encoding: [0xc4,0xe2,0x69,0x90,0x44,0x88,0x08]
# INTEL-NEXT: vpgatherdd xmm0, xmmword ptr [rax + 4*xmm1 + 8], xmm2
	vpgatherdd %xmm2, 8(%rax,%xmm1,4), %xmm0
# CHECK-NEXT: vfnmadd231ps %ymm2, %ymm1, %ymm0 # encoding: [0xc4,0xe2,0x75,0xbc,0xc2]
# CHECK-NEXT: # ymm0 = -(ymm1 * ymm2) + ymm0
	vfnmadd231ps %ymm2, %ymm1, %ymm0
# CHECK-NEXT: punpcklbw (%rdi), %mm3 # encoding: [0x0f,0x60,0x1f]
# CHECK-NEXT: # mm3 = mm3[0],mem[0],mm3[1],mem[1],mm3[2],mem[2],mm3[3],mem[3]
	punpcklbw (%rdi), %mm3
# CHECK-NEXT: rep movsq (%rsi), %es:(%rdi) # encoding: [0xf3,0x48,0xa5]
# INTEL: rep movsq qword ptr es:[rdi], qword ptr [rsi]
	rep movsq
# CHECK-NEXT: xchgl %ecx, %eax # encoding: [0x91]
	xchg %eax, %ecx
# CHECK-NEXT: xchgl %eax, %eax # encoding: [0x87,0xc0]
	xchg %eax, %eax
# CHECK-NEXT: leaq (%r16,%r31), %rax # encoding: [0xd5,0x3a,0x8d,0x04,0x38]
	lea (%r16,%r31), %rax
# CHECK-NEXT: movl $4096, table+4(%rip) # encoding: [0xc7,0x05,A,A,A,A,0x00,0x10,0x00,0x00]
# CHECK-NEXT: # fixup A - offset: 2, value: (table+4)-8, kind: reloc_riprel_4byte
# CHECK-NEXT: # imm = 0x1000
# INTEL: mov dword ptr [rip + table+4], 4096
	movl $4096, table+4(%rip)
