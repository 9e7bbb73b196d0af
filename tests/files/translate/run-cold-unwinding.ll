; RUN: run-program -O0 %s | FileCheck %s
; RUN: run-program -O2 %s | FileCheck %s
; The unwinder restores only what C preserves, however much more the callee's convention promises on a normal return.

@format = private constant [12 x i8] c"%ld %ld %g\0A\00"
@numbers = global { i64, i64, double } { i64 41, i64 42, double 2.5 }
declare i32 @printf(ptr, ...)
declare i32 @fflush(ptr)
declare void @pthread_exit(ptr)
declare i32 @__gcc_personality_v0(...)

define coldcc void @leave() uwtable noinline {
  call void @pthread_exit(ptr null)
  ret void
}

; CHECK: 41 42 2.5
define i32 @main() uwtable personality ptr @__gcc_personality_v0 {
  %a = load volatile i64, ptr @numbers
  %b = load volatile i64, ptr getelementptr (i64, ptr @numbers, i64 1)
  %x = load volatile double, ptr getelementptr (i64, ptr @numbers, i64 2)
  invoke coldcc void @leave() to label %done unwind label %cleanup
done:
  ret i32 1
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b, double %x)
  call i32 @fflush(ptr null)
  resume { ptr, i32 } %exception
}
