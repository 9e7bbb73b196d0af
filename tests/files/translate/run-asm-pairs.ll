; RUN: run-program -target=i386 -O0 %s | FileCheck %s
; RUN: run-program -target=i386 -O2 %s | FileCheck %s
; On i386, 64 bits in "r" take two registers that no other operand names. The template sees the low half.

define i32 @main() {
; CHECK: 500000008
  %tied = call i64 asm "incl $0", "=r,0,~{eax}"(i64 u0x500000007)
  call void @show(i64 %tied)

; CHECK-NEXT: 30000000c
  %sum = call i64 asm "addl $2, %eax", "=A,0,r"(i64 u0x300000004, i64 %tied)
  call void @show(i64 %sum)
  ret i32 0
}

@format = private constant [6 x i8] c"%llx\0A\00"
declare i32 @printf(ptr, ...)
define void @show(i64 %x) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i64 %x)
  ret void
}
