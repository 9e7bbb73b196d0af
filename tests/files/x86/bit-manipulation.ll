; RUN: tinsel llc -mtriple=x86_64 -mcpu=x86-64-v3 < %s | FileCheck %s

; CHECK-LABEL: low_bits32:
; CHECK: bzhil %esi, %edi, %eax
define i32 @low_bits32(i32 %a, i32 %n) {
  %bit = shl i32 1, %n
  %mask = add i32 %bit, -1
  %r = and i32 %mask, %a
  ret i32 %r
}

; CHECK-LABEL: not_high_bits32:
; CHECK: bzhil %esi, %edi, %eax
define i32 @not_high_bits32(i32 %a, i32 %n) {
  %high = shl i32 -1, %n
  %mask = xor i32 %high, -1
  %r = and i32 %a, %mask
  ret i32 %r
}

; CHECK-LABEL: shifted_ones32:
; CHECK: bzhil %esi, %edi, %eax
define i32 @shifted_ones32(i32 %a, i32 %n) {
  %rest = sub i32 32, %n
  %mask = lshr i32 -1, %rest
  %r = and i32 %a, %mask
  ret i32 %r
}

; CHECK-LABEL: rotate32:
; CHECK: rorxl $27, %edi,
; CHECK: rorxl $7, %esi,
define i32 @rotate32(i32 %a, i32 %b) {
  %x = call i32 @llvm.fshl.i32(i32 %a, i32 %a, i32 5)
  %y = call i32 @llvm.fshr.i32(i32 %b, i32 %b, i32 7)
  %r = xor i32 %x, %y
  ret i32 %r
}

; CHECK-LABEL: big_endian32:
; CHECK: movbel (%rdi), %eax
; CHECK: movbel %esi, (%rdi)
define i32 @big_endian32(ptr %p, i32 %a) {
  %old = load i32, ptr %p
  %r = call i32 @llvm.bswap.i32(i32 %old)
  %new = call i32 @llvm.bswap.i32(i32 %a)
  store i32 %new, ptr %p
  ret i32 %r
}

; CHECK-LABEL: low_bits64:
; CHECK: bzhiq %rsi, %rdi, %rax
define i64 @low_bits64(i64 %a, i64 %n) {
  %bit = shl i64 1, %n
  %mask = add i64 %bit, -1
  %r = and i64 %mask, %a
  ret i64 %r
}

; CHECK-LABEL: not_high_bits64:
; CHECK: bzhiq %rsi, %rdi, %rax
define i64 @not_high_bits64(i64 %a, i64 %n) {
  %high = shl i64 -1, %n
  %mask = xor i64 %high, -1
  %r = and i64 %a, %mask
  ret i64 %r
}

; CHECK-LABEL: shifted_ones64:
; CHECK: bzhiq %rsi, %rdi, %rax
define i64 @shifted_ones64(i64 %a, i64 %n) {
  %rest = sub i64 64, %n
  %mask = lshr i64 -1, %rest
  %r = and i64 %a, %mask
  ret i64 %r
}

; CHECK-LABEL: rotate64:
; CHECK: rorxq $59, %rdi,
; CHECK: rorxq $7, %rsi,
define i64 @rotate64(i64 %a, i64 %b) {
  %x = call i64 @llvm.fshl.i64(i64 %a, i64 %a, i64 5)
  %y = call i64 @llvm.fshr.i64(i64 %b, i64 %b, i64 7)
  %r = xor i64 %x, %y
  ret i64 %r
}

; CHECK-LABEL: big_endian64:
; CHECK: movbeq (%rdi), %rax
; CHECK: movbeq %rsi, (%rdi)
define i64 @big_endian64(ptr %p, i64 %a) {
  %old = load i64, ptr %p
  %r = call i64 @llvm.bswap.i64(i64 %old)
  %new = call i64 @llvm.bswap.i64(i64 %a)
  store i64 %new, ptr %p
  ret i64 %r
}

; CHECK-LABEL: wide_product:
; CHECK: mulxq
; CHECK-NOT: mul
; CHECK: retq
define i128 @wide_product(i64 %a, i64 %b) {
  %x = zext i64 %a to i128
  %y = zext i64 %b to i128
  %r = mul i128 %x, %y
  ret i128 %r
}

declare i32 @llvm.fshl.i32(i32, i32, i32)
declare i32 @llvm.fshr.i32(i32, i32, i32)
declare i32 @llvm.bswap.i32(i32)
declare i64 @llvm.fshl.i64(i64, i64, i64)
declare i64 @llvm.fshr.i64(i64, i64, i64)
declare i64 @llvm.bswap.i64(i64)
