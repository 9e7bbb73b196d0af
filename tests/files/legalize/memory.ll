; RUN: tinsel llc -mtriple=x86_64 -stop-after=legalizer < %s | FileCheck %s

; CHECK-LABEL: function @overlapping
; CHECK-COUNT-2: G_STORE {{.*}}(size 16
; CHECK-NEXT: G_RET
define void @overlapping(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 29, i1 false)
  ret void
}

; CHECK-LABEL: function @reads_first
; CHECK-NOT: G_STORE
; CHECK-COUNT-2: G_LOAD
; CHECK: G_STORE
define void @reads_first(ptr %to, ptr %from) {
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 7, i1 false)
  ret void
}

; CHECK-LABEL: function @large
; CHECK: G_CALL @memset
define void @large(ptr %to) {
  call void @llvm.memset.p0.i64(ptr %to, i8 0, i64 4096, i1 false)
  ret void
}

; CHECK-LABEL: function @nand
; CHECK: PHI
; CHECK: G_ATOMIC_CMPXCHG_WITH_SUCCESS
; CHECK: G_BRCOND
define i32 @nand(ptr %p, i32 %x) {
  %r = atomicrmw nand ptr %p, i32 %x seq_cst
  ret i32 %r
}

; CHECK-LABEL: function @misaligned
; CHECK: G_CALL @__atomic_load
define i64 @misaligned(ptr %p) {
  %r = load atomic i64, ptr %p acquire, align 2
  ret i64 %r
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
