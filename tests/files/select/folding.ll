; RUN: tinsel llc -O2 -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: updates_in_place:
; CHECK: orl $8, (%rdi)
define void @updates_in_place(ptr %p) {
  %old = load i32, ptr %p
  %new = or i32 %old, 8
  store i32 %new, ptr %p
  ret void
}

; CHECK-LABEL: stays_before_a_store:
; CHECK: movl (%rdi),
; CHECK: movl $0, (%rsi)
define i32 @stays_before_a_store(ptr %p, ptr %q, i32 %a) {
  %value = load i32, ptr %p
  store i32 0, ptr %q
  %result = xor i32 %value, %a
  ret i32 %result
}

; CHECK-LABEL: volatile_is_read_whole:
; CHECK: movl (%rdi),
define i1 @volatile_is_read_whole(ptr %p) {
  %value = load volatile i32, ptr %p
  %bit = and i32 %value, 256
  %clear = icmp eq i32 %bit, 0
  ret i1 %clear
}

; CHECK-LABEL: extends_for_free:
; CHECK: xorl
; CHECK-NEXT: retq
define i64 @extends_for_free(ptr %p, ptr %q) {
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %bits = xor i32 %a, %b
  %wide = zext i32 %bits to i64
  ret i64 %wide
}

; CHECK-LABEL: truncation_leaves_high_bits:
; CHECK: movl %edi, %eax
define i64 @truncation_leaves_high_bits(i64 %a) {
  %low = trunc i64 %a to i32
  %wide = zext i32 %low to i64
  ret i64 %wide
}

; CHECK-LABEL: one_division:
; CHECK: idivl
; CHECK-NOT: idivl
; CHECK: retq
define i32 @one_division(i32 %a, i32 %b) {
  %quotient = sdiv i32 %a, %b
  %remainder = srem i32 %a, %b
  %result = xor i32 %quotient, %remainder
  ret i32 %result
}

; CHECK-LABEL: times_45:
; CHECK-NOT: imul
; CHECK: retq
define i64 @times_45(i64 %a) {
  %result = mul i64 %a, 45
  ret i64 %result
}

; CHECK-LABEL: masked_shift:
; CHECK-NOT: and
; CHECK: shlq %cl,
define i64 @masked_shift(i64 %a, i64 %n) {
  %amount = and i64 %n, 63
  %result = shl i64 %a, %amount
  ret i64 %result
}

; CHECK-LABEL: steps_after_the_store:
; CHECK: movb $1, ([[POINTER:%[a-z0-9]+]])
; CHECK-NEXT: incq [[POINTER]]
define void @steps_after_the_store(ptr %start, ptr %end) {
entry:
  br label %loop
loop:
  %p = phi ptr [%start, %entry], [%next, %loop]
  %next = getelementptr i8, ptr %p, i64 1
  store i8 1, ptr %p
  %done = icmp eq ptr %next, %end
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: converts_without_waiting:
; CHECK: xorps %xmm0, %xmm0
; CHECK-NEXT: cvtsi2sd{{l?}} %edi, %xmm0
define double @converts_without_waiting(i32 %a) {
  %result = sitofp i32 %a to double
  ret double %result
}

; CHECK-LABEL: big_endian:
; CHECK: movzwl (%rdi), %eax
; CHECK-NEXT: bswapl %eax
define i32 @big_endian(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  %first = load i8, ptr %p
  %second = load i8, ptr %q
  %high = zext i8 %first to i32
  %low = zext i8 %second to i32
  %shifted = shl i32 %high, 8
  %result = or i32 %shifted, %low
  ret i32 %result
}
