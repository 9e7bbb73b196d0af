; RUN: run-program -O0 %s | FileCheck %s
; RUN: run-program -O2 %s | FileCheck %s
; Intrinsics that the optimiser makes out of loops, and a frozen boolean from memory that holds no boolean.

@format = private constant [4 x i8] c"%x\0A\00"
@words = global [6 x i32] [i32 0, i32 0, i32 5, i32 6, i32 0, i32 9]
declare i32 @printf(ptr, ...)

define void @show(i32 %value) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret void
}

define void @search(<4 x i32> %words) noinline {
  %mask = icmp ne <4 x i32> %words, zeroinitializer
  %first = call i32 @llvm.experimental.cttz.elts.i32.v4i1(<4 x i1> %mask, i1 false)
  %again = call i32 @llvm.experimental.cttz.elts.i32.v4i32(<4 x i32> %words, i1 false)
  %last = call i32 @llvm.experimental.vector.extract.last.active.v4i32(<4 x i32> %words, <4 x i1> %mask, i32 15)
  %high = shl i32 %first, 8
  %middle = shl i32 %again, 4
  %both = or i32 %high, %middle
  %all = or i32 %both, %last
  call void @show(i32 %all)
  ret void
}

define i32 @fill(i64 %count) noinline {
entry:
  call void @llvm.experimental.memset.pattern.p0.i32.i64(ptr align 4 @words, i32 16, i64 %count, i1 false)
  br label %exit
exit:
  %from = phi ptr [ @words, %entry ]
  %words = load <6 x i32>, ptr %from, align 4
  %sums = call <2 x i32> @llvm.vector.partial.reduce.add.v2i32.v6i32(<2 x i32> <i32 256, i32 0>, <6 x i32> %words)
  %sum = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %sums)
  ret i32 %sum
}

define i32 @main() {
  %words = load <4 x i32>, ptr @words, align 4
; CHECK: 226
  call void @search(<4 x i32> %words)
; CHECK-NEXT: 44f
  call void @search(<4 x i32> zeroinitializer)
  %left = call <4 x i32> @llvm.vector.splice.left.v4i32(<4 x i32> %words, <4 x i32> zeroinitializer, i32 1)
; CHECK-NEXT: 116
  call void @search(<4 x i32> %left)
  %right = call <4 x i32> @llvm.vector.splice.right.v4i32(<4 x i32> zeroinitializer, <4 x i32> %words, i32 1)
; CHECK-NEXT: 335
  call void @search(<4 x i32> %right)
  %none = call i32 @fill(i64 0)
; CHECK-NEXT: 114
  call void @show(i32 %none)
  %five = call i32 @fill(i64 5)
; CHECK-NEXT: 159
  call void @show(i32 %five)
  %product = call i32 @llvm.clmul.i32(i32 %five, i32 3)
; CHECK-NEXT: 3eb
  call void @show(i32 %product)
  %unknown = load volatile i1, ptr @words
  %frozen = freeze i1 %unknown
  %bit = zext i1 %frozen to i32
  %rest = lshr i32 %bit, 1
; CHECK-NEXT: {{^}}0
  call void @show(i32 %rest)
  ret i32 0
}
