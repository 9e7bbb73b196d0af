; RUN: run-program -target=aarch64 -O0 %s | FileCheck %s
; RUN: run-program -target=aarch64 -O2 -filetype=asm %s | FileCheck %s
; RUN: run-program -target=arm -O0 %s | FileCheck %s
; RUN: run-program -target=arm -O2 -filetype=asm %s | FileCheck %s
; RUN: run-program -target=i386 -O2 %s | FileCheck %s
; RUN: tinsel llc -mtriple=aarch64 %s -o - | FileCheck %s --check-prefix=CACHE
; The rounding mode reads back as it was set, and arithmetic obeys it. Counters never go back.

@format = private constant [10 x i8] c"%d %d %d\0A\00"
@local = thread_local global i32 0
declare i32 @printf(ptr, ...)

define i32 @third(float %x) noinline strictfp {
  %third = call float @llvm.experimental.constrained.fdiv.f32(float %x, float 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %bits = bitcast float %third to i32
  %last = and i32 %bits, 15
  ret i32 %last
}

define void @round(i32 %mode) noinline {
  call void @llvm.set.rounding(i32 %mode)
  %read = call i32 @llvm.get.rounding()
  %above = call i32 @third(float 1.0)
  %below = call i32 @third(float -1.0)
  call i32 (ptr, ...) @printf(ptr @format, i32 %read, i32 %above, i32 %below)
  ret void
}

; CACHE: bl __clear_cache
; CHECK: 0 10 10
; CHECK-NEXT: 2 11 10
; CHECK-NEXT: 3 10 11
; CHECK-NEXT: 1 11 11
; CHECK-NEXT: 1 1 1
define i32 @main() {
  %cycles = call i64 @llvm.readcyclecounter()
  %time = call i64 @llvm.readsteadycounter()
  call void @llvm.clear_cache(ptr @round, ptr getelementptr (i8, ptr @round, i32 16))
  call void @round(i32 0)
  call void @round(i32 2)
  call void @round(i32 3)
  call void @round(i32 1)
  %cycles.after = call i64 @llvm.readcyclecounter()
  %time.after = call i64 @llvm.readsteadycounter()
  %a = icmp uge i64 %cycles.after, %cycles
  %b = icmp uge i64 %time.after, %time
  %thread = call ptr @llvm.thread.pointer()
  %from = ptrtoint ptr %thread to i32
  %to = ptrtoint ptr @local to i32
  %distance = sub i32 %to, %from
  %size = call i32 @llvm.abs.i32(i32 %distance, i1 false)
  %c = icmp ult i32 %size, 256
  %a.word = zext i1 %a to i32
  %b.word = zext i1 %b to i32
  %c.word = zext i1 %c to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %a.word, i32 %b.word, i32 %c.word)
  ret i32 0
}
