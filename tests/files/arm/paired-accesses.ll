; RUN: tinsel llc -mtriple=armv7a-linux-gnueabihf -verify-machineinstrs %s -o - | FileCheck %s
; `strd` faults on an address that is not of a word. Clang claims full alignment for a pointer to a packed member.

; CHECK-LABEL: aligned:
; CHECK: strd r2, r3, [r0, #16]
define void @aligned(ptr %record, i64 %value) {
  %member = getelementptr i8, ptr %record, i32 16
  store i64 %value, ptr %member, align 8
  ret void
}

; CHECK-LABEL: packed:
; CHECK-NOT: strd
; CHECK: str r2, [r0, #15]
; CHECK: str r3, [r0, #19]
define void @packed(ptr %record, i64 %value) {
  %member = getelementptr i8, ptr %record, i32 15
  store i64 %value, ptr %member, align 8
  ret void
}
