; RUN: run-program -O0 %s
; RUN: run-program -O2 %s
; RUN: run-program -O2 -filetype=asm %s
; RUN: run-program -target=aarch64 -O2 %s
; Overflow intrinsics on narrow and odd widths, including products that wrap the promoted type too.
; Each helper returns value * 2 + overflow.

@in0 = internal global i2 1
@in1 = internal global i2 -1
@in2 = internal global i5 -4
@in3 = internal global i5 4
@in4 = internal global i5 -16
@in5 = internal global i5 -1
@in6 = internal global i24 65536
@in7 = internal global i24 4095
@in8 = internal global i24 4097
@in9 = internal global i7 60
@in10 = internal global i7 4
@in11 = internal global i33 -4294967296
@in12 = internal global i33 -4294967295
@in13 = internal global i48 1099511627776
@in14 = internal global i48 1073741824

declare {i2, i1} @llvm.smul.with.overflow.i2(i2, i2)
define i64 @smul2(i2 %a) noinline {
  %p = call {i2, i1} @llvm.smul.with.overflow.i2(i2 %a, i2 -2)
  %v = extractvalue {i2, i1} %p, 0
  %o = extractvalue {i2, i1} %p, 1
  %v64 = zext i2 %v to i64
  %o64 = zext i1 %o to i64
  %up = shl i64 %v64, 1
  %r = or i64 %up, %o64
  ret i64 %r
}

declare {i5, i1} @llvm.smul.with.overflow.i5(i5, i5)
define i64 @smul5(i5 %a, i5 %b) noinline {
  %p = call {i5, i1} @llvm.smul.with.overflow.i5(i5 %a, i5 %b)
  %v = extractvalue {i5, i1} %p, 0
  %o = extractvalue {i5, i1} %p, 1
  %v64 = zext i5 %v to i64
  %o64 = zext i1 %o to i64
  %up = shl i64 %v64, 1
  %r = or i64 %up, %o64
  ret i64 %r
}

declare {i24, i1} @llvm.umul.with.overflow.i24(i24, i24)
define i64 @umul24(i24 %a, i24 %b) noinline {
  %p = call {i24, i1} @llvm.umul.with.overflow.i24(i24 %a, i24 %b)
  %v = extractvalue {i24, i1} %p, 0
  %o = extractvalue {i24, i1} %p, 1
  %v64 = zext i24 %v to i64
  %o64 = zext i1 %o to i64
  %up = shl i64 %v64, 1
  %r = or i64 %up, %o64
  ret i64 %r
}

declare {i7, i1} @llvm.sadd.with.overflow.i7(i7, i7)
define i64 @sadd7(i7 %a, i7 %b) noinline {
  %p = call {i7, i1} @llvm.sadd.with.overflow.i7(i7 %a, i7 %b)
  %v = extractvalue {i7, i1} %p, 0
  %o = extractvalue {i7, i1} %p, 1
  %v64 = zext i7 %v to i64
  %o64 = zext i1 %o to i64
  %up = shl i64 %v64, 1
  %r = or i64 %up, %o64
  ret i64 %r
}

declare {i33, i1} @llvm.usub.with.overflow.i33(i33, i33)
define i64 @usub33(i33 %a, i33 %b) noinline {
  %p = call {i33, i1} @llvm.usub.with.overflow.i33(i33 %a, i33 %b)
  %v = extractvalue {i33, i1} %p, 0
  %o = extractvalue {i33, i1} %p, 1
  %v64 = zext i33 %v to i64
  %o64 = zext i1 %o to i64
  %up = shl i64 %v64, 1
  %r = or i64 %up, %o64
  ret i64 %r
}

declare {i48, i1} @llvm.umul.with.overflow.i48(i48, i48)
define i64 @umul48(i48 %a, i48 %b) noinline {
  %p = call {i48, i1} @llvm.umul.with.overflow.i48(i48 %a, i48 %b)
  %v = extractvalue {i48, i1} %p, 0
  %o = extractvalue {i48, i1} %p, 1
  %v64 = zext i48 %v to i64
  %o64 = zext i1 %o to i64
  %up = shl i64 %v64, 1
  %r = or i64 %up, %o64
  ret i64 %r
}

define i32 @main() {
entry:
  %t1 = load volatile i2, ptr @in0
  %t2 = call i64 @smul2(i2 %t1)
  %ok1 = icmp eq i64 %t2, 4
  br i1 %ok1, label %pass1, label %fail1
fail1:
  ret i32 1
pass1:
  %t3 = load volatile i2, ptr @in1
  %t4 = call i64 @smul2(i2 %t3)
  %ok2 = icmp eq i64 %t4, 5
  br i1 %ok2, label %pass2, label %fail2
fail2:
  ret i32 2
pass2:
  %t5 = load volatile i5, ptr @in2
  %t6 = load volatile i5, ptr @in3
  %t7 = call i64 @smul5(i5 %t5, i5 %t6)
  %ok3 = icmp eq i64 %t7, 32
  br i1 %ok3, label %pass3, label %fail3
fail3:
  ret i32 3
pass3:
  %t8 = load volatile i5, ptr @in4
  %t9 = load volatile i5, ptr @in5
  %t10 = call i64 @smul5(i5 %t8, i5 %t9)
  %ok4 = icmp eq i64 %t10, 33
  br i1 %ok4, label %pass4, label %fail4
fail4:
  ret i32 4
pass4:
  %t11 = load volatile i24, ptr @in6
  %t12 = load volatile i24, ptr @in6
  %t13 = call i64 @umul24(i24 %t11, i24 %t12)
  %ok5 = icmp eq i64 %t13, 1
  br i1 %ok5, label %pass5, label %fail5
fail5:
  ret i32 5
pass5:
  %t14 = load volatile i24, ptr @in7
  %t15 = load volatile i24, ptr @in8
  %t16 = call i64 @umul24(i24 %t14, i24 %t15)
  %ok6 = icmp eq i64 %t16, 33554430
  br i1 %ok6, label %pass6, label %fail6
fail6:
  ret i32 6
pass6:
  %t17 = load volatile i7, ptr @in9
  %t18 = load volatile i7, ptr @in10
  %t19 = call i64 @sadd7(i7 %t17, i7 %t18)
  %ok7 = icmp eq i64 %t19, 129
  br i1 %ok7, label %pass7, label %fail7
fail7:
  ret i32 7
pass7:
  %t20 = load volatile i33, ptr @in11
  %t21 = load volatile i33, ptr @in12
  %t22 = call i64 @usub33(i33 %t20, i33 %t21)
  %ok8 = icmp eq i64 %t22, 17179869183
  br i1 %ok8, label %pass8, label %fail8
fail8:
  ret i32 8
pass8:
  %t23 = load volatile i48, ptr @in13
  %t24 = load volatile i48, ptr @in14
  %t25 = call i64 @umul48(i48 %t23, i48 %t24)
  %ok9 = icmp eq i64 %t25, 1
  br i1 %ok9, label %pass9, label %fail9
fail9:
  ret i32 9
pass9:
  ret i32 0
}
