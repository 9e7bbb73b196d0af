; RUN: not tinsel llc -mtriple=aarch64 %s -o - 2>&1 | FileCheck %s

define void @barrier() {
; CHECK: :[[@LINE+1]]:3: error: cannot select the intrinsic 'llvm.aarch64.dmb': argument 1 is 16, which fails the predicate 'tuimm4'
  call void @llvm.aarch64.dmb(i32 16)
  ret void
}

declare void @llvm.aarch64.dmb(i32)
