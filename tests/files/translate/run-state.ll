; RUN: run-program -O0 %s | FileCheck %s
; RUN: run-program -O2 %s | FileCheck %s
; Intrinsics that read the processor's state, and a stack protector that notices an overflow.

@format = private constant [16 x i8] c"%d %d %d %d %d\0A\00"
@smashed = private constant [8 x i8] c"smashed\00"
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare i32 @fesetround(i32)
declare ptr @pthread_self()
declare void @exit(i32)

define void @__stack_chk_fail() {
  call i32 @puts(ptr @smashed)
  call void @exit(i32 0)
  unreachable
}

define void @fill(i64 %bytes) ssp noinline {
  %buffer = alloca [16 x i8]
  call void @llvm.memset.p0.i64(ptr %buffer, i8 65, i64 %bytes, i1 true)
  ret void
}

define i32 @main() {
  call void @fill(i64 16)
  %before = call i64 @llvm.readcyclecounter()
  %nearest = call i32 @llvm.get.rounding()
  call i32 @fesetround(i32 2048)
  %up = call i32 @llvm.get.rounding()
  call i32 @fesetround(i32 3072)
  %towardZero = call i32 @llvm.get.rounding()
  %after = call i64 @llvm.readcyclecounter()
  %advanced = icmp ugt i64 %after, %before
  %self = call ptr @pthread_self()
  %thread = call ptr @llvm.thread.pointer.p0()
  %same = icmp eq ptr %self, %thread
  call void @llvm.clear_cache(ptr @main, ptr @main)
; CHECK: 1 2 0 1 1
  call i32 (ptr, ...) @printf(ptr @format, i32 %nearest, i32 %up, i32 %towardZero, i1 zeroext %advanced, i1 zeroext %same)
; CHECK-NEXT: smashed
  call void @fill(i64 32)
  ret i32 1
}
