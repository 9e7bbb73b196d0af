; RUN: tinsel llc -O2 -verify-machineinstrs %s -o - | FileCheck %s

declare void @taken()
declare {i32, i1} @llvm.sadd.with.overflow.i32(i32, i32)

; CHECK-LABEL: tests_one_byte:
; CHECK: testb $4, 2(%rdi)
define i1 @tests_one_byte(ptr %p) {
  %value = load i32, ptr %p
  %bit = and i32 %value, 262144
  %clear = icmp eq i32 %bit, 0
  ret i1 %clear
}

; CHECK-LABEL: tests_a_high_bit:
; CHECK: btq $40, %rdi
define i1 @tests_a_high_bit(i64 %a) {
  %bit = and i64 %a, 1099511627776
  %set = icmp ne i64 %bit, 0
  ret i1 %set
}

; CHECK-LABEL: counts_down:
; CHECK: {{addl \$-1,|decl}}
; CHECK-NEXT: jne
define void @counts_down(ptr %p, i32 %count) {
entry:
  br label %loop
loop:
  %left = phi i32 [%count, %entry], [%next, %loop]
  store volatile i32 %left, ptr %p
  %next = add i32 %left, -1
  %done = icmp eq i32 %next, 0
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: branches_on_overflow:
; CHECK: addl
; CHECK-NEXT: j{{n?}}o
define i32 @branches_on_overflow(i32 %a, i32 %b) {
  %pair = call {i32, i1} @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
  %overflows = extractvalue {i32, i1} %pair, 1
  br i1 %overflows, label %bad, label %good
bad:
  call void @taken()
  ret i32 0
good:
  %sum = extractvalue {i32, i1} %pair, 0
  ret i32 %sum
}

; CHECK-LABEL: carries:
; CHECK: addq
; CHECK-NOT: set
; CHECK: adcq
define i128 @carries(i128 %a, i128 %b) {
  %sum = add i128 %a, %b
  ret i128 %sum
}

; CHECK-LABEL: ordered_equality:
; CHECK: ucomisd
; CHECK-NEXT: jne
; CHECK-NEXT: j{{n?}}p
define void @ordered_equality(double %a, double %b) {
  %equal = fcmp oeq double %a, %b
  br i1 %equal, label %yes, label %no
yes:
  call void @taken()
  ret void
no:
  ret void
}

; CHECK-LABEL: minimum:
; CHECK: minsd %xmm1, %xmm0
define double @minimum(double %a, double %b) {
  %less = fcmp olt double %a, %b
  %result = select i1 %less, double %a, double %b
  ret double %result
}

; CHECK-LABEL: one_comparison:
; CHECK: cmpq
; CHECK-NOT: cmp
; CHECK: retq
define i64 @one_comparison(i64 %a, i64 %b, i64 %c, i64 %d) {
  %less = icmp slt i64 %a, %b
  %first = select i1 %less, i64 %a, i64 %b
  %second = select i1 %less, i64 %c, i64 %d
  %result = xor i64 %first, %second
  ret i64 %result
}

; CHECK-LABEL: releases_a_reference:
; CHECK: {{addl \$-1,|decl}} (%rdi)
; CHECK-NEXT: j{{n?}}e
define void @releases_a_reference(ptr %count) {
  %old = load i32, ptr %count
  %new = add i32 %old, -1
  store i32 %new, ptr %count
  %last = icmp eq i32 %new, 0
  br i1 %last, label %free, label %done
free:
  call void @taken()
  br label %done
done:
  ret void
}
