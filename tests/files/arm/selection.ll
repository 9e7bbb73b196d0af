; RUN: tinsel llc -mtriple=armv7a-linux-gnueabihf -relocation-model=pic -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: shifted:
; CHECK: rsb r0, r0, r1, lsl #3
; CHECK-NEXT: bx lr
define i32 @shifted(i32 %a, i32 %b) {
  %scaled = shl i32 %b, 3
  %difference = sub i32 %scaled, %a
  ret i32 %difference
}

; CHECK-LABEL: indexed:
; CHECK: ldr r0, [r0, r1, lsl #2]
define i32 @indexed(ptr %p, i32 %i) {
  %at = getelementptr i32, ptr %p, i32 %i
  %value = load i32, ptr %at
  ret i32 %value
}

; CHECK-LABEL: field:
; CHECK: ubfx r0, r0, #5, #11
define i32 @field(i32 %a) {
  %high = lshr i32 %a, 5
  %bits = and i32 %high, 2047
  ret i32 %bits
}

; CHECK-LABEL: choice:
; CHECK: cmn r1, #5
; CHECK-NEXT: movwlt r0, #1001
define i32 @choice(i32 %a, i32 %b) {
  %less = icmp slt i32 %b, -5
  %chosen = select i1 %less, i32 1001, i32 %a
  ret i32 %chosen
}

; CHECK-LABEL: wide_sum:
; CHECK: adds r0, r0, r2
; CHECK-NEXT: adc r1, r1, r3
define i64 @wide_sum(i64 %a, i64 %b) {
  %sum = add i64 %a, %b
  ret i64 %sum
}

; CHECK-LABEL: remainder:
; CHECK: bl __aeabi_uidivmod
; CHECK-NEXT: mov r0, r1
define i32 @remainder(i32 %a, i32 %b) {
  %rest = urem i32 %a, %b
  ret i32 %rest
}

; CHECK-LABEL: quotient:
; CHECK: sdiv r0, r0, r1
define i32 @quotient(i32 %a, i32 %b) "target-cpu"="cortex-a7" {
  %quotient = sdiv i32 %a, %b
  ret i32 %quotient
}

; CHECK-LABEL: unaligned:
; CHECK: ldr r0, [r0]
; CHECK-NEXT: vmov s0, r0
define float @unaligned(ptr %p) {
  %value = load float, ptr %p, align 1
  ret float %value
}

@elsewhere = external global i32

; CHECK-LABEL: address:
; CHECK: ldr r0, [pc, #4]
; CHECK-NEXT: ldr r0, [pc, r0]
; CHECK-NEXT: b
; CHECK-NEXT: .long elsewhere(GOT_PREL)
define ptr @address() {
  ret ptr @elsewhere
}
