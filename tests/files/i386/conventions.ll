; RUN: tinsel llc -mtriple=i686-linux-gnu -stop-after=irtranslator %s -o - | FileCheck %s --implicit-check-not=$r

; CHECK-LABEL: function @long_is_split
; CHECK: [[LOW:%[0-9]+]]:s32 = G_LOAD
; CHECK-NEXT: [[HIGH:%[0-9]+]]:s32 = G_LOAD
; CHECK-NEXT: s64 = G_MERGE_VALUES [[LOW]], [[HIGH]]
; CHECK: G_UNMERGE_VALUES
; CHECK: G_RET 0, $eax, $edx
define i64 @long_is_split(i64 %a) {
  ret i64 %a
}

; CHECK-LABEL: function @long_straddles_registers_and_stack
; CHECK: COPY $eax
; CHECK-NEXT: COPY $edx
; CHECK-NEXT: [[LOW:%[0-9]+]]:s32 = COPY $ecx
; CHECK: G_ASSERT_SEXT {{.*}}, 8
; CHECK: [[HIGH:%[0-9]+]]:s32 = G_LOAD
; CHECK-NEXT: s64 = G_MERGE_VALUES [[LOW]], [[HIGH]]
define void @long_straddles_registers_and_stack(i8 inreg signext %a, i32 inreg %b, i64 inreg %c) {
  ret void
}

; CHECK-LABEL: function @stdcall
; CHECK: G_RET 16
define x86_stdcallcc void @stdcall(i8 %a, double %b, half %c) {
  ret void
}

; CHECK-LABEL: function @fastcall_does_not_extend
; CHECK: s8 = COPY $cl
; CHECK-NEXT: s32 = COPY $edx
; CHECK-NOT: G_ASSERT_SEXT
; CHECK: G_RET 8
define x86_fastcallcc void @fastcall_does_not_extend(i8 inreg signext %a, i32 %b, i64 inreg %c) {
  ret void
}

; CHECK-LABEL: function @thiscall
; CHECK: COPY $ecx
; CHECK: G_RET 8, $eax
define x86_thiscallcc void @thiscall(ptr sret(i32) %result, ptr %this, i32 %a) {
  ret void
}

; CHECK-LABEL: function @sret_is_popped
; CHECK: G_RET 4, $eax
define void @sret_is_popped(ptr sret(i32) %result, i32 %a) {
  ret void
}

; CHECK-LABEL: function @quad_returns_in_memory
; CHECK: G_STORE
; CHECK: G_RET 4, $eax
define fp128 @quad_returns_in_memory(fp128 %a) {
  ret fp128 %a
}

; CHECK-LABEL: function @fast_pops_no_sret
; CHECK: COPY $ecx
; CHECK: G_RET 0, $eax
define fastcc fp128 @fast_pops_no_sret() {
  ret fp128 poison
}

; CHECK-LABEL: function @floats_return_on_the_x87_stack
; CHECK-NOT: G_FPEXT
; CHECK: G_RET 0, $st0, $st1, $xmm0
define { float, double, half } @floats_return_on_the_x87_stack({ float, double, half } %a) {
  ret { float, double, half } %a
}

; CHECK-LABEL: function @fast_floats_use_sse
; CHECK: f64 = COPY $xmm0
; CHECK: G_RET 0, $xmm0
define fastcc double @fast_floats_use_sse(double %a) {
  ret double %a
}

; CHECK-LABEL: function @fourth_vector_is_on_the_stack
; CHECK: COPY $xmm2
; CHECK: <8 x s16> = G_LOAD {{.*}} align 16
; CHECK-NEXT: <8 x f16> = G_BITCAST
define void @fourth_vector_is_on_the_stack([3 x <4 x i32>] %three, i32 %word, <8 x half> %fourth) {
  ret void
}

declare i32 @elsewhere(i32)
declare dso_local i32 @here(i32)

; CHECK-LABEL: function @jumps_within_the_module
; CHECK: G_TAIL_CALL @here
define i32 @jumps_within_the_module(i32 %a) {
  %r = tail call i32 @here(i32 1)
  ret i32 %r
}

; CHECK-LABEL: function @calls_through_a_stub
; CHECK: G_CALL @elsewhere
define i32 @calls_through_a_stub(i32 %a) {
  %r = tail call i32 @elsewhere(i32 1)
  ret i32 %r
}

; CHECK-LABEL: function @has_no_register_for_the_target
; CHECK: G_CALL
define void @has_no_register_for_the_target(ptr %f) {
  tail call void %f(i32 inreg 1, i32 inreg 2, i32 inreg 3)
  ret void
}
