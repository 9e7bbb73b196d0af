; RUN: tinsel llc < %s | FileCheck %s

; CHECK-LABEL: already_extended:
; CHECK-NOT: movz
; CHECK: retq
define i32 @already_extended(i8 zeroext %x) {
  %wide = zext i8 %x to i32
  ret i32 %wide
}

; CHECK-LABEL: other_extension:
; CHECK: movsbl
define i32 @other_extension(i8 zeroext %x) {
  %wide = sext i8 %x to i32
  ret i32 %wide
}

; The load extends for a user in another block.
; CHECK-LABEL: extending_load:
; CHECK: movsbq (%rdi)
; CHECK-NOT: movs
; CHECK: .size
define i64 @extending_load(ptr %p, ptr %q, i1 %c) {
  %byte = load i8, ptr %p
  store i8 %byte, ptr %q
  br i1 %c, label %yes, label %no
yes:
  %wide = sext i8 %byte to i64
  ret i64 %wide
no:
  ret i64 0
}

; CHECK-LABEL: one_division:
; CHECK: divl
; CHECK-NOT: divl
; CHECK: retq
define i32 @one_division(i32 %a, i32 %b, ptr %p) {
  %remainder = urem i32 %a, %b
  store i32 %remainder, ptr %p
  %quotient = udiv i32 %a, %b
  ret i32 %quotient
}

; CHECK-LABEL: one_product:
; CHECK: imulq $116
; CHECK-NOT: imul
; CHECK: retq
define i32 @one_product(ptr %base, i64 %i) {
  %first = getelementptr [29 x i32], ptr %base, i64 %i, i64 1
  %second = getelementptr [29 x i32], ptr %base, i64 %i, i64 2
  %a = load i32, ptr %first
  %b = load i32, ptr %second
  %sum = add i32 %a, %b
  ret i32 %sum
}

; CHECK-LABEL: hoisted:
; CHECK: movabsq
; CHECK: .p2align
; CHECK-NOT: movabsq
; CHECK: retq
define i64 @hoisted(i64 %seed, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = phi i64 [ %seed, %entry ], [ %y, %loop ]
  %y = mul i64 %x, 6364136223846793005
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %y
}
