; RUN: run-program -O0 %s | FileCheck %s
; RUN: run-program -O2 %s | FileCheck %s
; The jump restores no register but the frame and stack pointers, so values of the function and of its caller must be kept elsewhere.

@format = private constant [12 x i8] c"%ld %ld %g\0A\00"
@buffer = global [5 x ptr] zeroinitializer
declare i32 @printf(ptr, ...)

define void @leave() noinline {
  call void asm sideeffect "", "{rbx},{r12},{r13},{r14},{r15},{xmm0}"(i64 0, i64 0, i64 0, i64 0, i64 0, double 0.0)
  call void @llvm.eh.sjlj.longjmp(ptr @buffer)
  unreachable
}

define void @attempt(i64 %a, double %x) noinline {
  %b = mul i64 %a, 3
  %frame = call ptr @llvm.frameaddress.p0(i32 0)
  store ptr %frame, ptr @buffer
  %stack = call ptr @llvm.stacksave.p0()
  store ptr %stack, ptr getelementptr (ptr, ptr @buffer, i64 2)
  %resumed = call i32 @llvm.eh.sjlj.setjmp(ptr @buffer)
  %first = icmp eq i32 %resumed, 0
  br i1 %first, label %try, label %caught
try:
  call void @leave()
  ret void
caught:
; CHECK: 5 15 2.5
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b, double %x)
  ret void
}

define i32 @main(i32 %count) {
  %kept = zext i32 %count to i64
  call void @attempt(i64 5, double 2.5)
; CHECK-NEXT: 1 1 0
  call i32 (ptr, ...) @printf(ptr @format, i64 %kept, i64 %kept, double 0.0)
  ret i32 0
}
