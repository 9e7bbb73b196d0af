# Runs untrusted x86-64 code for `tinsel bhive` and `tinsel exegesis`. It reads jobs from standard input, one at a time, and
# answers each on standard output. protocol.ts describes both, and defines the JOB_, REGION_, REPLY_, STATUS_ and LIMIT_ symbols.
#
# Before the first job it gives up all but its pipes and one file in memory, and a seccomp filter traps every system call that is
# not its own. Whatever a job does ends in a signal or in `resume`. A job inherits no register, page or byte of an earlier one.

	.set SYS_read, 0
	.set SYS_write, 1
	.set SYS_mmap, 9
	.set SYS_munmap, 11
	.set SYS_rt_sigaction, 13
	.set SYS_rt_sigprocmask, 14
	.set SYS_rt_sigreturn, 15
	.set SYS_setitimer, 38
	.set SYS_ftruncate, 77
	.set SYS_sigaltstack, 131
	.set SYS_prctl, 157
	.set SYS_arch_prctl, 158
	.set SYS_setrlimit, 160
	.set SYS_exit_group, 231
	.set SYS_seccomp, 317
	.set SYS_memfd_create, 319

	.set SIGILL, 4
	.set SIGTRAP, 5
	.set SIGBUS, 7
	.set SIGFPE, 8
	.set SIGKILL, 9
	.set SIGSEGV, 11
	.set SIGPROF, 27
	.set SIGSYS, 31
	.set SIG_SETMASK, 2
	.set SEGV_MAPERR, 1
	.set SIGINFO_CODE, 8
	.set SIGINFO_ADDRESS, 16
	.set CONTEXT_RIP, 168
	.set SA_SIGINFO, 4
	.set SA_RESTORER, 0x04000000
	.set SA_ONSTACK, 0x08000000
	.set SA_RESTART, 0x10000000
	.set SA_NODEFER, 0x40000000
	.set ITIMER_PROF, 2

	.set READ_WRITE, 3
	.set READ_EXECUTE, 5
	.set MAP_SHARED, 1
	.set MAP_POPULATE, 0x8000
	.set MAP_FIXED_NOREPLACE, 0x100000
	.set RLIMIT_CORE, 4
	.set RLIMIT_AS, 9
	.set PR_SET_PDEATHSIG, 1
	.set PR_SET_DUMPABLE, 4
	.set PR_SET_NO_NEW_PRIVS, 38
	.set ARCH_SET_GS, 0x1001
	.set ARCH_SET_FS, 0x1002
	.set SECCOMP_SET_MODE_FILTER, 1
	# Otherwise some kernels stop loads from passing stores, which changes what is measured.
	.set SECCOMP_FILTER_FLAG_SPEC_ALLOW, 4

	.set PAGE, 4096
	.set LOW_BITS, 40
	.set LOW_BYTES, 1 << LOW_BITS
	.set STACK_BYTES, 0x10000
	.set TICK_MICROSECONDS, 1000 * LIMIT_TICK_MILLISECONDS
	# x87, SSE, AVX, AVX-512 and protection keys.
	.set STATE_COMPONENTS, 0x2e7
	.set CPUID_OSXSAVE, 1 << 27
	# The file's two views follow the program: its code to execute, then all of it to write.
	.set CODE_VIEW, 0
	.set FILE_VIEW, LIMIT_CODE_BYTES

	.macro sys name
	movl $SYS_\name, %eax
	call system
	.endm

	.macro must name
	sys \name
	call check
	.endm

	.macro prctl option, value
	movl $\option, %edi
	movl $\value, %esi
	xorl %edx, %edx
	xorl %r10d, %r10d
	xorl %r8d, %r8d
	must prctl
	.endm

	.macro limit resource, value
	pushq $\value
	pushq $\value
	movl $\resource, %edi
	movq %rsp, %rsi
	# A failure means that the limit is already lower.
	sys setrlimit
	addq $16, %rsp
	.endm

	# Runs the statement for each of the job's regions, with the region in %r12.
	.macro regions routine
	leaq job+JOB_Regions(%rip), %r12
	jmp 8f
7:	call \routine
	addq REGION_PatternBytes(%r12), %r12
	addq $REGION_Pattern, %r12
8:	cmpq jobEnd(%rip), %r12
	jb 7b
	.endm

#--- Setting up ---

	.text
	.globl _start
_start:
	leaq stackEnd(%rip), %rsp
	prctl PR_SET_PDEATHSIG, SIGKILL
	prctl PR_SET_DUMPABLE, 0
	prctl PR_SET_NO_NEW_PRIVS, 1
	limit RLIMIT_CORE, 0
	limit RLIMIT_AS, 0x40000000
	call mapFile
	call catchSignals
	movl $1, %eax
	cpuid
	andl $CPUID_OSXSAVE, %ecx
	movl %ecx, hasXsave(%rip)
	call confine
	# An empty reply says that the sandbox stands.
	jmp answer

mapFile:
	leaq fileName(%rip), %rdi
	xorl %esi, %esi
	must memfd_create
	movq %rax, file(%rip)
	movq %rax, %rdi
	movl $LIMIT_FILE_BYTES, %esi
	must ftruncate
	leaq views+CODE_VIEW(%rip), %rdi
	movl $LIMIT_CODE_BYTES, %esi
	movl $READ_EXECUTE, %edx
	call mapView
	leaq views+FILE_VIEW(%rip), %rdi
	movl $LIMIT_FILE_BYTES, %esi
	movl $READ_WRITE, %edx
mapView:
	xorl %r9d, %r9d
	movl $MAP_SHARED | MAP_FIXED_NOREPLACE, %r10d
	movq file(%rip), %r8
	must mmap
	ret

catchSignals:
	pushq $STACK_BYTES
	pushq $0
	leaq signalStack(%rip), %rax
	pushq %rax
	movq %rsp, %rdi
	xorl %esi, %esi
	must sigaltstack
	# No signal is ever blocked, since the handler seldom returns.
	pushq $0
	movl $SIG_SETMASK, %edi
	movq %rsp, %rsi
	xorl %edx, %edx
	movl $8, %r10d
	must rt_sigprocmask
	leaq returnFromSignal(%rip), %rax
	pushq %rax
	pushq $SA_SIGINFO | SA_RESTORER | SA_ONSTACK | SA_RESTART | SA_NODEFER
	leaq onSignal(%rip), %rax
	pushq %rax
	.irp signal, SIGILL, SIGTRAP, SIGBUS, SIGFPE, SIGSEGV, SIGPROF, SIGSYS
	movl $\signal, %edi
	movq %rsp, %rsi
	must rt_sigaction
	.endr
	# It counts processor time, so that a busy machine gives the same results as an idle one.
	pushq $TICK_MICROSECONDS
	pushq $0
	pushq $TICK_MICROSECONDS
	pushq $0
	movl $ITIMER_PROF, %edi
	movq %rsp, %rsi
	must setitimer
	addq $11 * 8, %rsp
	ret

confine:
	leaq afterSystem(%rip), %rax
	movl %eax, callerLow+4(%rip)
	shrq $32, %rax
	movl %eax, callerHigh+4(%rip)
	leaq filter(%rip), %rax
	pushq %rax
	pushq $FILTER_LENGTH
	movl $SECCOMP_SET_MODE_FILTER, %edi
	movl $SECCOMP_FILTER_FLAG_SPEC_ALLOW, %esi
	movq %rsp, %rdx
	must seccomp
	addq $16, %rsp
	ret

returnFromSignal:
	movl $SYS_rt_sigreturn, %eax
# The only place from which the filter accepts a call.
system:
	syscall
afterSystem:
	ret

# Exits with the error number, if a system call gave one.
check:
	testq %rax, %rax
	js 1f
	ret
1:	negl %eax
quit:
	movl %eax, %edi
	sys exit_group

#--- Serving jobs ---

serve:
	leaq job(%rip), %rsi
	movl $8, %edx
	call receive
	movq job+JOB_Bytes(%rip), %rdx
	subq $8, %rdx
	call receive
	movq %rsi, jobEnd(%rip)
	leaq reply(%rip), %rdi
	movl $REPLY_Samples, %ecx
	xorl %eax, %eax
	rep stosb
	movq $LIMIT_TICKS, ticksLeft(%rip)

	leaq views+CODE_VIEW(%rip), %rax
	movq %rax, code(%rip)
	movq job+JOB_CodeAddress(%rip), %rdi
	testq %rdi, %rdi
	jz 1f
	movq %rdi, code(%rip)
	movq job+JOB_CodeBytes(%rip), %rsi
	movl $READ_EXECUTE, %edx
	xorl %r9d, %r9d
	call map
1:	regions prepareRegion
	xorl %eax, %eax
	movl %eax, %ds
	movl %eax, %es
	movl $ARCH_SET_FS, %edi
	movq job+JOB_FsBase(%rip), %rsi
	sys arch_prctl
	movl $ARCH_SET_GS, %edi
	movq job+JOB_GsBase(%rip), %rsi
	sys arch_prctl
	cmpq $0, job+JOB_Rounds(%rip)
	jne measure
	# Code that is not timed ends in a trap, and so holds no address of ours.
	movq job+JOB_LongLoops(%rip), %rdi
	call runCode

finish:
	movq $0, ticksLeft(%rip)
	leaq stackEnd(%rip), %rsp
	pushq $0
	popfq
	movq mappedCount(%rip), %r12
	movq $0, mappedCount(%rip)
	testq %r12, %r12
	jz answer
	# One call clears the low addresses. Higher up are the harness and what the kernel gave it.
	xorl %edi, %edi
	movabsq $LOW_BYTES, %rsi
	must munmap
	jmp 2f
1:	movq %r12, %rax
	shlq $4, %rax
	leaq mapped(%rip), %rcx
	movq (%rcx,%rax), %rdi
	movq 8(%rcx,%rax), %rsi
	leaq (%rdi,%rsi), %rax
	shrq $LOW_BITS, %rax
	jz 2f
	must munmap
2:	subq $1, %r12
	jnc 1b
answer:
	call nextPageSlot
	leaq reply(%rip), %rsi
	movq %rax, %rdx
	subq %rsi, %rdx
	movq %rdx, REPLY_Bytes(%rsi)
1:	movl $1, %edi
	must write
	addq %rax, %rsi
	subq %rax, %rdx
	jnz 1b
	jmp serve

# Reads %rdx bytes to %rsi, and leaves %rsi after them. Exits at the end of the input.
receive:
	xorl %edi, %edi
	must read
	testq %rax, %rax
	jz quit
	addq %rax, %rsi
	subq %rax, %rdx
	jnz receive
	ret

# Gives in %rax the end of the reply, where the address of another page would go.
nextPageSlot:
	imulq $LIMIT_ROUND_BYTES, job+JOB_Rounds(%rip), %rax
	leaq reply+REPLY_Samples(%rip), %rcx
	addq %rax, %rcx
	movq reply+REPLY_PageCount(%rip), %rax
	leaq (%rcx,%rax,8), %rax
	ret

#--- Memory ---

prepareRegion:
	movq REGION_Address(%r12), %rdi
	movq REGION_Offset(%r12), %r9
	testq %rdi, %rdi
	jnz 1f
	leaq views+FILE_VIEW(%rip), %rdi
	addq %r9, %rdi
	jmp fill
1:	movq REGION_Bytes(%r12), %rsi
	movl $READ_WRITE, %edx
# Maps %rsi bytes of the file, from %r9 on, at %rdi with the access in %edx. Ends the job if something is there.
map:
	movl $MAP_SHARED | MAP_POPULATE | MAP_FIXED_NOREPLACE, %r10d
	movq file(%rip), %r8
	sys mmap
	cmpq %rax, %rdi
	jne 1f
	movq mappedCount(%rip), %rax
	shlq $4, %rax
	leaq mapped(%rip), %rcx
	movq %rdi, (%rcx,%rax)
	movq %rsi, 8(%rcx,%rax)
	incq mappedCount(%rip)
	ret
1:	movq %rdi, reply+REPLY_Address(%rip)
	movq $STATUS_CannotMap, reply+REPLY_Status(%rip)
	jmp finish

# Writes through the address that the code will use, since some caches remember the address.
refreshRegion:
	movq REGION_Address(%r12), %rdi
	testq %rdi, %rdi
	jz 2f
# Fills the region's bytes at %rdi with its pattern, if it has one, doubling what is there at each step.
fill:
	movq %rdi, %r8
	movq REGION_Bytes(%r12), %rdx
	leaq REGION_Pattern(%r12), %rsi
	movq REGION_PatternBytes(%r12), %rcx
	testq %rcx, %rcx
	jz 2f
1:	cmpq %rdx, %rcx
	cmovaq %rdx, %rcx
	subq %rcx, %rdx
	rep movsb
	movq %r8, %rsi
	movq %rdi, %rcx
	subq %r8, %rcx
	testq %rdx, %rdx
	jnz 1b
2:	ret

# Takes the signal's number in %edi, its information at %rsi and the interrupted state at %rdx.
onSignal:
	pushq $0
	popfq
	cmpl $SIGPROF, %edi
	jne 1f
	decq ticksLeft(%rip)
	jz 1f
	ret
1:	movq CONTEXT_RIP(%rdx), %rax
	subq code(%rip), %rax
	movq %rax, reply+REPLY_Offset(%rip)
	movl %edi, reply+REPLY_Status(%rip)
	movl SIGINFO_CODE(%rsi), %ecx
	movq %rcx, reply+REPLY_Cause(%rip)
	movq SIGINFO_ADDRESS(%rsi), %rbx
	movq %rbx, reply+REPLY_Address(%rip)
	cmpl $SIGSEGV, %edi
	jne finish
	cmpl $SEGV_MAPERR, %ecx
	jne finish
	cmpq $LIMIT_LOWEST_ADDRESS, %rbx
	jb finish
	movabsq $LIMIT_HIGHEST_ADDRESS, %rax
	cmpq %rax, %rbx
	jae finish
	movq reply+REPLY_PageCount(%rip), %rax
	cmpq job+JOB_PageLimit(%rip), %rax
	jae finish
	# The page is missing and may be had. Returning repeats the instruction.
	andq $-PAGE, %rbx
	call nextPageSlot
	movq %rbx, (%rax)
	incq reply+REPLY_PageCount(%rip)
	movq $STATUS_Done, reply+REPLY_Status(%rip)
	movq %rbx, %rdi
	movl $PAGE, %esi
	movl $READ_WRITE, %edx
	movl $LIMIT_CODE_BYTES, %r9d
	jmp map

#--- Running and timing ---

	# Adds the time that the routine takes for so many loops to the reply.
	.macro sample routine, loops
	movq \loops, %rdi
	call \routine
	movq nextSample(%rip), %rcx
	movl %eax, (%rcx)
	addq $4, nextSample(%rip)
	.endm

measure:
	leaq views+FILE_VIEW(%rip), %rdi
	addq job+JOB_Exit(%rip), %rdi
	leaq jumpBack(%rip), %rsi
	movl $JUMP_BYTES, %ecx
	rep movsb
	leaq resume(%rip), %rax
	movq %rax, JUMP_TARGET - JUMP_BYTES(%rdi)
	leaq reply+REPLY_Samples(%rip), %rax
	movq %rax, nextSample(%rip)
1:	sample runChain, $LIMIT_CHAIN_SHORT
	sample runChain, $LIMIT_CHAIN_LONG
	sample runProbe, $LIMIT_PROBE_LOOPS
	sample runCode, job+JOB_ShortLoops(%rip)
	sample runCode, job+JOB_LongLoops(%rip)
	sample runProbe, $LIMIT_PROBE_LOOPS
	incq reply+REPLY_Rounds(%rip)
	# Slow code gets fewer rounds.
	cmpq $LIMIT_TICKS - 2, ticksLeft(%rip)
	jle finish
	movq reply+REPLY_Rounds(%rip), %rax
	cmpq job+JOB_Rounds(%rip), %rax
	jb 1b
	jmp finish

# Copied to the code's exit, with the address of `resume` filled in.
jumpBack:
	movabsq $0, %rax
	.set JUMP_TARGET, . - 8 - jumpBack
	jmpq *%rax
	.set JUMP_BYTES, . - jumpBack

	.macro startClock
	mfence
	lfence
	rdtsc
	movl %eax, startTime(%rip)
	lfence
	.endm

	.macro stopClock
	lfence
	rdtsc
	subl startTime(%rip), %eax
	.endm

# Times %rdi loops of additions that take one cycle each. Some processors would fold additions of a constant.
runChain:
	startClock
	.p2align 6
1:	.rept LIMIT_CHAIN_ADDS
	addq %rsi, %rax
	.endr
	decq %rdi
	jnz 1b
	stopClock
	ret

# Times %rdi loops of code that is as quick as the core is wide, and so slows down when another thread shares the core.
runProbe:
	startClock
	.p2align 6
1:	.rept 120
	nopl (%rax)
	.endr
	decq %rdi
	jnz 1b
	stopClock
	ret

# Times the job's code from its first state, with %rdi in its loop register.
runCode:
	leaq job(%rip), %rbx
	movq JOB_CounterAt(%rbx), %rax
	movq %rdi, (%rbx,%rax)
	regions refreshRegion
	movq code(%rip), %rax
	addq JOB_Entry(%rbx), %rax
	movq %rax, entry(%rip)
	cmpl $0, hasXsave(%rip)
	je 1f
	movl $STATE_COMPONENTS, %eax
	xorl %edx, %edx
	xrstor JOB_VectorState(%rbx)
	jmp 2f
1:	fxrstor JOB_VectorState(%rbx)
2:	movq %rsp, savedStack(%rip)
	startClock
	pushq JOB_Flags(%rbx)
	popfq
	.set slot, JOB_Registers
	.irp register, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
	movq job+slot(%rip), %\register
	.set slot, slot + 8
	.endr
	jmpq *entry(%rip)
resume:
	stopClock
	movq savedStack(%rip), %rsp
	pushq $0
	popfq
	fnstsw reply+REPLY_X87Status(%rip)
	ret

#--- The filter ---

	.set DATA_NUMBER, 0
	.set DATA_ARCHITECTURE, 4
	.set DATA_CALLER, 8
	.set AUDIT_ARCH_X86_64, 0xc000003e
	.set ALLOW, 0x7fff0000
	.set TRAP, 0x00030000

	.macro load field
	.long 0x20, \field
	.endm

	.macro skipIfEqual value
	.long 0x010015, \value
	.endm

	.macro skipUnlessEqual value
	.long 0x01000015, \value
	.endm

	.macro decide verdict
	.long 0x06, \verdict
	.endm

	.data
	.p2align 3
filter:
	load DATA_ARCHITECTURE
	skipIfEqual AUDIT_ARCH_X86_64
	decide TRAP
	load DATA_CALLER
callerLow:
	skipIfEqual 0
	decide TRAP
	load DATA_CALLER + 4
callerHigh:
	skipIfEqual 0
	decide TRAP
	load DATA_NUMBER
	.irp name, rt_sigreturn, mmap, munmap, arch_prctl, read, write, exit_group
	skipUnlessEqual SYS_\name
	decide ALLOW
	.endr
	decide TRAP
	.set FILTER_LENGTH, (. - filter) / 8
fileName:
	.asciz "tinsel"

	.bss
	.p2align 12
job:	.skip LIMIT_JOB_BYTES
reply:	.skip REPLY_Samples + LIMIT_ROUND_BYTES * LIMIT_ROUNDS + 8 * LIMIT_PAGES
# The address and size of each mapping: the code's, the regions' and the missing pages'.
mapped:	.skip 16 * (1 + 2 * LIMIT_PAGES)
	.p2align 4
	.skip STACK_BYTES
stackEnd:
signalStack:
	.skip STACK_BYTES
	.irp name, file, hasXsave, jobEnd, mappedCount, ticksLeft, code, entry, savedStack, startTime, nextSample
\name:	.skip 8
	.endr
	.p2align 12
views:
