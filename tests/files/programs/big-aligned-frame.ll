; RUN: run-program -O0 %s
; RUN: run-program -O2 %s
; RUN: run-program -O2 -filetype=asm %s
; RUN: run-program -target=aarch64 -O2 %s
; A 70 kB frame with a 128-aligned object, a dynamic alloca and stack arguments: alignment holds and
; unaligned far offsets reach the right bytes.

@in0 = internal global i32 200
@in1 = internal global i32 4093
@in2 = internal global i64 72340172838076673
@in3 = internal global i64 144680345676153346
@in4 = internal global i64 217020518514230019
@in5 = internal global i64 289360691352306692
@in6 = internal global i64 361700864190383365
@in7 = internal global i64 434041037028460038
@in8 = internal global i64 506381209866536711
@in9 = internal global i64 578721382704613384
@in10 = internal global i32 32771
@in11 = internal global i32 69992
@in12 = internal global i32 0

@escape = internal global ptr null

define i64 @read_at(ptr %p, i32 %offset) noinline {
  %q = getelementptr i8, ptr %p, i32 %offset
  %r = load volatile i64, ptr %q, align 1
  ret i64 %r
}

define i64 @frame(i32 %bytes, i32 %offset, i64 %r0, i64 %r1, i64 %r2, i64 %r3, i64 %r4, i64 %r5, i64 %r6, i64 %r7) noinline {
  %big = alloca [70000 x i8], align 128
  %dynamic = alloca i8, i32 %bytes, align 16
  store volatile ptr %big, ptr @escape
  %p0 = getelementptr i8, ptr %big, i32 0
  store volatile i64 %r3, ptr %p0, align 1
  %p1 = getelementptr i8, ptr %big, i32 257
  store volatile i64 %r4, ptr %p1, align 1
  %p2 = getelementptr i8, ptr %big, i32 4093
  store volatile i64 %r5, ptr %p2, align 1
  %p3 = getelementptr i8, ptr %big, i32 32771
  store volatile i64 %r6, ptr %p3, align 1
  %p4 = getelementptr i8, ptr %big, i32 69992
  store volatile i64 %r7, ptr %p4, align 1
  call void @llvm.memset.p0.i32(ptr %dynamic, i8 -1, i32 %bytes, i1 true)
  %r = call i64 @read_at(ptr %big, i32 %offset)
  ret i64 %r
}
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)

define i32 @main() {
entry:
  %t1 = load volatile i32, ptr @in0
  %t2 = load volatile i32, ptr @in1
  %t3 = load volatile i64, ptr @in2
  %t4 = load volatile i64, ptr @in3
  %t5 = load volatile i64, ptr @in4
  %t6 = load volatile i64, ptr @in5
  %t7 = load volatile i64, ptr @in6
  %t8 = load volatile i64, ptr @in7
  %t9 = load volatile i64, ptr @in8
  %t10 = load volatile i64, ptr @in9
  %t11 = call i64 @frame(i32 %t1, i32 %t2, i64 %t3, i64 %t4, i64 %t5, i64 %t6, i64 %t7, i64 %t8, i64 %t9, i64 %t10)
  %ok1 = icmp eq i64 %t11, 434041037028460038
  br i1 %ok1, label %pass1, label %fail1
fail1:
  ret i32 1
pass1:
  %t12 = load volatile i32, ptr @in0
  %t13 = load volatile i32, ptr @in10
  %t14 = load volatile i64, ptr @in2
  %t15 = load volatile i64, ptr @in3
  %t16 = load volatile i64, ptr @in4
  %t17 = load volatile i64, ptr @in5
  %t18 = load volatile i64, ptr @in6
  %t19 = load volatile i64, ptr @in7
  %t20 = load volatile i64, ptr @in8
  %t21 = load volatile i64, ptr @in9
  %t22 = call i64 @frame(i32 %t12, i32 %t13, i64 %t14, i64 %t15, i64 %t16, i64 %t17, i64 %t18, i64 %t19, i64 %t20, i64 %t21)
  %ok2 = icmp eq i64 %t22, 506381209866536711
  br i1 %ok2, label %pass2, label %fail2
fail2:
  ret i32 2
pass2:
  %t23 = load volatile i32, ptr @in0
  %t24 = load volatile i32, ptr @in11
  %t25 = load volatile i64, ptr @in2
  %t26 = load volatile i64, ptr @in3
  %t27 = load volatile i64, ptr @in4
  %t28 = load volatile i64, ptr @in5
  %t29 = load volatile i64, ptr @in6
  %t30 = load volatile i64, ptr @in7
  %t31 = load volatile i64, ptr @in8
  %t32 = load volatile i64, ptr @in9
  %t33 = call i64 @frame(i32 %t23, i32 %t24, i64 %t25, i64 %t26, i64 %t27, i64 %t28, i64 %t29, i64 %t30, i64 %t31, i64 %t32)
  %ok3 = icmp eq i64 %t33, 578721382704613384
  br i1 %ok3, label %pass3, label %fail3
fail3:
  ret i32 3
pass3:
  %t34 = load volatile i32, ptr @in0
  %t35 = load volatile i32, ptr @in12
  %t36 = load volatile i64, ptr @in2
  %t37 = load volatile i64, ptr @in3
  %t38 = load volatile i64, ptr @in4
  %t39 = load volatile i64, ptr @in5
  %t40 = load volatile i64, ptr @in6
  %t41 = load volatile i64, ptr @in7
  %t42 = load volatile i64, ptr @in8
  %t43 = load volatile i64, ptr @in9
  %t44 = call i64 @frame(i32 %t34, i32 %t35, i64 %t36, i64 %t37, i64 %t38, i64 %t39, i64 %t40, i64 %t41, i64 %t42, i64 %t43)
  %ok4 = icmp eq i64 %t44, 289360691352306692
  br i1 %ok4, label %pass4, label %fail4
fail4:
  ret i32 4
pass4:
  %t45 = load volatile ptr, ptr @escape
  %t46 = ptrtoint ptr %t45 to i64
  %t47 = and i64 %t46, 127
  %ok5 = icmp eq i64 %t47, 0
  br i1 %ok5, label %pass5, label %fail5
fail5:
  ret i32 5
pass5:
  ret i32 0
}
