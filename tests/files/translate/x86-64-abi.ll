; RUN: tinsel llc -O2 -stop-after=irtranslator %s -o - | FileCheck %s

declare i32 @printf(ptr, ...)
declare void @takes_block(ptr byval([5 x i32]) align 32)

; CHECK-LABEL: function @narrow
; CHECK: %0:s32 = COPY $edi
; CHECK-NEXT: %1:s32 = COPY $esi
; CHECK-NEXT: G_ASSERT_SEXT %0, 8
; CHECK: G_ASSERT_ZEXT %1, 1
; CHECK: :s8 = G_ZEXT
; CHECK-NEXT: $al = COPY
define zeroext i1 @narrow(i8 signext %a, i1 zeroext %b) {
  ret i1 %b
}

; CHECK-LABEL: function @i128_is_never_divided
; CHECK: [[LAST:%[0-9]+]]:s64 = COPY $r9
; CHECK-NEXT: G_LOAD {{.*}} align 16, invariant
; CHECK-NEXT: G_LOAD
; CHECK-NEXT: s128 = G_MERGE_VALUES
; CHECK-NEXT: $rax = COPY [[LAST]]
define i64 @i128_is_never_divided([5 x i64] %five, i128 %wide, i64 %last) {
  ret i64 %last
}

; CHECK-LABEL: function @odd_vectors_go_lane_by_lane
; CHECK: COPY $edx
; CHECK: <3 x s8> = G_BUILD_VECTOR
; CHECK: G_RET 0, $al, $dl, $cl
define <3 x i8> @odd_vectors_go_lane_by_lane(<3 x i8> %v) {
  ret <3 x i8> %v
}

; CHECK-LABEL: function @short_vectors_are_padded
; CHECK: <4 x f32> = COPY $xmm0
; CHECK: <4 x f32> = G_SHUFFLE_VECTOR {{.*}}, 0, 1, -1, -1
define <2 x float> @short_vectors_are_padded(<2 x float> %v) {
  ret <2 x float> %v
}

; CHECK-LABEL: function @one_half_is_still_a_vector
; CHECK: %stack.1: incoming, size 16, align 16, offset 16
define void @one_half_is_still_a_vector([8 x float] %registers, half %first, <1 x half> %second) {
  ret void
}

; CHECK-LABEL: function @too_many_results
; CHECK: %0:s64 = COPY $rdi
; CHECK-NEXT: %1:s64 = COPY $rsi
; CHECK: G_STORE %1, {{.*}} (size 8, align 8)
; CHECK-NEXT: $rax = COPY %0
define { i8, i8, i8, i64 } @too_many_results(i64 %x) {
  %r = insertvalue { i8, i8, i8, i64 } zeroinitializer, i64 %x, 3
  ret { i8, i8, i8, i64 } %r
}

; CHECK-LABEL: function @calls
; CHECK: %stack.0: outgoing, size 20, align 32
; CHECK-NEXT: frame: outgoing 24
; CHECK: [[VECTORS:%[0-9]+]]:s32 = G_CONSTANT 1
; CHECK: $eax = COPY [[VECTORS]]
; CHECK-NEXT: G_CALL @printf, clobbers(c), 0, $rdi, $xmm0, $eax
; CHECK: always-inline G_MEMCPY
; CHECK-NEXT: G_CALL @takes_block
define void @calls(ptr %p) {
  call i32 (ptr, ...) @printf(ptr %p, double 1.0)
  call void @takes_block(ptr byval([5 x i32]) align 32 %p)
  ret void
}

; CHECK-LABEL: function @with_avx
; CHECK: <8 x f32> = COPY $ymm0
define <8 x float> @with_avx(<8 x float> %v) "target-features"="+avx" {
  ret <8 x float> %v
}

; A vector may be returned in XMM3, but a half may not, so this goes through memory.
; CHECK-LABEL: function @fourth_half
; CHECK-NOT: $xmm3
; CHECK: $rax = COPY
define { half, half, half, half } @fourth_half() {
  ret { half, half, half, half } zeroinitializer
}
