; RUN: tinsel llc -O2 -stop-after=irtranslator %s -o - | FileCheck %s

%record = type { i8, [10 x i32] }
@records = global [4 x %record] zeroinitializer

; CHECK-LABEL: function @constant_parts_come_last
; CHECK: [[OFFSET:%[0-9]+]]:s64 = G_CONSTANT 92
; CHECK: G_SEXT
; CHECK-NEXT: G_SHL
; CHECK-NEXT: [[SUM:%[0-9]+]]:s64 = G_ADD
; CHECK-NEXT: G_ADD [[SUM]], [[OFFSET]]
; CHECK-NEXT: $rax = COPY
define ptr @constant_parts_come_last(ptr %base, i32 %i) {
  %p = getelementptr %record, ptr %base, i64 2, i32 1, i32 %i
  ret ptr %p
}

; CHECK-LABEL: function @constant_parts_join_a_global
; CHECK: G_CONSTANT 44
; CHECK: [[BASE:%[0-9]+]]:s64 = G_GLOBAL_VALUE @records + 16
; CHECK: G_MUL
; CHECK-NEXT: G_ADD [[BASE]],
; CHECK-NEXT: $rax = COPY
define ptr @constant_parts_join_a_global(i64 %i) {
  %p = getelementptr [4 x %record], ptr @records, i64 0, i64 %i, i32 1, i64 3
  ret ptr %p
}

; CHECK-LABEL: function @constants_go_right
; CHECK: [[FIVE:%[0-9]+]]:s32 = G_CONSTANT 5
; CHECK: [[SEVEN:%[0-9]+]]:s32 = G_CONSTANT 7
; CHECK: [[SUM:%[0-9]+]]:s32 = nsw G_ADD %0, [[FIVE]]
; CHECK-NEXT: G_ICMP intpred(sgt), [[SUM]], [[SEVEN]]
define i1 @constants_go_right(i32 %x) {
  %sum = add nsw i32 5, %x
  %less = icmp slt i32 7, %sum
  ret i1 %less
}

; CHECK-LABEL: function @aggregates_become_leaves
; CHECK: [[THREE:%[0-9]+]]:s8 = G_CONSTANT 3
; CHECK: [[KEPT:%[0-9]+]]:f64 = G_LOAD
; CHECK-NEXT: G_STORE [[THREE]], %1 :: (size 1, align 8, volatile)
; CHECK: G_STORE [[KEPT]], {{.*}} (size 8, align 8, volatile)
define void @aggregates_become_leaves(ptr %from, ptr %to) {
  %pair = load { i8, double }, ptr %from, align 8
  %changed = insertvalue { i8, double } %pair, i8 3, 0
  store volatile { i8, double } %changed, ptr %to, align 8
  ret void
}
