; RUN: tinsel llc -mtriple=x86_64-linux-gnu -O0 -verify-machineinstrs %s -o - | FileCheck %s
; RUN: tinsel llc -mtriple=x86_64-linux-gnu -O2 -verify-machineinstrs %s -o - | FileCheck %s

; A tail call's target must be in a register that the function need not preserve, and the statement destroys all of those.
; CHECK-LABEL: tail:
; CHECK: # uses %{{rbx|rbp|r1[2-5]}}
; CHECK: jmpq *%
define void @tail(ptr %f) {
  call void asm sideeffect "# uses $0", "r,~{rax},~{rcx},~{rdx},~{rsi},~{rdi},~{r8},~{r9},~{r10},~{r11}"(ptr %f)
  musttail call void %f(ptr %f)
  ret void
}
