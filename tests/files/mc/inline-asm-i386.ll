; RUN: tinsel llc -mtriple=i686-linux-gnu -verify-machineinstrs %s -o - | FileCheck %s

; The constraint A is EDX and EAX together, which is also where a function leaves 64 bits.
; CHECK-LABEL: ticks:
; CHECK: rdtsc
; CHECK-NOT: mov
; CHECK: retl
define i64 @ticks() {
  %now = call i64 asm sideeffect "rdtsc", "=A"()
  ret i64 %now
}

; CHECK-LABEL: write_register:
; CHECK-DAG: movl $2, %eax
; CHECK-DAG: movl $1, %edx
; CHECK: wrmsr
define void @write_register() {
  call void asm sideeffect "wrmsr", "A"(i64 4294967298)
  ret void
}
