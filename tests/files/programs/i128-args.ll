; RUN: run-program -O0 %s %S/Inputs/i128-args.c
; RUN: run-program -O2 %s %S/Inputs/i128-args.c
; RUN: run-program -O2 -filetype=asm %s %S/Inputs/i128-args.c
; RUN: run-program -target=aarch64 -O2 %s %S/Inputs/i128-args.c
; i128 arguments to and from C: never half in a register, even register pair on AArch64, 16-aligned
; stack slot, and the same placement when the call is marked tail.

@in0 = internal global i64 1
@in1 = internal global i64 2
@in2 = internal global i64 3
@in3 = internal global i64 4
@in4 = internal global i64 5
@in5 = internal global i128 1512366075204170947332355369683137040
@in6 = internal global i128 148873535527910577829789995009382023173
@in7 = internal global i64 6
@in8 = internal global i64 7
@in9 = internal global i64 8
@in10 = internal global i64 9

declare i128 @c_after5(i64, i64, i64, i64, i64, i128, i128)
declare i128 @c_after9(i64, i64, i64, i64, i64, i64, i64, i64, i64, i128, i64)
declare i128 @c_calls_after7(i128)

define i128 @ir_after7(i64 %r0, i64 %r1, i64 %r2, i64 %r3, i64 %r4, i64 %r5, i64 %r6, i128 %w, i64 %last) noinline {
  %a = zext i64 %r6 to i128
  %b = zext i64 %last to i128
  %s = add i128 %w, %a
  %t = xor i128 %s, %b
  ret i128 %t
}

define i128 @forward(i64 %n, i128 %p, i128 %q) noinline {
  %r = tail call i128 @c_after5(i64 %n, i64 %n, i64 %n, i64 %n, i64 %n, i128 %q, i128 %p)
  ret i128 %r
}

define i32 @main() {
entry:
  %t1 = load volatile i64, ptr @in0
  %t2 = load volatile i64, ptr @in1
  %t3 = load volatile i64, ptr @in2
  %t4 = load volatile i64, ptr @in3
  %t5 = load volatile i64, ptr @in4
  %t6 = load volatile i128, ptr @in5
  %t7 = load volatile i128, ptr @in6
  %t8 = call i128 @c_after5(i64 %t1, i64 %t2, i64 %t3, i64 %t4, i64 %t5, i128 %t6, i128 %t7)
  %ok1 = icmp eq i128 %t8, -147361169452706406882457639639698886128
  br i1 %ok1, label %pass1, label %fail1
fail1:
  ret i32 1
pass1:
  %t9 = load volatile i64, ptr @in0
  %t10 = load volatile i64, ptr @in1
  %t11 = load volatile i64, ptr @in2
  %t12 = load volatile i64, ptr @in3
  %t13 = load volatile i64, ptr @in4
  %t14 = load volatile i64, ptr @in7
  %t15 = load volatile i64, ptr @in8
  %t16 = load volatile i64, ptr @in9
  %t17 = load volatile i64, ptr @in10
  %t18 = load volatile i128, ptr @in5
  %t19 = load volatile i64, ptr @in2
  %t20 = call i128 @c_after9(i64 %t9, i64 %t10, i64 %t11, i64 %t12, i64 %t13, i64 %t14, i64 %t15, i64 %t16, i64 %t17, i128 %t18, i64 %t19)
  %ok2 = icmp eq i128 %t20, 1512366075204170947332355369683139347
  br i1 %ok2, label %pass2, label %fail2
fail2:
  ret i32 2
pass2:
  %t21 = load volatile i128, ptr @in6
  %t22 = call i128 @c_calls_after7(i128 %t21)
  %ok3 = icmp eq i128 %t22, 148873535527910577829789995009382044940
  br i1 %ok3, label %pass3, label %fail3
fail3:
  ret i32 3
pass3:
  %t23 = load volatile i64, ptr @in7
  %t24 = load volatile i128, ptr @in5
  %t25 = load volatile i128, ptr @in6
  %t26 = call i128 @forward(i64 %t23, i128 %t24, i128 %t25)
  %ok4 = icmp eq i128 %t26, 147361169452706406882457639639698886139
  br i1 %ok4, label %pass4, label %fail4
fail4:
  ret i32 4
pass4:
  ret i32 0
}
