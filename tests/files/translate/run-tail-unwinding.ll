; RUN: run-program -O0 %s | FileCheck %s
; RUN: run-program -O2 %s | FileCheck %s
; A tail call to a function with fewer arguments moves the return address. Unwinding must still pass the caller, or land in it.

@format = private constant [13 x i8] c"%ld %ld %ld\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @fflush(ptr)
declare void @pthread_exit(ptr)
declare i32 @__gcc_personality_v0(...)

define tailcc void @few() uwtable noinline {
  call void @pthread_exit(ptr null)
  ret void
}

define tailcc void @many(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64) uwtable noinline {
  musttail call tailcc void @few()
  ret void
}

define tailcc void @passes(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64) uwtable noinline {
  call tailcc void @many(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10, i64 11, i64 12)
  ret void
}

define tailcc void @forwards(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64) uwtable noinline {
  musttail call tailcc void @passes(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10)
  ret void
}

; CHECK: 41 42 0
define i32 @main() uwtable personality ptr @__gcc_personality_v0 {
  %a = alloca i64
  %b = alloca i64
  store volatile i64 41, ptr %a
  store volatile i64 42, ptr %b
  %before = call ptr @llvm.stacksave.p0()
  invoke tailcc void @forwards(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10, i64 11, i64 12, i64 13, i64 14)
      to label %done unwind label %cleanup
done:
  ret i32 1
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  %after = call ptr @llvm.stacksave.p0()
  %moved = icmp ne ptr %before, %after
  %wide = zext i1 %moved to i64
  %x = load volatile i64, ptr %a
  %y = load volatile i64, ptr %b
  call i32 (ptr, ...) @printf(ptr @format, i64 %x, i64 %y, i64 %wide)
  call i32 @fflush(ptr null)
  resume { ptr, i32 } %exception
}
