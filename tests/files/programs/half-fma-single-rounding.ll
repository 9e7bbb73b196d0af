; RUN: run-program -O0 %s
; RUN: run-program -O2 %s
; RUN: run-program -O2 -filetype=asm %s
; RUN: run-program -target=aarch64 -O2 %s
; fma on half rounds once.

@in0 = internal global half 0xH4200
@in1 = internal global half 0xH6156
@in2 = internal global half 0xH0001

declare half @llvm.fma.f16(half, half, half)

define i32 @main() {
entry:
  %t1 = load volatile half, ptr @in0
  %t2 = load volatile half, ptr @in1
  %t3 = load volatile half, ptr @in2
  %t4 = call half @llvm.fma.f16(half %t1, half %t2, half %t3)
  %t5 = bitcast half %t4 to i16
  %ok1 = icmp eq i16 %t5, 26625
  br i1 %ok1, label %pass1, label %fail1
fail1:
  ret i32 1
pass1:
  ret i32 0
}
