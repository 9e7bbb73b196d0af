; RUN: tinsel llc -mcpu=gfx942 < %s | FileCheck %s
; RUN: tinsel llc -mcpu=gfx942 -O0 -filetype=obj %s -o %t.o
; RUN: tinsel llc -mcpu=gfx942 -filetype=obj %s -o %t.o
; RUN: llvm-objdump -d %t.o | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; The scalar result stays on the scalar unit.
; CHECK-LABEL: mixed{{>?}}:
; CHECK: s_mov_b32 [[S:s[0-9]+]], 7
; CHECK-NEXT: v_mbcnt_lo_u32_b32 [[V:v[0-9]+]], -1, 0
; CHECK-NEXT: v_accvgpr_write_b32 [[A:a[0-9]+]], 3
; CHECK-DAG: s_mul_i32 {{s[0-9]+}}, [[S]], [[S]]
; CHECK-DAG: v_accvgpr_read_b32 {{v[0-9]+}}, [[A]]
define i32 @mixed() {
  %all = call { i32, i32, i32 } asm "s_mov_b32 $0, 7\0Av_mbcnt_lo_u32_b32 $1, -1, 0\0Av_accvgpr_write_b32 $2, 3", "=s,=v,=a"()
  %s = extractvalue { i32, i32, i32 } %all, 0
  %v = extractvalue { i32, i32, i32 } %all, 1
  %a = extractvalue { i32, i32, i32 } %all, 2
  %square = mul i32 %s, %s
  %sum = xor i32 %square, %v
  %result = udiv i32 %sum, %a
  ret i32 %result
}

; CHECK-LABEL: fixed{{>?}}:
; CHECK: v_mov_b32_e32 v9, v0
; CHECK: v_cmp_lt_u32_e32 vcc, 5, v9
; CHECK-NEXT: s_mov_b64 s[20:21], vcc
define i64 @fixed(i32 %x) {
  %mask = call i64 asm "v_cmp_lt_u32_e32 vcc, $2, $1\0As_mov_b64 $0, vcc", "={s[20:21]},{v9},I,~{vcc},~{scc}"(i32 %x, i32 5)
  ret i64 %mask
}

; CHECK-LABEL: tuples{{>?}}:
; CHECK: s_load_dwordx4 s[{{.*}}], s[{{.*}}], 0x0
; CHECK: buffer_load_dwordx3 v[8:10], v{{[0-9]+}}, s[{{.*}}], 0 offen
; CHECK: v_mfma_f32_16x16x4_f32 [[SUM:a[^,]+]], v{{[0-9]+}}, v{{[0-9]+}}, [[SUM]]
define <4 x float> @tuples(ptr addrspace(4) inreg %p, i32 %offset, <4 x float> %sum) {
  %buffer = call <4 x i32> asm "s_load_dwordx4 $0, $1, 0x0\0As_waitcnt lgkmcnt(0)", "=s,s"(ptr addrspace(4) %p)
  %v = call <3 x float> asm "buffer_load_dwordx3 $0, $1, $2, 0 offen\0As_waitcnt vmcnt(0)", "={v[8:10]},v,s"(i32 %offset, <4 x i32> %buffer)
  %x = extractelement <3 x float> %v, i32 0
  %z = extractelement <3 x float> %v, i32 2
  %next = call <4 x float> asm "v_mfma_f32_16x16x4_f32 $0, $1, $2, $0\0As_nop 9", "=a,v,v,0"(float %x, float %z, <4 x float> %sum)
  ret <4 x float> %next
}

; Loads are waited for, and wait states kept, on the way in.
; CHECK-LABEL: waits{{>?}}:
; CHECK: global_load_dword [[X:v[0-9]+]]
; CHECK-NEXT: s_waitcnt vmcnt(0)
; CHECK-NEXT: v_not_b32_e32 {{v[0-9]+}}, [[X]]
; CHECK: s_nop
; CHECK-NEXT: v_readfirstlane_b32
define i32 @waits(ptr addrspace(1) %p) {
  %x = load i32, ptr addrspace(1) %p
  %y = call i32 asm "v_not_b32_e32 $0, $1", "=v,v"(i32 %x)
  %z = call i32 asm "v_readfirstlane_b32 $0, $1", "=s,v"(i32 %y)
  ret i32 %z
}

; CHECK-LABEL: return_address{{>?}}:
; CHECK: v_writelane_b32 {{v[0-9]+}}, s30
; CHECK: s_mov_b32 s30, 0
; CHECK: v_readlane_b32 s30
define void @return_address() {
  call void asm sideeffect "s_mov_b32 s30, 0", "~{s30}"()
  ret void
}

; CHECK-LABEL: narrow{{>?}}:
; CHECK: v_add_f16_e32 v0, v0, v0
; CHECK: v_cmp_eq_f16_e64 [[MASK:[^,]+]], v0, v0
; CHECK: v_cndmask_b32{{.*}}[[MASK]]
define half @narrow(half %x, half %other) {
  %y = call half asm "v_add_f16_e32 $0, $1, $1", "=v,v"(half %x)
  %c = call i1 asm "v_cmp_eq_f16_e64 $0, $1, $1", "=s,v"(half %y)
  %z = select i1 %c, half %y, half %other
  ret half %z
}
