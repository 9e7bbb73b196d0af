; RUN: tinsel llc -mcpu=gfx942 < %s | FileCheck %s
; RUN: tinsel llc -mcpu=gfx942 -O0 -filetype=obj %s -o %t.o
; RUN: tinsel llc -mcpu=gfx942 -filetype=obj %s -o %t.o
; RUN: llvm-objdump -d %t.o | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: formatted{{>?}}:
; CHECK: buffer_load_format_d16_xyzw v[{{.*}}], v[{{.*}}], s[{{.*}}], s{{[0-9]+}} idxen offen sc0 nt sc1
; CHECK: buffer_store_format_xyz v[{{.*}}], v{{[0-9]+}}, s[0:3], {{.*}} offen
define <4 x half> @formatted(<4 x i32> inreg %buffer, i32 %index, i32 %offset, <3 x float> %data) {
  %v = call <4 x half> @llvm.amdgcn.struct.buffer.load.format.v4f16(<4 x i32> %buffer, i32 %index, i32 %offset, i32 4096, i32 19)
  call void @llvm.amdgcn.raw.buffer.store.format.v3f32(<3 x float> %data, <4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  ret <4 x half> %v
}

; Each round serves the lanes that share a descriptor.
; CHECK-LABEL: per_lane{{>?}}:
; CHECK-COUNT-4: v_readfirstlane_b32
; CHECK: buffer_load_dwordx4
; CHECK: s_cbranch
define <4 x float> @per_lane(<4 x i32> %buffer, i32 %offset) {
  %v = call <4 x float> @llvm.amdgcn.raw.buffer.load.v4f32(<4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  ret <4 x float> %v
}

; CHECK-LABEL: wave_sync{{>?}}:
; CHECK: v_readfirstlane_b32 m0
; CHECK: ds_gws_init v{{[0-9]*[02468]}} gds
; CHECK-NEXT: s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK: s_mov_b32 m0
; CHECK-NEXT: s_nop 0
; CHECK-NEXT: ds_gws_sema_v gds
define void @wave_sync(i32 %resource, i32 %waves) {
  call void @llvm.amdgcn.ds.gws.init(i32 %waves, i32 %resource)
  call void @llvm.amdgcn.ds.gws.sema.v(i32 3)
  ret void
}

; CHECK-LABEL: plain{{>?}}:
; CHECK: buffer_load_ubyte
; CHECK: buffer_store_short {{.*}} offen sc0 sc1
; CHECK-NEXT: s_waitcnt vmcnt(0)
; CHECK: buffer_atomic_cmpswap_x2 v[{{.*}}], {{.*}} offen sc0
; CHECK: buffer_atomic_add_f32 {{.*}} offen sc0
define amdgpu_kernel void @plain(ptr addrspace(1) %p, i32 %size, i32 %offset) {
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p1(ptr addrspace(1) %p, i16 0, i32 %size, i32 131072)
  %byte = call i8 @llvm.amdgcn.raw.ptr.buffer.load.i8(ptr addrspace(8) %buffer, i32 %offset, i32 0, i32 0)
  %short = zext i8 %byte to i16
  call void @llvm.amdgcn.raw.ptr.buffer.store.i16(i16 %short, ptr addrspace(8) %buffer, i32 2, i32 100, i32 -2147483648)
  %old = call i64 @llvm.amdgcn.raw.ptr.buffer.atomic.cmpswap.i64(i64 1, i64 2, ptr addrspace(8) %buffer, i32 8, i32 0, i32 0)
  %sum = call float @llvm.amdgcn.raw.ptr.buffer.atomic.fadd.f32(float 1.0, ptr addrspace(8) %buffer, i32 16, i32 0, i32 0)
  store i64 %old, ptr addrspace(1) %p
  ret void
}
