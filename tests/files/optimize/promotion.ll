; RUN: tinsel llc -stop-after=mem2reg < %s | FileCheck %s
; RUN: tinsel llc -O0 -stop-after=mem2reg < %s | FileCheck %s --check-prefix=O0

; CHECK-LABEL: function @count
; CHECK-NOT: G_LOAD
; CHECK: PHI
; CHECK-NOT: {{G_LOAD|G_STORE|PHI}}
; O0-LABEL: function @count
; O0: G_STORE
define i32 @count(i32 %n) {
  %i = alloca i32
  %limit = alloca i32
  store i32 0, ptr %i
  store i32 %n, ptr %limit
  br label %loop
loop:
  %old = load i32, ptr %i
  %new = add i32 %old, 1
  store i32 %new, ptr %i
  %end = load i32, ptr %limit
  %done = icmp sge i32 %new, %end
  br i1 %done, label %exit, label %loop
exit:
  %result = load i32, ptr %i
  ret i32 %result
}

; CHECK-LABEL: function @fields
; CHECK-NOT: {{G_LOAD|G_STORE}}
define double @fields(i64 %a, double %b) {
  %pair = alloca { i64, double }
  %second = getelementptr { i64, double }, ptr %pair, i32 0, i32 1
  store i64 %a, ptr %pair
  store double %b, ptr %second
  %result = load double, ptr %second
  ret double %result
}

; CHECK-LABEL: function @overlapping
; CHECK: G_STORE
; CHECK: G_LOAD
define i8 @overlapping(i32 %x) {
  %word = alloca i32
  store i32 %x, ptr %word
  %byte = getelementptr i8, ptr %word, i32 1
  %result = load i8, ptr %byte
  ret i8 %result
}

; CHECK-LABEL: function @escaping
; CHECK: G_CALL
; CHECK: G_LOAD
define i32 @escaping() {
  %cell = alloca i32
  store i32 1, ptr %cell
  call void @change(ptr %cell)
  %result = load i32, ptr %cell
  ret i32 %result
}

; CHECK-LABEL: function @volatile
; CHECK: G_STORE
; CHECK: G_LOAD
define i32 @volatile() {
  %cell = alloca i32
  store i32 1, ptr %cell
  %result = load volatile i32, ptr %cell
  ret i32 %result
}

declare void @change(ptr)
