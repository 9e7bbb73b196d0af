; RUN: tinsel mc -triple=amdgcn-amd-amdhsa -mcpu=gfx942 -show-encoding %s | FileCheck %s

; The shortest form that fits is taken.
; CHECK: v_add_f32_e32 v0, s1, v2 ; encoding: [0x01,0x04,0x00,0x02]
v_add_f32 v0, s1, v2
; CHECK-NEXT: v_add_f32_e64 v0, -|v1|, s2 clamp mul:2 ; encoding: [0x00,0x81,0x01,0xd1,0x01,0x05,0x00,0x28]
v_add_f32 v0, -abs(v1), s2 clamp mul:2
; CHECK-NEXT: v_mov_b32_sdwa v0, sext(v1) dst_sel:DWORD dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1
v_mov_b32 v0, sext(v1) src0_sel:BYTE_1
; CHECK-NEXT: v_mov_b32_dpp v0, v1 row_shr:1 row_mask:0xf bank_mask:0xf ; encoding: [0xfa,0x02,0x00,0x7e,0x01,0x11,0x01,0xff]
v_mov_b32 v0, v1 row_shr:1

; A number becomes an inline constant if it can, by the operand's type.
; CHECK-NEXT: v_mov_b32_e32 v0, 1.0 ; encoding: [0xf2,0x02,0x00,0x7e]
v_mov_b32 v0, 0x3f800000
; CHECK-NEXT: v_add_f16_e32 v0, 0x3e00, v1
v_add_f16 v0, 1.5, v1
; CHECK-NEXT: v_ceil_f64_e32 v[0:1], 0xbff80000
v_ceil_f64 v[0:1], neg(1.5)
; CHECK: s_mov_b64 s[2:3], -16
width = 2
s_mov_b64 s[width:width + 1], -(8 * width)

; CHECK: s_getreg_b32 s1, hwreg(HW_REG_XCC_ID) ; encoding: [0x14,0xf8,0x81,0xb8]
s_getreg_b32 s1, hwreg(HW_REG_XCC_ID)
; CHECK-NEXT: s_getreg_b32 s1, hwreg(25)
s_getreg_b32 s1, hwreg(25)
; CHECK-NEXT: s_waitcnt vmcnt(40) lgkmcnt(0) ; encoding: [0x78,0x80,0x8c,0xbf]
s_waitcnt lgkmcnt(0) & vmcnt(40) & expcnt_sat(99)
; CHECK-NEXT: ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,16)
ds_swizzle_b32 v0, v1 offset:0x401f
; CHECK-NEXT: global_atomic_add a0, v1, a2, s[4:5] offset:-8 sc0 sc1
global_atomic_add a0, v1, a2, s[4:5] offset:-8 sc1 sc0
; CHECK-NEXT: v_mfma_f32_4x4x1_16b_f32 a[0:3], v0, v1, 0
v_mfma_f32_4x4x1f32 a[0:3], v0, v1, 0

; CHECK-NEXT: s_add_u32 s0, s0, table@rel32@lo+4 ; encoding: [0x00,0xff,0x00,0x80,A,A,A,A]
s_add_u32 s0, s0, table@rel32@lo+4
; CHECK: s_branch far ; encoding: [A,A,0x82,0xbf]
s_branch far
