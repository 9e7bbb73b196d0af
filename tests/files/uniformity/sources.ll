; RUN: tinsel uniformity %s | FileCheck %s --implicit-check-not=DIVERGENT
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: function @memory
; CHECK: DIVERGENT %flat = load
; CHECK: DIVERGENT %private = load
; CHECK: DIVERGENT %old = atomicrmw
; CHECK: DIVERGENT %pair = cmpxchg
; CHECK: DIVERGENT %called = call
define amdgpu_kernel void @memory(ptr %f, ptr addrspace(1) %g, ptr addrspace(3) %l, ptr addrspace(4) %c, ptr addrspace(5) %p) {
  %global = load i32, ptr addrspace(1) %g
  %local = load i32, ptr addrspace(3) %l
  %constant = load i32, ptr addrspace(4) %c
  %flat = load i32, ptr %f
  %private = load i32, ptr addrspace(5) %p
  %old = atomicrmw add ptr addrspace(1) %g, i32 1 monotonic
  %pair = cmpxchg ptr addrspace(1) %g, i32 0, i32 1 monotonic monotonic
  %called = call i32 @arguments(i32 0, i32 inreg 0)
  ret void
}

; CHECK-LABEL: function @arguments
; CHECK: DIVERGENT argument i32 %own
; CHECK: DIVERGENT %sum = add
define i32 @arguments(i32 %own, i32 inreg %shared) {
  %twice = add i32 %shared, %shared
  %sum = add i32 %own, %twice
  ret i32 %sum
}

; CHECK-LABEL: function @lanes
; CHECK: DIVERGENT %id = call
; CHECK: DIVERGENT %odd = trunc
; CHECK: DIVERGENT %written = call
; CHECK: DIVERGENT %least = call
; CHECK: DIVERGENT %wave = lshr
define amdgpu_kernel void @lanes(i32 %n) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  %third = call i32 @llvm.amdgcn.readlane.i32(i32 %id, i32 2)
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %odd)
  %written = call i32 @llvm.amdgcn.writelane.i32(i32 %n, i32 2, i32 %n)
  %most = call i32 @llvm.umax.i32(i32 %n, i32 %group)
  %least = call i32 @llvm.umin.i32(i32 %n, i32 %id)
  %wave = lshr i32 %id, 6
  ret void
}

; A wave lies within one row of this group.
; CHECK-LABEL: function @rows
; CHECK: DIVERGENT %x = call
; CHECK: DIVERGENT %half = lshr
define amdgpu_kernel void @rows() !reqd_work_group_size !{i32 128, i32 2, i32 1} {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %wave = lshr i32 %x, 6
  %base = and i32 %x, -64
  %half = lshr i32 %x, 5
  ret void
}

; CHECK-LABEL: function @tile
; CHECK: DIVERGENT %y = call
define amdgpu_kernel void @tile() !reqd_work_group_size !{i32 8, i32 8, i32 1} {
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  ret void
}

; CHECK-LABEL: function @assembly
; CHECK: DIVERGENT argument i32 %own
; CHECK: DIVERGENT %all = call
; CHECK: DIVERGENT %v = extractvalue
; CHECK: DIVERGENT %a = extractvalue
; CHECK: DIVERGENT %fixed = call
define void @assembly(i32 %own) {
  %all = call { i32, i32, i32 } asm "", "=s,=v,=a"()
  %s = extractvalue { i32, i32, i32 } %all, 0
  %v = extractvalue { i32, i32, i32 } %all, 1
  %a = extractvalue { i32, i32, i32 } %all, 2
  %scalar = call i32 asm "", "=&s,v"(i32 %own)
  %mask = call i64 asm "", "={vcc},v"(i32 %own)
  %fixed = call i32 asm "", "={v7}"()
  ret void
}

; CHECK-LABEL: function @loading_intrinsics
; CHECK: DIVERGENT %private = call
; CHECK: DIVERGENT %flat = call
; CHECK: DIVERGENT %transposed = call
define amdgpu_kernel void @loading_intrinsics(ptr addrspace(1) %g, ptr addrspace(5) %p, <2 x ptr> %f, <2 x i1> %m) {
  %global = call <2 x i32> @llvm.masked.load.v2i32.p1(ptr addrspace(1) %g, <2 x i1> %m, <2 x i32> poison)
  %private = call <2 x i32> @llvm.masked.load.v2i32.p5(ptr addrspace(5) %p, <2 x i1> %m, <2 x i32> poison)
  %flat = call <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr> %f, <2 x i1> %m, <2 x i32> poison)
  %transposed = call <2 x i32> @llvm.amdgcn.global.load.tr.b64.v2i32(ptr addrspace(1) %g)
  ret void
}
