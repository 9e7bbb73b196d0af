; RUN: run-program -O0 %s | FileCheck %s
; RUN: run-program -O2 %s | FileCheck %s
; Constrained operations raise the exceptions that they must, and no others. 1 is invalid, and 32 is inexact.

@format = private constant [4 x i8] c"%d \00"
declare i32 @printf(ptr, ...)
declare i32 @feclearexcept(i32)
declare i32 @fetestexcept(i32)

define void @report() strictfp {
  %flags = call i32 @fetestexcept(i32 61)
  call i32 (ptr, ...) @printf(ptr @format, i32 %flags)
  call i32 @feclearexcept(i32 61)
  ret void
}

; CHECK: 0 1 0 0 0 32
define i32 @main() strictfp {
  call i32 @feclearexcept(i32 61)
  call i1 @llvm.experimental.constrained.fcmp.f64(double 0x7FF8000000000000, double 1.0, metadata !"olt", metadata !"fpexcept.strict")
  call void @report()
  call i1 @llvm.experimental.constrained.fcmps.f64(double 0x7FF8000000000000, double 1.0, metadata !"olt", metadata !"fpexcept.strict")
  call void @report()
  call i1 @llvm.experimental.constrained.fcmps.f64(double 2.0, double 1.0, metadata !"olt", metadata !"fpexcept.strict")
  call void @report()
  call i64 @llvm.experimental.constrained.fptoui.i64.f64(double 3.0, metadata !"fpexcept.strict")
  call void @report()
  call i64 @llvm.experimental.constrained.fptoui.i64.f64(double 1.0e19, metadata !"fpexcept.strict")
  call void @report()
  call i64 @llvm.experimental.constrained.fptoui.i64.f64(double 3.5, metadata !"fpexcept.strict")
  call void @report()
  ret i32 0
}
