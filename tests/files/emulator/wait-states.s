// Each pair of instructions runs with the wait states that it needs, and stops with one fewer.
// RUN: tinsel mc -triple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj -I %S/Inputs %s -o %t.o
.include "kernel.inc"

.macro pair name, states, first, second
  .irp missing, 0, 1
    kernel \name\()_\missing
    buffer
    v_mov_b32 v2, s4
    s_nop 7
    \first
    .rept \states - \missing
      s_nop 0
    .endr
    \second
    s_endpgm
  .endr
.endm

// RUN: tinsel emulate %t.o -kernel=sgpr_memory_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=sgpr_memory_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=SGPR-MEMORY
// SGPR-MEMORY: global_load_dword{{.*}}: missing wait state: this use of s4 needs 5 wait states before it, and has 4
pair sgpr_memory, 5, "v_readfirstlane_b32 s4, v2", "global_load_dword v1, v31, s[4:5]"

// RUN: tinsel emulate %t.o -kernel=sgpr_vector_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=sgpr_vector_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=SGPR-VECTOR
// SGPR-VECTOR: v_mov_b32{{.*}}: missing wait state: this use of s7 needs 2 wait states before it, and has 1
pair sgpr_vector, 2, "v_cmp_eq_u32 s[6:7], 0, v0", "v_mov_b32 v1, s7"

// RUN: tinsel emulate %t.o -kernel=vcc_select_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=vcc_select_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=VCC-SELECT
// VCC-SELECT: v_cndmask_b32{{.*}}: missing wait state: this use of vcc_lo needs 2 wait states before it, and has 1
pair vcc_select, 2, "v_cmp_eq_u32 vcc, 0, v0", "v_cndmask_b32 v1, 0, v0, vcc"

// RUN: tinsel emulate %t.o -kernel=carry_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=carry_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=CARRY
// CARRY: v_addc_co_u32{{.*}}: missing wait state: this use of vcc_lo needs 2 wait states before it, and has 1
pair carry, 2, "v_add_co_u32 v1, vcc, 1, v0", "v_addc_co_u32 v2, vcc, 0, v0, vcc"

// RUN: tinsel emulate %t.o -kernel=lane_select_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=lane_select_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=LANE-SELECT
// LANE-SELECT: v_readlane_b32{{.*}}: missing wait state: this use of s6 needs 4 wait states before it, and has 3
pair lane_select, 4, "v_cmp_eq_u32 s[6:7], 0, v0", "v_readlane_b32 s8, v0, s6"

// RUN: tinsel emulate %t.o -kernel=division_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=division_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=DIVISION
// DIVISION: v_div_fmas_f32{{.*}}: missing wait state: this use of vcc_lo needs 4 wait states before it, and has 3
pair division, 4, "v_cmp_eq_u32 vcc, 0, v0", "v_div_fmas_f32 v1, v0, v0, v0"

// RUN: tinsel emulate %t.o -kernel=lane_read_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=lane_read_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=LANE-READ
// LANE-READ: v_readfirstlane_b32{{.*}}: missing wait state: this use of v1 needs 1 wait state before it, and has 0
pair lane_read, 1, "v_mov_b32 v1, 0", "v_readfirstlane_b32 s8, v1"

// RUN: tinsel emulate %t.o -kernel=dpp_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=dpp_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=DPP
// DPP: v_mov_b32_dpp{{.*}}: missing wait state: this use of v1 needs 2 wait states before it, and has 1
pair dpp, 2, "v_mov_b32 v1, 0", "v_mov_b32_dpp v2, v1 row_shr:1"

// RUN: tinsel emulate %t.o -kernel=exec_lane_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=exec_lane_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=EXEC-LANE
// EXEC-LANE: v_readfirstlane_b32{{.*}}: missing wait state: this use of exec_lo needs 4 wait states before it, and has 3
pair exec_lane, 4, "v_cmpx_eq_u32 vcc, v0, v0", "v_readfirstlane_b32 s8, v0"

// RUN: tinsel emulate %t.o -kernel=exec_dpp_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=exec_dpp_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=EXEC-DPP
// EXEC-DPP: v_mov_b32_dpp{{.*}}: missing wait state: this use of exec_lo needs 5 wait states before it, and has 4
pair exec_dpp, 5, "v_cmpx_eq_u32 vcc, v0, v0", "v_mov_b32_dpp v2, v1 row_shr:1"

// RUN: tinsel emulate %t.o -kernel=transcendental_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=transcendental_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=TRANSCENDENTAL
// TRANSCENDENTAL: v_add_f32{{.*}}: missing wait state: this use of v1 needs 1 wait state before it, and has 0
pair transcendental, 1, "v_rcp_f32 v1, v0", "v_add_f32 v2, v1, v1"

// RUN: tinsel emulate %t.o -kernel=wide_store_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=wide_store_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=WIDE-STORE
// WIDE-STORE: v_mov_b32{{.*}}: missing wait state: this use of v6 needs 2 wait states before it, and has 1
pair wide_store, 2, "global_store_dwordx4 v31, v[4:7], s[4:5]", "v_mov_b32 v6, 0"

// RUN: tinsel emulate %t.o -kernel=hardware_register_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=hardware_register_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=HARDWARE-REGISTER
// HARDWARE-REGISTER: s_getreg_b32{{.*}}: missing wait state: this use of a hardware register needs 2 wait states before it, and has 1
pair hardware_register, 2, "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0", "s_getreg_b32 s8, hwreg(HW_REG_MODE)"

// RUN: tinsel emulate %t.o -kernel=m0_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=m0_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=M0
// M0: s_movrels_b32{{.*}}: missing wait state: this use of m0 needs 1 wait state before it, and has 0
pair m0, 1, "s_mov_b32 m0, 1", "s_movrels_b32 s8, s4"

// RUN: tinsel emulate %t.o -kernel=sdwa_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=sdwa_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=SDWA
// SDWA: v_mov_b32{{.*}}: missing wait state: this use of v1 needs 1 wait state before it, and has 0
pair sdwa, 1, "v_mov_b32_sdwa v1, v0 dst_sel:WORD_1 dst_unused:UNUSED_PAD", "v_mov_b32 v2, v1"

// RUN: tinsel emulate %t.o -kernel=op_sel_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=op_sel_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=OP-SEL
// OP-SEL: v_mov_b32{{.*}}: missing wait state: this use of v1 needs 1 wait state before it, and has 0
pair op_sel, 1, "v_mad_u16 v1, v0, v0, v0 op_sel:[0,0,0,1]", "v_mov_b32 v2, v1"

// RUN: tinsel emulate %t.o -kernel=dot_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=dot_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=DOT
// DOT: v_mov_b32{{.*}}: missing wait state: this use of v1 needs 3 wait states before it, and has 2
pair dot, 3, "v_dot4_i32_i8 v1, v0, v0, 0", "v_mov_b32 v2, v1"

// RUN: tinsel emulate %t.o -kernel=matrix_source_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=matrix_source_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=MATRIX-SOURCE
// MATRIX-SOURCE: v_mfma_f32_16x16x4_f32{{.*}}: missing wait state: this use of v1 needs 2 wait states before it, and has 1
pair matrix_source, 2, "v_mov_b32 v1, 0", "v_mfma_f32_16x16x4_f32 a[0:3], v1, v2, a[0:3]"

// RUN: tinsel emulate %t.o -kernel=matrix_read_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=matrix_read_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=MATRIX-READ
// MATRIX-READ: v_accvgpr_read_b32{{.*}}: missing wait state: this use of a3 needs 10 wait states before it, and has 9
pair matrix_read, 10, "v_mfma_f32_16x16x4_f32 a[0:3], v1, v2, a[0:3]", "v_accvgpr_read_b32 v1, a3"

// RUN: tinsel emulate %t.o -kernel=matrix_store_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=matrix_store_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=MATRIX-STORE
// MATRIX-STORE: global_store_dword{{.*}}: missing wait state: this use of v15 needs 11 wait states before it, and has 10
pair matrix_store, 11, "v_mfma_f32_32x32x8_f16 v[0:15], v[20:21], v[22:23], v[0:15]", "global_store_dword v31, v15, s[4:5]"

// RUN: tinsel emulate %t.o -kernel=matrix_overlap_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=matrix_overlap_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=MATRIX-OVERLAP
// MATRIX-OVERLAP: v_mfma_f32_16x16x16_f16{{.*}}: missing wait state: this use of v0 needs 9 wait states before it, and has 8
pair matrix_overlap, 9, "v_mfma_f32_32x32x8_f16 v[0:15], v[20:21], v[22:23], v[0:15]", "v_mfma_f32_16x16x16_f16 v[0:3], v[20:21], v[22:23], v[0:3]"

// RUN: tinsel emulate %t.o -kernel=matrix_overwrite_0 -grid=1 -block=1 print:u32:4
// RUN: not tinsel emulate %t.o -kernel=matrix_overwrite_1 -grid=1 -block=1 print:u32:4 2>&1 | FileCheck %s --check-prefix=MATRIX-OVERWRITE
// MATRIX-OVERWRITE: v_accvgpr_write_b32{{.*}}: missing wait state: this use of a4 needs 3 wait states before it, and has 2
pair matrix_overwrite, 3, "v_mfma_f32_16x16x16_f16 a[0:3], v[20:21], v[22:23], a[4:7]", "v_accvgpr_write_b32 a4, 0"

// These follow one another at once.
// RUN: tinsel emulate %t.o -kernel=chains -grid=64 -block=64
kernel chains
  v_rcp_f32 v3, v0
  v_rcp_f32 v3, v3
  v_dot4_i32_i8 v4, v0, v0, 0
  v_dot4_i32_i8 v4, v0, v0, v4
  v_mfma_f32_16x16x4_f32 a[0:3], v1, v2, a[0:3]
  v_mfma_f32_16x16x4_f32 a[0:3], v1, v2, a[0:3]
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=clause -grid=64 -block=64 2>&1 | FileCheck %s --check-prefix=CLAUSE
// CLAUSE: a clause of scalar loads overwrites its own source s0
kernel clause
  s_load_dword s4, s[0:1], 0
  s_load_dwordx2 s[0:1], s[0:1], 8
  s_endpgm

// RUN: tinsel emulate %t.o -kernel=broken_clause -grid=64 -block=64
kernel broken_clause
  s_load_dword s4, s[0:1], 0
  s_nop 0
  s_load_dwordx2 s[0:1], s[0:1], 8
  s_endpgm
