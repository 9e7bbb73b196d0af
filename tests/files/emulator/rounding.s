// Floating-point results follow the hardware's rounding and the MODE register.
// RUN: tinsel mc -triple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj -I %S/Inputs %s -o %t.o
.include "kernel.inc"

// The product is a tie, which the tiny addend breaks.
// RUN: tinsel emulate %t.o -kernel=fused -grid=1 -block=1 print:x32:2 | FileCheck %s --match-full-lines --check-prefix=FUSED
// FUSED: 3f801001 3f801000
kernel fused
  buffer
  v_mov_b32 v1, 0x3f800800
  v_mov_b32 v2, 0x0d800000
  v_fma_f32 v3, v1, v1, v2
  emit v3
  v_mul_f32 v3, v1, v1
  emit v3
  s_endpgm

// Compilers do not reduce an angle first: these are 1000.25 and -1000.5 turns, and the largest float.
// RUN: tinsel emulate %t.o -kernel=turns -grid=1 -block=1 print:f32:3 | FileCheck %s --match-full-lines --check-prefix=TURNS
// TURNS: 1 -1 1
kernel turns
  buffer
  v_sin_f32 v1, 1000.25
  emit v1
  v_cos_f32 v1, -1000.5
  emit v1
  v_cos_f32 v1, 0x7f7fffff
  emit v1
  s_endpgm

// RUN: tinsel emulate %t.o -kernel=denormals -grid=1 -block=1 print:x32:2 | FileCheck %s --match-full-lines --check-prefix=DENORMALS
// DENORMALS: 00800000 00400000
kernel denormals
  buffer
  v_mov_b32 v1, 0x00400000
  v_add_f32 v2, v1, v1
  emit v2
  v_mov_b32 v1, 0x00800000
  v_mul_f32 v2, 0.5, v1
  emit v2
  s_endpgm

// RUN: tinsel emulate %t.o -kernel=flush_results -grid=1 -block=1 print:x32:2 | FileCheck %s --match-full-lines --check-prefix=FLUSH-RESULTS
// FLUSH-RESULTS: 00800000 00000000
kernel flush_results, denormals=1
  buffer
  v_mov_b32 v1, 0x00400000
  v_add_f32 v2, v1, v1
  emit v2
  v_mov_b32 v1, 0x00800000
  v_mul_f32 v2, 0.5, v1
  emit v2
  s_endpgm

// RUN: tinsel emulate %t.o -kernel=flush_sources -grid=1 -block=1 print:x32:2 | FileCheck %s --match-full-lines --check-prefix=FLUSH-SOURCES
// FLUSH-SOURCES: 00000000 00400000
kernel flush_sources, denormals=2
  buffer
  v_mov_b32 v1, 0x00400000
  v_add_f32 v2, v1, v1
  emit v2
  v_mov_b32 v1, 0x00800000
  v_mul_f32 v2, 0.5, v1
  emit v2
  s_endpgm

// RUN: tinsel emulate %t.o -kernel=directions -grid=1 -block=1 print:x32:8 | FileCheck %s --match-full-lines --check-prefix=DIRECTIONS
// DIRECTIONS: 3f800000 bf800000 3f800001 bf7fffff 3f800000 bf800000 3f800000 bf7fffff
kernel directions
  buffer
  v_mov_b32 v1, 0x0d800000
  .irp direction, 0, 1, 2, 3
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), \direction
  v_add_f32 v2, 1.0, v1
  emit v2
  v_add_f32 v2, -1.0, v1
  emit v2
  .endr
  s_endpgm

// Only a quiet NaN gives way to a number, a payload passes on, and clamping gives zero.
// RUN: tinsel emulate %t.o -kernel=nans -grid=1 -block=1 print:x32:5 | FileCheck %s --match-full-lines --check-prefix=NANS
// NANS: 7fc00001 3f800000 ffc00123 7fc00000 00000000
kernel nans
  buffer
  v_mov_b32 v1, 0x7f800001
  v_mov_b32 v2, 0xffc00123
  v_max_f32 v3, 1.0, v1
  emit v3
  v_max_f32 v3, 1.0, v2
  emit v3
  v_add_f32 v3, 1.0, v2
  emit v3
  v_sqrt_f32 v3, -1.0
  emit v3
  v_add_f32 v3, v2, v2 clamp
  emit v3
  s_endpgm

// Older instructions clear the high half, and newer ones keep it.
// RUN: tinsel emulate %t.o -kernel=halves -grid=1 -block=1 print:x32:4 | FileCheck %s --match-full-lines --check-prefix=HALVES
// HALVES: 00004000 ffff4000 44004000 c0e00000
kernel halves
  buffer
  v_mov_b32 v1, -1
  v_add_f16 v1, 1.0, 1.0
  emit v1
  v_mov_b32 v1, -1
  v_fma_f16 v1, 1.0, 1.0, 1.0
  emit v1
  v_fma_f16 v1, v1, v1, 0 op_sel:[0,0,0,1]
  emit v1
  v_fma_mix_f32 v2, v1, -v1, 1.0 op_sel:[1,0,0] op_sel_hi:[1,1,0]
  emit v2
  s_endpgm
