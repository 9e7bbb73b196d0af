; RUN: run-program -target=i386 -O0 %s %S/Inputs/run.c
; RUN: run-program -target=i386 -O2 %s %S/Inputs/run.c
; RUN: run-program -target=i386 -O2 -filetype=asm -frame-pointer=all -mcpu=core2 %s %S/Inputs/run.c
; RUN: run-program -target=i386 -O2 -relocation-model=static %s %S/Inputs/run.c
; GCC's code calls each of these, and checks the answer.

@general = external thread_local global i32
@local = internal thread_local global [2 x i32] [i32 1, i32 20]
@initial = thread_local(initialexec) global i32 300
@exec = thread_local(localexec) global i32 4000

define i32 @threads() {
  %a = load i32, ptr @general
  %b = load i32, ptr getelementptr (i32, ptr @local, i32 1)
  %c = load i32, ptr @initial
  %d = load i32, ptr @exec
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %sum = add i32 %ab, %cd
  ret i32 %sum
}

define i64 @add_atomically(ptr %p, i64 %v) {
  %old = atomicrmw add ptr %p, i64 %v seq_cst, align 8
  ret i64 %old
}

; With a frame pointer and a base pointer, one register is left for the address.
define zeroext i1 @replace_atomically(ptr %p, i64 %old, i64 %new, i32 %bytes) {
  %aligned = alloca i32, align 64
  %dynamic = alloca i8, i32 %bytes
  store volatile ptr %dynamic, ptr %aligned
  %pair = cmpxchg ptr %p, i64 %old, i64 %new seq_cst seq_cst, align 8
  %done = extractvalue { i64, i1 } %pair, 1
  ret i1 %done
}

define void @copy_atomically(ptr %to, ptr %from) {
  %v = load atomic double, ptr %from acquire, align 8
  store atomic double %v, ptr %to seq_cst, align 8
  ret void
}

define float @from_long(i64 %a) {
  %r = sitofp i64 %a to float
  ret float %r
}

define double @from_unsigned(i32 %a) {
  %r = uitofp i32 %a to double
  ret double %r
}

define double @from_unsigned_long(i64 %a) {
  %r = uitofp i64 %a to double
  ret double %r
}

define i64 @to_long(double %a) {
  %r = fptosi double %a to i64
  ret i64 %r
}

define i64 @to_unsigned_long(x86_fp80 %a) {
  %r = fptoui x86_fp80 %a to i64
  ret i64 %r
}

; Nine results would overflow the x87 stack, unless each is popped.
define double @ignores_results() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call double @from_unsigned(i32 %i)
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 9
  br i1 %again, label %loop, label %done
done:
  ret double 1.5
}

declare x86_stdcallcc i32 @c_stdcall(i32, i64)
declare void @c_triple(ptr sret([3 x i32]), i32)

define x86_fastcallcc i32 @pops(i32 inreg %a, i32 inreg %b, i64 %c) {
  %triple = alloca [3 x i32]
  %first = call x86_stdcallcc i32 @c_stdcall(i32 %a, i64 %c)
  call void @c_triple(ptr sret([3 x i32]) %triple, i32 %b)
  %p = getelementptr i32, ptr %triple, i32 2
  %second = load i32, ptr %p
  %sum = add i32 %first, %second
  ret i32 %sum
}

define x86_thiscallcc i32 @method(ptr %this, i32 %a) {
  %field = load i32, ptr %this
  %r = sub i32 %field, %a
  ret i32 %r
}

define tailcc i32 @few(i32 %n) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %stop, label %go
stop:
  ret i32 7
go:
  %r = tail call tailcc i32 @many(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 %n)
  ret i32 %r
}

define tailcc i32 @many(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %n) {
  %less = sub i32 %n, %a
  %r = tail call tailcc i32 @few(i32 %less)
  ret i32 %r
}

define i32 @bounces(i32 %n) {
  %r = call tailcc i32 @few(i32 %n)
  ret i32 %r
}

define double @variadic(i32 %unused, ...) {
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  %long = va_arg ptr %list, i64
  %vector = va_arg ptr %list, <2 x double>
  %double = va_arg ptr %list, double
  %a = sitofp i64 %long to double
  %b = extractelement <2 x double> %vector, i32 1
  %ab = fadd double %a, %b
  %sum = fadd double %ab, %double
  ret double %sum
}

declare void @llvm.va_start.p0(ptr)
