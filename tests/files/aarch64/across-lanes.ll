; RUN: run-program -target=aarch64 -O0 %s | FileCheck %s
; RUN: run-program -target=aarch64 -O2 %s | FileCheck %s
; NEON's reductions wrap in the lane's width, and compare with their own signedness.

@format = private constant [23 x i8] c"%d %d %d %d %d %d %ld\0A\00"
declare i32 @printf(ptr, ...)

define void @show(<8 x i8> %b, <4 x i16> %h, <2 x i32> %s, <2 x i64> %d) noinline {
  %uadd = call i32 @llvm.aarch64.neon.uaddv.i32.v8i8(<8 x i8> %b)
  %sadd = call i32 @llvm.aarch64.neon.saddv.i32.v8i8(<8 x i8> %b)
  %umax = call i32 @llvm.aarch64.neon.umaxv.i32.v4i16(<4 x i16> %h)
  %smin = call i32 @llvm.aarch64.neon.sminv.i32.v4i16(<4 x i16> %h)
  %smax = call i32 @llvm.aarch64.neon.smaxv.i32.v2i32(<2 x i32> %s)
  %umin = call i32 @llvm.aarch64.neon.uminv.i32.v2i32(<2 x i32> %s)
  %wide = call i64 @llvm.aarch64.neon.saddv.i64.v2i64(<2 x i64> %d)
  call i32 (ptr, ...) @printf(ptr @format, i32 %uadd, i32 %sadd, i32 %umax, i32 %smin, i32 %smax, i32 %umin, i64 %wide)
  ret void
}

; CHECK: 144 -112 65535 -7 3 3 -1
define i32 @main() {
  call void @show(<8 x i8> splat (i8 50), <4 x i16> <i16 -1, i16 2, i16 -7, i16 9>, <2 x i32> <i32 -5, i32 3>, <2 x i64> <i64 4, i64 -5>)
  ret i32 0
}
