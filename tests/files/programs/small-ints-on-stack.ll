; RUN: run-program -O0 %s %S/Inputs/small-ints-on-stack.c
; RUN: run-program -O2 %s %S/Inputs/small-ints-on-stack.c
; RUN: run-program -O2 -filetype=asm %s %S/Inputs/small-ints-on-stack.c
; RUN: run-program -target=aarch64 -O2 %s %S/Inputs/small-ints-on-stack.c
; i8/i16/i1 arguments on the stack, to and from C: slot size, extension, junk in the unused bytes,
; and one slot read at two widths.

@in0 = internal global i64 1
@in1 = internal global i64 2
@in2 = internal global i64 3
@in3 = internal global i64 4
@in4 = internal global i64 5
@in5 = internal global i64 6
@in6 = internal global i64 7
@in7 = internal global i64 8
@in8 = internal global i8 -77
@in9 = internal global i16 -15536
@in10 = internal global i1 1
@in11 = internal global i16 -300
@in12 = internal global i8 -55
@in13 = internal global i64 6510615556182623217

declare i32 @c_takes(i64, i64, i64, i64, i64, i64, i64, i64, i8 signext, i16 zeroext, i1 zeroext, i16 signext, i8 zeroext)
declare i64 @c_calls_widen(i64)
declare i32 @c_calls_pick(i64, i64)

define i64 @ir_widen(i64 %r0, i64 %r1, i64 %r2, i64 %r3, i64 %r4, i64 %r5, i64 %r6, i64 %r7, i8 %a, i16 %b, i32 %c) noinline {
  %x = sext i8 %a to i64
  %y = zext i16 %b to i64
  %z = sext i32 %c to i64
  %s = add i64 %x, %y
  %t = add i64 %s, %z
  ret i64 %t
}

define i32 @ir_pick(i64 %r0, i64 %r1, i64 %r2, i64 %r3, i64 %r4, i64 %r5, i64 %r6, i64 %r7, i16 %w) noinline {
  %byte = trunc i16 %w to i8
  %narrow = zext i8 %byte to i32
  %whole = zext i16 %w to i32
  %odd = trunc i64 %r0 to i1
  %r = select i1 %odd, i32 %whole, i32 %narrow
  ret i32 %r
}

define i32 @main() {
entry:
  %t1 = load volatile i64, ptr @in0
  %t2 = load volatile i64, ptr @in1
  %t3 = load volatile i64, ptr @in2
  %t4 = load volatile i64, ptr @in3
  %t5 = load volatile i64, ptr @in4
  %t6 = load volatile i64, ptr @in5
  %t7 = load volatile i64, ptr @in6
  %t8 = load volatile i64, ptr @in7
  %t9 = load volatile i8, ptr @in8
  %t10 = load volatile i16, ptr @in9
  %t11 = load volatile i1, ptr @in10
  %t12 = load volatile i16, ptr @in11
  %t13 = load volatile i8, ptr @in12
  %t14 = call i32 @c_takes(i64 %t1, i64 %t2, i64 %t3, i64 %t4, i64 %t5, i64 %t6, i64 %t7, i64 %t8, i8 signext %t9, i16 zeroext %t10, i1 zeroext %t11, i16 signext %t12, i8 zeroext %t13)
  %ok1 = icmp eq i32 %t14, 0
  br i1 %ok1, label %pass1, label %fail1
fail1:
  ret i32 1
pass1:
  %t15 = load volatile i64, ptr @in13
  %t16 = call i64 @c_calls_widen(i64 %t15)
  %ok2 = icmp eq i64 %t16, -2023323693
  br i1 %ok2, label %pass2, label %fail2
fail2:
  ret i32 2
pass2:
  %t17 = load volatile i64, ptr @in0
  %t18 = load volatile i64, ptr @in13
  %t19 = call i32 @c_calls_pick(i64 %t17, i64 %t18)
  %ok3 = icmp eq i32 %t19, 50161
  br i1 %ok3, label %pass3, label %fail3
fail3:
  ret i32 3
pass3:
  %t20 = load volatile i64, ptr @in1
  %t21 = load volatile i64, ptr @in13
  %t22 = call i32 @c_calls_pick(i64 %t20, i64 %t21)
  %ok4 = icmp eq i32 %t22, 241
  br i1 %ok4, label %pass4, label %fail4
fail4:
  ret i32 4
pass4:
  ret i32 0
}
