; RUN: tinsel llc -mcpu=gfx942 < %s | FileCheck %s
; RUN: tinsel llc -mcpu=gfx940 -mattr=-xnack < %s | FileCheck %s --check-prefix=TARGET
target triple = "amdgcn-amd-amdhsa"

; TARGET: .amdgcn_target "amdgcn-amd-amdhsa--gfx940:xnack-"
; CHECK: .amdhsa_code_object_version 6
; CHECK: .p2align 8
; CHECK-NEXT: .globl arguments
; CHECK-NOT: tile

; CHECK-LABEL: .amdhsa_kernel arguments
; CHECK: .amdhsa_group_segment_fixed_size 40
; CHECK: .amdhsa_kernarg_size 60
; CHECK: .amdhsa_user_sgpr_count 2
; CHECK: .amdhsa_user_sgpr_dispatch_ptr 0
; CHECK: .amdhsa_user_sgpr_kernarg_segment_ptr 1
; CHECK: .amdhsa_enable_private_segment 0
; CHECK: .amdhsa_system_sgpr_workgroup_id_y 0
; CHECK: .amdhsa_system_sgpr_workgroup_id_z 1
; CHECK: .amdhsa_system_vgpr_workitem_id 1
; CHECK: .amdhsa_float_denorm_mode_32 3
@tile = internal addrspace(3) global [10 x i32] poison

define amdgpu_kernel void @arguments(ptr addrspace(1) noalias writeonly %out, i8 %c, <3 x float> %v, ptr addrspace(3) align 16 %l,
    ptr addrspace(4) byref({ i32, double }) align 8 %s, i16 %h) "amdgpu-no-implicitarg-ptr" "amdgpu-flat-work-group-size"="128,128"
    !kernel_arg_type !{!"int*", !"char"} !kernel_arg_type_qual !{!"restrict volatile"} !reqd_work_group_size !{i32 64, i32 2, i32 1}
    !vec_type_hint !{<4 x i32> poison, i32 0} {
  %z = call i32 @llvm.amdgcn.workgroup.id.z()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  store i32 %z, ptr addrspace(1) %out
  store volatile i32 %y, ptr addrspace(3) @tile
  ret void
}

; A kernel has the registers of its callees, and the stack of its deepest chain of calls.
; CHECK-LABEL: .amdhsa_kernel calls
; CHECK: .amdhsa_private_segment_fixed_size {{3[0-9][0-9][0-9]$}}
; CHECK: .amdhsa_uses_dynamic_stack 0
; CHECK: .amdhsa_enable_private_segment 1
; CHECK: .amdhsa_next_free_vgpr 80
; CHECK: .amdhsa_next_free_sgpr 91
; CHECK: .amdhsa_accum_offset 72
define amdgpu_kernel void @calls() "amdgpu-no-implicitarg-ptr" {
  call void @middle()
  call void @leaf()
  ret void
}

define void @middle() nounwind {
  %bytes = alloca [1000 x i8], addrspace(5)
  store volatile i8 0, ptr addrspace(5) %bytes
  call void @leaf()
  store volatile i8 0, ptr addrspace(5) %bytes
  ret void
}

define void @leaf() nounwind {
  %bytes = alloca [2000 x i8], addrspace(5)
  store volatile i8 0, ptr addrspace(5) %bytes
  call void asm sideeffect "", "~{v70},~{a7},~{s90}"()
  ret void
}

; CHECK-LABEL: .amdhsa_kernel recurs
; CHECK: .amdhsa_uses_dynamic_stack 1
define amdgpu_kernel void @recurs() {
  call void @again()
  ret void
}

define void @again() {
  call void @again()
  call void @leaf()
  ret void
}

; CHECK-LABEL: .amdhsa_kernel unknown
; CHECK: .amdhsa_uses_dynamic_stack 1
; CHECK: .amdhsa_next_free_vgpr 128
; CHECK: .amdhsa_next_free_sgpr 102
define amdgpu_kernel void @unknown(i32 %n) "amdgpu-no-heap-ptr" {
  call void @elsewhere()
  ret void
}

declare void @elsewhere()

; CHECK-LABEL: .amdgpu_metadata
; CHECK: - .actual_access: "write_only"
; CHECK-NEXT: .address_space: "global"
; CHECK-NEXT: .is_restrict: true
; CHECK-NEXT: .is_volatile: true
; CHECK-NEXT: .name: "out"
; CHECK-NEXT: .offset: 0
; CHECK-NEXT: .size: 8
; CHECK-NEXT: .type_name: "int*"
; CHECK-NEXT: .value_kind: "global_buffer"
; CHECK: .name: "v"
; CHECK-NEXT: .offset: 16
; CHECK-NEXT: .size: 16
; CHECK: .pointee_align: 16
; CHECK-NEXT: .size: 4
; CHECK-NEXT: .value_kind: "dynamic_shared_pointer"
; CHECK: .offset: 40
; CHECK-NEXT: .size: 16
; CHECK-NEXT: .value_kind: "by_value"
; CHECK-NOT: hidden
; CHECK: .kernarg_segment_align: 16
; CHECK: .max_flat_workgroup_size: 128
; CHECK: .reqd_workgroup_size:
; CHECK: .symbol: "arguments.kd"
; CHECK: .vec_type_hint: "uint4"

; CHECK: .symbol: "recurs.kd"
; CHECK: .offset: 8
; CHECK-NEXT: .size: 4
; CHECK-NEXT: .value_kind: "hidden_block_count_x"
; CHECK: "hidden_multigrid_sync_arg"
; CHECK-NOT: heap
; CHECK: .kernarg_segment_size: 264

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}
