; RUN: not tinsel mc -triple=amdgcn-amd-amdhsa -mcpu=gfx90a %s 2>&1 | FileCheck %s
; RUN: not tinsel mc -triple=amdgcn-amd-amdhsa -mcpu=gfx999 %s 2>&1 | FileCheck %s --check-prefix=CPU
; CPU: error: unknown processor 'gfx999'

; CHECK: :24: error: invalid hardware register: not supported on this GPU
; CHECK: note: HW_REG_XCC_ID exists on gfx940, gfx941, gfx942
s_getreg_b32 s1, hwreg(HW_REG_XCC_ID)
; CHECK: :19: error: this instruction can read only one scalar value
v_add_f32 v0, s1, s2
; CHECK: :23: error: this operand cannot be a literal
v_fma_f32 v0, v1, v2, 1.5
; CHECK: :23: error: an instruction can have only one literal
s_add_u32 s0, 0x1234, 0x5678
; CHECK: :11: error: this tuple of registers is not aligned
v_add_f64 v[1:2], v[2:3], v[4:5]
; CHECK: :15: error: this number does not fit in the operand
v_add_f16 v0, 1e9, v1
; CHECK: :35: error: expected a signed offset of 13 bits
global_load_dword v0, v[2:3], off offset:4096
; CHECK: :35: error: this instruction has no modifier 'dlc' on gfx90a
global_load_dword v0, v[2:3], off dlc
; CHECK: :1: error: an atomic with a result needs glc
flat_atomic_add v0, v[2:3], v4
; CHECK: :1: error: gfx90a has no instruction 'v_add_nc_u32'
v_add_nc_u32 v0, v1, v2

; CHECK: error: this file is for amdgcn-amd-amdhsa--gfx942, but the flags ask for amdgcn-amd-amdhsa--gfx90a
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.amdhsa_kernel first
; CHECK: error: .amdhsa_next_free_sgpr must be from 0 to 102
.amdhsa_next_free_sgpr 103
; CHECK: error: gfx90a has no .amdhsa_wavefront_size32
.amdhsa_wavefront_size32 1
; CHECK: error: a kernel needs '.amdhsa_next_free_vgpr'
.end_amdhsa_kernel

; CHECK: :5: error: in the metadata: this map needs '.symbol'
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: first
.end_amdgpu_metadata

; CHECK: error: in the metadata: lists and maps may nest only 32 deep
.amdgpu_metadata
[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]
.end_amdgpu_metadata

; CHECK: error: '.amdhsa_kernel' has no '.end_amdhsa_kernel'
.amdhsa_kernel second
