; RUN: run-program -O0 -mattr=+ssse3 %s | FileCheck %s
; RUN: run-program -O2 -mattr=+ssse3 %s | FileCheck %s
; Each half is done apart, and a shift's count serves both.

@format = private constant [7 x i8] c"%x %x\0A\00"
@text = global [32 x i8] c"aAaaaaaaaaaaaaaaAaaaaaaaaaaaaaaA"
@order = global [32 x i8] c"\01\00\00\00\00\00\00\00\00\00\00\00\00\00\01\00\01\00\0F\01\01\01\01\01\01\01\01\01\01\01\01\01"
declare i32 @printf(ptr, ...)

define i32 @main() {
  %text = load <32 x i8>, ptr @text, align 1
  %order = load <32 x i8>, ptr @order, align 1
  %picked = call <32 x i8> @llvm.x86.avx2.pshuf.b(<32 x i8> %text, <32 x i8> %order)
  %words = bitcast <32 x i8> %picked to <16 x i16>
  %shifted = call <16 x i16> @llvm.x86.avx2.psll.w(<16 x i16> %words, <8 x i16> <i16 2, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0>)
  %bytes = bitcast <16 x i16> %shifted to <32 x i8>
  %lowerCase = call i32 @llvm.x86.avx2.pmovmskb(<32 x i8> %bytes)
  %upperCase = xor i32 %lowerCase, -1
  call void @llvm.x86.avx.vzeroupper()
; CHECK: fff9bffe 64001
  call i32 (ptr, ...) @printf(ptr @format, i32 %lowerCase, i32 %upperCase)
  ret i32 0
}
