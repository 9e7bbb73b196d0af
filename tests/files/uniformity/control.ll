; RUN: tinsel uniformity %s | FileCheck %s --implicit-check-not=DIVERGENT
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: function @joins
; CHECK: DIVERGENT argument i1 %lane
; CHECK: DIVERGENT br i1 %lane
; CHECK: DIVERGENT %chosen = phi
define void @joins(i1 %lane, i1 inreg %wave, i32 inreg %n) {
entry:
  br i1 %lane, label %outer, label %join
outer:
  br i1 %wave, label %inner, label %together
inner:
  br label %together
together:
  %within = phi i32 [ 1, %outer ], [ 2, %inner ]
  br label %join
join:
  %chosen = phi i32 [ 0, %entry ], [ %within, %together ]
  %same = phi i32 [ %n, %entry ], [ %n, %together ]
  %partly = phi i32 [ poison, %entry ], [ %n, %together ]
  br i1 %wave, label %more, label %end
more:
  br label %end
end:
  %later = phi i32 [ 1, %join ], [ 2, %more ]
  ret void
}

; CHECK-LABEL: function @cases
; CHECK: DIVERGENT argument i32 %lane
; CHECK: DIVERGENT switch i32 %lane, label %end [ i32 0, label %both i32 1, label %both ]
; CHECK: DIVERGENT %met = phi
define void @cases(i32 %lane) {
entry:
  switch i32 %lane, label %end [
    i32 0, label %both
    i32 1, label %both
  ]
both:
  %one = phi i32 [ 1, %entry ], [ 1, %entry ]
  br label %end
end:
  %met = phi i32 [ 0, %entry ], [ %one, %both ]
  ret void
}

; The counter is the same in all lanes that are still in the loop, but not once they have left.
; CHECK-LABEL: function @temporal
; CHECK: DIVERGENT argument i32 %limit
; CHECK: DIVERGENT %done = icmp
; CHECK: DIVERGENT br i1 %done
; CHECK: DIVERGENT %rounds = add
define void @temporal(i32 %limit, i1 inreg %skip) {
entry:
  br i1 %skip, label %end, label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %limit
  br i1 %done, label %after, label %loop
after:
  %rounds = add i32 %next, 0
  br label %end
end:
  %ran = phi i1 [ false, %entry ], [ true, %after ]
  ret void
}

; One lane leaves from the latch, and another a round later by the uniform exit.
; CHECK-LABEL: function @two_exits
; CHECK: DIVERGENT argument i1 %lane
; CHECK: DIVERGENT br i1 %lane
; CHECK: DIVERGENT %way = phi
define void @two_exits(i1 %lane) {
entry:
  br label %header
header:
  %again = phi i1 [ false, %entry ], [ true, %latch ]
  br i1 %again, label %end, label %latch
latch:
  br i1 %lane, label %end, label %header
end:
  %way = phi i32 [ 1, %header ], [ 2, %latch ]
  ret void
}

; Lanes that take a uniform exit on one side of a divergent branch leave the others behind.
; CHECK-LABEL: function @hidden_exit
; CHECK: DIVERGENT argument i1 %lane
; CHECK: DIVERGENT br i1 %lane
; CHECK: DIVERGENT %last = add
define void @hidden_exit(i1 %lane) {
entry:
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %next = add i32 %i, 1
  br i1 %lane, label %early, label %latch
early:
  %soon = icmp eq i32 %i, 3
  br i1 %soon, label %end, label %latch
latch:
  %late = icmp eq i32 %i, 9
  br i1 %late, label %end, label %header
end:
  %last = add i32 %i, 0
  ret void
}

; CHECK-LABEL: function @two_latches
; CHECK: DIVERGENT argument i1 %lane
; CHECK: DIVERGENT %from = phi
; CHECK: DIVERGENT br i1 %lane
define void @two_latches(i1 %lane) {
entry:
  br label %header
header:
  %from = phi i32 [ 0, %entry ], [ 1, %header ], [ 2, %other ]
  br i1 %lane, label %header, label %other
other:
  br label %header
}

; CHECK-LABEL: function @entered_apart
; CHECK: DIVERGENT argument i1 %lane
; CHECK: DIVERGENT br i1 %lane
; CHECK: DIVERGENT %inside = add
; CHECK: DIVERGENT %way = phi
define void @entered_apart(i1 %lane, i1 inreg %wave, i32 inreg %n) {
entry:
  br i1 %lane, label %p, label %q
p:
  %inside = add i32 %n, 1
  br i1 %wave, label %q, label %end
q:
  br i1 %wave, label %p, label %end
end:
  %way = phi i32 [ 1, %p ], [ 2, %q ]
  ret void
}

; A branch that joins again before any entry of the loop disturbs nothing else.
; CHECK-LABEL: function @entered_together
; CHECK: DIVERGENT argument i1 %lane
; CHECK: DIVERGENT br i1 %lane
; CHECK: DIVERGENT %met = phi
define void @entered_together(i1 %lane, i1 inreg %wave) {
entry:
  br i1 %wave, label %p, label %q
p:
  %i = phi i32 [ 0, %entry ], [ %j, %q ]
  br i1 %lane, label %side, label %join
side:
  br label %join
join:
  %met = phi i32 [ 1, %p ], [ 2, %side ]
  br label %q
q:
  %j = phi i32 [ 7, %entry ], [ %i, %join ]
  br label %p
}

; Some lanes pass the entry %r on their way to %s.
; CHECK-LABEL: function @diverged_entry
; CHECK: DIVERGENT argument i1 %lane
; CHECK: DIVERGENT %inside = add
; CHECK: DIVERGENT br i1 %lane
define void @diverged_entry(i1 %lane, i1 inreg %wave, i32 inreg %n) {
entry:
  br i1 %wave, label %p, label %r
p:
  %inside = add i32 %n, 1
  br i1 %lane, label %r, label %s
r:
  br label %s
s:
  br i1 %wave, label %p, label %end
end:
  ret void
}
