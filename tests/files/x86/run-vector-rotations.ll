; RUN: run-program -mattr=+ssse3 %s | FileCheck %s
; RUN: run-program -target=i386 -mattr=+avx2 %s | FileCheck %s
; Only the low bits of an amount count, and beyond 2^53 a double would lose them.

@lanes = global <2 x i64> splat (i64 u0x0123456789abcdef)

define i32 @main() {
  %a = load <2 x i64>, ptr @lanes

; CHECK: 02468acf13579bde 02468acf13579bde
  %byBit = call <2 x i64> @llvm.fshl.v2i64(<2 x i64> %a, <2 x i64> %a, <2 x i64> splat (i64 u0x1000000000000001))
  call void @show(<2 x i64> %byBit)

; CHECK-NEXT: ef0123456789abcd cdef0123456789ab
  %byBytes = call <2 x i64> @llvm.fshr.v2i64(<2 x i64> %a, <2 x i64> %a, <2 x i64> <i64 u0x1000000000000008, i64 u0x1000000000000010>)
  call void @show(<2 x i64> %byBytes)
  ret i32 0
}

@format = private constant [17 x i8] c"%016llx %016llx\0A\00"
declare i32 @printf(ptr, ...)
declare <2 x i64> @llvm.fshl.v2i64(<2 x i64>, <2 x i64>, <2 x i64>)
declare <2 x i64> @llvm.fshr.v2i64(<2 x i64>, <2 x i64>, <2 x i64>)

define void @show(<2 x i64> %both) noinline {
  %low = extractelement <2 x i64> %both, i32 0
  %high = extractelement <2 x i64> %both, i32 1
  call i32 (ptr, ...) @printf(ptr @format, i64 %low, i64 %high)
  ret void
}
