; A bit test reaches 32 KiB, which one line of inline assembly can exceed.
; RUN: tinsel llc -mtriple=aarch64 -filetype=obj %s -o %t.o
; RUN: tinsel objdump -d %t.o | FileCheck %s

; CHECK: tbz w0, #0x2, 0xc
; CHECK-NEXT: b 0x9c4c
define void @f(i32 %x) {
  %bit = and i32 %x, 4
  %clear = icmp eq i32 %bit, 0
  br i1 %clear, label %large, label %end, !prof !0
large:
  call void asm sideeffect ".space 40000", ""()
  br label %end
end:
  ret void
}

!0 = !{!"branch_weights", i32 9, i32 1}
