; RUN: tinsel llc < %s | FileCheck %s

; No register keeps a double across a call, so it is saved around the rare call and not in the loop's usual path.
; CHECK-LABEL: around_cold_call:
; CHECK: [[LOOP:\.L[A-Za-z0-9_]+]]:
; CHECK-NOT: (%rsp)
; CHECK: retq
; CHECK: movsd %xmm0, [[SLOT:[0-9]*\(%rsp\)]]
; CHECK-NEXT: callq rare
; CHECK-NEXT: movsd [[SLOT]], %xmm0
define double @around_cold_call(ptr %p, i64 %n, double %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %sum = phi double [ %start, %entry ], [ %total, %latch ]
  %odd = icmp eq i64 %i, 1000
  br i1 %odd, label %cold, label %latch, !prof !0
cold:
  call void @rare()
  br label %latch
latch:
  %at = getelementptr double, ptr %p, i64 %i
  %x = load double, ptr %at
  %total = fadd double %sum, %x
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret double %total
}

; CHECK-LABEL: folded_reload:
; CHECK: callq value
; CHECK-NEXT: addsd {{[0-9]*}}(%rsp), %xmm0
define double @folded_reload(double %x) {
  %y = call double @value()
  %sum = fadd double %x, %y
  ret double %sum
}

; Values that change places on each round need a third place.
; CHECK-LABEL: swapping:
; CHECK-NOT: (%rsp)
; CHECK: .size
define i32 @swapping(i32 %a, i32 %b, i32 %n) {
entry:
  br label %loop
loop:
  %x = phi i32 [ %a, %entry ], [ %y, %loop ]
  %y = phi i32 [ %b, %entry ], [ %x, %loop ]
  %i = phi i32 [ %n, %entry ], [ %next, %loop ]
  %next = add i32 %i, -1
  %done = icmp eq i32 %next, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %x
}

declare void @rare()
declare double @value()
!0 = !{!"branch_weights", i32 1, i32 100000}
