; RUN: run-program -target=arm -O0 %s | FileCheck %s
; RUN: run-program -target=arm -O2 %s | FileCheck %s
; Slots beyond the reach of an offset, stack probes, and guaranteed tail calls whose arguments grow and shrink.

@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define void @fill(ptr %bytes, i32 %count) noinline {
  call void @llvm.memset.p0.i32(ptr %bytes, i8 1, i32 %count, i1 false)
  ret void
}

; The outgoing block puts every spill slot out of reach.
define i32 @last_byte(ptr byval([5000 x i8]) align 4 %block) noinline {
  %at = getelementptr i8, ptr %block, i32 4999
  %byte = load i8, ptr %at
  %wide = zext i8 %byte to i32
  ret i32 %wide
}

define i32 @far([4 x i32] %words, [8 x double] %doubles, i32 %count, double %scale) noinline "probe-stack"="inline-asm" {
  %large = alloca [100000 x i8], align 32
  %varying = alloca i8, i32 %count
  call void @fill(ptr %large, i32 100000)
  call void @fill(ptr %varying, i32 %count)
  %byte = call i32 @last_byte(ptr byval([5000 x i8]) align 4 %varying)
  %first = extractvalue [8 x double] %doubles, 0
  %product = fmul double %first, %scale
  %whole = fptosi double %product to i32
  %sum = add i32 %whole, %byte
  ret i32 %sum
}

define tailcc i32 @few(i32 %left, i32 %sum) noinline {
  %done = icmp eq i32 %left, 0
  br i1 %done, label %end, label %more
more:
  %result = musttail call tailcc i32 @many([4 x i32] zeroinitializer, i32 %left, i32 %sum, i32 3)
  ret i32 %result
end:
  ret i32 %sum
}

define tailcc i32 @many([4 x i32] %unused, i32 %left, i32 %sum, i32 %step) noinline {
  %fewer = sub i32 %left, 1
  %larger = add i32 %sum, %step
  %result = musttail call tailcc i32 @few(i32 %fewer, i32 %larger)
  ret i32 %result
}

; CHECK: 43
; CHECK-NEXT: 3000003
define i32 @main() {
  %doubles = insertvalue [8 x double] zeroinitializer, double 6.0, 0
  %far = call i32 @far([4 x i32] zeroinitializer, [8 x double] %doubles, i32 9000, double 7.0)
  call i32 (ptr, ...) @printf(ptr @format, i32 %far)
  %sum = call tailcc i32 @many([4 x i32] zeroinitializer, i32 1000001, i32 0, i32 3)
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum)
  ret i32 0
}
