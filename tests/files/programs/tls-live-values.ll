; RUN: run-program -O0 %s %S/Inputs/tls-live-values.c
; RUN: run-program -O2 %s %S/Inputs/tls-live-values.c
; RUN: run-program -O2 -filetype=asm %s %S/Inputs/tls-live-values.c
; RUN: run-program -target=aarch64 -O2 %s %S/Inputs/tls-live-values.c
; Arguments stay live across TLS address sequences, IR and C agree on TLS addresses, and each thread
; has its own copy. In an executable the linker relaxes the TLS call away; use a .so to keep it.

@in0 = internal global i64 2
@in1 = internal global i64 3
@in2 = internal global i64 5
@in3 = internal global double 0x4010000000000000
@in4 = internal global double 0x4034000000000000

@ir_slot = thread_local global i64 40, align 8
@local_slot = internal thread_local global double 0.5, align 8
@c_slot = external thread_local global i64, align 8
declare ptr @llvm.threadlocal.address.p0(ptr)
declare i64 @c_in_new_thread()
declare i64 @c_reads_ir_slot()

define i64 @ir_bump(i64 %a, i64 %b, i64 %c, double %x, double %y) noinline {
  %p = call ptr @llvm.threadlocal.address.p0(ptr @ir_slot)
  %old = load volatile i64, ptr %p
  %new = add i64 %old, %a
  store volatile i64 %new, ptr %p
  %q = call ptr @llvm.threadlocal.address.p0(ptr @c_slot)
  %scale = load volatile i64, ptr %q
  %l = call ptr @llvm.threadlocal.address.p0(ptr @local_slot)
  %f = load volatile double, ptr %l
  store volatile double %x, ptr %l
  %g = fmul double %f, %y
  %gi = fptosi double %g to i64
  %s0 = mul i64 %scale, %b
  %s1 = add i64 %s0, %new
  %s2 = sub i64 %s1, %c
  %s3 = add i64 %s2, %gi
  ret i64 %s3
}

define i32 @main() {
entry:
  %t1 = load volatile i64, ptr @in0
  %t2 = load volatile i64, ptr @in1
  %t3 = load volatile i64, ptr @in2
  %t4 = load volatile double, ptr @in3
  %t5 = load volatile double, ptr @in4
  %t6 = call i64 @ir_bump(i64 %t1, i64 %t2, i64 %t3, double %t4, double %t5)
  %ok1 = icmp eq i64 %t6, 3047
  br i1 %ok1, label %pass1, label %fail1
fail1:
  ret i32 1
pass1:
  %t7 = call i64 @c_in_new_thread()
  %ok2 = icmp eq i64 %t7, 2050
  br i1 %ok2, label %pass2, label %fail2
fail2:
  ret i32 2
pass2:
  %t8 = call i64 @c_reads_ir_slot()
  %ok3 = icmp eq i64 %t8, 42
  br i1 %ok3, label %pass3, label %fail3
fail3:
  ret i32 3
pass3:
  %t9 = load volatile i64, ptr @in0
  %t10 = load volatile i64, ptr @in1
  %t11 = load volatile i64, ptr @in2
  %t12 = load volatile double, ptr @in3
  %t13 = load volatile double, ptr @in4
  %t14 = call i64 @ir_bump(i64 %t9, i64 %t10, i64 %t11, double %t12, double %t13)
  %ok4 = icmp eq i64 %t14, 3119
  br i1 %ok4, label %pass4, label %fail4
fail4:
  ret i32 4
pass4:
  ret i32 0
}
