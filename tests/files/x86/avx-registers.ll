; RUN: tinsel llc -mtriple=x86_64 -mcpu=x86-64-v3 < %s | FileCheck %s
; RUN: tinsel llc -mtriple=x86_64 -mcpu=sandybridge -O0 -filetype=obj < %s -o %t
; RUN: tinsel llc -mtriple=i686-linux-gnu -mcpu=x86-64-v3 -filetype=obj < %s -o %t

declare void @plain()
declare void @uses(ptr)

; CHECK-LABEL: asm_operands:
; CHECK: vsubps %ymm0, %ymm1, %ymm0
; CHECK-NEXT: vmovaps %xmm0, %xmm0
; CHECK-NOT: vzeroupper
; CHECK: retq
define <8 x float> @asm_operands(<8 x float> %a, <8 x float> %b) {
  %r = call <8 x float> asm "vsubps $1, $2, $0\0A\09vmovaps ${0:x}, ${0:x}", "=x,x,v"(<8 x float> %a, <8 x float> %b)
  ret <8 x float> %r
}

; CHECK-LABEL: asm_named:
; CHECK: vmovaps %ymm0, %ymm5
; CHECK: vpabsb %ymm5, %ymm5
; CHECK: vmovaps %ymm5, %ymm0
define <32 x i8> @asm_named(<32 x i8> %a) {
  %r = call <32 x i8> asm "vpabsb $0, $0", "={ymm5},0"(<32 x i8> %a)
  ret <32 x i8> %r
}

; CHECK-LABEL: asm_clobber:
; CHECK: vpcmpeqd
; CHECK: vzeroupper
; CHECK-NEXT: retq
define void @asm_clobber() {
  call void asm sideeffect "vpcmpeqd %ymm3, %ymm3, %ymm3", "~{ymm3}"()
  ret void
}

; Programs wipe secrets with it.
; CHECK-LABEL: clears_all:
; CHECK: vmovsd %xmm0, [[SLOT:.*]]
; CHECK-NEXT: vzeroall
; CHECK-NEXT: vmovsd [[SLOT]], %xmm0
define double @clears_all(double %a) {
  call void @llvm.x86.avx.vzeroall()
  ret double %a
}

; CHECK-LABEL: clears_high:
; CHECK: vmovups %ymm0, [[SLOT:.*]]
; CHECK-NEXT: vzeroupper
; CHECK-NEXT: vmovups [[SLOT]], %ymm0
define <8 x float> @clears_high(<8 x float> %a) {
  call void @llvm.x86.avx.vzeroupper()
  ret <8 x float> %a
}

; CHECK-LABEL: clears_once:
; CHECK: vzeroupper
; CHECK-NEXT: retq
; CHECK-NOT: vzeroupper
define void @clears_once(<8 x float> %a, ptr %p) {
  store <8 x float> %a, ptr %p
  call void @llvm.x86.avx.vzeroupper()
  ret void
}

; CHECK-LABEL: saves_low_halves:
; CHECK-NOT: ymm
; CHECK-COUNT-8: vmovaps %xmm
; CHECK-NOT: ymm
; CHECK: retq
define void @saves_low_halves(i32 %count, ...) {
  %list = alloca [24 x i8], align 8
  call void @llvm.va_start.p0(ptr %list)
  call void @uses(ptr %list)
  ret void
}

; CHECK-LABEL: forwards:
; CHECK: vmovups %ymm7, [[SLOT:.*]]
; CHECK: callq plain
; CHECK: vmovups [[SLOT]], %ymm7
; CHECK-NOT: vzeroupper
; CHECK: jmpq
define void @forwards(ptr %to, ...) {
  call void @plain()
  musttail call void (ptr, ...) %to(ptr %to, ...)
  ret void
}
