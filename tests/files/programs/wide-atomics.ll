; RUN: run-program -O0 -mattr=+cx16 %s | FileCheck %s
; RUN: run-program -O2 -mattr=+cx16 %s | FileCheck %s
; RUN: tinsel llc -mattr=+cx16,+avx -verify-machineinstrs %s -o - | FileCheck %s --check-prefix=AVX
; RUN: run-program -target=aarch64 -O2 %s | FileCheck %s
; With cmpxchg16b, 128-bit atomics need no library. The frame needs a base pointer, which the instruction must leave alone.

@format = private constant [11 x i8] c"%lx %lx %d\00"
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)

define void @show(i128 %value, i1 %flag) noinline {
  %low = trunc i128 %value to i64
  %shifted = lshr i128 %value, 64
  %high = trunc i128 %shifted to i64
  call i32 (ptr, ...) @printf(ptr @format, i64 %high, i64 %low, i1 zeroext %flag)
  call i32 @putchar(i32 10)
  ret void
}

; AVX-LABEL: read:
; AVX-NOT: cmpxchg
; AVX: movaps (%rdi)
define i128 @read(ptr %cell) noinline {
  %value = load atomic i128, ptr %cell seq_cst, align 16
  ret i128 %value
}

define i32 @main(i32 %count) {
  %cell = alloca i128, align 64
  %extra = alloca i8, i32 %count
  store volatile i8 0, ptr %extra
  store atomic i128 u0x2FFFFFFFFFFFFFFFF, ptr %cell seq_cst, align 16
  %old = atomicrmw add ptr %cell, i128 2 seq_cst
; CHECK: 2 ffffffffffffffff 0
  call void @show(i128 %old, i1 false)
  %miss = cmpxchg ptr %cell, i128 1, i128 9 seq_cst seq_cst
  %found = extractvalue { i128, i1 } %miss, 0
  %missed = extractvalue { i128, i1 } %miss, 1
; CHECK-NEXT: 3 1 0
  call void @show(i128 %found, i1 %missed)
  %hit = cmpxchg ptr %cell, i128 %found, i128 u0x50000000000000006 seq_cst seq_cst
  %succeeded = extractvalue { i128, i1 } %hit, 1
  atomicrmw xor ptr %cell, i128 u0x10000000000000001 monotonic
  %last = call i128 @read(ptr %cell)
; CHECK-NEXT: 4 7 1
  call void @show(i128 %last, i1 %succeeded)
  ret i32 0
}
