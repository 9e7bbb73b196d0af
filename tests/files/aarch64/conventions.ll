; RUN: run-program -target=aarch64 -O0 %s | FileCheck %s
; RUN: run-program -target=aarch64 -O2 %s | FileCheck %s
; Guaranteed tail calls whose arguments grow and shrink, callees that preserve more registers, and va_arg.

@format = private constant [5 x i8] c"%ld\0A\00"
declare i32 @printf(ptr, ...)
declare void @llvm.va_start(ptr)

define void @show(i64 %value) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i64 %value)
  ret void
}

define tailcc i64 @few(i64 %left, i64 %sum) noinline {
  %done = icmp eq i64 %left, 0
  br i1 %done, label %end, label %more
more:
  %result = musttail call tailcc i64 @many([8 x i64] zeroinitializer, i64 %left, i64 %sum, i64 3)
  ret i64 %result
end:
  ret i64 %sum
}

define tailcc i64 @many([8 x i64] %unused, i64 %left, i64 %sum, i64 %step) noinline {
  %fewer = sub i64 %left, 1
  %larger = add i64 %sum, %step
  %result = musttail call tailcc i64 @few(i64 %fewer, i64 %larger)
  ret i64 %result
}

define preserve_allcc void @shows_and_preserves(i64 %value) noinline {
  call void @show(i64 %value)
  ret void
}

; Leaves one register for the first integer, so that the pair goes on the stack.
define void @lists([6 x i64] %named, [7 x double] %floats, ...) noinline {
  %list = alloca [32 x i8], align 8
  call void @llvm.va_start(ptr %list)
  %a = va_arg ptr %list, i64
  %b = va_arg ptr %list, i128
  %c = va_arg ptr %list, double
  %d = va_arg ptr %list, double
  %e = va_arg ptr %list, i64
  %high = lshr i128 %b, 64
  %b64 = trunc i128 %high to i64
  %ratio = fdiv double %c, %d
  %whole = fptosi double %ratio to i64
  call void @show(i64 %a)
  call void @show(i64 %b64)
  call void @show(i64 %whole)
  call void @show(i64 %e)
  ret void
}

@lanes = global <2 x i64> <i64 5, i64 6>

define i32 @main() {
; CHECK: 3000000
  %sum = call tailcc i64 @many([8 x i64] zeroinitializer, i64 1000000, i64 0, i64 3)
  call void @show(i64 %sum)
; CHECK-NEXT: 7
; CHECK-NEXT: 6
  %kept = load volatile <2 x i64>, ptr @lanes
  call preserve_allcc void @shows_and_preserves(i64 7)
  %lane = extractelement <2 x i64> %kept, i64 1
  call void @show(i64 %lane)
; CHECK-NEXT: 11
; CHECK-NEXT: 2
; CHECK-NEXT: 4
; CHECK-NEXT: 13
  call void ([6 x i64], [7 x double], ...) @lists([6 x i64] zeroinitializer, [7 x double] zeroinitializer,
                                                  i64 11, i128 36893488147419103232, double 10.0, double 2.5, i64 13)
  ret i32 0
}
