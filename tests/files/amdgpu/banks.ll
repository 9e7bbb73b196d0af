; RUN: tinsel llc -mcpu=gfx942 -verify-machineinstrs %s -o - | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: divergent_branch:
; CHECK: s_and_saveexec_b64 [[SAVED:s.[0-9:]+.]], vcc
; CHECK-NEXT: s_cbranch_execz
; CHECK: ds_write_b32
; CHECK: s_mov_b64 exec, [[SAVED]]
define void @divergent_branch(ptr addrspace(3) %out, i32 %n) {
  %small = icmp slt i32 %n, 10
  br i1 %small, label %then, label %end
then:
  store i32 1, ptr addrspace(3) %out
  br label %end
end:
  ret void
}

; A vector instruction reads one scalar register at most.
; CHECK-LABEL: two_scalars:
; CHECK: v_mov_b32_e32 [[COPY:v[0-9]+]], s1
; CHECK: v_fma_f32 v0, -s0, [[COPY]], |v0|
define float @two_scalars(float inreg %a, float inreg %b, float %c) {
  %negated = fneg float %a
  %magnitude = call float @llvm.fabs.f32(float %c)
  %result = call float @llvm.fma.f32(float %negated, float %b, float %magnitude)
  ret float %result
}

; CHECK-LABEL: neighbours:
; CHECK: global_load_dwordx2
; CHECK-NOT: v_mov
; CHECK: ds_write2_b32 v2, v{{[0-9]+}}, v{{[0-9]+}} offset1:5
define void @neighbours(ptr addrspace(1) %in, ptr addrspace(3) %out) {
  %second = getelementptr i32, ptr addrspace(1) %in, i32 1
  %a = load i32, ptr addrspace(1) %in
  %b = load i32, ptr addrspace(1) %second
  %sixth = getelementptr i32, ptr addrspace(3) %out, i32 5
  store i32 %a, ptr addrspace(3) %out
  store i32 %b, ptr addrspace(3) %sixth
  ret void
}

; Uniform values and loads stay on the scalar unit. The address is a scalar base and a word for each lane.
; CHECK-LABEL: uniform_sum:
; CHECK: s_load_dwordx4
; CHECK: s_load_dword s
; CHECK: s_mul_i32
; CHECK: global_store_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}] offset:8
define amdgpu_kernel void @uniform_sum(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %n = load i32, ptr addrspace(1) %in
  %square = mul i32 %n, %n
  %next = add i32 %id, 2
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %next
  store i32 %square, ptr addrspace(1) %place
  ret void
}

; The scalar cache would not see the store.
; CHECK-LABEL: load_after_store:
; CHECK: global_store_dword
; CHECK: global_load_dword
define amdgpu_kernel void @load_after_store(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  store i32 1, ptr addrspace(1) %a
  %n = load i32, ptr addrspace(1) %b
  store i32 %n, ptr addrspace(1) %a
  ret void
}

; CHECK-LABEL: uniform_branch:
; CHECK-NOT: exec
; CHECK: s_cmp_lt_i32
; CHECK-NEXT: s_cbranch_scc
; CHECK-NOT: exec
; CHECK: s_endpgm
define amdgpu_kernel void @uniform_branch(ptr addrspace(1) %out, i32 %n) {
  %small = icmp slt i32 %n, 100
  br i1 %small, label %then, label %end
then:
  store i32 1, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare float @llvm.fabs.f32(float)
declare float @llvm.fma.f32(float, float, float)
