// Values that move between lanes, waves and memories.
// RUN: tinsel mc -triple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj -I %S/Inputs %s -o %t.o
.include "kernel.inc"

// RUN: tinsel emulate %t.o -kernel=dpp_shift -grid=20 -block=20 print:i32:20 | FileCheck %s --match-full-lines --check-prefix=DPP-SHIFT
// DPP-SHIFT: -1 -1 0 1 -1 -1 -1 -1 6 7 8 9 10 11 12 13 -1 -1 16 17
kernel dpp_shift
  buffer
  v_mov_b32 v1, -1
  s_nop 1
  v_mov_b32_dpp v1, v0 row_shr:2 bank_mask:0xd
  emit v1
  s_endpgm

// An inactive lane is as good as a missing one.
// RUN: tinsel emulate %t.o -kernel=dpp_zero -grid=4 -block=4 print:i32:4 | FileCheck %s --match-full-lines --check-prefix=DPP-ZERO
// DPP-ZERO: 1 3 5 3
kernel dpp_zero
  buffer
  v_add_u32_dpp v1, v0, v0 row_shl:1 bound_ctrl:1
  emit v1
  s_endpgm

// RUN: tinsel emulate %t.o -kernel=dpp_quad -grid=8 -block=8 print:i32:8 | FileCheck %s --match-full-lines --check-prefix=DPP-QUAD
// DPP-QUAD: 3 0 0 1 7 4 4 5
kernel dpp_quad
  buffer
  v_mov_b32_dpp v1, v0 quad_perm:[3,0,0,1]
  emit v1
  s_endpgm

// RUN: tinsel emulate %t.o -kernel=swizzle -grid=6 -block=6 print:i32:6 | FileCheck %s --match-full-lines --check-prefix=SWIZZLE
// SWIZZLE: 2 3 0 1 0 0
kernel swizzle
  buffer
  ds_swizzle_b32 v1, v0 offset:swizzle(SWAP,2)
  s_waitcnt lgkmcnt(0)
  emit v1
  s_endpgm

// RUN: tinsel emulate %t.o -kernel=pull -grid=4 -block=4 print:i32:4 | FileCheck %s --match-full-lines --check-prefix=PULL
// PULL: 1 2 3 0
kernel pull
  buffer
  ds_bpermute_b32 v1, v31, v0 offset:4
  s_waitcnt lgkmcnt(0)
  emit v1
  s_endpgm

// RUN: tinsel emulate %t.o -kernel=push -grid=4 -block=4 print:i32:4 | FileCheck %s --match-full-lines --check-prefix=PUSH
// PUSH: 0 0 0 1
kernel push
  buffer
  ds_permute_b32 v1, v31, v0 offset:8
  s_waitcnt lgkmcnt(0)
  emit v1
  s_endpgm

// RUN: tinsel emulate %t.o -kernel=rank -grid=5 -block=5 print:i32:5 | FileCheck %s --match-full-lines --check-prefix=RANK
// RANK: 10 11 11 12 13
kernel rank
  buffer
  v_mbcnt_lo_u32_b32 v1, 13, 10
  emit v1
  s_endpgm

// RUN: tinsel emulate %t.o -kernel=selected -grid=2 -block=2 print:i32:2 | FileCheck %s --match-full-lines --check-prefix=SELECTED
// SELECTED: -249 -248
kernel selected
  buffer
  v_mov_b32 v1, 0x8070605
  v_mov_b32 v2, -1
  v_add_u32_sdwa v2, v0, v1 dst_sel:BYTE_0 dst_unused:UNUSED_PRESERVE src0_sel:DWORD src1_sel:BYTE_2
  emit v2
  s_endpgm

// RUN: tinsel emulate %t.o -kernel=indexed -grid=1 -block=1 print:i32:1 | FileCheck %s --match-full-lines --check-prefix=INDEXED
// INDEXED: 6
kernel indexed
  buffer
  v_mov_b32 v4, 5
  v_mov_b32 v5, 6
  s_set_gpr_idx_on 1, gpr_idx(SRC0)
  v_mov_b32 v1, v4
  s_set_gpr_idx_off
  emit v1
  s_endpgm

// RUN: tinsel emulate %t.o -kernel=local_atomic -grid=5 -block=5 print:i32:5 | FileCheck %s --match-full-lines --check-prefix=LOCAL-ATOMIC
// LOCAL-ATOMIC: 0 0 1 3 6
kernel local_atomic, local=4
  buffer
  v_mov_b32 v1, 0
  ds_write_b32 v1, v1
  ds_add_rtn_u32 v2, v1, v0
  s_waitcnt lgkmcnt(0)
  emit v2
  s_endpgm

// RUN: tinsel emulate %t.o -kernel=exchange -grid=3 -block=3 print:i32:1 | FileCheck %s --match-full-lines --check-prefix=EXCHANGE
// EXCHANGE: 3
kernel exchange
  buffer
  v_mov_b32 v1, 0
  v_add_u32 v2, 1, v0
  v_mov_b32 v3, v0
  global_atomic_cmpswap v1, v[2:3], s[4:5]
  s_endpgm

// RUN: tinsel emulate %t.o -kernel=apertures -grid=3 -block=3 print:i32:3 | FileCheck %s --match-full-lines --check-prefix=APERTURES
// APERTURES: 0 1 2
kernel apertures, local=12, private=8
  buffer
  s_mov_b64 s[6:7], src_private_base
  v_mov_b64 v[2:3], s[6:7]
  flat_store_dword v[2:3], v0 offset:4
  scratch_load_dword v4, off, off offset:4
  s_mov_b64 s[6:7], src_shared_base
  v_mov_b32 v2, v31
  v_mov_b32 v3, s7
  s_waitcnt vmcnt(0)
  flat_store_dword v[2:3], v4
  s_waitcnt vmcnt(0) lgkmcnt(0)
  ds_read_b32 v1, v31
  s_waitcnt lgkmcnt(0)
  emit v1
  s_endpgm

// RUN: tinsel emulate %t.o -kernel=range_check -grid=3 -block=3 print:i32:3 | FileCheck %s --match-full-lines --check-prefix=RANGE-CHECK
// RANGE-CHECK: 6 0 0
kernel range_check
  buffer
  s_mov_b32 s6, 8
  s_mov_b32 s7, 0x20000
  v_add_u32 v1, 5, v0
  buffer_store_dword v1, v31, s[4:7], 0 offen
  buffer_load_dword v1, v31, s[4:7], 0 offen offset:4
  s_waitcnt vmcnt(0)
  emit v1
  s_endpgm

// The first wave waits for the second.
// RUN: tinsel emulate %t.o -kernel=spin -grid=65 -block=65 print:i32:2 | FileCheck %s --match-full-lines --check-prefix=SPIN
// SPIN: 7 7
kernel spin
  buffer
  v_mov_b32 v1, 0
  v_readfirstlane_b32 s6, v0
  s_cmp_eq_u32 s6, 0
  s_cbranch_scc1 .Lspin
  v_mov_b32 v2, 7
  global_store_dword v1, v2, s[4:5]
  s_endpgm
.Lspin:
  global_load_dword v2, v1, s[4:5]
  s_waitcnt vmcnt(0)
  v_cmp_eq_u32 vcc, 0, v2
  s_cbranch_vccnz .Lspin
  global_store_dword v1, v2, s[4:5] offset:4
  s_endpgm

// The bytes 1 to 8 against 0, 2, 0, 9, four at a time. The masked form skips the zeros.
// RUN: tinsel emulate %t.o -kernel=windows -grid=1 -block=1 print:x32:4 | FileCheck %s --match-full-lines --check-prefix=WINDOWS
// WINDOWS: 020b0109 040f030d 02050105 04050305
kernel windows
  buffer
  v_mov_b32 v2, 0x04030201
  v_mov_b32 v3, 0x08070605
  v_mov_b32 v1, 0x09000200
  v_mov_b32 v4, 0x02000100
  v_mov_b32 v5, 0x04000300
  v_qsad_pk_u16_u8 v[6:7], v[2:3], v1, v[4:5]
  v_mqsad_pk_u16_u8 v[8:9], v[2:3], v1, v[4:5]
  emit v6
  emit v7
  emit v8
  emit v9
  s_endpgm

// The direction (1, -4, 2) points at the face of negative y.
// RUN: tinsel emulate %t.o -kernel=cube -grid=1 -block=1 print:f32:4 | FileCheck %s --match-full-lines --check-prefix=CUBE
// CUBE: 3 1 -2 -8
kernel cube
  buffer
  .irp part, id, sc, tc, ma
  v_cube\part\()_f32 v1, 1.0, -4.0, 2.0
  emit v1
  .endr
  s_endpgm
