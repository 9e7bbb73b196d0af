; RUN: tinsel llc -mtriple=x86_64 -mcpu=x86-64-v3 < %s | FileCheck %s
; RUN: tinsel llc -mtriple=x86_64 -mcpu=x86-64-v3 -stop-after=instruction-select < %s | tinsel llc -mcpu=x86-64-v3 -run-pass=regalloc

declare void @plain()
declare coldcc void @cold()
declare void @takes(<8 x float>)

; VEX needs no alignment.
; CHECK-LABEL: folds:
; CHECK: vpaddd (%rdi), %ymm0, %ymm0
; CHECK-NEXT: retq
define <8 x i32> @folds(ptr %p, <8 x i32> %a) {
  %b = load <8 x i32>, ptr %p, align 1
  %r = add <8 x i32> %b, %a
  ret <8 x i32> %r
}

; CHECK-LABEL: three_operands:
; CHECK: vsubsd %xmm0, %xmm1, %xmm0
; CHECK-NEXT: retq
define double @three_operands(double %a, double %b) {
  %r = fsub double %b, %a
  ret double %r
}

; A function without AVX among those that have it.
; CHECK-LABEL: without:
; CHECK: {{^.}}addps %xmm
define <8 x float> @without(<8 x float> %a, <8 x float> %b) "target-cpu"="x86-64" {
  %r = fadd <8 x float> %a, %b
  ret <8 x float> %r
}

; CHECK-LABEL: only_avx:
; CHECK: vextractf128 $1
; CHECK-COUNT-2: vpaddd %xmm
; CHECK: vinsertf128 $1
define <8 x i32> @only_avx(<8 x i32> %a) "target-cpu"="sandybridge" {
  %r = add <8 x i32> %a, %a
  ret <8 x i32> %r
}

; CHECK-LABEL: extends:
; CHECK: vpmovzxbd (%rdi), %ymm0
; CHECK-NEXT: vcvtdq2ps %ymm0, %ymm0
define <8 x float> @extends(ptr %p) {
  %a = load <8 x i8>, ptr %p, align 1
  %r = uitofp <8 x i8> %a to <8 x float>
  ret <8 x float> %r
}

; CHECK-LABEL: broadcasts:
; CHECK: vbroadcastss (%rdi), %ymm1
; CHECK-NEXT: vpsllvd %ymm1, %ymm0, %ymm0
define <8 x i32> @broadcasts(ptr %p, <8 x i32> %a) {
  %x = load i32, ptr %p
  %one = insertelement <8 x i32> poison, i32 %x, i32 0
  %all = shufflevector <8 x i32> %one, <8 x i32> poison, <8 x i32> zeroinitializer
  %r = shl <8 x i32> %a, %all
  ret <8 x i32> %r
}

; CHECK-LABEL: even_lanes:
; CHECK: vshufps $136, %ymm1, %ymm0, %ymm0
; CHECK-NEXT: vpermq $216, %ymm0, %ymm0
define <8 x float> @even_lanes(<8 x float> %a, <8 x float> %b) {
  %r = shufflevector <8 x float> %a, <8 x float> %b, <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
  ret <8 x float> %r
}

; CHECK-LABEL: contracts:
; CHECK: vfnmadd{{...}}sd
; CHECK-NOT: vmulsd
define double @contracts(double %a, double %b, double %c) {
  %product = fmul contract double %a, %b
  %r = fsub contract double %c, %product
  ret double %r
}

; CHECK-LABEL: rounds_twice:
; CHECK: vmulsd
; CHECK-NEXT: vaddsd
define double @rounds_twice(double %a, double %b, double %c) {
  %product = fmul double %a, %b
  %r = fadd contract double %product, %c
  ret double %r
}

; CHECK-LABEL: clears_high_halves:
; CHECK-NOT: vzeroupper
; CHECK: callq plain
; CHECK-NOT: vzeroupper
; CHECK: callq takes
; CHECK: vzeroupper
; CHECK-NEXT: callq plain
; CHECK-NOT: vzeroupper
; CHECK: retq
define void @clears_high_halves(ptr %p, i1 %twice) {
  call void @plain()
  %a = load <8 x float>, ptr %p
  call void @takes(<8 x float> %a)
  br i1 %twice, label %again, label %again
again:
  call void @plain()
  ret void
}

; `coldcc` keeps only the low half of a YMM register.
; CHECK-LABEL: across_cold:
; CHECK: vmovups %ymm0,
; CHECK: callq cold
; CHECK-NEXT: vmovups {{.*}}, %ymm0
; CHECK-NOT: vzeroupper
; CHECK: retq
define <8 x float> @across_cold(<8 x float> %a) {
  call coldcc void @cold()
  ret <8 x float> %a
}

declare void @nine(<8 x float>, <8 x float>, <8 x float>, <8 x float>, <8 x float>, <8 x float>, <8 x float>, <8 x float>, <8 x float>)
declare void @uses(ptr)

; The callee may read its ninth argument with an aligned move. The caller's own arguments are not so aligned.
; CHECK-LABEL: aligns_arguments:
; CHECK: andq $-32, %rsp
; CHECK: vmovups %ymm{{.}}, (%rsp)
; CHECK: callq nine
define void @aligns_arguments(<8 x float> %a, [12 x i64] %room) {
  tail call void @nine(<8 x float> %a, <8 x float> %a, <8 x float> %a, <8 x float> %a, <8 x float> %a, <8 x float> %a, <8 x float> %a, <8 x float> %a, <8 x float> %a)
  ret void
}

; CHECK-LABEL: stays_aligned:
; CHECK: andq $-32, %rsp
; CHECK: andq $-32, %r
; CHECK: callq nine
define void @stays_aligned(<8 x float> %a, i64 %bytes) {
  %buffer = alloca i8, i64 %bytes
  call void @uses(ptr %buffer)
  call void @nine(<8 x float> %a, <8 x float> %a, <8 x float> %a, <8 x float> %a, <8 x float> %a, <8 x float> %a, <8 x float> %a, <8 x float> %a, <8 x float> %a)
  ret void
}
