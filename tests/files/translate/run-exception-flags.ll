; RUN: run-program -O0 %s | FileCheck %s
; RUN: run-program -O2 %s | FileCheck %s
; RUN: run-program -O2 -mattr=+sse4.1 %s | FileCheck %s
; RUN: run-program -O2 -target=i386 %s | FileCheck %s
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

; CHECK: {{^}}0 1 0 0 0 32 0 0 0 0 0 0 0 0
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

  ; Each of these is exact, but a short way to compute it would not be.
  call i32 @llvm.experimental.constrained.fptoui.i32.f32(float 1.0, metadata !"fpexcept.strict")
  call void @report()
  call i32 @llvm.experimental.constrained.fptoui.i32.f64(double 4.0e9, metadata !"fpexcept.strict")
  call void @report()
  call <4 x i32> @llvm.experimental.constrained.fptoui.v4i32.v4f32(<4 x float> splat (float 1.0), metadata !"fpexcept.strict")
  call void @report()
  call x86_fp80 @llvm.experimental.constrained.uitofp.f80.i64(i64 1, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call void @report()
  call float @llvm.experimental.constrained.uitofp.f32.i64(i64 16777218, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call void @report()
  call double @llvm.experimental.constrained.minnum.f64(double 0x7FF8000000000000, double 1.0, metadata !"fpexcept.strict")
  call void @report()
  call double @llvm.experimental.constrained.round.f64(double 0x7FF0000000000000, metadata !"fpexcept.strict")
  call void @report()
  call <2 x float> @llvm.experimental.constrained.fdiv.v2f32(<2 x float> splat (float 1.0), <2 x float> splat (float 2.0), metadata !"round.dynamic", metadata !"fpexcept.strict")
  call void @report()
  ret i32 0
}
