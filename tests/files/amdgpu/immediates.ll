; RUN: tinsel llc -mcpu=gfx942 -verify-machineinstrs %s -o - | FileCheck %s
; RUN: not tinsel llc -mcpu=gfx942 %S/Inputs/long-sleep.ll -o - 2>&1 | FileCheck %s --check-prefix=RANGE
target triple = "amdgcn-amd-amdhsa"

; RANGE: long-sleep.ll:4:3: error: cannot select the intrinsic 'llvm.amdgcn.s.sleep': argument 1 is 128, which fails the predicate 'tuimm7'

; CHECK: s_sleep 0x7f
; CHECK: s_setprio 3
; CHECK: s_getreg_b32 [[MODE:s[0-9]+]], hwreg(HW_REG_MODE, 0, 4)
; CHECK: s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), [[MODE]]
define amdgpu_kernel void @controls() {
  call void @llvm.amdgcn.s.sleep(i32 127)
  call void @llvm.amdgcn.s.setprio(i16 3)
  %mode = call i32 @llvm.amdgcn.s.getreg(i32 6145)
  call void @llvm.amdgcn.s.setreg(i32 2049, i32 %mode)
  ret void
}

declare void @llvm.amdgcn.s.sleep(i32 immarg)
declare void @llvm.amdgcn.s.setprio(i16 immarg)
declare i32 @llvm.amdgcn.s.getreg(i32 immarg)
declare void @llvm.amdgcn.s.setreg(i32 immarg, i32)
