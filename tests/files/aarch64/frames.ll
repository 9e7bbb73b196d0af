; RUN: tinsel llc -mtriple=aarch64 -O2 -verify-machineinstrs %s -o - | FileCheck %s

declare void @use(ptr)

; CHECK-LABEL: leaf:
; CHECK-NOT: sp
; CHECK: ret
define i32 @leaf(i32 %a) nounwind {
  ret i32 %a
}

; CHECK-LABEL: saves_in_rows:
; CHECK: str d8, [sp, #-48]!
; CHECK-NEXT: .cfi_def_cfa_offset 48
; CHECK-NEXT: stp x20, x19, [sp, #16]
; CHECK-NEXT: stp x29, x30, [sp, #32]
; CHECK-NEXT: add x29, sp, #32
; CHECK-NEXT: .cfi_def_cfa 29, 16
; CHECK-NEXT: .cfi_offset 30, -8
; CHECK: .cfi_offset 72, -48
; CHECK: ldp x29, x30, [sp, #32]
; CHECK-NEXT: ldp x20, x19, [sp, #16]
; CHECK-NEXT: ldr d8, [sp], #48
define void @saves_in_rows(ptr %p, ptr %q, double %x) "frame-pointer"="non-leaf" {
  call void @use(ptr null)
  store double %x, ptr %p
  store double %x, ptr %q
  ret void
}

; CHECK-LABEL: large:
; CHECK: sub sp, sp, #24, lsl #12
; CHECK-NEXT: sub sp, sp, #1696
; CHECK: add x17, sp, #24, lsl #12
; CHECK-NEXT: strb wzr, [x17, #1695]
define void @large() nounwind {
  %bytes = alloca [100000 x i8]
  %last = getelementptr i8, ptr %bytes, i64 99999
  store volatile i8 0, ptr %last
  ret void
}

; CHECK-LABEL: huge:
; CHECK: movk x17
; CHECK-NEXT: add sp, sp, x17{{$}}
define void @huge() nounwind {
  %bytes = alloca [100000000 x i8]
  call void @use(ptr %bytes)
  ret void
}

; CHECK-LABEL: realigned_and_growing:
; CHECK: and sp, x17, #0xffffffffffffffc0
; CHECK-NEXT: add x19, sp, #0
; CHECK: add x0, x19, #0
; CHECK: sub sp, x29, #16
define void @realigned_and_growing(i64 %n) nounwind {
  %fixed = alloca i8, align 64
  %varying = alloca i8, i64 %n
  call void @use(ptr %varying)
  call void @use(ptr %fixed)
  ret void
}

; CHECK-LABEL: probed:
; CHECK: ldr xzr, [sp]
; CHECK-NEXT: sub sp, sp, #1, lsl #12
; CHECK-NEXT: cmp sp, x17{{$}}
; CHECK-NEXT: b.hi
define void @probed() nounwind "probe-stack"="inline-asm" {
  %bytes = alloca [20000 x i8]
  call void @use(ptr %bytes)
  ret void
}
