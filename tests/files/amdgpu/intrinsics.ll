; RUN: tinsel llc -mcpu=gfx942 < %s | FileCheck %s
; RUN: tinsel llc -mcpu=gfx942 -O0 -filetype=obj %s -o %t.o
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: packs:
; CHECK-DAG: v_cvt_pk_i16_i32 {{v[0-9]+}}, v0, v1
; CHECK-DAG: v_cvt_pknorm_u16_f32 {{v[0-9]+}}, v2, v3
define <2 x i16> @packs(i32 %a, i32 %b, float %x, float %y) {
  %p = call <2 x i16> @llvm.amdgcn.cvt.pk.i16(i32 %a, i32 %b)
  %q = call <2 x i16> @llvm.amdgcn.cvt.pknorm.u16(float %x, float %y)
  %r = xor <2 x i16> %p, %q
  ret <2 x i16> %r
}

; CHECK-LABEL: exponent:
; CHECK: v_cvt_f32_f16
; CHECK: v_frexp_exp_i32_f32
define i16 @exponent(half %x) {
  %e = call i16 @llvm.amdgcn.frexp.exp.i16.f16(half %x)
  ret i16 %e
}

; CHECK-LABEL: own_bit:
; CHECK: v_mbcnt_hi_u32_b32
; CHECK: v_lshrrev_b64 {{.*}}, s[0:1]
define i1 @own_bit(i64 inreg %mask) {
  %bit = call i1 @llvm.amdgcn.inverse.ballot.i64(i64 %mask)
  ret i1 %bit
}

; CHECK-LABEL: counters:
; CHECK: s_mov_b32 m0, s0
; CHECK: ds_append
; CHECK: ds_add_rtn_f32
; CHECK: global_atomic_{{min_f64|cmpswap_x2}}
define float @counters(ptr addrspace(3) inreg %p, ptr addrspace(1) %q, double %d) {
  %n = call i32 @llvm.amdgcn.ds.append.p3(ptr addrspace(3) %p, i1 false)
  %f = uitofp i32 %n to float
  %old = call float @llvm.amdgcn.ds.fadd.f32(ptr addrspace(3) %p, float %f, i32 0, i32 0, i1 false)
  %least = call double @llvm.amdgcn.global.atomic.fmin.f64.p1.f64(ptr addrspace(1) %q, double %d)
  ret float %old
}

; CHECK-LABEL: products:
; CHECK: v_mfma_f32_16x16x32_fp8_bf8 [[SUM:v[^,]+]], v[{{.*}}], v[{{.*}}], [[SUM]]
; CHECK: v_mfma_f32_16x16x8_xf32
; CHECK: v_smfmac_f32_16x16x32_bf16 {{.*}}, v4 cbsz:1
; CHECK: v_mfma_i32_16x16x32_i8
define <4 x i32> @products(i64 %a, i64 %b, i32 %indexes, <4 x float> %sum, <8 x i16> %wide) {
  %x = bitcast i64 %a to <2 x float>
  %h = bitcast i64 %a to <4 x i16>
  %s1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x32.fp8.bf8(i64 %a, i64 %b, <4 x float> %sum, i32 0, i32 0, i32 0)
  %s2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x8.xf32(<2 x float> %x, <2 x float> %x, <4 x float> %s1, i32 0, i32 0, i32 0)
  %s3 = call <4 x float> @llvm.amdgcn.smfmac.f32.16x16x32.bf16(<4 x i16> %h, <8 x i16> %wide, <4 x float> %s2, i32 %indexes, i32 1, i32 0)
  %i = bitcast <4 x float> %s3 to <4 x i32>
  %s4 = call <4 x i32> @llvm.amdgcn.mfma.i32.16x16x32.i8(i64 %a, i64 %b, <4 x i32> %i, i32 0, i32 0, i32 0)
  ret <4 x i32> %s4
}

; CHECK-LABEL: scalar:
; CHECK: s_dcache_wb{{$}}
; CHECK: s_dcache_inv_vol
; CHECK: s_incperflevel 3
; CHECK: s_getpc_b64
define i64 @scalar() {
  call void @llvm.amdgcn.s.dcache.wb()
  call void @llvm.amdgcn.s.dcache.inv.vol()
  call void @llvm.amdgcn.s.incperflevel(i32 3)
  %pc = call i64 @llvm.amdgcn.s.getpc()
  ret i64 %pc
}
