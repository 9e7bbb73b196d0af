; RUN: tinsel llc -O2 -verify-machineinstrs %s -o - | FileCheck %s --check-prefixes=CHECK,BASE
; RUN: tinsel llc -O2 -verify-machineinstrs -mattr=+bmi,+bmi2,+lzcnt,+sse4.1 %s -o - | FileCheck %s --check-prefixes=CHECK,NEW

declare i64 @llvm.ctlz.i64(i64, i1)
declare double @llvm.floor.f64(double)

; CHECK-LABEL: and_not:
; BASE: notl
; NEW: andnl %esi, %edi, %eax
define i32 @and_not(i32 %a, i32 %b) {
  %inverse = xor i32 %a, -1
  %result = and i32 %b, %inverse
  ret i32 %result
}

; CHECK-LABEL: clears_lowest_bit:
; BASE-NOT: blsr
; NEW: blsrq %rdi, %rax
define i64 @clears_lowest_bit(i64 %a) {
  %less = add i64 %a, -1
  %result = and i64 %less, %a
  ret i64 %result
}

; CHECK-LABEL: shifts:
; BASE: sarl %cl,
; NEW: sarxl %esi, %edi, %eax
define i32 @shifts(i32 %a, i32 %n) {
  %result = ashr i32 %a, %n
  ret i32 %result
}

; CHECK-LABEL: leading_zeros:
; BASE: bsrq %rdi, %rax
; BASE-NEXT: xorl $63, %eax
; NEW: lzcntq %rdi, %rax
define i64 @leading_zeros(i64 %a) {
  %result = call i64 @llvm.ctlz.i64(i64 %a, i1 true)
  ret i64 %result
}

; CHECK-LABEL: rounds_down:
; BASE: floor
; NEW: roundsd $9, %xmm0, %xmm0
define double @rounds_down(double %a) {
  %result = call double @llvm.floor.f64(double %a)
  ret double %result
}

; CHECK-LABEL: probes:
; CHECK: orl $0, (%rsp)
; CHECK-NEXT: subq $4096, %rsp
; CHECK-NEXT: cmpq
; CHECK-NEXT: ja
define void @probes(i64 %bytes) "probe-stack"="inline-asm" {
  %block = alloca i8, i64 %bytes
  store volatile i8 0, ptr %block
  ret void
}
