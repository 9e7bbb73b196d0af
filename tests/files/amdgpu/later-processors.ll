; RUN: tinsel llc -mcpu=gfx942 %s -o - | FileCheck %s
; RUN: not tinsel llc -mcpu=gfx942 %S/Inputs/permlane.ll -o - 2>&1 | FileCheck %s --check-prefix=REFUSED
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: across_rows:
; CHECK: s_trap 2
; REFUSED: permlane.ll:3:{{[0-9]+}}: error: the intrinsic 'llvm.amdgcn.permlanex16.i32' has no instruction on this function's processor
define internal i32 @across_rows(i32 %x) "target-features"="+dpp,+gfx10-insts" {
  %y = call i32 @llvm.amdgcn.permlanex16.i32(i32 undef, i32 %x, i32 0, i32 0, i1 false, i1 true)
  ret i32 %y
}
