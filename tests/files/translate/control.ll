; RUN: tinsel llc -O2 -stop-after=irtranslator %s -o - | FileCheck %s

declare void @work()
declare i32 @other(i32)
declare void @abort() noreturn
declare i32 @personality(...)
@a = external constant ptr
@b = external constant ptr

; CHECK-LABEL: function @chain
; CHECK: successors: [[SECOND:bb.[0-9]+]](0.75), [[NO:bb.[0-9]+]](0.25)
; CHECK: G_ICMP intpred(ugt)
; CHECK-NEXT: G_BRCOND
; CHECK-NEXT: G_BR [[NO]]
; CHECK-NEXT: [[SECOND]]:
; CHECK-NEXT: successors: {{.*}}(0.6666667)
; CHECK-NEXT: G_ICMP intpred(ult)
; CHECK-NEXT: G_BRCOND
; CHECK-NEXT: G_BR [[NO]]
define void @chain(i32 %x, i32 %y) {
  %first = icmp ugt i32 %x, 3
  %second = icmp ult i32 %y, 9
  %both = select i1 %first, i1 %second, i1 false
  br i1 %both, label %yes, label %no, !prof !0
yes:
  call void @work()
  br label %no
no:
  ret void
}
!0 = !{!"branch_weights", i32 1, i32 1}

; CHECK-LABEL: function @failure_is_rare
; CHECK: successors: bb.1({{.*}}e-7), bb.2(0.9999
define void @failure_is_rare(i1 %failed) {
  br i1 %failed, label %stop, label %done
stop:
  call void @abort()
  unreachable
done:
  ret void
}

; CHECK-LABEL: function @table_without_check
; CHECK: %jump-table.0: from bb.0, [bb.1, bb.2, bb.3, bb.1, bb.4]
; CHECK-NOT: G_ICMP
; CHECK: G_BRJT
; CHECK-NOT: G_UNREACHABLE
define i32 @table_without_check(i32 %x) {
  switch i32 %x, label %never [ i32 1, label %a  i32 2, label %b  i32 3, label %c  i32 5, label %d ]
a: ret i32 1
b: ret i32 2
c: ret i32 3
d: ret i32 4
never: unreachable
}

; CHECK-LABEL: function @bit_test
; CHECK: [[MASK:%[0-9]+]]:s64 = G_CONSTANT 4294977024
; CHECK: G_ICMP intpred(ule)
; CHECK: G_LSHR [[MASK]],
define i1 @bit_test(i8 %c) {
  switch i8 %c, label %no [ i8 9, label %yes  i8 10, label %yes  i8 13, label %yes  i8 32, label %yes ]
yes: ret i1 true
no: ret i1 false
}

; CHECK-LABEL: function @tail_call_through_shared_exit
; CHECK: G_TAIL_CALL @other, clobbers(c), 0, $edi
; CHECK: PHI {{%[0-9]+}}, bb.0{{$}}
define i32 @tail_call_through_shared_exit(i1 %c, i32 %x) {
entry:
  br i1 %c, label %call, label %exit
call:
  %y = tail call i32 @other(i32 %x)
  br label %exit
exit:
  %r = phi i32 [ %y, %call ], [ 0, %entry ]
  ret i32 %r
}

; CHECK-LABEL: function @catches
; CHECK: personality: @personality, types [@a, @b], filters {{..1..$}}
; CHECK: [[ID:%[0-9]+]]:s32 = G_CONSTANT 2
; CHECK: G_CALL @other
; CHECK-NEXT: G_BR
; CHECK: COPY $eax
; CHECK: (landing-pad)
; CHECK-NEXT: clauses: [1, 2, -1, 0]
; CHECK-NEXT: COPY $rax
; CHECK-NEXT: COPY $edx
; CHECK-NEXT: $eax = COPY [[ID]]
define i32 @catches() personality ptr @personality {
  %r = invoke i32 @other(i32 1) to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup catch ptr @a catch ptr @b filter [1 x ptr] [ptr @a]
  %id = call i32 @llvm.eh.typeid.for(ptr @b)
  ret i32 %id
done:
  ret i32 %r
}
