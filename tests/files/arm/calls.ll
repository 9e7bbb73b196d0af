; RUN: tinsel llc -mtriple=armv7a-linux-gnueabihf -mattr=+neon -verify-machineinstrs -stop-after=irtranslator %s -o - | FileCheck %s
; RUN: tinsel llc -mtriple=armv7a-linux-gnueabi -verify-machineinstrs -stop-after=irtranslator %s -o - | FileCheck %s --check-prefix=SOFT

; A pair starts in an even register, and what it skips stays unused.
; CHECK-LABEL: function @pair
; CHECK: COPY $r0
; CHECK-NEXT: COPY $r2
; CHECK-NEXT: COPY $r3
; CHECK-NOT: $r1
; CHECK: G_LOAD
; CHECK: G_RET
define i32 @pair(i32 %a, i64 %b, i32 %c) {
  ret i32 %c
}

; CHECK-LABEL: function @back_filled
; CHECK: :f32 = COPY $s0
; CHECK-NEXT: :f64 = COPY $d1
; CHECK-NEXT: :f32 = COPY $s1
; CHECK: G_RET 0, $d0
; SOFT-LABEL: function @back_filled
; SOFT: COPY $r0
; SOFT-NEXT: COPY $r2
; SOFT-NEXT: COPY $r3
; SOFT: G_RET 0, $r0, $r1
define double @back_filled(float %a, double %b, float %c) {
  ret double %b
}

; Three doubles do not fit in D6 and D7, and then neither may the float.
; CHECK-LABEL: function @homogeneous
; CHECK: COPY $d5
; CHECK-NOT: COPY $
; CHECK: G_RET
define float @homogeneous([4 x double] %a, { double, double } %b, [3 x double] %c, float %d) {
  ret float %d
}

; CHECK-LABEL: function @vector
; CHECK: COPY $s0
; CHECK-NEXT: COPY $d2
; CHECK-NEXT: COPY $d3
; CHECK: G_RET 0, $d0, $d1
define <2 x double> @vector(float %a, <2 x double> %b) {
  ret <2 x double> %b
}

; The bits of a half are carried, not converted. A caller extends a narrow stack argument to its whole word.
; CHECK-LABEL: function @narrow
; CHECK: G_ASSERT_SEXT {{%[0-9]+}}, 8
; CHECK-NOT: G_FPTRUNC
; CHECK: G_ASSERT_ZEXT {{%[0-9]+}}, 16
define half @narrow(i8 signext %a, half %b, [3 x i32] %c, i16 zeroext %d) {
  ret half %b
}

; CHECK-LABEL: function @split_block
; CHECK: incoming, size 12, align 8{{$}}
; CHECK: COPY $r1
; CHECK-NEXT: COPY $r2
; CHECK-NEXT: COPY $r3
; CHECK: G_MEMCPY
define ptr @split_block(i32 %a, ptr byval([6 x i32]) align 4 %block) {
  ret ptr %block
}

; CHECK-LABEL: function @large_result
; CHECK: COPY $r0
; CHECK: G_STORE
; CHECK: G_RET 0{{$}}
define [5 x i32] @large_result() {
  ret [5 x i32] zeroinitializer
}

; CHECK-LABEL: function @tail_with_stack
; CHECK: G_STORE
; CHECK: G_TAIL_CALL @pair
define i32 @tail_with_stack(i32 %a, i64 %b, i32 %c) {
  %result = tail call i32 @pair(i32 %c, i64 %b, i32 %a)
  ret i32 %result
}

declare void @variadic(i32, ...)

; CHECK-LABEL: function @variadic_call
; CHECK: G_CALL @variadic, {{.*}}, $r0, $r2, $r3
define void @variadic_call(double %a) {
  call void (i32, ...) @variadic(i32 1, double %a)
  ret void
}
