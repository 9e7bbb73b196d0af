; RUN: run-program -O2 %s | FileCheck %s
; The same division under two rounding modes is neither folded, merged nor moved.

@format = private constant [7 x i8] c"%a %a\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @fesetround(i32)

; CHECK: 0x1.5555555555556p-2 0x1.5555555555555p-2
define i32 @main() strictfp {
  call i32 @fesetround(i32 2048) strictfp
  %up = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call i32 @fesetround(i32 1024) strictfp
  %down = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call i32 (ptr, ...) @printf(ptr @format, double %up, double %down) strictfp
  ret i32 0
}
