; RUN: tinsel llc -mcpu=gfx942 %s -o - | FileCheck %s --implicit-check-not=buffer_
; RUN: tinsel llc -mcpu=gfx940 %s -o - | FileCheck %s --check-prefix=THROUGH
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: system:
; CHECK: buffer_wbl2 sc0 sc1
; CHECK-NEXT: s_waitcnt vmcnt(0)
; CHECK-NEXT: global_store_dword {{.*}} sc0 sc1
; CHECK-NEXT: s_waitcnt vmcnt(0)
; CHECK-NEXT: global_load_dword {{.*}} sc0 sc1
; CHECK-NEXT: s_waitcnt vmcnt(0)
; CHECK-NEXT: buffer_inv sc0 sc1
define i32 @system(ptr addrspace(1) %p, i32 %x) {
  store atomic i32 %x, ptr addrspace(1) %p release, align 4
  %y = load atomic i32, ptr addrspace(1) %p seq_cst, align 4
  ret i32 %y
}

; CHECK-LABEL: device:
; CHECK: buffer_wbl2 sc1
; CHECK-NEXT: s_waitcnt vmcnt(0)
; CHECK-NEXT: global_atomic_add {{.*}}, off sc0{{$}}
; CHECK-NEXT: s_waitcnt vmcnt(0)
; CHECK-NEXT: buffer_inv sc1
define i32 @device(ptr addrspace(1) %p, i32 %x) {
  %y = atomicrmw add ptr addrspace(1) %p, i32 %x syncscope("agent") acq_rel
  ret i32 %y
}

; The waves of a group share their cache, but not the order of local and global accesses.
; CHECK-LABEL: group:
; CHECK: ds_write_b32
; CHECK-NEXT: s_waitcnt lgkmcnt(0)
; CHECK-NEXT: global_store_dword {{.*}}, off sc0{{$}}
define void @group(ptr addrspace(1) %p, ptr addrspace(3) %local, i32 %x) {
  store i32 %x, ptr addrspace(3) %local
  fence syncscope("workgroup") release
  store atomic i32 %x, ptr addrspace(1) %p syncscope("workgroup") monotonic, align 4
  ret void
}

; CHECK-LABEL: plain:
; CHECK-NOT: sc{{[01]}}
; CHECK: s_setpc_b64
; THROUGH-LABEL: plain:
; THROUGH: scratch_store_dword {{.*}} sc0 sc1
; THROUGH: flat_store_dword {{.*}} sc0 sc1
; THROUGH: global_store_dword {{.*}} sc0 sc1
; THROUGH: global_atomic_add {{.*}}, off{{$}}
define void @plain(ptr %flat, ptr addrspace(1) %p, i32 %x) {
  store i32 %x, ptr %flat
  store i32 %x, ptr addrspace(1) %p
  atomicrmw add ptr addrspace(1) %p, i32 %x syncscope("agent") monotonic
  call void asm sideeffect "", "~{v40}"()
  ret void
}
