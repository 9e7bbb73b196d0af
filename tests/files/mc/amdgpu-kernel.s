; A hand-written kernel becomes the object that llvm-mc makes of it.
; RUN: tinsel mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1030 -filetype=obj %s -o %t.o
; RUN: tinsel objdump -d -r %t.o | FileCheck %s --check-prefix=CODE
; RUN: llvm-readelf -h -r -s %t.o | FileCheck %s
; RUN: llvm-mc-19 -triple=amdgcn-amd-amdhsa -mcpu=gfx1030 -filetype=obj %s -o %t.mc.o
; RUN: llvm-readelf -x .text -x .rodata -x .note %t.o > %t.ours
; RUN: llvm-readelf -x .text -x .rodata -x .note %t.mc.o > %t.theirs
; RUN: cmp %t.ours %t.theirs

; CHECK: ABI Version: 3
; CHECK: Flags: 0x36
; CHECK: R_AMDGPU_GOTPCREL32_LO {{.*}} counter + 4
; CHECK: {{0+}}10 {{.*}} R_AMDGPU_REL64 {{.*}} spin + 10
; CHECK-DAG: FUNC GLOBAL PROTECTED {{[0-9]+}} spin
; CHECK-DAG: 64 OBJECT GLOBAL DEFAULT {{[0-9]+}} spin.kd

; CODE: s_add_u32 s4, s4, 0
; CODE-NEXT: R_AMDGPU_GOTPCREL32_LO
; CODE: s_cbranch_vccnz 65533 {{.*}} <spin+0xc>
.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
.globl spin
.type spin,@function
.p2align 8
spin:
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, counter@gotpcrel32@lo+4
.Lagain:
  v_add_nc_u32 v20, -1, v20
  v_cmp_ne_u32 vcc_lo, 0, v20
  s_cbranch_vccnz .Lagain
  s_endpgm
.p2alignl 6, 0xbf9f0000

.rodata
.p2align 6
.amdhsa_kernel spin
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_group_segment_fixed_size 4 * 64
  .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
  .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: spin
    .symbol: spin.kd
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 256
    .private_segment_fixed_size: 0
    .wavefront_size: 32
    .sgpr_count: 6
    .vgpr_count: 21
    .max_flat_workgroup_size: 256
    .args:
      - {.size: 8, .offset: 0, .value_kind: global_buffer, .address_space: global}
.end_amdgpu_metadata
