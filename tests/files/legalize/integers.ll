; RUN: tinsel llc -mtriple=x86_64 -stop-after=legalizer < %s | FileCheck %s

; A boolean is already 0 or 1.
; CHECK-LABEL: function @boolean
; CHECK: [[B:%[0-9]+]]:s8 = G_ICMP intpred(slt)
; CHECK-NEXT: :s32 = G_ZEXT [[B]]
define i32 @boolean(i32 %a, i32 %b) {
  %c = icmp slt i32 %a, %b
  %r = zext i1 %c to i32
  ret i32 %r
}

; CHECK-LABEL: function @odd_width
; CHECK: G_LOAD {{.*}}(size 2
; CHECK: G_LOAD {{.*}}(size 1
; CHECK-NOT: G_AND
; CHECK: G_RET
define i32 @odd_width(ptr %p) {
  %x = load i24, ptr %p
  %r = zext i24 %x to i32
  ret i32 %r
}

; CHECK-LABEL: function @carry
; CHECK: [[C:%[0-9]+]]:s8 = G_UADDO
; CHECK-NEXT: G_UADDE {{.*}}, [[C]]
define i128 @carry(i128 %a, i128 %b) {
  %r = add i128 %a, %b
  ret i128 %r
}

; CHECK-LABEL: function @high_product
; CHECK: G_SMULH
; CHECK-NOT: G_UADD
; CHECK: G_RET
define i64 @high_product(i64 %a, i64 %b) {
  %x = sext i64 %a to i128
  %y = sext i64 %b to i128
  %p = mul i128 %x, %y
  %h = lshr i128 %p, 64
  %r = trunc i128 %h to i64
  ret i64 %r
}

; CHECK-LABEL: function @by_ten
; CHECK: G_CONSTANT 3435973837
; CHECK-NOT: G_UDIV
; CHECK: G_RET
define i32 @by_ten(i32 %a) {
  %r = udiv i32 %a, 10
  ret i32 %r
}

; CHECK-LABEL: function @exact
; CHECK: G_CONSTANT -6148914691236517205
; CHECK: G_ASHR
; CHECK-NEXT: G_MUL
define i64 @exact(i64 %a) {
  %r = sdiv exact i64 %a, 24
  ret i64 %r
}

; CHECK-LABEL: function @two_words
; CHECK: G_CALL @__divti3
define i128 @two_words(i128 %a, i128 %b) {
  %r = sdiv i128 %a, %b
  ret i128 %r
}

; CHECK-LABEL: function @four_words
; CHECK-NOT: G_CALL
; CHECK: G_BRCOND
define void @four_words(ptr %p, ptr %q) {
  %a = load i256, ptr %p
  %b = load i256, ptr %q
  %r = urem i256 %a, %b
  store i256 %r, ptr %p
  ret void
}
