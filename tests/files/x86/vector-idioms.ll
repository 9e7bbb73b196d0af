; RUN: tinsel llc -mtriple=x86_64 < %s | FileCheck %s
; RUN: tinsel llc -mtriple=x86_64 -mcpu=x86-64-v3 < %s | FileCheck %s --check-prefix=AVX2
; Sequences from the vectoriser that x86 has a shorter way for. The rule table checks the values.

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

; AVX2-LABEL: swapAndCount:
; AVX2-NOT: vpsll
; AVX2-COUNT-3: vpshufb
; AVX2: vpsadbw
define <4 x i64> @swapAndCount(<4 x i64> %a) {
  %swapped = call <4 x i64> @llvm.bswap.v4i64(<4 x i64> %a)
  %ones = call <4 x i64> @llvm.ctpop.v4i64(<4 x i64> %swapped)
  ret <4 x i64> %ones
}

; AVX2-LABEL: interleave:
; AVX2-DAG: vpunpckldq
; AVX2-DAG: vpunpckhdq
; AVX2: vinserti128
define <8 x i32> @interleave(<8 x i32> %a, <8 x i32> %b) {
  %both = shufflevector <8 x i32> %a, <8 x i32> %b, <8 x i32> <i32 0, i32 8, i32 1, i32 9, i32 2, i32 10, i32 3, i32 11>
  ret <8 x i32> %both
}

declare <4 x i64> @llvm.bswap.v4i64(<4 x i64>)
declare <4 x i64> @llvm.ctpop.v4i64(<4 x i64>)
declare <8 x i32> @llvm.smax.v8i32(<8 x i32>, <8 x i32>)
declare <8 x i32> @llvm.umin.v8i32(<8 x i32>, <8 x i32>)
