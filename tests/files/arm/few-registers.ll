; RUN: tinsel llc -mtriple=armv7a-linux-gnueabihf -O0 -verify-machineinstrs %s -o - | FileCheck %s
; RUN: tinsel llc -mtriple=armv7a-linux-gnueabihf -O2 -verify-machineinstrs %s -o - | FileCheck %s

; The first statement needs the value in D0 to D15, and the second destroys all of those.
; CHECK-LABEL: halves:
; CHECK: @ low d{{([0-9]|1[0-5])$}}
; CHECK: @ high d{{1[6-9]|[23][0-9]}}
define void @halves(double %x) {
  call void asm sideeffect "@ low ${0:P}", "t"(double %x)
  call void asm sideeffect "@ high ${0:P}", "w,~{q0},~{q1},~{q2},~{q3},~{q4},~{q5},~{q6},~{q7}"(double %x)
  ret void
}
