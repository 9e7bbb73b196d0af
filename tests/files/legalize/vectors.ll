; RUN: tinsel llc -mtriple=x86_64 -stop-after=legalizer < %s | FileCheck %s

; The last register is padded, and its padding never reaches memory.
; CHECK-LABEL: function @padded
; CHECK-COUNT-2: :<4 x s32> = G_ADD
; CHECK-NEXT: G_STORE {{.*}}(size 16
; CHECK: G_STORE {{.*}}(size 4
; CHECK-NEXT: G_RET
define void @padded(ptr %p) {
  %a = load <5 x i32>, ptr %p
  %r = add <5 x i32> %a, <i32 1, i32 2, i32 3, i32 4, i32 5>
  store <5 x i32> %r, ptr %p
  ret void
}

; CHECK-LABEL: function @division
; CHECK-COUNT-3: G_UDIV
; CHECK-NOT: G_UDIV
; CHECK: G_RET
define void @division(ptr %p, ptr %q) {
  %a = load <3 x i32>, ptr %p
  %b = load <3 x i32>, ptr %q
  %r = udiv <3 x i32> %a, %b
  store <3 x i32> %r, ptr %p
  ret void
}

; Changes of lane width, and masks, stay in vector registers.
; CHECK-LABEL: function @clamp_bytes
; CHECK-NOT: {{:s32 =|EXTRACT}}
; CHECK: G_RET
define void @clamp_bytes(ptr %p) {
  %bytes = load <16 x i8>, ptr %p
  %wide = zext <16 x i8> %bytes to <16 x i32>
  %sum = add <16 x i32> %wide, splat (i32 40)
  %fits = icmp slt <16 x i32> %sum, splat (i32 256)
  %low = trunc <16 x i32> %sum to <16 x i8>
  %r = select <16 x i1> %fits, <16 x i8> %low, <16 x i8> splat (i8 -1)
  store <16 x i8> %r, ptr %p
  ret void
}

; An index out of range stays within the vector's slot.
; CHECK-LABEL: function @variable_index
; CHECK: [[THREE:%[0-9]+]]:s64 = G_CONSTANT 3
; CHECK: G_AND {{.*}}, [[THREE]]
define float @variable_index(<4 x float> %v, i64 %i) {
  %r = extractelement <4 x float> %v, i64 %i
  ret float %r
}

; The amounts of the upper register are all undefined.
; CHECK-LABEL: function @undefined_amounts
; CHECK: G_RET
define <4 x i64> @undefined_amounts(<4 x i64> %a, <2 x i64> %b) {
  %amounts = shufflevector <2 x i64> %b, <2 x i64> poison, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>
  %r = lshr <4 x i64> %a, %amounts
  ret <4 x i64> %r
}

; One exponent serves every lane.
; CHECK-LABEL: function @powers
; CHECK-COUNT-2: G_CALL @__powisf2
; CHECK-NOT: G_CALL
define <2 x float> @powers(<2 x float> %a, i32 %n) {
  %r = call <2 x float> @llvm.powi.v2f32.i32(<2 x float> %a, i32 %n)
  ret <2 x float> %r
}

declare <2 x float> @llvm.powi.v2f32.i32(<2 x float>, i32)
