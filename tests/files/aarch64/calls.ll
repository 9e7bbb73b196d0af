; RUN: tinsel llc -mtriple=aarch64 -stop-after=irtranslator -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: pair_starts_even
; CHECK: COPY $w0
; CHECK-NEXT: COPY $x2
; CHECK-NEXT: COPY $x3
; CHECK-NEXT: COPY $x4
define void @pair_starts_even(i32 %a, i128 %b, i64 %c) {
  ret void
}

; X7 stays unused, for the pair and for what follows it.
; CHECK-LABEL: pair_is_never_divided
; CHECK-NOT: $x7
; CHECK: G_RET
define void @pair_is_never_divided([7 x i64] %a, i128 %b, i64 %c) {
  ret void
}

; CHECK-LABEL: homogeneous_is_never_divided
; CHECK: COPY $d5
; CHECK-NOT: COPY $s
; CHECK: G_RET
define void @homogeneous_is_never_divided([6 x double] %a, [3 x float] %b, float %c) {
  ret void
}

; CHECK-LABEL: extended_in_registers
; CHECK: G_ASSERT_SEXT {{.*}}, 8
; CHECK: G_ASSERT_ZEXT {{.*}}, 16
define void @extended_in_registers(i8 signext %a, i16 zeroext %b) {
  ret void
}

; CHECK-LABEL: narrow_on_the_stack
; CHECK: G_SEXTLOAD
; CHECK: G_ZEXTLOAD
define void @narrow_on_the_stack([8 x i64] %a, i8 signext %b, i16 zeroext %c) {
  ret void
}

; CHECK-LABEL: halves_travel_as_integers
; CHECK: %[[IN:[0-9]+]]{{.*}} = COPY $d0
; CHECK: <4 x f16>{{.*}} = G_BITCAST %[[IN]]
define void @halves_travel_as_integers(<4 x half> %a) {
  ret void
}

; CHECK-LABEL: half_is_not_converted
; CHECK-NOT: G_FPEXT
; CHECK: $h0 = COPY
define half @half_is_not_converted(half %a) {
  ret half %a
}

; CHECK-LABEL: too_large_for_registers
; CHECK: COPY $x8
; CHECK: COPY $x0
; CHECK: G_STORE
define [9 x i64] @too_large_for_registers(i64 %a) {
  %result = insertvalue [9 x i64] zeroinitializer, i64 %a, 8
  ret [9 x i64] %result
}

declare void @nine([8 x i64], i64)

; CHECK-LABEL: jumps_with_a_stack_argument
; CHECK: G_STORE
; CHECK: G_TAIL_CALL
define void @jumps_with_a_stack_argument([8 x i64] %a, i64 %b) {
  tail call void @nine([8 x i64] %a, i64 1)
  ret void
}

; CHECK-LABEL: has_no_room_to_jump
; CHECK: G_CALL
define void @has_no_room_to_jump([8 x i64] %a) {
  tail call void @nine([8 x i64] %a, i64 1)
  ret void
}
