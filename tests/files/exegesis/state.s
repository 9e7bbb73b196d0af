# The snippet traps unless each register and byte is as its annotations say, at the start of every run.
# REQUIRES: x86_64-linux
# RUN: tinsel exegesis --snippets-file=%s | FileCheck %s
# CHECK:      mode: latency
# CHECK:      - 'MOV64rm RAX R8 i_0x1 %noreg i_0x8 %noreg'
# CHECK:      - 'R8=0x20000'
# CHECK:      - { key: latency, value: {{[0-9.]+}}, per_snippet_value: {{[0-9.]+}}, validation_counters: {} }
# CHECK-NEXT: error: ''
# CHECK-NEXT: info: 'spread {{[0-9.]+}}%; unreliable: aliased-pages

# LLVM-EXEGESIS-DEFREG R8 20000
# LLVM-EXEGESIS-DEFREG R15 1122334455667788
# LLVM-EXEGESIS-DEFREG BH 7
# LLVM-EXEGESIS-DEFREG XMM9 11223344556677880000000000000000
# LLVM-EXEGESIS-DEFREG MM3 1122334455667788
# LLVM-EXEGESIS-DEFREG FS 40000
# LLVM-EXEGESIS-LIVEIN RDI
# LLVM-EXEGESIS-MEM-DEF wide 8192 1122334455667788
# LLVM-EXEGESIS-MEM-DEF narrow 4096 0102
# LLVM-EXEGESIS-MEM-MAP wide 131072
# LLVM-EXEGESIS-MEM-MAP wide 196608
# LLVM-EXEGESIS-MEM-MAP narrow 262144
# LLVM-EXEGESIS-LOOP-REGISTER R10
	movq 8(%r8), %rax
	cmpq %rax, %r15
	jne 1f
	cmpq 0x31ff8, %r15
	jne 1f
	cmpl $0x01020102, %fs:4092
	jne 1f
	cmpb $7, %bh
	jne 1f
	movhps %xmm9, 4096(%rdi)
	cmpq 4096(%rdi), %r15
	jne 1f
	movq %mm3, %rax
	cmpq %rax, %r15
	je 2f
1:	ud2
2:
