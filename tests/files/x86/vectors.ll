; RUN: tinsel llc -mtriple=x86_64 < %s | FileCheck %s

; SSE faults on a misaligned operand, so only an aligned load folds.
; CHECK-LABEL: folds:
; CHECK: paddd (%rdi), %xmm0
; CHECK: movups (%rsi), [[X:%xmm[0-9]+]]
; CHECK: psubd [[X]], %xmm0
define <4 x i32> @folds(<4 x i32> %v, ptr %p, ptr %q) {
  %aligned = load <4 x i32>, ptr %p, align 16
  %sum = add <4 x i32> %aligned, %v
  %loose = load <4 x i32>, ptr %q, align 4
  %r = sub <4 x i32> %sum, %loose
  ret <4 x i32> %r
}

; CHECK-LABEL: splat:
; CHECK: movd %edi, %xmm0
; CHECK-NEXT: pshufd
; CHECK-NEXT: retq
define <4 x i32> @splat(i32 %x) {
  %one = insertelement <4 x i32> poison, i32 %x, i64 0
  %all = shufflevector <4 x i32> %one, <4 x i32> poison, <4 x i32> zeroinitializer
  ret <4 x i32> %all
}

; CHECK-LABEL: widens:
; CHECK: movd (%rdi), %xmm0
; CHECK: punpcklbw
; CHECK: punpcklwd
; CHECK-NEXT: pmaddwd
; CHECK-NEXT: retq
define <4 x i32> @widens(ptr %p) {
  %bytes = load <4 x i8>, ptr %p, align 1
  %wide = zext <4 x i8> %bytes to <4 x i32>
  %r = mul <4 x i32> %wide, <i32 77, i32 150, i32 29, i32 1>
  ret <4 x i32> %r
}

; CHECK-LABEL: saturates:
; CHECK-NOT: pm
; CHECK: packuswb %xmm0, %xmm0
; CHECK-NEXT: movq %xmm0, (%rdi)
define void @saturates(<8 x i16> %v, ptr %p) {
  %low = call <8 x i16> @llvm.smax.v8i16(<8 x i16> %v, <8 x i16> zeroinitializer)
  %clamped = call <8 x i16> @llvm.smin.v8i16(<8 x i16> %low, <8 x i16> splat (i16 255))
  %bytes = trunc <8 x i16> %clamped to <8 x i8>
  store <8 x i8> %bytes, ptr %p
  ret void
}

; CHECK-LABEL: least:
; CHECK-NOT: cmp
; CHECK: minps %xmm1, %xmm0
define <4 x float> @least(<4 x float> %a, <4 x float> %b) {
  %less = fcmp olt <4 x float> %a, %b
  %r = select <4 x i1> %less, <4 x float> %a, <4 x float> %b
  ret <4 x float> %r
}

; CHECK-LABEL: stays_on_the_stack:
; CHECK: fldt (%rdi)
; CHECK-NEXT: fldt (%rsi)
; CHECK-NEXT: fmulp
; CHECK-NEXT: fchs
; CHECK-NEXT: fstpt (%rdi)
define void @stays_on_the_stack(ptr %p, ptr %q) {
  %a = load x86_fp80, ptr %p
  %b = load x86_fp80, ptr %q
  %product = fmul x86_fp80 %a, %b
  %r = fneg x86_fp80 %product
  store x86_fp80 %r, ptr %p
  ret void
}

declare <8 x i16> @llvm.smax.v8i16(<8 x i16>, <8 x i16>)
declare <8 x i16> @llvm.smin.v8i16(<8 x i16>, <8 x i16>)
