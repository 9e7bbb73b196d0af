; RUN: tinsel llc -mtriple=x86_64 -mcpu=arrowlake-s < %s | FileCheck %s --check-prefix=AVX2
; RUN: tinsel llc -mtriple=x86_64 -mcpu=diamondrapids < %s | FileCheck %s --check-prefix=AVX2
; RUN: tinsel llc -mtriple=x86_64 -mcpu=core_2nd_gen_avx < %s | FileCheck %s --check-prefix=AVX
; RUN: tinsel llc -mtriple=aarch64 -mcpu=cobalt-100 < %s | FileCheck %s --check-prefix=LSE
; RUN: tinsel llc -mtriple=aarch64 -mcpu=thunderxt88 < %s | FileCheck %s --check-prefix=PLAIN

; AVX2: vpaddd {{.*}}%ymm
; AVX: vpaddd {{.*}}%xmm
; LSE: {{ldadd|stadd}}
; PLAIN-NOT: {{ldadd|stadd}}
; PLAIN: ret
define <8 x i32> @f(ptr %p, <8 x i32> %a, <8 x i32> %b) {
  %old = atomicrmw add ptr %p, i32 1 seq_cst
  %r = add <8 x i32> %a, %b
  ret <8 x i32> %r
}
