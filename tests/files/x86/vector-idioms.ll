; RUN: tinsel llc -mtriple=x86_64 < %s | FileCheck %s
; What the vectoriser computes in wide lanes, and SSE2 has one instruction for. The rule table checks the values.

; CHECK-LABEL: average:
; CHECK-NOT: punpck
; CHECK: pavgb
define <16 x i8> @average(<16 x i8> %a, <16 x i8> %b) {
  %x = zext <16 x i8> %a to <16 x i16>
  %y = zext <16 x i8> %b to <16 x i16>
  %up = add <16 x i16> %x, splat (i16 1)
  %sum = add <16 x i16> %up, %y
  %half = lshr <16 x i16> %sum, splat (i16 1)
  %result = trunc <16 x i16> %half to <16 x i8>
  ret <16 x i8> %result
}

; CHECK-LABEL: highProduct:
; CHECK-NOT: punpck
; CHECK: pmulhw
define <8 x i16> @highProduct(<8 x i16> %a, <8 x i16> %b) {
  %x = sext <8 x i16> %a to <8 x i32>
  %y = sext <8 x i16> %b to <8 x i32>
  %product = mul <8 x i32> %x, %y
  %high = lshr <8 x i32> %product, splat (i32 16)
  %result = trunc <8 x i32> %high to <8 x i16>
  ret <8 x i16> %result
}

; CHECK-LABEL: product:
; CHECK: pmaddwd
define <4 x i32> @product(<4 x i16> %a, <4 x i16> %b) {
  %x = sext <4 x i16> %a to <4 x i32>
  %y = sext <4 x i16> %b to <4 x i32>
  %product = mul <4 x i32> %x, %y
  ret <4 x i32> %product
}

; CHECK-LABEL: clampToBytes:
; CHECK-NOT: pcmp
; CHECK: packssdw
; CHECK-NEXT: packuswb
define <8 x i8> @clampToBytes(<8 x i32> %a) {
  %above = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %a, <8 x i32> zeroinitializer)
  %within = call <8 x i32> @llvm.umin.v8i32(<8 x i32> %above, <8 x i32> splat (i32 255))
  %result = trunc nuw <8 x i32> %within to <8 x i8>
  ret <8 x i8> %result
}

; CHECK-LABEL: constantInLoop:
; CHECK: .LCPI{{[0-9]+}}(%rip), [[STEP:%xmm[0-9]+]]
; CHECK: paddd [[STEP]],
; CHECK: jne
define <4 x i32> @constantInLoop(<4 x i32> %start, i32 %count) {
entry:
  br label %loop
loop:
  %value = phi <4 x i32> [ %start, %entry ], [ %sum, %loop ]
  %left = phi i32 [ %count, %entry ], [ %fewer, %loop ]
  %sum = add <4 x i32> %value, splat (i32 3)
  %fewer = sub i32 %left, 1
  %more = icmp ne i32 %fewer, 0
  br i1 %more, label %loop, label %done
done:
  ret <4 x i32> %sum
}

declare <8 x i32> @llvm.smax.v8i32(<8 x i32>, <8 x i32>)
declare <8 x i32> @llvm.umin.v8i32(<8 x i32>, <8 x i32>)
