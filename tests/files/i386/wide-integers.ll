; RUN: tinsel llc -mtriple=i686-linux-gnu %s -o - | FileCheck %s

; CHECK-LABEL: shifts:
; CHECK: shrdl $7, %edx, %eax
; CHECK-NEXT: sarl $7, %edx
define i64 @shifts(i64 %a) {
  %r = ashr i64 %a, 7
  ret i64 %r
}

; CHECK-LABEL: compares:
; CHECK-NOT: xor
; CHECK: cmpl
; CHECK-NEXT: sbbl
; CHECK-NEXT: setl
define i1 @compares(i64 %a, i64 %b) {
  %r = icmp slt i64 %a, %b
  ret i1 %r
}

; CHECK-LABEL: multiplies_once:
; CHECK-NOT: imul
; CHECK: mull
; CHECK-NEXT: retl
define i64 @multiplies_once(i32 %a, i32 %b) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %r = mul i64 %x, %y
  ret i64 %r
}

@far = external global [2 x i32]

; The address is made between the two additions, and must leave the carry alone.
; CHECK-LABEL: keeps_the_carry:
; CHECK: addl {{.*}}, %eax
; CHECK-NOT: add
; CHECK: adcl
define i64 @keeps_the_carry(i64 %a, i32 %b) {
  %address = ptrtoint ptr getelementptr (i32, ptr @far, i32 1) to i32
  %high = zext i32 %address to i64
  %top = shl i64 %high, 32
  %bottom = zext i32 %b to i64
  %both = or i64 %top, %bottom
  %r = add i64 %a, %both
  ret i64 %r
}
