; RUN: run-program -O0 %s %S/Inputs/sret-with-stack-args.c
; RUN: run-program -O2 %s %S/Inputs/sret-with-stack-args.c
; RUN: run-program -O2 -filetype=asm %s %S/Inputs/sret-with-stack-args.c
; RUN: run-program -target=aarch64 -O2 %s %S/Inputs/sret-with-stack-args.c
; The sret pointer survives stack arguments in both directions with C, and comes back in rax on x86-64.

@in0 = internal global i64 1
@in1 = internal global i64 2
@in2 = internal global i64 3
@in3 = internal global i64 4
@in4 = internal global i64 5
@in5 = internal global i64 6
@in6 = internal global i64 7
@in7 = internal global i64 8
@in8 = internal global i64 9
@in9 = internal global i64 10
@in10 = internal global i64 41

declare void @c_make(ptr sret([4 x i64]) align 8, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)
declare i32 @c_calls_make(i64)

define void @ir_make(ptr sret([4 x i64]) align 8 %out, i64 %r0, i64 %r1, i64 %r2, i64 %r3, i64 %r4, i64 %r5, i64 %r6, i64 %r7, i64 %r8, i64 %r9) noinline {
  %a = insertvalue [4 x i64] poison, i64 %r9, 0
  %b = insertvalue [4 x i64] %a, i64 %r8, 1
  %c = insertvalue [4 x i64] %b, i64 %r5, 2
  %d = insertvalue [4 x i64] %c, i64 %r0, 3
  store [4 x i64] %d, ptr %out
  ret void
}

define i32 @main() {
entry:
  %t1 = alloca [4 x i64], align 8
  %t2 = load volatile i64, ptr @in0
  %t3 = load volatile i64, ptr @in1
  %t4 = load volatile i64, ptr @in2
  %t5 = load volatile i64, ptr @in3
  %t6 = load volatile i64, ptr @in4
  %t7 = load volatile i64, ptr @in5
  %t8 = load volatile i64, ptr @in6
  %t9 = load volatile i64, ptr @in7
  %t10 = load volatile i64, ptr @in8
  %t11 = load volatile i64, ptr @in9
  call void @c_make(ptr sret([4 x i64]) align 8 %t1, i64 %t2, i64 %t3, i64 %t4, i64 %t5, i64 %t6, i64 %t7, i64 %t8, i64 %t9, i64 %t10, i64 %t11)
  %t12 = getelementptr i64, ptr %t1, i32 0
  %t13 = load volatile i64, ptr %t12
  %ok1 = icmp eq i64 %t13, 10
  br i1 %ok1, label %pass1, label %fail1
fail1:
  ret i32 1
pass1:
  %t14 = getelementptr i64, ptr %t1, i32 1
  %t15 = load volatile i64, ptr %t14
  %ok2 = icmp eq i64 %t15, 9
  br i1 %ok2, label %pass2, label %fail2
fail2:
  ret i32 2
pass2:
  %t16 = getelementptr i64, ptr %t1, i32 2
  %t17 = load volatile i64, ptr %t16
  %ok3 = icmp eq i64 %t17, 6
  br i1 %ok3, label %pass3, label %fail3
fail3:
  ret i32 3
pass3:
  %t18 = getelementptr i64, ptr %t1, i32 3
  %t19 = load volatile i64, ptr %t18
  %ok4 = icmp eq i64 %t19, 1
  br i1 %ok4, label %pass4, label %fail4
fail4:
  ret i32 4
pass4:
  %t20 = load volatile i64, ptr @in10
  %t21 = call i32 @c_calls_make(i64 %t20)
  %ok5 = icmp eq i32 %t21, 0
  br i1 %ok5, label %pass5, label %fail5
fail5:
  ret i32 5
pass5:
  ret i32 0
}
