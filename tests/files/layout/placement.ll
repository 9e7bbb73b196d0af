; RUN: tinsel llc < %s | FileCheck %s

; CHECK-LABEL: cold_last:
; CHECK: callq first
; CHECK: retq
; CHECK: callq abort
define void @cold_last(i1 %bad) {
  br i1 %bad, label %fail, label %go
fail:
  call void @abort()
  unreachable
go:
  call void @first()
  ret void
}

; A loop that tests at its top is entered at its bottom, so that each round takes one branch.
; CHECK-LABEL: rotated:
; CHECK: jmp [[TEST:\.L[A-Za-z0-9_]+]]
; CHECK: [[BODY:\.L[A-Za-z0-9_]+]]:
; CHECK-NEXT: callq first
; CHECK-NEXT: [[TEST]]:
; CHECK-NEXT: callq more
; CHECK: jne [[BODY]]
define void @rotated() {
  br label %test
test:
  %go = call zeroext i1 @more()
  br i1 %go, label %body, label %exit
body:
  call void @first()
  br label %test
exit:
  ret void
}

; CHECK-LABEL: shared_tail:
; CHECK: callq second
; CHECK-NOT: callq second
; CHECK: .size
define void @shared_tail(i1 %c, ptr %p) {
  br i1 %c, label %one, label %other
one:
  store i8 1, ptr %p
  call void @first()
  call void @second()
  br label %exit
other:
  store i8 2, ptr %p
  call void @first()
  call void @second()
  br label %exit
exit:
  ret void
}

declare void @abort() noreturn
declare void @first()
declare void @second()
declare zeroext i1 @more()
