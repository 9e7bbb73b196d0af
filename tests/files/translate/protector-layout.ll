; RUN: tinsel llc -verify-machineinstrs %s -o - | FileCheck %s
; RUN: tinsel llc -stop-after=regalloc %s -o - | tinsel llc -run-pass=none - -o - | FileCheck %s --check-prefix=MIR
; However small a buffer is, it lies right below the canary, so that an overflow cannot reach another local first.

declare void @use(ptr)

; MIR: buffer %stack.
; CHECK: %fs:40
; CHECK: movq %rax, 48(%rsp)
; CHECK: movb $1, 40(%rsp)
define void @f() sspstrong {
  %buffer = alloca [4 x i8], align 8
  %number = alloca i64
  %record = alloca { i64, i64, i64, i64 }
  store volatile i8 1, ptr %buffer
  call void @use(ptr %buffer)
  call void @use(ptr %number)
  call void @use(ptr %record)
  ret void
}
